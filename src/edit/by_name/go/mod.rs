//! Where Go goes by a name.

mod calls;
mod carriers;
mod enums;
#[cfg(test)]
mod examples;
mod flow;
mod full_names;
mod holds;
mod interfaces;
mod masks;
mod proto_names;
mod strings;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use self::carriers::Carriers;
use self::masks::Masks;
use super::holders::Holders;
use super::{NameUse, Reason};
use crate::base::source::{Source, Span};
use crate::edit::reach::{Reach, is_from_plugin};
use crate::edit::uses;
use crate::golang::ir::{Bodies, Body, Index};
use crate::golang::syntax::GoFile;
use crate::golang::typed::{Locator, PackageFile, Program, Typing, Unit};
use crate::schema::{Declaration, Method, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

/// The search for the places that go by one declaration's name.
struct Search<'s, 'p> {
    index: &'s Index<'p>,
    schema: &'p Schema,
    target: &'s Declaration<'p>,
    carriers: Carriers<'p>,
    masks: &'s Masks<'p>,
    /// The RPCs that carry it.
    rpcs: Vec<&'p Method>,
    /// Its name in the schema, and those in Go.
    spellings: BTreeSet<String>,
    /// The units that have a value of a type that carries it.
    starts: Vec<Unit<'p>>,
}

/// Tests count, and the plugins' own code does not.
pub fn in_go(
    workspace: &Workspace,
    toolchain: &Toolchain,
    schema: &Schema,
    targets: &[Declaration<'_>],
) -> Result<Vec<NameUse>> {
    let Some(first) = targets.first() else { return Ok(Vec::new()) };
    let tree = GoTree::new(workspace, first.file.path(), toolchain, Tests::Included)?;
    let (program, bodies): (Program<'_>, Bodies) = (tree.program(schema), Bodies::default());
    let packages: BTreeSet<String> = targets.iter().flat_map(|it| tree.generated_packages(it.file)).collect();
    let reach: Vec<Arc<GoFile>> = Reach::of(&tree, packages.into_iter().collect(), &|_| true)
        .files
        .into_iter()
        .collect::<Result<_>>()?;
    let files: Vec<&PackageFile> = reach.into_iter().map(|file| program.adopt(file)).collect();
    // Middleware seldom imports generated code, so the index has every file.
    let mut sources: Vec<Arc<Source>> =
        tree.files().into_par_iter().map(|path| tree.read(path)).collect::<Result<_>>()?;
    sources.retain(|source| !is_from_plugin(source));
    find(&Index::of_sources(&program, &bodies, sources, &tree), schema, targets, &files)
}

/// `files` are those that can name a generated type.
fn find<'p>(
    index: &Index<'p>,
    schema: &'p Schema,
    targets: &[Declaration<'p>],
    files: &[&'p PackageFile],
) -> Result<Vec<NameUse>> {
    let masks = Masks::of(schema);
    let mut searches: Vec<Search<'_, 'p>> =
        targets.iter().map(|target| Search::new(index, schema, &masks, target)).collect();
    for unit in files.iter().flat_map(|file| Unit::all_in(file)) {
        let typing: Typing<'p> = unit.check(index.program);
        for search in &mut searches {
            if typing.types().any(|ty| search.carriers.include(ty)) || enums::may_use_tables(search, unit) {
                index.bodies.of_checked(index.program, unit, &typing);
                search.starts.push(unit);
            }
        }
    }
    let mut found: Vec<NameUse> = Vec::new();
    for search in &searches {
        found.extend(flow::follow(search)?);
        found.extend(proto_names::in_gateway(search)?);
        found.extend(interfaces::with_method(search)?);
        found.extend(full_names::in_strings(search)?);
    }
    Ok(super::sorted(found))
}

impl<'s, 'p> Search<'s, 'p> {
    fn new(
        index: &'s Index<'p>,
        schema: &'p Schema,
        masks: &'s Masks<'p>,
        target: &'s Declaration<'p>,
    ) -> Self {
        let holders = Holders::of(schema, target);
        let rpcs =
            schema.files().flat_map(|file| file.methods()).filter(|it| holders.travel_in(it)).collect();
        let spellings = uses::go_spellings(target).into_iter().chain([target.name.to_owned()]).collect();
        let carriers = Carriers::new(index.program, &holders);
        Self { index, schema, target, carriers, masks, rpcs, spellings, starts: Vec::new() }
    }
}

fn found(body: &Body, span: &Span, reason: Reason) -> NameUse {
    NameUse { location: body.at(span), reason }
}
