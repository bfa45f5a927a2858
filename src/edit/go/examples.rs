//! What is shown of small functions, and what is not.

use std::sync::Arc;

use super::{Code, End, Model, Sharing, Snapshot};
use crate::golang::ir::testing::with_checkout;
use crate::golang::ir::{Index, OpId};
use crate::golang::typed::Unit;
use crate::golang::typed::testing::Sources;

const DECLARATIONS: &str = r#"
import ("fmt"; "strings"; "example.org/lib")
type Pod struct{ Name string; Size int; Labels map[string]string }
type Box struct{ pod, other *Pod }
var last *Pod
func take(any) {}
func size(pod *Pod) int { return pod.Size }
func grow(pod *Pod) int { pod.Size++; return pod.Size }
func same(pod *Pod) *Pod { return pod }
func fresh(pod *Pod) *Pod { return &Pod{Name: pod.Name} }
func latest() *Pod { return last }
func (b *Box) hold(pod *Pod) { b.pod = pod }
"#;

/// Gives `ask` a function of `statements`, and the argument of each `take(…)` in it.
fn with<T>(statements: &str, ask: impl for<'p> FnOnce(Code<'p>, &[OpId], Sharing<'_, 'p>) -> T) -> T {
    let head = "func f(pod, twin *Pod, box *Box, object *lib.Object, n int, on bool, pipe chan *Pod)";
    with_checkout("", &format!("{DECLARATIONS}{head} {{\n{statements}\n}}"), |_, index, file| {
        let model = Model::new(index.program);
        let code = model.code(Unit::all_in(file).find(|unit| unit.name() == "f").unwrap());
        let takes = code.ops().filter(|op| code.called_name(*op) == Some("take"));
        let taken: Vec<OpId> = takes.map(|op| code.call(op).unwrap().arguments[0]).collect();
        let source = &file.syntax.source;
        let sources = Sources(vec![("app".into(), Arc::clone(source))]);
        let index = Index::new(model.program, &model.bodies, &[&source.path], &sources);
        ask(code, &taken, Sharing { index: &|| &index, only_reads: &|_, _| false })
    })
}

#[test]
fn only_what_is_known_to_have_no_effect_is_repeated_or_dropped() {
    let verdict = |expression: &str| {
        with(&format!("take({expression})"), |code, taken, _| match code.span(taken[0]) {
            span if code.is_repeatable(span) => "repeatable",
            span if code.is_idle(span) => "idle",
            _ => "acts",
        })
    };
    assert_eq!(verdict("int64(pod.Size) + 1"), "repeatable");
    assert_eq!(verdict("&Pod{Name: strings.ToUpper(pod.Name)}"), "repeatable");
    assert_eq!(verdict("size(same(pod))"), "idle");
    assert_eq!(verdict("func() { grow(pod) }"), "idle");
    assert_eq!(verdict("size(pod) + grow(pod)"), "acts");
    assert_eq!(verdict("lib.Size(n)"), "acts");
    assert_eq!(verdict("(<-pipe).Size"), "acts");
}

#[test]
fn a_value_stays_unless_a_path_between_two_reads_can_change_it() {
    let stays = |statements: &str| {
        with(statements, |code, taken, _| code.stay(&code.inputs(code.span(taken[0])), taken[0], taken[1]))
    };
    assert!(stays("take(pod.Size); pod.Name = \"a\"; fmt.Println(size(pod)); take(pod.Size)"));
    assert!(stays("take(pod.Size); if on { grow(pod); return }; take(pod.Size)"));
    assert!(stays("take(n); grow(pod); take(n)"));
    assert!(!stays("take(pod.Size); twin.Size = 1; take(pod.Size)"));
    assert!(!stays("take(pod.Size); for on { take(pod.Size); grow(twin) }"));
    assert!(!stays("take(pod.Size); again: take(pod.Size); grow(twin); goto again"));
    assert!(!stays("reset := func() { n = 0 }; take(n); reset(); take(n)"));
    assert!(!stays("take(n); defer func() { take(n) }(); n = 0"));
}

#[test]
fn a_place_is_the_same_however_it_is_written() {
    let is_same = |one: &str, other: &str| {
        with(&format!("take({one}); take({other})"), |code, taken, _| code.is_same(taken[0], taken[1]))
    };
    assert!(is_same("box.pod.Labels[pod.Name]", "(*box).pod.Labels[(pod.Name)]"));
    assert!(!is_same("pod.Labels[\"a\"]", "pod.Labels[\"b\"]"));
    assert!(!is_same("pod.Name", "pod.Name[1:]"));
    assert!(!is_same("&Pod{}", "&Pod{}"));
}

/// The code that may change what `take` is given, from that call until the function returns.
fn change(statements: &str) -> Option<String> {
    with(statements, |code, taken, sharing| {
        let snapshot = Snapshot { value: taken[0], start: taken[0], end: End::Return };
        sharing.change_behind(code, snapshot).map(|change| change.source.slice(&change.span).to_owned())
    })
}

#[test]
fn a_change_counts_if_it_can_come_after_the_copy() {
    assert_eq!(change("pod.Size = 1; take(pod); fmt.Println(size(pod))"), None);
    assert_eq!(change("if on { take(pod) } else { pod.Size = 1 }"), None);
    assert_eq!(change("for on { own := &Pod{}; own.Size = 1; take(own) }"), None);
    assert_eq!(change("for on { pod.Size = 1; take(pod) }").unwrap(), "pod.Size = 1");
    assert_eq!(change("defer grow(pod); take(pod)").unwrap(), "pod.Size++");
}

#[test]
fn a_change_is_found_through_whatever_else_refers_to_the_value() {
    assert_eq!(change("take(fresh(pod)); grow(pod)"), None);
    assert_eq!(change("take(box.pod); grow(box.other); box.pod = nil"), None);
    assert_eq!(change("take(same(pod)); grow(pod)").unwrap(), "pod.Size++");
    assert_eq!(
        change("all := []Box{{pod: pod}}; take(pod); clear(all[0].pod.Labels)").unwrap(),
        "clear(all[0].pod.Labels)"
    );
    assert_eq!(change("var own Pod; take(&own); own = *pod").unwrap(), "own = *pod");
    assert_eq!(change("take(&object.Meta); object.Name = \"a\"").unwrap(), "object.Name = \"a\"");
}

#[test]
fn a_value_that_cannot_be_followed_counts_as_changed() {
    assert_eq!(change("lib.Check(pod); take(pod)"), None);
    assert_eq!(change("take(pod); lib.Check(pod)").unwrap(), "lib.Check(pod)");
    assert_eq!(change("box.hold(pod); take(pod)").unwrap(), "b.pod = pod");
    assert_eq!(change("pipe <- pod; take(pod)").unwrap(), "pipe <- pod");
    assert_eq!(change("take(latest()); lib.Run(box)").unwrap(), "latest()");
}

#[test]
fn an_error_is_known_by_its_use_and_not_by_its_name() {
    let is_error = |statements: &str| {
        with(statements, |code, taken, _| code.is_error(code.loaded_variable(taken[0]).unwrap()))
    };
    assert!(is_error("var problem error; take(problem)"));
    assert!(is_error("_, e := lib.Parse(); if e != nil { take(e) }"));
    assert!(is_error("if e := lib.Run(); e != nil { take(e); fmt.Println(e) }"));
    assert!(!is_error("err := pod; if err != nil { take(err) }"));
    assert!(!is_error("_, err := lib.Find(); if err { take(err) }"));
}
