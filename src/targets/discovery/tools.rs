//! Which program a header or a template means, and at which version.

use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};

use super::history::History;
use crate::base::files::Files;
use crate::base::paths;
use crate::golang::{GoMod, Header, semver};
use crate::targets::buf_gen::{Command, GoCommand, Template, TemplatePlugin};
use crate::targets::lock_files;
use crate::targets::target::is_published;
use crate::workspace::Workspace;
use crate::workspace::catalogue::{self, KnownPlugin, NonGoPlugin, Sample};
use crate::workspace::config::generate::{Inferred, PluginConfig, Scope};
use crate::workspace::generated::{Index, Proto};
use crate::workspace::inventory::Inventory;

const OF_GUESSED_VERSION: Inferred = Inferred { plugin: false, version: true, outputs: false };

pub struct Tools<'a> {
    workspace: &'a Workspace,
    files: &'a Files,
    inventory: &'a Inventory,
    index: &'a Index,
    history: &'a History<'a>,
    go_mods: OnceLock<Vec<GoMod>>,
}

impl<'a> Tools<'a> {
    pub fn new(workspace: &'a Workspace, history: &'a History<'a>) -> Self {
        let (inventory, index) = (workspace.inventory(), workspace.generated());
        Self { workspace, files: &workspace.files, inventory, index, history, go_mods: OnceLock::new() }
    }

    /// Every `go.mod` that parses: those above `place` from the inside out, then the nearest of the others.
    fn go_mods_from(&self, place: &Utf8Path) -> Vec<&GoMod> {
        let read =
            || self.inventory.go_mods.iter().filter_map(|path| GoMod::read(self.files, path).ok()).collect();
        let mut go_mods: Vec<&GoMod> = self.go_mods.get_or_init(read).iter().collect();
        go_mods.sort_by_key(|go_mod| {
            std::cmp::Reverse((
                place.starts_with(go_mod.folder()),
                paths::shared_depth(go_mod.folder(), place),
            ))
        });
        go_mods
    }

    fn requiring(&self, module: &str, place: &Utf8Path) -> Option<&GoMod> {
        self.go_mods_from(place)
            .into_iter()
            .find(|go_mod| go_mod.module == module || go_mod.requirement(module).is_some())
    }

    pub fn version_of(&self, module: &str, place: &Utf8Path) -> Option<&str> {
        self.requiring(module, place)?.version_of(module)
    }

    /// Whether the module around `place` can compile what `known` writes.
    pub fn is_used(&self, known: &KnownPlugin, place: &Utf8Path) -> bool {
        let own =
            self.go_mods_from(place).into_iter().next().filter(|go_mod| place.starts_with(go_mod.folder()));
        own.is_some_and(|go_mod| {
            known.runtime.iter().chain([&known.module]).any(|module| go_mod.requirement(module).is_some())
        })
    }

    /// At the version that an output shows, else at that of the `go.mod` files.
    pub fn recorded(
        &self,
        known: &KnownPlugin,
        header: &Header,
        sample: &Sample<'_>,
        place: &Utf8Path,
    ) -> Result<PluginConfig, String> {
        let mut config = named(known);
        match header.version.as_deref().filter(|version| semver(version).is_some()) {
            Some(version) if known.header_dates_runtime => {
                let release = version.split('-').next().unwrap_or(version);
                config.version = known.release_for(release, 0).map(str::to_owned);
                let with = |runtime: &String| {
                    format!("{runtime}@{}", self.nearest_published(runtime, version, place))
                };
                config.with.extend(known.runtime.iter().map(with));
                config.inferred.version = release != version;
            }
            Some(version) if is_published(version) => {
                config.version = Some([version, &known.version_suffix].concat())
            }
            Some(version) => {
                config.version = Some(self.nearest_published(&known.module, version, place));
                config.inferred.version = true;
            }
            None => {
                let shown = known.versions.iter().find(|clue| clue.holds(sample)).map(|clue| &*clue.gives);
                let corrected = || known.version_in_place_of(self.version_of(&known.module, place)?, sample);
                config.version = shown.or_else(corrected).map(str::to_owned);
                config.inferred.version = true;
            }
        }
        if config.version.is_some() { Ok(config) } else { self.required(known, place) }
    }

