//! What Go becomes, and what the index says of it.

use insta::assert_snapshot;

use super::{Bodies, Body, Constant, Guard, Index, Make, OpId, OpKind, Place, Root, Step};
use crate::base::source::Source;
use crate::golang::syntax::GoFile;
use crate::golang::typed::testing::Sources;
use crate::golang::typed::{Generated, Program, Unit};
use crate::schema::Schema;

const DECLARATIONS: &str = "package p
type Meta struct{ Owner string }
type Job struct{ Meta; Size int; Tags []string }
func (j *Job) Length() int { return j.Size }
type Sized interface{ Length() int }
";

/// Gives `read` the index of a package that has `code`, and its functions.
fn with<T>(code: &str, read: impl for<'p> FnOnce(&Index<'p>, Vec<Unit<'p>>) -> T) -> T {
    let source = Source::new("/p/a.go", format!("{DECLARATIONS}{code}"));
    let schema = Schema::of(&[("a.proto", "syntax = \"proto3\"; message M { int64 size = 1; M next = 2; }")]);
    let (sources, mut generated) = (Sources(vec![("p".into(), source.clone())]), Generated::default());
    generated.add(&schema.own_files()[0], "p");
    let (program, bodies) = (Program::new(&sources, generated), Bodies::default());
    let index = Index::new(&program, &bodies, &[&source.path], &sources);
    read(&index, Unit::all_in(program.adopt(GoFile::parse(source.clone()).unwrap())).collect())
}

fn lowered(statements: &str) -> String {
    with(&format!("func f(m *M, job Job) {{ {statements} }}"), |index, units| shown(index.body(units[1])))
}

/// Whether the call `earlier()` can run before `later()`.
fn can_precede(statements: &str) -> bool {
    with(&format!("func f(a bool) {{\n{statements}\n}}"), |index, units| {
        let body = index.body(units[1]);
        let call = |text: &str| body.all_ops().find(|(_, op)| body.text(&op.span) == text).unwrap().0;
        body.can_precede(call("earlier()"), call("later()"))
    })
}

fn shown(body: &Body) -> String {
    let values = |ids: &[OpId]| ids.iter().map(|id| format!(" v{}", id.0)).collect::<String>();
    let mut text = String::new();
    for (index, block) in body.blocks.iter().enumerate() {
        let from: String = block.predecessors.iter().map(|other| format!(" b{}", other.0)).collect();
        let guard = match block.guard.map(|guard| body.guard(guard).0) {
            Some(Guard::Then(condition)) => format!(", if v{}", condition.0),
            Some(Guard::Unless(condition)) => format!(", unless v{}", condition.0),
            _ => String::new(),
        };
        text += &format!("b{index}:{}{from}{guard}\n", if from.is_empty() { "" } else { " from" });
        for &id in &block.ops {
            let value = match &body[id].kind {
                OpKind::Store(to, value) => {
                    text += &format!("  store {} v{}\n", place(body, to), value.0);
                    continue;
                }
                OpKind::Load(from) => format!("load {}", place(body, from)),
                OpKind::Address { of, .. } => format!("address {}", place(body, of)),
                OpKind::Constant(Constant::Number(number)) => number.to_string(),
                OpKind::Make(Make::Literal(ty)) => format!("make {}", body.text(ty)),
                OpKind::Convert(value) => format!("convert{}", values(&[*value])),
                OpKind::Compute { operands, .. } => format!("compute{}", values(operands)),
                OpKind::Call(call) => format!("call {}{}", body.text(&call.name), values(&call.arguments)),
                OpKind::Return(results) => format!("return{}", values(results)),
                _ => body.text(&body[id].span).to_owned(),
            };
            text += &format!("  v{} = {value}\n", id.0);
        }
    }
    text
}

fn place(body: &Body, place: &Place) -> String {
    let root = match &place.root {
        Root::Variable(variable) => body.text(&body[*variable].declaration).to_owned(),
        Root::Global(name) => name.to_string(),
        Root::Value(value) => format!("v{}", value.0),
    };
    place.steps.iter().fold(root, |text, step| match step {
        Step::Field(field, _) => format!("{text}.{}", field.name),
        Step::Element { .. } => format!("{text}[]"),
        Step::Slice => format!("{text}[:]"),
        Step::Pointee => format!("*{text}"),
    })
}

