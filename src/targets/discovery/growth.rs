//! Recipes for what has no output yet: a new schema, or a first service.

use camino::Utf8Path;

use super::recipe::{Destination, ImportRoot, Origin, Recipe, Step};
use super::{Discovery, Known};
use crate::base::paths;
use crate::targets::Unmanaged;
use crate::workspace::catalogue::{self, Contents, KnownPlugin, Trigger};
use crate::workspace::generated::Proto;

const BUILT_IN_GRPC: &str = "plugins=grpc";

impl<'a> Discovery<'a> {
    /// `is_first_run` if the checkout has no generated code at all.
    pub fn grow(&mut self, own: &[&'a Proto], is_first_run: bool) {
        let without_code: Vec<&Proto> =
            own.iter().copied().filter(|file| self.outputs_of(file).next().is_none()).collect();
        let covered = self.follow_templates(&without_code, is_first_run);
        let mut pending: Vec<&Proto> =
            without_code.into_iter().filter(|file| !covered.contains(&file.path)).collect();
        // A new file may be needed by another new file.
        while self.adopt_wanted(&mut pending, is_first_run) {}
        for file in pending {
            if let Some(recipe) = self.recipe_for(file, None).filter(|_| self.belongs_to_own_module(file)) {
                self.add(file, recipe).is_dormant = true;
            }
        }
        self.lend_options();
        self.enable_built_in_grpc();
        self.complete_recipes();
    }

    pub fn belongs_to_own_module(&self, file: &Proto) -> bool {
        let module = self.learner.index.module_of(&file.path);
        module
            .zip(file.schema.go_import_path())
            .is_some_and(|(module, path)| paths::below(path, &module.path).is_some())
    }

    /// Whether its declarations are those of code that has lost its source, and go into the same Go package.
    fn is_renamed(&self, file: &Proto) -> bool {
        self.sourceless.iter().filter_map(|output| output.schema.as_ref()).any(|old| {
            (&old.package, &old.go_package) == (&file.schema.package, &file.schema.go_package)
                && Utf8Path::new(&old.name).file_name() != file.path.file_name()
                && !old.names.is_disjoint(&file.schema.names)
        })
    }

    /// If so, the code that imports the package builds without code for `file`.
    fn has_go_package_on_disk(&self, file: &Proto) -> bool {
        let folder = file.schema.go_import_path().and_then(|path| {
            let module = self.learner.index.module_for(path)?;
            Some(module.folder.join(paths::below(path, &module.path)?))
        });
        folder
            .iter()
            .flat_map(|folder| self.learner.files.list(folder))
            .any(|path| path.extension() == Some("go"))
    }

    fn is_like_its_neighbours(&self, file: &Proto, is_new: bool) -> bool {
        let mut neighbours = self.sources.values().filter(|known| known.file.folder() == file.folder());
        neighbours.any(|known| is_new || known.file.schema.go_package == file.schema.go_package)
    }

    /// Gives a recipe to each of `pending` that something speaks for. Returns whether there was any.
    fn adopt_wanted(&mut self, pending: &mut Vec<&'a Proto>, is_first_run: bool) -> bool {
        let importers = self
            .sources
            .values()
            .flat_map(|known| known.file.schema.imports.iter().map(|import| (known.file, import)));
        let imported: Vec<(&Utf8Path, &String)> = importers
            .filter(|_| !pending.is_empty())
            .filter_map(|(file, import)| Some((self.learner.imports.find(&file.path, import)?, import)))
            .collect();
        let mut adopted: Vec<(&Proto, Recipe)> = Vec::new();
        pending.retain(|file| {
            let name = imported.iter().find(|(path, _)| *path == file.path).map(|(_, name)| name.as_str());
            let is_new = is_first_run || self.history.is_new(&file.path) || self.is_renamed(file);
            let is_wanted = self.is_like_its_neighbours(file, is_new)
                || ((is_new || (name.is_some() && !self.has_go_package_on_disk(file)))
                    && self.belongs_to_own_module(file));
            let recipe = is_wanted.then(|| self.recipe_for(file, name)).flatten();
            let stays = recipe.is_none();
            adopted.extend(recipe.map(|recipe| (*file, recipe)));
            stays
        });
        let has_adopted = !adopted.is_empty();
        for (file, recipe) in adopted {
            self.add(file, recipe);
        }
        has_adopted
    }

    /// How to write the messages of `file`: as the nearest source's are, else as `go.mod` suggests.
    fn recipe_for(&self, file: &Proto, imported_as: Option<&str>) -> Option<Recipe> {
        let index = self.learner.index;
        let module = index.module_of(&file.path);
        let in_module =
            file.schema.go_import_path().and_then(|path| index.module_for(path)).map(Destination::in_module);
        let models =
            self.sources.values().flat_map(|known| known.recipes.iter().map(move |recipe| (known, recipe)));
        let models = models.filter(|(known, recipe)| {
            recipe.messages_step().is_some()
                && (known.file.folder() == file.folder() || (recipe.managed.is_none() && module.is_some()))
        });
        let Some((model, recipe)) = models.max_by_key(|(known, _)| {
            (known.file.folder() == file.folder(), paths::shared_depth(&known.file.path, &file.path))
        }) else {
            let known =
                catalogue::named("go").filter(|known| self.learner.tools.is_used(known, &file.path))?;
            let step = Step { tool: self.learner.tools.required(known, &file.path).ok()?, place: in_module? };
            let root = imported_as
                .map_or(ImportRoot::at(self.buf_root(file).unwrap_or(&module?.folder)), |name| {
                    ImportRoot::of(&file.path, name, self.learner.root)
                });
            return Some(Recipe::new(root, step));
        };

        let is_neighbour = model.file.folder() == file.folder();
        let root = match imported_as {
            _ if is_neighbour => recipe.root.clone(),
            Some(name) if file.path.ends_with(name) => ImportRoot::of(&file.path, name, self.learner.root),
            _ if recipe.root.folder == model.file.folder() => ImportRoot::at(file.folder()),
            _ if file.path.starts_with(&recipe.root.folder) => recipe.root.clone(),
            _ => ImportRoot::at(&module?.folder),
        };
        let step = recipe.messages_step()?;
        let origin = Origin { source: &file.path, root: &root, go_import_path: file.schema.go_import_path() };
        let reached =
            step.place.folder_for(origin).and_then(|folder| index.go_import_path(&folder.join("code.go")));
        let keeps_place = (is_neighbour && model.file.schema.go_package == file.schema.go_package)
            || reached.as_deref() == file.schema.go_import_path();
        let place = in_module.filter(|_| !keeps_place).unwrap_or_else(|| step.place.clone());
        Some(Recipe { root, ..recipe.with_only(Step { tool: step.tool.clone(), place }) })
    }

    fn buf_root(&self, file: &Proto) -> Option<&Utf8Path> {
        let roots = &self.learner.buf.holder(&file.path)?.roots;
        roots.iter().find(|root| file.path.starts_with(root)).map(|root| root.as_path())
    }

    /// What a source had when its code was last generated. A source without code had nothing.
    pub fn old_contents(&self, known: &Known<'_>) -> Option<Contents> {
        let messages = self.messages.get(known.file.path.as_path());
        let embedded = messages.and_then(|output| output.schema.as_ref()).map(|schema| schema.contents);
        embedded.or((messages.is_some() || !known.outputs.is_empty()).then_some(known.file.schema.contents))
    }

    /// Whether a plugin with this trigger has something to write for the first time.
    /// One that had, and left no output, is not wanted for that file.
    pub fn is_newly_due(&self, known: &Known<'_>, trigger: Trigger) -> bool {
        known.file.schema.contents.has(trigger)
            && !self.old_contents(known).is_some_and(|old| old.has(trigger))
    }

    /// The code for enums alone shows no option, so it takes those of the messages beside it.
    fn lend_options(&mut self) {
        let shows_none = |known: &Known<'_>| {
            self.old_contents(known).is_some_and(|old| !old.has_messages && !old.has_services)
        };
        let is_guessed = |step: &&Step| step.tool.inferred.plugin;
        let mut loans: Vec<(&Utf8Path, Step)> = Vec::new();
        for known in self.sources.values().filter(|known| shows_none(known)) {
            let beside =
                self.sources.values().filter(|it| it.file.folder() == known.file.folder() && !shows_none(it));
            let lent =
                beside.flat_map(|other| &other.recipes).filter_map(Recipe::messages_step).find(is_guessed);
            loans.extend(lent.map(|step| (known.file.path.as_path(), step.clone())));
        }
        for (path, lent) in loans {
            let steps = self
                .sources
                .get_mut(path)
                .into_iter()
                .flat_map(|it| &mut it.recipes)
                .flat_map(|it| &mut it.steps);
            for step in steps.filter(|it| {
                it.tool.inferred.plugin && it.tool.name == lent.tool.name && it.tool.options.is_empty()
            }) {
                step.tool.options.clone_from(&lent.tool.options);
            }
        }
    }

