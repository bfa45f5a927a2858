//! What a `buf.gen.yaml` asks for beyond the outputs that exist.

use std::collections::HashSet;

use camino::Utf8PathBuf;

use super::recipe::{Destination, ImportRoot, Layout, Recipe, Step};
use super::{Discovery, Known};
use crate::base::paths;
use crate::targets::buf_gen::{self, Template, TemplatePlugin};
use crate::targets::imports::is_public_schema;
use crate::toolchain::CompilerVersion;
use crate::workspace::catalogue::KnownPlugin;
use crate::workspace::config::generate::Scope;
use crate::workspace::generated::Proto;

/// The name of a merged OpenAPI document, unless `merge_file_name` gives another.
const MERGED_NAME: &str = "apidocs";

impl<'a> Discovery<'a> {
    /// Returns those of `without_code` that a template speaks for.
    pub fn follow_templates(
        &mut self,
        without_code: &[&'a Proto],
        is_first_run: bool,
    ) -> HashSet<&'a Utf8PathBuf> {
        let mut covered: HashSet<&Utf8PathBuf> = HashSet::new();
        let mut templates: Vec<&Template> = self.learner.templates.iter().collect();
        templates.sort_by_key(|template| self.members(template).next().is_none());
        for template in templates {
            let is_in_use = self.members(template).next().is_some();

            // One without outputs in a checkout that has others is an example, or its code is not committed.
            let is_starting = !is_in_use
                && template.path.ends_with(buf_gen::FILE_NAME)
                && (is_first_run || self.history.is_edited(&template.path));
            if !is_in_use && !is_starting {
                continue;
            }
            for &file in without_code {
                let Some(root) = template.root_of(&file.path, self.learner.buf).map(ImportRoot::at) else {
                    continue;
                };
                if !is_public_schema(&root.name_of(&file.path)) && covered.insert(&file.path) {
                    let is_dormant = !is_starting && !self.is_wanted_by(template, file);
                    let known = Known {
                        file,
                        recipes: Vec::new(),
                        outputs: Vec::new(),
                        template: Some(template),
                        is_dormant,
                    };
                    self.sources.insert(&file.path, known);
                }
            }
            self.skipped.extend(
                template.unhonoured.iter().map(|line| format!("{}: {line}", paths::shown(&template.path))),
            );
            let with_go: Vec<&TemplatePlugin> =
                template.plugins.iter().filter(|it| !self.is_other(template, it)).collect();
            for plugin in with_go {
                if let Err(reason) = self.follow_plugin(template, plugin, is_starting) {
                    self.skipped.push(format!(
                        "{}: skipped `{}`: {reason}",
                        paths::shown(&template.path),
                        plugin.label
                    ));
                }
            }
        }
        self.sources.retain(|_, known| !known.recipes.is_empty());
        covered
    }

