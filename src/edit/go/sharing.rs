//! Follows a pointer, a list or a map through variables, structs, calls and returns, to see whether anything
//! changes what it refers to. Code that cannot be followed counts as a change.

use std::ptr;

use rustc_hash::FxHashSet;

use super::ancestry::Ancestry;
use super::body::Body;
use super::callers::Callers;
use super::library::Effect;
use super::locals::Local;
use super::meaning::{Called, Step};
use super::tree;
use crate::base::source::{Location, Span};
use crate::golang::syntax::{Expr, ExprKind, Function, Stmt, StmtKind};
use crate::golang::typed::{Access, Callable, GoType, Member};

/// Bounds the search in a recursive type.
pub(super) const LONGEST_ROUTE: usize = 6;

/// `Err` holds the place that may change the object.
pub(super) type Outcome = Result<(), Location>;

/// The way from a value to the shared object. It is empty for the object itself, and for its parts.
pub(super) type Route<'f> = Vec<Step<'f>>;

pub struct Sharing<'s, 'f> {
    pub(super) callers: &'s Callers<'f>,
    /// Whether a call is known to change none of its arguments, beyond what any Go shows.
    only_reads: &'s dyn Fn(&Body<'f>, &'f Expr) -> bool,
    /// The function that the search started in, and the text of it in which a change counts.
    pub(super) home: Option<(*const Function, Span)>,
    /// The value may be a copy, so only an assignment counts.
    pub(super) is_doubtful: bool,
    /// The search is in a call that ends before the period, which can do harm only by keeping the value.
    is_early: bool,
    followed: FxHashSet<Visit<'f>>,
    /// Each expression that was traced back, with the start of the value that led to it.
    pub(super) traced: FxHashSet<(usize, *const Expr, Route<'f>)>,
}

#[derive(Eq, Hash, PartialEq)]
struct Visit<'f> {
    function: *const Function,
    /// Where it is declared. `None` is the function's result.
    variable: Option<usize>,
    period: Span,
    is_early: bool,
    route: Route<'f>,
}

impl<'s, 'f> Sharing<'s, 'f> {
    pub fn new(callers: &'s Callers<'f>, only_reads: &'s dyn Fn(&Body<'f>, &'f Expr) -> bool) -> Self {
        let (followed, traced) = Default::default();
        Self { callers, only_reads, home: None, is_doubtful: false, is_early: false, followed, traced }
    }

    /// A place that may change the value at `at`, by way of that expression.
    pub fn change_through(mut self, body: &Body<'f>, at: &Ancestry<'f>) -> Option<Location> {
        self.follow(body, at.clone(), Route::new(), false).err()
    }

    /// The text of `body` in which a change counts, if the search started there.
    fn period_in(&self, body: &Body<'f>) -> Option<&Span> {
        let (home, period) = self.home.as_ref()?;
        body.function.filter(|function| ptr::eq(*home, *function)).map(|_| period)
    }

    /// Whether a change that `at` makes would fall in the period.
    fn counts(&self, body: &Body<'f>, at: &Ancestry<'f>) -> bool {
        let (Some(period), Some(node)) = (self.period_in(body), at.above(0)) else { return !self.is_early };
        let runs_any_time = at.closure().is_some_and(|closure| !closure.contains(&period.start))
            || at
                .statements()
                .last()
                .is_some_and(|statement| matches!(statement.kind, StmtKind::Go(_) | StmtKind::Defer(_)));
        period.contains(&node.span().end) || runs_any_time
    }

    fn is_past(&self, body: &Body<'f>, at: &Ancestry<'f>) -> bool {
        let place = self.period_in(body).zip(at.above(0));
        place.is_some_and(|(period, node)| node.span().end >= period.end) && !self.counts(body, at)
    }

    fn with_early(&mut self, is_early: bool, search: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let was_early: bool = std::mem::replace(&mut self.is_early, is_early);
        let outcome: Outcome = search(self);
        self.is_early = was_early;
        outcome
    }

