//! Sorts the flows of a transfer to the options and fields of one comparison.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Comparison, GoOption};
use super::transfer::{Direction, Flow, Owner, Role, Step, Transfer, split};
use crate::base::names::folded;
use crate::schema::Message;

/// A flow between an option and a field, each given by its index.
pub(super) struct Link<'t> {
    pub option: usize,
    pub field: usize,
    pub flow: &'t Flow,
    /// It joins the two themselves, and not parts of them.
    pub is_flat: bool,
}

/// A transfer, and those of its flows that reach an option.
pub(super) struct Linked<'t> {
    pub transfer: &'t Transfer,
    pub links: Vec<Link<'t>>,
}

/// A comparison whose options have their fields.
pub(super) struct Pairing<'j, 'a> {
    pub comparison: &'j Comparison<'a>,
    pub index: &'j Index,
    /// For each field, the option that it carries.
    pub carried: &'j [Option<usize>],
    /// Each option and field that some conversion of that direction copies between.
    pub copied: FxHashSet<(Direction, usize, usize)>,
}

/// Finds options and fields by the steps that lead to them.
pub(super) struct Index {
    options: FxHashMap<String, usize>,
    /// How many embedded structs lead to each option.
    depths: Vec<usize>,
    /// The options that each embedded struct gives.
    promoted: FxHashMap<String, Vec<usize>>,
    fields: FxHashMap<String, usize>,
    /// By the folded name of each oneof.
    cases: FxHashMap<String, Vec<usize>>,
}

impl Index {
    pub fn new(options: &[GoOption<'_>], message: &Message) -> Self {
        let mut index = Self {
            options: options.iter().map(|option| option.go.name.to_string()).zip(0..).collect(),
            depths: options.iter().map(|option| option.promoted_from.len()).collect(),
            promoted: FxHashMap::default(),
            fields: message.fields.iter().map(|field| field.name().to_owned()).zip(0..).collect(),
            cases: FxHashMap::default(),
        };
        for (position, option) in options.iter().enumerate() {
            for embedded in &option.promoted_from {
                index.promoted.entry(embedded.clone()).or_default().push(position);
            }
        }
        for (position, field) in message.fields.iter().enumerate() {
            if let Some(oneof) = message.oneof_of(field) {
                index.cases.entry(folded(&oneof.name)).or_default().push(position);
            }
        }
        index
    }

    pub fn option_named(&self, name: &str) -> Option<usize> {
        self.options.get(name).copied()
    }

    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.get(name).copied()
    }

    /// The option that `path` goes into, and whether it ends there.
    pub fn option(&self, path: &[Step]) -> Option<(usize, bool)> {
        let length = path.iter().take_while(|step| step.is_transparent).count() + 1;
        let mut steps = path.iter().take(length).enumerate();
        steps.find_map(|(position, step)| {
            // A field that is embedded deeper is hidden by the option, and is another.
            let option = self.option_named(&step.name).filter(|option| position <= self.depths[*option])?;
            // The fields of an embedded message are no parts of an option.
            let is_message = step.is_transparent
                && path.get(position + 1).is_some_and(|inner| matches!(inner.owner, Owner::Message(_)));
            (!is_message).then_some((option, position + 1 == path.len()))
        })
    }

    pub fn field(&self, path: &[Step]) -> Option<(usize, bool)> {
        let (step, rest) = split(path)?;
        Some((self.field_named(&step.name).filter(|_| !step.is_transparent)?, rest.is_empty()))
    }

    /// The option that `path` goes into, or all those of the embedded struct that it ends at.
    pub fn options_under(&self, path: &[Step]) -> Vec<usize> {
        let promoted = || self.promoted.get(&*split(path)?.0.name).cloned();
        self.option(path).map(|(option, _)| vec![option]).or_else(promoted).unwrap_or_default()
    }

    /// The field that `path` goes into, or all those of the oneof that it ends at.
    pub fn fields_under(&self, path: &[Step]) -> Vec<usize> {
        let cases = || self.cases.get(&folded(&split(path)?.0.name)).cloned();
        self.field(path).map(|(field, _)| vec![field]).or_else(cases).unwrap_or_default()
    }

    pub fn link<'t>(&self, transfer: &'t Transfer) -> Linked<'t> {
        let link = |flow: &'t Flow| {
            let (go, proto) = transfer.direction.sides(&flow.target, &flow.source);
            let ((option, is_whole_option), (field, is_whole_field)) = (self.option(go)?, self.field(proto)?);
            Some(Link { option, field, flow, is_flat: is_whole_option && is_whole_field })
        };
        Linked { transfer, links: transfer.flows.iter().filter_map(link).collect() }
    }
}

impl<'j, 'a> Pairing<'j, 'a> {
    pub fn new(
        comparison: &'j Comparison<'a>,
        index: &'j Index,
        carried: &'j [Option<usize>],
        transfers: &[Linked<'_>],
    ) -> Self {
        let copied = transfers.iter().flat_map(|linked| {
            let certain = linked.links.iter().filter(|link| link.is_certain());
            certain.map(|link| (linked.direction(), link.option, link.field))
        });
        Self { comparison, index, carried, copied: copied.collect() }
    }

    /// Whether some conversion of that direction copies between the option and its own field.
    pub fn carries(&self, direction: Direction, option: usize) -> bool {
        let field =
            self.comparison.options[option].field.and_then(|field| self.index.field_named(field.name()));
        field.is_some_and(|field| self.copied.contains(&(direction, option, field)))
    }

    /// Whether `link` joins an option with its own field.
    pub fn is_own(&self, link: &Link<'_>) -> bool {
        let field = &self.comparison.message.fields[link.field];
        self.carried[link.field] == Some(link.option)
            || self.comparison.options[link.option].field.is_some_and(|own| own.number == field.number)
    }
}

impl Link<'_> {
    /// Whether the value is seen to arrive, if only as a choice among constants.
    pub fn is_certain(&self) -> bool {
        self.flow.role <= Role::Chooses
    }

    pub fn is_plain_copy(&self) -> bool {
        self.is_flat && self.flow.role == Role::Same
    }
}

impl Linked<'_> {
    pub fn direction(&self) -> Direction {
        self.transfer.direction
    }
}
