//! `drift` without configuration, `--against`, and what `init` writes down.

use super::NONE;
use crate::support::Project;

const HEADER: &str = "syntax = \"proto3\";\npackage zoo;\noption go_package = \"example.com/zoo/pb\";\n";
const TO_PROTO: &str =
    "func To(c Cage) *pb.Cage { return &pb.Cage{Id: c.ID, Keeper: c.Keeper, Wing: c.Wing, Area: c.Size} }\n";
const TO_GO: &str =
    "func From(m *pb.Cage) Cage { return Cage{ID: m.Id, Keeper: m.Keeper, Wing: m.Wing, Size: m.Area} }\n";

fn zoo(more_fields: &str, code: &[&str]) -> Project {
    Project::new(&[
        ("go.mod", "module example.com/zoo\n"),
        (
            "pb/zoo.proto",
            &format!(
                "{HEADER}message Cage {{ string id = 1; string keeper = 2; string wing = 3; int64 area = 4; }}\n"
            ),
        ),
        (
            "cage/cage.go",
            &format!(
                "package cage\n\ntype Cage struct {{\n\tID, Keeper, Wing string\n\tSize int64\n{more_fields}}}\n"
            ),
        ),
        ("cage/wire.go", &format!("package cage\n\nimport \"example.com/zoo/pb\"\n\n{}", code.concat())),
    ])
}

#[test]
fn a_field_is_carried_by_the_one_that_it_is_copied_to() {
    zoo("", &[TO_PROTO, TO_GO]).run("drift").exits(0).says("int64 area");
    assert_eq!(
        zoo("\tHeated bool\n", &[TO_PROTO, TO_GO]).findings("drift --all-gaps"),
        ["drift-missing-field Cage.Heated"]
    );
}

#[test]
fn a_pair_that_goes_one_way_may_leave_out_all_but_namesakes() {
    let project = zoo("\tHeated bool\n", &[TO_PROTO]);
    assert_eq!(project.findings("drift --all-gaps"), NONE);
    project.edit("cage/wire.go", "Wing: c.Wing, ", "");
    assert_eq!(project.findings("drift --all-gaps"), ["drift-unassigned Cage.Wing"]);
    assert_eq!(project.findings("lint"), NONE);
}

#[test]
fn a_field_may_travel_in_the_enclosing_message() {
    let send = "func Send(c Cage) *pb.Move { return &pb.Move{Cage: To(c), Heated: c.Heated} }\n";
    let project = zoo("\tHeated bool\n", &[TO_PROTO, TO_GO, send]);
    project.write(
        "pb/zoo.proto",
        project.read("pb/zoo.proto") + "message Move { Cage cage = 1; bool heated = 2; }\n",
    );
    project.write(
        "protowarden.toml",
        "[[drift]]\nstruct = \"example.com/zoo/cage.Cage\"\nmessage = \"zoo.Cage\"\n",
    );
    project.run("drift").exits(0).says("in other fields");
}

#[test]
fn init_writes_the_pairs_that_go_both_ways_and_need_no_ignore() {
    let project = zoo("", &[TO_PROTO, TO_GO]);
    project.run("init").exits(0).says("1 drift pair");
    assert!(project.read("protowarden.toml").ends_with("rename.Size = \"area\"\n"));
    assert_eq!(project.findings("lint"), NONE);
    project.edit("cage/wire.go", ", Area: c.Size", "");
    assert_eq!(project.findings("lint"), ["drift-unassigned Cage.Size"]);
}

#[test]
fn init_writes_the_other_pairs_only_when_asked_and_lint_then_passes() {
    for (code, reason) in
        [(&[TO_PROTO][..], "no conversion sends it"), (&[TO_PROTO, TO_GO], "FIXME: it is set and read")]
    {
        let project = zoo("\tHeated bool\n", code);
        project.refuses("init", "init --all-pairs");
        project.run("init --all-pairs").exits(0);
        let written = project.read("protowarden.toml");
        assert!(written.contains(&format!("ignore.Heated = \"{reason}")), "{written}");
        assert_eq!(project.findings("lint"), NONE);
    }
}

