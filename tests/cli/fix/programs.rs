//! Small programs, put together at random from writers, readers, aliases, guards and loops. Each must print the
//! same before `fix`, after it, and after `retire --go`. Nine in ten of those without a hazard must
//! be edited to the end. `PROPTEST_CASES=50` makes a long run.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Project, seeded};

/// The programs of editable steps alone come first. Each of the others has one hazard, so every run tries them all.
const PLAIN_PROGRAMS: usize = 40;

/// In all of these, `#` is the program's number.
const MESSAGE: &str = "message M# {
  META.Duration wait = 1;
  META.ObjectMeta meta = 2;
  repeated META.ObjectMeta items = 3;
  int32 size = 4 [deprecated = true];
  int64 size_v2 = 5;
  string id = 6;
}
";

const HELPERS: &str = r#"
type box# struct {
	m    *api.M#
	meta *metav1.ObjectMeta
}

func (b *box#) GetM() *api.M# { return b.m }

func (b *box#) swap(m *api.M#) string { b.m = m; return "swapped" }

func (b *box#) hold(meta *metav1.ObjectMeta) { b.meta = meta }

func load#(text string, into any) { _ = json.Unmarshal([]byte(text), into) }

func itself#(meta *metav1.ObjectMeta) *metav1.ObjectMeta { return meta }

func make#(meta *metav1.ObjectMeta) (*api.M#, error) {
	return &api.M#{Wait: &metav1.Duration{Duration: 7}, Meta: meta, Items: []*metav1.ObjectMeta{named("x"), named("y")}, Size: 3}, nil
}

func first#(m *api.M#) (*metav1.ObjectMeta, error) {
	return m.Items[0], nil
}

func show#(m *api.M#) error {
	if m.Wait != nil {
		fmt.Println(m.Wait.Duration)
	}
	if meta := m.GetMeta(); meta != nil {
		fmt.Println(meta.Name, meta.Namespace)
	}
	for _, item := range m.Items {
		fmt.Println(item.Name, item.Namespace)
	}
	fmt.Println(m.GetSize(), m.Id)
	return nil
}
"#;

const MAIN: &str = r#"package main

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const limit = 100

var (
	programs = map[int]func() error{}
	ticks    time.Duration
	kept     *metav1.ObjectMeta
)

func named(name string) *metav1.ObjectMeta { return &metav1.ObjectMeta{Name: name} }
func tick() time.Duration                  { ticks++; return ticks }
func touch(meta *metav1.ObjectMeta) string { meta.Name += "+"; return "touched" }

func main() {
	for number, program := range programs {
		ticks, kept = 0, named("kept")
		fmt.Println("===", number)
		func() {
			defer func() { fmt.Println("ticks", ticks, "panic", recover() != nil) }()
			fmt.Println(program())
		}()
	}
}
"#;

