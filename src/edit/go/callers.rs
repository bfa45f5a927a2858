//! The functions of the checkout, and who calls each.

use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ancestry::Ancestry;
use super::body::Body;
use crate::base::source::Source;
use crate::golang::Header;
use crate::golang::syntax::{Expr, ExprKind, Function, GoFile};
use crate::golang::typed::{Callable, Callee, Member, PackageFile, Program};

/// A call, in the function that makes it.
pub type Call<'f> = (Rc<Body<'f>>, Ancestry<'f>);

pub struct Callers<'f> {
    program: &'f Program<'f>,
    /// Reads the files in which calls are looked for. `None` if one cannot be read.
    sources: &'f dyn Fn() -> Option<&'f [Arc<Source>]>,
    bodies: RefCell<FxHashMap<*const Function, Rc<Body<'f>>>>,
    calls: RefCell<FxHashMap<*const Function, Option<Rc<[Call<'f>]>>>>,
}

impl<'f> Callers<'f> {
    pub fn new(program: &'f Program<'f>, sources: &'f dyn Fn() -> Option<&'f [Arc<Source>]>) -> Self {
        Self { program, sources, bodies: RefCell::default(), calls: RefCell::default() }
    }

    pub fn body(&self, callable: Callable<'f>) -> Rc<Body<'f>> {
        let mut bodies = self.bodies.borrow_mut();
        Rc::clone(
            bodies
                .entry(callable.function)
                .or_insert_with(|| Rc::new(Body::of_function(self.program, callable))),
        )
    }

    /// `None` if they cannot all be told, as when the function is handed on as a value.
    pub(super) fn of(&self, function: &'f Function, name: &str) -> Option<Rc<[Call<'f>]>> {
        self.calls.borrow_mut().entry(function).or_insert_with(|| self.search(function, name)).clone()
    }

    /// All that people wrote. The search for users has reported a file that cannot be read.
    pub fn all_bodies(&self) -> impl Iterator<Item = Body<'f>> {
        let written =
            (self.sources)().into_iter().flatten().filter(|source| Header::parse(&source.text).is_none());
        written
            .filter_map(|source| self.file_of(source))
            .flat_map(|file| Body::all_in(self.program, file, |_| true))
    }

    fn file_of(&self, source: &Arc<Source>) -> Option<&'f PackageFile> {
        let read = || Some(self.program.adopt(GoFile::outline(Arc::clone(source)).ok()?));
        self.program.file(&source.path).or_else(read)
    }

    fn search(&self, function: &'f Function, name: &str) -> Option<Rc<[Call<'f>]>> {
        let (mut calls, mut is_handed_on): (Vec<Call<'f>>, bool) = (Vec::new(), false);
        for source in (self.sources)()?.iter().filter(|source| source.text.contains(name)) {
            let file: &PackageFile = self.file_of(source)?;
            for body in Body::all_in(self.program, file, |span| source.slice(span).contains(name)) {
                let body: Rc<Body<'f>> = Rc::new(body);
                body.walk(&mut |at| match at.expr(0) {
                    Some(expr) if may_be(&body, expr, function, name) => {
                        is_handed_on |= !at.is_callee(0);
                        calls.push((Rc::clone(&body), at.parent()));
                    }
                    _ => {}
                });
            }
        }
        (!is_handed_on).then(|| calls.into())
    }
}

/// A method may be called through any interface that has its name.
fn may_be(body: &Body<'_>, expr: &Expr, function: &Function, name: &str) -> bool {
    let is_namesake = matches!(&expr.kind, ExprKind::Selector { name: own, .. } if body.text(own) == name);
    match (body.typing.callee(expr), body.typing.selection(expr).map(|selection| &selection.member)) {
        (Some(Callee::Function(other)), _) | (_, Some(Member::Method(other))) => {
            ptr::eq(other.function, function)
        }
        (None, Some(Member::InterfaceMethod)) => is_namesake && function.receiver.is_some(),
        _ => false,
    }
}
