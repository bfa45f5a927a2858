//! Works out a repository's targets from the headers of its generated files and from `go.mod`.

mod imports;
mod output;
mod recipe;
mod source;
mod targets;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use self::output::Output;
use self::recipe::{ImportRoot, Layout, Recipe, Step};
use self::source::{Candidate, Candidates};
use super::GoPlugin;
use crate::base::paths;
use crate::golang::GoMod;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::generate::TargetConfig;
use crate::workspace::inventory::{is_hidden_from_go, is_test_data};

/// A generated file that is left alone.
#[derive(Debug)]
pub struct Unmanaged {
    pub path: Utf8PathBuf,
    pub reason: String,
}

pub fn discover(workspace: &Workspace, toolchain: &Toolchain) -> Result<(Vec<TargetConfig>, Vec<Unmanaged>)> {
    let (root, inventory) = (workspace.root.as_path(), workspace.inventory());
    let modules = inventory.module_roots();
    let protos: Vec<&Utf8PathBuf> = inventory.all_protos().filter(|path| !is_test_data(root, path)).collect();
    let candidates = Candidates::read(root, &protos, &modules);
    let own = inventory.protos.iter().filter(|path| !is_hidden_from_go(root, path));
    let own: Vec<&Candidate> =
        own.filter_map(|path| candidates.get(path)).filter(|file| !file.is_generated).collect();

    let on_disk: Vec<Output> = inventory.generated.par_iter().filter_map(|path| Output::read(path)).collect();
    let deleted: Vec<Output>;
    let mut discovery = Discovery::new(root, &candidates);
    discovery.learn_from(&on_disk);
    if own.iter().any(|file| discovery.lacks_output(file)) {
        deleted = deleted_outputs(workspace, &on_disk, toolchain).unwrap_or_default();
        discovery.learn_from(&deleted);
    }
    if on_disk.is_empty() && discovery.sources.is_empty() {
        own.iter().for_each(|file| discovery.start_afresh(file));
    }
    discovery.adopt_neighbours(&own);
    discovery.complete_recipes();
    discovery.into_targets(toolchain)
}

/// The generated files of the last commit that are gone, or have lost their header.
fn deleted_outputs(workspace: &Workspace, on_disk: &[Output], toolchain: &Toolchain) -> Result<Vec<Output>> {
    let head = toolchain.revision(&workspace.root, "HEAD")?;
    let present: HashSet<&Utf8PathBuf> = on_disk.iter().map(|output| &output.path).collect();
    let mut entries = head.list(".pb.go")?;
    entries.retain(|entry| {
        workspace.owns(&entry.path)
            && !is_hidden_from_go(&workspace.root, &entry.path)
            && !present.contains(&entry.path)
    });
    let outputs = entries.iter().zip(head.read(&entries)?);
    Ok(outputs
        .filter_map(|(entry, bytes)| Output::new(&entry.path, &String::from_utf8_lossy(&bytes), true))
        .collect())
}

/// A `.proto` file that is generated from.
struct Known<'a> {
    file: &'a Candidate,
    recipes: Vec<Recipe>,
    outputs: Vec<&'a Output>,
}

struct Discovery<'a> {
    root: &'a Utf8Path,
    candidates: &'a Candidates<'a>,
    sources: BTreeMap<&'a str, Known<'a>>,
    /// Where protoc-gen-go wrote each file's code, or that of the neighbour whose target it joined.
    messages: HashMap<&'a Utf8Path, &'a Output>,
    /// Files whose messages come from a generator that we leave alone.
    foreign: HashSet<&'a Utf8Path>,
    unmanaged: Vec<Unmanaged>,
}

impl<'a> Discovery<'a> {
    fn new(root: &'a Utf8Path, candidates: &'a Candidates<'a>) -> Self {
        Self {
            root,
            candidates,
            sources: BTreeMap::new(),
            messages: HashMap::new(),
            foreign: HashSet::new(),
            unmanaged: Vec::new(),
        }
    }

