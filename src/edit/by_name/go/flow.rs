//! Follows a message from the functions that have its type into those that it is handed to, and notes the
//! calls that go by its names.

use std::collections::HashSet;

use anyhow::Result;

use super::body::Body;
use super::checkout::roots;
use super::holding::{Hold, Holding};
use super::library::{INTERCEPTOR_TYPES, LOOKUPS, spells_out};
use super::strings::Strings;
use super::{Search, enums, masks, proto_names};
use crate::base::source::Span;
use crate::edit::by_name::{NameUse, Way};
use crate::edit::go::{Ancestry, tree};
use crate::edit::subject;
use crate::golang::ir::library::Role;
use crate::golang::syntax::{Expr, ExprKind, Parameter};
use crate::golang::typed::{Callable, Callee, GoType, Member, Unit, UnitId};
use crate::schema::Element;

/// A unit to look at, with the parameters that hold the message although their types do not say so.
struct Visit<'p> {
    unit: Unit<'p>,
    parameters: Vec<(Span, Hold)>,
}

struct Flow<'s, 'p> {
    search: &'s Search<'p>,
    pending: Vec<Visit<'p>>,
    /// Each parameter that was handed the message.
    entered: HashSet<(UnitId, usize, Hold)>,
    found: Vec<NameUse>,
}

pub fn follow(search: &Search<'_>) -> Result<Vec<NameUse>> {
    let mut flow = Flow { search, pending: starts(search)?, entered: HashSet::new(), found: Vec::new() };
    while let Some(visit) = flow.pending.pop() {
        flow.visit(&visit)?;
    }
    Ok(flow.found)
}

/// The units that have the message's type, and the interceptors if an RPC carries it.
fn starts<'p>(search: &Search<'p>) -> Result<Vec<Visit<'p>>> {
    let all_types: HashSet<_> = search.checkout.typed_units.iter().flat_map(|(_, types)| types).collect();
    let carriers: HashSet<_> = all_types
        .into_iter()
        .filter(|name| search.carriers.include(&GoType::named((*name).clone())))
        .collect();
    let typed = search.checkout.typed_units.iter().filter(|(unit, types)| {
        types.iter().any(|name| carriers.contains(name)) || enums::may_use_tables(search, *unit)
    });
    let mut visits: Vec<Visit<'p>> =
        typed.map(|(unit, _)| Visit { unit: *unit, parameters: Vec::new() }).collect();
    if search.schema.files().flat_map(|file| file.methods()).any(|method| search.holders.travel_in(method)) {
        for name in INTERCEPTOR_TYPES {
            visits.extend(search.checkout.units_with(name)?.into_iter().map(as_interceptor));
        }
    }
    Ok(visits)
}

