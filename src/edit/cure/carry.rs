//! Adds the copy of an option to a conversion, in the style of the copies around it.

use std::collections::HashSet;

use super::field::{Element, Wire};
use super::helpers::Helper;
use super::setting::{Earlier, Setting};
use super::style::{Style, set_members};
use super::values::{Converter, Presence, TARGET, Value};
use super::{Cure, index_of};
use crate::base::paths;
use crate::base::source::Span;
use crate::drift::{Comparison, Conversion, Copying, Direction, GoOption, Shape};
use crate::edit::go::{Anchor, Body, Draft, Edit, Local};
use crate::edit::peers::Container;
use crate::golang::syntax::{ExprKind, StmtKind};
use crate::golang::typed::{Access, GoType, Program};
use crate::golang::{Api, GoField};

/// One cure for each of `wanted`: an option and its field.
pub fn carry(
    comparison: &Comparison<'_>,
    program: &Program<'_>,
    conversion: &Conversion,
    wanted: &[(&GoOption<'_>, Wire)],
) -> Vec<Cure> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let cures = Body::around(program, &conversion.site.location).map(|body| {
        let site = Site::new(&body, comparison, conversion);
        wanted
            .iter()
            .map(|(option, wire)| Cure::new(comparison, &wire.name, site.carry(option, wire)))
            .collect()
    });
    cures.unwrap_or_else(|| {
        wanted.iter().map(|_| Cure { lines: " a copy of it".to_owned(), fix: None }).collect()
    })
}

pub(super) struct Site<'b, 'f> {
    body: &'b Body<'f>,
    comparison: &'b Comparison<'b>,
    conversion: &'b Conversion,
    style: Style<'f>,
    has_getters: bool,
    /// Whether the message is a pointer that only getters read, which take nil.
    may_be_nil: bool,
    set_members: HashSet<&'f str>,
    /// The copies, in the order of the struct.
    by_option: Vec<&'b Copying>,
}

impl<'b, 'f> Site<'b, 'f> {
    pub fn new(body: &'b Body<'f>, comparison: &'b Comparison<'b>, conversion: &'b Conversion) -> Self {
        let (site, copies) = (&conversion.site, &conversion.copies);
        let style = Style::of(body, conversion);
        let source: &str = site.source.as_deref().unwrap_or_default();
        let (mut has_getters, mut has_fields, mut is_pointer) = (false, false, false);
        body.walk(&mut |at| {
            if let Some(ExprKind::Selector { operand, name }) = at.expr(0).map(|expr| &expr.kind)
                && let Some(member) =
                    body.typing.message_field(name).filter(|_| body.text(&operand.span) == source)
            {
                has_getters |= member.access == Access::Get;
                has_fields |= member.access == Access::Field;
                is_pointer |= matches!(body.underlying(operand), GoType::Pointer(_));
            }
        });
        let mut by_option: Vec<&Copying> = copies.iter().collect();
        by_option.sort_by_key(|copy| copy.option);
        Self {
            body,
            comparison,
            conversion,
            style,
            has_getters: has_getters || !has_fields,
            may_be_nil: is_pointer && !has_fields,
            set_members: set_members(body, conversion),
            by_option,
        }
    }

    fn carry(&self, option: &GoOption<'_>, wire: &Wire) -> Edit {
        let index: usize = index_of(self.comparison, option);
        // The copy of the option before it in the struct, else the last one.
        let copies = &self.conversion.copies;
        let earlier: Option<&Copying> =
            self.by_option[..self.by_option.partition_point(|copy| copy.option <= index)].last().copied();
        let neighbour: Option<&Span> = earlier.or(copies.last()).map(|copy| &copy.statement);
        let mut draft = Draft::new(self.body, self.style.anchor(self.body, neighbour));
        if earlier.is_some_and(|copy| copy.option == index) {
            draft.doubt("the old field is set, and `peer-unset` has the cure");
        }
        if let Some(obstacle) = self.obstacle(option) {
            draft.doubt(obstacle);
        }
        if self.conversion.direction == Direction::ToGo {
            let value: Value = self.received(&mut draft, option, wire);
            if !option.promoted_from.is_empty() && matches!(self.style, Style::Literal { .. }) {
                draft.doubt("it belongs in the literal of an embedded struct");
            }
            self.set(&mut draft, neighbour, &option.go.name, value, &self.is_set(option, wire));
            return draft.finish();
        }
        let is_new = earlier.is_none_or(|copy| copy.option != index);
        for wire in self.superseded(option).iter().filter(|_| is_new).chain([wire]) {
            let value: Value = self.sent(&mut draft, option, wire);
            self.set(&mut draft, neighbour, self.member(wire), value, &self.is_set(option, wire));
        }
        draft.finish()
    }

    fn obstacle(&self, option: &GoOption<'_>) -> Option<&'static str> {
        let (owner, written) = (GoType::named(self.comparison.go.clone()), option.go.written_type());
        let is_pointer = |embedded: &String| {
            self.body
                .program
                .select(&owner, embedded)
                .is_none_or(|selection| matches!(selection.ty, GoType::Pointer(_)))
        };
        if option.promoted_from.iter().any(is_pointer) {
            Some("it is in an embedded pointer, which may be nil")
        } else if written.contains("uintptr") {
            Some("an address means nothing to another program")
        } else if written.trim_start_matches('*').strip_prefix('[').is_some_and(|rest| !rest.starts_with(']'))
        {
            Some("an array needs a check of the length that arrives")
        } else {
            None
        }
    }

    /// The name by which the conversion sets the field.
    fn member<'w>(&self, wire: &'w Wire) -> &'w str {
        match &self.style {
            Style::Statements { has_setters: true, .. } => &wire.go.accessor,
            Style::Literal { place, .. }
                if place.expr(0).is_some_and(|literal| self.body.is_builder(literal)) =>
            {
                &wire.go.in_builder
            }
            _ => &wire.go.name,
        }
    }

    /// The REST-type fields that old clients and servers still use for `option`.
    fn superseded(&self, option: &GoOption<'_>) -> Vec<Wire> {
        let wires =
            option.superseded.iter().filter_map(|field| Wire::of(self.comparison, self.body.program, field));
        wires.filter(|wire| matches!(wire.element, Element::Rest(_))).collect()
    }

    fn converter<'a, 'd>(
        &'a self,
        draft: &'a mut Draft<'d, 'f>,
        option: &'a GoOption<'a>,
        wire: &Wire,
    ) -> Converter<'a, 'd, 'f> {
        let is_beside =
            paths::folder_of(option.go.location.path()) == paths::folder_of(&self.body.file.source.path);
        let one: &GoType = match &option.go.ty {
            GoType::List(element) | GoType::Map(_, element) if wire.container != Container::None => element,
            whole => whole,
        };
        let needs_helper = matches!(wire.element, Element::Enum | Element::Message);
        let helper = needs_helper
            .then(|| Helper::find(self.body, self.comparison, self.conversion, one, wire))
            .flatten();
        Converter {
            draft,
            option,
            own_package: is_beside.then_some(&*self.comparison.go.package),
            helper,
            presence: None,
        }
    }

    /// How the code writes the value that it converts.
    fn source(&self, draft: &mut Draft<'_, 'f>) -> &'b str {
        let source: Option<&str> = self.conversion.site.source.as_deref();
        let root: &str = source.and_then(|text| text.split(['.', '[']).next()).unwrap_or_default();
        let here: usize = match &self.style {
            Style::Literal { .. } => self.conversion.site.location.span.start,
            Style::Statements { .. } => draft.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.end),
        };
        let locals = &self.body.locals;
        if source.is_none() || (locals.called(root).next().is_some() && locals.visible(root, here).is_none())
        {
            draft.doubt("the value that is converted has no name here");
        }
        source.unwrap_or("from")
    }

    fn sent(&self, draft: &mut Draft<'_, 'f>, option: &GoOption<'_>, wire: &Wire) -> Value {
        let from = format!("{}.{}", self.source(draft), option.go.name);
        let has_setters = matches!(self.style, Style::Statements { has_setters: true, .. });
        let mut wire: Wire = wire.clone();
        wire.go.is_pointer &= !has_setters;
        let value: Option<Value> = self.converter(draft, option, &wire).sent(&from, &wire);
        value.unwrap_or_else(|| unconverted(draft, &from))
    }

    pub fn received(&self, draft: &mut Draft<'_, 'f>, option: &GoOption<'_>, wire: &Wire) -> Value {
        let (source, superseded) = (self.source(draft), self.superseded(option));
        let sources: Vec<(String, &Wire)> = [wire]
            .into_iter()
            .chain(&superseded)
            .map(|wire| (self.read(source, option, wire), wire))
            .collect();
        let presence: Option<Presence> = self.presence(source, wire);
        let value: Option<Value> =
            Converter { presence, ..self.converter(draft, option, wire) }.received(&sources);
        value.unwrap_or_else(|| unconverted(draft, &self.read(source, option, wire)))
    }

    /// The opaque API hides the field's pointer, and a nil message has none.
    fn presence(&self, source: &str, wire: &Wire) -> Option<Presence> {
        let GoField { name, getter, accessor, .. } = &wire.go;
        let test: String = match wire.api {
            Api::Hybrid | Api::Opaque => format!("{source}.Has{accessor}()"),
            Api::Open | Api::Gogo => {
                self.may_be_nil.then(|| format!("{source} != nil && {source}.{name} != nil"))?
            }
        };
        Some(Presence { test, value: format!("{source}.{}()", getter.as_ref()?) })
    }

    /// A getter turns nil into zero, so it is for an option that is no pointer, and for no other.
    fn read(&self, source: &str, option: &GoOption<'_>, wire: &Wire) -> String {
        let is_getter =
            if wire.go.is_pointer { !matches!(option.go.ty, GoType::Pointer(_)) } else { self.has_getters };
        match wire.go.getter.as_ref().filter(|_| is_getter) {
            Some(getter) => format!("{source}.{getter}()"),
            None => format!("{source}.{}", wire.go.name),
        }
    }

    /// The condition under which a conversion that merges takes the value.
    fn is_set(&self, option: &GoOption<'_>, wire: &Wire) -> String {
        let source: &str = self.conversion.site.source.as_deref().unwrap_or("from");
        let (value, is_pointer) = match self.conversion.direction {
            Direction::ToProto => {
                (format!("{source}.{}", option.go.name), matches!(option.go.ty, GoType::Pointer(_)))
            }
            Direction::ToGo if wire.go.is_pointer => {
                return self
                    .presence(source, wire)
                    .map_or_else(|| format!("{source}.{} != nil", wire.go.name), |it| it.test);
            }
            Direction::ToGo => {
                (self.read(source, option, wire), !matches!(wire.element, Element::Scalar(_) | Element::Enum))
            }
        };
        match option.shape {
            _ if wire.container != Container::None => format!("len({value}) > 0"),
            _ if is_pointer => format!("{value} != nil"),
            _ if self.conversion.direction == Direction::ToGo && wire.element == Element::Enum => {
                format!("{value} != 0")
            }
            Shape::Bool => value,
            Shape::Text { .. } | Shape::Bytes => format!("len({value}) > 0"),
            Shape::Time => format!("!{value}.IsZero()"),
            Shape::Kubernetes(_) | Shape::Struct(..) => String::new(),
            _ => format!("{value} != 0"),
        }
    }

    fn set(
        &self,
        draft: &mut Draft<'_, 'f>,
        neighbour: Option<&Span>,
        member: &str,
        value: Value,
        is_set: &str,
    ) {
        if self.set_members.contains(member) {
            draft.doubt("the conversion gives it another value");
        }
        match &self.style {
            Style::Literal { elements, .. } => {
                let index = neighbour
                    .map_or(0, |span| elements.partition_point(|element| element.span().end < span.end));
                let holder = neighbour.and_then(|span| {
                    elements.get(index).filter(|element| element.span().contains(&span.start))
                });
                let value: String = in_expression(draft, member, value);
                match holder.or(elements.last()).filter(|element| element.key.is_some()) {
                    Some(element) => draft.add_element(element, member, &value),
                    None => {
                        draft.doubt("the literal has no keys");
                        draft.explain(format!("{member}: {value},"));
                    }
                }
            }
            Style::Statements { variable, has_setters, is_merge, .. } => {
                let ends_function =
                    |anchor: &Anchor<'_>| matches!(anchor.statement.kind, StmtKind::Return(_));
                if self.conversion.site.variable.is_none() || draft.anchor.as_ref().is_none_or(ends_function)
                {
                    draft.doubt("the conversion has no one place for it");
                }
                let is_new = |local: &Local<'f>| self.body.is_made_here(local) || self.body.is_result(local);
                let start: usize = draft.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.end);
                let earlier = match self.body.locals.visible(variable, start) {
                    _ if *is_merge => Earlier::Kept { is_set },
                    Some(local) if is_new(local) => Earlier::Zero,
                    _ => Earlier::Replaced,
                };
                let code: String =
                    Setting { variable, member, has_setter: *has_setters, earlier }.code(draft, value);
                draft.follow(code);
            }
        }
    }
}

/// `value` as one expression, by way of a variable if it takes statements.
pub(super) fn in_expression(draft: &mut Draft<'_, '_>, member: &str, value: Value) -> String {
    match value {
        Value::Expression(value) => value,
        Value::Statements { ty, code } => {
            let name: String = draft.variable(&[member, &format!("{member}Value")]);
            draft.prepare_always(format!("var {name} {ty}\n{}", code.replace(TARGET, &name)));
            name
        }
    }
}

fn unconverted(draft: &mut Draft<'_, '_>, from: &str) -> Value {
    draft.doubt("the two types do not tell how to convert the value");
    Value::Expression(format!("/* convert */ {from}"))
}