    fn learn_from(&mut self, outputs: &'a [Output]) {
        // The second file of the hybrid API comes from the same run as the first.
        let outputs =
            outputs.par_iter().filter(|output| !output.path.as_str().ends_with("_protoopaque.pb.go"));
        let lessons: Vec<_> = outputs
            .map(|output| (output, self.candidates.source_of(output)))
            .map(|(output, file)| (output, file, self.recipe_of(output, file)))
            .collect();
        for (output, file, recipe) in lessons {
            let is_messages = GoPlugin::from_program(&output.header.generator) == Some(GoPlugin::Messages);
            self.messages.extend(file.filter(|_| is_messages).map(|file| (file.path.as_path(), output)));
            match (file, recipe) {
                (Some(file), Ok(recipe)) => self.add(file, recipe, Some(output)),
                (_, Err(reason)) if !output.is_deleted => {
                    let holds_messages = |file: &&Candidate| {
                        file.path
                            .file_name()
                            .is_some_and(|name| output.path.ends_with(GoPlugin::Messages.output_name(name)))
                    };
                    self.foreign.extend(
                        file.filter(|file| is_messages || holds_messages(file))
                            .map(|file| file.path.as_path()),
                    );
                    self.unmanaged.push(Unmanaged { path: output.path.clone(), reason });
                }
                _ => {}
            }
        }
    }

    /// The recipe that gives `output`, or why there is none.
    fn recipe_of(&self, output: &Output, file: Option<&Candidate>) -> Result<Recipe, String> {
        if file.is_some_and(|file| file.is_generated) {
            return Err("it comes from Kubernetes' go-to-protobuf".to_owned());
        }
        let (plugin, compiler) = output.tools()?;
        let name = output.header.source.as_deref().ok_or("its header names no source")?;
        let file = file.ok_or_else(|| format!("its source `{name}` is not in the checkout"))?;
        let obstacles = [
            (
                !output.path.ends_with(plugin.output_name(file.path.file_name().unwrap_or_default())),
                "it was renamed after it was generated",
            ),
            (
                plugin == GoPlugin::Grpc && file.is_parsed && !file.has_service,
                "its source no longer has a service",
            ),
            (output.is_reworked, "another tool renames its fields or changes their tags after protoc-gen-go"),
            (
                file.is_parsed && output.is_from_managed_mode(file, self.root),
                "it comes from buf's managed mode, which rewrites file options",
            ),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(applies, _)| *applies) {
            return Err(reason.to_owned());
        }
        let root = ImportRoot::of(&file.path, name, self.root);
        let step = Step::recorded_in(output, file, &root, self.root);
        Ok(Recipe { root, compiler: Some(compiler), steps: [(plugin, step)].into() })
    }

    /// Joins `recipe` to one that the file has, if a single compile can serve both.
    fn add(&mut self, file: &'a Candidate, recipe: Recipe, output: Option<&'a Output>) {
        let known = self.sources.entry(file.path.as_str()).or_insert_with(|| Known {
            file,
            recipes: Vec::new(),
            outputs: Vec::new(),
        });
        known.outputs.extend(output);
        let fits = |other: &&mut Recipe| {
            (&other.root, &other.compiler) == (&recipe.root, &recipe.compiler)
                && recipe.steps.keys().all(|plugin| !other.steps.contains_key(plugin))
        };
        match known.recipes.iter_mut().find(fits) {
            Some(other) => other.steps.extend(recipe.steps),
            None => known.recipes.push(recipe),
        }
    }

    fn runs(&self, file: &Candidate, plugin: GoPlugin) -> bool {
        let known = self.sources.get(file.path.as_str());
        known.is_some_and(|known| known.recipes.iter().any(|recipe| recipe.steps.contains_key(&plugin)))
    }

