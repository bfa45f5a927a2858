//! Runs the analysis: reads the Go files that can matter, traces them, and compares the pairs.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::flow;
use super::pair::{self, Declared, Pair, Resolved, Taken};
use super::survey::Survey;
use super::transfer::{MessageId, Transfer};
use crate::base::allow::Allow;
use crate::base::source::{Location, Source};
use crate::golang::typed::{PackageFile, Program};
use crate::golang::{self, GoMod};
use crate::schema::{ProtoFile, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

#[derive(Default)]
pub struct Drift {
    /// The allow comments of every Go file that was read.
    pub allows: Vec<Allow>,
    /// The keys under `ignore` of the pairs that were compared.
    pub ignores: Vec<(String, Location)>,
    /// Why a pair, or a Go file that may hold a conversion, could not be read.
    pub problems: Vec<anyhow::Error>,
}

/// Which pairs are compared.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Pairs {
    /// Those of the configuration, else that of the preset.
    Configured,
    /// And any others that the code shows.
    All,
}

pub struct Analysis<'w, 'a> {
    pub workspace: &'w Workspace,
    pub toolchain: &'w Toolchain,
    pub schema: &'a Schema,
}

/// Gets each comparison, while the Go code that it came from can still be asked.
pub type Examine<'e, 'a> = &'e mut dyn FnMut(Comparison<'a>, &Program<'_>);

/// A pair, and the messages that have its message's name.
type Entry<'c, 'a> = (Pair<'c>, Vec<Declared<'a>>);

