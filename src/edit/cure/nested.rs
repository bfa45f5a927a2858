//! A struct within a pair that nothing converts yet: its message, and a function each way.

use std::collections::{HashMap, VecDeque};

use heck::ToLowerCamelCase;

use super::choice::{Way, choose};
use super::field::Planner;
use super::form::{Form, Level, Piece, Template};
use super::passage::Passage;
use super::source::MessageValue;
use super::types::{self, StructMember};
use super::values::{Converter, Value};
use super::ways::Ways;
use super::wire::{Element, Wire};
use crate::base::fix::{NewField, NewMessage, Patch};
use crate::base::names::fold_alike;
use crate::drift::{Direction, Shape, Shapes};
use crate::edit::go::layout::{self, block};
use crate::edit::go::{Body, Draft};
use crate::edit::peers::Container;
use crate::golang::syntax::{Declaration, GoFile};
use crate::golang::typed::{GoType, StructField, TypeName};
use crate::golang::{Api, GoFields};
use crate::schema::Message;

/// A new function, and the patch that declares it.
pub struct Function {
    pub name: TypeName,
    pub patch: Patch,
}

/// A field of a nested struct, and the field of the message that carries it.
struct Row {
    go: StructField,
    shape: Shape,
    wire: Wire,
    /// If the message is yet to be declared.
    declaration: Option<NewField>,
}

/// The structs that are still to be looked at, each with a field that holds one.
struct Pending {
    queue: VecDeque<(TypeName, Wire)>,
    /// By the name without its package, which is all that a message or a function keeps of it.
    seen: HashMap<String, TypeName>,
}

impl Row {
    fn member(&self) -> StructMember<'_> {
        StructMember { go: &self.go, shape: &self.shape }
    }
}

impl Pending {
    fn new(name: TypeName, wire: &Wire) -> Self {
        let seen = HashMap::from([(name.name.to_lowercase(), name.clone())]);
        Self { queue: VecDeque::from([(name, wire.clone())]), seen }
    }

    fn add(&mut self, name: &TypeName, wire: &Wire) -> Result<(), String> {
        match self.seen.insert(name.name.to_lowercase(), name.clone()) {
            None => self.queue.push_back((name.clone(), wire.clone())),
            Some(other) if other != *name => {
                return Err(format!("it holds two structs called `{}`", name.name));
            }
            Some(_) => {}
        }
        Ok(())
    }
}

/// The messages that `wire`, the new field for `member`, needs declared. Each error is to follow "as".
pub fn messages(ways: &Ways<'_>, member: StructMember<'_>, wire: &Wire) -> Result<Vec<NewMessage>, String> {
    let undeclared = |member: StructMember<'_>, wire: &Wire| match member.single_shape() {
        Shape::Struct(name, _) if is_undeclared(ways, wire) => name.clone(),
        _ => None,
    };
    let Some(first) = undeclared(member, wire) else { return Ok(Vec::new()) };
    let (mut pending, mut messages) = (Pending::new(first, wire), Vec::new());
    while let Some((name, wire)) = pending.queue.pop_front() {
        let mut fields: Vec<NewField> = Vec::new();
        for (row, number) in rows(ways, &name, &wire)?.into_iter().zip(1..) {
            if let Some(inner) = undeclared(row.member(), &row.wire) {
                pending.add(&inner, &row.wire)?;
            }
            fields.extend(row.declaration.map(|field| NewField { number: Some(number), ..field }));
        }
        messages.push(NewMessage { name: wire.type_name.last().to_owned(), fields });
    }
    Ok(messages)
}

fn is_undeclared(ways: &Ways<'_>, wire: &Wire) -> bool {
    wire.element == Element::Message
        && !wire.go_names.is_empty()
        && ways.program.generated.go_names(wire.type_name.as_str()).is_empty()
}

