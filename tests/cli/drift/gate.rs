//! With a base, a change fails if it loses a value in a pair that is not configured, and old gaps are nothing.

use insta::assert_snapshot;
use proptest::prelude::*;

use super::NONE;
use crate::support::{Project, seeded};

const SCHEMA: &str = "syntax = \"proto3\";\npackage post;\noption go_package = \"example.com/post/pb\";
message Parcel {
  string id = 1;
  string sender = 2;
  string city = 3;
  int64 grams = 4;
}
";

const PARCEL: &str = "package parcel

type Parcel struct {
	ID     string
	Sender string
	City   string
	Weight int64
}
";

const WIRE: &str = "package wire

import (
	\"example.com/post/parcel\"
	\"example.com/post/pb\"
)

func Encode(p parcel.Parcel) *pb.Parcel {
	return &pb.Parcel{
		Id:     p.ID,
		Sender: p.Sender,
		City:   p.City,
		Grams:  p.Weight,
	}
}

func Decode(m *pb.Parcel) parcel.Parcel {
	return parcel.Parcel{
		ID:     m.Id,
		Sender: m.Sender,
		City:   m.City,
		Weight: m.Grams,
	}
}
";

const SENDS_CITY: &str = "\t\tCity:   p.City,\n";
const READS_CITY: &str = "\t\tCity:   m.City,\n";

fn post(wire: &str) -> Project {
    let project = Project::new(&[
        ("go.mod", "module example.com/post\n"),
        ("pb/post.proto", SCHEMA),
        ("parcel/parcel.go", PARCEL),
        ("wire/wire.go", wire),
    ]);
    project.commit();
    project
}

fn one_way() -> &'static str {
    WIRE.split("func Decode").next().unwrap()
}

/// Each finding of the change as its severity and message. `check` must say the same as `drift`.
fn verdicts(project: &Project) -> Vec<String> {
    let of = |command: &str| -> Vec<String> {
        let report = project.run(&format!("{command} --against HEAD --format json")).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let of_drift = findings.filter(|found| found["rule"].as_str().unwrap().starts_with("drift-"));
        of_drift
            .map(|found| format!("{}: {}", found["severity"], found["message"]).replace('"', ""))
            .collect()
    };
    assert_eq!(of("drift"), of("check"));
    of("drift")
}

fn add_zone_to_struct(project: &Project) {
    project.edit("parcel/parcel.go", "int64\n", "int64\n\tZone   string\n");
}

fn add_zone_to_message(project: &Project) {
    project.edit("pb/post.proto", "= 4;\n", "= 4;\n  string zone = 5;\n");
}

fn replace_all(project: &Project, path: &str, from: &str, to: &str) {
    project.write(path, project.read(path).replace(from, to));
}

#[test]
fn an_error_says_what_the_change_did_and_gives_both_answers() {
    let project = post(WIRE);
    project.run("drift --against HEAD").exits(0);
    project.edit("wire/wire.go", READS_CITY, "");
    assert_snapshot!(project.run("drift --against HEAD"));
    project.run("drift").exits(0);
}

#[test]
fn a_removed_copy_is_an_error_though_nothing_else_ties_the_two_fields() {
    let project = post(one_way());
    project.edit("wire/wire.go", "\t\tGrams:  p.Weight,\n", "");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `Weight` from `Encode`"]);
}

#[test]
fn a_removed_copy_is_an_error_though_too_few_remain_to_show_a_pair() {
    let project = post(&WIRE.replace(
        &WIRE[WIRE.find("func").unwrap()..],
        "func ask(p parcel.Parcel) { send(&pb.Parcel{Id: p.ID, City: p.City}) }\n",
    ));
    project.edit("wire/wire.go", ", City: p.City", "");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `City` from `ask`"]);
}

#[test]
fn a_copy_may_go_with_its_field_or_once_that_is_deprecated() {
    for (file, from, to) in [
        ("pb/post.proto", "city = 3;", "city = 3 [deprecated = true];"),
        ("parcel/parcel.go", "\tCity ", "\t// Deprecated: use the address.\n\tCity "),
        ("parcel/parcel.go", "\tCity   string\n", ""),
    ] {
        let project = post(one_way());
        project.edit("wire/wire.go", SENDS_CITY, "");
        project.edit(file, from, to);
        project.run("drift --against HEAD").exits(0);
    }
}

