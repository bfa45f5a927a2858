//! Works out a repository's targets from its `buf.gen.yaml` files, its generated files and its `go.mod` files.
//!
//! Each output gives a step of its source's recipe (`learn`).
//! Sources and plugins without an output follow a template (`templates`) or the nearest example (`growth`). Equal recipes
//! then make up a target (`drafts`).

mod companions;
mod configured;
mod drafts;
mod first_run;
mod growth;
mod history;
mod imports;
mod learn;
mod non_go;
mod other_plugins;
mod recipe;
mod rework;
mod service_file;
mod templates;
mod tools;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use self::history::History;
use self::learn::{Learner, Lesson};
use self::recipe::Recipe;
use self::tools::Tools;
use super::buf_gen::{self, Template};
use super::{Corrections, Traces, Unmanaged};
use crate::golang::ModuleRoot;
use crate::schema::ImportIndex;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::generate::TargetConfig;
use crate::workspace::generated::{GeneratedFile, Proto};
use crate::workspace::inventory::is_hidden_from_go;

pub struct Discovered {
    pub drafts: Vec<Draft>,
    pub unmanaged: Vec<Unmanaged>,
    pub obstacles: Vec<anyhow::Error>,
    pub skipped: Vec<String>,
    pub lacking_modules: BTreeSet<&'static str>,
}

pub struct Draft {
    pub config: TargetConfig,
    pub evidence: Traces,
    pub is_dormant: bool,
    /// Those of its sources that a `buf.gen.yaml` has a plugin for.
    pub in_templates: Vec<Utf8PathBuf>,
}

#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// To run. The configuration's targets name these schemas, which then serve only as examples.
    Run { configured: &'a HashSet<&'a Utf8Path> },
    /// To be written down, so a target must also serve what its files may gain.
    WriteDown,
}

pub fn discover(
    workspace: &Workspace,
    toolchain: &Toolchain,
    corrections: &Corrections,
    aim: Aim<'_>,
) -> Result<Discovered> {
    let (root, inventory) = (workspace.root.as_path(), workspace.inventory().complete()?);
    let (history, _) = rayon::join(|| History::read(workspace, toolchain), || outputs_in(workspace));
    let restoration = history.restoration();
    let restored =
        if restoration.files().is_empty() { workspace.clone() } else { workspace.under(&restoration) };
    let index = restored.generated();
    let is_deleted =
        |output: &&GeneratedFile| restoration.files().iter().any(|file| file.path == output.path);
    let (deleted, on_disk): (Vec<_>, Vec<_>) = outputs_in(&restored).into_iter().partition(is_deleted);
    let own = inventory.protos.par_iter().filter(|path| !is_hidden_from_go(root, path));
    let own: Vec<&Proto> =
        own.filter_map(|path| index.proto(path)).filter(|file| !file.is_from_go_to_protobuf()).collect();

    let mut buf = workspace.buf_modules();
    let (templates, obstacles) = buf_gen::read_templates(workspace, &mut buf);
    let tools = Tools::new(workspace, &history);
    let learner = Learner {
        root,
        files: &workspace.files,
        data_files: &inventory.data_files,
        index,
        imports: &ImportIndex::new(
            root,
            index.proto_paths(),
            index.modules.iter().map(ModuleRoot::import_prefix),
        ),
        templates: &templates,
        buf: &buf,
        tools: &tools,
        corrections,
    };

    let mut discovery = Discovery::new(&learner, &history, aim, obstacles);
    discovery.deleted = deleted.iter().map(|output| output.path.as_path()).collect();
    discovery.learn_from(&on_disk);
    discovery.learn_from(&deleted);
    let is_first_run = on_disk.is_empty() && discovery.sources.is_empty();
    discovery.grow(&own, is_first_run);
    let lacking_modules = if is_first_run { discovery.lacking_modules(&own) } else { BTreeSet::new() };
    discovery.follow_other_plugins(&own, is_first_run);
    discovery.learn_from_non_go_outputs(&own);
    match aim {
        Aim::Run { configured } if configured.is_empty() => {}
        Aim::Run { .. } => discovery.leave_out_configured(),
        Aim::WriteDown => discovery.add_standby_plugins(),
    }
    Ok(Discovered { lacking_modules, ..discovery.into_drafts(workspace, toolchain) })
}

fn outputs_in(workspace: &Workspace) -> Vec<&GeneratedFile> {
    let index = workspace.generated();
    let paths: Vec<&Utf8PathBuf> = index.named_like_outputs().collect();
    paths.par_iter().filter_map(|path| index.file(path)).filter(|output| !output.is_twin()).collect()
}

/// A `.proto` file that is generated from.
struct Known<'a> {
    file: &'a Proto,
    recipes: Vec<Recipe>,
    outputs: Vec<&'a GeneratedFile>,
    template: Option<&'a Template>,
    is_dormant: bool,
}