    fn changed(&self, body: &Body<'f>, at: &Ancestry<'f>) -> Outcome {
        at.above(0).filter(|_| self.counts(body, at)).map_or(Ok(()), |node| Err(body.file.at(node.span())))
    }

    /// The value goes where it cannot be followed.
    fn lost(&self, body: &Body<'f>, at: &Ancestry<'f>) -> Outcome {
        if self.is_early || self.counts(body, at) { self.kept(body, at) } else { Ok(()) }
    }

    /// The value is put where any later code can find it, so this counts before the period too.
    fn kept(&self, body: &Body<'f>, at: &Ancestry<'f>) -> Outcome {
        let node = at.above(0).filter(|_| !self.is_doubtful && !self.is_past(body, at));
        node.map_or(Ok(()), |node| Err(body.file.at(node.span())))
    }

    /// Goes outwards from `at`, whose value leads to the object by `route`. `is_object` says that the
    /// expression is the object's own memory, and no mere reference to it.
    pub(super) fn follow(
        &mut self,
        body: &Body<'f>,
        mut at: Ancestry<'f>,
        mut route: Route<'f>,
        mut is_object: bool,
    ) -> Outcome {
        while let Some(expr) = at.expr(0) {
            if at.is_target(0) {
                return if is_object { self.changed(body, &at) } else { Ok(()) };
            }
            if body.is_plain(expr) && !at.is_addressed() && !at.is_assigned_within() {
                return Ok(());
            }
            let Some(parent) = at.expr(1).filter(|_| route.len() <= LONGEST_ROUTE) else {
                return match at.stmt(1) {
                    Some(statement) => self.follow_statement(body, &at, statement, route),
                    None => self.lost(body, &at),
                };
            };
            match (&parent.kind, body.part_of(parent)) {
                (ExprKind::Selector { .. }, _) if at.is_callee(1) && !is_getter(body, &at) => {
                    return self.follow_call(body, at.parent().parent(), None, route);
                }
                (_, Some((whole, step))) if whole.span == expr.span => {
                    let through =
                        body.typing.selection(parent).into_iter().flat_map(|selection| &selection.through);
                    for (_, embedded) in through {
                        route.drain(..usize::from(route.first() == Some(&Step::Member(embedded))));
                    }
                    match (step, route.first()) {
                        (Some(step), Some(next)) if step != *next => return Ok(()),
                        (Some(_), Some(_)) => _ = route.remove(0),
                        (_, None) => is_object |= !matches!(parent.kind, ExprKind::Paren(_)),
                        (None, Some(_)) => {}
                    }
                }
                // The call of a getter, whose step is taken.
                (ExprKind::Call { .. }, _) if at.is_callee(0) => {}
                (ExprKind::Call { arguments, .. }, _) => {
                    let index: Option<usize> =
                        arguments.iter().position(|argument| argument.span == expr.span);
                    return self.follow_call(body, at.parent(), index, route);
                }
                (ExprKind::Composite { .. }, _) => match step_into_literal(body, &at) {
                    Some(step) => route.insert(0, step),
                    None => route.clear(),
                },
                // A copy of the object would be another pointer.
                (ExprKind::Binary { .. }, _)
                    if route.is_empty() && !is_object && !is_nil_test(body, parent) =>
                {
                    return self.lost(body, &at);
                }
                // An index, a test for nil or a receive.
                _ => return Ok(()),
            }
            at = at.parent();
        }
        Ok(())
    }

