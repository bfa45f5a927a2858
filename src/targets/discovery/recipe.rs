//! How one `.proto` file is compiled, and the layout that puts each output where it is.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::paths;
use crate::golang::{ModuleRoot, semver};
use crate::targets::acronyms::Acronyms;
use crate::targets::buf_gen::TemplatePlugin;
use crate::toolchain::CompilerVersion;
use crate::workspace::catalogue::{self, KnownPlugin, SERVICE_FILE_OPTION, Trigger};
use crate::workspace::config::generate::{Formatter, PluginConfig, Scope};
use crate::workspace::generated::Proto;

/// Files with equal recipes make up a target.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Recipe {
    pub root: ImportRoot,
    /// The template whose managed mode applies.
    pub managed: Option<Utf8PathBuf>,
    /// `None` if no header records it.
    pub compiler: Option<CompilerVersion>,
    pub formatter: Option<Formatter>,
    pub acronyms: Acronyms,
    pub injects_tags: bool,
    pub steps: Vec<Step>,
}

impl Recipe {
    pub fn new(root: ImportRoot, step: Step) -> Self {
        Self {
            root,
            managed: None,
            compiler: None,
            formatter: None,
            acronyms: Acronyms::default(),
            injects_tags: false,
            steps: vec![step],
        }
    }

    /// Whether one compile can serve both.
    pub fn can_take(&self, other: &Self) -> bool {
        let is_apart = |step: &Step| {
            // A plugin outside the catalogue may insert into the others' files, if it writes where they do.
            let is_elsewhere =
                || self.steps.iter().chain(&other.steps).any(|it| it.place.out != step.place.out);
            step.tool.scope == Some(Scope::All)
                || step.known().map_or_else(
                    || step.tool.optional.is_some() || is_elsewhere(),
                    |known| !known.writes_go(),
                )
        };
        (&self.root, &self.managed) == (&other.root, &other.managed)
            && (self.compiler.is_none() || other.compiler.is_none() || self.compiler == other.compiler)
            && !self.steps.iter().chain(&other.steps).any(is_apart)
            && other.steps.iter().all(|step| !self.runs(step.program()))
    }

    pub fn take(&mut self, other: Self) {
        self.compiler = self.compiler.take().or(other.compiler);
        self.formatter = self.formatter.or(other.formatter);
        self.acronyms.extend(&other.acronyms);
        self.injects_tags |= other.injects_tags;
        self.steps.extend(other.steps);
        // A plugin outside the catalogue may insert into the files of the others.
        let position = |step: &Step| {
            catalogue::all().iter().position(|known| Some(&known.name) == step.tool.name.as_ref())
        };
        self.steps.sort_by_key(|step| position(step).unwrap_or(usize::MAX));
    }

    /// Whether both run one plugin that must see all of its files at once.
    pub fn is_one_run_with(&self, other: &Self) -> bool {
        let ([one], [other]) = (self.steps.as_slice(), other.steps.as_slice()) else { return false };
        [one, other].iter().all(|step| step.tool.scope == Some(Scope::All))
            && (one.program(), &one.place) == (other.program(), &other.place)
            && (one.known().is_some() || one.tool.version == other.tool.version)
            && (&one.tool.options, &one.tool.cwd) == (&other.tool.options, &other.tool.cwd)
    }

    pub fn runs(&self, program: &str) -> bool {
        self.steps.iter().any(|step| step.program() == program)
    }

    pub fn messages_step(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.known().is_some_and(|known| known.holds_messages))
    }

    /// The same setting, for `step` alone.
    pub fn with_only(&self, step: Step) -> Self {
        Self { steps: vec![step], ..self.clone() }
    }
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct ImportRoot {
    pub folder: Utf8PathBuf,
    /// The part of a file's name that is not on disk, as when a larger repository was compiled.
    pub prefix: String,
}

impl ImportRoot {
    pub fn at(folder: &Utf8Path) -> Self {
        Self { folder: folder.to_owned(), prefix: String::new() }
    }

    /// The root under which `file` has the name `name`.
    pub fn of(file: &Utf8Path, name: &str, top: &Utf8Path) -> Self {
        let (folder, prefix) = without_common_ending(file, name, top);
        Self { folder, prefix }
    }

    pub fn name_of(&self, file: &Utf8Path) -> String {
        paths::slashed(&self.prefix, &paths::relative(file, &self.folder))
    }
}

/// One plugin's part in a recipe.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Step {
    /// With absolute paths, and without the options that `place` stands for.
    pub tool: PluginConfig,
    pub place: Destination,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Destination {
    pub out: Utf8PathBuf,
    pub layout: Layout,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Layout {
    SourceRelative,
    /// By `go_package`, less this module path, which may be empty.
    Module(String),
    /// Moved by a script after generation: by source path, less this folder.
    Moved(String),
    /// By the names that a plugin without options for this gives, less this folder.
    Own(String),
}

/// What decides where a source's code goes.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub source: &'a Utf8Path,
    pub root: &'a ImportRoot,
    pub go_import_path: Option<&'a str>,
}

impl Destination {
    /// Wherever `go_package` says, within `module`.
    pub fn in_module(module: &ModuleRoot) -> Self {
        Self { out: module.folder.clone(), layout: Layout::Module(module.path.clone()) }
    }