    fn lacks_output(&self, file: &Candidate) -> bool {
        let lacks =
            !self.runs(file, GoPlugin::Messages) || (file.has_service && !self.runs(file, GoPlugin::Grpc));
        lacks && !self.foreign.contains(file.path.as_path())
    }

    fn is_pinned(file: &Candidate, plugin: GoPlugin) -> bool {
        let go_mod = GoMod::nearest(&file.path).and_then(|path| GoMod::read(&path).ok());
        go_mod.is_some_and(|go_mod| go_mod.requirement(plugin.module()).is_some())
    }

    /// With no generated file to learn from, `go_package` and `go.mod` say it all.
    fn start_afresh(&mut self, file: &'a Candidate) {
        let (Some(module), Some(go_package)) = (self.candidates.module_of(&file.path), &file.go_import_path)
        else {
            return;
        };
        if paths::below(go_package, &module.path).is_some() && Self::is_pinned(file, GoPlugin::Messages) {
            let step = Step {
                version: None,
                out: module.folder.clone(),
                layout: Layout::Module(module.path.clone()),
                options: Vec::new(),
            };
            let root = ImportRoot { folder: module.folder.clone(), prefix: String::new() };
            self.add(file, Recipe { root, compiler: None, steps: [(GoPlugin::Messages, step)].into() }, None);
        }
    }

    /// A file without code of its own is compiled as the files beside it are.
    fn adopt_neighbours(&mut self, own: &[&'a Candidate]) {
        let mut models: HashMap<&Utf8Path, (Recipe, Option<&'a Output>)> = HashMap::new();
        for known in self.sources.values() {
            for recipe in &known.recipes {
                let model = (recipe.clone(), self.messages.get(known.file.path.as_path()).copied());
                let best = models.entry(paths::folder_of(&known.file.path)).or_insert_with(|| model.clone());
                if recipe.steps.len() > best.0.steps.len() {
                    *best = model;
                }
            }
        }
        for file in own {
            let is_new =
                !self.sources.contains_key(file.path.as_str()) && !self.foreign.contains(file.path.as_path());
            if let Some((recipe, output)) = models.get(paths::folder_of(&file.path)).filter(|_| is_new) {
                self.messages.extend(
                    output
                        .filter(|_| file.go_import_path.is_none())
                        .map(|output| (file.path.as_path(), output)),
                );
                self.add(file, recipe.clone(), None);
            }
        }
    }

    /// Adds the plugin whose output is gone, or whose first service has just been written.
    fn complete_recipes(&mut self) {
        let mut additions: Vec<(&'a Candidate, Recipe)> = Vec::new();
        for Known { file, recipes, outputs } in
            self.sources.values().filter(|known| self.lacks_output(known.file))
        {
            let Some((recipe, (_, present))) =
                recipes.first().and_then(|recipe| Some((recipe, recipe.steps.first_key_value()?)))
            else {
                continue;
            };
            let missing =
                if self.runs(file, GoPlugin::Messages) { GoPlugin::Grpc } else { GoPlugin::Messages };
            // A service that already had no gRPC code is served some other way.
            if missing == GoPlugin::Grpc && outputs.iter().any(|output| output.had_service) {
                continue;
            }
            let steps = self.sources.values().flat_map(|other| {
                other.recipes.iter().filter_map(|recipe| Some((other.file, recipe.steps.get(&missing)?)))
            });
            let model = steps
                .max_by_key(|(other, _)| paths::shared_depth(&other.path, &file.path))
                .map(|(_, step)| step);
            if model.is_some() || Self::is_pinned(file, missing) {
                let (version, options) =
                    model.map(|step| (step.version.clone(), step.options.clone())).unwrap_or_default();
                additions.push((
                    file,
                    Recipe {
                        steps: [(missing, Step { version, options, ..present.clone() })].into(),
                        ..recipe.clone()
                    },
                ));
            }
        }
        additions.into_iter().for_each(|(file, recipe)| self.add(file, recipe, None));
    }
}
