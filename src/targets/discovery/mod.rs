//! Works out a repository's targets from its `buf.gen.yaml` files, its generated files and its `go.mod` files.
//!
//! Each output is tied to its source (`source`) and gives a step of that source's recipe (`learn`).
//! Sources and plugins without an output follow a template (`templates`) or the nearest example (`growth`). Equal recipes
//! then make up a target (`drafts`).

mod drafts;
mod growth;
mod history;
mod imports;
mod learn;
mod output;
mod recipe;
mod service_file;
mod source;
mod templates;
mod tools;

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use self::history::History;
use self::learn::{Learner, Lesson};
use self::output::Output;
use self::recipe::Recipe;
use self::source::{Candidate, Candidates};
use self::tools::Tools;
use super::buf_gen::{self, Template};
use super::{Evidence, Unmanaged};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::generate::TargetConfig;
use crate::workspace::inventory::{is_hidden_from_go, is_test_data};

pub struct Discovered {
    pub drafts: Vec<Draft>,
    pub unmanaged: Vec<Unmanaged>,
    pub obstacles: Vec<anyhow::Error>,
    pub skipped: Vec<String>,
}

pub struct Draft {
    pub config: TargetConfig,
    pub evidence: Evidence,
    pub is_dormant: bool,
}

/// `refuted` are outputs whose recipe a run has shown to be wrong.
pub fn discover(workspace: &Workspace, toolchain: &Toolchain, refuted: &[Unmanaged]) -> Result<Discovered> {
    let (root, inventory) = (workspace.root.as_path(), workspace.inventory().complete()?);
    let modules = inventory.module_roots();
    let protos: Vec<&Utf8PathBuf> = inventory.all_protos().filter(|path| !is_test_data(root, path)).collect();
    let (history, (candidates, mut on_disk)) = rayon::join(
        || History::read(workspace, toolchain),
        || (Candidates::read(root, &protos, &modules), output::read_all(inventory, &protos)),
    );
    let deleted = history.deleted_outputs(workspace, &on_disk, &protos);
    on_disk.retain(|output| deleted.iter().all(|committed| committed.path != output.path));
    let own = inventory.protos.iter().filter(|path| !is_hidden_from_go(root, path));
    let own: Vec<&Candidate> =
        own.filter_map(|path| candidates.get(path)).filter(|file| !file.is_generated).collect();

    let mut buf = workspace.buf_modules();
    let (templates, obstacles) = buf_gen::read_templates(workspace, &mut buf);
    let tools = Tools::new(inventory, &modules, &history);
    let learner = Learner {
        root,
        data_files: &inventory.data_files,
        candidates: &candidates,
        templates: &templates,
        buf: &buf,
        tools: &tools,
        refuted,
    };

    let mut discovery = Discovery::new(&learner, &history, obstacles);
    discovery.learn_from(&on_disk);
    discovery.learn_from(&deleted);
    let is_first_run = on_disk.is_empty() && discovery.sources.is_empty();
    discovery.grow(&own, is_first_run);
    Ok(discovery.into_drafts(workspace, toolchain))
}

/// A `.proto` file that is generated from.
struct Known<'a> {
    file: &'a Candidate,
    recipes: Vec<Recipe>,
    outputs: Vec<&'a Output>,
    template: Option<&'a Template>,
    is_dormant: bool,
}

struct Discovery<'a> {
    learner: &'a Learner<'a>,
    history: &'a History<'a>,
    sources: BTreeMap<&'a Utf8Path, Known<'a>>,
    /// Each source's outputs that are left alone.
    foreign: BTreeMap<&'a Utf8Path, Vec<&'a Output>>,
    /// The outputs that no file of the checkout is the source of.
    sourceless: Vec<&'a Output>,
    /// The output that holds each source's messages.
    messages: BTreeMap<&'a Utf8Path, &'a Output>,
    unmanaged: Vec<Unmanaged>,
    obstacles: Vec<anyhow::Error>,
    skipped: Vec<String>,
}

impl<'a> Discovery<'a> {
    fn new(learner: &'a Learner<'a>, history: &'a History<'a>, obstacles: Vec<anyhow::Error>) -> Self {
        Self {
            learner,
            history,
            sources: BTreeMap::new(),
            foreign: BTreeMap::new(),
            sourceless: Vec::new(),
            messages: BTreeMap::new(),
            unmanaged: Vec::new(),
            obstacles,
            skipped: Vec::new(),
        }
    }

    fn learn_from(&mut self, outputs: &'a [Output]) {
        let learner = self.learner;
        let (with_messages, others): (Vec<&Output>, Vec<&Output>) =
            outputs.iter().partition(|output| output.holds_messages);
        let sources = learner.candidates.sources_of(&with_messages);
        for (output, file) in with_messages.iter().zip(&sources) {
            if let Some(file) = file {
                self.messages.entry(&file.path).or_insert(output);
            }
        }
        let mut ties: Vec<(&Output, Option<&Candidate>)> = with_messages.into_iter().zip(sources).collect();
        let companions = learner.candidates.sources_beside(&others, &self.messages);
        ties.extend(others.into_iter().zip(companions));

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
                (Some(file), _) if output.is_deleted() && self.has_output_like(file, output) => {}
                (Some(file), Ok(lesson)) => self.record(file, output, lesson),
                (_, Err(reason)) if !output.is_deleted() => {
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

    fn record(&mut self, file: &'a Candidate, output: &'a Output, lesson: Lesson<'a>) {
        self.obstacles.extend(lesson.obstacle.map(Into::into));
        let known = self.add(file, lesson.recipe);
        known.outputs.push(output);
        known.template = known.template.or(lesson.template);
    }

    /// Joins `recipe` to one that the file has, if a single compile can serve both.
    fn add(&mut self, file: &'a Candidate, recipe: Recipe) -> &mut Known<'a> {
        let new =
            || Known { file, recipes: Vec::new(), outputs: Vec::new(), template: None, is_dormant: false };
        let known = self.sources.entry(&file.path).or_insert_with(new);
        match known.recipes.iter_mut().find(|other| other.can_take(&recipe)) {
            Some(other) => other.take(recipe),
            None => known.recipes.push(recipe),
        }
        known
    }

    fn outputs_of(&self, file: &Candidate) -> impl Iterator<Item = &'a Output> {
        let known = self.sources.get(file.path.as_path()).map(|known| &known.outputs);
        known.into_iter().chain(self.foreign.get(file.path.as_path())).flatten().copied()
    }

    /// Whether the same plugin's output for `file` is on disk, in whatever place.
    fn has_output_like(&self, file: &Candidate, deleted: &Output) -> bool {
        let is_like = |output: &Output| {
            !output.is_deleted()
                && output.path.file_name() == deleted.path.file_name()
                && output.header.generator == deleted.header.generator
        };
        self.outputs_of(file).any(is_like)
    }
}
