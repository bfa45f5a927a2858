//! Writes down the pairs that the code shows, for `init`, so that `lint` reports what `drift` did without them.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::comparison::{Basis, Carrier, Comparison};
use super::conversion::Outcome;
use super::pair;
use super::shape::{Fit, Shape, Shapes};
use super::survey::{Subjects, Survey};
use super::transfer::MessageId;
use crate::golang::typed::{GoType, TypeName};
use crate::schema::Schema;
use crate::toolchain::Toolchain;
use crate::workspace::config::drift::Proposal;
use crate::workspace::{GoTree, Tests, Workspace};

pub fn propose(workspace: &Workspace, schema: &Schema, toolchain: &Toolchain) -> Result<Vec<Proposal>> {
    let Some(first) = schema.files().next() else { return Ok(Vec::new()) };
    let tree = GoTree::new(workspace, first.path(), toolchain, Tests::Excluded)?;
    let program = tree.program(schema);
    let analysis = Analysis { workspace, toolchain, schema };
    // A proposal can do without a file that does not parse. `lint` reports it once a pair is there.
    let transfers = analysis.trace(&tree, &program, None, &mut Vec::new())?;
    let survey = Survey::new(schema, &program, &transfers);

    let by_name = pair::messages_by_name(schema);
    let mut found: Vec<Comparison<'_>> = survey.discovered()?;
    found.retain(|pair| {
        let is_nameable =
            TypeName::parse(&pair.go.to_string()).is_some() && tree.knows_module_of(&pair.go.package);
        let rivals = by_name.get(pair.message.name.as_str()).into_iter().flatten();
        let is_clear = rivals.filter(|(_, message)| survey.converts(&pair.go, message)).count() == 1;
        is_nameable && is_clear && pair.conversions.iter().any(|conversion| conversion.is_whole)
    });
    let pairs: FxHashSet<(&TypeName, MessageId)> =
        found.iter().map(|pair| (&pair.go, MessageId::of(pair.message))).collect();

    let mut proposals: Vec<Proposal> = Vec::new();
    for discovered in &found {
        let Comparison { go, file, message, .. } = discovered;
        let shape = Shapes { program: &program, may_fetch: false }.of(&GoType::named(go.clone()))?;
        let Shape::Struct(_, fields) = shape else { continue };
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
        // A pair whose embedded struct is out of reach would only stop `lint`.
        if let Ok(configured) = survey.compare(subjects) {
            proposals.push(proposal(discovered, &configured, &pairs));
        }
    }
    Ok(proposals)
}

/// A configured pair is held to more than a discovered one, and `ignore` takes up the difference.
fn proposal(
    discovered: &Comparison<'_>,
    configured: &Comparison<'_>,
    pairs: &FxHashSet<(&TypeName, MessageId)>,
) -> Proposal {
    let mut ignore = complaints(configured);
    for option in &configured.options {
        if let Fit::Nested(name, _, _, message) = &option.fit
            && !name.as_ref().is_some_and(|name| pairs.contains(&(name, MessageId::of(message))))
        {
            ignore.insert(option.go.name.to_string(), "its fields are not copied one by one".to_owned());
        }
    }
    for name in complaints(discovered).keys().filter(|name| !discovered.debatable.contains(*name)) {
        ignore.remove(name);
    }
    let renamed = configured.options.iter().filter(|option| option.carrier == Carrier::Copied);
    let rename =
        renamed.filter_map(|option| Some((option.go.name.to_string(), option.field?.name().to_owned())));
    Proposal {
        go_struct: configured.go.to_string(),
        message: configured.message.name.to_string(),
        rename: rename.collect(),
        ignore,
    }
}

/// The options and fields that would have a finding, each with what the code does about it.
fn complaints(comparison: &Comparison<'_>) -> BTreeMap<String, String> {
    let mut all: Vec<(&str, String)> = Vec::new();
    all.extend(comparison.missing().map(|option| (&*option.go.name, "no conversion sends it".to_owned())));
    all.extend(
        comparison.orphans().map(|field| (field.name(), "no conversion ties it to the struct".to_owned())),
    );
    all.extend(
        comparison.misfits().map(|option| (&*option.go.name, "its field has another type".to_owned())),
    );
    all.extend(
        comparison.unit_conflicts().map(|(option, _)| (&*option.go.name, "its units differ".to_owned())),
    );
    for (conversion, option, outcome) in comparison.outcomes() {
        let is_live = option.field.is_some_and(|field| !field.is_deprecated());
        if matches!(outcome, Outcome::Crossed(_)) || (is_live && matches!(outcome, Outcome::Unassigned)) {
            all.push((&option.go.name, format!("{} does not copy it", conversion.site.function)));
        }
    }
    all.into_iter().map(|(name, reason)| (name.to_owned(), reason)).collect()
}
