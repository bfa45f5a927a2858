//! What the conversions did at the base, as plain values that outlive its code.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

use super::reach::Reach;
use crate::drift::analysis::{Analysis, Traced};
use crate::drift::comparison::Comparison;
use crate::drift::conversion::{Conversion, EnumFault, Excuse, Outcome};
use crate::drift::schemas::Schemas;
use crate::drift::survey::{Aim, Candidate, Survey};
use crate::drift::transfer::Direction;
use crate::golang::typed::TypeName;
use crate::schema::{Field, FullName};
use crate::workspace::Base;

#[derive(Default)]
pub(super) struct Past {
    /// Every struct and message with a copy between them, be it too few to show a pair.
    pub pairs: Vec<PastPair>,
    pub enum_faults: Vec<EnumFault>,
    /// Why some files could not be read.
    pub problems: Vec<String>,
}

pub(super) struct PastPair {
    pub go: TypeName,
    pub message: FullName,
    pub is_shown: bool,
    pub go_fields: Vec<PastGoField>,
    /// Also those that are no struct fields, as they are unexported and were not copied.
    pub struct_fields: FxHashSet<Arc<str>>,
    pub message_fields: Vec<PastField>,
    pub conversions: Vec<PastConversion>,
}

pub(super) struct PastGoField {
    pub name: Arc<str>,
    pub field: Option<PastField>,
    pub has_unit_conflict: bool,
}

pub(super) struct PastField {
    pub name: String,
    pub number: i32,
    /// It carried nothing of the struct.
    pub is_unused: bool,
}

pub(super) struct PastConversion {
    pub direction: Direction,
    pub file: Utf8PathBuf,
    pub function: String,
    pub is_open: bool,
    /// It copied every field that both sides had.
    pub is_whole: bool,
    /// One for each struct field.
    pub fates: Vec<Fate>,
}

/// An [`Outcome`] without its excuse or its place.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Fate {
    Copied,
    Untraced,
    LeftOut,
    Crossed,
}

impl Past {
    /// `schemas` are those of `today`, and `idle` the files that convert nothing there. A base that cannot be
    /// read has no pairs, so that a change can mend it.
    pub fn of(
        today: &Analysis<'_>,
        schemas: Schemas<'_>,
        base: &Base,
        reach: &Reach,
        idle: FxHashSet<&Utf8Path>,
    ) -> Self {
        Self::read(today, schemas, base, reach, idle)
            .unwrap_or_else(|problem| Self { problems: vec![format!("{problem:#}")], ..Self::default() })
    }

    fn read(
        today: &Analysis<'_>,
        schemas: Schemas<'_>,
        base: &Base,
        reach: &Reach,
        idle: FxHashSet<&Utf8Path>,
    ) -> Result<Self> {
        let schema = if reach.is_only_go() { today.schema } else { base.schema() };
        let analysis = Analysis { workspace: &base.workspace, toolchain: today.toolchain, schema };
        let schemas: Schemas<'_> = if reach.is_only_go() { schemas } else { analysis.schemas(true)? };
        let tree = analysis.tree(&analysis.home(schemas, &[]))?;
        let reading = analysis.reading(schemas, &tree);
        let mut problems: Vec<anyhow::Error> = Vec::new();
        let Traced { files, transfers, .. } = reading.trace_among(reach.area(&tree, idle), &mut problems)?;

        let survey = Survey::new(schemas, &reading.program, &transfers, Aim::Report);
        let mut enums = reading.enums(&files);
        let (mut pairs, mut enum_faults): (Vec<PastPair>, Vec<EnumFault>) = Default::default();
        for candidate in survey.candidates(&tree)? {
            match survey.compare_by_caller(candidate.subjects(), &[]) {
                Ok(comparison) => {
                    enum_faults.extend(enums.faults(&comparison));
                    pairs.push(PastPair::of(&candidate, &comparison));
                }
                Err(problem) if candidate.is_shown => problems.push(problem),
                Err(_) => {}
            }
        }
        let problems = schema.problems.iter().chain(&problems).map(|problem| format!("{problem:#}"));
        Ok(Self { pairs, enum_faults, problems: problems.collect() })
    }
}

impl PastPair {
    fn of(candidate: &Candidate<'_, '_>, comparison: &Comparison<'_>) -> Self {
        let field = |field: &Field| PastField {
            name: field.name().to_owned(),
            number: field.number,
            is_unused: !comparison.used_fields.contains(&field.number),
        };
        let in_conflict: Vec<&str> =
            comparison.unit_conflicts().map(|(go_field, _)| &*go_field.go.name).collect();
        let go_fields = comparison.go_fields.iter().map(|go_field| PastGoField {
            name: Arc::clone(&go_field.go.name),
            field: go_field.field.map(field),
            has_unit_conflict: in_conflict.contains(&&*go_field.go.name),
        });
        let struct_fields =
            candidate.fields.fields.iter().chain(comparison.go_fields.iter().map(|it| &it.go));
        Self {
            go: comparison.go.clone(),
            message: comparison.message.name.clone(),
            is_shown: candidate.is_shown,
            go_fields: go_fields.collect(),
            struct_fields: struct_fields.map(|field| Arc::clone(&field.name)).collect(),
            message_fields: comparison.message.fields.iter().map(field).collect(),
            conversions: comparison.conversions.iter().map(|it| PastConversion::of(it, comparison)).collect(),
        }
    }

    /// The name of each struct field that had a message field, and the name of that.
    pub fn ties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.go_fields
            .iter()
            .filter_map(|go_field| Some((&*go_field.name, go_field.field.as_ref()?.name.as_str())))
    }
}

impl PastConversion {
    fn of(conversion: &Conversion, comparison: &Comparison<'_>) -> Self {
        let fates: Vec<Fate> = conversion.outcomes.iter().map(Fate::of).collect();
        let is_whole: bool = comparison.go_fields.iter().zip(&fates).all(|(go_field, fate)| {
            matches!(fate, Fate::Copied | Fate::Untraced) || !go_field.is_live_on_both_sides()
        });
        Self {
            direction: conversion.direction,
            file: conversion.site.location.path().to_owned(),
            function: conversion.site.function.clone(),
            is_open: conversion.is_open,
            is_whole,
            fates,
        }
    }
}

impl Fate {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Copied { .. } => Self::Copied,
            Outcome::Untraced => Self::Untraced,
            Outcome::Crossed(_) | Outcome::Excused(Excuse::Uncontradicted(_)) => Self::Crossed,
            Outcome::Unassigned | Outcome::Excused(_) => Self::LeftOut,
        }
    }
}
