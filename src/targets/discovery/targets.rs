//! Groups what was discovered into as few targets as give the same bytes.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8Path;

use super::imports::{Needs, Survey};
use super::recipe::{ImportRoot, Recipe};
use super::source::Candidate;
use super::{Discovery, Known, Unmanaged};
use crate::base::paths;
use crate::golang::GoMod;
use crate::targets::GoPlugin;
use crate::toolchain::Toolchain;
use crate::workspace::GoImports;
use crate::workspace::config::generate::{PluginEntry, TargetConfig};

/// Files compile together when they share an import root and a module, whose `go.mod` gives the imports.
type Setting<'a> = (&'a ImportRoot, Option<&'a Utf8Path>);

impl Discovery<'_> {
    pub fn into_targets(mut self, toolchain: &Toolchain) -> Result<(Vec<TargetConfig>, Vec<Unmanaged>)> {
        let mut settings: BTreeMap<Setting<'_>, Vec<(&Known<'_>, &Recipe)>> = BTreeMap::new();
        for known in self.sources.values() {
            let module = self.candidates.module_of(&known.file.path).map(|module| module.folder.as_path());
            known
                .recipes
                .iter()
                .for_each(|recipe| settings.entry((&recipe.root, module)).or_default().push((known, recipe)));
        }

        let mut targets = Vec::new();
        for ((root, _), members) in settings {
            let places = members.iter().take(1).flat_map(|(known, _)| {
                known.outputs.iter().map(|output| &output.path).chain([&known.file.path])
            });
            let go_mods: Vec<_> =
                places.filter_map(|path| GoMod::nearest(path)).collect::<BTreeSet<_>>().into_iter().collect();
            let survey = Survey {
                root,
                candidates: self.candidates,
                outputs: &self.messages,
                modules: GoImports::new(&go_mods, toolchain)?,
            };
            let needs = survey.needs(&members.iter().map(|(known, _)| known.file).collect::<Vec<_>>());

            let recipes: BTreeSet<&Recipe> = members.iter().map(|(_, recipe)| *recipe).collect();
            let mut groups: BTreeMap<&Recipe, Vec<&Candidate>> = BTreeMap::new();
            for (known, recipe) in members {
                let Some(reason) = needs.obstacles.get(known.file.path.as_path()) else {
                    // gRPC writes nothing for a file without services, so that file may join a target that has it.
                    let fuller =
                        recipes.iter().find(|other| !known.file.has_service && only_adds_grpc(other, recipe));
                    groups.entry(fuller.unwrap_or(&recipe)).or_default().push(known.file);
                    continue;
                };
                let on_disk = known.outputs.iter().filter(|output| !output.is_deleted);
                self.unmanaged.extend(
                    on_disk.map(|output| Unmanaged { path: output.path.clone(), reason: reason.clone() }),
                );
            }
            targets
                .extend(groups.into_iter().map(|(recipe, files)| target(recipe, &files, &needs, self.root)));
        }
        self.unmanaged.sort_by(|one, other| one.path.cmp(&other.path));
        self.unmanaged.dedup_by(|one, other| one.path == other.path);
        Ok((targets, self.unmanaged))
    }
}

fn only_adds_grpc(fuller: &Recipe, plain: &Recipe) -> bool {
    let messages = |recipe: &'_ Recipe| recipe.steps.get(&GoPlugin::Messages).cloned();
    fuller.steps.len() > plain.steps.len()
        && fuller.compiler == plain.compiler
        && messages(fuller) == messages(plain)
}

fn target(recipe: &Recipe, files: &[&Candidate], needs: &Needs<'_>, top: &Utf8Path) -> TargetConfig {
    let root = &recipe.root;
    let mappings: Vec<String> = needs.mappings.iter().cloned().collect();
    let first = files.first().map_or(top, |file| &file.path);
    let common = first
        .ancestors()
        .find(|folder| files.iter().all(|file| file.path.starts_with(folder)))
        .unwrap_or(top);
    let name = if common == top { "protos" } else { common.file_stem().unwrap_or_default() };
    TargetConfig {
        name: Some(name.to_owned()),
        root: (root.folder != top).then(|| paths::relative(&root.folder, top)),
        import_prefix: Some(root.prefix.clone()).filter(|prefix| !prefix.is_empty()),
        include: needs.includes.iter().map(|folder| paths::relative(folder, &root.folder)).collect(),
        files: files.iter().map(|file| paths::relative(&file.path, &root.folder)).collect(),
        go_mod: None,
        protoc_version: recipe.compiler.clone(),
        plugins: recipe
            .steps
            .iter()
            .map(|(plugin, step)| PluginEntry(step.config(*plugin, root, &mappings)))
            .collect(),
    }
}
