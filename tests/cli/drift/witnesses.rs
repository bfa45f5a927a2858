//! In a pair that is not configured, a gap is listed only if the field is set before it and read after it.

use insta::assert_snapshot;

use crate::support::Project;

const SCHEMA: &str = "syntax = \"proto3\";\npackage jobs;\noption go_package = \"example.com/jobs/pb\";
message Job { string id = 1; string owner = 2; string zone = 3; }
service Queue { rpc Put(Job) returns (Job); }\n";

/// `Note` has no field.
const CONVERSIONS: &str = "package main

import \"example.com/jobs/pb\"

type Job struct {
	ID, Owner, Zone string
	Note            string
}

func encode(j Job) *pb.Job { return &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone} }
func decode(m *pb.Job) Job { return Job{ID: m.Id, Owner: m.Owner, Zone: m.Zone} }
";

const SEND: &str = "func send(c pb.QueueClient) { c.Put(ctx, encode(Job{Note: \"n\"})) }\n";
const RECEIVE: &str = "func (server) Put(_ any, m *pb.Job) { println(decode(m).Note) }\n";

fn program(code: &str) -> Project {
    let imports = "import (\n\t\"encoding/json\"\n\t\"flag\"\n\n\t\"example.com/jobs/pb\"\n)";
    Project::new(&[
        ("go.mod", "module example.com/jobs\n"),
        ("pb/jobs.proto", SCHEMA),
        ("wire.go", CONVERSIONS),
        ("main.go", &format!("package main\n\n{imports}\n\n{code}")),
    ])
}

/// Each gap as `listed` or only `counted` and its subject, then what its related places say.
pub fn verdicts(project: &Project) -> Vec<String> {
    let listed = project.run("drift --format json").exits(0).json();
    let all = project.run("drift --all-gaps --format json").exits(0).json();
    let verdict = |found: &serde_json::Value| {
        let is_listed: bool = listed["findings"].as_array().unwrap().contains(found);
        let related =
            found["related"].as_array().into_iter().flatten().map(|place| format!(", {}", place["message"]));
        let kind: &str = if is_listed { "listed" } else { "counted" };
        format!("{kind} {}{}", found["subject"], related.collect::<String>()).replace('"', "")
    };
    all["findings"].as_array().unwrap().iter().map(verdict).collect()
}

fn verdict(code: &[&str]) -> String {
    verdicts(&program(&code.concat())).join("; ")
}

const SEEN: &str = "listed Job.Note, set here, lost here, read here";

#[test]
fn a_witness_shows_where_the_field_is_set_lost_and_read() {
    let project = program(&[SEND, RECEIVE].concat());
    assert_snapshot!(project.run("drift"));
    let sarif = project.run("drift --format sarif").json();
    let related = sarif["runs"][0]["results"][0]["relatedLocations"].as_array().unwrap();
    let lines: Vec<_> =
        related.iter().map(|place| &place["physicalLocation"]["region"]["startLine"]).collect();
    assert_eq!(lines, [10, 10, 11]);
    project.run("drift --format github").says("%0Amain.go:11: read here");
}

#[test]
fn a_value_is_followed_to_the_sending_conversion() {
    for code in [
        "func f() { var j Job; fill(&j); encode(j) }\nfunc fill(j *Job) { j.Note = \"n\" }",
        "func f(all []*Job) { for _, j := range all { j.Note = \"n\" }; encode(*all[0]) }",
        "type Box struct{ Jobs map[string]Job }\nfunc f() { g(Box{Jobs: map[string]Job{\"a\": {Note: \"n\"}}}) }\nfunc g(b Box) { encode(b.Jobs[\"a\"]) }",
        "type q struct{ next Job }\nfunc (s *q) put() { s.next = Job{Note: \"n\"} }\nfunc (s *q) run() { encode(s.next) }",
        "var usual = Job{Note: \"n\"}\nfunc f() { encode(usual) }",
        "func f(c chan Job) { go func() { c <- Job{Note: \"n\"} }(); encode(<-c) }",
        "func f() { var j Job; flag.StringVar(&j.Note, \"note\", \"\", \"\"); encode(j) }",
        "func f() { each([]Job{{Note: \"n\"}}, encode) }",
        "type sink interface{ take(Job) }\ntype wire struct{}\nfunc (wire) take(j Job) { encode(j) }\nfunc f(s sink) { s.take(Job{Note: \"n\"}) }",
        "type source interface{ next() Job }\ntype one struct{}\nfunc (one) next() Job { return Job{Note: \"n\"} }\nfunc f[S source](s S) { encode(s.next()) }",
        "func f() { var j Job; for { encode(j); j.Note = \"n\" } }",
    ] {
        assert_eq!(verdict(&[RECEIVE, code]), SEEN, "{code}");
    }
}