#[test]
fn against_reports_only_what_is_new_though_files_move() {
    let project = zoo("\tHeated bool\n", &[TO_PROTO, &TO_GO.replace("Wing: m.Wing, ", "")]);
    project.commit();
    project.write("cage/moved.go", project.read("cage/wire.go").replace("\n\n", "\n\n\n"));
    project.remove("cage/wire.go");
    assert_eq!(project.findings("drift --all-gaps").len(), 2);
    assert_eq!(project.findings("drift --against HEAD"), NONE);

    project.edit("cage/moved.go", "Keeper: c.Keeper, ", "");
    assert_eq!(project.findings("drift --against HEAD"), ["drift-unassigned Cage.Keeper"]);
    project.run("check --against HEAD").exits(1).says("error[drift-unassigned]");
    project.refuses("drift --against nowhere", "no revision `nowhere`");
}

#[test]
fn with_many_pairs_only_those_with_findings_get_a_table() {
    let project = zoo("\tHeated bool\n", &[TO_PROTO, TO_GO]);
    for name in ["Pond", "Barn", "Nest"] {
        project.write(
            format!("pb/{name}.proto"),
            format!("{HEADER}message {name} {{ int64 a = 1; int64 b = 2; }}\n"),
        );
        let code = format!(
            "type {name} struct{{ A, B int64 }}\nfunc (v {name}) To() any {{ return &pb.{name}{{A: v.A, B: v.B}} }}"
        );
        project.write(
            format!("cage/{name}.go"),
            format!("package cage\nimport \"example.com/zoo/pb\"\n{code}\n"),
        );
    }
    let all = project
        .run("drift")
        .exits(0)
        .says("compared 4 pairs in 5 conversions: 1 with findings")
        .says("↔ zoo.Cage");
    assert!(!all.to_string().contains("zoo.Pond"));
    project.run("drift Pond").exits(0).says("cage/Pond.go:4  Pond.To");
    project.refuses("drift Lake", "no pair has a struct or a message called `Lake`");
}

#[test]
fn two_messages_of_one_name_are_told_apart_by_the_go_package_or_refused() {
    let project = zoo("", &[TO_PROTO]);
    project.write(
        "protowarden.toml",
        "[[drift]]\nstruct = \"example.com/zoo/cage.Cage\"\nmessage = \"zoo.Cage\"\n",
    );
    project.write("old/zoo.proto", HEADER.replace("zoo/pb", "zoo/old") + "message Cage {}\n");
    assert_eq!(project.findings("drift --all-gaps"), NONE);
    project.remove("cage/wire.go");
    project.refuses("drift", "`zoo.Cage` is declared in more than one file");
}

#[test]
fn a_configured_pair_without_a_conversion_is_a_warning() {
    let project = zoo("", &[]);
    let entry =
        "[[drift]]\nstruct = \"example.com/zoo/cage.Cage\"\nmessage = \"zoo.Cage\"\nrename.Size = \"area\"\n";
    project.write("protowarden.toml", entry);
    project.run("drift").exits(0).says("warning[drift-unconverted]");
}

#[test]
fn rare_syntax_parses() {
    let code = "type Pair[K comparable, V ~int | ~string,] struct{ List [2]K; Pair2[K] `x`; *pb.Cage }\n\
                type Sized [len(\"ab\") * 2]int\ntype Ref[P *int,] = []P\ntype Box[P (int),] []P\ntype Far[P *(int),] []P\n\
                func g[T interface{ ~[]E; M() }, E any](c <-chan func(...int) (T, error), _ chan<- [](E)) {\n\
                outer: for range 3 { ; select { case v, ok := <-c: _, _ = v, ok; default: continue outer } }\n\
                if x := (struct{ a int }{0x1p-2}); x == (struct{ a int }{}) { goto end } /* a\nb */ _ = new(1 &^ 2e+1i)\n\
                switch f := any('\\'').(type) { case nil, map[string]int: _ = f }; _ = []int{1}[0:1:1]\nend: }\n";
    assert_eq!(zoo("", &[TO_PROTO, code]).findings("drift --all-gaps"), NONE);
}

