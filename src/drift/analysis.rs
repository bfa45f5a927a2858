//! Runs the analysis: reads the Go files that can matter, traces them, and compares the pairs.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::enums::Enums;
use super::flow::{self, Trace};
use super::pair::{self, Pair, Resolved, Taken};
use super::schemas::{Declared, Schemas};
use super::survey::{Aim, Survey};
use super::transfer::{MessageId, Transfer};
use super::witness;
use crate::base::allow::Allow;
use crate::base::source::{Location, Source};
use crate::golang::ir::{Bodies, Index};
use crate::golang::typed::{PackageFile, Program};
use crate::golang::{self, GoMod};
use crate::schema::{ProtoFile, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

#[derive(Default)]
pub struct Drift {
    /// The allow comments of the Go files that hold conversions or structs.
    pub allows: Vec<Allow>,
    /// The keys under `ignore` of the pairs that were compared.
    pub ignores: Vec<(String, Location)>,
    /// Why a pair, or a Go file that may hold a conversion, could not be read.
    pub problems: Vec<anyhow::Error>,
    /// What was not searched for pairs, and is no reason to fail.
    pub notes: Vec<String>,
}

/// Which pairs are compared.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Pairs {
    /// Those of the configuration, else that of the preset.
    Configured,
    /// And any others that the code shows.
    All,
    /// As `All`, and each gap of those others gets its witness.
    Witnessed,
}

pub struct Analysis<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub schema: &'a Schema,
}

/// Gets each comparison, while the Go code that it came from can still be asked.
pub type Examine<'e, 'a> = &'e mut dyn FnMut(Comparison<'a>, &Program<'_>);

/// A pair, and the messages that have its message's name.
type Entry<'c, 'a> = (Pair<'c>, Vec<Declared<'a>>);

/// The Go code as one module of the checkout sees it.
pub(super) struct Reading<'r, 'a> {
    pub workspace: &'a Workspace,
    pub schemas: Schemas<'a>,
    pub tree: &'r GoTree<'r>,
    pub program: Program<'r>,
    bodies: Bodies,
}

/// Where to look for conversions.
pub(super) struct Area<'f> {
    pub candidates: Vec<&'f Utf8Path>,
    /// Those that are known to have none. Their imports still count for their folders.
    pub skipped: FxHashSet<&'f Utf8Path>,
}

impl<'f> Area<'f> {
    pub fn all(tree: &'f GoTree<'_>) -> Self {
        Self { candidates: tree.files(), skipped: FxHashSet::default() }
    }
}

/// What the files that handle messages show.
#[derive(Default)]
pub(super) struct Traced<'r> {
    pub files: Vec<&'r PackageFile>,
    pub transfers: Vec<Transfer>,
    /// Those of `files` that turned out to handle none.
    pub idle: Vec<&'r PackageFile>,
}

impl<'a> Analysis<'a> {
    pub fn run(&self, pairs: Pairs, examine: Examine<'_, 'a>) -> Drift {
        self.run_for(Aim::Report, pairs, examine)
    }

    pub fn run_for(&self, aim: Aim<'_>, pairs: Pairs, examine: Examine<'_, 'a>) -> Drift {
        let mut drift = Drift::default();
        let outcome = self.run_in_modules(pairs, aim, &mut drift, examine);
        drift.problems.extend(outcome.err());
        drift
    }

    fn run_in_modules(
        &self,
        pairs: Pairs,
        aim: Aim<'_>,
        drift: &mut Drift,
        examine: Examine<'_, 'a>,
    ) -> Result<()> {
        let (configured, mut by_name) = (self.configured(), pair::messages_by_name(self.schema.messages()));
        let is_foreign = |pair: &Pair<'_>| !by_name.contains_key(pair.message_name());
        let schemas = self.schemas(pairs != Pairs::Configured || configured.iter().any(is_foreign))?;
        if let Some(foreign) = schemas.foreign {
            for (name, messages) in pair::messages_by_name(foreign.schema.messages()) {
                by_name.entry(name).or_insert(messages);
            }
        }
        let absence: Option<String> = schemas.foreign.and_then(|foreign| foreign.absence());

        // An import path may mean another version in each module.
        let mut by_module: BTreeMap<Option<Utf8PathBuf>, Vec<Entry<'_, 'a>>> = BTreeMap::new();
        for pair in configured {
            match pair.messages(&by_name, absence.as_deref()) {
                Ok(messages) => {
                    let go_mod = GoMod::nearest(&self.workspace.files, &self.home(schemas, &messages));
                    by_module.entry(go_mod).or_default().push((pair, messages));
                }
                Err(problem) => drift.problems.push(problem),
            }
        }
        let mut groups: Vec<Vec<Entry<'_, 'a>>> = by_module.into_values().collect();
        if pairs != Pairs::Configured {
            drift.notes.extend(absence);
            groups.resize_with(groups.len().max(1), Vec::new);
        }
        let (count, mut taken) = (groups.len(), Taken::default());
        for (index, entries) in groups.into_iter().enumerate() {
            let pairs: Pairs = if index + 1 == count { pairs } else { Pairs::Configured };
            let home = self.home(schemas, entries.first().map_or(&[], |(_, messages)| messages));
            let outcome = self.tree(&home).and_then(|tree| {
                self.reading(schemas, &tree).compare(entries, pairs, aim, &mut taken, drift, examine)
            });
            drift.problems.extend(outcome.err());
        }
        Ok(())
    }

