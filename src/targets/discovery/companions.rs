//! The plugins that join the one for messages when a schema gets its first service, route or message.

use camino::Utf8Path;

use super::recipe::{Recipe, Step};
use super::{Discovery, Known};
use crate::base::paths;
use crate::targets::Unmanaged;
use crate::workspace::catalogue::{self, KnownPlugin, Trigger};
use crate::workspace::generated::Proto;

const BUILT_IN_GRPC: &str = "plugins=grpc";

impl<'a> Discovery<'a> {
    /// The older generators of messages write gRPC code themselves, so a first service is an option to them.
    pub fn enable_built_in_grpc(&mut self) {
        let is_due =
            |known: &&Known<'_>| known.template.is_none() && self.is_newly_due(known, Trigger::Services);
        let due: Vec<&Utf8Path> =
            self.sources.values().filter(is_due).map(|known| known.file.path.as_path()).collect();
        let recipes = self
            .sources
            .iter_mut()
            .filter(|(path, _)| due.contains(path))
            .flat_map(|(_, known)| &mut known.recipes);
        for step in recipes.flat_map(|recipe| &mut recipe.steps) {
            if has_built_in_grpc(step) && !step.has_option(BUILT_IN_GRPC) {
                step.tool.options.push(BUILT_IN_GRPC.to_owned());
            }
        }
    }

    /// Adds the plugins that have something to write for the first time.
    pub fn complete_recipes(&mut self) {
        let mut additions: Vec<(&'a Proto, Recipe)> = Vec::new();
        let mut unserved: Vec<Unmanaged> = Vec::new();
        for known in self.sources.values().filter(|known| known.template.is_none()) {
            let Some((recipe, messages)) = known.messages_step() else { continue };
            let triggers = [Trigger::Files, Trigger::Messages, Trigger::Services, Trigger::HttpRules];
            for trigger in triggers.into_iter().filter(|trigger| self.is_newly_due(known, *trigger)) {
                if trigger == Trigger::Services && messages.has_option(BUILT_IN_GRPC) {
                    continue;
                }
                let mut steps: Vec<Step> = self.steps_for(known, trigger, messages);
                if steps.is_empty() && trigger == Trigger::Services && !known.is_dormant {
                    unserved
                        .push(Unmanaged { path: known.file.path.clone(), reason: self.why_unserved(known) });
                }
                if trigger == Trigger::Services {
                    steps.extend(self.documents_like_neighbours(known));
                }
                let missing = steps.into_iter().filter(|step| !known.runs(step));
                additions.extend(missing.map(|step| (known.file, recipe.with_only(step))));
            }
        }
        self.unmanaged.append(&mut unserved);
        for (file, recipe) in additions {
            self.add(file, recipe);
        }
    }

    fn why_unserved(&self, known: &Known<'_>) -> String {
        let too_old =
            catalogue::all().iter().filter(|it| it.writes_for == Trigger::Services).find_map(|plugin| {
                let (runtime, earliest) = (plugin.runtime.as_ref()?, plugin.earliest_runtime()?);
                let required = self.learner.tools.version_of(runtime, &known.file.path)?;
                let program = plugin.program();
                plugin.release_for(required, 0).is_none().then(|| {
                    format!(
                        "{program} needs {runtime} {earliest} or later, and go.mod has {required}; \
                     run `go get {runtime}`"
                    )
                })
            });
        let absent = "go.mod requires no RPC library; for gRPC, run `go get google.golang.org/grpc`";
        format!("its service gets no code, as {}", too_old.as_deref().unwrap_or(absent))
    }

    /// Adds the plugins that a first service or route would get. Until then they write nothing.
    pub fn add_standby_plugins(&mut self) {
        let mut additions: Vec<(&'a Proto, Recipe)> = Vec::new();
        for known in self.sources.values().filter(|known| known.template.is_none()) {
            let Some((recipe, messages)) = known.messages_step() else { continue };
            for trigger in [Trigger::Services, Trigger::HttpRules] {
                let is_served = trigger == Trigger::Services && has_built_in_grpc(messages);
                if !is_served && !known.file.schema.contents.has(trigger) {
                    let steps = self.steps_for(known, trigger, messages).into_iter();
                    let missing = steps.filter(|step| !known.runs(step));
                    additions.extend(missing.map(|step| (known.file, recipe.with_only(step))));
                }
            }
        }
        for (file, recipe) in additions {
            self.add(file, recipe);
        }
    }

    /// Those of the nearest example, else the one that `go.mod` suggests, made to suit the schema.
    fn steps_for(&self, known: &Known<'_>, trigger: Trigger, messages: &Step) -> Vec<Step> {
        let mut steps: Vec<Step> = self.steps_like_nearest(known, trigger, messages);
        if steps.is_empty() {
            steps.extend(self.step_from_go_mod(known, trigger, messages));
        }
        for step in &mut steps {
            if let Some(option) = step.known().and_then(|plugin| plugin.opaque_option.as_ref()) {
                step.tool.options.retain(|other| other != option);
                if has_opaque_api(known.file, messages) {
                    step.tool.options.push(option.clone());
                }
            }
        }
        steps.into_iter().map(|step| step.new_enough_for(known.file)).collect()
    }

    /// The Go plugins with this trigger that run on the nearest source that has it.
    fn steps_like_nearest(&self, known: &Known<'_>, trigger: Trigger, messages: &Step) -> Vec<Step> {
        let is_model = |step: &&Step| {
            step.writes_for() == trigger
                && step.known().is_some_and(|known| known.writes_go() && !known.holds_messages)
        };
        let steps_of = |other: &Known<'_>| -> Vec<Step> {
            other.recipes.iter().flat_map(|recipe| &recipe.steps).filter(is_model).cloned().collect()
        };
        let models = self
            .sources
            .values()
            .filter(|other| !other.outputs.is_empty() && other.file.schema.contents.has(trigger));
        // Code for services is needed wherever they are. Other additions are a folder's own habit.
        let models = models.filter(|other| match trigger {
            Trigger::Services | Trigger::HttpRules => !steps_of(other).is_empty(),
            Trigger::Files | Trigger::Messages => true,
        });
        let nearest = models.max_by_key(|other| paths::shared_depth(&other.file.path, &known.file.path));
        let steps = nearest.map(steps_of).unwrap_or_default();
        steps.into_iter().map(|step| Step { place: messages.place.clone(), ..step }).collect()
    }

    /// The steps that write a document of its own for the nearest source with such services.
    fn documents_like_neighbours(&self, known: &Known<'_>) -> Vec<Step> {
        let is_alike = |other: &&Known<'_>| {
            let (own, theirs) = (known.file.schema.contents, other.file.schema.contents);
            !other.outputs.is_empty() && theirs.has_services && theirs.has_http_rules == own.has_http_rules
        };
        let alike = self.sources.values().filter(is_alike);
        let nearest = alike.max_by_key(|other| paths::shared_depth(&other.file.path, &known.file.path));
        let steps = nearest.into_iter().flat_map(|other| &other.recipes).flat_map(|recipe| &recipe.steps);
        steps
            .filter(|step| step.known().is_some_and(|it| !it.writes_go()) && step.tool.scope.is_none())
            .cloned()
            .collect()
    }

