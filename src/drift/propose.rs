//! Chooses the pairs that `init` writes down, with the entries that make `lint` pass on them.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Area};
use super::comparison::{Basis, Carrier, Comparison};
use super::pair;
use super::shape::{Fit, Shape, Shapes};
use super::survey::{Aim, Subjects, Survey};
use super::transfer::MessageId;
use crate::golang::typed::{GoType, TypeName};
use crate::workspace::config::drift::Proposal;

pub struct Proposals {
    pub pairs: Vec<Proposal>,
    /// How many more `all_pairs` would give.
    pub left_out: usize,
    /// How many pairs have a loss with a witness. No entry for them reports it.
    pub faulty: usize,
}

/// A pair that the code shows, as it would be judged once it is configured.
struct Candidate<'a> {
    discovered: Comparison<'a>,
    configured: Comparison<'a>,
}

impl<'a> Analysis<'a> {
    /// The pairs that are converted both ways and need no `ignore`, or with `all_pairs` every one.
    pub fn propose(&self, all_pairs: bool) -> Result<Proposals> {
        let schemas = self.schemas(true)?;
        let tree = self.tree(&self.home(schemas, &[]))?;
        let reading = self.reading(schemas, &tree);
        // A proposal can do without a file that does not parse. `lint` reports it once a pair is there.
        let transfers = reading.trace_among(Area::all(&tree), &mut Vec::new())?.transfers;
        let survey = Survey::new(schemas, &reading.program, &transfers, Aim::Report);

        let by_name = pair::messages_by_name(schemas.messages());
        let mut found: Vec<Comparison<'a>> = survey.discovered(&tree)?;
        found.retain(|pair| !pair.is_rebuilt());
        found.retain(|pair| {
            let is_nameable =
                TypeName::parse(&pair.go.to_string()).is_some() && tree.knows_module_of(&pair.go.package);
            let rivals = by_name.get(pair.message.name.as_str()).map_or(&[][..], Vec::as_slice);
            let is_clear = rivals.iter().filter(|(_, message)| survey.converts(&pair.go, message)).count()
                == 1
                && (pair.is_schema_ours || rivals.len() == 1);
            is_nameable && is_clear && pair.conversions.iter().any(|conversion| conversion.is_whole)
        });
        reading.find_witnesses(&mut found, &transfers);
        let faulty =
            found.iter().filter(|pair| pair.witnesses.values().any(|witness| witness.is_proven())).count();

        let count = found.len();
        found.retain(|pair| all_pairs || pair.is_two_way());
        let mut candidates: Vec<Candidate<'a>> =
            found.into_iter().filter_map(|pair| Candidate::of(pair, &survey)).collect();
        // Leaving a pair out makes those that hold it need an `ignore`.
        loop {
            let written = candidates
                .iter()
                .map(|pair| (pair.configured.go.clone(), MessageId::of(pair.configured.message)));
            let written: FxHashSet<(TypeName, MessageId)> = written.collect();
            candidates.retain(|pair| all_pairs || pair.ignores(&written).is_empty());
            if candidates.len() >= written.len() {
                let pairs: Vec<Proposal> = candidates.iter().map(|pair| pair.proposal(&written)).collect();
                return Ok(Proposals {
                    left_out: if all_pairs { 0 } else { count - pairs.len() },
                    pairs,
                    faulty,
                });
            }
        }
    }
}

impl<'a> Candidate<'a> {
    /// `None` for a pair whose embedded struct is out of reach, which would only stop `lint`.
    fn of(discovered: Comparison<'a>, survey: &Survey<'_, 'a>) -> Option<Self> {
        let Comparison { go, file, message, .. } = &discovered;
        let shape = Shapes { program: survey.program, may_fetch: false }.of(&GoType::named(go.clone()));
        let Shape::Struct(_, fields) = shape.ok()? else { return None };
        let basis = Basis::Configured(None);
        let subjects = Subjects {
            go: go.clone(),
            fields: &fields,
            file,
            message,
            basis,
            renames: &[],
            admits: &|_| true,
        };
        Some(Self { configured: survey.compare(subjects).ok()?, discovered })
    }

    fn proposal(&self, written: &FxHashSet<(TypeName, MessageId)>) -> Proposal {
        let Comparison { go, message, go_fields, .. } = &self.configured;
        let renamed = go_fields.iter().filter(|go_field| go_field.carrier == Carrier::Copied);
        let rename = renamed
            .filter_map(|go_field| Some((go_field.go.name.to_string(), go_field.field?.name().to_owned())));
        Proposal {
            go_struct: go.to_string(),
            message: message.name.to_string(),
            rename: rename.collect(),
            ignore: self.ignores(written),
        }
    }

    /// The struct fields and fields that would have a finding, each with what the code does about it.
    fn ignores(&self, written: &FxHashSet<(TypeName, MessageId)>) -> BTreeMap<String, String> {
        let pair = &self.configured;
        let mut all: Vec<(&str, String)> = Vec::new();
        all.extend(
            pair.orphans().map(|field| (field.name(), "no conversion ties it to the struct".to_owned())),
        );
        all.extend(
            pair.misfits().map(|go_field| (&*go_field.go.name, "its field has another type".to_owned())),
        );
        for go_field in &pair.go_fields {
            if let Fit::Nested(name, _, _, message) = &go_field.fit
                && !name.clone().is_some_and(|name| written.contains(&(name, MessageId::of(message))))
            {
                all.push((&go_field.go.name, "its fields are not copied one by one".to_owned()));
            }
        }
        for gap in pair.gaps() {
            let go_field = &pair.go_fields[gap.go_field];
            let reason = match gap.conversion.map(|index| &pair.conversions[index].site.function) {
                Some(function) => format!("{function} does not copy it"),
                None if go_field.field.is_some() => "its units differ".to_owned(),
                None => "no conversion sends it".to_owned(),
            };
            let mark = if self.discovered.has_proven_loss(&go_field.go.name) {
                "FIXME: it is set and read, but "
            } else {
                ""
            };
            all.push((&go_field.go.name, format!("{mark}{reason}")));
        }
        all.into_iter().map(|(name, reason)| (name.to_owned(), reason)).collect()
    }
}
