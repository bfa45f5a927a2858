//! Follows values through Go code, and finds every struct that is filled from a message or the reverse.
//!
//! A function is run once on symbols: a value is the set of places that it may come from, and a place
//! is a parameter, a value made here, or a member of another place. A pointer stands for its target,
//! and a list or map for its elements. What the function leaves in its results and parameters is its
//! summary, which each caller replays with its own arguments.

mod calls;
mod candidates;
mod conditions;
mod expressions;
mod frame;
mod heap;
mod origins;
mod replay;
mod site;
mod statements;
mod summary;
mod transfers;
mod value;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::frame::Frame;
use self::summary::Summary;
use super::transfer::{MessageId, Transfer};
use crate::golang::syntax::{Declaration, Function};
use crate::golang::typed::{Callable, Member, PackageFile, Program, Typing};

/// Calls are not followed from deeper than this many levels of syntax, summed over the open functions.
const DEEPEST_CALL: usize = 4000;

struct Tracer<'p> {
    program: &'p Program<'p>,
    /// `None` while the function is being run, and for one without a body.
    summaries: FxHashMap<FunctionId, Option<Rc<Summary<'p>>>>,
    called: FxHashSet<FunctionId>,
    candidates: Vec<Candidate>,
    depth: usize,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct FunctionId(usize);

/// A transfer as one function sees it. A caller may finish what the function began.
struct Candidate {
    transfer: Transfer,
    is_extended: bool,
    /// Some caller uses the value as it is.
    is_final: bool,
    /// The functions that hand the value on to their own callers as it is.
    passed_on_by: Vec<FunctionId>,
}

/// The transfers in the functions of `files` that handle a message that is `wanted`, and in those they call.
pub fn trace<'p>(
    program: &'p Program<'p>,
    files: &[&'p PackageFile],
    wanted: &dyn Fn(MessageId) -> bool,
) -> Vec<Transfer> {
    let mut tracer = Tracer {
        program,
        summaries: FxHashMap::default(),
        called: FxHashSet::default(),
        candidates: Vec::new(),
        depth: 0,
    };
    for &file in files {
        for function in &file.syntax.functions {
            if tracer.summaries.contains_key(&FunctionId::of(function)) {
                continue;
            }
            let callable = Callable { file, function };
            let typing = program.check(callable);
            if handles(program, &typing, wanted) {
                tracer.summarise(callable, &typing);
            }
        }
        for declaration in &file.syntax.declarations {
            let Declaration::Value(spec) = declaration else { continue };
            let typing = program.check_values(file, spec);
            if handles(program, &typing, wanted) {
                Frame::run_variables(&mut tracer, &typing, file, spec);
            }
        }
    }
    let Tracer { candidates, called, .. } = tracer;
    let stands = |candidate: &Candidate| {
        let is_left_so = candidate.passed_on_by.iter().any(|function| !called.contains(function));
        !candidate.is_extended || candidate.is_final || is_left_so
    };
    candidates.into_iter().filter(stands).map(|candidate| candidate.transfer).collect()
}

fn handles(program: &Program<'_>, typing: &Typing<'_>, wanted: &dyn Fn(MessageId) -> bool) -> bool {
    let selected = typing.selections().filter_map(|selection| match selection.member {
        Member::Message(member) => Some(member.message),
        _ => None,
    });
    let typed = typing.types().filter_map(|ty| Some(program.generated.message(ty.core_name()?)?.1));
    selected.chain(typed).any(|message| wanted(MessageId::of(message)))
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

impl FunctionId {
    fn of(function: &Function) -> Self {
        Self(std::ptr::from_ref(function).addr())
    }
}
