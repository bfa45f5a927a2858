//! Where Go goes by a name.

mod body;
mod carriers;
mod checkout;
mod enums;
mod flow;
mod full_names;
mod holding;
mod interfaces;
mod library;
mod masks;
mod proto_names;
mod strings;

use std::collections::BTreeSet;

use anyhow::Result;

use self::carriers::Carriers;
use self::checkout::Checkout;
use super::NameUse;
use super::holders::Holders;
use crate::edit::subject;
use crate::edit::uses;
use crate::golang::typed::Program;
use crate::schema::{Declaration, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

/// The search for the places that go by one declaration's name.
struct Search<'p> {
    checkout: &'p Checkout<'p>,
    schema: &'p Schema,
    target: &'p Declaration<'p>,
    holders: Holders,
    carriers: Carriers<'p>,
    /// Its name in the schema, and those in Go.
    spellings: BTreeSet<String>,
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
    let program: Program<'_> = tree.program(schema);
    let packages: BTreeSet<String> = targets.iter().flat_map(|it| tree.generated_packages(it.file)).collect();
    let checkout = Checkout::read(&tree, &program, packages.into_iter().collect())?;
    let mut found: Vec<NameUse> = Vec::new();
    for target in targets {
        let holders = Holders::of(schema, target);
        let carriers = Carriers::new(&program, &holders);
        let spellings = uses::go_spellings(target).into_iter().chain([target.name.to_owned()]).collect();
        let search = Search { checkout: &checkout, schema, target, holders, carriers, spellings };
        found.extend(flow::follow(&search)?);
        found.extend(proto_names::in_gateway(&search)?);
        found.extend(interfaces::with_method(&search)?);
        found.extend(full_names::in_strings(&search)?);
    }
    Ok(super::sorted(found))
}

impl Search<'_> {
    /// The name that protojson goes on using for a field, as `rename` keeps it.
    fn json_name(&self) -> Option<String> {
        subject::field_of(self.target).map(|(_, field)| field.json_name())
    }
}