    /// The first plugin of the catalogue with this trigger whose runtime the module requires.
    fn step_from_go_mod(&self, known: &Known<'_>, trigger: Trigger, messages: &Step) -> Option<Step> {
        let (tools, place) = (self.learner.tools, &known.file.path);
        let fits = |plugin: &&KnownPlugin| {
            matches!(trigger, Trigger::Services | Trigger::HttpRules)
                && plugin.writes_for == trigger
                && plugin.runtime.is_some()
                && tools.is_used(plugin, place)
        };
        let tool = tools.required(catalogue::all().iter().find(fits)?, place).ok()?;
        Some(Step { tool, place: messages.place.clone() })
    }
}

/// Whether the structs that `messages` writes for `file` hide their fields.
fn has_opaque_api(file: &Proto, messages: &Step) -> bool {
    let in_schema = file.parsed.as_ref().and_then(|it| it.options.word("features.(pb.go).api_level"));
    let in_recipe = messages.tool.options.iter().find_map(|option| option.strip_prefix("default_api_level="));
    in_schema.or(in_recipe).map_or(file.edition() >= 2024, |level| level == "API_OPAQUE")
}

fn has_built_in_grpc(step: &Step) -> bool {
    step.known().is_some_and(|known| known.options.iter().any(|clue| clue.gives == BUILT_IN_GRPC))
}

impl Known<'_> {
    fn messages_step(&self) -> Option<(&Recipe, &Step)> {
        self.recipes.iter().find_map(|recipe| Some((recipe, recipe.messages_step()?)))
    }

    fn runs(&self, step: &Step) -> bool {
        self.recipes.iter().any(|recipe| recipe.runs(step.program()))
    }
}