    fn follow_statement(
        &mut self,
        body: &Body<'f>,
        at: &Ancestry<'f>,
        statement: &'f Stmt,
        route: Route<'f>,
    ) -> Outcome {
        let Some(value) = at.expr(0) else { return Ok(()) };
        let index_in =
            |values: &[Expr]| values.iter().position(|other| other.span == value.span).unwrap_or(0);
        match &statement.kind {
            // Of a call's several results, any may be the one.
            StmtKind::Assign { targets, values, .. } | StmtKind::Define { targets, values } => {
                let given: &[Expr] = if values.len() == 1 {
                    targets
                } else {
                    targets.get(index_in(values)..=index_in(values)).unwrap_or_default()
                };
                given.iter().try_for_each(|target| self.follow_into(body, at, target, route.clone()))
            }
            StmtKind::Range(range) => match range.targets.get(1) {
                Some(element) => self.follow_into(body, at, element, route.into_iter().skip(1).collect()),
                None => Ok(()),
            },
            StmtKind::Declare(_) | StmtKind::Switch(_) => {
                let mut declared = body
                    .locals
                    .all()
                    .filter(|local| local.statement.is_some_and(|own| ptr::eq(own, statement)));
                declared.try_for_each(|local| self.follow_variable(body, local, route.clone()))
            }
            StmtKind::Return(_) if at.closure().is_some() => self.kept(body, at),
            StmtKind::Return(_) if self.is_early || self.counts(body, at) => {
                self.follow_result(body, at, route)
            }
            StmtKind::Send { .. } => self.kept(body, at),
            _ => Ok(()),
        }
    }

    /// The value at `at` is assigned to `target`.
    fn follow_into(
        &mut self,
        body: &Body<'f>,
        at: &Ancestry<'f>,
        target: &'f Expr,
        route: Route<'f>,
    ) -> Outcome {
        // An error is taken to hold no reference to what failed.
        let is_basic = matches!(body.typing.type_of(target), GoType::Basic(_));
        if body.text(&target.span) == "_" || is_basic || body.is_plain(target) {
            return Ok(());
        }
        let Some(place) = body.place_of(target) else { return self.kept(body, at) };
        let Some(local) = body.local_of(&place) else { return self.kept(body, at) };
        // Others may hold what it is put in.
        if !matches!(target.kind, ExprKind::Name) && !body.is_made_here(local) && !body.is_result(local) {
            self.lost(body, at)?;
        }
        self.follow_variable(body, local, [place.steps, route].concat())
    }

    fn is_new(&mut self, body: &Body<'f>, local: Option<&Local<'f>>, route: &Route<'f>) -> bool {
        self.followed.insert(Visit {
            function: body.function.map_or(ptr::null(), ptr::from_ref),
            variable: local.map(|local| local.name.start),
            period: self.home.as_ref().map_or(0..0, |(_, period)| period.clone()),
            is_early: self.is_early,
            route: route.clone(),
        })
    }

    fn follow_variable(&mut self, body: &Body<'f>, local: &Local<'f>, route: Route<'f>) -> Outcome {
        if !self.is_new(body, Some(local), &route) {
            return Ok(());
        }
        for mention in &local.mentions {
            self.follow(body, body.ancestry_of(&mention.span), route.clone(), false)?;
        }
        match local.mentions.first().filter(|_| body.is_result(local)) {
            Some(first) => self.follow_result(body, &body.ancestry_of(&first.span), route),
            None => Ok(()),
        }
    }

    /// The function returns the value at `at`.
    fn follow_result(&mut self, body: &Body<'f>, at: &Ancestry<'f>, route: Route<'f>) -> Outcome {
        let Some(function) = body.function else { return self.lost(body, at) };
        if !self.is_new(body, None, &route) {
            return Ok(());
        }
        let Some(calls) = self.callers.of(function, body.text(&function.name)) else {
            return self.lost(body, at);
        };
        calls.iter().try_for_each(|(caller, call)| {
            let is_early = self.is_early && self.period_in(caller).is_none();
            self.with_early(is_early, |search| search.follow(caller, call.clone(), route.clone(), false))
        })
    }

