//! A verdict hangs on what the code does. Names, comments, sizes and the order of declarations decide nothing.

use proptest::prelude::*;

use super::witnesses::verdicts;
use crate::support::{Project, seeded};

const SCHEMA: &str = "syntax = \"proto3\";\npackage jobs;\noption go_package = \"example.com/jobs/pb\";
message Job { string id = 1; string owner = 2; string zone = 3; bytes seal = 4; int32 size = 5; }
service Queue { rpc Put(Job) returns (Job); }\n";

/// Each declaration with its other ways to say the same. `decode` loses `Zone`, and `Note` has no field.
const DECLARATIONS: [&[&str]; 7] = [
    &["type Meta struct{ ID, Owner string }"],
    &["type $Job struct {\n\tMeta\n\tZone, Note string\n\tSeal [4]byte\n\tSize int\n}"],
    &[
        "var $preset = $Job{Zone: \"z\", Note: \"n\"}",
        "var $preset = $fill()\n\nfunc $fill() (made $Job) {\n\tmade.Zone, made.Note = \"z\", \"n\"\n\treturn\n}",
    ],
    &[
        "func $encode($job $Job) *pb.Job {\n$padding\treturn &pb.Job{Id: $job.ID, Owner: $job.Owner, Zone: $job.Zone, Seal: $job.Seal[:], Size: int32($job.Size)}\n}",
        "func $encode($job $Job) *pb.Job {\n\t$local := $job.Zone\n\tm := &pb.Job{Id: $job.ID, Owner: $job.Owner, Zone: $local}\n\tm.Seal, m.Size = $job.Seal[:], $size(&$job)\n\treturn m\n}\n\n\
         func $size(j *$Job) int32 {\n$padding\treturn int32(j.Size)\n}",
    ],
    &[
        "func $decode(m *pb.Job) $Job {\n\treturn $Job{Meta: Meta{ID: m.Id, Owner: m.Owner}, Seal: $seal(m.Seal), Size: int(m.Size)}\n}",
        "func $decode(m *pb.Job) $Job {\n\treturn $Job{ID: m.GetId(), Owner: m.GetOwner(), Seal: $seal(m.Seal), Size: int(m.Size)}\n}",
        "func $decode(m *pb.Job) $Job {\n\tvar $local $Job\n\t$local.ID, $local.Owner = m.Id, m.Owner\n\tcopy($local.Seal[:], m.Seal)\n\t$local.Size = int(m.Size)\n\treturn $local\n}",
    ],
    &["func $seal(raw []byte) (all [4]byte) {\n$padding\tcopy(all[:], raw)\n\treturn all\n}"],
    &[
        "func $send(c pb.QueueClient) { c.Put(nil, $encode($preset)) }\n\nfunc (server) Put(_ any, m *pb.Job) { println($decode(m).Zone, $decode(m).Note) }",
        "func $send(c pb.QueueClient) {\n\t$local := $encode($preset)\n\tc.Put(nil, $local)\n}\n\n\
         func (server) Put(_ any, m *pb.Job) {\n\t$local := $decode(m)\n\t$show(&$local)\n}\n\nfunc $show(j *$Job) { println(j.Zone, j.Note) }",
    ],
];

const NAMED: [&str; 11] =
    ["$Job", "$preset", "$fill", "$encode", "$job", "$local", "$size", "$decode", "$seal", "$send", "$show"];
/// Some of them start as the functions of libraries do.
const STEMS: [&str; 8] = ["Job", "Send", "marshal", "Unmarshal", "get", "New", "old", "x"];

fn project(code: &str) -> Project {
    let imports = "import (\n\t\"example.com/jobs/pb\"\n\t\"example.org/meter\"\n)";
    Project::new(&[
        ("go.mod", "module example.com/jobs\n"),
        ("pb/jobs.proto", SCHEMA),
        ("main.go", &format!("package main\n\n{imports}\n\n{code}")),
    ])
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_verdicts_are_the_same_however_the_code_is_written(
        ways in prop::array::uniform7(any::<prop::sample::Index>()),
        order in Just(Vec::from_iter(0..DECLARATIONS.len())).prop_shuffle(),
        stems in prop::array::uniform11(prop::sample::select(&STEMS[..])),
        padding in prop::sample::select(&[0, 300][..]),
        comments in prop::sample::select(&[0, 3000][..]),
    ) {
        let declarations: Vec<&str> = order.iter().map(|&index| *ways[index].get(DECLARATIONS[index])).collect();
        let mut code = declarations.join("\n\n").replace("$padding", &"\tprintln(1 + 2)\n".repeat(padding));
        for (index, (placeholder, stem)) in NAMED.iter().zip(stems).enumerate() {
            code = code.replace(placeholder, &format!("{stem}{index}"));
        }
        code += &"\n// Deprecated: the old Note and Zone are never sent, read or set.".repeat(comments);
        let mut found = verdicts(&project(&code));
        found.sort();
        let witnessed = |field: &str| format!("listed {}0.{field}, set here, lost here, read here", stems[0]);
        prop_assert_eq!(found, [witnessed("Note"), witnessed("Zone")]);
    }
}

#[test]
fn a_library_is_not_the_other_end_for_its_name() {
    let verdict = |callee: &str| {
        verdicts(&project(&format!(
            "type Job struct{{ ID, Owner, Zone string }}
func encode(j Job) *pb.Job {{ return &pb.Job{{Id: j.ID, Owner: j.Owner}} }}
func main() {{ var stream pb.Queue_WatchClient; {callee}(encode(Job{{Zone: \"z\"}})) }}\n"
        )))
    };
    assert_eq!(verdict("stream.Send").len(), 1);
    assert_eq!(verdict("meter.Count"), [""; 0]);
    assert_eq!(verdict("meter.SendRate"), [""; 0]);
}
