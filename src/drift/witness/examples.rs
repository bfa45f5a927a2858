//! Go code, and where a search finds that `Job.Size` is set or read.

use std::sync::Arc;

use super::code::Code;
use super::graph::{Slot, Way};
use super::search::{Query, Search, Start};
use super::wire::Wire;
use crate::drift::answer::{Actor, Answer};
use crate::golang::ir::testing::with_checkout;
use crate::golang::ir::{Index, OpId, Owner};
use crate::golang::typed::testing::Sources;
use crate::golang::typed::{TypeName, Unit};

const DECLARATIONS: &str = "import \"encoding/json\"
type Job struct{ Size, Rank int }
type Batch struct{ Jobs []Job }
func send(Job) {}
func receive() Job { return Job{} }";

/// Searches backward from what `send` is given, or forward from what `receive` gives. An answer in code is shown
/// as its line.
fn search(way: Way, lines: &[&str]) -> String {
    let code = format!("{DECLARATIONS}\nfunc f() {{\n{}\n}}", lines.join("\n"));
    with_checkout("", &code, |schema, index, file| {
        let source = Arc::clone(&file.syntax.source);
        let files = Sources(vec![("app".to_owned(), Arc::clone(&source))]);
        let code = Code::new(Index::of_sources(index.program, index.bodies, [source], &files));
        let Some(Unit::Function(function)) = Unit::all_in(file).last() else { panic!("no function") };
        let graph = code.graph_of(function);
        let text = |op: OpId| code[graph].body.text(&code[graph].body[op].span);
        let call =
            code[graph].calls.iter().find(|it| text(it.op).starts_with(way.pick("receive", "send"))).unwrap();
        let starts = &[Start { graph, node: call.entries(way.opposite())[0].1, op: call.op }];
        let field = &Slot::field(Owner::Struct(TypeName::new("app", "Job")), "Size".into());
        let query = Query { way, field, starts, route: None, wrong_copy: None };
        match Search::run(&code, &Wire::new(schema.files(), &[]), query).answer {
            Answer::No => "no".to_owned(),
            Answer::Unknown(_) => "unknown".to_owned(),
            Answer::Yes(at, Actor::Code) => {
                at.source.slice(&at.source.lines_around(&at.span)).trim().to_owned()
            }
            Answer::Yes(..) => "outside".to_owned(),
        }
    })
}

fn set(lines: &[&str]) -> String {
    search(Way::Backward, lines)
}

fn read(lines: &[&str]) -> String {
    search(Way::Forward, lines)
}

#[test]
fn a_field_is_set_only_in_the_value_that_is_sent_and_before_it_is() {
    assert_eq!(set(&["var job Job", "job.Size = 1", "send(job)"]), "job.Size = 1");
    assert_eq!(set(&["var job Job", "send(job)", "job.Size = 1"]), "no");
    assert_eq!(set(&["var job Job", "for { send(job)", "job.Size = 1", "}"]), "job.Size = 1");
    assert_eq!(set(&["var job, other Job", "other.Size, job.Rank = 1, 1", "send(job)"]), "no");
}

#[test]
fn a_value_is_followed_into_other_values_and_out_again() {
    let queued = ["queue := make(chan Batch)", "queue <- Batch{Jobs: []Job{receive()}}"];
    let taken =
        |statement| read(&[queued[0], queued[1], "for _, job := range (<-queue).Jobs {", statement, "}"]);
    assert_eq!(taken("println(job.Size)"), "println(job.Size)");
    assert_eq!(taken("println(job.Rank)"), "no");
}

#[test]
fn moving_a_value_is_not_using_it() {
    let cloned = ["job := receive()", "clone := Job{Size: job.Size}"];
    assert_eq!(read(&cloned), "no");
    assert_eq!(read(&[cloned[0], cloned[1], "println(clone.Size)"]), "println(clone.Size)");
    assert_eq!(read(&["job := receive()", "_ = job.Size == Job{}.Size"]), "unknown");
}

#[test]
fn a_read_after_the_field_is_filled_again_does_not_see_the_loss() {
    assert_eq!(read(&["job := receive()", "job.Size = 1", "println(job.Size)"]), "unknown");
    assert_eq!(read(&["job := receive()", "println(job.Size)", "job.Size = 1"]), "println(job.Size)");
}

#[test]
fn a_codec_sets_and_reads_unless_it_may_only_bring_back_what_code_set() {
    assert_eq!(read(&["json.Marshal(receive())"]), "outside");
    let decoded = ["var job Job", "json.Unmarshal(nil, &job)", "send(job)"];
    assert_eq!(set(&decoded), "outside");
    assert_eq!(set(&[&decoded[..], &["json.Marshal(Job{Size: 1})"]].concat()), "unknown");
}
