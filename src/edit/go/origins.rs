//! Goes back from a value to the variables and the callers' arguments that also refer to it.

use std::ptr;

use super::body::Body;
use super::locals::{Local, Role};
use super::meaning::{Called, Step};
use super::sharing::{LONGEST_ROUTE, Outcome, Route, Sharing};
use super::tree;
use crate::base::source::{Location, Span};
use crate::golang::syntax::{Expr, ExprKind, Function, Stmt, StmtKind};

/// The code of one function during which a change matters.
pub struct Period {
    pub start: usize,
    /// `None` if it goes on after the function has returned.
    pub end: Option<usize>,
}

/// The expression of this function that the search set out from.
#[derive(Clone, Copy)]
struct Given<'g> {
    value: &'g Span,
    period: &'g Period,
}

impl<'f> Sharing<'_, 'f> {
    /// A place that may change the value of `expr` during `period`, by way of anything that it comes from.
    pub fn change_behind(mut self, body: &Body<'f>, expr: &'f Expr, period: &Period) -> Option<Location> {
        self.trace(body, expr, Route::new(), Given { value: &expr.span, period }).err()
    }

    /// Goes back to the variables that hold what `expr` refers to, and follows each.
    fn trace(&mut self, body: &Body<'f>, expr: &'f Expr, route: Route<'f>, given: Given<'_>) -> Outcome {
        if body.is_plain(expr) || !self.traced.insert((given.value.start, expr, route.clone())) {
            return Ok(());
        }
        let Some(place) = body.place_of(expr) else { return self.trace_parts(body, expr, given) };
        let route: Route<'f> = [place.steps.clone(), route].concat();
        let is_over_at_once =
            given.period.end.is_some_and(|end| body.is_undisturbed(expr, &(given.value.start..end - 1)));
        let Some(local) = body.local_of(&place).filter(|_| route.len() <= LONGEST_ROUTE) else {
            // Any function may change a package's variable.
            return if is_over_at_once || self.is_doubtful { Ok(()) } else { Err(body.file.at(&expr.span)) };
        };

        let Given { value, period: Period { start, end } } = given;
        let repeated = body.ancestry_of(value).loop_without(local.name.start);
        let counted: Span = match repeated.filter(|repeated| end.is_none_or(|end| end > repeated.end)) {
            Some(repeated) => repeated.start..end.unwrap_or(usize::MAX),
            None => *start..end.unwrap_or(usize::MAX),
        };
        self.home = body.function.map(|function| (ptr::from_ref(function), counted));
        // After `&x`, an assignment to `x` changes the object.
        let is_object = tree::addressed(expr).is_some();
        for mention in local.mentions.iter().filter(|mention| !value.contains(&mention.span.start)) {
            self.follow(body, body.ancestry_of(&mention.span), route.clone(), is_object)?;
        }
        self.trace_origins(body, local, route, given)
    }

    /// The elements of a literal, or what a call is given.
    fn trace_parts(&mut self, body: &Body<'f>, expr: &'f Expr, given: Given<'_>) -> Outcome {
        let parts: Vec<&Expr> = match &expr.kind {
            // A package's name among the elements is taken for a constant.
            ExprKind::Composite { elements, .. } => {
                let is_local = |value: &&'f Expr| {
                    body.place_of(value).is_none_or(|place| body.local_of(&place).is_some())
                };
                elements.iter().map(|element| &element.value).filter(is_local).collect()
            }
            ExprKind::Call { .. } if body.calls(expr, "", "make") => Vec::new(),
            ExprKind::Call { arguments, .. } => {
                let is_copy = tree::call(body.file, expr).is_some_and(|call| call.name == "DeepCopy");
                body.receiver_of(expr).filter(|_| !is_copy).into_iter().chain(arguments).collect()
            }
            _ => body.part_of(expr).map(|(whole, _)| whole).into_iter().collect(),
        };
        let was_doubtful: bool = self.is_doubtful;
        self.is_doubtful |=
            !matches!(body.called(expr), None | Some(Called::Conversion | Called::Builtin(_)));
        let outcome: Outcome =
            parts.into_iter().try_for_each(|part| self.trace(body, part, Route::new(), given));
        self.is_doubtful = was_doubtful;
        outcome
    }

    fn trace_origins(
        &mut self,
        body: &Body<'f>,
        local: &Local<'f>,
        route: Route<'f>,
        given: Given<'_>,
    ) -> Outcome {
        if let Some(subject) = local.ranges_over() {
            self.trace(body, subject, [vec![Step::Element], route.clone()].concat(), given)?;
        }
        let sets = local.mentions.iter().filter(|mention| mention.role != Role::Read);
        let sets = sets.filter_map(|mention| Some((mention.statement?, &mention.span)));
        for (statement, name) in sets.chain(local.statement.map(|statement| (statement, &local.name))) {
            let taken: Route<'f> = match body.ancestry_of(name) {
                at if *name != local.name => {
                    body.place_around(&at).map(|place| place.steps).unwrap_or_default()
                }
                _ => Route::new(),
            };
            if let Some(value) = value_for(statement, name).or(local.value.filter(|_| *name == local.name))
                && taken.iter().zip(&route).all(|(one, other)| one == other)
            {
                self.trace(body, value, route.iter().skip(taken.len()).copied().collect(), given)?;
            }
        }
        if local.statement.is_none() && given.period.end.is_none() && !self.is_doubtful {
            self.trace_arguments(body, local, &route)?;
        }
        Ok(())
    }

    /// From a parameter to what each caller passes for it.
    fn trace_arguments(&mut self, body: &Body<'f>, parameter: &Local<'f>, route: &Route<'f>) -> Outcome {
        let lost = || body.file.at(&parameter.name);
        let function: &Function =
            body.function.filter(|it| it.body.as_ref() == Some(&parameter.block)).ok_or_else(lost)?;
        let index: Option<usize> = tree::parameter_names(&function.signature.parameters)
            .position(|name| name == Some(&parameter.name));
        let is_receiver =
            function.receiver.as_ref().is_some_and(|receiver| receiver.names.contains(&parameter.name));
        for (caller, at) in self.callers.of(function, body.text(&function.name)).ok_or_else(lost)?.iter() {
            let Some(call @ Expr { kind: ExprKind::Call { arguments, is_spread, .. }, .. }) = at.expr(0)
            else {
                continue;
            };
            let is_last = index.is_some_and(|index| {
                index + 1 == tree::parameter_names(&function.signature.parameters).count()
            });
            let is_gathered = is_last && function.signature.is_variadic() && !is_spread;
            let passed = arguments.iter().skip(index.unwrap_or(usize::MAX)).take(if is_gathered {
                usize::MAX
            } else {
                1
            });
            // Further out, the message is followed only where it is plainly returned.
            let is_returned = at.statements().last().is_some_and(|it| matches!(it.kind, StmtKind::Return(_)));
            let period =
                Period { start: call.span.end + 1, end: (!is_returned).then(|| caller.span().end + 1) };
            for argument in passed.chain(caller.receiver_of(call).filter(|_| is_receiver)) {
                let route: Route<'f> = route.iter().skip(usize::from(is_gathered)).copied().collect();
                self.trace(caller, argument, route, Given { value: &argument.span, period: &period })?;
            }
        }
        Ok(())
    }
}

/// What `statement` gives to the target that has `name` in it.
fn value_for<'f>(statement: &'f Stmt, name: &Span) -> Option<&'f Expr> {
    match &statement.kind {
        StmtKind::Assign { targets, values, .. } | StmtKind::Define { targets, values } => values
            .get(targets.iter().position(|target| target.span.contains(&name.start))?)
            .or(values.first()),
        _ => None,
    }
}
