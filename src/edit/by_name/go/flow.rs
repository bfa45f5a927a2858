//! Follows a message from the functions that have its type into those that it is handed to, and notes the
//! calls that go by its names.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::calls::{is_for_people, role_of};
use super::holds::{Hold, Holds};
use super::strings::{Strings, Texts};
use super::{Search, enums, found, proto_names};
use crate::edit::by_name::{NameUse, Reason};
use crate::edit::subject;
use crate::golang::ir::library::{self, Effect, Role};
use crate::golang::ir::{Body, Call, OpId, OpKind, Root, Target, VariableId};
use crate::golang::syntax::GoFile;
use crate::golang::typed::{Callable, GoType, Member, Unit, UnitId};
use crate::schema::Element;

/// A unit to look at, with the parameters that hold the message although their types do not say so.
type Visit<'p> = (Unit<'p>, Vec<(VariableId, Hold)>);

struct Flow<'s, 'p> {
    search: &'s Search<'s, 'p>,
    texts: Texts<'s, 'p>,
    pending: Vec<Visit<'p>>,
    /// Each parameter that was handed the message.
    entered: FxHashSet<(UnitId, VariableId, Hold)>,
    found: Vec<NameUse>,
}

pub fn follow(search: &Search<'_, '_>) -> Result<Vec<NameUse>> {
    let pending = search.starts.iter().map(|unit| (*unit, Vec::new())).chain(interceptors(search)?).collect();
    let (entered, found) = Default::default();
    let mut flow = Flow { search, texts: Texts::new(search), pending, entered, found };
    while let Some((unit, given)) = flow.pending.pop() {
        flow.visit(search.index.body(unit), &given)?;
    }
    Ok(flow.found)
}

/// If an RPC carries the message, it is in each of their parameters of type `any`, also of the closures.
fn interceptors<'p>(search: &Search<'_, 'p>) -> Result<Vec<Visit<'p>>> {
    let takes_any_message = |ty: &GoType| match ty {
        GoType::Interface(methods) => methods.fields.is_empty(),
        _ => ty.name().is_some_and(|name| &*name.name == "AnyRequest"),
    };
    let mut visits: Vec<Visit<'p>> = Vec::new();
    if search.rpcs.is_empty() {
        return Ok(visits);
    }
    for name in library::INTERCEPTOR_TYPES {
        for unit in search.index.units_with(name)? {
            let body: &Body = search.index.body(unit);
            let parameters = body.routines.iter().flat_map(|routine| &routine.parameters);
            let given = parameters.filter(|it| takes_any_message(&body[**it].ty));
            visits.push((unit, given.map(|parameter| (*parameter, Hold::Untyped)).collect()));
        }
    }
    Ok(visits)
}