/// Each step has the message `m` and the object `meta`, which `m` may hold. These are the ones that people
/// write every day, and that the tool must be able to edit.
const EDITABLE: &[&str] = &[
    // Writers.
    "m.Wait = &metav1.Duration{Duration: tick()}",
    "m.Wait = &metav1.Duration{Duration: m.GetWait().Duration * 2}",
    "m.Wait = nil",
    "d := metav1.Duration{Duration: 5}\nm.Wait = &d",
    "n := tick()\nd := &metav1.Duration{Duration: n}\nn++\nm.Wait = d",
    "m.Meta = named(\"n\")",
    "m.Meta = meta.DeepCopy()",
    "m.Items = []*metav1.ObjectMeta{named(\"y\"), named(\"z\")}",
    "m.Size = int32(tick())",
    "m.Size = int32(int64(m.Size) + 1)",
    "m.Size = int32(strings.Index(\"ab c\", \" \"))",
    "m.Size = int32(strings.IndexFunc(\"ab c\", func(r rune) bool { return tick() > 2 }))",
    "m.Size = 0",
    "// The old limit.\nm.Size = 20\nm.SizeV2 = 20",
    "m = &api.M#{Wait: m.Wait, Meta: m.GetMeta(), Items: m.Items, Size: m.GetSize()}",
    "next := &api.M#{}\nfor _, name := range []string{\"p\", \"q\"} {\nnext.Items = append(next.Items, named(name))\n}\nm = next",
    "data, _ := proto.Marshal(m)\nm = &api.M#{}\n_ = proto.Unmarshal(data, m)",
    // Readers.
    "fmt.Println(m.GetWait() != nil && m.Wait.Duration > 1)",
    "fmt.Println(len(m.Items), m.GetMeta().GetName(), int64(m.Size))",
    "if m.GetWait() != nil && m.Wait.Duration > 3 {\nm.Wait = &metav1.Duration{Duration: 3}\n}",
    "a := int64(m.Size)\nm.Size = 11\nfmt.Println(a, m.Size)",
    "a := int64(m.Size)\nalias := m\nalias.Size = 12\nfmt.Println(a, m.Size)",
    "read := func() int64 { return int64(m.Size) }\nfmt.Println(m.Size)\nm.Size = 13\nfmt.Println(read())",
    "b := &box#{m: m}\nfmt.Println(b.m.Size)\nb.swap(&api.M#{Size: 16})\nfmt.Println(b.m.Size, b.GetM().Id)",
    "switch {\ncase m.GetSize() > 3:\nfmt.Println(\"big\")\ncase m.GetWait() == nil:\nfmt.Println(\"none\")\n}",
    "valid := func(m *api.M#) bool { return m.GetSize() <= limit }\nbig := &api.M#{SizeV2: 1<<32 + 5}\nn := int64(big.GetSize())\nfmt.Println(!valid(big) || n <= limit)",
    "_ = show#(m)",
];

/// A careless edit of these changes what the program does, so they may be left.
const HAZARDS: &[&str] = &[
    // Writers.
    "d := metav1.Duration{Duration: 5}\nm.Wait = &d\nd.Duration = 6",
    "d := metav1.Duration{Duration: 5}\np := &d\np.Duration = 8\nm.Wait = &d",
    "m.Meta = meta",
    "m.Meta = kept",
    "m.Items = append(m.Items, meta)",
    "m.Items = []*metav1.ObjectMeta{meta, named(\"z\")}",
    "m.Items = m.Items[1:]",
    "m.Items[0] = named(\"first\")",
    "m.Size = m.Size + 1",
    "m.Size++",
    "m.Size = 21\n_ = show#(m)\nm.Size = 22\nm.SizeV2 = 22",
    "m.Size, m.Id = 9, \"both\"",
    "*m = api.M#{Id: tick().String(), Wait: &metav1.Duration{Duration: tick()}, Size: m.Size}",
    "m = &api.M#{Meta: meta, Id: touch(meta)}",
    "next := &api.M#{Items: m.Items}\nnext.Items = append(next.Items, named(\"more\"))\nm = next",
    "next := &api.M#{}\nvar one metav1.ObjectMeta\nfor _, name := range []string{\"p\", \"q\"} {\none.Name = name\nnext.Items = append(next.Items, &one)\n}\nm = next",
    // Writes that are no assignment.
    "fmt.Sscan(\"17\", &(m.Size))",
    "wait := &(m.Wait.Duration)\n*wait = 18",
    "_ = json.Unmarshal([]byte(`{\"size\": 19}`), m)",
    "load#(`{\"meta\": {\"namespace\": \"loaded\"}}`, m)",
    "_ = proto.UnmarshalOptions{Merge: true}.Unmarshal([]byte{0x20, 23}, m)",
    "proto.Merge(m, &api.M#{Meta: &metav1.ObjectMeta{Namespace: \"merged\"}})",
    // Readers.
    "var some []*metav1.ObjectMeta\nfor _, item := range m.Items {\nif item.Name != \"x\" {\nsome = append(some, item)\n}\n}\nm.Items = some",
    "a := m.Size\nm.Size = 11\nfmt.Println(a, m.Size)",
    "set := func() string { m.Size = 14; return \"set\" }\nfmt.Println(set(), m.GetSize())",
    "var b *box#\nfmt.Println(b != nil && b.m.GetWait() != nil)",
    "b := &box#{m: m}\nfmt.Println(b.m.GetSize(), b.swap(&api.M#{Size: 15}), b.m.GetSize())",
    "switch {\ncase m.Size > 3:\nfmt.Println(\"big\")\ncase m.Wait == nil:\nfmt.Println(\"none\")\n}",
    "valid := func(m *api.M#) bool { n := m.GetSize(); return n <= limit }\nbig := &api.M#{SizeV2: 1<<32 + 5}\nn := int64(big.GetSize())\nfmt.Println(!valid(big) || n <= limit)",
    "fmt.Println(m.Meta == meta)",
    // Changes through an alias.
    "meta.Name = \"changed\"",
    "touch(meta)",
    "touch(kept)",
    "for _, item := range m.Items {\nitem.Namespace = \"ns\"\n}",
    "items := m.Items\nitems[0], items[1] = items[1], items[0]",
    "item, _ := first#(m)\nitem.Namespace = \"returned\"",
    "b := box#{meta: m.Meta}\ntouch(b.meta)",
    "kept = m.Items[0]",
    "m.Meta = m.Items[0]",
    "all := map[string]*metav1.ObjectMeta{\"k\": m.Meta}\ntouch(all[\"k\"])",
    "var boxed any = m.Meta\ntouch(boxed.(*metav1.ObjectMeta))",
    "later := func() { touch(meta) }\nm.Meta = meta\nlater()",
    "defer touch(meta)",
    "kept = meta\nm.Meta = meta\ntouch(kept)",
    "b := &box#{}\nb.hold(meta)\nm.Meta = meta\ntouch(b.meta)",
    "same := itself#(meta)\nm.Meta = meta\ntouch(same)",
    "pipe := make(chan *metav1.ObjectMeta, 1)\npipe <- meta\nm.Meta = meta\ntouch(<-pipe)",
    "list := []*metav1.ObjectMeta{named(\"l\"), meta}\nm.Items = list\nlist[0] = named(\"over\")",
    "copy(m.Items, []*metav1.ObjectMeta{meta})",
    "*m.Meta = metav1.ObjectMeta{Name: \"whole\"}",
    "m.GetMeta().SetNamespace(\"method\")",
    "copied := m.Meta.DeepCopy()\ncopied.Name = \"copy\"\nm.Meta = copied",
    "wait := m.Wait\nwait.Duration++",
];

