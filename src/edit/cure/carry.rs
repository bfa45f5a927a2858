//! Adds the copy of an option to a conversion, in the style of the copies around it.

use std::collections::HashSet;

use super::field::{Element, Wire};
use super::style::{Style, set_members};
use super::values::{Converter, TARGET, Value};
use super::{Cure, in_body, index_of};
use crate::base::paths;
use crate::base::source::Span;
use crate::drift::{Comparison, Conversion, Copying, Direction, GoOption, Shape};
use crate::edit::go::layout::block;
use crate::edit::go::{Anchor, Body, Draft, Edit, Timing};
use crate::edit::peers::Container;
use crate::golang::syntax::StmtKind;
use crate::golang::typed::GoType;

/// One cure for each of `wanted`: an option and its field.
pub fn carry(
    comparison: &Comparison<'_>,
    conversion: &Conversion,
    wanted: &[(&GoOption<'_>, Wire)],
) -> Vec<Cure> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let cures = in_body(&conversion.site.location, |body| {
        let site = Site::new(body, comparison, conversion);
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
    set_members: HashSet<&'f str>,
    /// The copies, in the order of the struct.
    by_option: Vec<&'b Copying>,
}

impl<'b, 'f> Site<'b, 'f> {
    pub fn new(body: &'b Body<'f>, comparison: &'b Comparison<'b>, conversion: &'b Conversion) -> Self {
        let (site, copies) = (&conversion.site, &conversion.copies);
        let style = Style::of(body, conversion);
        let source: &str = site.source.as_deref().unwrap_or_default();
        let count = |start: &str| copies.iter().filter(|copy| body.text(&copy.value).contains(start)).count();
        let has_getters = 2 * count(&format!("{source}.Get")) >= count(&format!("{source}."));
        let mut by_option: Vec<&Copying> = copies.iter().collect();
        by_option.sort_by_key(|copy| copy.option);
        Self {
            body,
            comparison,
            conversion,
            style,
            has_getters,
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
            self.set(&mut draft, neighbour, &wire.go_name(), value, &self.is_set(option, wire));
        }
        draft.finish()
    }

    /// The REST-type fields that old clients and servers still use for `option`.
    fn superseded(&self, option: &GoOption<'_>) -> Vec<Wire> {
        let wires = option.superseded.iter().map(|field| Wire::of(self.comparison, field));
        wires.filter(|wire| matches!(wire.element, Element::Rest(_))).collect()
    }

    fn converter<'a, 'd>(
        &'a self,
        draft: &'a mut Draft<'d, 'f>,
        option: &'a GoOption<'a>,
    ) -> Converter<'a, 'd, 'f> {
        let is_beside =
            paths::folder_of(option.go.location.path()) == paths::folder_of(&self.body.file.source.path);
        Converter { draft, option, own_package: is_beside.then_some(&*self.comparison.go.package) }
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
        if source.is_none() || (!locals.called(root).is_empty() && locals.visible(root, here).is_none()) {
            draft.doubt("the value that is converted has no name here");
        }
        source.unwrap_or("from")
    }

    fn sent(&self, draft: &mut Draft<'_, 'f>, option: &GoOption<'_>, wire: &Wire) -> Value {
        let from = format!("{}.{}", self.source(draft), option.go.name);
        let has_setters = matches!(self.style, Style::Statements { has_setters: true, .. });
        let wire = Wire { name: wire.name.clone(), is_pointer: wire.is_pointer && !has_setters, ..*wire };
        let value: Option<Value> = self.converter(draft, option).sent(&from, &wire);
        value.unwrap_or_else(|| unconverted(draft, &from))
    }

    pub fn received(&self, draft: &mut Draft<'_, 'f>, option: &GoOption<'_>, wire: &Wire) -> Value {
        let (source, superseded) = (self.source(draft), self.superseded(option));
        let sources: Vec<(String, &Wire)> = [wire]
            .into_iter()
            .chain(&superseded)
            .map(|wire| (self.read(source, option, wire), wire))
            .collect();
        let value: Option<Value> = self.converter(draft, option).received(&sources);
        value.unwrap_or_else(|| unconverted(draft, &self.read(source, option, wire)))
    }

    /// A getter turns nil into zero, so it is for an option that is no pointer, and for no other.
    fn read(&self, source: &str, option: &GoOption<'_>, wire: &Wire) -> String {
        let is_getter =
            if wire.is_pointer { !matches!(option.go.ty, GoType::Pointer(_)) } else { self.has_getters };
        if is_getter {
            format!("{source}.Get{}()", wire.go_name())
        } else {
            format!("{source}.{}", wire.go_name())
        }
    }

    /// The condition under which a conversion that merges takes the value.
    fn is_set(&self, option: &GoOption<'_>, wire: &Wire) -> String {
        let source: &str = self.conversion.site.source.as_deref().unwrap_or("from");
        let (value, is_pointer) = match self.conversion.direction {
            Direction::ToProto => {
                (format!("{source}.{}", option.go.name), matches!(option.go.ty, GoType::Pointer(_)))
            }
            Direction::ToGo if wire.is_pointer => (format!("{source}.{}", wire.go_name()), true),
            Direction::ToGo => (self.read(source, option, wire), !matches!(wire.element, Element::Scalar(_))),
        };
        match option.shape {
            _ if wire.container != Container::None => format!("len({value}) > 0"),
            _ if is_pointer => format!("{value} != nil"),
            Shape::Bool => value,
            Shape::Text { .. } | Shape::Bytes => format!("len({value}) > 0"),
            Shape::Time => format!("!{value}.IsZero()"),
            Shape::Kubernetes(_) => String::new(),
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
                let is_guarded = *is_merge && !is_set.is_empty() && matches!(value, Value::Expression(_));
                let code: String = match value {
                    value if *has_setters => {
                        format!("{variable}.Set{member}({})", in_expression(draft, member, value))
                    }
                    Value::Expression(value) => format!("{variable}.{member} = {value}"),
                    Value::Statements { code, .. } => code.replace(TARGET, &format!("{variable}.{member}")),
                };
                draft.follow(if is_guarded { block(&format!("if {is_set}"), &code) } else { code });
            }
        }
    }
}

/// `value` as one expression, by way of a variable if it takes statements.
pub(super) fn in_expression(draft: &mut Draft<'_, '_>, member: &str, value: Value) -> String {
    match value {
        Value::Expression(value) => value,
        Value::Statements { ty, code } => {
            if draft.anchor.as_ref().is_some_and(|anchor| anchor.timing != Timing::Once) {
                draft.doubt("its statement does not always evaluate it");
            }
            let name: String = draft.variable(&[member, &format!("{member}Value")]);
            draft.prepare(format!("var {name} {ty}\n{}", code.replace(TARGET, &name)));
            name
        }
    }
}

fn unconverted(draft: &mut Draft<'_, '_>, from: &str) -> Value {
    draft.doubt("the two types do not tell how to convert the value");
    Value::Expression(format!("/* convert */ {from}"))
}