    /// A build between releases names the release before it, and a `go.mod` may have its very commit.
    fn nearest_published(&self, module: &str, recorded: &str, place: &Utf8Path) -> String {
        if is_published(recorded) {
            return recorded.to_owned();
        }
        let release = recorded.split(['-', '+']).next().unwrap_or(recorded);
        let series = |version: &str| semver(version).map(|version| (version.major, version.minor));
        let versions = self.go_mods_from(place).into_iter().filter_map(|go_mod| go_mod.version_of(module));
        let mut in_series = versions.filter(|version| series(version) == series(release));
        in_series.next().unwrap_or(release).to_owned()
    }

    /// At the version that a `go.mod` gives the plugin or its runtime.
    pub fn required(&self, known: &KnownPlugin, place: &Utf8Path) -> Result<PluginConfig, String> {
        let mut config = PluginConfig { inferred: OF_GUESSED_VERSION, ..named(known) };
        if let Some(go_mod) = self.requiring(&known.module, place) {
            return Ok(PluginConfig { go_mod: Some(go_mod.path.to_string()), ..config });
        }
        let runtime = known.runtime.as_ref().and_then(|runtime| self.version_of(runtime, place));
        let edition = self.index.proto(place).map_or(0, Proto::edition);
        let version =
            runtime.and_then(|runtime| known.release_for(runtime, edition)).or(known.fallback.as_deref());
        config.version = version.map(str::to_owned);
        version.map(|_| config).ok_or_else(|| {
            format!("no go.mod gives a version of {}; run `go get -tool {}`", known.program(), known.package)
        })
    }

    /// A Go program outside the catalogue: one in the checkout, or one that a `go.mod` lists as a tool.
    pub fn by_name(&self, program: &str, place: &Utf8Path) -> Option<PluginConfig> {
        let in_folder =
            self.inventory.go_files.iter().filter(|file| paths::folder_of(file).file_name() == Some(program));
        let in_checkout = in_folder
            .max_by_key(|file| paths::shared_depth(file, place))
            .and_then(|file| self.in_folder(paths::folder_of(file)));
        in_checkout.or_else(|| {
            self.go_mods_from(place).into_iter().find_map(|go_mod| {
                Some(go_package(&listed_package(self.files, go_mod, program)?, Some(&go_mod.path)))
            })
        })
    }

    fn in_folder(&self, folder: &Utf8Path) -> Option<PluginConfig> {
        let file = folder.join("main.go");
        let module = self.index.module_of(&file)?;
        Some(go_package(&module.import_path(&file), Some(&module.folder.join("go.mod"))))
    }

