//! The plugins of a template that have left no Go to learn from, such as those of other languages.

use camino::Utf8Path;

use super::Discovery;
use super::recipe::{Destination, Step};
use crate::base::paths;
use crate::targets::buf_gen::{self, Template, TemplatePlugin};
use crate::targets::imports::is_public_schema;
use crate::workspace::generated::{GeneratedFile, Proto};

impl<'a> Discovery<'a> {
    /// Runs each on all of its template's inputs, as buf does.
    pub fn follow_other_plugins(&mut self, own: &[&'a Proto], is_first_run: bool) {
        for template in self.learner.templates {
            let is_new = is_first_run || self.history.is_edited(&template.path);
            let is_in_use = self.members(template).next().is_some()
                || (is_new && template.path.ends_with(buf_gen::FILE_NAME));
            let has_folder = |out: &Utf8Path| out != template.folder() && self.learner.files.is_folder(out);
            let others = template.plugins.iter().filter(|plugin| self.is_other(template, plugin));
            let is_used = |plugin: &&TemplatePlugin| {
                is_in_use || has_folder(&plugin.out) || !self.written_by(plugin).is_empty()
            };
            for plugin in others.filter(is_used).collect::<Vec<_>>() {
                if let Err(reason) = self.follow_other(template, plugin, own, is_first_run) {
                    self.skipped.push(format!(
                        "{}: skipped `{}`: {reason}",
                        paths::shown(&template.path),
                        plugin.label
                    ));
                }
            }
        }
    }

    pub fn is_other(&self, template: &Template, plugin: &TemplatePlugin) -> bool {
        let outputs =
            self.sources.values().flat_map(|known| &known.outputs).chain(self.foreign.values().flatten());
        let mut own = outputs.filter(|output| {
            output.path.starts_with(template.folder()) || output.path.starts_with(&plugin.out)
        });
        plugin.candidates().next().is_none()
            && !own.any(|it| it.is_go() && it.header.generator == plugin.program())
    }

    fn written_by(&self, plugin: &TemplatePlugin) -> Vec<&'a GeneratedFile> {
        plugin
            .non_go_candidates()
            .flat_map(|entry| self.learner.index.written_by(entry, &plugin.out))
            .collect()
    }

    fn follow_other(
        &mut self,
        template: &'a Template,
        plugin: &TemplatePlugin,
        own: &[&'a Proto],
        is_first_run: bool,
    ) -> Result<(), String> {
        let mut tool = self.learner.tools.in_template(template, plugin, None, None)?;
        tool.inferred.outputs = !is_first_run && self.history.has_listed(template, plugin);
        // Its files may have no header. Until `init` writes this down, the proof guards them.
        tool.overwrite = Some(true);
        // What is new in the template must run. Anything else may need what only the project's build has.
        tool.optional =
            (!self.history.has_base() || self.history.has_listed(template, plugin)).then_some(true);
        let refuted = self.learner.corrections.refuted.iter().map(|file| &file.path);
        let foreign = refuted.filter(|path| {
            path.starts_with(&plugin.out) && !matches!(path.extension(), Some("go" | "proto"))
        });
        tool.except = foreign.map(|path| globset::escape(&paths::relative(path, &plugin.out))).collect();

        let written = self.written_by(plugin);
        let mut picks = self.learner.corrections.picks.iter();
        if let Some(pick) = picks.find(|pick| written.iter().any(|file| file.path == pick.output)) {
            tool = tool.tweaked(&pick.tweaks);
        }
        let is_from_protoc = written.iter().any(|file| file.has_all_json_names() == Some(false));

        let step = Step { tool, place: Destination::in_template(plugin, None) };
        for &file in own.iter().filter(|file| template.gives(plugin, &file.path)) {
            let Some(mut recipe) = self.template_recipe(template, file, &step) else { continue };
            if is_from_protoc {
                (recipe.compiler, recipe.managed) = (None, None);
            }
            if !is_public_schema(&recipe.root.name_of(&file.path)) {
                self.add(file, recipe);
            }
        }
        Ok(())
    }
}
