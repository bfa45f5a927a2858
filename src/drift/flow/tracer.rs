//! What is kept from one function to the next.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::Summary;
use crate::drift::transfer::Transfer;
use crate::golang::ir::Bodies;
use crate::golang::typed::{Program, UnitId};

pub(super) struct Tracer<'p> {
    pub program: &'p Program<'p>,
    pub bodies: &'p Bodies,
    /// `None` while the function is being run, and for one without a body.
    pub summaries: FxHashMap<UnitId, Option<Rc<Summary<'p>>>>,
    /// The summaries of closures, which [`Root::Closure`](super::heap::Root::Closure) points into.
    pub closures: Vec<Rc<Summary<'p>>>,
    pub called: FxHashSet<UnitId>,
    pub candidates: Vec<Candidate>,
    pub depth: usize,
}

/// A transfer as one function sees it. A caller may finish what the function began.
pub(super) struct Candidate {
    pub transfer: Transfer,
    pub is_extended: bool,
    /// Some caller uses the value as it is.
    pub is_final: bool,
    /// The functions that hand the value on to their own callers as it is.
    pub passed_on_by: Vec<UnitId>,
}
