//! `buf.gen.yaml`: which plugins run on which files, and where their output goes.

mod files;
mod managed;
mod managed_defaults;

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_saphyr::Spanned;

use self::files::{BufGenYaml, InputEntry, PluginEntry, Strategy};
pub use self::managed::Managed;
use crate::base::paths;
use crate::base::source::Source;
use crate::workspace::Workspace;
use crate::workspace::buf::{BufModules, yaml};
use crate::workspace::catalogue::{self, KnownPlugin};
use crate::workspace::inventory::{is_borrowed, is_test_data};

pub const FILE_NAME: &str = "buf.gen.yaml";

pub struct Template {
    pub path: Utf8PathBuf,
    /// The folder that buf is run in, where its paths start.
    folder: Utf8PathBuf,
    pub plugins: Vec<TemplatePlugin>,
    pub managed: Option<Managed>,
    inputs: Vec<Input>,
    /// Some input is a module of the registry, an archive or a choice of types.
    pub has_other_inputs: bool,
}

struct Input {
    /// The folder that names start from, if no module holds the file.
    root: Utf8PathBuf,
    paths: Vec<Utf8PathBuf>,
    excluded: Vec<Utf8PathBuf>,
}

pub struct TemplatePlugin {
    /// As the template names it.
    pub label: String,
    pub command: Command,
    pub out: Utf8PathBuf,
    pub options: Vec<String>,
    pub sees_all_files: bool,
}

