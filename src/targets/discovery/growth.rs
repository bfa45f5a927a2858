//! Recipes for the messages of a schema that has no output yet.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::recipe::{Destination, ImportRoot, Origin, Recipe, Step};
use super::{Discovery, Known};
use crate::base::paths;
use crate::workspace::catalogue::{self, Contents, Trigger};
use crate::workspace::generated::Proto;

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
            if self.belongs_to_own_module(file)
                && let Some(recipe) = self.recipe_for(file, None)
            {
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
        if pending.is_empty() {
            return false;
        }
        let imports_of = |importers: Vec<&'a Proto>| -> Vec<(&Utf8Path, &String)> {
            let imports =
                importers.into_iter().flat_map(|file| file.schema.imports.iter().map(move |it| (file, it)));
            imports
                .filter_map(|(file, import)| Some((self.learner.imports.find(&file.path, import)?, import)))
                .collect()
        };
        let needed = imports_of(self.sources.values().map(|known| known.file).collect());
        // An import fixes the name of a file, also where both are new.
        let imported = [needed.clone(), imports_of(pending.clone())].concat();
        let mut adopted: Vec<(&Proto, Recipe)> = Vec::new();
        pending.retain(|file| {
            let name = imported.iter().find(|(path, _)| *path == file.path).map(|(_, name)| name.as_str());
            let is_needed = needed.iter().any(|(path, _)| *path == file.path);
            let is_new = is_first_run || self.history.is_new(&file.path) || self.is_renamed(file);
            let is_wanted = self.is_like_its_neighbours(file, is_new)
                || ((is_new || (is_needed && !self.has_go_package_on_disk(file)))
                    && self.belongs_to_own_module(file));
            let recipe = is_wanted.then(|| self.recipe_for(file, name)).flatten();
            let stays = recipe.is_none();
            adopted.extend(recipe.map(|recipe| (*file, recipe)));
            stays
        });
        let has_adopted = !adopted.is_empty();
        let is_imported: HashSet<Utf8PathBuf> = imported.iter().map(|(path, _)| path.to_path_buf()).collect();
        for (file, mut recipe) in adopted {
            if !is_imported.contains(&file.path) {
                self.avoid_taken_name(file, &mut recipe);
            }
            self.add(file, recipe);
        }
        has_adopted
    }

    /// Go registers each file under the name that the compiler saw, and panics at a second file of one name.
    /// No two files have the same path from their module's folder.
    fn avoid_taken_name(&self, file: &Proto, recipe: &mut Recipe) {
        let (index, name) = (self.learner.index, recipe.root.name_of(&file.path));
        let Some(module) = index.module_of(&file.path) else { return };
        let is_to_be_registered = self.sources.values().any(|other| {
            other.file.path.file_name() == file.path.file_name()
                && other.recipes.iter().any(|recipe| recipe.root.name_of(&other.file.path) == name)
        });
        let is_registered = self.messages.values().any(|output| output.source_name() == Some(&name));
        if !is_to_be_registered && !is_registered {
            return;
        }
        let (root, go_import_path) = (ImportRoot::at(&module.folder), file.schema.go_import_path());
        for step in &mut recipe.steps {
            let folder =
                step.place.folder_for(Origin { source: &file.path, root: &recipe.root, go_import_path });
            if let Some(folder) = folder {
                let origin = Origin { source: &file.path, root: &root, go_import_path };
                step.place = Destination::reaching(&folder, origin, self.learner.root);
            }
        }
        recipe.root = root;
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
        let place = match in_module {
            Some(place) if !keeps_place => place,
            _ => step.place.clone(),
        };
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
    /// If the file had services and no gRPC output, for example, none is added.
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
}