impl<'a> Analysis<'_, 'a> {
    pub fn run(&self, pairs: Pairs, examine: Examine<'_, 'a>) -> Drift {
        let mut drift = Drift::default();
        let by_name = pair::messages_by_name(self.schema);
        // An import path may mean another version in each module.
        let mut by_module: BTreeMap<Option<Utf8PathBuf>, Vec<Entry<'_, 'a>>> = BTreeMap::new();
        for pair in self.configured() {
            match pair.messages(&by_name) {
                Ok(messages) => {
                    let go_mod = messages
                        .first()
                        .and_then(|(file, _)| GoMod::nearest(&self.workspace.files, file.path()));
                    by_module.entry(go_mod).or_default().push((pair, messages));
                }
                Err(problem) => drift.problems.push(problem),
            }
        }
        let mut groups: Vec<Vec<Entry<'_, 'a>>> = by_module.into_values().collect();
        if groups.is_empty() && pairs == Pairs::All {
            groups.push(Vec::new());
        }
        let (count, mut taken) = (groups.len(), Taken::default());
        for (index, entries) in groups.into_iter().enumerate() {
            let discovers = pairs == Pairs::All && index + 1 == count;
            let outcome = self.run_in_module(entries, discovers, &mut taken, &mut drift, examine);
            drift.problems.extend(outcome.err());
        }
        drift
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
            let tree = file_of(pair).and_then(|file| self.tree(file).ok());
            tree.zip(pair.struct_name().ok()).is_some_and(|(tree, name)| tree.may_declare(self.schema, &name))
        };
        let all = preset.iter().flat_map(|preset| &preset.pairs).map(|config| Pair { config, source: None });
        let applicable: Vec<Pair<'_>> = all.filter(|pair| file_of(pair).is_some()).collect();
        applicable.iter().copied().find(has_struct).or(applicable.first().copied()).into_iter().collect()
    }

    fn tree(&self, near: &ProtoFile) -> Result<GoTree<'_>> {
        GoTree::new(self.workspace, near.path(), self.toolchain, Tests::Excluded)
    }

    fn run_in_module(
        &self,
        entries: Vec<Entry<'_, 'a>>,
        discovers: bool,
        taken: &mut Taken,
        drift: &mut Drift,
        examine: Examine<'_, 'a>,
    ) -> Result<()> {
        let files = entries.iter().flat_map(|(_, messages)| messages).map(|(file, _)| *file);
        let Some(near) = files.chain(self.schema.files()).next() else { return Ok(()) };
        let tree = self.tree(near)?;
        let program = tree.program(self.schema);
        let mut resolved: Vec<Resolved<'_, 'a>> = Vec::new();
        for (pair, messages) in entries {
            match pair.resolve(messages, &program, self.workspace) {
                Ok(pair) => resolved.push(pair),
                Err(problem) => drift.problems.push(problem),
            }
        }

        let transfers =
            self.trace(&tree, &program, (!discovers).then_some(&resolved), &mut drift.problems)?;
        let survey = Survey::new(self.schema, &program, &transfers);
        let messages: Vec<Result<Declared<'a>>> =
            resolved.iter().map(|pair| pair.message(&survey, &tree)).collect();
        for (pair, message) in resolved.iter().zip(&messages) {
            taken.extend(message.iter().map(|(_, message)| (pair.go.clone(), MessageId::of(message))));
        }
        for (resolved, message) in resolved.iter().zip(messages) {
            match message.and_then(|message| resolved.compare(message, &survey, taken)) {
                Ok(comparisons) => {
                    let Resolved { pair, .. } = resolved;
                    comparisons.into_iter().for_each(|comparison| examine(comparison, &program));
                    drift.ignores.extend(
                        pair.config
                            .ignore
                            .keys()
                            .filter_map(|key| Some((key.get_ref().clone(), pair.at(key)?))),
                    );
                }
                Err(problem) => drift.problems.push(problem),
            }
        }
        if discovers {
            let is_new =
                |found: &Comparison<'a>| !taken.contains(&(found.go.clone(), MessageId::of(found.message)));
            survey.discovered()?.into_iter().filter(is_new).for_each(|found| examine(found, &program));
        }
        drift.allows.extend(
            program.files().flat_map(|file| Allow::all_in(&file.syntax.source, &file.syntax.comments)),
        );
        Ok(())
    }

    /// The transfers that concern `pairs`, or with `None` any message.
    pub(super) fn trace(
        &self,
        tree: &GoTree<'_>,
        program: &Program<'_>,
        pairs: Option<&[Resolved<'_, 'a>]>,
        problems: &mut Vec<anyhow::Error>,
    ) -> Result<Vec<Transfer>> {
        let messages: Vec<Declared<'a>> =
            pairs.map_or_else(|| self.schema.messages().collect(), |pairs| self.reachable(pairs));
        if messages.is_empty() {
            return Ok(Vec::new());
        }
        let mut seen: FxHashSet<&Utf8Path> = FxHashSet::default();
        let files = messages.iter().map(|(file, _)| *file).filter(|file| seen.insert(file.path()));
        let mut packages: Vec<String> = files.flat_map(|file| tree.generated_packages(file)).collect();
        packages.sort_unstable();
        packages.dedup();

        let mut candidates: Vec<&Utf8Path> = tree.files();
        if let Some(pairs) = pairs.filter(|pairs| pairs.iter().all(|pair| pair.conversions.is_some())) {
            candidates.retain(|path| {
                pairs.iter().flat_map(|pair| &pair.conversions).any(|files| files.covers(path))
            });
        }
        let names = messages.iter().flat_map(|(file, message)| {
            message
                .fields
                .iter()
                .map(|field| golang::go_name(field.name()))
                .chain([golang::go_type(file, message)])
        });
        let names = pairs
            .map(|_| AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(names))
            .transpose()?;
        let matters = |source: &Source| {
            golang::can_build(source) && names.as_ref().is_none_or(|names| names.is_match(&source.text))
        };
        let mut users: Vec<&PackageFile> = Vec::new();
        for user in tree.users(&packages, &candidates, &matters) {
            match user {
                Ok(file) => users.push(program.adopt(file)),
                Err(problem) => problems.push(problem),
            }
        }
        let wanted: FxHashSet<MessageId> =
            messages.iter().map(|(_, message)| MessageId::of(message)).collect();
        let mut transfers = flow::trace(program, &users, &|message| wanted.contains(&message));
        // Calls lead into code that is not the project's to mend.
        transfers.retain(|transfer| {
            let path = transfer.site.location.path();
            path.starts_with(&self.workspace.root)
                && self.workspace.owns(path)
                && !path.as_str().ends_with(".pb.go")
        });
        Ok(transfers)
    }

    /// The messages of `pairs`, and those that they hold.
    fn reachable(&self, pairs: &[Resolved<'_, 'a>]) -> Vec<Declared<'a>> {
        let mut pending: Vec<Declared<'a>> =
            pairs.iter().flat_map(|pair| pair.messages.iter().copied()).collect();
        let (mut reached, mut seen): (Vec<Declared<'a>>, FxHashSet<MessageId>) = Default::default();
        while let Some((file, message)) = pending.pop() {
            if seen.insert(MessageId::of(message)) {
                reached.push((file, message));
                pending.extend(message.fields.iter().filter_map(|field| self.schema.message_of(&field.ty)));
            }
        }
        reached
    }
}