#[test]
fn a_field_that_never_reaches_the_conversion_is_no_finding() {
    for code in [
        "func f() { encode(Job{ID: \"a\", Note: \"\"}) }",
        "func f() { other := Job{Note: \"n\"}; keep(other); encode(Job{}) }\nfunc keep(Job) {}",
        "func f() { same(Job{Note: \"n\"}); encode(same(Job{})) }\nfunc same(j Job) Job { return j }",
        "func f() { encode(clone(Job{})) }\nfunc clone(j Job) Job { return Job{Note: j.Note} }",
        "func f() { var j Job; encode(j); j.Note = \"n\" }",
        "type Draft struct{ Note string }\nfunc f() { g(Draft{}) }\nfunc g(d Draft) { encode(Job{Note: d.Note}) }",
        "func f() { encode(deep(Job{})) }\nfunc deep(j Job) Job { var c Job; n := j.Note; c.Note = n; return c }",
        "func f(late bool) { var j Job; if late { j.Note = \"n\" } else { encode(j) } }",
    ] {
        assert_eq!(verdict(&[RECEIVE, code]), "", "{code}");
    }
    program(RECEIVE).run("drift").exits(0).says("missing");
}

#[test]
fn a_field_that_nothing_reads_after_the_conversion_is_no_finding() {
    for code in [
        "func f(m *pb.Job) { println(decode(m).ID) }",
        "func f(m *pb.Job, own Job) { decode(m); println(own.Note) }",
        "func (j *Job) GetNote() (note string) { if j != nil { return j.Note }; return }\nfunc f(m *pb.Job) { j := decode(m); keep(Job{Note: j.GetNote()}) }\nfunc keep(Job) {}",
        "func (j Job) GetNote() string { return j.Note }\nfunc f(m *pb.Job) { keep(Job{Note: decode(m).GetNote()}) }\nfunc keep(Job) {}",
    ] {
        assert_eq!(verdict(&[SEND, code]), "", "{code}");
    }
}

#[test]
fn decoding_sets_a_field_and_encoding_reads_it() {
    let load =
        "func f(text []byte) { var all struct{ Job Job }; json.Unmarshal(text, &all); encode(all.Job) }\n";
    let save = "func g(m *pb.Job) { json.Marshal([]Job{decode(m)}) }\n";
    assert_eq!(verdict(&[load, RECEIVE]), "listed Job.Note, decoded here, lost here, read here");
    assert_eq!(verdict(&[SEND, save]), "listed Job.Note, set here, lost here, encoded here");
    assert_eq!(verdict(&[load, save]), "listed Job.Note, decoded here, lost here, encoded here");

    let elsewhere = "func h() { json.Marshal(Job{Note: \"n\"}) }\n";
    assert_eq!(verdict(&[load, elsewhere, RECEIVE]), "counted Job.Note, lost here, read here");

    let project = program(&[SEND, save].concat());
    project.edit("wire.go", "Note            string", "Note string `json:\"-\"`");
    assert_eq!(verdicts(&project), [""; 0]);
}

#[test]
fn a_decoder_sets_a_field_that_code_only_takes_from_a_message() {
    let load = "func f(c pb.QueueClient, text []byte) { var j Job; json.Unmarshal(text, &j); c.Put(ctx, encode(j)) }\n";
    let project = program(&[load, &RECEIVE.replace("Note", "Zone")].concat());
    project.edit("wire.go", ", Zone: j.Zone", "");
    assert_eq!(verdicts(&project), ["listed Job.Zone, decoded here, lost here, read here"]);
}

