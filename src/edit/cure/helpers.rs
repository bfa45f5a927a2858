//! The project's own functions that turn a value into an enum or a message, and back, by their signatures.

use std::sync::Arc;

use super::form::{Form, Level, Piece, Template};
use super::types::{self, StructMember};
use super::wire::Wire;
use crate::base::source::Location;
use crate::drift::Direction;
use crate::edit::go::{Body, tree};
use crate::edit::peers::Container;
use crate::golang::syntax::{Expr, ExprKind, Node, Operator, Stmt, StmtKind};
use crate::golang::typed::{Basic, Callable, GoType, Program, TypeName};

/// A function of one value, or a method of none.
pub struct Helper<'p> {
    callable: Callable<'p>,
    pub taken: GoType,
    pub given: GoType,
    is_fallible: bool,
    /// The type of its receiver, if the value is its parameter.
    owner: Option<TypeName>,
}

impl<'p> Helper<'p> {
    /// Those in `packages` that take or give the named type `own`, or lists or maps of it.
    pub fn all_for(program: &'p Program<'p>, own: &TypeName, packages: &[Arc<str>]) -> Vec<Self> {
        // Asking for its name reads a package.
        let packages: Vec<&Arc<str>> =
            packages.iter().filter(|package| program.package_name(package).is_some()).collect();
        let files = program.files().filter(|file| packages.contains(&&file.package));
        let callables = files
            .flat_map(|file| file.syntax.functions.iter().map(move |function| Callable { file, function }));
        let spells_name = |Callable { file, function }: &Callable<'_>| {
            let end: usize = function.body.as_ref().map_or(function.span.end, |body| body.start);
            file.syntax.text(&(function.span.start..end)).contains(&*own.name)
        };
        let helpers = callables.filter(spells_name).filter_map(|callable| Self::of(program, callable));
        helpers.filter(|it| it.taken.core_name() == Some(own) || it.given.core_name() == Some(own)).collect()
    }

    fn of(program: &Program<'_>, callable: Callable<'p>) -> Option<Self> {
        let GoType::Function(signature) = program.signature(callable) else { return None };
        let receiver: Option<GoType> = callable.function.receiver.as_ref().and_then(|receiver| {
            let name: String = callable.name();
            let ty = GoType::named(TypeName::new(&*callable.file.package, name.split_once('.')?.0));
            Some(if matches!(receiver.ty.kind, ExprKind::Unary { .. }) { ty.pointer() } else { ty })
        });
        let (taken, owner) = match (&signature.parameters[..], receiver) {
            ([], Some(receiver)) => (receiver, None),
            ([taken], receiver) if !signature.is_variadic => {
                (taken.clone(), receiver.and_then(|ty| ty.name().cloned()))
            }
            _ => return None,
        };
        let (given, is_fallible) = match &signature.results[..] {
            [given] => (given.clone(), false),
            [given, GoType::Basic(Basic::Error)] => (given.clone(), true),
            _ => return None,
        };
        Some(Self { callable, taken, given, is_fallible, owner })
    }

    /// Whether it converts in `direction` between the Go type `own` and the type of `wire`.
    pub fn converts(&self, direction: Direction, own: &TypeName, wire: &Wire) -> bool {
        let (go, theirs) = direction.sides(&self.given, &self.taken);
        go.core_name() == Some(own) && theirs.core_name().is_some_and(|name| wire.go_names.contains(name))
    }

    pub fn name(&self) -> String {
        self.callable.name()
    }

    pub fn location(&self) -> Location {
        self.callable.file.syntax.at(&self.callable.function.name)
    }

    /// Whether it does what protobuf's own `New`, `AsTime` or `AsDuration` does, after tests that return early.
    pub fn wraps_library(&self) -> bool {
        let file = &self.callable.file.syntax;
        let statements = file.body(self.callable.function).map(|body| &body.statements[..]);
        let Some([guards @ .., Stmt { kind: StmtKind::Return(results), .. }]) = statements else {
            return false;
        };
        let is_guard = |statement: &Stmt| matches!(tree::arms(statement), [arm] if tree::leaves(&arm.body));
        let value: Option<&Expr> = results.first().and_then(|result| match tree::call(file, result)? {
            call if call.name == "New" => call.arguments.first(),
            call if ["AsTime", "AsDuration"].contains(&call.name) => call.operand,
            _ => None,
        });
        guards.iter().all(is_guard)
            && value.is_some_and(|it| Some(file.text(&it.span)) == value_name(self.callable))
    }

    /// Whether it builds its result with a literal, and at most tests its value for nil.
    pub fn copies_nothing(&self) -> bool {
        let file = &self.callable.file.syntax;
        let Some(body) = file.body(self.callable.function) else { return false };
        let name: Option<&str> = value_name(self.callable);
        let is_value = |node: Node<'_>| matches!(node, Node::Expr(it) if Some(file.text(&it.span)) == name);
        let is_literal =
            |node: Node<'_>| matches!(node, Node::Expr(Expr { kind: ExprKind::Composite { .. }, .. }));
        let rest: &[Stmt] = &body.statements[usize::from(takes_nil(self.callable))..];
        has_node(rest, &is_literal) && !has_node(rest, &is_value)
    }

    /// The forms in which `body` can call one of `helpers` for `member`. One for a whole list or map goes
    /// before one for an element.
    pub fn forms(
        helpers: &[Self],
        body: &Body<'_>,
        direction: Direction,
        member: StructMember<'_>,
        wire: &Wire,
    ) -> Vec<Form> {
        let element: Option<GoType> = types::element_of(body.program, &member.go.ty);
        let levels = [(Some(&member.go.ty), wire.container), (element.as_ref(), Container::None)];
        let at_level = |(ty, container): (Option<&GoType>, Container)| -> Vec<Form> {
            let form = |helper: &Self| helper.form(body, direction, (ty?, container), wire);
            helpers.iter().filter_map(form).filter(|form| form.is_at_hand(body)).collect()
        };
        levels.into_iter().map(at_level).find(|forms| !forms.is_empty()).unwrap_or_default()
    }

    fn form(
        &self,
        body: &Body<'_>,
        direction: Direction,
        (ty, container): (&GoType, Container),
        wire: &Wire,
    ) -> Option<Form> {
        let program: &Program<'_> = body.program;
        let (own, theirs) = direction.sides(&self.given, &self.taken);
        let one: &GoType = match (theirs, container) {
            (GoType::List(one), Container::List) | (GoType::Map(_, one), Container::Map(_)) => one,
            (one, Container::None) => one,
            _ => return None,
        };
        let is_pointer = |ty: &GoType| matches!(ty, GoType::Pointer(_));
        let is_wire = is_pointer(one) == wire.element.is_message()
            && one.name().is_some_and(|name| wire.go_names.contains(name));
        if !is_wire || types::identity(program, own.pointee())? != types::identity(program, ty.pointee())? {
            return None;
        }
        // Where the member is a pointer and the function wants none, the form is for what it points to.
        let lacks_pointer: bool = is_pointer(own) && !is_pointer(ty);
        let level = Level::of(program, if lacks_pointer { ty } else { own }, container)?;
        let mut value: Template =
            self.call(if lacks_pointer && direction == Direction::ToProto { "&$" } else { "$" });
        let mut takes_nil: bool = takes_nil(self.callable);
        if lacks_pointer && direction == Direction::ToGo {
            // Such a function may give nil for a value that it does not know.
            if self.is_fallible || !gives_nil_only_for_nil(self.callable) {
                return None;
            }
            value.0.insert(0, Piece::Text("*".to_owned()));
            takes_nil = false;
        }
        let form = Form::new(level, value, &self.callable.file.package);
        Some(Form { is_fallible: self.is_fallible, takes_nil, ..form })
    }

    fn call(&self, argument: &str) -> Template {
        let Callable { file, function } = self.callable;
        let name: &str = file.syntax.text(&function.name);
        match (&self.owner, &function.receiver) {
            (Some(owner), _) => Template::call(
                vec![Piece::Parameter(owner.clone()), Piece::Text(format!(".{name}"))],
                argument,
            ),
            (None, Some(_)) => Template(vec![Piece::Value, Piece::Text(format!(".{name}()"))]),
            (None, None) => Template::call(vec![Piece::Name(TypeName::new(&*file.package, name))], argument),
        }
    }
}