    /// What the template runs. `recorded` is the plugin as one of its outputs shows it.
    pub fn in_template(
        &self,
        template: &Template,
        plugin: &TemplatePlugin,
        known: Option<&KnownPlugin>,
        recorded: Option<PluginConfig>,
    ) -> Result<PluginConfig, String> {
        let place = &plugin.out;
        let mut config = match (&plugin.command, known) {
            (Command::Skipped(reason), _) => return Err((*reason).to_owned()),
            (_, Some(known)) if let Some(version) = plugin.version() => {
                PluginConfig { version: Some(version.to_owned()), ..named(known) }
            }
            (Command::Go(GoCommand { modfile: Some(modfile), .. }), Some(known)) => {
                PluginConfig { go_mod: Some(modfile.to_string()), ..named(known) }
            }
            (Command::Go(_), Some(known)) => self.go_tool(known, template, recorded)?,
            (_, Some(known)) => recorded.map_or_else(|| self.required(known, place), Ok)?,
            (Command::Go(command), None) => self.go_command(template, command)?,
            _ if let Some(entry) = self.non_go_in(template, plugin) => match plugin.version() {
                Some(version) => PluginConfig { version: Some(version.to_owned()), ..non_go_named(entry) },
                None => self.of_non_go(entry, template.folder()),
            },
            (Command::Remote(name), None) if let Some(remote) = catalogue::go_remote(name) => PluginConfig {
                version: Some(plugin.version().unwrap_or(&remote.fallback).to_owned()),
                inferred: Inferred { version: plugin.version().is_none(), ..Inferred::default() },
                ..go_package(&remote.package, None)
            },
            (Command::Program(program, args), None) => self.program(template, plugin, program, args),
            (Command::Builtin(language), _) => {
                PluginConfig { builtin: Some(language.clone()), ..PluginConfig::default() }
            }
            (Command::Remote(name), None) => {
                PluginConfig { remote: Some(name.clone()), ..PluginConfig::default() }
            }
        };
        match &plugin.command {
            Command::Program(..) if config.non_go().is_some() => {}
            Command::Go(GoCommand { args, .. }) | Command::Program(_, args) => config.args.clone_from(args),
            _ => {}
        }
        // A script often edits a document, and the comments of some imports are not at hand.
        if known.is_some_and(|known| !known.writes_go()) && !self.history.is_edited(&template.path) {
            config.inferred.version = true;
        }
        let is_layout = |option: &&String| option.starts_with("paths=") || option.starts_with("module=");
        config.options = plugin.options.iter().filter(|option| !is_layout(option)).cloned().collect();
        let names_file = |option: &String| {
            option
                .split_once('=')
                .is_some_and(|(_, value)| self.files.is_file(&template.folder().join(value)))
        };
        if known.is_none() || config.options.iter().any(names_file) {
            config.cwd = Some(template.folder().to_string());
        }
        let is_joint = config.options.iter().any(|option| catalogue::joins_files(option));
        let sees_all = plugin.sees_all_files;
        config.with_imports =
            (sees_all && known.is_some_and(|known| known.joint_run.is_some())).then_some(true);
        config.scope = match known {
            // A document gives each type the shortest name that no other type of the run has.
            Some(known) if !is_joint && (known.writes_go() || !sees_all) => None,
            _ if sees_all => Some(Scope::All),
            _ => Some(Scope::Folder),
        };
        Ok(config)
    }

