//! The project's own functions that turn a value into an enum or a message, and back, by their signatures.

use std::sync::Arc;

use super::form::{Form, Level, Piece, Template};
use super::types::{self, StructMember};
use super::wire::Wire;
use crate::base::source::Location;
use crate::drift::Direction;
use crate::edit::go::{Body, Code, Model, Test};
use crate::edit::peers::Container;
use crate::golang::ir::library::{self, Fact};
use crate::golang::ir::{Make, OpId, OpKind, Root, VariableId};
use crate::golang::syntax::ExprKind;
use crate::golang::typed::{Basic, Callable, GoType, Program, TypeName, Unit};

/// A function of one value, or a method of none.
pub struct Helper<'p> {
    model: &'p Model<'p>,
    callable: Callable<'p>,
    pub taken: GoType,
    pub given: GoType,
    is_fallible: bool,
    /// The type of its receiver, if the value is its parameter.
    owner: Option<TypeName>,
}

impl<'p> Helper<'p> {
    /// Those in `packages` that take or give the named type `own`, or lists or maps of it.
    pub fn all_for(model: &'p Model<'p>, own: &TypeName, packages: &[Arc<str>]) -> Vec<Self> {
        let program: &'p Program<'p> = model.program;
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
        let helpers = callables.filter(spells_name).filter_map(|callable| Self::of(model, callable));
        helpers.filter(|it| it.taken.core_name() == Some(own) || it.given.core_name() == Some(own)).collect()
    }

    fn of(model: &'p Model<'p>, callable: Callable<'p>) -> Option<Self> {
        let GoType::Function(signature) = model.program.signature(callable) else { return None };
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
        Some(Self { model, callable, taken, given, is_fallible, owner })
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

    fn code(&self) -> Code<'p> {
        self.model.code(Unit::Function(self.callable))
    }

    /// Whether it ends by doing what protobuf's own `New`, `AsTime` or `AsDuration` does.
    pub fn wraps_library(&self) -> bool {
        let code: Code<'p> = self.code();
        let Some((_, &[result, ..])) = code.returns().last() else { return false };
        let result: OpId = code.resolved(result);
        let unwrapped: Option<OpId> = code.receiver(result).filter(|it| {
            code.is_library_value(*it) && code.called_name(result).is_some_and(library::is_unwrapper)
        });
        let value: Option<OpId> = code.argument_if(result, Fact::Wraps).or(unwrapped);
        value_of(code).is_some_and(|own| {
            value.and_then(|value| code.loaded_variable(value)) == Some(own) && !code.is_reassigned(own)
        })
    }

    /// Whether it builds its result with a literal, and at most tests its value for nil.
    pub fn copies_nothing(&self) -> bool {
        let code: Code<'p> = self.code();
        code.ops().any(|op| matches!(code.kind(op), OpKind::Make(Make::Literal(_))))
            && value_of(code).is_none_or(|value| code.accesses(value).all(|op| is_only_tested(code, op)))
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
        let mut takes_nil: bool = takes_nil(self.code());
        if lacks_pointer && direction == Direction::ToGo {
            // Such a function may give nil for a value that it does not know.
            if self.is_fallible || !gives_nil_only_for_nil(self.code()) {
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
pub fn getter_of<'p>(model: &'p Model<'p>, owner: &TypeName, name: &str) -> Option<String> {
    let files = model.program.files().filter(|file| file.package == owner.package);
    files.flat_map(Unit::all_in).find_map(|method| {
        let own: String = method.name().strip_prefix(&format!("{}.", owner.name))?.to_owned();
        let code: Code<'p> = model.code(method);
        let (&[receiver], &[load, _]) =
            (&code.ir.function().parameters[..], &code.ops().collect::<Vec<OpId>>()[..])
        else {
            return None;
        };
        let OpKind::Load(place) = code.kind(load) else { return None };
        let mut fields = place.fields().filter(|(field, _)| !field.is_transparent);
        let is_getter: bool = place.root == Root::Variable(receiver)
            && place.fields().count() == place.steps.len()
            && matches!((fields.next(), fields.next()), (Some((field, _)), None) if *field.name == *name);
        (is_getter && own.starts_with(char::is_uppercase)).then_some(own)
    })
}

/// The function's one parameter or, if it has none, its receiver.
fn value_of(code: Code<'_>) -> Option<VariableId> {
    let has_receiver: bool = code.model.program.function(code.ir.id)?.function.receiver.is_some();
    match code.ir.function().parameters[..] {
        [value] => Some(value),
        [_, value] if has_receiver => Some(value),
        _ => None,
    }
}

fn is_only_tested(code: Code<'_>, access: OpId) -> bool {
    code.loaded_variable(access).is_some() && code.test_of(access).is_some()
}

/// Whether `op` can run when `value` is set, or when it is nil.
fn runs_if(code: Code<'_>, op: OpId, value: VariableId, is_set: bool) -> bool {
    let known = |test: Test| (code.loaded_variable(test.subject) == Some(value)).then_some(is_set);
    code.is_reassigned(value) || code.ir.paths_where(&|condition| code.outcome(condition, &known)).reach(op)
}

/// Whether the function, given nil for its one parameter or its receiver, does no more with that than test it.
pub fn takes_nil(code: Code<'_>) -> bool {
    value_of(code).is_some_and(|value| {
        code.accesses(value).any(|op| is_only_tested(code, op))
            && code.accesses(value).all(|op| is_only_tested(code, op) || !runs_if(code, op, value, false))
    })
}

/// Whether each `return` that a value which is set can lead to gives an address.
fn gives_nil_only_for_nil(code: Code<'_>) -> bool {
    let is_address = |result: &OpId| matches!(code.kind(code.resolved(*result)), OpKind::Address { .. });
    let is_for_nil = |op: OpId| value_of(code).is_some_and(|value| !runs_if(code, op, value, true));
    code.returns().all(|(op, results)| results.iter().all(is_address) || is_for_nil(op))
}
