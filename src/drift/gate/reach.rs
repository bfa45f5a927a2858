//! Which Go files a change can affect: those of each package whose conversions may behave in another way, and
//! of all that import one.

use std::cell::LazyCell;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

use super::edited::{differ_outside_functions, functions_unlike};
use super::importers::Importers;
use crate::base::paths;
use crate::drift::analysis::{Analysis, Area, Reading};
use crate::drift::flow;
use crate::drift::schemas::Schemas;
use crate::golang::ir::{OpKind, Target};
use crate::golang::syntax::Extent;
use crate::golang::typed::{Callable, GoType, Locator, Member, PackageFile, Typing, Unit, UnitId};
use crate::workspace::inventory::Inventory;
use crate::workspace::{GoTree, Workspace};

pub(super) struct Reach {
    /// The Go files, schemas and `go.mod` files that were edited, added or deleted.
    changed: FxHashSet<Utf8PathBuf>,
    /// `None` for all, as when a schema, generated code or a module's requirements changed.
    folders: Option<FxHashSet<Utf8PathBuf>>,
}

impl Reach {
    pub fn of(analysis: &Analysis<'_>, base: &Workspace) -> Result<Self> {
        let today: &Workspace = analysis.workspace;
        let inventories: [&Inventory; 2] = [today.inventory(), base.inventory()];
        let differing = |paths: Vec<&Utf8PathBuf>| -> FxHashSet<Utf8PathBuf> {
            paths.into_iter().filter(|path| differs(path, today, base)).cloned().collect()
        };
        let go_work: Utf8PathBuf = today.root.join("go.work");
        let far_reaching = inventories.into_iter().flat_map(|inventory| {
            inventory.all_protos().chain(&inventory.generated).chain(&inventory.go_mods)
        });
        let far_reaching: FxHashSet<Utf8PathBuf> = differing(far_reaching.chain([&go_work]).collect());
        let mut changed: FxHashSet<Utf8PathBuf> =
            differing(inventories.into_iter().flat_map(|inventory| &inventory.go_files).collect());
        if !far_reaching.is_empty() {
            changed.extend(far_reaching);
            return Ok(Self { changed, folders: None });
        }
        let folders: FxHashSet<Utf8PathBuf> = if changed.is_empty() {
            FxHashSet::default()
        } else {
            affected_folders(&changed, analysis, base)?
        };
        Ok(Self { changed, folders: Some(folders) })
    }

    pub fn is_nothing(&self) -> bool {
        self.folders.as_ref().is_some_and(FxHashSet::is_empty)
    }

    /// Whether the messages and the modules are as at the base.
    pub fn is_only_go(&self) -> bool {
        self.folders.is_some()
    }

    pub fn has_changed(&self, path: &Utf8Path) -> bool {
        self.changed.contains(path)
    }

    /// Of the files that are `idle`, only those that changed are looked at.
    pub fn area<'t>(&self, tree: &'t GoTree<'_>, mut idle: FxHashSet<&'t Utf8Path>) -> Area<'t> {
        let mut candidates: Vec<&Utf8Path> = tree.files();
        if let Some(folders) = &self.folders {
            candidates.retain(|path| folders.contains(paths::folder_of(path)));
        }
        idle.retain(|path| !self.has_changed(path));
        Area { candidates, skipped: idle }
    }
}

fn differs(path: &Utf8Path, today: &Workspace, base: &Workspace) -> bool {
    let is_laid_over = [base, today].iter().any(|side| side.files.in_layers(path).is_some());
    is_laid_over && base.files.bytes(path).ok() != today.files.bytes(path).ok()
}

