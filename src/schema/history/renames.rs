//! The types and oneofs that have another name and the same members. No encoding carries their names, but an `Any`
//! has that of its message.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{History, Pairs, Revision, WireEnum, WireField, WireMessage};
use crate::schema::{EnumValue, FullName, ProtoFile, Side};

/// The old and the new name of the type of one field, request or response.
type Retyping<'a> = (&'a FullName, &'a FullName);

impl<'a> History<'a> {
    /// Pairs a type that is gone with a new one that stands in its place and has the names and numbers of its
    /// members. The rules then compare the two as they would any pair.
    pub fn follow_renamed_types(&mut self, old: &'a Revision<'a>, new: &'a Revision<'a>) {
        let [gone, come] = unpaired(&old.messages, &new.messages, &self.messages, |it| &it.name);
        let [gone_enums, come_enums] = unpaired(&old.enums, &new.enums, &self.enums, |it| &it.declared.name);
        let payloads = self.methods.iter().flat_map(|(old, new)| {
            [Side::Request, Side::Response]
                .map(|side| (&old.declared.payload(side).ty.name, &new.declared.payload(side).ty.name))
        });
        let mut pending: Vec<Retyping<'a>> = retypings(&self.fields).chain(payloads).collect();
        while let Some((before, after)) = pending.pop() {
            if before == after || self.is_renamed(before, after) {
                continue;
            }
            if let (Some(&old), Some(&new)) = (gone.get(before), come.get(after))
                && let Some(fields) = kept_fields(old, new)
            {
                pending.extend(retypings(&fields));
                self.fields.extend(fields);
                self.messages.push((old, new));
                self.renamed_messages.push((old, new));
                self.renames.insert((before, after));
            } else if let (Some(&old), Some(&new)) = (gone_enums.get(before), come_enums.get(after))
                && keeps_values(old, new)
            {
                self.enums.push((old, new));
                self.renames.insert((before, after));
            }
        }
        self.renamed_messages.extend(alike(unheld(old, &gone), unheld(new, &come)));
    }

    /// A oneof is renamed if, of the fields that both revisions have, another holds just those that it held.
    pub fn follow_renamed_oneofs(&mut self) {
        for &(old, new) in &self.messages {
            let fields = || old.fields.iter().filter_map(|field| Some((field, new.field(field.number)?)));
            for (field, now) in fields() {
                let is_renamed: bool =
                    field.oneof.zip(now.oneof).is_some_and(|(before, after)| before != after);
                if is_renamed
                    && fields().all(|(was, is)| (was.oneof == field.oneof) == (is.oneof == now.oneof))
                {
                    self.in_renamed_oneofs.insert(&field.declared.full_name);
                }
            }
        }
    }

    pub fn is_renamed(&self, old: &FullName, new: &FullName) -> bool {
        self.renames.contains(&(old, new))
    }
}

/// What only the old revision has, and what only the new one has.
fn unpaired<'a, T>(
    old: &'a [T],
    new: &'a [T],
    paired: &Pairs<'a, T>,
    name: fn(&T) -> &FullName,
) -> [FxHashMap<&'a FullName, &'a T>; 2] {
    let taken: FxHashSet<*const T> =
        paired.iter().flat_map(|&(old, new)| [old, new]).map(ptr::from_ref).collect();
    [old, new].map(|all| {
        all.iter().filter(|it| !taken.contains(&ptr::from_ref(*it))).map(|it| (name(it), it)).collect()
    })
}

fn retypings<'a>(fields: &Pairs<'a, WireField<'a>>) -> impl Iterator<Item = Retyping<'a>> {
    let types = fields.iter().map(|&(old, new)| (&*old.type_name, &*new.type_name));
    types.filter(|(before, after)| before != after)
}

/// `None` unless `new` has every field of `old`, under its number and its name.
fn kept_fields<'a>(old: &'a WireMessage<'a>, new: &'a WireMessage<'a>) -> Option<Pairs<'a, WireField<'a>>> {
    let kept = |field: &'a WireField<'a>| {
        Some((field, new.field(field.number).filter(|it| it.name() == field.name())?))
    };
    old.fields.iter().map(kept).collect()
}

fn keeps_values(old: &WireEnum<'_>, new: &WireEnum<'_>) -> bool {
    let is_kept = |value: &EnumValue| {
        new.values.get(&value.number).into_iter().flatten().any(|it| it.name == value.name)
    };
    old.declared.values.iter().all(is_kept)
}

/// Those of `messages` that no field and no RPC names, and so have no place by which to follow them.
fn unheld<'a>(
    revision: &Revision<'a>,
    messages: &FxHashMap<&FullName, &'a WireMessage<'a>>,
) -> Vec<&'a WireMessage<'a>> {
    if messages.is_empty() {
        return Vec::new();
    }
    let types = revision.schema.own_files().iter().flat_map(ProtoFile::types);
    let held: FxHashSet<&FullName> = types.map(|ty| &ty.name).collect();
    messages.values().copied().filter(|it| it.declared.is_some() && !held.contains(&*it.name)).collect()
}

/// Pairs the messages that alone have the same fields.
fn alike<'a>(old: Vec<&'a WireMessage<'a>>, new: Vec<&'a WireMessage<'a>>) -> Pairs<'a, WireMessage<'a>> {
    let mut by_fields: FxHashMap<Vec<(i32, &str)>, [Vec<&WireMessage<'_>>; 2]> = FxHashMap::default();
    for (side, messages) in [old, new].into_iter().enumerate() {
        for message in messages.into_iter().filter(|message| !message.fields.is_empty()) {
            let fields = message.fields.iter().map(|field| (field.number, field.name()));
            by_fields.entry(fields.collect()).or_default()[side].push(message);
        }
    }
    let alone = by_fields.into_values().filter(|sides| sides.iter().all(|messages| messages.len() == 1));
    alone.map(|[old, new]| (old[0], new[0])).collect()
}
