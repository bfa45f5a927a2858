//! `fix SUBJECT…`: which pairs it takes, and that it is whole or writes nothing.

use insta::assert_snapshot;

use crate::support::Project;

pub const CONVERSIONS: &str = "
func encode(t Trip) *pb.Trip {
	return &pb.Trip{
		From: t.From,
		To:   t.To,
	}
}

func decode(m *pb.Trip) Trip {
	return Trip{
		From: m.GetFrom(),
		To:   m.GetTo(),
	}
}
";

/// A `Trip` with `members` after `From` and `To`, and its message with `fields`. Nothing is configured.
pub fn trips(members: &str, fields: &str, code: &str) -> Project {
    let schema = format!(
        "syntax = \"proto3\";\n\noption go_package = \"example.com/app/pb\";\n\n\
         message Trip {{\n  string from = 1;\n  string to = 2;\n{fields}}}\n"
    );
    let time = if members.contains("time.") || code.contains("time.") { "\t\"time\"\n\n" } else { "" };
    let code = format!(
        "package main\n\nimport (\n{time}\t\"example.com/app/pb\"\n)\n\n\
         type Trip struct {{\n\tFrom, To string\n{members}}}\n{code}"
    );
    Project::new(&[
        ("go.mod", "module example.com/app\n\ngo 1.24\n\nrequire google.golang.org/protobuf v1.36.10\n"),
        ("protowarden.toml", "generate = []\n"),
        ("pb/trip.proto", &schema),
        ("main.go", &code),
    ])
}

