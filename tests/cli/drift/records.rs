//! Structs that are not converted field by field in the open: embedded, private, or sent whole.

use super::NONE;
use crate::support::Project;

const SCHEMA: &str = "syntax = \"proto3\";\npackage zoo;\noption go_package = \"example.com/zoo/pb\";
message Animal { string name = 1; int32 age = 2; string pen = 3; bytes rest = 4; }
";

fn project(code: &str) -> Project {
    let imports = "import (\n\t\"encoding/json\"\n\t\"sync\"\n\n\t\"example.com/zoo/pb\"\n)";
    let code = format!("package zoo\n\n{imports}\n\n{code}\n");
    Project::new(&[("go.mod", "module example.com/zoo\n"), ("pb/zoo.proto", SCHEMA), ("zoo.go", &code)])
}

fn gaps(code: &str) -> Vec<String> {
    let mut found = project(code).findings("drift --all-gaps");
    found.retain(|finding| !finding.starts_with("drift-orphan"));
    found
}

#[test]
fn an_embedded_struct_keeps_its_own_conversions() {
    let code = "type Animal struct { Name string; Age int32; Pen string }
type Lion struct{ Animal }
func Parse(m *pb.Animal) Animal { return Animal{Name: m.Name, Age: m.Age, Pen: m.Pen} }
func Adopt(m *pb.Animal) *Lion { return &Lion{Animal: Parse(m)} }
func Show(a Animal) *pb.Animal { return &pb.Animal{Name: a.Name, Age: a.Age} }";
    assert_eq!(gaps(code), ["drift-unassigned Animal.Pen"]);
}

#[test]
fn the_unexported_fields_of_a_record_count_and_those_of_a_live_object_do_not() {
    let code = "type Animal struct { name string; age int32; isFed bool }
func New(name string, age int32) *Animal { return &Animal{name: name, age: age} }
func (a *Animal) Name() string { return a.name }
func (a *Animal) Age() int32 { return a.age }
func (a *Animal) Feed() { a.isFed = true }
func (a *Animal) IsFed() bool { return a.isFed }
func Encode(a *Animal) *pb.Animal { return &pb.Animal{Name: a.Name(), Age: a.Age()} }
func Decode(m *pb.Animal) *Animal { return New(m.Name, m.Age) }
func Visit(a *Animal) bool { a.Feed(); return Decode(Encode(a)).IsFed() }";
    assert_eq!(gaps(code), ["drift-missing-field Animal.isFed"]);
    project(code).run("drift").says("set here").says("read here");
    assert_eq!(gaps(&code.replace("isFed bool", "isFed bool; lock sync.Mutex")), NONE);
}

#[test]
fn a_struct_that_travels_whole_as_json_loses_nothing() {
    let code = "type Animal struct { Name string; Age int32; Pen string }
func Encode(a Animal) *pb.Animal { rest, _ := json.Marshal(a); return &pb.Animal{Name: a.Name, Age: a.Age, Rest: rest} }
func Decode(m *pb.Animal) (a Animal) { json.Unmarshal(m.Rest, &a); a.Name, a.Age = m.Name, m.Age; return a }";
    assert_eq!(gaps(code), NONE);
    assert_eq!(
        gaps(&code.replace("json.Marshal(a)", "json.Marshal(a.Name)")),
        ["drift-unassigned Animal.Pen"]
    );
}