/// Where a step can stand. `@` is a number of its own.
const SURROUNDINGS: &[&str] = &[
    "{\nSTEP\n}",
    "{\nSTEP\n}",
    "if ticks == 0 {\nSTEP\n}",
    "for range 2 {\nSTEP\n}",
    "_ = func() error {\nSTEP\nreturn nil\n}()",
    "m, _ = step#x@(m, meta)",
    "m, _ = step#x@(m, meta)",
];

fn program(number: usize, steps: &[(&str, &str)]) -> String {
    let (mut body, mut functions) = (String::new(), String::new());
    for (index, (step, around)) in steps.iter().enumerate() {
        body += &(around.replace('@', &index.to_string()).replace("STEP", step) + "\n");
        if !around.contains("STEP") {
            functions += &format!(
                "\nfunc step#x{index}(m *api.M#, meta *metav1.ObjectMeta) (*api.M#, error) {{\n{step}\nreturn m, nil\n}}\n"
            );
        }
    }
    let imports: String = ["google.golang.org/protobuf/proto", "strings"]
        .iter()
        .filter(|path| {
            steps.iter().any(|(step, _)| step.contains(&format!("{}.", path.rsplit('/').next().unwrap())))
        })
        .map(|path| format!("\"{path}\"\n"))
        .collect();
    let code = format!(
        "package main\n\nimport (\n\"encoding/json\"\n\"fmt\"\n\n{imports}metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n\n\"example.com/migration/api\"\n)\n\n\
         func init() {{ programs[#] = run# }}\n\nfunc run#() error {{\nmeta := named(\"a\")\nm, _ := make#(meta)\n{body}return show#(m)\n}}\n{functions}{HELPERS}"
    );
    code.replace('#', &number.to_string())
}