/// The lines that carrying `subjects` adds.
pub fn added(project: &Project, subjects: &str) -> String {
    project.commit();
    project.run(&format!("fix {subjects} --no-verify")).exits(0);
    let diff = project.git("diff --unified=0 --ignore-space-change --patience").stdout;
    let lines =
        diff.lines().filter(|line| !line.starts_with("+++")).filter_map(|line| line.strip_prefix('+'));
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn only_the_named_field_of_a_discovered_pair_is_sent() {
    let project = trips("\tSeat string\n\tCard string\n", "", CONVERSIONS);
    let before = project.files();
    project.run("fix --no-verify").exits(0);
    project.run("drift --fix");
    assert!(before == project.files());
    assert_eq!(
        added(&project, "Trip.Seat"),
        "\t\tSeat: t.Seat,\n\t\tSeat: m.GetSeat(),\n  string seat = 3;\n"
    );
    project.run("fix Trip.Seat --no-verify").exits(0).says("already");
}

#[test]
fn drift_adds_a_field_to_a_discovered_pair_only_if_that_is_named() {
    let main = "\nfunc main() { println(decode(encode(Trip{Seat: \"1A\"})).Seat) }\n";
    let project = trips("\tSeat string\n", "", &format!("{CONVERSIONS}{main}"));
    project.run("drift --fix").says("drift-missing-field");
    assert!(!project.read("pb/trip.proto").contains("seat"));
    project.run("drift Trip --fix").says("next, run `protowarden fix Trip.Seat`");
    assert!(project.read("pb/trip.proto").contains("string seat = 3;"));
}

#[test]
fn a_field_that_is_not_exported_is_carried_once_it_is_named() {
    let project = trips("\tseat, card string\n", "", CONVERSIONS);
    assert_eq!(
        added(&project, "Trip.seat"),
        "\t\tSeat: t.seat,\n\t\tseat: m.GetSeat(),\n  string seat = 3;\n"
    );
}

#[test]
fn a_conversion_whose_copies_all_go_through_functions_gets_one_more() {
    let code = "
func encode(t Trip) *pb.Trip {
	return &pb.Trip{
		Fare: fareOut(t.Fare),
		Tip:  fareOut(t.Tip),
	}
}

type Fare struct{ Cents, Tax int64 }

func fareOut(f Fare) *pb.Fare { return &pb.Fare{Cents: f.Cents, Tax: f.Tax} }
";
    let fields = "  Fare fare = 3;\n  Fare tip = 4;\n  Fare toll = 5;\n}\n\nmessage Fare {\n  int64 cents = 1;\n  int64 tax = 2;\n";
    let project = trips("\tFare, Tip, Toll Fare\n", fields, code);
    assert_eq!(added(&project, "Trip.Toll"), "\t\tToll: fareOut(t.Toll),\n");
}

#[test]
fn a_struct_that_others_embed_gets_each_copy_once() {
    let code = format!(
        "{CONVERSIONS}\ntype Booking struct {{\n\tTrip\n\tCode string\n}}\n\n\
         func book(m *pb.Trip) Booking {{ return Booking{{Trip: decode(m)}} }}\n"
    );
    let project = trips("\tPaid bool\n\tSeat string\n", "  bool paid = 3;\n", &code);
    assert_eq!(added(&project, "Trip.Paid"), "\t\tPaid: t.Paid,\n\t\tPaid: m.GetPaid(),\n");
    assert_eq!(
        added(&project, "Trip.Seat"),
        "\t\tSeat: t.Seat,\n\t\tSeat: m.GetSeat(),\n  string seat = 4;\n"
    );
}

#[test]
fn a_conversion_that_has_no_copy_yet_is_not_passed_over() {
    let blank =
        "\nfunc blank(t *Trip) *pb.Trip {\n\tif t == nil {\n\t\treturn nil\n\t}\n\treturn &pb.Trip{}\n}\n";
    let project = trips("\tSeat string\n", "", &format!("{CONVERSIONS}{blank}"));
    project.refuses("fix Trip.Seat --no-verify", "in `blank`: it has no copy yet");
    project.edit("main.go", "return &pb.Trip{}", "return encode(*t)");
    assert!(added(&project, "Trip.Seat").contains("Seat: t.Seat,"));
}

#[test]
fn a_field_that_both_conversions_leave_out_gets_both_copies() {
    let project = trips("\tPaid bool\n", "  bool paid = 3;\n", CONVERSIONS);
    assert_eq!(added(&project, "Trip.Paid Trip.paid"), "\t\tPaid: t.Paid,\n\t\tPaid: m.GetPaid(),\n");
}

#[test]
fn one_conversion_that_needs_a_person_stops_them_all() {
    let code = format!(
        "{CONVERSIONS}\nfunc sample(t Trip) *pb.Trip {{\n\treturn &pb.Trip{{From: t.From, To: t.To, Paid: true}}\n}}\n"
    );
    let project = trips("\tPaid bool\n\tSeat string\n", "  bool paid = 3;\n", &code);
    assert_snapshot!(project.refuses("fix Trip.Seat Trip.Paid --no-verify", "in `sample`").stderr);

    let comment = "// protowarden:allow drift-unassigned: a sample is always Paid\n\treturn &pb.Trip{From";
    project.edit("main.go", "return &pb.Trip{From", comment);
    assert_eq!(added(&project, "Trip.Paid"), "\t\tPaid: t.Paid,\n\t\tPaid: m.GetPaid(),\n");
}

#[test]
fn a_subject_must_name_one_field() {
    let project = trips("\tSeat string\n", "", CONVERSIONS);
    project.refuses("fix Seat", "write the struct, a dot and the field");
    project.refuses("fix Trip.Seta", "did you mean `Trip.Seat`?");
    project.refuses("fix .Trip.Seta", "did you mean `.Trip.Seat`?");
    project.refuses("fix Tirp.Seat", "did you mean `Trip`?");
    project.write("other/trip.go", project.read("main.go").replace("package main", "package other"));
    project.refuses("fix Trip.Seat", "`example.com/app/other.Trip`");
    project.run("fix other.Trip.Seat --no-verify").exits(0);
    assert!(!project.read("main.go").contains("t.Seat"));
}

#[test]
fn a_second_message_gets_the_field_only_if_it_is_named() {
    let code = format!(
        "{CONVERSIONS}\nfunc publish(t Trip) *pb.Notice {{\n\treturn &pb.Notice{{From: t.From, To: t.To}}\n}}\n"
    );
    let project =
        trips("\tCard string\n", "}\n\nmessage Notice {\n  string from = 1;\n  string to = 2;\n", &code);
    project.run("fix Trip.Card --no-verify").exits(0).says("`protowarden fix .Notice.Card` adds one");
    assert!(project.read("main.go").contains("&pb.Notice{From: t.From, To: t.To}"));
    assert!(added(&project, ".Notice.Card").contains("&pb.Notice{From: t.From, To: t.To, Card: t.Card}"));
}

#[test]
fn no_field_is_added_beside_an_unused_one_that_may_be_meant() {
    let project = trips("\tSeat string\n\tPaid bool\n", "  string place = 3;\n", CONVERSIONS);
    project.refuses("fix Trip.Seat --no-verify", "nothing uses `place`");
    assert!(added(&project, "Trip.Paid").contains("bool paid = 4;"));
}

#[test]
fn nothing_is_written_where_the_generated_code_cannot_follow() {
    let project = trips("\tSeat string\n", "", CONVERSIONS);
    project.write(
        "pb/trip.pb.go",
        "// Code generated by protoc-gen-go. DO NOT EDIT.\n// source: pb/trip.proto\n\npackage pb\n\ntype Trip struct {\n\
         \tFrom string `protobuf:\"bytes,1,opt,name=from,proto3\"`\n\tTo string `protobuf:\"bytes,2,opt,name=to,proto3\"`\n}\n",
    );
    project.refuses("fix Trip.Seat --no-verify", "add `string seat = 3;`, run your own generator");
}

const NESTED_MEMBERS: &str = "\tFare  *Fare\n\tStops []Stop\n\tCrew  map[string]*Stop\n";
const NESTED_TYPES: &str = "
type Fare struct {
	Cents int // Without tax.
	Due   time.Time
	Parts []*Fare
}

type Stop struct {
	Name string
	Fare Fare
}
";

#[test]
fn a_nested_struct_gets_a_message_and_a_function_each_way() {
    let project = trips(NESTED_MEMBERS, "", &format!("{NESTED_TYPES}{CONVERSIONS}"));
    project.run("fix Trip.Fare Trip.Stops Trip.Crew --no-verify").exits(0);
    assert_snapshot!(project.read("pb/trip.proto") + &project.read("main.go"));
}

#[test]
#[ignore = "needs Go"]
fn nested_structs_come_back_as_they_were_sent_in_either_api() {
    let main = "package main

import (
	\"fmt\"
	\"reflect\"
	\"time\"

	\"example.com/app/pb\"
)

func main() {
	fare := Fare{Cents: 1 << 40, Due: time.Unix(5, 6).UTC(), Parts: []*Fare{{Cents: 2}}}
	sent := Trip{Fare: &fare, Stops: []Stop{{\"a\", fare}}, Crew: map[string]*Stop{\"b\": {Name: \"c\"}}}
	fmt.Println(reflect.DeepEqual(decode(encode(sent)), sent), reflect.DeepEqual(decode(&pb.Trip{}), Trip{}))
}
";
    let built = CONVERSIONS.replace("&pb.Trip{", "pb.Trip_builder{").replacen("\t}\n", "\t}.Build()\n", 1);
    for (conversions, options) in [(CONVERSIONS, ""), (&built, ",default_api_level=API_OPAQUE")] {
        let project = trips(NESTED_MEMBERS, "", &format!("{NESTED_TYPES}{conversions}"));
        let project = project.with_real_tools().env("GOFLAGS", "-mod=mod -trimpath");
        project.remove("protowarden.toml");
        let plugin =
            format!("  - local: protoc-gen-go\n    out: .\n    opt: paths=source_relative{options}\n");
        project.write("buf.gen.yaml", format!("version: v2\nplugins:\n{plugin}"));
        project.write("run.go", main);
        project.run("generate").exits(0);
        project.program("go", "mod tidy").exits(0);
        project.program("gofmt", "-w main.go").exits(0);
        project.run("fix Trip.Fare Trip.Stops").exits(0);
        project.run("fix Trip.Crew").exits(0);
        assert_eq!(project.program("go", "run .").exits(0).stdout, "true true\n");
        assert_eq!(project.program("gofmt", "-l .").exits(0).stdout, "");
    }
}

#[test]
fn a_nested_struct_that_would_lose_a_field_is_refused() {
    let types = "\ntype Fare struct{ Cents int; rate int }\ntype Stop struct{ Name string; Done func() }\n";
    let project = trips("\tFare Fare\n\tStop Stop\n", "", &format!("{types}{CONVERSIONS}"));
    project.refuses("fix Trip.Fare --no-verify", "`Fare.rate` is not exported");
    project.refuses("fix Trip.Stop --no-verify", "it holds `Stop.Done`");
}

#[test]
fn the_functions_that_exist_are_used_for_a_value_a_list_and_a_map() {
    let functions = "
type Stop struct{ Name, Zone string }

func (s Stop) Proto() *pb.Halt { return &pb.Halt{Name: s.Name, Zone: s.Zone} }

func readStop(m *pb.Halt) (Stop, error) { return Stop{Name: m.Name, Zone: m.Zone}, nil }
";
    let conversions =
        CONVERSIONS.replace(") Trip {", ") (Trip, error) {").replace("To(),\n\t}", "To(),\n\t}, nil");
    let project = trips(
        "\tLast *Stop\n\tStops []Stop\n\tByDay map[int32]Stop\n",
        "}\n\nmessage Halt {\n  string name = 1;\n  string zone = 2;\n",
        &format!("{functions}{conversions}"),
    );
    assert_snapshot!(added(&project, "Trip.Last Trip.Stops Trip.ByDay"));
}

#[test]
fn a_copy_goes_before_an_early_return_but_not_before_an_error() {
    let code = "
func encode(t Trip) (*pb.Trip, error) {
	m := &pb.Trip{}
	m.From = t.From
	if t.From == \"\" {
		return nil, pb.ErrEmpty
	}
	m.Seat = t.Seat
	if t.To == \"\" {
		return m, nil
	}
	m.To = t.To
	m.Gate = t.Gate
	return m, nil
}
";
    let project = trips("\tSeat, Gate, Card string\n", "  string seat = 3;\n  string gate = 4;\n", code);
    project.run("fix Trip.Card --no-verify").exits(0);
    assert!(project.read("main.go").contains("\tm.Seat = t.Seat\n\tm.Card = t.Card\n\tif t.To"));
}
