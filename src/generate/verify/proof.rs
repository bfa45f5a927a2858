//! Does a recipe make a file? It is run on the schema as it was, to see the old file come back.
//!
//! A trial that cannot run proves nothing, and that is no error: the past need not compile today.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::likeness;
use crate::generate::execution::Execution;
use crate::generate::input::batch::Unit;
use crate::generate::input::sources::{Descriptors, Inputs};
use crate::generate::output::files::Output;
use crate::generate::output::steps::Steps;
use crate::golang::Header;
use crate::targets::{Corrections, Target, Targets, Tweak};
use crate::workspace::Workspace;
use crate::workspace::catalogue::KnownPlugin;

/// A file as a trial gave it.
pub struct Attempt {
    pub path: Utf8PathBuf,
    pub text: String,
    /// From the file that was there. `None` if there was none.
    pub distance: Option<usize>,
    pub is_old_file: bool,
    pub sources: Vec<Utf8PathBuf>,
    /// The plugin with its options.
    pub signature: String,
    /// A `[[generate]]` target gave it.
    pub is_users_word: bool,
}

pub struct Prover<'a> {
    pub execution: Execution<'a>,
    pub corrections: &'a Corrections,
}

impl Prover<'_> {
    /// Runs the recipe of each output on the descriptors that the old code embeds. `past` has those of
    /// the sources that have changed.
    pub fn by_descriptors(
        &self,
        outputs: &[&Output<'_>],
        past: &Descriptors,
    ) -> HashMap<Utf8PathBuf, Attempt> {
        let attempts = by_plugin(outputs).into_par_iter().flat_map_iter(|group| {
            let mut past = past.clone();
            past.extend(group.iter().filter_map(|output| self.own_descriptor(output)));
            let mut files: BTreeSet<&Utf8Path> =
                group.iter().flat_map(|it| it.sources()).map(|it| it.file.path()).collect();
            // A file with no code yet was not in the run.
            for path in
                group.iter().flat_map(|it| it.unit).flat_map(Unit::files).map(|input| input.file.path())
            {
                if let Some(descriptor) = past.get(path).cloned().or_else(|| self.embedded_descriptor(path)) {
                    past.insert(path.to_owned(), descriptor);
                    files.insert(path);
                }
            }
            self.as_it_was(&group, &files, &past)
        });
        attempts.map(|attempt| (attempt.path.clone(), attempt)).collect()
    }

    /// The code of protoc's own languages has the descriptor in the very form that went in.
    fn own_descriptor(&self, output: &Output<'_>) -> Option<(Utf8PathBuf, Vec<u8>)> {
        let file = self.execution.workspace.generated().file(&output.file.path)?;
        file.plugin?.language.as_ref().and(file.schema.as_ref())?;
        Some((output.source?.file.path().to_owned(), file.descriptor.clone()))
    }

    fn embedded_descriptor(&self, source: &Utf8Path) -> Option<Vec<u8>> {
        let in_code = |workspace: &Workspace| {
            let messages = workspace.generated().messages_of(source)?;
            messages.schema.as_ref().map(|_| messages.descriptor.clone())
        };
        in_code(self.execution.workspace).or_else(|| in_code(self.execution.base()?))
    }

    /// Today's recipe first. Where that fails, the version in the header may be the one that ran, and a
    /// step of `[[after]]` may be newer than the file.
    fn as_it_was(
        &self,
        group: &[&Output<'_>],
        files: &BTreeSet<&Utf8Path>,
        past: &Descriptors,
    ) -> Vec<Attempt> {
        let Some(first) = group.first() else { return Vec::new() };
        let mut attempts = tweaked(self.execution, first, files, &[], past);
        attempts.retain(|attempt| group.iter().any(|output| output.file.path == attempt.path));

        let is_open =
            |output: &&&Output<'_>| !attempts.iter().any(|it| it.path == output.file.path && it.is_old_file);
        let open: Vec<&&Output<'_>> = group.iter().filter(is_open).collect();
        let is_stated =
            !first.plugin.inferred.version && first.plugin.known.is_some_and(KnownPlugin::is_dated_by_header);
        let recorded =
            open.iter().filter(|_| is_stated).filter_map(|it| Header::parse(&it.old_text()?)?.version);
        let versions: BTreeSet<String> =
            recorded.filter(|it| Some(it.as_str()) != first.plugin.version()).collect();
        let mut others: Vec<Attempt> = Vec::new();
        for version in versions {
            others.extend(tweaked(self.execution, first, files, &[Tweak::Version(version)], past));
        }
        if open.iter().any(|output| self.execution.steps.has_command_for(&output.file.path)) {
            let steps = self.execution.steps.without_commands();
            others.extend(tweaked(Execution { steps: &steps, ..self.execution }, first, files, &[], past));
        }
        for attempt in &mut attempts {
            attempt.is_old_file |= others.iter().any(|other| other.path == attempt.path && other.is_old_file);
        }
        attempts
    }

    /// What the recipes of `revision` give for those of its files that are among `sources`. With `wanted`, only
    /// the targets run that may give one of those files, as any other could cost an installation.
    pub fn at(
        &self,
        revision: &Workspace,
        sources: &BTreeSet<&Utf8Path>,
        wanted: Option<&[&Utf8Path]>,
    ) -> Vec<Attempt> {
        let attempt = || -> Result<Vec<Attempt>> {
            let workspace = &revision.under_own_config()?;
            let targets = Targets::corrected(workspace, self.execution.toolchain, self.corrections)?;
            let steps = &Steps::of(workspace, self.execution.runners)?;
            let execution = Execution { workspace, steps, ..self.execution };
            let has_source =
                |target: &&Target| target.files.iter().any(|file| sources.contains(file.as_path()));
            let is_wanted = |target: &&Target| {
                let may_give = |path: &&Utf8Path| target.plugins.iter().any(|plugin| plugin.may_write(path));
                wanted.is_none_or(|paths| paths.iter().any(may_give))
            };
            let concerned = targets.managed.par_iter().filter(has_source).filter(is_wanted);
            Ok(concerned
                .flat_map_iter(|target| trial(execution, target, sources, &Descriptors::new()))
                .collect())
        };
        if sources.is_empty() { Vec::new() } else { attempt().unwrap_or_default() }
    }
}

/// The outputs of each plugin of each target.
pub fn by_plugin<'o, 'a>(outputs: &[&'o Output<'a>]) -> Vec<Vec<&'o Output<'a>>> {
    let mut groups: Vec<Vec<&Output<'_>>> = Vec::new();
    for output in outputs {
        match groups.iter_mut().find(|group| std::ptr::eq(group[0].plugin, output.plugin)) {
            Some(group) => group.push(output),
            None => groups.push(vec![output]),
        }
    }
    groups
}

/// Runs the plugin of `model` alone, with `tweaks`, on `files`.
pub fn tweaked(
    execution: Execution<'_>,
    model: &Output<'_>,
    files: &BTreeSet<&Utf8Path>,
    tweaks: &[Tweak],
    past: &Descriptors,
) -> Vec<Attempt> {
    let plugin = model.plugin.config.tweaked(tweaks);
    let target = model.target.narrowed(execution.workspace, execution.toolchain, files, plugin);
    target.map(|target| trial(execution, &target, files, past)).unwrap_or_default()
}

fn trial(
    execution: Execution<'_>,
    target: &Target,
    sources: &BTreeSet<&Utf8Path>,
    past: &Descriptors,
) -> Vec<Attempt> {
    let attempt = || -> Result<Vec<Attempt>> {
        let inputs = Inputs::load(target, &execution.workspace.files, past, execution.toolchain)?;
        let inputs = Inputs { is_trial: true, ..inputs };
        let mut units = Unit::all_of(&inputs);
        units.retain(|unit| unit.files().any(|input| sources.contains(input.file.path())));
        let units = [units];
        Ok(execution.run(&units)?.outputs.par_iter().flatten().map(Attempt::of).collect())
    };
    attempt().unwrap_or_default()
}

impl Attempt {
    fn of(output: &Output<'_>) -> Self {
        let (old, text) = (output.old_text(), output.new_text().into_owned());
        let distance =
            old.map(|old| if old == text { 0 } else { likeness::distance(&old, &text, output.is_go()) });
        Self {
            path: output.file.path.clone(),
            text,
            distance,
            is_old_file: distance == Some(0),
            sources: output.sources().iter().map(|input| input.file.path().to_owned()).collect(),
            signature: output.plugin.signature(),
            is_users_word: !output.target.is_discovered(),
        }
    }

    /// Whether it is the copy that `revision` has, with all of its directives.
    pub fn is_copy_in(&self, revision: &Workspace) -> bool {
        let keeps = |old: Vec<u8>| likeness::keeps_directives(&String::from_utf8_lossy(&old), &self.text);
        self.is_old_file && revision.files.bytes(&self.path).is_ok_and(keeps)
    }
}

/// The revisions that last changed each of `paths`, with the paths of each. They permit a write or a
/// deletion, and never decide a verdict, as a shallow clone lacks them.
pub fn last_changes<'p>(
    execution: Execution<'_>,
    paths: &[&'p Utf8Path],
) -> Vec<(Workspace, Vec<&'p Utf8Path>)> {
    // Opening the base lists the whole checkout, so it is left shut where there is nothing to ask.
    let base = paths.first().and_then(|_| execution.base()?.revision.as_ref());
    let Some(base) = base else { return Vec::new() };
    let commits = paths.par_iter().filter_map(|path| Some((base.last_to_change(path).ok()?, *path)));
    let mut commits: Vec<(String, &Utf8Path)> = commits.filter(|(commit, _)| !commit.is_empty()).collect();
    commits.sort_unstable();
    let open = |group: &[(String, &'p Utf8Path)]| {
        let revision = execution.workspace.at(&group[0].0, execution.toolchain).ok()?;
        Some((revision, group.iter().map(|(_, path)| *path).collect()))
    };
    commits.chunk_by(|one, other| one.0 == other.0).filter_map(open).collect()
}
