//! Follows values through Go code, and finds every struct that is filled from a message or the reverse.
//!
//! A function is run once on symbols: a value is the set of places that it may come from, and a place
//! is a parameter, a value made here, or a member of another place. A pointer stands for its target,
//! and a list or map for its elements. What the function leaves in its results and parameters is its
//! summary, which each caller replays with its own arguments.

mod calls;
mod candidates;
mod conditions;
mod export;
mod frame;
mod heap;
mod operations;
mod origins;
mod places;
mod replay;
mod site;
mod summary;
mod tracer;
mod transfers;
mod value;
mod variables;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::calls::can_carry_values;
use self::frame::Frame;
use self::summary::Summary;
use self::tracer::{Candidate, Tracer};
use super::transfer::{MessageId, Transfer};
use crate::golang::ir::{Bodies, Body};
use crate::golang::typed::{Callable, Member, PackageFile, Program, Typing, Unit};

/// Calls are followed through this many functions and closures, which the stack has room for.
const DEEPEST_CALL: usize = 1000;

pub struct Trace<'p> {
    pub transfers: Vec<Transfer>,
    /// The files that parse, and in which nothing handles a wanted message.
    pub idle: Vec<&'p PackageFile>,
}

/// Traces the functions of `files` that handle a message that is `wanted`, and those that they call.
pub fn trace<'p>(
    program: &'p Program<'p>,
    bodies: &'p Bodies,
    files: &[&'p PackageFile],
    wanted: &FxHashSet<MessageId>,
) -> Trace<'p> {
    let mut tracer = Tracer {
        program,
        bodies,
        summaries: FxHashMap::default(),
        closures: Vec::new(),
        called: FxHashSet::default(),
        candidates: Vec::new(),
        depth: 0,
    };
    for unit in files.iter().flat_map(|file| Unit::all_in(file)) {
        if tracer.summaries.contains_key(&unit.id()) {
            continue;
        }
        let typing: Typing<'p> = unit.check(program);
        if handles(program, &typing, wanted) {
            tracer.summarise(unit, bodies.of_checked(program, unit, &typing));
        }
    }
    let traced: FxHashSet<_> = tracer.summaries.keys().map(|unit| unit.file).collect();
    let is_idle =
        |file: &&PackageFile| !traced.contains(&file.id) && file.syntax.require_no_mistake().is_ok();
    let idle: Vec<&PackageFile> = files.iter().copied().filter(is_idle).collect();
    let Tracer { candidates, called, .. } = tracer;
    let stands = |candidate: &Candidate| {
        let is_left_so = candidate.passed_on_by.iter().any(|function| !called.contains(function));
        !candidate.is_extended || candidate.is_final || is_left_so
    };
    Trace { transfers: candidates.into_iter().filter(stands).map(|it| it.transfer).collect(), idle }
}

fn handles(program: &Program<'_>, typing: &Typing<'_>, wanted: &FxHashSet<MessageId>) -> bool {
    let selected = typing.selections().filter_map(|selection| match selection.member {
        Member::Message(member) => Some(member.message),
        _ => None,
    });
    let typed = typing.types().filter_map(|ty| Some(program.generated.message(ty.core_name()?)?.1));
    selected.chain(typed).any(|message| wanted.contains(&MessageId::of(message)))
}

impl<'p> Tracer<'p> {
    /// `None` if the function cannot be followed.
    fn summary(&mut self, callable: Callable<'p>) -> Option<Rc<Summary<'p>>> {
        let unit = Unit::Function(callable);
        self.called.insert(unit.id());
        match self.summaries.get(&unit.id()) {
            Some(known) => known.clone(),
            None if self.depth > DEEPEST_CALL => None,
            None => self.summarise(unit, self.bodies.of(self.program, unit)),
        }
    }

    fn summarise(&mut self, unit: Unit<'p>, body: &'p Body) -> Option<Rc<Summary<'p>>> {
        self.summaries.insert(body.id, None);
        let has_code: bool = !body.blocks.is_empty();
        let summary: Option<Rc<Summary<'p>>> = has_code.then(|| Rc::new(Frame::run_unit(self, unit, body)));
        self.summaries.insert(body.id, summary.clone());
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::trace;
    use crate::base::source::Source;
    use crate::drift::transfer::{MessageId, Path};
    use crate::golang::ir::Bodies;
    use crate::golang::syntax::GoFile;
    use crate::golang::typed::testing::Sources;
    use crate::golang::typed::{Generated, Program};
    use crate::schema::Schema;

    /// Each flow into the message that `body` returns, as `target role source`.
    fn flows(body: &str) -> Vec<String> {
        let text = format!(
            "package p\ntype S struct{{ A, B int64; In struct{{ C int64 }} }}\n\
             func same(v int64) int64 {{ return v }}\nfunc f(s S) *M {{ {body} }}"
        );
        let source = Source::new("/p/a.go", text);
        let schema = Schema::of(&[("a.proto", "syntax = \"proto3\"; message M { int64 x = 1; }")]);
        let (sources, mut generated) = (Sources(vec![("p".into(), source.clone())]), Generated::default());
        generated.add(&schema.own_files()[0], "p");
        let (program, bodies) = (Program::new(&sources, generated), Bodies::default());
        let messages = schema.messages().map(|(_, message)| MessageId::of(message)).collect();
        let transfers =
            trace(&program, &bodies, &[program.adopt(GoFile::parse(source).unwrap())], &messages).transfers;
        let shown = |path: &Path| path.iter().map(|step| &*step.name).collect::<Vec<_>>().join(".");
        let flows = transfers.iter().flat_map(|transfer| &transfer.flows);
        flows.map(|flow| format!("{} {:?} {}", shown(&flow.target), flow.role, shown(&flow.source))).collect()
    }

    #[test]
    fn a_flow_says_how_much_of_the_source_arrives() {
        assert_eq!(flows("v := same(s.A); return &M{X: int64(v)}"), ["x Same A"]);
        assert_eq!(flows("return &M{X: s.A + s.B}"), ["x Derived A", "x Derived B"]);
        assert_eq!(flows("m := &M{}; switch s.A { case 1: m.X = 2 }; return m"), ["x Chooses A"]);
        assert_eq!(flows("v := s.A; v = s.B; return &M{X: v}"), ["x Same B"]);
        assert_eq!(flows("m := &M{X: s.A}; m.X = 0; return m"), [""; 0]);
    }

    #[test]
    fn a_variable_has_the_values_that_can_get_there() {
        assert_eq!(flows("v := s.A; if ok { v = s.B }; return &M{X: v}"), ["x Same A", "x Same B"]);
        assert_eq!(flows("v := s.A; if ok { v = s.B; return nil }; return &M{X: v}"), ["x Same A"]);
        assert_eq!(flows("v := s.A; for ok { v = s.B }; return &M{X: v}"), ["x Same A", "x Same B"]);
        assert_eq!(flows("var v [1]int64; v[0] = s.A; return &M{X: v[0]}"), ["x Same A"]);
    }
}