    /// The older generators of messages write gRPC code themselves, so a first service is an option to them.
    fn enable_built_in_grpc(&mut self) {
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
            let takes_it = step
                .known()
                .is_some_and(|known| known.options.iter().any(|clue| clue.gives == BUILT_IN_GRPC));
            if takes_it && !step.has_option(BUILT_IN_GRPC) {
                step.tool.options.push(BUILT_IN_GRPC.to_owned());
            }
        }
    }

    /// Adds the plugins that have something to write for the first time.
    fn complete_recipes(&mut self) {
        let mut additions: Vec<(&'a Proto, Recipe)> = Vec::new();
        let mut unserved: Vec<Unmanaged> = Vec::new();
        for known in self.sources.values().filter(|known| known.template.is_none()) {
            let Some((recipe, messages)) =
                known.recipes.iter().find_map(|recipe| Some((recipe, recipe.messages_step()?)))
            else {
                continue;
            };
            let triggers = [Trigger::Files, Trigger::Messages, Trigger::Services, Trigger::HttpRules];
            for trigger in triggers.into_iter().filter(|trigger| self.is_newly_due(known, *trigger)) {
                if trigger == Trigger::Services && messages.has_option(BUILT_IN_GRPC) {
                    continue;
                }
                let mut steps = self.steps_like_nearest(known, trigger, messages);
                if steps.is_empty() {
                    steps.extend(self.step_from_go_mod(known, trigger, messages));
                }
                if steps.is_empty() && trigger == Trigger::Services && !known.is_dormant {
                    let reason = "its service gets no code, as go.mod requires no RPC library; \
                                  for gRPC, run `go get google.golang.org/grpc`";
                    unserved.push(Unmanaged { path: known.file.path.clone(), reason: reason.to_owned() });
                }
                let documents = self
                    .documents_like_neighbours(known)
                    .into_iter()
                    .filter(|_| trigger == Trigger::Services);
                let missing = steps
                    .into_iter()
                    .chain(documents)
                    .filter(|step| known.recipes.iter().all(|recipe| !recipe.runs(step.program())));
                additions.extend(missing.map(|step| (known.file, recipe.with_only(step))));
            }
        }
        self.unmanaged.append(&mut unserved);
        for (file, recipe) in additions {
            self.add(file, recipe);
        }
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