    pub fn members(&self, template: &Template) -> impl Iterator<Item = &Known<'a>> {
        self.sources.values().filter(move |known| known.template.is_some_and(|own| own.path == template.path))
    }

    /// Whether a template states any of its steps.
    pub fn is_in_template(&self, known: &Known<'_>) -> bool {
        let is_stated = |step: &Step| {
            self.learner.templates.iter().any(|template| {
                let mut plugins = template.plugins.iter();
                plugins.any(|plugin| plugin.out == step.place.out && template.gives(plugin, &known.file.path))
            })
        };
        let mut steps = known.recipes.iter().flat_map(|recipe| &recipe.steps);
        known.template.is_some() || steps.any(|step| !step.tool.inferred.plugin && is_stated(step))
    }

    /// A committed file is one that buf is told to leave out if its code would go into another module, or
    /// if it repeats another source.
    fn is_wanted_by(&self, template: &Template, file: &Proto) -> bool {
        let root = template.root_of(&file.path, self.learner.buf).map(ImportRoot::at);
        let go_package = root.and_then(|root| self.learner.go_package(file, &root, Some(template)));
        let is_foreign = |path: &String| {
            path.split('/').next().is_some_and(|host| host.contains('.') && !host.starts_with('.'))
                && self.learner.index.module_for(path.split(';').next().unwrap_or(path)).is_none()
        };
        let is_original = |other: &Known<'_>| {
            !other.outputs.is_empty()
                && other.file.schema.package == file.schema.package
                && other.file.schema.go_package == file.schema.go_package
                && !other.file.schema.names.is_disjoint(&file.schema.names)
        };
        self.history.is_new(&file.path)
            || (go_package.is_some_and(|path| !is_foreign(&path)) && !self.sources.values().any(is_original))
    }

    /// Runs `plugin` on the files that it is due for. `is_starting` if the template has never been run.
    fn follow_plugin(
        &mut self,
        template: &'a Template,
        plugin: &TemplatePlugin,
        is_starting: bool,
    ) -> Result<(), String> {
        let is_listed_twice =
            template.plugins.iter().filter(|other| other.program() == plugin.program()).count() > 1;
        let runs_it = |step: &&Step| {
            (plugin.candidates().any(|known| known.program() == step.program())
                || step.program() == plugin.program())
                && (!is_listed_twice || step.place.out == plugin.out)
        };
        let steps = self.members(template).flat_map(|known| &known.recipes).flat_map(|recipe| &recipe.steps);
        let models: Vec<&Step> = steps.filter(runs_it).collect();
        let version = |step: &&Step| step.tool.version.as_deref().and_then(crate::golang::semver);
        let model: Option<Step> = models.iter().copied().max_by_key(version).cloned();
        let known = model.as_ref().and_then(Step::known).or_else(|| self.likeliest(plugin));
        let recorded = model.as_ref().map(|step| step.tool.clone());
        // If all of its code lies elsewhere, a script moves it, or buf is run in another folder.
        let written = Destination::in_template(plugin, known);
        let is_elsewhere = models.iter().all(|step| step.place != written && step.place == models[0].place);
        let shown = models.first().map(|step| step.place.clone()).filter(|_| is_elsewhere);
        let mut step = Step {
            tool: self.learner.tools.in_template(template, plugin, known, recorded)?,
            place: shown.filter(|place| !matches!(place.layout, Layout::Moved(_))).unwrap_or(written),
        };

        let is_joint = known.is_some() && step.tool.scope.is_some();
        let has_outputs =
            model.is_some() || (is_joint && self.learner.files.is_file(&merged_document(plugin, known)));
        let is_document = known.is_some_and(|known| !known.writes_go());
        step.tool.inferred.outputs =
            is_document && !has_outputs && !is_starting && self.history.has_listed(template, plugin);
        let sees_all = is_joint || step.tool.scope == Some(Scope::All);
        let is_due = |known: &&Known<'_>| {
            let has_step = known.recipes.iter().flat_map(|recipe| &recipe.steps).any(|step| runs_it(&step));
            let is_left_alone =
                self.foreign.get(known.file.path.as_path()).into_iter().flatten().any(|output| {
                    step.known().map_or(output.header.generator == step.program(), |known| {
                        output.path.as_str().ends_with(&known.suffix)
                            && output.header.generator == known.header
                    })
                });
            !has_step
                && template.gives(plugin, &known.file.path)
                && !is_left_alone
                && (sees_all || !has_outputs || self.is_newly_due(known, step.writes_for()))
        };
        let due = self.members(template).filter(is_due);
        let is_pinned = plugin.version().is_some();
        let due = due.filter_map(|known| {
            let step = if is_pinned { step.clone() } else { step.clone().new_enough_for(known.file) };
            Some((known.file, self.template_recipe(template, known.file, &step)?))
        });
        for (file, recipe) in due.collect::<Vec<_>>() {
            self.add(file, recipe);
        }
        Ok(())
    }

    /// `None` if `file` is not one of the template's inputs.
    pub fn template_recipe(&self, template: &Template, file: &Proto, step: &Step) -> Option<Recipe> {
        let root = ImportRoot::at(template.root_of(&file.path, self.learner.buf)?);
        Some(Recipe {
            managed: template.managed.as_ref().map(|_| template.path.clone()),
            compiler: Some(CompilerVersion::Unknown),
            formatter: self
                .members(template)
                .flat_map(|known| &known.recipes)
                .find_map(|recipe| recipe.formatter),
            ..Recipe::new(root, step.clone())
        })
    }

    /// Of the entries with the plugin's name, the latest that a `go.mod` gives a version.
    fn likeliest(&self, plugin: &TemplatePlugin) -> Option<&'static KnownPlugin> {
        let has_version = |known: &&KnownPlugin| self.learner.tools.required(known, &plugin.out).is_ok();
        plugin.candidates().filter(has_version).last().or_else(|| plugin.candidates().last())
    }
}

fn merged_document(plugin: &TemplatePlugin, known: Option<&KnownPlugin>) -> Utf8PathBuf {
    let name = plugin.options.iter().find_map(|option| option.strip_prefix("merge_file_name="));
    let suffix = known.map_or("", |known| &known.suffix);
    plugin.out.join([name.unwrap_or(MERGED_NAME), suffix].concat())
}