#[test]
fn an_exported_conversion_is_not_excused_by_a_caller_that_makes_up_for_it() {
    let caller = "func patch(c Cage, wing string) any { m := To(c); m.Wing = wing; return m }\n";
    let project = zoo("", &[&TO_PROTO.replace("Wing: c.Wing, ", ""), caller]);
    assert_eq!(project.findings("drift --all-gaps"), ["drift-unassigned Cage.Wing"]);
    project.edit("cage/wire.go", "m.Wing = wing", "m.Wing = c.Wing");
    assert_eq!(project.findings("drift --all-gaps"), NONE);
}

#[test]
fn neither_the_number_of_losses_nor_their_names_excuse_them() {
    let project = zoo("\tHeated, Lit, Wet, Dry, Old bool\n\tPasswordHash string\n", &[TO_PROTO, TO_GO]);
    assert_eq!(project.run("drift").exits(0).stdout.matches("warning[drift-missing-field]").count(), 6);
}

#[test]
fn a_function_that_takes_one_and_returns_the_other_converts_them() {
    let project = zoo("", &["func To(c Cage) *pb.Cage { return &pb.Cage{Id: c.ID} }\n"]);
    assert_eq!(
        project.findings("drift --all-gaps"),
        ["drift-unassigned Cage.Keeper", "drift-unassigned Cage.Wing"]
    );
    let by_key = zoo("", &[TO_PROTO, "func Ask(c Cage) { send(&pb.Cage{Id: c.ID}) }\n"]);
    assert_eq!(by_key.findings("drift --all-gaps"), NONE);
}

#[test]
fn a_receiver_shows_which_field_carries_a_name() {
    let receiver = "type Pen struct{ ID string; Size int64 }\nfunc load(m *pb.Cage) { use(Pen{ID: m.Id, Size: m.Area}) }\n";
    let project = zoo("", &[&TO_PROTO.replace(", Area: c.Size", ""), receiver]);
    assert_eq!(project.findings("drift --all-gaps"), ["drift-unassigned Cage.Size"]);
}

#[test]
fn a_copy_is_crossed_only_if_the_directions_disagree_or_two_fields_trade_places() {
    let wrong = TO_PROTO.replace("Wing: c.Wing", "Wing: c.Keeper");
    assert_eq!(zoo("", &[&wrong]).findings("drift --all-gaps"), NONE);
    assert_eq!(zoo("", &[&wrong, TO_GO]).findings("drift --all-gaps"), ["drift-crossed Cage.Wing"]);
    let traded = wrong.replace("Keeper: c.Keeper", "Keeper: c.Wing");
    assert_eq!(
        zoo("", &[&traded]).findings("drift --all-gaps"),
        ["drift-crossed Cage.Keeper", "drift-crossed Cage.Wing"]
    );
}

#[test]
fn two_instances_of_one_generic_type_are_not_crossed() {
    let code = "type Slot[T any] struct{ ID string; Value T }
func Keeper(m *pb.Cage) Slot[string] { return Slot[string]{ID: m.Id, Value: m.Keeper} }
func Wing(m *pb.Cage) Slot[Tag] { return Slot[Tag]{ID: m.Id, Value: Tag(m.Wing)} }
func OfKeeper(s Slot[string]) *pb.Cage { return &pb.Cage{Id: s.ID, Keeper: s.Value} }
func OfWing(s Slot[Tag]) *pb.Cage { return &pb.Cage{Id: s.ID, Wing: string(s.Value)} }
";
    assert!(!zoo("", &[code]).run("drift --all-gaps").stdout.contains("drift-crossed"));
}