#[test]
fn a_branch_becomes_blocks_that_know_their_guard() {
    assert_snapshot!(lowered("if m.GetSize() > 0 { job.Size = int(m.Size) }; if m == nil { return }; job.Length()"), @r"
        b0:
          v0 = load m.size
          v1 = 0
          v2 = compute v0 v1
        b1: from b0, if v2
          v3 = load m.size
          v4 = convert v3
          store job.Size v4
        b2: from b0 b1
          v6 = load m
          v7 = nil
          v8 = compute v6 v7
        b3: from b2, if v8
          v9 = return
        b4: from b2, unless v8
          v10 = address job
          v11 = call Length v10
        ");
}

#[test]
fn getters_setters_and_promoted_fields_are_plain_places() {
    assert_eq!(lowered("_ = m.GetNext().GetSize()"), lowered("_ = m.Next.Size"));
    assert_eq!(lowered("m.SetSize(1)"), lowered("m.Size = 1"));
    assert_eq!(lowered("_ = job.Owner"), lowered("_ = job.Meta.Owner"));
    assert_snapshot!(lowered("next := Job{Owner: job.Owner}; copy(next.Tags[:], job.Tags)"), @r"
        b0:
          v0 = make Job
          v1 = load job.Meta.Owner
          store v0.Meta.Owner v1
          store next v0
          v4 = load job.Tags
          store next.Tags[] v4
    ");
}

#[test]
fn order_follows_the_jumps_and_not_the_text() {
    assert!(can_precede("earlier(); later()"));
    assert!(!can_precede("later(); earlier()"));
    assert!(!can_precede("if a { earlier() } else { later() }"));
    assert!(!can_precede("if a { earlier(); return }; later()"));
    assert!(!can_precede("if a { earlier(); panic(1) }; later()"));
    assert!(can_precede("for a { later(); earlier() }"));
    assert!(can_precede("for a { later(); if a { earlier(); continue } }"));
    assert!(!can_precede("for a { later(); if a { earlier(); break } }"));
    assert!(can_precede("for a { later(); switch { case a: earlier(); break } }"));
    assert!(!can_precede("out: for a { later(); for a { earlier(); break out } }"));
    assert!(!can_precede("switch { case a: earlier()\ndefault: later() }"));
    assert!(can_precede("switch { case a: earlier(); fallthrough\ndefault: later() }"));
    assert!(can_precede("again: later(); earlier(); if a { goto again }"));
    assert!(can_precede("defer func() { later() }(); earlier()"));
}

#[test]
fn a_known_outcome_closes_the_other_way() {
    let runs_if_a = |statements: &str| {
        with(&format!("func f(a, b bool) {{\n{statements}\n}}"), |index, units| {
            let body = index.body(units[1]);
            let outcome = |condition: OpId| (body.text(&body[condition].span) == "a").then_some(true);
            let call = body.all_ops().find(|(_, op)| body.text(&op.span) == "run()").unwrap().0;
            body.paths_where(&outcome).reach(call)
        })
    };
    assert!(runs_if_a("if a { run() }"));
    assert!(!runs_if_a("if a { return }; run()"));
    assert!(runs_if_a("if b {} else if a { return }; run()"));
    assert!(!runs_if_a("switch { default: run()\ncase a: }"));
    assert!(runs_if_a("switch { case a: fallthrough\ncase b: run() }"));
    assert!(!runs_if_a("if a {} else { go func() { run() }() }"));
}

#[test]
fn the_index_finds_calls_through_interfaces_and_function_values() {
    let code = "func direct(j Job) { j.Length() }
func indirect(s Sized) { s.Length() }
func handed(j Job) any { return j.Length }
func other(s interface{ Length() string }) { s.Length() }";
    with(code, |index, units| {
        let Unit::Function(length) = units[0] else { panic!("no function") };
        let callers: Vec<String> = index.callers(length).iter().map(|(unit, _)| unit.name()).collect();
        assert_eq!(callers, ["direct", "indirect", "handed"]);
        assert_eq!(&*index.field_of_getter(length).unwrap().name, "Size");
    });
}