/// The message is in each parameter of type `any`, also of the closures.
fn as_interceptor(unit: Unit<'_>) -> Visit<'_> {
    let mut groups: Vec<&Parameter> = Vec::new();
    if let Unit::Function(callable) = unit {
        groups.extend(&callable.function.signature.parameters);
    }
    Ancestry::walk(&roots(unit), &mut |at| {
        if let Some(ExprKind::Closure(closure)) = at.expr(0).map(|expr| &expr.kind) {
            groups.extend(&closure.signature.parameters);
        }
    });
    let is_message = |group: &&Parameter| {
        let ty: &str = unit.file().syntax.text(&group.ty.span);
        ["any", "interface{}"].contains(&ty) || ty.ends_with(".AnyRequest")
    };
    let names = groups.into_iter().filter(is_message).flat_map(|group| &group.names);
    Visit { unit, parameters: names.map(|name| (name.clone(), Hold::Untyped)).collect() }
}

impl<'p> Flow<'_, 'p> {
    fn visit(&mut self, Visit { unit, parameters }: &Visit<'p>) -> Result<()> {
        let search: &Search<'p> = self.search;
        let body = Body::new(search.checkout.program, *unit);
        let mut holding = Holding::new(&body, &search.carriers, parameters);
        let mut strings = Strings::new(search, &body);
        let mut calls: Vec<Ancestry<'p>> = Vec::new();
        Ancestry::walk(&roots(*unit), &mut |at| {
            at.stmt(0).into_iter().for_each(|statement| holding.pass(statement));
            let Some(expr) = at.expr(0) else { return };
            if matches!(expr.kind, ExprKind::Call { .. }) {
                calls.push(at.clone());
            }
            strings.has_lookups |= holding.of(expr) == Some(Hold::Names);
            self.found.extend(enums::named_at(search, &body, at));
            for path in masks::paths_in(search, &body, expr) {
                strings.resolved.push(path.literal.clone());
                self.found.extend(path.name.map(|name| body.found(&name, Way::Reference)));
            }
        });
        for at in &calls {
            self.call(&body, &holding, at, &mut strings)?;
        }
        self.found.extend(strings.that_spell_the_name());
        Ok(())
    }

    fn call(
        &mut self,
        body: &Body<'p>,
        holding: &Holding<'_, 'p>,
        at: &Ancestry<'p>,
        strings: &mut Strings<'_, 'p>,
    ) -> Result<()> {
        let Some(Expr { kind: ExprKind::Call { callee, arguments, .. }, span }) = at.expr(0) else {
            return Ok(());
        };
        let (receiver, name): (Option<Hold>, &Span) = match &callee.kind {
            ExprKind::Selector { operand, name } => (holding.of(operand), name),
            _ => (None, &callee.span),
        };
        let is_member: bool =
            matches!(self.search.target.element, Element::Field | Element::Oneof | Element::EnumValue);
        if receiver == Some(Hold::Names) && LOOKUPS.contains(&body.text(name)) {
            let is_written_out = arguments.iter().all(|argument| is_constant(body, argument));
            self.found.extend((is_member && !is_written_out).then(|| body.found(name, Way::Lookup)));
            return Ok(());
        }
        let given: Vec<(usize, Hold)> =
            arguments.iter().enumerate().filter_map(|(index, it)| Some((index, holding.of(it)?))).collect();
        if given.is_empty() {
            return Ok(());
        }
        let callees: Vec<Callable<'p>> = self.callees(body, holding, callee, &given)?;
        if !callees.is_empty() || body.typing.selection(callee).is_some() {
            callees.into_iter().for_each(|callable| self.enter(callable, holding, &given));
            return Ok(());
        }
        let holds = |wanted: &[Hold]| given.iter().any(|(_, hold)| wanted.contains(hold));
        if !holds(&[Hold::Typed, Hold::Untyped]) || body.is_for_people(at) {
            return Ok(());
        }
        let element: Element = self.search.target.element;
        let way: Option<Way> = match body.role_of(callee) {
            Some(Role::StructCodec) if self.has_own_json_tag() => None,
            Some(role) if spells_out(role, element) => Some(Way::Encoding),
            Some(Role::ProtoJson) if element == Element::Field => {
                self.found.extend(proto_names::for_call(self.search, body, callee)?);
                None
            }
            Some(Role::Any) if element == Element::Message => Some(Way::Any),
            Some(Role::Template) if element != Element::Message && !strings.include_a_template() => {
                Some(Way::Template)
            }
            Some(_) => None,
            None if matches!(body.typing.callee(callee), Some(Callee::Type | Callee::Builtin(_))) => None,
            // A library that is given the message and a mask picks the fields that a client names.
            None if element == Element::Field && arguments.iter().any(|it| masks::is_from_mask(body, it)) => {
                Some(Way::Lookup)
            }
            None => {
                strings.beside_the_message.push(span.clone());
                None
            }
        };
        self.found.extend(way.map(|way| body.found(name, way)));
        Ok(())
    }

    /// The functions of the checkout that `callee` may be.
    fn callees(
        &self,
        body: &Body<'p>,
        holding: &Holding<'_, 'p>,
        callee: &Expr,
        given: &[(usize, Hold)],
    ) -> Result<Vec<Callable<'p>>> {
        if let Some(Callee::Function(callable)) = body.typing.callee(callee) {
            return Ok(vec![*callable]);
        }
        let (Some(selection), ExprKind::Selector { operand, name }) =
            (body.typing.selection(callee), &callee.kind)
        else {
            return Ok(Vec::new());
        };
        match selection.member {
            Member::Method(callable) => Ok(vec![callable]),
            Member::InterfaceMethod if given.iter().any(|it| loses_type(holding, &selection.ty, *it)) => {
                let (name, interface): (&str, &GoType) = (body.text(name), body.typing.type_of(operand));
                let methods =
                    self.search.checkout.units_with(&format!(") {name}("))?.into_iter().filter_map(|unit| {
                        match unit {
                            Unit::Function(it) if it.file.syntax.text(&it.function.name) == name => Some(it),
                            _ => None,
                        }
                    });
                Ok(methods
                    .filter(|method| body.program.implements(*method, interface, &selection.ty))
                    .collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    fn enter(&mut self, callable: Callable<'p>, holding: &Holding<'_, 'p>, given: &[(usize, Hold)]) {
        let signature: GoType = self.search.checkout.program.signature(callable);
        let names: Vec<Option<&Span>> =
            tree::parameter_names(&callable.function.signature.parameters).collect();
        let unit = Unit::Function(callable);
        for &(index, hold) in given.iter().filter(|it| loses_type(holding, &signature, **it)) {
            // Further arguments go to a variadic parameter.
            let Some(Some(name)) = names.get(index).or(names.last()) else { continue };
            let hold: Hold = hold.max(Hold::Untyped);
            if self.entered.insert((unit.id(), name.start, hold)) {
                self.pending.push(Visit { unit, parameters: vec![((*name).clone(), hold)] });
            }
        }
    }

    /// gogo's `jsontag` gives `encoding/json` a name that stays.
    fn has_own_json_tag(&self) -> bool {
        subject::field_of(self.search.target)
            .is_some_and(|(_, field)| field.options.get("(gogoproto.jsontag)").is_some())
    }
}

/// Whether the type of the parameter does not show what it is given. Where it does, the function is a start.
fn loses_type(holding: &Holding<'_, '_>, function: &GoType, (index, hold): (usize, Hold)) -> bool {
    let GoType::Function(function) = function else { return false };
    let parameter: Option<&GoType> = function.parameters.get(index).or(function.parameters.last());
    hold == Hold::Names || parameter.is_some_and(|ty| holding.can_hold_anything(ty))
}

/// A literal or a package's constant, perhaps converted. [`Strings`] looks at its text.
fn is_constant(body: &Body<'_>, expr: &Expr) -> bool {
    match &expr.bare().kind {
        ExprKind::Literal => true,
        ExprKind::Call { arguments, .. } => matches!(&arguments[..], [inner] if is_constant(body, inner)),
        _ => matches!(body.package_value(expr), Some(Unit::Values(_, spec)) if spec.is_constant),
    }
}
