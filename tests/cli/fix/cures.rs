//! Options carried through conversions, and crossed reads put right. No plugin runs.

use insta::assert_snapshot;

use crate::support::Project;

const CONFIG: &str = "generate = []
[lint]
allow = [\"k8s-rest-type-deprecated\"]
[[drift]]
struct = \"example.com/app/config.Options\"
message = \"Options\"";

fn project(options: &str, fields: &str, code: &str) -> Project {
    let options =
        format!("package config\nimport \"time\"\ntype Mode string\ntype Options struct {{\n{options}\n}}\n");
    let schema = format!(
        "syntax = \"proto3\";\noption go_package = \"example.com/app/pb\";\n\
         import \"k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto\";\nmessage Options {{\n{fields}\n}}\n"
    );
    let code = format!(
        "package app\n\nimport (\n\t\"example.com/app/config\"\n\t\"example.com/app/pb\"\n)\n\n{code}"
    );
    Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", CONFIG),
        ("config/options.go", &options),
        ("pb/options.proto", &schema),
        ("app.go", &code),
    ])
}

/// The code after a run that cures everything.
fn cured(project: &Project) -> String {
    project.run("fix --no-verify").exits(0);
    assert_eq!(project.findings("lint"), [""; 0]);
    project.read("app.go")
}

const LITERALS: &str = "func To(o config.Options) *pb.Options {
	return &pb.Options{
		Name: o.Name,
		Size: o.Size,
	}
}

func From(m *pb.Options) config.Options {
	return config.Options{Name: m.GetName(), Size: m.GetSize()}
}
";

#[test]
fn each_kind_of_option_is_converted_both_ways() {
    let options = "Name string\nMode Mode\nSize int32\nCount int\nWaitTime time.Duration\nStart time.Time\n\
                   Limit *int\nGrace *time.Duration\nTags []string\nModes map[Mode]time.Duration";
    assert_snapshot!(cured(&project(options, "string name = 1;\nint32 size = 2;", LITERALS)));
}

#[test]
fn assignments_setters_and_merges_get_one_of_their_kind() {
    let code = "func To(o *config.Options) *pb.Options {
	m := &pb.Options{}
	if o != nil {
		m.SetName(o.Name)
		m.SetSize(o.Size)
	}
	return m
}

func From(m *pb.Options) (o config.Options) {
	o.Name = m.Name // first
	o.Size = m.Size // second
	return o
}

func Merge(m *pb.Options) config.Options {
	o := config.Options{}
	if m.Name != \"\" {
		o.Name = m.Name
	}
	if m.Size != 0 {
		o.Size = m.Size
	}
	return o
}
";
    let fields = "string name = 1;\nint32 size = 2;\nbool verbose = 3;";
    let project = project("Name string\nVerbose bool\nSize int32\nWait time.Duration", fields, code);
    assert_snapshot!(cured(&project.without_build_check()));
}

#[test]
fn a_crossed_read_is_mended_also_through_a_variable_and_in_a_migration() {
    let code = "func From(m *pb.Options) config.Options {
	low := m.GetHigh()
	width := m.GetWidth()
	return config.Options{
		Low:    low,
		High:   m.GetHigh(),
		Width:  width,
		Height: width,
		Nap:    m.GetNap().Duration,
		Walk:   m.GetNap().Duration,
	}
}
";
    let duration = "k8s.io.apimachinery.pkg.apis.meta.v1.Duration";
    let fields = format!(
        "int32 low = 1;\nint32 high = 2;\nint32 width = 3;\nint32 height = 4;\n{duration} nap = 5;\n{duration} walk = 6;"
    );
    let project = project("Low, High, Width, Height int32\nNap, Walk time.Duration", &fields, code);
    assert_snapshot!(cured(&project));
}

#[test]
fn what_needs_a_person_stays_a_finding() {
    let project = project(
        "Name string\nSize int32\nWait time.Duration",
        "string name = 1;\nint32 size = 2;\nint64 wait = 3;",
        LITERALS,
    );
    let before = project.files();
    project.run("fix --no-verify").exits(1).says("no other field shows how to convert a `time.Duration`");
    assert!(before == project.files());
}

#[test]
fn two_options_never_get_one_name() {
    let project = project(
        "Name string\nSize int32\nWaitTime, WaitDuration time.Duration",
        "string name = 1;\nint32 size = 2;",
        LITERALS,
    );
    assert!(
        cured(&project).contains("WaitTime: m.GetWaitTime().AsDuration(), WaitDuration: m.GetWaitDuration()")
    );
}

#[test]
fn a_field_is_added_only_if_every_conversion_can_carry_it() {
    let project = project(
        "Name string\nSize int32\nKey [4]byte\nLoud bool",
        "string name = 1;\nint32 size = 2;",
        LITERALS,
    );
    project.run("fix --no-verify --diff").exits(1).says("would remain: config/options.go:7: ");
    project.run("fix --no-verify").exits(1);
    assert!(project.read("pb/options.proto").ends_with("int32 size = 2;\nbool loud = 3;\n}\n"));
}

#[test]
fn an_enum_or_a_message_crosses_by_the_project_s_own_functions() {
    let code = "func To(o config.Options) *pb.Options {
	return &pb.Options{
		Name: o.Name,
		Mode: encode(o.Mode),
	}
}

func (l *Loader) Load(o *config.Options, m *pb.Options) {
	o.Name = m.GetName()
	o.Mode = l.decode(m.GetMode())
}

func Twice(m *pb.Options) (o config.Options) {
	new(Loader).Load(&o, m)
	new(Loader).Load(&o, m)
	return o
}

func encode(mode config.Mode) pb.Options_Kind { return pb.Options_Kind(len(mode)) }

type Loader struct{}

func (*Loader) decode(kind pb.Options_Kind) config.Mode { return config.Mode(kind.String()) }
";
    let fields = "enum Kind { NONE = 0; }\nstring name = 1;\nKind mode = 2;";
    let project = project("Name string\nMode Mode\nOther Mode\nModes []Mode\nLimit *int32", fields, code);
    assert_snapshot!(cured(&project) + &project.read("pb/options.proto"));
}