/// All the fields of the struct `name`, which `wire` carries.
fn rows(ways: &Ways<'_>, name: &TypeName, wire: &Wire) -> Result<Vec<Row>, String> {
    let (program, own) = (ways.program, &name.name);
    let GoType::Struct(owner) = program.underlying(&GoType::named(name.clone())) else {
        return Err(format!("`{own}` could not be read"));
    };
    let is_lock = |field: &StructField| field.ty.core_name().is_some_and(|name| *name.package == *"sync");
    let members: Vec<&StructField> =
        owner.fields.iter().filter(|it| !is_lock(it) && *it.name != *"_").collect();
    if let Some(hidden) = members.iter().find(|member| !member.is_exported()) {
        return Err(format!("`{own}.{}` is not exported, and would be lost", hidden.name));
    }
    let declared = wire.go_names.iter().find_map(|name| program.generated.message(name));
    let declared: Option<(&Message, GoFields)> =
        declared.map(|(file, message)| (message, program.generated.code(file).fields(file, message)));
    let empty = Message { name: wire.type_name.clone(), ..Message::default() };
    let mut planner = Planner::for_message(ways, &empty, members.iter().map(|member| &*member.name));
    let row = |go: &&StructField| {
        // A type that cannot be read has no shape, and so no field.
        let shape: Shape = Shapes { program, may_fetch: false }.of(&go.ty).unwrap_or(Shape::Unknown);
        let (declaration, wire) = match &declared {
            Some((message, fields)) => {
                let field = message.live_fields().find(|field| fold_alike(field.name(), &go.name));
                let wire: Option<Wire> = field.and_then(|field| Wire::among(fields, program, field));
                (
                    None,
                    wire.ok_or_else(|| format!("`{}` has no field for `{own}.{}`", message.name, go.name))?,
                )
            }
            None => {
                let planned = planner.new_field(StructMember { go, shape: &shape });
                let (field, wire) = planned.map_err(|reason| within(name, go, &reason))?;
                (Some(field), wire)
            }
        };
        Ok(Row { go: (*go).clone(), shape, wire, declaration })
    };
    members.iter().map(row).collect()
}

fn within(owner: &TypeName, member: &StructField, reason: &str) -> String {
    format!("it holds `{}.{}`, and {reason}", owner.name, member.name)
}

/// How `passage` calls the new function for the struct `name`, which takes and gives pointers.
pub fn call(body: &Body<'_>, passage: Passage<'_>, name: &TypeName) -> Result<Form, String> {
    let Passage { conversion, member, wire, .. } = passage;
    let one: Option<GoType> = match wire.container {
        Container::None => Some(member.go.ty.clone()),
        _ => types::element_of(body.program, &member.go.ty),
    };
    let is_pointer: bool = matches!(one, Some(GoType::Pointer(_)));
    let level: Option<Level> = one.and_then(|one| Level::of(body.program, &one, Container::None));
    let function = Piece::Name(function_name(body, name, conversion.direction));
    let value: Template = match conversion.direction {
        _ if is_pointer => Template::call(vec![function], "$"),
        Direction::ToProto => Template::call(vec![function], "&$"),
        Direction::ToGo => Template::call(vec![Piece::Text("*".to_owned()), function], "$"),
    };
    let form = Form::new(level.ok_or_else(|| member.unconverted())?, value, &body.home.package);
    Ok(Form { takes_nil: is_pointer, ..form })
}

fn function_name(body: &Body<'_>, name: &TypeName, direction: Direction) -> TypeName {
    let way: &str = if direction == Direction::ToProto { "To" } else { "From" };
    TypeName::new(&*body.home.package, &format!("{}{way}Proto", name.name.to_lower_camel_case()))
}

/// The function for the struct `name`, and those that it calls. They go below the conversion's own.
pub fn functions<'f>(
    ways: &Ways<'f>,
    body: &Body<'f>,
    passage: Passage<'_>,
    name: TypeName,
) -> Result<Vec<Function>, String> {
    let conversion_end: usize = body.function.ok_or("it stands outside any function")?.span.end;
    let at: usize = layout::end_of_line(body.file, conversion_end).unwrap_or(conversion_end);
    let (mut pending, mut functions) = (Pending::new(name, passage.wire), Vec::new());
    while let Some((name, wire)) = pending.queue.pop_front() {
        let mut writer = Writer { ways, draft: Draft::new(body, None), passage, pending: &mut pending };
        let code: String = writer.function(&name, &wire)?;
        let mut draft: Draft<'_, 'f> = writer.draft;
        draft.edit(at..at, format!("\n\n{code}"));
        let name: TypeName = function_name(body, &name, passage.conversion.direction);
        if is_declared(body, &name) {
            return Err(format!("the name `{}` is taken", name.name));
        }
        functions.push(Function { name, patch: draft.finish().patch? });
    }
    Ok(functions)
}