    /// One that puts the code of `origin` into `folder`.
    pub fn reaching(folder: &Utf8Path, origin: Origin<'_>, top: &Utf8Path) -> Self {
        let source_folder = paths::relative(paths::folder_of(origin.source), &origin.root.folder);
        let go_package =
            origin.go_import_path.filter(|path| !path.is_empty() && !path.starts_with(['.', '/']));
        let (out, layout) = match (without_common_ending(folder, &source_folder, top), go_package) {
            ((out, rest), _) if rest.is_empty() || rest == "." => (out, Layout::SourceRelative),
            (_, Some(go_package)) => {
                let (out, module) = without_common_ending(folder, go_package, top);
                (out, Layout::Module(module))
            }
            (_, None) => {
                (folder.to_owned(), Layout::Moved(paths::slashed(&origin.root.prefix, &source_folder)))
            }
        };
        Self { out, layout }
    }

    pub fn in_template(plugin: &TemplatePlugin, known: Option<&KnownPlugin>) -> Self {
        let module = plugin.options.iter().find_map(|option| option.strip_prefix("module="));
        let is_by_source = plugin.options.iter().any(|option| option == "paths=source_relative")
            || known.is_some_and(|known| known.is_placed_by_source);
        let layout = if is_by_source {
            Layout::SourceRelative
        } else {
            Layout::Module(module.unwrap_or_default().to_owned())
        };
        Self { out: plugin.out.clone(), layout }
    }

    /// The folder of the Go package that the code of `origin` goes into.
    pub fn folder_for(&self, origin: Origin<'_>) -> Option<Utf8PathBuf> {
        let name = origin.root.name_of(origin.source);
        let source_folder = paths::folder_of(name.as_str().into()).as_str();
        let way = match &self.layout {
            Layout::SourceRelative => paths::below(source_folder, &origin.root.prefix)?,
            Layout::Module(module) => paths::below(origin.go_import_path.unwrap_or(source_folder), module)?,
            Layout::Moved(folder) | Layout::Own(folder) => paths::below(source_folder, folder)?,
        };
        Some(paths::join(&self.out, way))
    }
}

impl Step {
    pub fn known(&self) -> Option<&'static KnownPlugin> {
        self.tool.known()
    }

    pub fn program(&self) -> &str {
        self.tool.display_name()
    }

    pub fn has_option(&self, start: &str) -> bool {
        self.tool.options.iter().any(|option| option.starts_with(start))
    }

    pub fn writes_for(&self) -> Trigger {
        let is_unbound = self.has_option("generate_unbound_methods") || self.has_option(SERVICE_FILE_OPTION);
        match self.known().map_or(Trigger::Files, |known| known.writes_for) {
            Trigger::HttpRules if is_unbound => Trigger::Services,
            trigger => trigger,
        }
    }

    /// With a later release, if its own does not know the edition of `file`.
    pub fn new_enough_for(mut self, file: &Proto) -> Self {
        let needed = self.known().and_then(|known| known.first_release_for(file.edition()));
        if let (Some(version), Some(needed)) = (&mut self.tool.version, needed)
            && semver(version) < semver(needed)
        {
            needed.clone_into(version);
        }
        self
    }

    /// `mappings` are `M` options, each with a package name after `;` if it needs one.
    pub fn config(&self, root: &ImportRoot, mappings: &BTreeSet<String>) -> PluginConfig {
        let has_own_layout = self.known().is_some();
        let (layout, strip_prefix) = match &self.place.layout {
            Layout::SourceRelative => ((!has_own_layout).then(|| "paths=source_relative".to_owned()), None),
            Layout::Moved(folder) => {
                ((!has_own_layout).then(|| "paths=source_relative".to_owned()), Some(folder.clone()))
            }
            Layout::Own(folder) => {
                (None, (!folder.is_empty() || !root.prefix.is_empty()).then(|| folder.clone()))
            }
            Layout::Module(module) => {
                let option = match module.as_str() {
                    "" => has_own_layout.then(|| "paths=import".to_owned()),
                    module => Some(format!("module={module}")),
                };
                (option, (!root.prefix.is_empty()).then(String::new))
            }
        };
        let file_of = |option: &str| option.split('=').next().map(str::to_owned);
        let is_new =
            |mapping: &&String| self.tool.options.iter().all(|option| file_of(option) != file_of(mapping));
        // A template gives any other plugin all of its options.
        let takes_mappings =
            has_own_layout || (self.tool.inferred.plugin && !matches!(self.place.layout, Layout::Own(_)));
        let takes_names = self.known().is_none_or(|known| known.is_protogen || known.maps_package_names);
        let spelled = |mapping: &String| match mapping.split_once(';') {
            Some((without_name, _)) if !takes_names => without_name.to_owned(),
            _ => mapping.clone(),
        };
        let relative = |path: &str| paths::relative(path.into(), &root.folder);
        PluginConfig {
            out: Some(relative(self.place.out.as_str())).filter(|out| out != "."),
            go_mod: self.tool.go_mod.as_deref().map(relative),
            cwd: self.tool.cwd.as_deref().map(relative).filter(|cwd| cwd != "."),
            strip_prefix,
            options: layout
                .into_iter()
                .chain(self.tool.options.clone())
                .chain(mappings.iter().filter(|_| takes_mappings).filter(is_new).map(spelled))
                .collect(),
            ..self.tool.clone()
        }
    }
}

/// What is left of `path` and `name` when the parts that both end in are taken off. `top` is left at least.
fn without_common_ending(mut path: &Utf8Path, mut name: &str, top: &Utf8Path) -> (Utf8PathBuf, String) {
    while path != top && !name.is_empty() {
        let (start, last) = name.rsplit_once('/').unwrap_or(("", name));
        if path.file_name() != Some(last) {
            break;
        }
        (path, name) = (paths::folder_of(path), start);
    }
    (path.to_owned(), name.to_owned())
}
