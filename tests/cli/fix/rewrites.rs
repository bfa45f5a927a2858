//! An edit hangs on what the code does. Names, comments, sizes and the order of declarations decide nothing.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Project, seeded};

const SCHEMA: &str = "syntax = \"proto3\";\npackage jobs;\noption go_package = \"example.com/app/pb\";
import \"k8s.io/api/core/v1/generated.proto\";
message Job {
  k8s.io.api.core.v1.Pod pod = 1;
  k8s.io.api.core.v1.Pod changed = 2;
  k8s.io.api.core.v1.Pod touched = 3;
}
message Lease { string id = 1; string region = 2; string zone = 3; string owner = 4; string holder = 5; }\n";

const CONFIGURATION: &str = "generate = []\n[lint]\nallow = [\"k8s-rest-type-deprecated\"]
[[drift]]\nstruct = \"example.com/app.$Lease\"\nmessage = \"jobs.Lease\"\n";

const HEAD: &str = "package app\n\nimport (\n\t\"log\"\n\n\tcorev1 \"k8s.io/api/core/v1\"\n\n\t\"example.com/app/pb\"\n)\n\n";

/// Each declaration with its other ways to say the same, by a local or a helper. `@` is where padding goes.
const DECLARATIONS: [&[&str]; 12] = [
    &["func $same($pod *corev1.Pod) *corev1.Pod {\n@\treturn $pod\n}"],
    &["func $touch($pod *corev1.Pod) {\n@\t$pod.Name = \"a\"\n}"],
    // `pod` can get its peer.
    &[
        "func $write($pod *corev1.Pod) (*pb.Job, error) {\n@\t$touch($pod)\n\treturn &pb.Job{Pod: $pod}, nil\n}",
        "func $write($pod *corev1.Pod) (*pb.Job, error) {\n@\t$touch($pod)\n\t$local := $pod\n\treturn &pb.Job{Pod: $local}, nil\n}",
        "func $write($pod *corev1.Pod) (*pb.Job, error) {\n@\t$touch($pod)\n\treturn &pb.Job{Pod: $same($pod)}, nil\n}",
    ],
    &[
        "func $read($job *pb.Job, $check func() error) {\n\tif $err := $check(); $err != nil {\n\t\tlog.Fatal($err)\n\t}\n@\tlog.Print($job.Pod.Name)\n}",
        "func $read($job *pb.Job, $check func() error) {\n\t$err := $check()\n\tif $err != nil {\n\t\tlog.Fatal($err)\n\t}\n@\t$local := $job.Pod\n\tlog.Print($local.Name)\n}",
    ],
    // `changed` cannot, as its value may change after the write, nor can `touched`, which changes through a read.
    &[
        "func $early($pod *corev1.Pod) (*pb.Job, error) {\n\t$job := &pb.Job{Changed: $pod}\n@\t$pod.Name = \"a\"\n\treturn $job, nil\n}",
        "func $early($pod *corev1.Pod) (*pb.Job, error) {\n\t$local := $pod\n\t$job := &pb.Job{Changed: $local}\n@\t$touch($pod)\n\treturn $job, nil\n}",
        "func $early($pod *corev1.Pod) (*pb.Job, error) {\n\t$job := &pb.Job{Changed: $same($pod)}\n@\tlog.Print($pod)\n\t$same($pod).Name = \"a\"\n\treturn $job, nil\n}",
    ],
    &[
        "func $through($job *pb.Job) error {\n@\t$touch($job.Touched)\n\treturn nil\n}",
        "func $through($job *pb.Job) error {\n\t$local := $job.GetTouched()\n@\t$local.Name = \"a\"\n\treturn nil\n}",
    ],
    // `Zone` can be copied as `Region` is. `Holder` cannot, as the function for `Owner` may panic.
    &[
        "type $Lease struct {\n\tID            string\n\tRegion, Zone  $Place\n\tOwner, Holder $User\n}\n\ntype $Place struct{ a string }\n\ntype $User struct{ b string }",
    ],
    &[
        "func (p $Place) String() string {\n\treturn \"/\" + p.a\n}\n\nfunc (u $User) String() string {\n\treturn \"~\" + u.b\n}",
    ],
    &["func $place(text string) $Place {\n@\treturn $Place{text + \"/\"}\n}"],
    &[
        "func $user(text string) $User {\n@\tif text == \"\" {\n\t\tpanic(text)\n\t}\n\treturn $User{text[1:]}\n}",
        "func $user(text string) $User {\n@\t$require(text != \"\")\n\treturn $User{text[1:]}\n}\n\nfunc $require(holds bool) {\n\tif !holds {\n\t\tpanic(holds)\n\t}\n}",
    ],
    &[
        "func $encode(l $Lease) *pb.Lease {\n@\treturn &pb.Lease{Id: l.ID, Region: l.Region.String(), Zone: l.Zone.String(), Owner: l.Owner.String(), Holder: l.Holder.String()}\n}",
    ],
    &[
        "func $decode(m *pb.Lease) $Lease {\n@\treturn $Lease{ID: m.Id, Region: $place(m.Region), Owner: $user(m.Owner)}\n}",
        "func $decode(m *pb.Lease) $Lease {\n\t$local := $place(m.Region)\n@\treturn $Lease{ID: m.Id, Region: $local, Owner: $user(m.Owner)}\n}",
    ],
];