    fn configured(&self) -> Vec<Pair<'_>> {
        let Workspace { config, config_source, preset, .. } = self.workspace;
        if let Some(configs) = &config.drift {
            return configs.iter().map(|config| Pair { config, source: Some(config_source) }).collect();
        }
        let file_of = |pair: &Pair<'_>| {
            let (package, _) = pair.message_name().rsplit_once('.')?;
            self.schema.files().find(|file| file.package.as_str() == package)
        };
        // The struct has moved between modules. If none has it, the first pair's error explains that.
        let has_struct = |pair: &Pair<'_>| {
            let tree = file_of(pair).and_then(|file| self.tree(file.path()).ok());
            tree.zip(pair.struct_name().ok()).is_some_and(|(tree, name)| tree.may_declare(self.schema, &name))
        };
        let all = preset.iter().flat_map(|preset| &preset.pairs).map(|config| Pair { config, source: None });
        let applicable: Vec<Pair<'_>> = all.filter(|pair| file_of(pair).is_some()).collect();
        applicable.iter().copied().find(has_struct).or(applicable.first().copied()).into_iter().collect()
    }

    pub(super) fn schemas(&self, needs_foreign: bool) -> Result<Schemas<'a>> {
        let own = Schemas { own: self.schema, foreign: None };
        if !needs_foreign {
            return Ok(own);
        }
        let tree = self.tree(&self.home(own, &[]))?;
        let foreign = self.workspace.foreign_schema.get_or_init(|| tree.foreign_schema(self.schema));
        Ok(Schemas { foreign: Some(foreign), ..own })
    }

    /// A file in the module whose imports count for `messages`.
    pub(super) fn home(&self, schemas: Schemas<'a>, messages: &[Declared<'a>]) -> Utf8PathBuf {
        let files =
            messages.iter().map(|(file, _)| *file).filter(|file| schemas.foreign_package(file).is_none());
        let first: Option<&ProtoFile> = files.chain(self.schema.files()).next();
        first.map_or_else(|| self.workspace.root.join("go.mod"), |file| file.path().to_owned())
    }

    pub(super) fn tree(&self, near: &Utf8Path) -> Result<GoTree<'a>> {
        GoTree::new(self.workspace, near, self.toolchain, Tests::Excluded)
    }

    pub(super) fn reading<'r>(&self, schemas: Schemas<'a>, tree: &'r GoTree<'r>) -> Reading<'r, 'a>
    where
        'a: 'r,
    {
        let mut program = tree.program(self.schema);
        for file in schemas.files() {
            if let Some(package) = schemas.foreign_package(file) {
                program.generated.add(file, package);
            }
        }
        Reading { workspace: self.workspace, schemas, tree, program, bodies: Bodies::default() }
    }
}

