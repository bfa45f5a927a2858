//! What an expression stands for, by the checker's word: the place that it names, or what it calls.

use std::sync::Arc;

use super::ancestry::Ancestry;
use super::body::Body;
use super::locals::{Local, Role};
use super::{library, tree};
use crate::golang::syntax::{Expr, ExprKind, Node, Operator};
use crate::golang::typed::{Access, Callable, Callee, Member, MessageField};

/// A variable and the way into it. `m.GetA().B` and `(*m).A.B` are one place.
#[derive(Clone, Eq, PartialEq)]
pub struct Place<'f> {
    pub root: Root<'f>,
    pub steps: Vec<Step<'f>>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Root<'f> {
    /// With where its name is declared.
    Local(usize),
    Global(&'f str),
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Step<'f> {
    /// In a message, by its name in the schema.
    Member(&'f str),
    /// Any element of a list or a map.
    Element,
}

pub enum Called<'f> {
    Conversion,
    Builtin(&'f str),
    /// A generated getter or setter.
    Accessor(MessageField<'f>),
    /// A function or a method whose code is at hand.
    Function(Callable<'f>),
    /// A function of another package, or a method of one of its types.
    External(Arc<str>, &'f str),
    /// A method of an interface or of an unknown type, or a function in a variable.
    Unknown,
}

impl Place<'_> {
    /// Whether one of the two is the other, or a part of it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.root == other.root && self.steps.iter().zip(&other.steps).all(|(own, theirs)| own == theirs)
    }
}

impl<'f> Body<'f> {
    pub fn place_of(&self, expr: &'f Expr) -> Option<Place<'f>> {
        if let ExprKind::Name = expr.kind {
            let local: Option<Root<'f>> =
                self.locals.named_by(expr).map(|local| Root::Local(local.name.start));
            return Some(Place {
                root: local.unwrap_or(Root::Global(self.text(&expr.span))),
                steps: Vec::new(),
            });
        }
        let (whole, step) = self.part_of(expr)?;
        let mut place: Place<'f> = self.place_of(whole)?;
        place.steps.extend(step);
        Some(place)
    }

    /// What `expr` takes a part of, and which. Pointers and parentheses take no step.
    pub(super) fn part_of(&self, expr: &'f Expr) -> Option<(&'f Expr, Option<Step<'f>>)> {
        Some(match &expr.kind {
            ExprKind::Paren(operand)
            | ExprKind::Assert { operand, .. }
            | ExprKind::Slice { operand, .. }
            | ExprKind::Unary { operator: Operator::Star | Operator::Ampersand, operand } => (operand, None),
            ExprKind::Index { operand, .. } => (operand, Some(Step::Element)),
            ExprKind::Selector { operand, name } => {
                let field: Option<&str> = self.typing.message_field(name).map(|member| member.field.name());
                (operand, Some(Step::Member(field.unwrap_or(self.text(name)))))
            }
            ExprKind::Call { callee, .. } => match self.called(expr)? {
                Called::Accessor(member) if member.access == Access::Get => self.part_of(callee)?,
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The longest place that starts with the name at `at`.
    pub fn place_around(&self, at: &Ancestry<'f>) -> Option<Place<'f>> {
        let start: usize = at.above(0)?.span().start;
        let around = (0..).map_while(|level| at.expr(level).filter(|outer| outer.span.start == start));
        around.map_while(|outer| self.place_of(outer)).last()
    }

    /// The variable that `place` is in.
    pub fn local_of(&self, place: &Place<'_>) -> Option<&Local<'f>> {
        if let Root::Local(declaration) = place.root { self.locals.at(declaration) } else { None }
    }

    /// Whether the two name one value, as long as nothing changes between them.
    pub fn is_same(&self, one: &'f Expr, other: &'f Expr) -> bool {
        let names = |expr: &'f Expr| -> Vec<(&str, Option<usize>)> {
            let declared =
                |name: &Expr| (self.text(&name.span), self.locals.named_by(name).map(|it| it.name.start));
            tree::names_in(Node::Expr(expr)).into_iter().map(declared).collect()
        };
        let is_same_place = self.place_of(one).is_some_and(|place| {
            !place.steps.contains(&Step::Element) && Some(&place) == self.place_of(other).as_ref()
        });
        is_same_place || (self.text(&one.span) == self.text(&other.span) && names(one) == names(other))
    }

    /// `None` if `expr` is no call.
    pub fn called(&self, expr: &'f Expr) -> Option<Called<'f>> {
        let ExprKind::Call { callee, .. } = &expr.bare().kind else { return None };
        let name: &'f str = tree::call(self.file, expr).map_or("", |call| call.name);
        let member: Option<&Member<'f>> = self.typing.selection(callee).map(|selection| &selection.member);
        Some(match (self.typing.callee(callee), member) {
            (Some(Callee::Type), _) => Called::Conversion,
            (Some(Callee::Builtin(_)), _) => Called::Builtin(name),
            (Some(Callee::External(function)), _) => Called::External(Arc::clone(&function.package), name),
            (Some(Callee::Function(function)), None) | (None, Some(Member::Method(function))) => {
                let package: &Arc<str> = &function.file.package;
                if function.function.body.is_none() || library::effect(package, name).is_some() {
                    Called::External(Arc::clone(package), name)
                } else {
                    Called::Function(*function)
                }
            }
            (None, Some(Member::Message(field))) => Called::Accessor(*field),
            // It hands on the builder's fields as they are.
            (None, Some(Member::Build)) => Called::Conversion,
            (None, None) => {
                let owner = self
                    .receiver_of(expr)
                    .and_then(|receiver| self.program.name_of(self.typing.type_of(receiver)));
                owner.map_or(Called::Unknown, |owner| Called::External(owner.package, name))
            }
            _ => Called::Unknown,
        })
    }

    /// The value that a method is called on.
    pub fn receiver_of(&self, call: &'f Expr) -> Option<&'f Expr> {
        let ExprKind::Call { callee, .. } = &call.bare().kind else { return None };
        let ExprKind::Selector { operand, .. } = &callee.kind else { return None };
        self.typing.callee(callee).is_none().then_some(operand)
    }

    /// Whether `expr` calls the function `name` of `package`, or with no package a builtin.
    pub fn calls(&self, expr: &'f Expr, package: &str, name: &str) -> bool {
        match self.called(expr) {
            Some(Called::Builtin(own)) => package.is_empty() && own == name,
            Some(Called::External(home, own)) => *home == *package && own == name,
            _ => false,
        }
    }

    /// The package and the name of the library function that `call` calls. The checker reads no library,
    /// so a method of an unknown type is taken to be of the package that gave the value: `klog.V(1).Infof`.
    fn library_function(&self, call: &'f Expr) -> Option<(Arc<str>, &'f str)> {
        match self.called(call)? {
            Called::External(package, name) => Some((package, name)),
            Called::Unknown => {
                let receiver: &Expr = self.receiver_of(call)?;
                let origin: &Expr =
                    self.locals.named_by(receiver).and_then(|local| local.value).unwrap_or(receiver);
                Some((self.library_function(origin)?.0, tree::call(self.file, call)?.name))
            }
            _ => None,
        }
    }

    /// Whether `call` prints or formats its arguments, whatever their types.
    pub fn formats(&self, call: &'f Expr) -> bool {
        self.library_function(call).is_some_and(|(package, name)| library::formats(&package, name))
    }

    pub fn is_text_codec(&self, call: &'f Expr) -> bool {
        self.library_function(call).is_some_and(|(package, name)| library::is_text_codec(&package, name))
    }

    /// Whether `call`, whose code is not at hand, may write into its argument `index` without emptying it first.
    pub fn library_may_merge(&self, call: &'f Expr, index: usize) -> bool {
        let Some((package, name)) = self.library_function(call) else { return true };
        // `UnmarshalOptions` has a `Merge`, which only a literal shows to be unset.
        let lacks_merge = |options: &Expr| match &options.bare().kind {
            ExprKind::Composite { elements, .. } => {
                elements.iter().all(|it| it.key.as_ref().is_some_and(|key| self.text(&key.span) != "Merge"))
            }
            _ => false,
        };
        library::may_merge(&package, name, index)
            || ((&*package, name) == (library::PROTO, "Unmarshal")
                && !self.receiver_of(call).is_none_or(lacks_merge))
    }

    /// The `x` of `&x`, `new(x)` or `ptr.To(x)`, which are never nil.
    pub fn pointed_to(&self, expr: &'f Expr) -> Option<&'f Expr> {
        let is_boxed = self.calls(expr, "", "new") || self.calls(expr, "k8s.io/utils/ptr", "To");
        tree::addressed(expr).or_else(|| tree::call(self.file, expr).filter(|_| is_boxed)?.arguments.first())
    }

    /// Whether `literal` is of a message's builder, and not of the message.
    pub fn is_builder(&self, literal: &Expr) -> bool {
        let build = self.program.select(self.typing.type_of(literal), "Build");
        build.is_some_and(|selection| matches!(selection.member, Member::Build))
    }

    /// Whether `local` starts as a literal, as zero or from `make`, and is never given another's value.
    pub fn is_made_here(&self, local: &Local<'f>) -> bool {
        let is_new = |value: &'f Expr| {
            let built: &Expr = self
                .receiver_of(value)
                .filter(|_| matches!(self.called(value), Some(Called::Conversion)))
                .unwrap_or(value);
            matches!(tree::addressed(built).unwrap_or(built).kind, ExprKind::Composite { .. })
                || self.calls(value, "", "make")
                || self.calls(value, "", "new")
        };
        (local.starts_as_zero || local.value.is_some_and(is_new))
            && local.mentions_as(Role::Assigned).next().is_none()
    }

    /// Whether the value shares no memory that may change.
    pub fn is_plain(&self, expr: &'f Expr) -> bool {
        let is_plain_member = match &expr.bare().kind {
            ExprKind::Literal | ExprKind::Binary { .. } => true,
            ExprKind::Name => self.text(&expr.span) == "nil",
            ExprKind::Selector { operand, name } => {
                library::is_plain_field(self.text(name)) && self.is_library_value(operand)
            }
            _ => false,
        };
        is_plain_member || tree::is_plain(self.typing.type_of(expr)) || tree::is_plain(&self.underlying(expr))
    }

    /// Whether it is a time, a Kubernetes object or of a well-known type. The checker reads none of those
    /// packages, so a value of unknown type is one if it is taken from one.
    pub fn is_library_value(&self, expr: &'f Expr) -> bool {
        let ty = self.program.unaliased(self.typing.type_of(expr));
        if let Some(name) = ty.core_name() {
            return library::has_values(&name.package);
        }
        if let ExprKind::Selector { name, .. } = &expr.kind
            && let Some(member) = self.typing.message_field(name)
        {
            return !member.field.ty.is_scalar();
        }
        let local: Option<&Local<'f>> = self.locals.named_by(expr);
        match (&expr.kind, self.called(expr)) {
            (ExprKind::Call { callee, .. }, Some(Called::Accessor(_))) => self.is_library_value(callee),
            (_, Some(Called::External(package, _))) => library::has_values(&package),
            (_, Some(_)) => self.receiver_of(expr).is_some_and(|receiver| self.is_library_value(receiver)),
            _ => {
                let origin = local.and_then(|local| local.value.or(local.ranges_over()));
                origin
                    .or(self.part_of(expr).map(|(whole, _)| whole))
                    .is_some_and(|from| self.is_library_value(from))
            }
        }
    }
}
