//! Groups what was discovered into as few targets as give the same bytes.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::imports::{Needs, Survey, well_known_mappings};
use super::recipe::{ImportRoot, Recipe, Step};
use super::{Discovered, Discovery, Draft, Known};
use crate::base::paths;
use crate::targets::Traces;
use crate::targets::acronyms::Acronyms;
use crate::toolchain::Toolchain;
use crate::workspace::config::generate::{PluginEntry, TargetConfig};
use crate::workspace::generated::Proto;
use crate::workspace::{GoImports, Workspace};

/// Files compile together when they share an import root and a module, whose `go.mod` gives the imports.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Setting<'a> {
    root: &'a ImportRoot,
    module: Option<&'a Utf8Path>,
    managed: Option<&'a Utf8PathBuf>,
    is_dormant: bool,
}

/// Files that one target can serve.
struct Group<'a> {
    recipe: Recipe,
    well_known: BTreeSet<String>,
    members: Vec<&'a Known<'a>>,
}

impl Discovery<'_> {
    pub fn into_drafts(mut self, workspace: &Workspace, toolchain: &Toolchain) -> Discovered {
        let mut settings: BTreeMap<Setting<'_>, Vec<(&Known<'_>, &Recipe)>> = BTreeMap::new();
        for known in self.sources.values() {
            let module = self.learner.index.module_of(&known.file.path).map(|module| module.folder.as_path());
            for recipe in &known.recipes {
                let setting = Setting {
                    root: &recipe.root,
                    module,
                    managed: recipe.managed.as_ref(),
                    is_dormant: known.is_dormant,
                };
                settings.entry(setting).or_default().push((known, recipe));
            }
        }

        let mut drafts: Vec<Draft> = Vec::new();
        for (setting, members) in settings {
            let go_mod = setting.module.map(|folder| folder.join("go.mod"));
            let modules = match GoImports::new(&workspace.files, go_mod.as_slice(), toolchain) {
                Ok(modules) => modules,
                Err(problem) => {
                    self.obstacles.push(problem);
                    continue;
                }
            };
            for group in groups(&members) {
                let files: Vec<&Proto> = group.members.iter().map(|known| known.file).collect();
                let template = self.learner.template_at(setting.managed);
                let survey = Survey {
                    learner: self.learner,
                    recipe: &group.recipe,
                    template,
                    messages: &self.messages,
                    modules: &modules,
                };
                let mut config = self.config(&group, &files, survey.needs(&files));
                if workspace.config.protoc.version.is_some() {
                    config.protoc_version = None;
                }
                let evidence = self.evidence(&group);
                config.include.extend(
                    evidence.go_packages.intersection(&self.learner.corrections.go_packages).cloned(),
                );
                let stated = group.members.iter().filter(|known| self.is_in_template(known));
                let in_templates = stated.map(|known| known.file.path.clone()).collect();
                drafts.push(Draft { config, evidence, is_dormant: setting.is_dormant, in_templates });
            }
        }
        self.unmanaged.sort_by(|one, other| one.path.cmp(&other.path));
        Discovered {
            drafts,
            unmanaged: self.unmanaged,
            obstacles: self.obstacles,
            skipped: self.skipped,
            lacking_modules: BTreeSet::new(),
        }
    }

    fn config(&self, group: &Group<'_>, files: &[&Proto], mut needs: Needs) -> TargetConfig {
        let (recipe, top) = (&group.recipe, self.learner.root);
        let root = &recipe.root;
        let relative = |path: &Utf8PathBuf| paths::relative(path, &root.folder);
        needs.mappings.extend(group.well_known.iter().cloned());
        let aliases = needs.aliases.iter().map(|(prefix, folder)| format!("{prefix}={}", relative(folder)));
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
            include: needs.includes.iter().map(relative).chain(aliases).collect(),
            files: files.iter().map(|file| relative(&file.path)).collect(),
            go_mod: None,
            protoc_version: recipe.compiler.clone(),
            managed: recipe.managed.as_ref().map(relative),
            acronyms: recipe.acronyms.entries(),
            inject_tags: recipe.injects_tags,
            formatter: recipe.formatter,
            plugins: recipe
                .steps
                .iter()
                .map(|step| PluginEntry(step.config(root, &needs.mappings)))
                .collect(),
        }
    }

    fn evidence(&self, group: &Group<'_>) -> Traces {
        let mut evidence = Traces::default();
        for known in &group.members {
            let file = known.file;
            let on_disk = known.outputs.iter().filter(|output| !self.is_deleted(output));
            evidence.outputs.insert(
                file.path.clone(),
                on_disk.map(|output| (output.header.generator.clone(), output.path.clone())).collect(),
            );
            let packages = known.outputs.iter().flat_map(|output| &output.imports);
            evidence.go_packages.extend(
                packages
                    .filter(|package| package.split('/').next().is_some_and(|host| host.contains('.')))
                    .cloned(),
            );
            let old_imports =
                match self.messages.get(file.path.as_path()).and_then(|output| output.schema.as_ref()) {
                    Some(schema) => schema.imports.as_slice(),
                    None if self.history.is_new(&file.path) || self.messages.is_empty() => &[],
                    None => &file.schema.imports,
                };
            evidence.old_imports.extend(old_imports.iter().cloned());
        }
        evidence.old_imports.retain(|import| !self.history.has_lost(import));
        evidence
    }
}

