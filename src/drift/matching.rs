//! Decides which field carries each struct field: by `rename`, then by name unless the copies say otherwise,
//! then by the copies alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Carrier, Comparison};
use super::links::{Index, Linked};
use super::shape::{Fit, Loss};
use super::transfer::{Direction, Role};
use crate::base::names::{self, folded};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::golang::go_name;
use crate::kubernetes::{self, Replacement};
use crate::schema::{Field, Schema};

/// A `rename` entry: a struct field, and its field.
pub(super) struct Rename {
    pub go_field: String,
    pub field: String,
    /// `None` in the preset.
    pub location: Option<Location>,
}

/// What the conversions copy between one struct field and one field.
#[derive(Clone, Copy, Default)]
struct Votes {
    to_proto: usize,
    to_go: usize,
    is_plain: bool,
}

pub(super) struct Matcher<'m, 'a> {
    comparison: &'m mut Comparison<'a>,
    index: &'m Index,
    /// For each field, the index of its peer, or its own.
    peers: Vec<usize>,
    /// By struct field and field.
    votes: BTreeMap<(usize, usize), Votes>,
    /// The struct field that each field carries.
    claims: FxHashMap<usize, usize>,
}

impl Votes {
    fn is_mutual(self) -> bool {
        self.to_proto > 0 && self.to_go > 0
    }
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub fn new(comparison: &'m mut Comparison<'a>, index: &'m Index, transfers: &[Linked<'_>]) -> Self {
        let (file, message) = (comparison.file, comparison.message);
        let peer = |(own, field): (usize, &Field)| {
            kubernetes::peer_of(file, message, field)
                .and_then(|peer| index.field_named(peer.name()))
                .unwrap_or(own)
        };
        let peers: Vec<usize> = message.fields.iter().enumerate().map(peer).collect();
        let mut votes: BTreeMap<(usize, usize), Votes> = BTreeMap::new();
        for linked in transfers {
            for link in linked.links.iter().filter(|link| link.is_certain()) {
                let votes = votes.entry((link.go_field, peers[link.field])).or_default();
                votes.is_plain |= link.is_plain_copy();
                match linked.direction() {
                    Direction::ToProto => votes.to_proto += 1,
                    Direction::ToGo => votes.to_go += 1,
                }
            }
        }
        Self { comparison, index, peers, votes, claims: FxHashMap::default() }
    }

    /// Returns, for each field, the index of the struct field that it carries. Each of `aliases` is a member of
    /// another struct, and the field that it is copied to or from.
    pub fn run(
        mut self,
        renames: &[Rename],
        aliases: &[(&str, &str)],
        transfers: &[Linked<'_>],
        schema: &'a Schema,
    ) -> Result<Vec<Option<usize>>> {
        for rename in renames {
            self.rename(rename)?;
        }
        self.match_names(schema);
        self.match_copies();
        for (go_field, field) in aliases {
            if let Some((go_field, field)) =
                self.index.go_field_named(go_field).zip(self.index.field_named(field))
            {
                self.claim(go_field, self.peers[field], Carrier::Namesake);
            }
        }
        let carried: Vec<Option<usize>> =
            self.peers.iter().map(|peer| self.claims.get(peer).copied()).collect();
        let Comparison { message, go_fields, used_fields, .. } = &mut *self.comparison;
        for ((index, field), go_field) in message.fields.iter().enumerate().zip(&carried) {
            let Some(go_field) = go_field.map(|go_field| &mut go_fields[go_field]) else { continue };
            used_fields.insert(field.number);
            if self.peers[index] != index {
                go_field.superseded.push(field);
            }
        }
        self.fit_types(transfers, &carried, schema);
        self.note_shared(transfers, &carried);
        Ok(carried)
    }

    fn claim(&mut self, go_field: usize, field: usize, carrier: Carrier) {
        let is_free = self.comparison.go_fields[go_field].field.is_none();
        if is_free && (carrier == Carrier::Renamed || !self.claims.contains_key(&field)) {
            self.claims.insert(field, go_field);
            self.comparison.go_fields[go_field].field = self.comparison.message.fields.get(field);
            self.comparison.go_fields[go_field].carrier = carrier;
        }
    }

    fn rename(&mut self, rename: &Rename) -> Result<(), Problem> {
        let message = self.comparison.message;
        let Some(field) = self.index.field_named(&rename.field) else {
            let question = names::did_you_mean(&rename.field, message.fields.iter().map(Field::name));
            let mut problem = Problem::new(format!("`{}` has no field `{}`", message.name, rename.field));
            problem.location = rename.location.clone();
            return Err(problem.help(question.unwrap_or_default()));
        };
        if let Some(go_field) = self.index.go_field_named(&rename.go_field) {
            self.claim(go_field, self.peers[field], Carrier::Renamed);
        }
        Ok(())
    }

    fn match_names(&mut self, schema: &Schema) {
        let namesakes: Vec<(usize, usize)> = self.namesakes();
        let named_go_fields: FxHashSet<usize> = namesakes.iter().map(|(go_field, _)| *go_field).collect();
        let named_fields: FxHashSet<usize> = namesakes.iter().map(|(_, field)| *field).collect();
        // The copies that take a struct field, or a field, away from its namesake to one that has none.
        let (mut go_field_goes, mut field_goes): (FxHashMap<usize, bool>, FxHashMap<usize, bool>) =
            Default::default();
        for (&(go_field, field), votes) in &self.votes {
            if !named_fields.contains(&field) {
                *go_field_goes.entry(go_field).or_default() |= votes.is_mutual();
            }
            if !named_go_fields.contains(&go_field) {
                *field_goes.entry(field).or_default() |= votes.is_mutual();
            }
        }
        for (go_field, field) in namesakes {
            let fit =
                self.comparison.go_fields[go_field].shape.fit(&self.comparison.message.fields[field], schema);
            let is_overruled = match (go_field_goes.get(&go_field), field_goes.get(&field)) {
                _ if self.votes.contains_key(&(go_field, field)) => false,
                (None, None) => false,
                (Some(_), Some(_)) => true,
                (Some(is_mutual), None) | (None, Some(is_mutual)) => {
                    *is_mutual || matches!(fit, Fit::No(Loss::Kind))
                }
            };
            if !is_overruled {
                self.claim(go_field, field, Carrier::Namesake);
            }
        }
    }

    /// Options and fields of one name, the best match first.
    fn namesakes(&self) -> Vec<(usize, usize)> {
        let Comparison { go_fields, message, .. } = &*self.comparison;
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, go_field) in go_fields.iter().enumerate() {
            by_name.entry(folded(&go_field.go.name)).or_default().push(index);
        }
        let mut found: Vec<(_, usize, usize)> = Vec::new();
        for (field, &peer) in message.fields.iter().zip(&self.peers) {
            for (rank, name) in names_of_go_field_for(field).into_iter().enumerate() {
                for &go_field in by_name.get(&name).into_iter().flatten() {
                    // `UserName` and `Username` fold alike, and each has its own field.
                    let is_spelled_otherwise = *go_fields[go_field].go.name != go_name(field.name());
                    found.push((
                        (message.fields[peer].is_deprecated(), rank, is_spelled_otherwise),
                        go_field,
                        peer,
                    ));
                }
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(_, go_field, field)| (go_field, field)).collect()
    }

    fn match_copies(&mut self) {
        let mut votes: Vec<((usize, usize), Votes)> =
            self.votes.iter().map(|(key, votes)| (*key, *votes)).collect();
        votes.sort_by_key(|(_, votes)| {
            Reverse((votes.is_mutual(), votes.is_plain, votes.to_proto, votes.to_go))
        });
        for ((go_field, field), _) in votes {
            self.claim(go_field, field, Carrier::Copied);
        }
    }

    /// A type that does not fit is translated if the code copies it, and never as it is.
    fn fit_types(&mut self, transfers: &[Linked<'_>], carried: &[Option<usize>], schema: &'a Schema) {
        let mut is_plain: FxHashMap<usize, bool> = FxHashMap::default();
        for link in transfers.iter().flat_map(|linked| &linked.links) {
            if carried[link.field] == Some(link.go_field) {
                *is_plain.entry(link.go_field).or_default() |= link.is_plain_copy();
            }
        }
        for (index, go_field) in self.comparison.go_fields.iter_mut().enumerate() {
            go_field.fit =
                match (go_field.field.map(|field| go_field.shape.fit(field, schema)), is_plain.get(&index)) {
                    (Some(Fit::No(_)), Some(false)) | (Some(Fit::No(Loss::Kind)), Some(true)) => {
                        Fit::Translated
                    }
                    (fit, _) => fit.unwrap_or(Fit::Unknown),
                };
        }
    }

    /// Marks the struct fields that go into another's field, as `Port` does in `Address: join(o.Host, o.Port)`.
    /// A plain `Low: o.High` may be a mistake, and does not count.
    fn note_shared(&mut self, transfers: &[Linked<'_>], carried: &[Option<usize>]) {
        let is_sent = transfers.iter().any(|linked| linked.direction() == Direction::ToProto);
        for linked in transfers {
            let own = linked.links.iter().filter(|link| carried[link.field] == Some(link.go_field));
            let filled_rightly: FxHashSet<usize> = own.map(|link| link.field).collect();
            for link in &linked.links {
                let is_meant = match linked.direction() {
                    Direction::ToProto => filled_rightly.contains(&link.field),
                    Direction::ToGo => !is_sent,
                };
                let go_field = &mut self.comparison.go_fields[link.go_field];
                let is_guard = link.flow.role == Role::Tested && go_field.shape.is_quantity();
                if go_field.field.is_none() && !is_guard && (is_meant || !link.is_plain_copy()) {
                    go_field.carrier = Carrier::Shared;
                }
            }
        }
    }
}

/// The folded names that the struct field of `field` may have: the field's own, then `WaitTime` for
/// `wait_duration` and `Pod` for `pod_bytes`, as peers are named.
pub(super) fn names_of_go_field_for(field: &Field) -> Vec<String> {
    let name = folded(field.name());
    let carriers = [Replacement::Timestamp, Replacement::Duration, Replacement::String, Replacement::Bytes];
    let is_of_type = |carrier: &Replacement| {
        carrier.type_name() == field.ty.name.as_str() || Replacement::of(&field.ty) == Some(*carrier)
    };
    let stem = carriers.into_iter().find(is_of_type).and_then(|carrier| name.strip_suffix(carrier.suffix()));
    let time_stem = name.strip_suffix("duration").or(name.strip_suffix("timestamp"));
    let others = [stem.map(str::to_owned), time_stem.map(|stem| format!("{stem}time"))];
    std::iter::once(name).chain(others.into_iter().flatten()).collect()
}