struct Discovery<'a> {
    learner: &'a Learner<'a>,
    history: &'a History<'a>,
    aim: Aim<'a>,
    sources: BTreeMap<&'a Utf8Path, Known<'a>>,
    /// Each source's outputs that are left alone.
    foreign: BTreeMap<&'a Utf8Path, Vec<&'a GeneratedFile>>,
    /// The outputs that no file of the checkout is the source of.
    sourceless: Vec<&'a GeneratedFile>,
    /// The output that holds each source's messages.
    messages: BTreeMap<&'a Utf8Path, &'a GeneratedFile>,
    /// The outputs that only the last commit has.
    deleted: HashSet<&'a Utf8Path>,
    unmanaged: Vec<Unmanaged>,
    obstacles: Vec<anyhow::Error>,
    skipped: Vec<String>,
}

impl<'a> Discovery<'a> {
    fn new(
        learner: &'a Learner<'a>,
        history: &'a History<'a>,
        aim: Aim<'a>,
        obstacles: Vec<anyhow::Error>,
    ) -> Self {
        Self {
            learner,
            history,
            aim,
            sources: BTreeMap::new(),
            foreign: BTreeMap::new(),
            sourceless: Vec::new(),
            messages: BTreeMap::new(),
            deleted: HashSet::new(),
            unmanaged: Vec::new(),
            obstacles,
            skipped: Vec::new(),
        }
    }

    fn learn_from(&mut self, outputs: &[&'a GeneratedFile]) {
        let learner = self.learner;
        let mut ties: Vec<(&GeneratedFile, Option<&Proto>)> =
            outputs.par_iter().map(|output| (*output, learner.index.source_of(output))).collect();
        ties.sort_by_key(|(output, _)| !output.holds_messages);
        for (output, file) in ties.iter().filter(|(output, _)| output.holds_messages) {
            if let Some(file) = file {
                self.messages.entry(&file.path).or_insert(output);
            }
        }

        let messages = &self.messages;
        let lessons: Vec<Result<Lesson<'a>, String>> = ties
            .par_iter()
            .map(|(output, file)| {
                let messages = file.and_then(|file| messages.get(file.path.as_path())).copied();
                learner.lesson(
                    output,
                    *file,
                    Some(*output).filter(|output| output.holds_messages).or(messages),
                )
            })
            .collect();
        for ((output, file), lesson) in ties.into_iter().zip(lessons) {
            match (file, lesson) {
                (Some(file), _) if self.is_deleted(output) && self.has_output_like(file, output) => {}
                (Some(file), Ok(lesson))
                    if self.is_deleted(output) && self.has_left_template(file, &lesson) => {}
                (Some(file), Ok(lesson)) => self.record(file, output, lesson),
                (_, Err(reason)) if !self.is_deleted(output) => {
                    match file {
                        Some(file) => self.foreign.entry(&file.path).or_default().push(output),
                        None => self.sourceless.push(output),
                    }
                    // Any tool may write an OpenAPI document, so only one with a source is known to be a plugin's.
                    if output.is_go() || file.is_some() {
                        self.unmanaged.push(Unmanaged { path: output.path.clone(), reason });
                    }
                }
                _ => {}
            }
        }
    }

    fn record(&mut self, file: &'a Proto, output: &'a GeneratedFile, lesson: Lesson<'a>) {
        if !self.is_configured(&file.path) {
            self.obstacles.extend(lesson.obstacle.map(Into::into));
        }
        let known = self.add(file, lesson.recipe);
        known.outputs.push(output);
        known.template = known.template.or(lesson.template);
    }

    /// Joins `recipe` to one that the file has, if a single compile can serve both.
    fn add(&mut self, file: &'a Proto, recipe: Recipe) -> &mut Known<'a> {
        let new =
            || Known { file, recipes: Vec::new(), outputs: Vec::new(), template: None, is_dormant: false };
        let known = self.sources.entry(&file.path).or_insert_with(new);
        match known.recipes.iter_mut().find(|other| other.can_take(&recipe)) {
            Some(other) => other.take(recipe),
            None => known.recipes.push(recipe),
        }
        known
    }

    fn outputs_of(&self, file: &Proto) -> impl Iterator<Item = &'a GeneratedFile> {
        let known = self.sources.get(file.path.as_path()).map(|known| &known.outputs);
        known.into_iter().chain(self.foreign.get(file.path.as_path())).flatten().copied()
    }

    fn is_deleted(&self, output: &GeneratedFile) -> bool {
        self.deleted.contains(output.path.as_path())
    }

    /// Whether the template of `file` has been edited, and no longer has the plugin of `lesson`.
    fn has_left_template(&self, file: &Proto, lesson: &Lesson<'_>) -> bool {
        let template = self.sources.get(file.path.as_path()).and_then(|known| known.template);
        lesson.template.is_none() && template.is_some_and(|template| self.history.is_edited(&template.path))
    }

    /// Whether the same plugin's output for `file` is on disk, in whatever place.
    fn has_output_like(&self, file: &Proto, deleted: &GeneratedFile) -> bool {
        let is_like = |output: &GeneratedFile| {
            !self.is_deleted(output)
                && output.path.file_name() == deleted.path.file_name()
                && output.header.generator == deleted.header.generator
        };
        self.outputs_of(file).any(is_like)
    }
}