/// What each program prints.
fn outputs(project: &Project) -> BTreeMap<usize, String> {
    assert_eq!(project.program("gofmt", "-l .").exits(0).stdout, "");
    let printed = project.program("go", "run -mod=mod -trimpath .").exits(0).stdout;
    let parts = printed.split("=== ").skip(1).map(|part| part.split_once('\n').unwrap());
    parts.map(|(number, output)| (number.parse().unwrap(), output.to_owned())).collect()
}

type Steps = Vec<(&'static str, &'static str)>;

fn programs() -> impl Strategy<Value = Vec<Steps>> {
    let steps =
        |from: Vec<&'static str>, count| prop::collection::vec((select(from), select(SURROUNDINGS)), count);
    let with_hazard = |hazard: &&'static str| {
        (steps(vec![*hazard], 1..2), steps(EDITABLE.to_vec(), 0..2), steps(HAZARDS.to_vec(), 0..2))
            .prop_map(|(own, editable, other)| [own, editable, other].concat())
            .prop_shuffle()
    };
    let plain = prop::collection::vec(steps(EDITABLE.to_vec(), 1..4), PLAIN_PROGRAMS);
    (plain, HAZARDS.iter().map(with_hazard).collect::<Vec<_>>())
        .prop_map(|(plain, others)| [plain, others].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(1) })]

    #[test]
    #[ignore = "needs Go"]
    fn no_edit_changes_what_a_program_prints(programs in programs().no_shrink()) {
        // Running the programs shows that they build.
        let project = Project::new(&[("main.go", MAIN)]).with_real_tools().without_build_check();
        project.copy_in("tests/fixtures/migration", "../fixture");
        for name in ["go.mod", "protowarden.toml"] {
            project.write(name, project.read(format!("../fixture/{name}")));
        }
        let messages: String = (0..programs.len()).map(|number| MESSAGE.replace('#', &number.to_string())).collect();
        let head = "syntax = \"proto3\";\noption go_package = \"example.com/migration/api\";\n\
                    import \"k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto\";\n";
        project.write("api/job.proto", head.to_owned() + &messages.replace("META", "k8s.io.apimachinery.pkg.apis.meta.v1"));
        let file = |number: usize| format!("p{number}.go");
        for (number, steps) in programs.iter().enumerate() {
            project.write(file(number), program(number, steps));
        }
        project.program("gofmt", "-w .").exits(0);
        project.run("generate").exits(0);
        let mut before = outputs(&project);
        // A read of a nil field may come to give zero.
        before.retain(|_, output| output.ends_with("panic false\n"));
        assert!(before.len() * 10 >= programs.len() * 9, "only {} programs run to their end", before.len());
        let compare = |command: &str| {
            let after = outputs(&project);
            for (number, output) in after.iter().filter(|(number, _)| before.contains_key(number)) {
                assert_eq!(*output, before[number], "after `{command}`:\n{}", project.read(file(*number)));
            }
        };

        // Without Go's check, which would withhold what does not build.
        project.run("fix --no-verify").exits(0);
        compare("fix");
        project.commit();
        let sizes: String = (0..programs.len()).map(|number| format!(" M{number}.size")).collect();
        let mut left: Vec<usize> = Vec::new();
        for command in ["retire --go --no-verify".to_owned(), format!("retire --go --no-verify{sizes}")] {
            // A program with a listed line is for a person to change, so it goes and the others try again.
            loop {
                let run = project.run(&command);
                if run.code == Some(0) {
                    break;
                }
                let said = run.to_string();
                project.git("checkout --quiet -- .").exits(0);
                let listed: Vec<usize> = (0..programs.len()).filter(|number| said.contains(&format!(" {}:", file(*number)))).collect();
                prop_assert!(!listed.is_empty(), "{}", said);
                for number in listed {
                    left.push(number);
                    project.remove(&file(number));
                }
                project.commit();
            }
            project.commit();
            compare("retire --go");
        }
        left.retain(|number| *number < PLAIN_PROGRAMS);
        println!("{} of {PLAIN_PROGRAMS} editable programs were left", left.len());
        println!("{} of {} were compared", before.len(), programs.len());
        let steps: Vec<&Steps> = left.iter().map(|number| &programs[*number]).collect();
        prop_assert!(left.len() <= PLAIN_PROGRAMS / 10, "over a tenth of the editable programs were left: {:#?}", steps);
    }
}