pub enum Command {
    /// A plugin of the registry that is in the catalogue, and its version.
    Remote(&'static KnownPlugin, Option<String>),
    /// `go run PACKAGE[@VERSION]`, or `go tool NAME`.
    Go { package: String, version: Option<String> },
    /// An executable and its arguments.
    Program(String, Vec<String>),
    /// Why it is not run.
    Skipped(&'static str),
}

/// `buf.gen.yaml`, and the likes of `buf.gen.go.yaml` and `buf.api.gen.yaml`.
pub fn is_template(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.starts_with("buf.") && name.contains(".gen") && matches!(path.extension(), Some("yaml" | "yml"))
}

/// The templates that can be read, those named `buf.gen.yaml` first, and what is wrong with buf's other files.
pub fn read_templates(workspace: &Workspace, buf: &mut BufModules) -> (Vec<Template>, Vec<anyhow::Error>) {
    let is_own =
        |path: &&Utf8PathBuf| !is_test_data(&workspace.root, path) && !is_borrowed(&workspace.root, path);
    let files = workspace.inventory().data_files.iter().filter(|path| is_template(path)).filter(is_own);
    let (mut templates, mut problems): (Vec<Template>, Vec<anyhow::Error>) = (Vec::new(), Vec::new());
    for path in files {
        match Template::read(path, workspace, buf) {
            Ok(template) => templates.push(template),
            Err(problem) if path.ends_with(FILE_NAME) => problems.push(problem),
            // buf reads no other name unless it is told to, so this may be any file, such as a script's template.
            Err(_) => {}
        }
    }
    // A template of another name may be run with another `buf.yaml`.
    if templates.iter().any(|template| template.path.ends_with(FILE_NAME)) {
        problems.append(&mut buf.problems);
    }
    templates.sort_by_key(|template| !template.path.ends_with(FILE_NAME));
    (templates, problems)
}

impl Template {
    pub fn read(path: &Utf8Path, workspace: &Workspace, modules: &BufModules) -> Result<Self> {
        let source = workspace.files.source(path)?;
        let file: BufGenYaml = yaml::parse(&source)?;
        let folder = working_folder(path, &file, workspace);
        let plugins = file.plugins.iter().map(|entry| TemplatePlugin::new(entry, &source, folder));
        let mut inputs: Vec<Input> =
            file.inputs.iter().filter_map(|entry| Input::new(entry, folder, modules)).collect();
        let has_other_inputs = inputs.len() < file.inputs.len() || file.types.is_some();
        if file.inputs.is_empty() && file.types.is_none() {
            inputs.push(Input {
                root: folder.to_owned(),
                paths: vec![folder.to_owned()],
                excluded: Vec::new(),
            });
        }
        Ok(Self {
            path: path.to_owned(),
            folder: folder.to_owned(),
            plugins: plugins.collect::<Result<_>>()?,
            managed: file
                .managed
                .0
                .enabled
                .then(|| Managed::new(file.managed.0, file.version, folder, modules)),
            inputs,
            has_other_inputs,
        })
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// The folder that the name of `file` starts from, if it is one of the template's inputs.
    pub fn root_of<'a>(&'a self, file: &Utf8Path, modules: &'a BufModules) -> Option<&'a Utf8Path> {
        let is_below = |folders: &[Utf8PathBuf]| folders.iter().any(|folder| file.starts_with(folder));
        let input = self.inputs.iter().find(|input| is_below(&input.paths) && !is_below(&input.excluded))?;
        if let Some(module) = modules.holder(file) {
            // An input that is a workspace has its own modules, and not those of a workspace inside it.
            let is_workspace = modules.modules.iter().any(|module| module.workspace == input.root);
            let is_outside = is_workspace && module.workspace != input.root;
            let root = module.roots.iter().find(|root| file.starts_with(root));
            return root.filter(|_| !is_outside).map(Utf8PathBuf::as_path);
        }
        let is_related =
            |folder: &Utf8Path| folder.starts_with(&input.root) || input.root.starts_with(folder);
        (!modules.modules.iter().any(|module| is_related(&module.workspace))).then_some(input.root.as_path())
    }
}

/// The template's own folder, unless its paths exist only from one above, as with `buf generate --template`.
fn working_folder<'a>(template: &'a Utf8Path, file: &BufGenYaml, workspace: &Workspace) -> &'a Utf8Path {
    let own = paths::folder_of(template);
    let inputs =
        file.inputs.iter().filter_map(|input| input.directory.as_ref().or(input.proto_file.as_ref()));
    let mut landmarks: Vec<&String> = inputs.collect();
    if file.inputs.is_empty() && !workspace.inventory().all_protos().any(|proto| proto.starts_with(own)) {
        landmarks.extend(file.plugins.iter().filter_map(|plugin| plugin.value.out.as_ref()));
    }
    let mut folders = own.ancestors().take_while(|folder| folder.starts_with(&workspace.root));
    folders
        .find(|folder| landmarks.iter().any(|path| workspace.files.exists(&folder.join(path))))
        .unwrap_or(own)
}

impl Input {
    fn new(entry: &InputEntry, folder: &Utf8Path, modules: &BufModules) -> Option<Self> {
        if !entry.types.is_empty() || !entry.exclude_types.is_empty() {
            return None;
        }
        let joined =
            |written: &[String]| written.iter().map(|path| paths::join(folder, path)).collect::<Vec<_>>();
        let (root, whole) = match (&entry.directory, &entry.proto_file, &entry.module) {
            (Some(directory), ..) => (paths::join(folder, directory), paths::join(folder, directory)),
            (_, Some(file), _) => (folder.to_owned(), paths::join(folder, file)),
            // A project may name its own module as the registry has it.
            (.., name) => {
                let own = modules.modules.iter().find(|module| name.is_some() && module.name == *name)?;
                (own.workspace.clone(), own.folder.clone())
            }
        };
        let paths = if entry.paths.is_empty() { vec![whole] } else { joined(&entry.paths) };
        Some(Self { root, paths, excluded: joined(&entry.exclude_paths) })
    }
}

impl TemplatePlugin {
    fn new(written: &Spanned<PluginEntry>, source: &Arc<Source>, folder: &Utf8Path) -> Result<Self> {
        let entry = &written.value;
        let invalid = |cause: &str, help: &str| {
            yaml::invalid(yaml::locate(source, written.referenced), cause).help(help)
        };
        let name = entry.plugin.as_ref().or(entry.name.as_ref());
        let remote = entry.remote.as_ref().or(name.filter(|name| name.contains('/')));
        let words = if entry.local.0.is_empty() { &entry.path.0 } else { &entry.local.0 };
        let (label, command) = match (remote, words.split_first(), name, &entry.protoc_builtin) {
            (Some(remote), ..) => (remote.clone(), Command::remote(remote)),
            (_, Some((program, args)), ..) => (words.join(" "), Command::local(program, args)),
            (_, _, Some(name), _) => {
                (name.clone(), Command::Program(format!("protoc-gen-{name}"), Vec::new()))
            }
            (.., Some(builtin)) => (builtin.clone(), Command::Skipped("it is not a Go plugin")),
            _ => Err(invalid("a plugin has no name", "give it `remote` or `local`, or `plugin` in v1"))?,
        };
        let out = entry
            .out
            .as_ref()
            .ok_or_else(|| invalid("a plugin has no `out`", "name the folder for its files"))?;
        let is_filtered = !entry.types.is_empty() || !entry.exclude_types.is_empty();
        let options = entry.opt.0.iter().flat_map(|option| option.split(','));
        Ok(Self {
            label,
            command: if is_filtered { Command::Skipped("it is run on a choice of types") } else { command },
            out: paths::join(folder, out),
            options: options.filter(|option| !option.is_empty()).map(str::to_owned).collect(),
            sees_all_files: entry.strategy == Some(Strategy::All),
        })
    }