impl<'p> Flow<'_, 'p> {
    fn visit(&mut self, body: &'p Body, given: &[(VariableId, Hold)]) -> Result<()> {
        let search = self.search;
        let holds = Holds::new(search, body, given);
        let mut strings: Strings<'p> = self.texts.in_function(body);
        strings.has_lookups = holds.any_leads_to_names();
        for (id, op) in body.all_ops() {
            self.found.extend(enums::named_at(search, body, id));
            for path in search.masks.paths_at(search, body, id) {
                strings.forget(path.text);
                self.found.extend(path.name.map(|name| found(body, &name, Reason::Reference)));
            }
            let OpKind::Call(call) = &op.kind else { continue };
            match &call.target {
                _ if call.arguments.iter().all(|argument| holds.of(*argument).is_none()) => {}
                _ if is_lookup(body, &holds, call) => self.lookup(body, call),
                Target::Builtin(_) => {}
                Target::Function(callee) => {
                    if let Some(callee) = search.index.program.function(*callee) {
                        self.enter(callee, &holds, &call.arguments, 0)?;
                    }
                }
                // The receiver is of one type, so it is not handed to the methods of all others.
                Target::Interface { .. }
                    if call.written_arguments().iter().any(|it| holds.of(*it).is_some()) =>
                {
                    for callee in search.index.implementations(body, id).iter() {
                        self.enter(*callee, &holds, &call.arguments, 1)?;
                    }
                }
                Target::Interface { .. } => {}
                Target::External | Target::Value(_) => {
                    self.pass_to_library(body, &holds, id, call, &mut strings)?
                }
            }
        }
        self.found.extend(strings.that_spell_the_name(search));
        Ok(())
    }

    /// [`Strings`] looks at a name that is written out.
    fn lookup(&mut self, body: &Body, call: &Call) {
        let is_member =
            matches!(self.search.target.element, Element::Field | Element::Oneof | Element::EnumValue);
        if is_member && !call.written_arguments().iter().all(|name| self.is_constant(body, *name)) {
            self.found.push(found(body, &call.name, Reason::Lookup));
        }
    }

    /// A literal or a package's constant, perhaps converted as in `protoreflect.Name("owner")`.
    fn is_constant(&self, body: &Body, op: OpId) -> bool {
        match &body[op].kind {
            OpKind::Constant(_) => true,
            OpKind::Convert(inner) => self.is_constant(body, *inner),
            OpKind::Call(call) => matches!(call.arguments[..], [inner] if self.is_constant(body, inner)),
            OpKind::Load(place) if let Root::Global(name) = &place.root => {
                self.search.index.program.value(name).is_some_and(|(_, spec)| spec.is_constant)
            }
            _ => false,
        }
    }

    /// Visits `callee` for each argument from `first` on whose parameter does not show what it is given. Where
    /// it does, the function is a start.
    fn enter(
        &mut self,
        callee: Callable<'p>,
        holds: &Holds<'_, 'p>,
        arguments: &[OpId],
        first: usize,
    ) -> Result<()> {
        let Callable { file, function } = callee;
        // An outline does not know of the mistakes in a function, and those must not hide what it does.
        if function.body.is_some() && file.syntax.body(function).is_none() {
            GoFile::parse(Arc::clone(&file.syntax.source))?;
        }
        let body: &Body = self.search.index.body(Unit::Function(callee));
        let parameters: &[VariableId] = &body.function().parameters;
        for (index, argument) in arguments.iter().enumerate().skip(first) {
            // Further arguments go to a variadic parameter.
            let Some(&parameter) = parameters.get(index).or(parameters.last()) else { break };
            let ty: &GoType = &body[parameter].ty;
            if let Some(hold) =
                holds.of(*argument).and_then(|hold| hold.kept_in(self.search.index.program, ty))
                && !self.search.carriers.include(ty)
                && self.entered.insert((body.id, parameter, hold))
            {
                self.pending.push((Unit::Function(callee), vec![(parameter, hold)]));
            }
        }
        Ok(())
    }

    /// `call` leads into code that is not read.
    fn pass_to_library(
        &mut self,
        body: &'p Body,
        holds: &Holds<'_, 'p>,
        id: OpId,
        call: &Call,
        strings: &mut Strings<'p>,
    ) -> Result<()> {
        let is_given = |wanted: Hold| call.written_arguments().iter().any(|it| holds.of(*it) == Some(wanted));
        if !(is_given(Hold::Typed) || is_given(Hold::Untyped)) || is_for_people(body, id) {
            return Ok(());
        }
        let reason: Reason = match (role_of(body, call), self.search.target.element) {
            (Some(Role::StructCodec), _) if self.keeps_its_tag(body, call) => return Ok(()),
            (Some(Role::StructCodec), Element::Field | Element::Oneof)
            | (Some(Role::ProtoJson), Element::EnumValue)
            | (Some(Role::TextFormat), Element::Field | Element::EnumValue) => Reason::Encoding,
            (Some(Role::ProtoJson), Element::Field) => {
                self.found.extend(proto_names::for_call(self.search, body, call)?);
                return Ok(());
            }
            (Some(Role::Any), Element::Message) => Reason::Any,
            (Some(Role::Template), element)
                if element != Element::Message && !strings.include_a_template() =>
            {
                Reason::Template
            }
            (Some(_), _) => return Ok(()),
            // A library that is given the message and a mask picks the fields that a client names.
            (None, Element::Field) if is_given(Hold::Mask) => Reason::Lookup,
            (None, Element::Field) if self.may_copy_to_namesake(body, holds, call) => Reason::Namesake,
            (None, _) => {
                strings.beside_the_message.push(&body[id].span);
                return Ok(());
            }
        };
        self.found.push(found(body, &call.name, reason));
        Ok(())
    }

    /// gogo's `jsontag` gives an encoder a name that stays. What copies between structs goes by the Go name.
    fn keeps_its_tag(&self, body: &Body, call: &Call) -> bool {
        let (package, name) = (call.package.as_deref().unwrap_or_default(), body.text(&call.name));
        let field = subject::field_of(self.search.target);
        field.is_some_and(|(_, field)| field.options.get("(gogoproto.jsontag)").is_some())
            && (library::encodes(package, name) || library::decodes(package, name))
    }

    /// Whether an unknown library also gets a struct with a field of the same name, as in `mapper.Map(&dto, m)`.
    fn may_copy_to_namesake(&self, body: &Body, holds: &Holds<'_, 'p>, call: &Call) -> bool {
        let Search { index, spellings, .. } = self.search;
        let has_namesake = |ty: GoType| {
            let mut members = spellings.iter().filter_map(|name| index.program.select(&ty, name));
            members.any(|selection| matches!(selection.member, Member::Field { name, .. } if name.starts_with(char::is_uppercase)))
        };
        let others = call.written_arguments().iter().filter(|argument| holds.of(**argument).is_none());
        call.package.as_deref().is_some_and(|package| Effect::of(package, body.text(&call.name)).is_none())
            && others
                .filter_map(|other| body[*other].ty.core_name())
                .cloned()
                .map(GoType::named)
                .any(has_namesake)
    }
}

fn is_lookup(body: &Body, holds: &Holds<'_, '_>, call: &Call) -> bool {
    call.receiver().and_then(|receiver| holds.of(receiver)) >= Some(Hold::Names)
        && library::is_lookup_method(body.text(&call.name))
}