    /// The catalogue's entry for a plugin of another language. A local program must have left a file of that
    /// plugin, or be in a lock file or a `go.mod`.
    fn non_go_in(&self, template: &Template, plugin: &TemplatePlugin) -> Option<&'static NonGoPlugin> {
        plugin.non_go_candidates().find(|entry| {
            !matches!(plugin.command, Command::Program(..))
                || !self.index.written_by(entry, &plugin.out).is_empty()
                || lock_files::of_plugin(self.workspace, entry, [&plugin.out, template.folder()]).is_some()
                || self.listing(entry, template.folder()).is_some()
        })
    }

    /// At the version of a `go.mod` that lists it. Any other version is worked out by its target.
    pub fn of_non_go(&self, entry: &NonGoPlugin, place: &Utf8Path) -> PluginConfig {
        PluginConfig {
            inferred: OF_GUESSED_VERSION,
            ..self.listing(entry, place).unwrap_or_else(|| non_go_named(entry))
        }
    }

    fn listing(&self, entry: &NonGoPlugin, place: &Utf8Path) -> Option<PluginConfig> {
        let (package, listed) = (entry.go_package()?, self.by_name(&entry.program, place)?);
        paths::below(&package, listed.package.as_deref()?)?;
        Some(PluginConfig { package: Some(package), ..listed })
    }

    /// A Go package of that name, else the program itself.
    fn program(
        &self,
        template: &Template,
        plugin: &TemplatePlugin,
        program: &str,
        args: &[String],
    ) -> PluginConfig {
        let is_in_checkout = |word: &str| self.files.exists(&template.folder().join(word));
        let is_on_path = !program.contains('/') && args.is_empty();
        let in_go = self
            .by_name(plugin.program(), template.folder())
            .filter(|_| is_on_path || !is_in_checkout(program));
        // What `npx` or `go run` starts can change while the command stays the same.
        let is_launcher = !args.is_empty() && !args.iter().any(|word| is_in_checkout(word));
        let as_given = || PluginConfig {
            program: Some(program.to_owned()),
            cache: (is_launcher && !plugin.program().starts_with("protoc-gen-")).then_some(false),
            // One that only the project's build image has must not stop the other plugins.
            optional: self.history.has_listed(template, plugin).then_some(true),
            ..PluginConfig::default()
        };
        PluginConfig { inferred: OF_GUESSED_VERSION, ..in_go.unwrap_or_else(as_given) }
    }

    /// `go tool` or `go run`, at the version of `go.mod` unless that is committed and the output has another.
    fn go_tool(
        &self,
        known: &KnownPlugin,
        template: &Template,
        recorded: Option<PluginConfig>,
    ) -> Result<PluginConfig, String> {
        let required = self.required(known, template.folder())?;
        let go_mod = self
            .requiring(&known.module, template.folder())
            .filter(|go_mod| !self.history.is_edited(&go_mod.path));
        let pinned = go_mod.and_then(|go_mod| semver(go_mod.version_of(&known.module)?));
        let shown = recorded.as_ref().and_then(|recorded| semver(recorded.version.as_ref()?));
        Ok(match (recorded, shown.zip(pinned)) {
            // The project takes its tools from another module.
            (Some(recorded), Some((shown, pinned))) if shown > pinned => recorded,
            // The runtime was updated alone, so other code is not yet known to be wanted.
            (_, Some((shown, pinned))) if shown < pinned => required,
            _ => PluginConfig { inferred: Inferred::default(), ..required },
        })
    }

    fn go_command(&self, template: &Template, command: &GoCommand) -> Result<PluginConfig, String> {
        let GoCommand { package, version, modfile, .. } = command;
        let config = match (version, modfile) {
            (Some(version), _) => {
                Some(PluginConfig { version: Some(version.clone()), ..go_package(package, None) })
            }
            _ if package.starts_with('.') => self.in_folder(&paths::join(template.folder(), package)),
            _ if package.contains('/') => {
                let go_mod = modfile.clone().or_else(|| GoMod::nearest(self.files, &template.path));
                go_mod.map(|go_mod| go_package(package, Some(&go_mod)))
            }
            (_, Some(modfile)) => {
                let listed = GoMod::read(self.files, modfile)
                    .ok()
                    .and_then(|it| listed_package(self.files, &it, package));
                listed.map(|package| go_package(&package, Some(modfile)))
            }
            _ => self.by_name(package, template.folder()),
        };
        config.ok_or_else(|| format!("no go.mod gives `{package}`"))
    }
}

fn named(known: &KnownPlugin) -> PluginConfig {
    PluginConfig { name: Some(known.name.clone()), ..PluginConfig::default() }
}

fn non_go_named(entry: &NonGoPlugin) -> PluginConfig {
    PluginConfig { name: Some(entry.name.clone()), ..PluginConfig::default() }
}

fn go_package(package: &str, go_mod: Option<&Utf8PathBuf>) -> PluginConfig {
    PluginConfig {
        package: Some(package.to_owned()),
        go_mod: go_mod.map(Utf8PathBuf::to_string),
        ..PluginConfig::default()
    }
}

/// The package of this name among the tools of `go_mod`, in the `tools.go` beside it, or among its modules.
fn listed_package(files: &Files, go_mod: &GoMod, program: &str) -> Option<String> {
    let lists =
        [go_mod.path.clone(), go_mod.folder().join("tools.go"), go_mod.folder().join("tools/tools.go")];
    lists.iter().filter_map(|path| files.source(path).ok()).find_map(|list| {
        let mut words = list.text.split(|letter: char| letter.is_whitespace() || letter == '"');
        let is_package = |word: &&str| word.rsplit_once('/').is_some_and(|(_, last)| last == program);
        words
            .rfind(is_package)
            .filter(|package| {
                go_mod
                    .requirements
                    .iter()
                    .any(|required| paths::below(package, &required.module.path).is_some())
            })
            .map(str::to_owned)
    })
}