#[test]
fn a_copy_that_only_moves_is_not_removed() {
    let ending = "\t\tGrams:  p.Weight,\n\t}\n";
    for (opening, new_ending) in [
        ("m := &pb.Parcel{", "\t}\n\tm.Grams = p.Weight\n\treturn m\n"),
        ("m := &pb.Parcel{", "\t}\n\tunknown.Fill(m, p)\n\treturn m\n"),
        ("if p.Weight > 0 { return &pb.Parcel{Id: p.ID, Grams: p.Weight} }\n\treturn &pb.Parcel{", "\t}\n"),
    ] {
        let project = post(one_way());
        project.edit("wire/wire.go", "return &pb.Parcel{", opening);
        project.edit("wire/wire.go", ending, new_ending);
        assert_eq!(verdicts(&project), NONE, "{opening}");
    }
}

#[test]
fn a_library_may_fill_a_map_of_a_named_type() {
    let code = "package wire
import (\n\t\"maps\"\n\n\t\"example.com/post/pb\"\n)
type Notes map[string]string
type Label struct{ ID, Text string; Notes Notes }
func notes(from map[string]string) Notes { to := make(Notes); for k, v := range from { to[k] = v }; return to }
func label(m *pb.Label) Label { return Label{ID: m.Id, Text: m.Text, Notes: notes(m.Notes)} }\n";
    let project = post(code);
    let label = "message Label { string id = 1; string text = 2; map<string, string> notes = 3; }\n";
    project.write("pb/post.proto", [SCHEMA, label].concat());
    project.commit();
    project.edit("wire/wire.go", "for k, v := range from { to[k] = v }", "maps.Copy(to, from)");
    assert_eq!(verdicts(&project), NONE);
    project.edit("wire/wire.go", "maps.Copy(to, from); ", "");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `Notes` from `label`"]);
}

#[test]
fn a_copy_that_a_caller_made_is_missed_too() {
    let project = post(&one_way().replace(SENDS_CITY, ""));
    let caller = "package app\nimport (\n\t\"example.com/post/parcel\"\n\t\"example.com/post/pb\"\n\t\"example.com/post/wire\"\n)
func Send(p parcel.Parcel) *pb.Parcel { m := wire.Encode(p); m.City = p.City; return m }\n";
    project.write("app/app.go", caller);
    project.commit();
    project.edit("app/app.go", "m.City = p.City; ", "");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `City` from `Encode`"]);
}

#[test]
fn a_change_reaches_a_conversion_through_the_packages_between() {
    let project = post(
        &one_way()
            .replace("p.City", "label.City(p)")
            .replace("import (", "import (\n\t\"example.com/post/label\""),
    );
    let head = "import (\n\t\"example.com/post/parcel\"\n\t\"example.com/post/town\"\n)";
    project.write(
        "label/label.go",
        format!("package label\n{head}\nfunc City(p parcel.Parcel) string {{ return town.Name(p.City) }}\n"),
    );
    project.write("town/town.go", "package town\nfunc Name(city string) string { return city }\n");
    project.write("other/other.go", "package other\n");
    project.commit();
    project.write("other/other.go", "package other\nvar x int\n");
    project.run("drift --against HEAD").exits(0).says("compared 0 pairs");
    project.run("drift Parcel --against HEAD").exits(0).says("compared 0 pairs");
    project.edit("town/town.go", "return city", "return \"\"");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `City` from `Encode`"]);
}

#[test]
fn an_edit_of_a_function_that_no_conversion_calls_is_not_judged() {
    let project = post(&one_way().replace("p.City", "p.Town()"));
    let methods =
        "func (p Parcel) Town() string { return p.City }\nfunc (p Parcel) Name() string { return p.ID }\n";
    project.write("parcel/methods.go", format!("package parcel\n{methods}"));
    project.commit();
    project.edit("parcel/methods.go", "return p.ID", "return p.Sender");
    project.run("drift --against HEAD").exits(0).says("compared 0 pairs");
    project.edit("parcel/methods.go", "return p.City", "return \"\"");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `City` from `Encode`"]);
}

#[test]
fn an_edit_that_only_swaps_an_import_is_judged() {
    let import = "import (\n\ttown \"example.com/post/town\"\n\t\"example.com/post/parcel\"\n)";
    let wire = one_way().replace("p.City", "label.City(p)");
    let project = post(&wire.replace("import (", "import (\n\t\"example.com/post/label\""));
    let label = "func City(p parcel.Parcel) string { return town.Name(p.City) }";
    project.write("label/label.go", format!("package label\n{import}\n{label}\n"));
    project.write("town/town.go", "package town\nfunc Name(city string) string { return city }\n");
    project.write("blank/blank.go", "package blank\nfunc Name(city string) string { return \"\" }\n");
    project.commit();
    project.edit("label/label.go", "post/town", "post/blank");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `City` from `Encode`"]);
}

#[test]
fn a_whole_conversion_must_take_up_a_field_that_both_sides_now_have() {
    let adds = |what: &str| [format!("error: this change adds {what}, and `Encode` does not copy it")];
    let project = post(one_way());
    add_zone_to_struct(&project);
    add_zone_to_message(&project);
    assert_eq!(verdicts(&project), adds("`Zone` to both sides"));

    for (first, second, what) in [
        (add_zone_to_struct as fn(&Project), add_zone_to_message as fn(&Project), "`zone` to the message"),
        (add_zone_to_message, add_zone_to_struct, "`Zone` to the struct"),
    ] {
        let project = post(one_way());
        first(&project);
        project.commit();
        second(&project);
        assert_eq!(verdicts(&project), adds(what));
    }
}

#[test]
fn other_new_gaps_are_warnings() {
    let beside_older = post(&one_way().replace(SENDS_CITY, ""));
    add_zone_to_struct(&beside_older);
    add_zone_to_message(&beside_older);
    assert_eq!(verdicts(&beside_older), ["warning: this conversion to the message leaves out field `Zone`"]);

    let new_conversion = post(one_way());
    new_conversion.write("wire/wire.go", WIRE.replace(READS_CITY, ""));
    assert_eq!(
        verdicts(&new_conversion),
        ["warning: this conversion from the message leaves out field `City`"]
    );

    let one_side = post(WIRE);
    add_zone_to_struct(&one_side);
    assert_eq!(verdicts(&one_side), ["warning: field `Zone` is missing from message `Parcel`"]);
    one_side.git("checkout .");
    add_zone_to_message(&one_side);
    assert_eq!(verdicts(&one_side), ["warning: field `zone` is missing from struct `Parcel`"]);
}

#[test]
fn a_field_that_nothing_sets_may_be_left_out_but_its_copy_may_not_be_removed() {
    let project = post(&one_way().replace("Encode", "encode"));
    add_zone_to_struct(&project);
    add_zone_to_message(&project);
    assert_eq!(verdicts(&project), NONE);
    project.edit("wire/wire.go", SENDS_CITY, "");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `City` from `encode`"]);
}

#[test]
fn crossing_a_copy_is_an_error_with_one_direction_too() {
    let project = post(one_way());
    project.edit("wire/wire.go", "p.City", "p.Sender");
    assert_eq!(verdicts(&project), ["error: this change makes `Encode` fill `City` from `Sender`"]);
    project.commit();
    project.write("wire/wire.go", WIRE.replace("p.City", "p.Sender"));
    assert_eq!(verdicts(&project), NONE);
}

#[test]
fn a_second_direction_does_not_make_a_missing_field_new() {
    let project = post(one_way());
    add_zone_to_struct(&project);
    project.commit();
    project.write("wire/wire.go", WIRE);
    assert_eq!(project.findings("drift"), ["drift-missing-field Parcel.Zone"]);
    assert_eq!(verdicts(&project), NONE);
}

/// Edits that change no behaviour. Any of them can follow any other.
const REFACTORINGS: [fn(&Project); 6] = [
    |project| replace_all(project, "wire/wire.go", "Decode", "FromWire"),
    |project| {
        replace_all(project, "wire/wire.go", "parcel.Parcel", "parcel.Item");
        replace_all(project, "parcel/parcel.go", "type Parcel", "type Item");
    },
    |project| {
        replace_all(project, "wire/wire.go", "pb.Parcel", "pb.Shipment");
        replace_all(project, "pb/post.proto", "message Parcel", "message Shipment");
    },
    |project| replace_all(project, "pb/post.proto", "package post;", "package post.v2;"),
    |project| {
        replace_all(project, "wire/wire.go", "City", "Town");
        replace_all(project, "parcel/parcel.go", "City", "Town");
        replace_all(project, "pb/post.proto", "city", "town");
    },
    |project| {
        project
            .write("codec/codec.go", project.read("wire/wire.go").replace("package wire", "package codec"));
        project.remove("wire/wire.go");
    },
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn refactoring_neither_revives_an_old_gap_nor_hides_a_new_one(
        steps in proptest::sample::subsequence(&REFACTORINGS, 1..=3),
        loses_sender: bool,
    ) {
        let project = post(&WIRE.replace(READS_CITY, ""));
        if loses_sender {
            project.edit("wire/wire.go", "\t\tSender: m.Sender,\n", "");
        }
        steps.iter().for_each(|step| step(&project));
        let findings = project.findings("drift --against HEAD");
        prop_assert_eq!(findings.len(), usize::from(loses_sender), "{:?}", findings);
        prop_assert!(findings.iter().all(|finding| finding.ends_with(".Sender")));
        project.run("drift --against HEAD").exits(i32::from(loses_sender));
    }
}

#[test]
fn an_allow_comment_answers_and_is_in_use_while_its_gap_exists() {
    let comment = "// protowarden:allow drift-unassigned: Weight, because the receiver weighs it";
    for (file, line) in [("wire/wire.go", "\treturn &pb"), ("parcel/parcel.go", "\tWeight")] {
        let project = post(one_way());
        project.edit("wire/wire.go", "\t\tGrams:  p.Weight,\n", "");
        project.edit(file, line, &format!("\t{comment}\n{line}"));
        assert_eq!(project.findings("drift --against HEAD"), NONE);
        project.commit();
        assert_eq!(project.findings("drift"), NONE);
        project.write("protowarden.toml", "drift = []\n");
        project.write("pb/other.proto", "syntax = \"proto3\";\n");
        assert_eq!(project.findings("lint"), NONE);
        project.edit("wire/wire.go", SENDS_CITY, &format!("{SENDS_CITY}Grams: p.Weight,\n"));
        assert_eq!(project.findings("drift --discovered"), ["unused-allow drift-unassigned"]);
    }
}

#[test]
fn the_comment_for_an_old_gap_does_not_answer_a_new_one() {
    let comment = "\t// protowarden:allow drift-unassigned: the receiver knows\n\treturn &pb";
    let project = post(&one_way().replace(SENDS_CITY, "").replace("\treturn &pb", comment));
    project.edit("wire/wire.go", "\t\tSender: p.Sender,\n", "");
    assert_eq!(verdicts(&project), ["error: this change removes the copy of `Sender` from `Encode`"]);
    project.edit(
        "wire/wire.go",
        "\treturn &pb",
        "\t// protowarden:allow drift-unassigned: Sender is private\n\treturn &pb",
    );
    assert_eq!(verdicts(&project), NONE);
}

#[test]
fn a_configured_pair_beside_it_does_not_turn_the_gate_off() {
    let project = post(&format!(
        "{WIRE}type Tag struct{{ Key, Text string }}\nfunc tag(t Tag) *pb.Tag {{ return &pb.Tag{{Key: t.Key, Text: t.Text}} }}\n"
    ));
    project.write("pb/post.proto", format!("{SCHEMA}message Tag {{ string key = 1; string text = 2; }}\n"));
    project.write(
        "protowarden.toml",
        "[[drift]]\nstruct = \"example.com/post/parcel.Parcel\"\nmessage = \"post.Parcel\"\n",
    );
    project.commit();
    project.run("drift Tag").exits(0).says("↔ post.Tag");
    project.edit("wire/wire.go", ", Text: t.Text", "");
    project.edit("wire/wire.go", READS_CITY, "");
    assert_eq!(
        verdicts(&project),
        [
            "error: this conversion from the message leaves out field `City`",
            "error: this change removes the copy of `Text` from `tag`"
        ]
    );
    project.commit();
    replace_all(&project, "wire/wire.go", "Decode", "FromWire");
    assert_eq!(project.findings("drift --against HEAD"), NONE);
}

#[test]
fn a_file_that_does_not_parse_fails_only_the_change_that_broke_it() {
    let project = post(WIRE);
    project.write("wire/draft.go", "package wire\nfunc draft( {\n");
    project.refuses("drift --against HEAD", "wire/draft.go");
    project.commit();
    replace_all(&project, "wire/wire.go", "Decode", "FromWire");
    project.run("drift --against HEAD").exits(0).says("not searched for drift");
}

#[test]
fn a_new_enum_value_is_a_warning_only_for_a_switch_that_had_every_case() {
    let code = "type Class int\nconst (\n\tSlow Class = iota + 1\n\tFast\n)\ntype Rate struct{ ID string; Class Class }
func class(c Class) pb.Class {\n\tswitch c {\n\tcase Slow:\n\t\treturn pb.Class_SLOW\n\tcase Fast:\n\t\treturn pb.Class_FAST\n\t}\n\treturn pb.Class_NONE\n}
func rate(r Rate) *pb.Rate { return &pb.Rate{Id: r.ID, Class: class(r.Class)} }\n";
    let project = post(&[WIRE, code].concat());
    let rate =
        "enum Class { NONE = 0; SLOW = 1; FAST = 2; }\nmessage Rate { string id = 1; Class class = 2; }\n";
    project.write("pb/post.proto", [SCHEMA, rate].concat());
    project.commit();
    project.edit("wire/wire.go", "\tFast\n", "\tFast\n\tAir\n");
    assert_eq!(verdicts(&project), ["warning: this conversion has no case for `Air`"]);
    project.commit();
    project.edit("wire/wire.go", "\tAir\n", "\tAir\n\tSea\n");
    assert_eq!(verdicts(&project), NONE);
}

#[test]
fn a_switch_in_a_file_without_conversions_has_its_past_too() {
    let project = post(&format!(
        "{WIRE}func rate(r Rate) *pb.Rate {{ return &pb.Rate{{Id: r.ID, Class: classes[r.Class]}} }}\n"
    ));
    let head = "package wire\nimport \"example.com/post/pb\"\n";
    project.write(
        "wire/rate.go",
        "package wire\ntype Class int\nconst (\n\tSlow Class = iota + 1\n\tFast\n\tAir\n)\ntype Rate struct{ ID string; Class Class }\n",
    );
    project.write(
        "wire/table.go",
        format!("{head}var classes = map[Class]pb.Class{{Slow: pb.Class_SLOW, Fast: pb.Class_FAST}}\n"),
    );
    let rate =
        "enum Class { NONE = 0; SLOW = 1; FAST = 2; }\nmessage Rate { string id = 1; Class class = 2; }\n";
    project.write("pb/post.proto", [SCHEMA, rate].concat());
    project.commit();
    assert_eq!(project.findings("drift --all-gaps"), ["drift-enum Class.Air"]);
    project.edit("wire/rate.go", "type Rate", "// What a parcel costs.\ntype Rate");
    assert_eq!(verdicts(&project), NONE);
}

#[test]
fn the_audit_lists_the_gaps_of_nearly_whole_conversions_first_and_counts_those_with_no_witness() {
    let wire = WIRE
        .replace(SENDS_CITY, "")
        .replace("\t\tSender: p.Sender,\n", "")
        .replace("\t\tID:     m.Id,\n", "");
    let project = post(&wire);
    add_zone_to_message(&project);
    let listed =
        ["drift-unassigned Parcel.ID", "drift-unassigned Parcel.City", "drift-unassigned Parcel.Sender"];
    assert_eq!(project.findings("drift"), listed);
    project.run("drift").exits(0).says("not shown: 1 gap with no witness");
    assert_eq!(
        project.findings("drift --all-gaps"),
        [&listed[..], &["drift-orphan-field post.Parcel.zone"]].concat()
    );
    project.run("drift --deny drift-unassigned").exits(1);
}

#[test]
fn a_conversion_that_is_no_longer_traced_was_not_renamed_to_a_new_one() {
    let head = "package wire\n\nimport (\n\t\"example.com/post/parcel\"\n\t\"example.com/post/pb\"\n)\n\n";
    let sender = "func Send(p parcel.Parcel) *pb.Parcel { return build(p.ID, p.Sender, p.City) }\n";
    let builder = "func build(id, sender, city string) *pb.Parcel { return &pb.Parcel{Id: id, Sender: sender, City: city} }\n";
    let project = Project::new(&[
        ("go.mod", "module example.com/post\n"),
        ("pb/post.proto", SCHEMA),
        ("parcel/parcel.go", PARCEL),
        ("wire/send.go", &[head, sender].concat()),
        ("wire/build.go", &[head, builder].concat()),
    ]);
    project.commit();
    let reworked = "var build func(id, sender, city string) *pb.Parcel
func Label(p parcel.Parcel) *pb.Parcel { return &pb.Parcel{Id: p.ID, Sender: p.Sender} }\n";
    project.write("wire/build.go", [head, reworked].concat());
    project.run("drift --against HEAD").exits(0).says("leaves out field `City`");
}