    /// The value is the argument `index` of the call at `at` or, with none, its receiver.
    fn follow_call(
        &mut self,
        body: &Body<'f>,
        at: Ancestry<'f>,
        index: Option<usize>,
        route: Route<'f>,
    ) -> Outcome {
        let Some(call @ Expr { kind: ExprKind::Call { is_spread, .. }, .. }) = at.expr(0) else {
            return Ok(());
        };
        let in_list = |route: Route<'f>| [vec![Step::Element], route].concat();
        match body.called(call) {
            Some(Called::Builtin("append")) if index > Some(0) && !is_spread => {
                self.follow(body, at, in_list(route), false)
            }
            Some(Called::Conversion | Called::Builtin("append" | "new")) => {
                self.follow(body, at, route, false)
            }
            Some(Called::Builtin("cap" | "len")) => Ok(()),
            Some(Called::Builtin("clear" | "delete")) => {
                if route.is_empty() {
                    self.changed(body, &at)
                } else {
                    Ok(())
                }
            }
            Some(Called::Accessor(member)) => match body.receiver_of(call).filter(|_| index.is_some()) {
                Some(message) => {
                    let route: Route<'f> = [vec![Step::Member(member.field.name())], route].concat();
                    self.follow_into(body, &at, message, route)
                }
                None => Ok(()),
            },
            _ if (self.only_reads)(body, call) || self.is_past(body, &at) => Ok(()),
            Some(Called::Function(callable)) => self.with_early(!self.counts(body, &at), |search| {
                search.follow_parameter(callable, index, *is_spread, route)
            }),
            // What `ptr.To` and `slices.Clone` give still refers to the object.
            Some(Called::External(package, _))
                if ["k8s.io/utils/ptr", "maps", "slices"].contains(&&*package)
                    && body.effect_of_call(call) < Effect::Any =>
            {
                self.follow(body, at, route, false)
            }
            _ if body.effect_of_call(call) < Effect::Any || !self.counts(body, &at) => Ok(()),
            _ => self.lost(body, &at),
        }
    }

    fn follow_parameter(
        &mut self,
        callable: Callable<'f>,
        index: Option<usize>,
        is_spread: bool,
        mut route: Route<'f>,
    ) -> Outcome {
        let (callee, signature) = (self.callers.body(callable), &callable.function.signature);
        let last: usize = tree::parameter_names(&signature.parameters).count().saturating_sub(1);
        let name: Option<&Span> = match index {
            Some(index) => tree::parameter_names(&signature.parameters).nth(index.min(last)).flatten(),
            None => callable.function.receiver.as_ref().and_then(|receiver| receiver.names.first()),
        };
        if signature.is_variadic() && !is_spread && index >= Some(last) {
            route.insert(0, Step::Element);
        }
        let parameter: Option<&Local<'f>> = name.and_then(|name| callee.locals.at(name.start));
        parameter.map_or(Ok(()), |parameter| self.follow_variable(&callee, parameter, route))
    }
}

fn is_nil_test(body: &Body<'_>, comparison: &Expr) -> bool {
    tree::sides(comparison)
        .is_some_and(|(left, _, right)| [left, right].iter().any(|side| body.text(&side.span) == "nil"))
}

/// Whether the selector above `at` is the getter of a field.
fn is_getter(body: &Body<'_>, at: &Ancestry<'_>) -> bool {
    let member =
        at.expr(1).and_then(|selector| body.typing.selection(selector)).map(|selection| &selection.member);
    matches!(member, Some(Member::Message(field)) if field.access == Access::Get)
}

/// The step from a literal to its element at `at`. `None` if that cannot be told.
fn step_into_literal<'f>(body: &Body<'f>, at: &Ancestry<'f>) -> Option<Step<'f>> {
    let (element, literal) = (at.element()?, at.expr(1)?);
    match (body.typing.element(element).map(|selection| &selection.member), body.underlying(literal)) {
        (Some(Member::Message(member)), _) => Some(Step::Member(member.field.name())),
        (Some(_), _) => element.key.as_ref().map(|key| Step::Member(body.text(&key.span))),
        (None, GoType::List(_) | GoType::Map(..)) => Some(Step::Element),
        (None, _) => None,
    }
}
