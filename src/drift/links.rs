//! Sorts the flows of a transfer to the struct fields and fields of one comparison.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{ComparedField, Comparison};
use super::transfer::{Direction, Field, Flow, Owner, Role, Transfer, split};
use crate::base::names::folded;
use crate::schema::Message;

/// A flow between a struct field and a field, each given by its index.
pub(super) struct Link<'t> {
    pub go_field: usize,
    pub field: usize,
    pub flow: &'t Flow,
    /// It joins the two themselves, and not parts of them.
    pub is_flat: bool,
}

/// A transfer, and those of its flows that reach a struct field.
pub(super) struct Linked<'t> {
    pub transfer: &'t Transfer,
    pub links: Vec<Link<'t>>,
}

/// A comparison whose struct fields have their fields.
pub(super) struct Pairing<'j, 'a> {
    pub comparison: &'j Comparison<'a>,
    pub index: &'j Index,
    /// For each field, the struct field that it carries.
    pub carried: &'j [Option<usize>],
    /// Each struct field and field that some conversion of that direction copies between.
    pub copied: FxHashSet<(Direction, usize, usize)>,
}

/// Finds struct fields and fields by the steps that lead to them.
pub(super) struct Index {
    go_fields: FxHashMap<String, usize>,
    /// How many embedded structs lead to each struct field.
    depths: Vec<usize>,
    /// The struct fields that each embedded struct gives.
    promoted: FxHashMap<String, Vec<usize>>,
    fields: FxHashMap<String, usize>,
    /// By the folded name of each oneof.
    cases: FxHashMap<String, Vec<usize>>,
}

impl Index {
    pub fn new(go_fields: &[ComparedField<'_>], message: &Message) -> Self {
        let mut index = Self {
            go_fields: go_fields.iter().map(|go_field| go_field.go.name.to_string()).zip(0..).collect(),
            depths: go_fields.iter().map(|go_field| go_field.promoted_from.len()).collect(),
            promoted: FxHashMap::default(),
            fields: message.fields.iter().map(|field| field.name().to_owned()).zip(0..).collect(),
            cases: FxHashMap::default(),
        };
        for (position, go_field) in go_fields.iter().enumerate() {
            for embedded in &go_field.promoted_from {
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

    pub fn go_field_named(&self, name: &str) -> Option<usize> {
        self.go_fields.get(name).copied()
    }

    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.get(name).copied()
    }

    /// The struct field that `path` goes into, and whether it ends there.
    pub fn go_field(&self, path: &[Field]) -> Option<(usize, bool)> {
        let length = path.iter().take_while(|step| step.is_transparent).count() + 1;
        let mut steps = path.iter().take(length).enumerate();
        steps.find_map(|(position, step)| {
            // A field that is embedded deeper is hidden by the struct field, and is another.
            let go_field =
                self.go_field_named(&step.name).filter(|go_field| position <= self.depths[*go_field])?;
            // The fields of an embedded message are no parts of a struct field.
            let is_message = step.is_transparent
                && path.get(position + 1).is_some_and(|inner| matches!(inner.owner, Owner::Message(_)));
            (!is_message).then_some((go_field, position + 1 == path.len()))
        })
    }

    pub fn field(&self, path: &[Field]) -> Option<(usize, bool)> {
        let (step, rest) = split(path)?;
        Some((self.field_named(&step.name).filter(|_| !step.is_transparent)?, rest.is_empty()))
    }

    /// The struct field that `path` goes into, or all those of the embedded struct that it ends at.
    pub fn go_fields_under(&self, path: &[Field]) -> Vec<usize> {
        let promoted = || self.promoted.get(&*split(path)?.0.name).cloned();
        self.go_field(path).map(|(go_field, _)| vec![go_field]).or_else(promoted).unwrap_or_default()
    }

    /// The field that `path` goes into, or all those of the oneof that it ends at.
    pub fn fields_under(&self, path: &[Field]) -> Vec<usize> {
        let cases = || self.cases.get(&folded(&split(path)?.0.name)).cloned();
        self.field(path).map(|(field, _)| vec![field]).or_else(cases).unwrap_or_default()
    }

    pub fn link<'t>(&self, transfer: &'t Transfer) -> Linked<'t> {
        let link = |flow: &'t Flow| {
            let (go, proto) = transfer.direction.sides(&flow.target, &flow.source);
            let ((go_field, is_whole_go_field), (field, is_whole_field)) =
                (self.go_field(go)?, self.field(proto)?);
            Some(Link { go_field, field, flow, is_flat: is_whole_go_field && is_whole_field })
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
            certain.map(|link| (linked.direction(), link.go_field, link.field))
        });
        Self { comparison, index, carried, copied: copied.collect() }
    }

    /// Whether some conversion of that direction copies between the struct field and its own field.
    pub fn carries(&self, direction: Direction, go_field: usize) -> bool {
        let field =
            self.comparison.go_fields[go_field].field.and_then(|field| self.index.field_named(field.name()));
        field.is_some_and(|field| self.copied.contains(&(direction, go_field, field)))
    }

    /// Whether `link` joins a struct field with its own field.
    pub fn is_own(&self, link: &Link<'_>) -> bool {
        let field = &self.comparison.message.fields[link.field];
        self.carried[link.field] == Some(link.go_field)
            || self.comparison.go_fields[link.go_field].field.is_some_and(|own| own.number == field.number)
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