impl<'a> Reading<'_, 'a> {
    fn compare(
        &self,
        entries: Vec<Entry<'_, 'a>>,
        pairs: Pairs,
        aim: Aim<'_>,
        taken: &mut Taken,
        drift: &mut Drift,
        examine: Examine<'_, 'a>,
    ) -> Result<()> {
        let Self { workspace, schemas, tree, ref program, .. } = *self;
        let discovers: bool = pairs != Pairs::Configured;
        let mut resolved: Vec<Resolved<'_, 'a>> = Vec::new();
        for (pair, messages) in entries {
            match pair.resolve(messages, program, workspace) {
                Ok(pair) => resolved.push(pair),
                Err(problem) => drift.problems.push(problem),
            }
        }

        let Traced { files, transfers, .. } =
            self.trace(&resolved, discovers, Area::all(tree), &mut drift.problems)?;
        let survey = Survey::new(schemas, program, &transfers, aim);
        let messages: Vec<Result<Declared<'a>>> =
            resolved.iter().map(|pair| pair.message(&survey, tree)).collect();
        for (pair, message) in resolved.iter().zip(&messages) {
            taken.extend(message.iter().map(|(_, message)| (pair.go.clone(), MessageId::of(message))));
        }
        let mut comparisons: Vec<Comparison<'a>> = Vec::new();
        for (resolved, message) in resolved.iter().zip(messages) {
            match message.and_then(|message| resolved.compare(message, &survey, taken)) {
                Ok(compared) => {
                    comparisons.extend(compared);
                    drift.ignores.extend(resolved.pair.ignores());
                }
                Err(problem) => drift.problems.push(problem),
            }
        }
        let mut discovered = if discovers { survey.discovered(tree)? } else { Vec::new() };
        discovered.retain(|found| !taken.contains(&(found.go.clone(), MessageId::of(found.message))));
        drift.allows.extend(self.allows());
        if pairs == Pairs::Witnessed {
            self.find_witnesses(&mut discovered, &transfers);
        }

        let mut enums = self.enums(&files);
        for mut comparison in comparisons.into_iter().chain(discovered) {
            comparison.enum_faults = enums.faults(&comparison);
            examine(comparison, program);
        }
        Ok(())
    }

    /// Those of the files read so far. Ask before the search for witnesses, which reads unrelated ones.
    pub fn allows(&self) -> Vec<Allow> {
        self.program
            .files()
            .flat_map(|file| Allow::all_in(&file.syntax.source, &file.syntax.comments))
            .collect()
    }

    pub fn enums<'e>(&'e self, files: &[&'e PackageFile]) -> Enums<'e> {
        Enums::new(&self.program, &self.bodies, self.schemas, self.tree, files)
    }

    pub fn index(&self, files: &[&Utf8Path]) -> Index<'_> {
        Index::new(&self.program, &self.bodies, files, self.tree)
    }

    pub fn find_witnesses(&self, comparisons: &mut [Comparison<'a>], transfers: &[Transfer]) {
        witness::find(comparisons, &self.program, &self.bodies, self.tree, self.schemas, transfers);
    }

    /// The transfers in `area` that concern any message.
    pub fn trace_among(&self, area: Area<'_>, problems: &mut Vec<anyhow::Error>) -> Result<Traced<'_>> {
        self.trace(&[], true, area, problems)
    }

    /// The transfers in an area that concern `pairs` or, if it `discovers`, any message.
    fn trace(
        &self,
        pairs: &[Resolved<'_, 'a>],
        discovers: bool,
        Area { mut candidates, skipped }: Area<'_>,
        problems: &mut Vec<anyhow::Error>,
    ) -> Result<Traced<'_>> {
        let Self { workspace, schemas, tree, ref program, .. } = *self;
        let messages: Vec<Declared<'a>> =
            if discovers { schemas.messages().collect() } else { self.reachable(pairs) };
        if messages.is_empty() {
            return Ok(Traced::default());
        }
        let mut seen: FxHashSet<&Utf8Path> = FxHashSet::default();
        let files = messages.iter().map(|(file, _)| *file).filter(|file| seen.insert(file.path()));
        let mut packages: Vec<String> = files.flat_map(|file| schemas.packages(file, tree)).collect();
        packages.sort_unstable();
        packages.dedup();

        if !discovers && pairs.iter().all(|pair| pair.conversions.is_some()) {
            candidates.retain(|path| {
                pairs.iter().flat_map(|pair| &pair.conversions).any(|files| files.covers(path))
            });
        }
        let names = messages.iter().flat_map(|(file, message)| {
            let fields = message.fields.iter().map(|field| golang::go_name(field.name()));
            fields.chain([golang::go_type(file, message)])
        });
        let names = (!discovers)
            .then(|| AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(names))
            .transpose()?;
        let matters = |source: &Source| {
            !skipped.contains(source.path.as_path())
                && golang::can_build(source)
                && names.as_ref().is_none_or(|names| names.is_match(&source.text))
        };
        let mut files: Vec<&PackageFile> = Vec::new();
        for user in tree.users_as_typed(&packages, &candidates, &matters) {
            match user {
                Ok(file) => {
                    problems.extend(file.require_no_mistake().err());
                    files.push(program.adopt(file));
                }
                Err(problem) => problems.push(problem),
            }
        }
        let wanted: FxHashSet<MessageId> =
            messages.iter().map(|(_, message)| MessageId::of(message)).collect();
        let Trace { mut transfers, idle } = flow::trace(program, &self.bodies, &files, &wanted);
        // Calls lead into code that is not the project's to mend.
        transfers.retain(|transfer| {
            let path = transfer.site.location.path();
            path.starts_with(&workspace.root) && workspace.owns(path) && !path.as_str().ends_with(".pb.go")
        });
        Ok(Traced { files, transfers, idle })
    }

    /// The messages of `pairs`, and those that they hold.
    fn reachable(&self, pairs: &[Resolved<'_, 'a>]) -> Vec<Declared<'a>> {
        let mut pending: Vec<Declared<'a>> =
            pairs.iter().flat_map(|pair| pair.messages.iter().copied()).collect();
        let (mut reached, mut seen): (Vec<Declared<'a>>, FxHashSet<MessageId>) = Default::default();
        while let Some((file, message)) = pending.pop() {
            if seen.insert(MessageId::of(message)) {
                reached.push((file, message));
                let schema = self.schemas.around(file);
                pending.extend(message.fields.iter().filter_map(|field| schema.message_of(&field.ty)));
            }
        }
        reached
    }
}