fn is_declared(body: &Body<'_>, name: &TypeName) -> bool {
    let declares = |file: &GoFile| {
        let functions = file.functions.iter().filter(|it| it.receiver.is_none()).map(|it| &it.name);
        let others = file.declarations.iter().flat_map(|declaration| match declaration {
            Declaration::Type(spec) => std::slice::from_ref(&spec.name),
            Declaration::Value(spec) => spec.names.as_slice(),
        });
        functions.chain(others).any(|own| *file.text(own) == *name.name)
    };
    body.locals.mentions_name(&name.name)
        || body.program.files().any(|file| file.package == name.package && declares(&file.syntax))
}

/// Writes one function.
struct Writer<'w, 'f> {
    ways: &'w Ways<'f>,
    draft: Draft<'w, 'f>,
    /// Of the pair's own member.
    passage: Passage<'w>,
    pending: &'w mut Pending,
}

impl Writer<'_, '_> {
    fn function(&mut self, name: &TypeName, wire: &Wire) -> Result<String, String> {
        let (body, direction) = (self.draft.body, self.passage.conversion.direction);
        let hidden = || format!("`{}` is not exported", name.name);
        let own: String = types::written_name(&mut self.draft, name).ok_or_else(hidden)?;
        let message: &TypeName = wire.go_name(body).ok_or_else(|| self.passage.member.unconverted())?;
        let message: String = types::written_name(&mut self.draft, message).ok_or_else(hidden)?;
        let is_built = direction == Direction::ToProto && wire.api == Api::Opaque;
        let source: String = self.draft.temporary(&["in", "from"]);

        let mut parts: Vec<String> = vec![block(&format!("if {source} == nil"), "return nil")];
        let mut elements: Vec<String> = Vec::new();
        for row in rows(self.ways, name, wire)? {
            let value: Value = self.value(&row, &source).map_err(|reason| within(name, &row.go, &reason))?;
            let (code, value) = value.into_parts(&mut self.draft, &row.go.name);
            let key: &str = match direction {
                Direction::ToGo => &row.go.name,
                Direction::ToProto if is_built => &row.wire.go.in_builder,
                Direction::ToProto => &row.wire.go.name,
            };
            parts.extend(code);
            elements.push(format!("{key}: {value},"));
        }
        let (given, taken) = direction.sides(&own, &message);
        let literal = |ty: &str| match &elements[..] {
            [] => format!("{ty}{{}}"),
            _ => format!("{ty}{{\n\t{}\n}}", elements.join("\n\t")),
        };
        parts.push(if is_built {
            format!("return {}.Build()", literal(&format!("{given}_builder")))
        } else {
            format!("return &{}", literal(given))
        });
        let head = format!("func {}({source} *{taken}) *{given}", function_name(body, name, direction).name);
        Ok(block(&head, &parts.join(if parts.len() > 2 { "\n\n" } else { "\n" })))
    }

    fn value(&mut self, row: &Row, source: &str) -> Result<Value, String> {
        let (body, member, wire) = (self.draft.body, row.member(), &row.wire);
        let passage = Passage { member, wire, index: None, ..self.passage };
        let form: Option<Form> = match choose(self.ways, body, passage)? {
            Way::Plain => None,
            Way::Form(form) => Some(form),
            Way::NewFunction(name) => {
                self.pending.add(&name, wire)?;
                Some(call(body, passage, &name)?)
            }
        };
        let (draft, form) = (&mut self.draft, form.as_ref());
        if passage.conversion.direction == Direction::ToGo {
            let message = MessageValue { name: source, has_getters: true, may_be_nil: false };
            return message.received(draft, member, wire, form, &[]);
        }
        let mut converter = Converter { draft, member, wire, form, presence: None };
        converter.sent(&format!("{source}.{}", row.go.name)).ok_or_else(|| member.unconverted())
    }
}