/// A function that was edited matters if it, or a function that calls it, uses generated code. Any other
/// declaration may matter to all who import it.
fn affected_folders(
    changed: &FxHashSet<Utf8PathBuf>,
    today: &Analysis<'_>,
    base: &Workspace,
) -> Result<FxHashSet<Utf8PathBuf>> {
    let schemas: Schemas<'_> = today.schemas(true)?;
    let (home, at_base) = (today.home(schemas, &[]), Analysis { workspace: base, ..*today });
    let (tree, base_tree): (GoTree<'_>, GoTree<'_>) = (today.tree(&home)?, at_base.tree(&home)?);
    let (reading, base_reading) = (today.reading(schemas, &tree), at_base.reading(schemas, &base_tree));

    let (mut sources, mut broken): (Vec<&Utf8Path>, Vec<&Utf8Path>) = Default::default();
    let mut edited: Vec<Callable<'_>> = Vec::new();
    for path in changed {
        let versions = whole_file(&reading, path).zip(whole_file(&base_reading, path));
        match versions.filter(|(now, then)| !differ_outside_functions(&now.syntax, &then.syntax)) {
            Some((now, then))
                if !functions_unlike(then, now).into_iter().any(|it| uses_generated(&base_reading, it)) =>
            {
                edited.extend(functions_unlike(now, then));
                if now.syntax.require_no_mistake().is_err() {
                    broken.push(path);
                }
            }
            _ => sources.push(path),
        }
    }

    let importers = Importers::new(today.workspace.inventory(), &tree);
    let mut folders: FxHashSet<&Utf8Path> = importers.closure(sources);
    edited.retain(|function| !folders.contains(paths::folder_of(path_of(function.file))));
    let may_call: FxHashSet<&Utf8Path> =
        importers.closure(edited.iter().map(|it| path_of(it.file)).collect());
    let mut files: Vec<&Utf8Path> = tree.files();
    files.retain(|path| may_call.contains(paths::folder_of(path)));
    folders.extend(importers.closure(nearest_users(edited, &reading, &files)));
    // What does not parse is reported if its folder may hold a conversion.
    folders.extend(broken.into_iter().map(paths::folder_of));
    Ok(folders.into_iter().map(Utf8Path::to_owned).collect())
}

/// `None` for a file that was added, deleted or cannot be read.
fn whole_file<'p>(reading: &'p Reading<'_, '_>, path: &Utf8Path) -> Option<&'p PackageFile> {
    let source = reading.tree.read(path).ok()?;
    Some(reading.program.adopt(reading.tree.parse(source, Extent::Whole)))
}

fn path_of(file: &PackageFile) -> &Utf8Path {
    &file.syntax.source.path
}

/// The files of those of `functions` that use generated code, and of the nearest callers among `files` that do.
fn nearest_users<'p>(
    mut functions: Vec<Callable<'p>>,
    reading: &'p Reading<'p, '_>,
    files: &[&Utf8Path],
) -> Vec<&'p Utf8Path> {
    let index = LazyCell::new(|| reading.index(files));
    let mut seen: FxHashSet<UnitId> = functions.iter().map(|function| function.id()).collect();
    let mut users: Vec<&'p Utf8Path> = Vec::new();
    while let Some(function) = functions.pop() {
        if uses_generated(reading, function) {
            users.push(path_of(function.file));
            continue;
        }
        if !flow::can_carry_values(&reading.program, function) {
            continue;
        }
        for &(caller, op) in index.callers(function).iter() {
            // Copies are not traced through interfaces.
            let is_traced: bool = !matches!(&index.body(caller)[op].kind,
                OpKind::Call(call) if matches!(call.target, Target::Interface { .. }));
            match caller {
                _ if !is_traced || !seen.insert(caller.id()) => {}
                Unit::Function(caller) => functions.push(caller),
                Unit::Values(file, _) => users.push(path_of(file)),
            }
        }
    }
    users
}

fn uses_generated<'p>(reading: &'p Reading<'p, '_>, function: Callable<'p>) -> bool {
    let typing: Typing<'p> = reading.program.check(function);
    let mut names = typing.types().filter_map(GoType::core_name);
    names.any(|name| reading.program.generated.declares(name))
        || typing.selections().any(|selection| matches!(selection.member, Member::Message(_)))
}
