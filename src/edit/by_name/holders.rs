//! The messages in which a declaration travels.

use std::collections::{HashMap, HashSet};

use crate::edit::subject;
use crate::schema::{Declaration, Element, FullName, Method, Schema};

/// The full names of some messages and enums.
pub struct Holders(HashSet<String>);

impl Holders {
    /// For a member, its message or enum and every message that holds one, at any depth. A type's name only
    /// shows where it travels alone, so that has itself and the types declared in it.
    pub fn of(schema: &Schema, target: &Declaration<'_>) -> Self {
        if !matches!(target.element, Element::Field | Element::Oneof | Element::EnumValue) {
            let name: FullName = subject::full_name(target);
            let inner = target.file.messages.iter().filter(|it| it.name.within(name.as_str()).is_some());
            return Self(inner.map(|it| it.name.to_string()).chain([name.to_string()]).collect());
        }
        let mut holders_by_type: HashMap<&str, Vec<&str>> = HashMap::new();
        for (_, message) in schema.messages() {
            for field in &message.fields {
                holders_by_type.entry(field.ty.name.as_str()).or_default().push(message.name.as_str());
            }
        }
        let (mut found, mut pending): (HashSet<String>, Vec<&str>) = (HashSet::new(), vec![target.owner]);
        while let Some(name) = pending.pop() {
            if found.insert(name.to_owned()) {
                pending.extend(holders_by_type.get(name).into_iter().flatten());
            }
        }
        Self(found)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn travel_in(&self, method: &Method) -> bool {
        [&method.request, &method.response].iter().any(|payload| self.contains(payload.ty.name.as_str()))
    }
}