#[test]
fn of_the_ways_out_of_a_channel_a_value_takes_only_those_for_its_type() {
    let publish = "var events = make(chan any)\nfunc f(m *pb.Job) { events <- decode(m) }
type Other struct{ Note string }\ntype Outer struct{ Job }\n";
    let encoded = "listed Job.Note, set here, lost here, encoded here";
    for (consumer, expected) in [
        ("func g() { switch e := (<-events).(type) { case Other: json.Marshal(e) } }", ""),
        (
            "func g() { switch e := (<-events).(type) { case Other: json.Marshal(e); case Job: println(e.Note) } }",
            SEEN,
        ),
        ("func g() { e := <-events; if j, ok := e.(Job); ok { json.Marshal(j) } }", encoded),
        ("func g() { e := <-events; json.Marshal(Outer{Job: e.(Job)}) }", encoded),
        ("func g() { json.Marshal(<-events) }", encoded),
    ] {
        assert_eq!(verdict(&[SEND, publish, consumer]), expected, "{consumer}");
    }
}

#[test]
fn a_cast_to_another_struct_ends_the_trail() {
    let cast =
        "type Draft Job\nfunc f(m *pb.Job) { show(Draft(decode(m))) }\nfunc show(d Draft) { println(d.Note) }
func other(j Job) { println(j.Note) }";
    assert_eq!(verdict(&[SEND, cast]), "counted Job.Note, set here, lost here");
}

#[test]
fn a_trail_that_ends_or_a_field_that_is_filled_again_is_no_witness() {
    let lost =
        "func f(m *pb.Job, handle func(Job)) { handle(decode(m)) }\nfunc show(j Job) { println(j.Note) }\n";
    let refilled =
        "func f(m *pb.Job) { show(decode(m)) }\nfunc show(j Job) { j.Note = lookUp(); println(j.Note) }\n";
    let by_helper = "func f(m *pb.Job) { j := decode(m); prepare(&j); println(j.Note) }
func prepare(j *Job) { j.label() }\nfunc (j *Job) label() { j.Note = lookUp() }\n";
    for (code, label) in [
        (lost, "it was not seen to be read"),
        (refilled, "later code may fill it again"),
        (by_helper, "later code may fill it again"),
    ] {
        let project = program(&[SEND, code].concat());
        let (before, run) =
            (project.files(), project.run("drift --all-gaps --fix").exits(0).says("warning[").says(label));
        assert!(project.files() == before, "{run}");
    }
}

#[test]
fn the_other_end_of_an_rpc_sets_and_reads() {
    let client = program("func f(c pb.QueueClient) { c.Put(ctx, encode(Job{Zone: \"z\"})) }\n");
    client.edit("wire.go", ", Zone: j.Zone", "");
    client.edit("wire.go", "func decode", "// func decode");
    assert_eq!(verdicts(&client), ["listed Job.Zone, set here, lost here, read at the other end of this"]);

    let server = program("func (server) Put(_ any, m *pb.Job) { println(decode(m).Zone) }\n");
    server.edit("wire.go", ", Zone: m.Zone", "");
    server.edit("wire.go", "func encode", "// func encode");
    assert_eq!(verdicts(&server), ["listed Job.Zone, set at the other end of this, lost here, read here"]);
}

#[test]
fn an_excerpt_is_no_witness_where_the_two_types_only_overlap() {
    let in_passing = "func f() { send(nil, Job{Note: \"n\"}) }\nfunc send(c pb.QueueClient, j Job) { c.Put(ctx, &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone}) }\n";
    for (sender, verdict) in [(in_passing, "counted Job.Note, set here, read here"), (SEND, SEEN)] {
        let project = program(&[sender, RECEIVE].concat());
        assert_eq!(verdicts(&project), [SEEN]);
        project.edit("pb/jobs.proto", "zone = 3;", "zone = 3; bool urgent = 4;");
        assert!(verdicts(&project).contains(&verdict.to_owned()), "{sender}");
    }
}

#[test]
fn a_field_that_the_conversions_take_there_and_back_does_not_make_two_things_of_them() {
    let save = "func f() { save(nil, Job{Note: \"n\"}) }
func save(c pb.QueueClient, j Job) { c.Put(ctx, &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone, Version: 2}) }\n";
    let project = program(&[save, RECEIVE].concat());
    project.edit("pb/jobs.proto", "zone = 3;", "zone = 3; int32 version = 4;");
    assert_eq!(verdicts(&project), ["counted Job.Note, set here, read here"]);
    project.edit("wire.go", "{ return Job{", "{ if m.Version != 2 { panic(1) }; return Job{");
    assert_eq!(verdicts(&project), [SEEN]);
}