fn groups<'a>(members: &[(&'a Known<'a>, &Recipe)]) -> Vec<Group<'a>> {
    // A file with no word to rename shows no acronym, and its next field may have one.
    let mut acronyms = Acronyms::default();
    for (_, recipe) in members {
        acronyms.extend(&recipe.acronyms);
    }
    // Only some of the files of a joint run show that it was one.
    let steps = members.iter().flat_map(|(_, recipe)| &recipe.steps);
    let joint: BTreeSet<&str> =
        steps.filter(|step| step.tool.with_imports.is_some()).map(Step::program).collect();
    let mut members: Vec<&(&Known<'_>, &Recipe)> = members.iter().collect();
    members.sort_by_key(|(_, recipe)| std::cmp::Reverse(recipe.steps.len()));

    let mut groups: Vec<Group<'a>> = Vec::new();
    for &(known, recipe) in members {
        let mut recipe = Recipe { acronyms: acronyms.clone(), ..recipe.clone() };
        for step in recipe.steps.iter_mut().filter(|step| joint.contains(step.program())) {
            step.tool.with_imports = Some(true);
        }
        let well_known = well_known_mappings(known.file, &known.outputs);
        if let Some(group) = groups.iter_mut().find(|group| group.recipe.is_one_run_with(&recipe)) {
            // Only some of its files may show the version.
            if recipe.steps.iter().any(|step| step.tool.version.is_some()) {
                group.recipe.steps = recipe.steps;
            }
            group.well_known.extend(well_known);
            group.members.push(known);
            continue;
        }
        match groups.iter_mut().find(|group| group.serves(known.file, &recipe, &well_known)) {
            Some(group) => group.members.push(known),
            None => groups.push(Group { recipe, well_known, members: vec![known] }),
        }
    }
    for group in &mut groups {
        group.members.sort_by_key(|known| &known.file.path);
    }
    groups
}

impl Group<'_> {
    /// A plugin writes nothing for a file that lacks its trigger, so that file may join a target that has it.
    fn serves(&self, file: &Proto, recipe: &Recipe, well_known: &BTreeSet<String>) -> bool {
        let mut extra = self.recipe.steps.iter().filter(|step| !recipe.steps.contains(step));
        let is_imported = |mapping: &&String| {
            file.schema.imports.iter().any(|import| mapping.starts_with(&format!("M{import}=")))
        };
        (&self.recipe.compiler, self.recipe.formatter) == (&recipe.compiler, recipe.formatter)
            && self.recipe.injects_tags == recipe.injects_tags
            && recipe.steps.iter().all(|step| self.recipe.steps.contains(step))
            && extra.all(|step| file.parsed.is_some() && !file.schema.contents.has(step.writes_for()))
            && self.well_known.iter().filter(is_imported).eq(well_known)
    }
}