    /// The version that the template itself gives it.
    pub fn version(&self) -> Option<&str> {
        match &self.command {
            Command::Remote(_, version) | Command::Go { version, .. } => version.as_deref(),
            Command::Program(..) | Command::Skipped(_) => None,
        }
    }

    /// The name of its executable.
    pub fn program(&self) -> &str {
        let path = match &self.command {
            Command::Remote(known, _) => known.program(),
            Command::Go { package, .. } => package,
            Command::Program(program, _) => program,
            Command::Skipped(_) => "",
        };
        path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    /// The entries of the catalogue that it could be.
    pub fn candidates(&self) -> impl Iterator<Item = &'static KnownPlugin> {
        let program = self.program();
        catalogue::all().iter().filter(move |known| match &self.command {
            Command::Remote(remote, _) => remote.name == known.name,
            Command::Go { package, .. }
                if package.contains('/') && paths::below(package, &known.module).is_none() =>
            {
                false
            }
            _ => known.program() == program || known.other_programs.iter().any(|other| other == program),
        })
    }
}

impl Command {
    fn remote(reference: &str) -> Self {
        let (name, version) =
            reference.split_once(':').map_or((reference, None), |(name, version)| (name, Some(version)));
        let without_host = name.split_once('/').map_or(name, |(_, rest)| rest);
        // The registry's first plugins had a revision after the version, as in `v1.28.1-1`.
        let version = version.map(|version| match version.split_once('-') {
            Some((release, _)) if name.contains("/plugins/") => release.to_owned(),
            _ => version.to_owned(),
        });
        match catalogue::all().iter().find(|known| known.remote.iter().any(|remote| remote == without_host)) {
            Some(known) => Self::Remote(known, version),
            None => Self::Skipped("it is not one of the registry's Go plugins that protowarden can build"),
        }
    }

    fn local(program: &str, args: &[String]) -> Self {
        let words: Vec<&str> =
            args.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
        match (program, words.as_slice()) {
            ("go", ["run" | "tool", package]) => {
                let (package, version) = package.split_once('@').unwrap_or((package, "latest"));
                let version = crate::golang::semver(version).map(|_| version.to_owned());
                Self::Go { package: package.to_owned(), version }
            }
            _ => Self::Program(program.to_owned(), args.to_vec()),
        }
    }
}
