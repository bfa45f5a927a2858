//! What is kept from one function to the next.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::Summary;
use crate::drift::transfer::{MessageId, Transfer};
use crate::golang::syntax::Function;
use crate::golang::typed::{Program, TypeName};

/// What the code is traced for.
pub struct Wanted {
    pub messages: FxHashSet<MessageId>,
    /// Those of the configured pairs.
    pub structs: FxHashSet<TypeName>,
}

pub(super) struct Tracer<'p> {
    pub program: &'p Program<'p>,
    pub wanted: Wanted,
    /// Whether each function that was asked about is short enough to be followed in any case.
    pub is_short: FxHashMap<FunctionId, bool>,
    /// `None` while the function is being run, and for one without a body.
    pub summaries: FxHashMap<FunctionId, Option<Rc<Summary<'p>>>>,
    /// The summaries of closures, which [`Root::Closure`](super::heap::Root::Closure) points into.
    pub closures: Vec<Rc<Summary<'p>>>,
    pub called: FxHashSet<FunctionId>,
    pub candidates: Vec<Candidate>,
    pub depth: usize,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct FunctionId(usize);

/// A transfer as one function sees it. A caller may finish what the function began.
pub(super) struct Candidate {
    pub transfer: Transfer,
    pub is_extended: bool,
    /// Some caller uses the value as it is.
    pub is_final: bool,
    /// The functions that hand the value on to their own callers as it is.
    pub passed_on_by: Vec<FunctionId>,
}

impl FunctionId {
    pub fn of(function: &Function) -> Self {
        Self(std::ptr::from_ref(function).addr())
    }
}
