//! Adds the copy of a struct field to a conversion, in the style of the copies around it.

use std::collections::HashSet;

use super::choice::{Way, choose};
use super::form::Form;
use super::helpers::getter_of;
use super::nested::{self, Function};
use super::passage::Passage;
use super::setting::{Earlier, Setting};
use super::source::{self, MessageValue};
use super::style::{Style, set_members};
use super::types::StructMember;
use super::values::{Converter, Value};
use super::ways::Ways;
use super::wire::{Element, Wire};
use super::{Cure, index_of};
use crate::base::source::Span;
use crate::drift::{ComparedField, Comparison, Conversion, Copying, Direction, Shape};
use crate::edit::go::{Anchor, Body, Draft, Edit, Model};
use crate::edit::peers::Container;
use crate::golang::ir::Selector;
use crate::golang::syntax::StmtKind;
use crate::golang::typed::{Access, GoType, Program};

const NO_PLACE: &str = "the conversion has no one place for it";

/// One cure for each of `wanted`: a struct field and its field.
pub fn carry(
    comparison: &Comparison<'_>,
    program: &Program<'_>,
    conversion: &Conversion,
    wanted: &[(&ComparedField<'_>, Wire)],
) -> Vec<Cure> {
    if wanted.is_empty() {
        return Vec::new();
    }
    carry_by(&Ways::new(comparison, &Model::new(program)), conversion, wanted)
}

pub(super) fn carry_by(
    ways: &Ways<'_>,
    conversion: &Conversion,
    wanted: &[(&ComparedField<'_>, Wire)],
) -> Vec<Cure> {
    let site: Option<Site<'_, '_>> = ways.body(conversion).map(|body| Site::new(ways, body, conversion));
    let cure = |(go_field, wire): &(&ComparedField<'_>, Wire)| {
        let site = site.as_ref().ok_or("its function could not be read")?;
        let (edit, functions) = site.carry(go_field, wire)?;
        Ok(Cure::new(ways.comparison, site.body, &wire.name, edit, functions))
    };
    wanted.iter().map(|wanted| cure(wanted).unwrap_or_else(Cure::by_hand)).collect()
}

pub(super) struct Site<'b, 'f> {
    body: &'b Body<'f>,
    ways: &'b Ways<'f>,
    conversion: &'b Conversion,
    style: Style<'f>,
    /// How the code writes the value that it converts. Empty if that has no name.
    source: &'b str,
    /// The same, if it converts to the struct.
    message: MessageValue<'b>,
    set_members: HashSet<&'f str>,
    /// The copies, in the order of the struct.
    by_go_field: Vec<&'b Copying>,
}

impl<'b, 'f> Site<'b, 'f> {
    pub fn new(ways: &'b Ways<'f>, body: &'b Body<'f>, conversion: &'b Conversion) -> Self {
        let style = Style::of(body, conversion);
        let source: &str = source::name_of(body, ways.comparison, conversion).unwrap_or_default();
        let (mut has_getters, mut has_fields, mut is_pointer) = (false, false, false);
        for Selector { operand, name } in body.code.field_accesses().map(|mention| mention.selector) {
            if let Some(member) = body.typing.message_field(name).filter(|_| body.text(operand) == source) {
                has_getters |= member.access == Access::Get;
                has_fields |= member.access == Access::Field;
                is_pointer |=
                    matches!(body.program.underlying(body.typing.type_at(operand)), GoType::Pointer(_));
            }
        }
        let mut by_go_field: Vec<&Copying> = conversion.copies.iter().collect();
        by_go_field.sort_by_key(|copy| copy.go_field);
        Self {
            body,
            ways,
            conversion,
            style,
            source,
            message: MessageValue {
                name: source,
                has_getters: has_getters || !has_fields,
                may_be_nil: is_pointer && !has_fields,
            },
            set_members: set_members(body, conversion),
            by_go_field,
        }
    }

    /// The copy, and the new functions that it calls. The error is why there is none, to follow "as".
    fn carry(&self, go_field: &ComparedField<'_>, wire: &Wire) -> Result<(Edit, Vec<Function>), String> {
        let index: usize = index_of(self.ways.comparison, go_field);
        // The copy of the struct field before it in the struct, else the last one.
        let copies = &self.conversion.copies;
        let earlier: Option<&Copying> = self.by_go_field
            [..self.by_go_field.partition_point(|copy| copy.go_field <= index)]
            .last()
            .copied();
        let neighbour: Option<&Span> = earlier.or(copies.last()).map(|copy| &copy.statement);
        let has_copy: bool = earlier.is_some_and(|copy| copy.go_field == index);
        if has_copy && go_field.superseded.is_empty() {
            return Err("the copy that it has is not always made".to_owned());
        }
        if has_copy && !self.ways.reading(self.conversion, index).is_plain {
            return Err("the old field does not get the value as it is".to_owned());
        }
        if let Some(obstacle) = self.obstacle(go_field) {
            return Err(obstacle.to_owned());
        }
        let (form, functions) = self.form(go_field, wire)?;
        let mut draft = Draft::new(self.body, self.style.anchor(self.body, copies, neighbour));
        if self.conversion.direction == Direction::ToGo {
            let value: Value = self.received(&mut draft, go_field, wire, form.as_ref())?;
            self.set(&mut draft, neighbour, &go_field.go.name, value, &self.is_set(go_field, wire));
            return Ok((draft.finish(), functions));
        }
        let older: Vec<Wire> = if has_copy { Vec::new() } else { self.superseded(go_field) };
        for (wire, form) in older.iter().map(|old| (old, None)).chain([(wire, form.as_ref())]) {
            let value: Value = self.sent(&mut draft, go_field, wire, form)?;
            self.set(&mut draft, neighbour, self.member(wire), value, &self.is_set(go_field, wire));
        }
        Ok((draft.finish(), functions))
    }

    /// How to convert `go_field` here, unless the types tell, and the new functions that this takes.
    pub fn form(
        &self,
        go_field: &ComparedField<'_>,
        wire: &Wire,
    ) -> Result<(Option<Form>, Vec<Function>), String> {
        let index: Option<usize> = Some(index_of(self.ways.comparison, go_field));
        let passage =
            Passage { conversion: self.conversion, member: StructMember::of(go_field), wire, index };
        Ok(match choose(self.ways, self.body, passage)? {
            Way::Plain => (None, Vec::new()),
            Way::Form(form) => (Some(form), Vec::new()),
            Way::NewFunction(name) => (
                Some(nested::call(self.body, passage, &name)?),
                nested::functions(self.ways, self.body, passage, name)?,
            ),
        })
    }

    fn obstacle(&self, go_field: &ComparedField<'_>) -> Option<&'static str> {
        let go = &self.ways.comparison.go;
        let owner = GoType::named(go.clone());
        let is_pointer = |embedded: &String| {
            self.body
                .program
                .select(&owner, embedded)
                .is_none_or(|selection| matches!(selection.ty, GoType::Pointer(_)))
        };
        let is_outer_literal: bool = match (&self.style, go_field.promoted_from.last()) {
            (Style::Literal { place, .. }, Some(embedded))
                if self.conversion.direction == Direction::ToGo =>
            {
                let built = place.expr(0).and_then(|literal| self.body.typing.type_of(literal).name());
                built.is_none_or(|name| *name.name != **embedded)
            }
            _ => false,
        };
        if go_field.promoted_from.iter().any(is_pointer) {
            Some("it is in an embedded pointer, which may be nil")
        } else if is_outer_literal {
            Some("it belongs in the literal of an embedded struct")
        } else if self.selector(go_field).is_none() {
            Some("it is not exported")
        } else {
            None
        }
    }

    /// How the conversion names `go_field`. Another package can read a field that is not exported by its getter.
    fn selector(&self, go_field: &ComparedField<'_>) -> Option<String> {
        let (go, name) = (&self.ways.comparison.go, &*go_field.go.name);
        if go_field.go.is_exported() || go.package == self.body.home.package {
            return Some(name.to_owned());
        }
        let getter = getter_of(self.ways.model, go, name)?;
        (self.conversion.direction == Direction::ToProto).then(|| format!("{getter}()"))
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

    /// The REST-type fields that old clients and servers still use for `go_field`.
    fn superseded(&self, go_field: &ComparedField<'_>) -> Vec<Wire> {
        let wires = go_field
            .superseded
            .iter()
            .filter_map(|field| Wire::of(self.ways.comparison, self.body.program, field));
        wires.filter(|wire| matches!(wire.element, Element::Rest(_))).collect()
    }

    /// The value that is converted, if it can be named where the copy goes.
    fn visible_source(&self, draft: &Draft<'_, 'f>) -> Result<&'b str, String> {
        let here: usize = match &self.style {
            Style::Literal { .. } => self.conversion.site.location.span.start,
            Style::Statements { .. } => draft.anchor.as_ref().ok_or(NO_PLACE)?.statement.span.end,
        };
        let (root, locals) = (source::root_of(self.source), &self.body.locals);
        let is_hidden: bool = locals.called(root).next().is_some() && locals.visible(root, here).is_none();
        if root.is_empty() || is_hidden {
            return Err("the value that is converted has no name here".to_owned());
        }
        Ok(self.source)
    }

    fn sent(
        &self,
        draft: &mut Draft<'_, 'f>,
        go_field: &ComparedField<'_>,
        wire: &Wire,
        form: Option<&Form>,
    ) -> Result<Value, String> {
        let (from, member) = (
            format!("{}.{}", self.visible_source(draft)?, self.selector(go_field).unwrap_or_default()),
            StructMember::of(go_field),
        );
        let mut wire: Wire = wire.clone();
        wire.go.is_pointer &= !matches!(self.style, Style::Statements { has_setters: true, .. });
        let value: Option<Value> = Converter { draft, member, wire: &wire, form, presence: None }.sent(&from);
        value.ok_or_else(|| member.unconverted())
    }

    pub fn received(
        &self,
        draft: &mut Draft<'_, 'f>,
        go_field: &ComparedField<'_>,
        wire: &Wire,
        form: Option<&Form>,
    ) -> Result<Value, String> {
        self.visible_source(draft)?;
        self.message.received(draft, StructMember::of(go_field), wire, form, &self.superseded(go_field))
    }

    /// The condition under which a conversion that merges takes the value.
    fn is_set(&self, go_field: &ComparedField<'_>, wire: &Wire) -> String {
        let source: &str = self.source;
        let (value, is_pointer) = match self.conversion.direction {
            Direction::ToProto => (
                format!("{source}.{}", self.selector(go_field).unwrap_or_default()),
                matches!(go_field.go.ty, GoType::Pointer(_)),
            ),
            Direction::ToGo if wire.go.is_pointer => {
                return self
                    .message
                    .presence(wire)
                    .map_or_else(|| format!("{source}.{} != nil", wire.go.name), |it| it.test);
            }
            Direction::ToGo => (
                self.message.read(StructMember::of(go_field), wire),
                !matches!(wire.element, Element::Scalar(_) | Element::Enum),
            ),
        };
        match go_field.shape {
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
                    None => draft.doubt("the literal has no keys"),
                }
            }
            Style::Statements { variable, has_setters, is_merge, .. } => {
                let ends_function =
                    |anchor: &Anchor<'_>| matches!(anchor.statement.kind, StmtKind::Return(_));
                if self.conversion.site.variable.is_none() || draft.anchor.as_ref().is_none_or(ends_function)
                {
                    draft.doubt(NO_PLACE);
                }
                let code = self.body.code;
                let start: usize = draft.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.end);
                let earlier = match self.body.locals.visible(variable, start).and_then(|local| local.variable)
                {
                    _ if *is_merge => Earlier::Kept { is_set },
                    Some(target)
                        if (code.is_made_here(target) && !code.is_reassigned(target))
                            || code.is_result(target) =>
                    {
                        Earlier::Zero
                    }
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
    let (code, value) = value.into_parts(draft, member);
    if let Some(code) = code {
        draft.prepare_always(code);
    }
    value
}
