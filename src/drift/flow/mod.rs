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
mod expressions;
mod frame;
mod heap;
mod origins;
mod replay;
mod site;
mod statements;
mod summary;
mod tracer;
mod transfers;
mod value;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::frame::Frame;
use self::summary::Summary;
pub use self::tracer::Wanted;
use self::tracer::{Candidate, FunctionId, Tracer};
use super::transfer::{MessageId, Transfer};
use crate::golang::syntax::Declaration;
use crate::golang::typed::{Callable, Member, PackageFile, Program, Typing};

/// Calls are not followed from deeper than this many levels of syntax, summed over the open functions.
const DEEPEST_CALL: usize = 4000;

pub struct Trace<'p> {
    pub transfers: Vec<Transfer>,
    /// The files in which nothing handles a wanted message.
    pub idle: Vec<&'p PackageFile>,
}

/// Traces the functions of `files` that handle a message that is `wanted`, and those that they call.
pub fn trace<'p>(program: &'p Program<'p>, files: &[&'p PackageFile], wanted: Wanted) -> Trace<'p> {
    let mut tracer = Tracer {
        program,
        wanted,
        is_short: FxHashMap::default(),
        summaries: FxHashMap::default(),
        closures: Vec::new(),
        called: FxHashSet::default(),
        candidates: Vec::new(),
        depth: 0,
    };
    let mut idle: Vec<&PackageFile> = Vec::new();
    for &file in files {
        let mut has_traced_variables: bool = false;
        for function in &file.syntax.functions {
            if tracer.summaries.contains_key(&FunctionId::of(function)) {
                continue;
            }
            let callable = Callable { file, function };
            let typing = program.check(callable);
            if handles(program, &typing, &tracer.wanted) {
                tracer.summarise(callable, &typing);
            }
        }
        for declaration in &file.syntax.declarations {
            let Declaration::Value(spec) = declaration else { continue };
            let typing = program.check_values(file, spec);
            if handles(program, &typing, &tracer.wanted) {
                Frame::run_variables(&mut tracer, &typing, file, spec);
                has_traced_variables = true;
            }
        }
        let is_traced = |function| tracer.summaries.contains_key(&FunctionId::of(function));
        if !has_traced_variables && !file.syntax.functions.iter().any(is_traced) {
            idle.push(file);
        }
    }
    let Tracer { candidates, called, .. } = tracer;
    let stands = |candidate: &Candidate| {
        let is_left_so = candidate.passed_on_by.iter().any(|function| !called.contains(function));
        !candidate.is_extended || candidate.is_final || is_left_so
    };
    Trace { transfers: candidates.into_iter().filter(stands).map(|it| it.transfer).collect(), idle }
}

fn handles(program: &Program<'_>, typing: &Typing<'_>, wanted: &Wanted) -> bool {
    let selected = typing.selections().filter_map(|selection| match selection.member {
        Member::Message(member) => Some(member.message),
        _ => None,
    });
    let typed = typing.types().filter_map(|ty| Some(program.generated.message(ty.core_name()?)?.1));
    selected.chain(typed).any(|message| wanted.messages.contains(&MessageId::of(message)))
}

impl<'p> Tracer<'p> {
    /// `None` if the function cannot be followed.
    fn summary(&mut self, callable: Callable<'p>) -> Option<Rc<Summary<'p>>> {
        let id = FunctionId::of(callable.function);
        self.called.insert(id);
        match self.summaries.get(&id) {
            Some(known) => known.clone(),
            None if self.depth > DEEPEST_CALL => None,
            None => self.summarise(callable, &self.program.check(callable)),
        }
    }

    fn summarise(&mut self, callable: Callable<'p>, typing: &Typing<'p>) -> Option<Rc<Summary<'p>>> {
        let id = FunctionId::of(callable.function);
        self.summaries.insert(id, None);
        let summary = Frame::run_function(self, typing, callable).map(Rc::new);
        self.summaries.insert(id, summary.clone());
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::{Wanted, trace};
    use crate::base::source::Source;
    use crate::drift::transfer::{MessageId, Path};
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
        let program = Program::new(&sources, generated);
        let messages = schema.messages().map(|(_, message)| MessageId::of(message)).collect();
        let wanted = Wanted { messages, structs: Default::default() };
        let transfers = trace(&program, &[program.adopt(GoFile::parse(source).unwrap())], wanted).transfers;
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
}
