//! Whether an expression can be repeated, left out, or evaluated at an earlier point.

use super::ancestry::Ancestry;
use super::body::Body;
use super::library::{self, Effect};
use super::meaning::{Called, Root, Step};
use super::tree;
use crate::base::source::Span;
use crate::golang::syntax::{Expr, ExprKind, Node, Operator, Stmt, StmtKind};
use crate::golang::typed::{Access, GoType};

/// How many functions deep a call is looked into. Below that, it may do anything.
const CALL_DEPTH: usize = 3;

/// A step that may change a value.
enum Event<'f> {
    /// With its target, or the method of a setter.
    Assignment(&'f Expr),
    /// A call, or a wait on a channel.
    Call(Node<'f>),
}

impl<'f> Body<'f> {
    pub fn effect(&self, expr: &'f Expr) -> Effect {
        self.effect_under(Node::Expr(expr), CALL_DEPTH)
    }

    pub fn is_repeatable(&self, expr: &'f Expr) -> bool {
        self.effect(expr) == Effect::None
    }

    /// Whether nothing is lost if `expr` is never evaluated.
    pub fn is_idle(&self, expr: &'f Expr) -> bool {
        self.effect(expr) <= Effect::Varies
    }

    /// The outermost parts of `expr` that are not idle, in order.
    pub fn acting_parts(&self, expr: &'f Expr) -> Vec<&'f Expr> {
        let mut parts: Vec<&Expr> = Vec::new();
        Node::Expr(expr).walk(&mut |node| {
            let Node::Expr(part) = node else { return false };
            if self.is_idle(part) {
                return false;
            }
            // Not every operand of `&&` is evaluated.
            let is_whole = self.own_effect(part, true, CALL_DEPTH) > Effect::Varies
                || matches!(part.kind, ExprKind::Binary { .. });
            parts.extend(is_whole.then_some(part));
            !is_whole
        });
        parts
    }

    /// A name, or generated getters on one, which take nil.
    pub fn cannot_panic(&self, expr: &'f Expr) -> bool {
        match (&expr.bare().kind, self.called(expr)) {
            (ExprKind::Name, _) => true,
            (ExprKind::Call { callee, .. }, Some(Called::Accessor(_))) => {
                self.typing.selection(callee).is_some_and(|selection| selection.through.is_empty())
                    && self.receiver_of(expr).is_some_and(|receiver| self.cannot_panic(receiver))
            }
            _ => false,
        }
    }

    /// Whether `expr` has, each time that the code at `to` runs, the value that it had at the offset `from`.
    pub fn holds(&self, expr: &'f Expr, from: usize, to: &Span) -> bool {
        let at: Ancestry<'f> = self.ancestry_of(to);
        // In a loop, what comes after also comes before. A closure may run at any time.
        let is_later = at.closure().is_some_and(|closure| !closure.contains(&from));
        let end: usize = match at.loop_without(from) {
            _ if is_later => self.span().end,
            Some(repeated) => repeated.end,
            None => to.start,
        };
        (!is_later || self.is_private(expr)) && self.is_undisturbed(expr, &(from..end))
    }

    /// Whether nothing that ends in `range` can change the value of `expr`.
    pub fn is_undisturbed(&self, expr: &'f Expr, range: &Span) -> bool {
        self.events(range).iter().all(|event| match *event {
            Event::Assignment(target) => !self.may_overwrite(target, expr),
            Event::Call(call) => self.is_private(expr) || !self.may_reach_far(call),
        })
    }

    /// Whether `expr` can be evaluated at the offset `start` of its statement, before what precedes it there.
    pub fn can_go_first(&self, expr: &'f Expr, start: usize) -> bool {
        let before: Span = start..expr.span.start;
        if self.is_idle(expr) {
            return self.is_undisturbed(expr, &before);
        }
        let is_inert = |event: &Event<'f>| matches!(*event, Event::Call(Node::Expr(call)) if matches!(self.called(call), Some(Called::Conversion)));
        self.events(&before).iter().all(is_inert)
    }

    /// Those that end in `range`.
    fn events(&self, range: &Span) -> Vec<Event<'f>> {
        let mut events: Vec<Event<'f>> = Vec::new();
        self.walk_within(range, &mut |node| match node {
            _ if node.span().end > range.end => {}
            Node::Expr(expr @ Expr { kind: ExprKind::Call { callee, .. }, .. }) => {
                events.push(match self.called(expr) {
                    Some(Called::Accessor(member))
                        if matches!(member.access, Access::Set | Access::Clear) =>
                    {
                        Event::Assignment(callee)
                    }
                    _ => Event::Call(node),
                })
            }
            Node::Expr(Expr { kind: ExprKind::Unary { operator: Operator::Arrow, .. }, .. })
            | Node::Stmt(Stmt { kind: StmtKind::Send { .. }, .. }) => events.push(Event::Call(node)),
            Node::Stmt(statement) => events.extend(tree::targets(statement).iter().map(Event::Assignment)),
            Node::Expr(_) => {}
        });
        events
    }

    /// Two pointers may lead to one struct, so a field is taken to be that of any value.
    fn may_overwrite(&self, target: &'f Expr, expr: &'f Expr) -> bool {
        let Some(written) = self.place_of(target) else { return !self.is_private(expr) };
        let is_through_pointer = matches!(target.bare().kind, ExprKind::Unary { .. });
        let is_exposed =
            self.local_of(&written).is_some_and(|local| local.is_exposed && !self.is_plain(target));
        if (is_through_pointer || (is_exposed && written.steps.is_empty())) && !self.is_private(expr) {
            return true;
        }
        let mut overwrites = false;
        Node::Expr(expr).walk(&mut |node| {
            let Node::Expr(part) = node else { return false };
            let Some(read) = self.place_of(part) else { return true };
            let is_same_step = written.steps.last().is_some_and(|last| read.steps.contains(last));
            overwrites |= written.overlaps(&read) || (is_same_step && !self.is_private(part));
            // An index is a value of its own.
            read.steps.contains(&Step::Element)
        });
        overwrites
    }

    /// Whether a call may change what it was not plainly given.
    fn may_reach_far(&self, call: Node<'f>) -> bool {
        let Node::Expr(expr @ Expr { kind: ExprKind::Call { arguments, .. }, .. }) = call else {
            return true;
        };
        let is_external =
            matches!(self.called(expr), Some(Called::External(..))) && self.receiver_of(expr).is_none();
        self.own_effect(expr, self.is_result_used(expr), CALL_DEPTH) == Effect::Any
            && !(is_external && arguments.iter().all(|argument| self.is_plain(argument)))
    }

    /// Whether only this function's own assignments can change the value.
    fn is_private(&self, expr: &'f Expr) -> bool {
        match &expr.kind {
            ExprKind::Literal => true,
            ExprKind::Name => {
                self.locals.named_by(expr).is_some_and(|local| !local.is_exposed)
                    || self.text(&expr.span) == "nil"
            }
            ExprKind::Selector { operand, .. } => {
                let is_direct =
                    self.typing.selection(expr).is_some_and(|selection| selection.through.is_empty());
                let is_constant =
                    self.typing.type_of(expr).name().is_some_and(|ty| ty.is("time", "Duration"))
                        && self.text(&operand.span) == "time";
                is_constant
                    || (is_direct
                        && matches!(self.underlying(operand), GoType::Struct(_))
                        && self.is_private(operand))
            }
            ExprKind::Paren(operand) => self.is_private(operand),
            // A variable's address never changes.
            ExprKind::Unary { operator: Operator::Ampersand, operand } => {
                self.locals.named_by(operand).is_some() || self.is_private(operand)
            }
            ExprKind::Binary { first, rest } => {
                self.is_private(first) && rest.iter().all(|(_, operand)| self.is_private(operand))
            }
            ExprKind::Composite { elements, .. } => {
                elements.iter().all(|element| self.is_private(&element.value))
            }
            ExprKind::Call { arguments, .. } => {
                let is_plain_and_private = |part: &'f Expr| self.is_plain(part) && self.is_private(part);
                self.is_repeatable(expr)
                    && self.receiver_of(expr).into_iter().chain(arguments).all(is_plain_and_private)
            }
            _ => false,
        }
    }

    fn is_result_used(&self, call: &Expr) -> bool {
        !matches!(
            self.ancestry_of(&call.span).stmt(1).map(|it| &it.kind),
            Some(StmtKind::Expr(_) | StmtKind::Go(_) | StmtKind::Defer(_))
        )
    }

    /// The effect of calling `call` once its arguments are at hand.
    pub(super) fn effect_of_call(&self, call: &'f Expr) -> Effect {
        self.own_effect(call, self.is_result_used(call), CALL_DEPTH)
    }

    fn effect_under(&self, node: Node<'f>, depth: usize) -> Effect {
        let own: Effect = match node {
            // Making a closure runs none of it.
            Node::Expr(Expr { kind: ExprKind::Closure(_), .. }) => return Effect::Varies,
            Node::Expr(expr) => self.own_effect(expr, true, depth),
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Send { .. } | StmtKind::Go(_) | StmtKind::Defer(_) | StmtKind::Select(_) => {
                    Effect::Any
                }
                StmtKind::Expr(call) => self.own_effect(call, false, depth),
                _ if tree::targets(statement).iter().all(|target| self.is_own_memory(target)) => Effect::None,
                _ => Effect::Any,
            },
        };
        let mut most: Effect = own;
        node.children(&mut |child| {
            if most < Effect::Any {
                most = most.max(self.effect_under(child, depth));
            }
        });
        most
    }

    /// A local variable, or a member of a value that was made here.
    fn is_own_memory(&self, target: &'f Expr) -> bool {
        self.place_of(target).is_some_and(|place| match (self.local_of(&place), &place.steps[..]) {
            (None, _) => place.root == Root::Global("_"),
            (Some(_), []) => matches!(target.kind, ExprKind::Name),
            (Some(local), steps) => steps.len() == 1 && self.is_made_here(local),
        })
    }

    fn own_effect(&self, expr: &'f Expr, is_result_used: bool, depth: usize) -> Effect {
        let Some(called) = self.called(expr) else {
            let is_receive = matches!(expr.kind, ExprKind::Unary { operator: Operator::Arrow, .. });
            return if is_receive { Effect::Any } else { Effect::None };
        };
        let is_reading_method = || {
            tree::call(self.file, expr)
                .is_some_and(|call| library::is_reading_method(call.name, is_result_used))
                && self.receiver_of(expr).is_some_and(|receiver| self.is_library_value(receiver))
        };
        match called {
            Called::Conversion | Called::Builtin("cap" | "len" | "max" | "min") => Effect::None,
            Called::Accessor(member) if matches!(member.access, Access::Get | Access::Has) => Effect::None,
            Called::Builtin("append" | "make" | "new") => Effect::Varies,
            Called::Builtin("panic" | "print" | "println") => Effect::Output,
            // Its result may hang on anything that it can reach.
            Called::Function(function) if depth > 0 => {
                let body = Body::of_function(self.program, function);
                let statements =
                    body.file.body(function.function).into_iter().flat_map(|block| &block.statements);
                statements.fold(Effect::Varies, |most, statement| match most {
                    Effect::Any => most,
                    _ => most.max(body.effect_under(Node::Stmt(statement), depth - 1)),
                })
            }
            Called::External(..) | Called::Unknown if is_reading_method() => Effect::None,
            Called::External(package, name) => library::effect(&package, name).unwrap_or(Effect::Any),
            _ => Effect::Any,
        }
    }
}