const NAMED: [&str; 19] = [
    "$Lease", "$Place", "$User", "$check", "$decode", "$early", "$encode", "$err", "$job", "$local",
    "$place", "$pod", "$read", "$require", "$same", "$through", "$touch", "$user", "$write",
];
/// Words that Go programmers give a meaning to.
const STEMS: [&str; 8] = ["Must", "DeepCopy", "Send", "Get", "New", "Fatal", "err", "x"];
const PADDING: &str = "\tprintln(1 + 2) // Deprecated: goto `Pod`, which is never changed.\n";

/// The declarations after `fix`, with their placeholders and without padding or layout.
fn fixed(declarations: &[&str], stems: &[&str], padding: usize) -> BTreeSet<String> {
    let names =
        || NAMED.iter().zip(stems).enumerate().map(|(index, (it, stem))| (*it, format!("{stem}{index:02}")));
    let named = |text: &str| {
        names().fold(text.to_owned(), |text, (placeholder, name)| text.replace(placeholder, &name))
    };
    let code: String = declarations.join("\n\n").replace('@', &PADDING.repeat(padding));
    let project = Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", &named(CONFIGURATION)),
        ("pb/jobs.proto", SCHEMA),
        ("app.go", &named(&format!("{HEAD}{code}\n"))),
    ]);
    project.run("fix --no-verify");
    let code: String =
        names().fold(project.read("app.go"), |text, (placeholder, name)| text.replace(&name, placeholder));
    let code: String = code.replace(PADDING, "").replace("\ntype ", "\nfunc ");
    code.split("\nfunc ").map(|declaration| declaration.split_whitespace().collect()).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_edits_are_the_same_however_the_code_is_written(
        ways in prop::array::uniform12(any::<Index>()),
        order in Just(Vec::from_iter(0..DECLARATIONS.len())).prop_shuffle(),
        stems in prop::array::uniform19(select(&STEMS[..])),
        padding in select(&[1, 200][..]),
    ) {
        let declarations: Vec<&str> = ways.iter().zip(DECLARATIONS).map(|(way, all)| *way.get(all)).collect();
        let plain = fixed(&declarations, &["Name"; NAMED.len()], 0);
        let code: String = plain.iter().map(String::as_str).collect();
        let edits = ["PodBytes:", ".GetPodBytes()", "ChangedBytes", "TouchedBytes", "Zone:$place(m.Zone)", "Holder:$user("];
        prop_assert_eq!(edits.map(|edit| code.contains(edit)), [true, true, false, false, true, false], "{}", code);

        let reordered: Vec<&str> = order.iter().map(|&index| declarations[index]).collect();
        prop_assert_eq!(fixed(&reordered, &stems, padding), plain);
    }
}