/// The exported method of `owner` that only returns its field `name`.
pub fn getter_of(program: &Program<'_>, owner: &TypeName, name: &str) -> Option<String> {
    let files = program.files().filter(|file| file.package == owner.package);
    let mut methods =
        files.flat_map(|file| file.syntax.functions.iter().map(move |function| Callable { file, function }));
    methods.find_map(|method| {
        let (file, function) = (&method.file.syntax, method.function);
        let own: String = method.name().strip_prefix(&format!("{}.", owner.name))?.to_owned();
        let receiver: &str = file.text(function.receiver.as_ref()?.names.first()?);
        let [only] = &file.body(function)?.statements[..] else { return None };
        let is_getter = file.text(&only.span) == format!("return {receiver}.{name}")
            && function.signature.parameters.is_empty();
        (is_getter && own.starts_with(char::is_uppercase)).then_some(own)
    })
}

/// What the function calls its one parameter or, if it has none, its receiver.
fn value_name(Callable { file, function }: Callable<'_>) -> Option<&str> {
    match (&function.signature.parameters[..], &function.receiver) {
        ([group], _) | ([], Some(group)) if let [name] = &group.names[..] => Some(file.syntax.text(name)),
        _ => None,
    }
}

/// Whether the function starts with `if value == nil { return … }`, for its one parameter or its receiver.
pub fn takes_nil(callable: Callable<'_>) -> bool {
    let file = &callable.file.syntax;
    let first = file.body(callable.function).and_then(|body| tree::arms(body.statements.first()?).first());
    let Some(name) = value_name(callable) else { return false };
    first.is_some_and(|arm| {
        let is_test = matches!(tree::sides(&arm.condition), Some((left, Operator::Equal, right))
            if file.text(&left.span) == name && file.text(&right.span) == "nil");
        is_test && tree::leaves(&arm.body)
    })
}

/// Whether, after any test for nil, the function has one `return`, which gives an address.
fn gives_nil_only_for_nil(callable: Callable<'_>) -> bool {
    let Some(body) = callable.file.syntax.body(callable.function) else { return false };
    let rest = &body.statements[usize::from(takes_nil(callable))..];
    let Some((last, earlier)) = rest.split_last() else { return false };
    let is_address = matches!(&last.kind, StmtKind::Return(values) if values.iter().all(|it| tree::addressed(it).is_some()));
    is_address
        && !has_node(earlier, &|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Return(_), .. })))
}

pub fn calls_panic(Callable { file, function }: Callable<'_>) -> bool {
    let file = &file.syntax;
    let is_panic = |node: Node<'_>| matches!(node, Node::Expr(Expr { kind: ExprKind::Call { callee, .. }, .. }) if file.text(&callee.span) == "panic");
    file.body(function).is_some_and(|body| has_node(&body.statements, &is_panic))
}

fn has_node(statements: &[Stmt], is_sought: &dyn Fn(Node<'_>) -> bool) -> bool {
    let mut is_found = false;
    for statement in statements {
        Node::Stmt(statement).walk(&mut |node| {
            is_found |= is_sought(node);
            !is_found
        });
    }
    is_found
}