#[test]
fn a_cast_that_cuts_a_number_shows_only_in_the_table() {
    let project =
        zoo("", &[&TO_PROTO.replace("c.Size", "int32(c.Size)"), &TO_GO.replace("m.Area", "int64(m.Area)")]);
    project.edit("pb/zoo.proto", "int64 area", "int32 area");
    assert_eq!(project.findings("drift --all-gaps"), NONE);
    project.run("drift").says("(does not fit)");
}

#[test]
fn generated_code_is_found_where_managed_mode_puts_it() {
    let project = zoo("\tHeated bool\n", &[TO_PROTO, TO_GO]);
    project.edit("pb/zoo.proto", "example.com/zoo/pb", "zoo");
    project.edit("cage/wire.go", "zoo/pb", "zoo/gen/pb");
    project.write(
        "gen/pb/zoo.pb.go",
        "package pb\n\nconst file_zoo_proto_rawDesc = \"\\n\\tzoo.proto\\x12\\x03zoo\\x22\\x06\\n\\x04Cage\"\n",
    );
    assert_eq!(project.findings("drift --all-gaps"), ["drift-missing-field Cage.Heated"]);
}

#[test]
fn a_caller_does_not_lose_what_helpers_set_in_an_embedded_struct() {
    let code = "type Staff struct{ Keeper string }
type Pen struct {
	Staff
	ID, Wing string
}
func set[T any](to, from *T) { *to = *from }
func (p *Pen) apply(m *pb.Cage) { set(&p.ID, &m.Id); set(&p.Wing, &m.Wing); set(&p.Staff.Keeper, &m.Keeper) }
func Load(m *pb.Cage) *Pen { p := &Pen{}; p.apply(m); return p }
";
    let project = zoo("", &[code]);
    assert_eq!(project.findings("drift --all-gaps"), NONE);
    let table = project.run("drift Pen").stdout;
    assert!(table.contains("Pen.apply") && !table.contains("  set\n"), "{table}");
}

#[test]
fn a_hidden_field_of_an_embedded_struct_is_not_its_namesake() {
    let code = "type Staff struct{ ID string }
type Pen struct {
	Staff
	ID, Wing string
}
func To(p Pen) *pb.Cage { return &pb.Cage{Id: p.Staff.ID, Wing: p.Wing, Keeper: p.ID} }
func From(m *pb.Cage) Pen { return Pen{Staff: Staff{ID: m.Id}, Wing: m.Wing, ID: m.Keeper} }
";
    let table = zoo("", &[code]).run("drift Pen").exits(0).stdout;
    assert!(table.lines().any(|line| line.starts_with("  ID ") && line.contains("string keeper")), "{table}");
}

#[test]
fn test_data_that_is_no_schema_stops_nothing() {
    let project = zoo("", &[TO_PROTO, TO_GO]);
    project.write("disk/testdata/layout.proto", "d--755 0 0\n");
    project.run("drift").exits(0);
    project.run("lint").exits(0);
}

#[test]
fn a_cure_reads_from_the_value_and_not_from_a_member_with_a_method() {
    let code = "type Tag string
func (t Tag) Clone() Tag { return t }
type Pen struct {
	ID           Tag
	Keeper, Wing string
}
func To(p Pen) *pb.Cage { return &pb.Cage{Id: string(p.ID.Clone()), Keeper: p.Keeper} }
";
    zoo("", &[code]).run("drift").says("`Wing: p.Wing,`");
}

#[test]
fn pairs_without_an_entry_are_compared_when_asked() {
    let project = zoo("\tHeated bool\n", &[TO_PROTO, TO_GO]);
    project.write("protowarden.toml", "drift = []\n");
    project.refuses("drift", "there is no struct and message to compare");
    assert_eq!(project.findings("drift --discovered"), ["drift-missing-field Cage.Heated"]);
}