#[test]
fn an_excerpt_is_no_witness_beside_a_function_that_converts_more() {
    let in_passing = "func f() { send(nil, Job{Zone: \"z\"}) }\nfunc send(c pb.QueueClient, j Job) { c.Put(ctx, &pb.Job{Id: j.ID, Owner: j.Owner}) }\n";
    let project = program(&[in_passing, &RECEIVE.replace("Note", "Zone")].concat());
    assert_eq!(verdicts(&project), ["counted Job.Zone, set here, read here"]);
    project.edit("wire.go", "func encode", "// func encode");
    assert_eq!(verdicts(&project), ["listed Job.Zone, set here, lost here, read here"]);
}

#[test]
fn a_field_that_both_directions_leave_out_is_followed_past_both() {
    let project = program(&[SEND, RECEIVE].concat().replace("Note", "Zone"));
    project.edit("wire.go", ", Zone: j.Zone", "");
    project.edit("wire.go", ", Zone: m.Zone", "");
    assert_eq!(verdicts(&project), ["listed Job.Zone, set here, lost here, read here"; 2]);
}

#[test]
fn the_users_of_a_library_set_and_read() {
    let project = program("");
    project.remove("wire.go");
    let library = CONVERSIONS.replace("main", "job").replace("encode", "Encode").replace("decode", "Decode");
    project.write("job/job.go", &library);
    let by_users =
        "listed Job.Note, set by other modules, through this, lost here, read by other modules, through this";
    assert_eq!(verdicts(&project), [by_users]);
    project.remove("job/job.go");
    project.write("internal/job/job.go", &library);
    assert_eq!(verdicts(&project), [""; 0]);
}

#[test]
fn a_value_of_its_own_is_no_witness_and_the_label_says_what_the_field_gets() {
    let receive = RECEIVE.replace("Note", "Zone");
    let project = program(&[&SEND.replace("Note", "Zone"), receive.as_str()].concat());
    project.edit("wire.go", "Zone: m.Zone", "Zone: \"home\"");
    let run = project.run("drift --all-gaps").exits(0).says("warning[").says("it gets another value here");
    assert!(!run.stdout.contains("add `"), "{run}");
    assert_eq!(verdicts(&project), ["counted Job.Zone, set here"]);

    let update = "func (s server) Put(_ any, m *pb.Job) { update(s.job, m); println(s.job.Zone) }
func update(j *Job, m *pb.Job) { j.ID = m.Id; j.Owner = m.Owner }\ntype server struct{ job *Job }\n";
    program(&[&SEND.replace("Note", "Zone"), update].concat())
        .run("drift --all-gaps")
        .exits(0)
        .says("it keeps the value that it had");
}

#[test]
fn a_comparison_with_the_same_field_is_no_witness() {
    let receive = |test: &str| {
        format!("func (server) Put(old Job, m *pb.Job) {{ println(decode(m).Note != {test}) }}\n")
    };
    assert_eq!(verdict(&[SEND, &receive("old.Note")]), "counted Job.Note, set here, lost here");
    assert_eq!(verdict(&[SEND, &receive("old.ID")]), SEEN);
}

#[test]
fn an_unexported_field_that_one_direction_leaves_out_has_a_witness_too() {
    let project = program(&[SEND, RECEIVE].concat().replace("Note", "zone"));
    project.write("wire.go", CONVERSIONS.replace(", Zone: j.Zone", "").replace(", Zone", ", zone"));
    assert_eq!(verdicts(&project), ["listed Job.zone, set here, lost here, read here"]);
}

#[test]
fn a_second_message_that_is_made_of_other_members_is_not_crossed() {
    let project = program(
        "func f(c pb.QueueClient, j Job) { c.Put(ctx, &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone}); c.Put(ctx, &pb.Job{Id: j.ParentID, Zone: j.ParentZone}) }\n",
    );
    project.edit("wire.go", "Note            string", "ParentID, ParentZone string");
    project.write("use.go", "package main\n\nfunc g() { f(nil, Job{ID: \"a\", Zone: \"z\"}) }\n");
    assert!(!project.run("drift --all-gaps").stdout.contains("drift-crossed"));
    project.edit("main.go", "c.Put(ctx, &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone}); ", "");
    project.run("drift --all-gaps").says("drift-crossed");
}
