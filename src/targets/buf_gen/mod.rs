//! `buf.gen.yaml`: which plugins run on which files, and where their output goes.

mod files;
mod managed;
mod managed_defaults;
mod plugin;

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use self::files::{BufGenYaml, InputEntry};
pub use self::managed::{Managed, ManagedOptions};
pub use self::plugin::{Command, GoCommand, TemplatePlugin};
use crate::base::paths;
use crate::workspace::Workspace;
use crate::workspace::buf::{BufModules, yaml};
use crate::workspace::inventory::{is_borrowed, is_hidden_from_go, is_test_data};

pub const FILE_NAME: &str = "buf.gen.yaml";

pub struct Template {
    pub path: Utf8PathBuf,
    /// The folder that buf is run in, where its paths start.
    folder: Utf8PathBuf,
    pub plugins: Vec<TemplatePlugin>,
    pub managed: Option<Managed>,
    inputs: Vec<Input>,
    /// What the inputs import from the checkout, each with its root, if a plugin has `include_imports`.
    imported: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
    /// A line for each part of it that is not followed.
    pub unhonoured: Vec<&'static str>,
}

struct Input {
    /// The folder that names start from, if no module holds the file.
    root: Utf8PathBuf,
    paths: Vec<Utf8PathBuf>,
    excluded: Vec<Utf8PathBuf>,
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
        // A workflow may have such a name too.
        let is_bufs = || workspace.may_be_bufs(path) || !is_hidden_from_go(&workspace.root, path);
        match Template::read(path, workspace, buf) {
            Ok(template) => templates.push(template),
            Err(problem) if path.ends_with(FILE_NAME) && is_bufs() => problems.push(problem),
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
        let plugins =
            file.plugins.iter().map(|entry| TemplatePlugin::new(entry, &source, folder, &workspace.files));
        let mut inputs: Vec<Input> =
            file.inputs.iter().filter_map(|entry| Input::new(entry, folder, workspace, modules)).collect();
        let unhonoured = unhonoured(&file, inputs.len());
        if file.inputs.is_empty() && file.types.is_none() {
            inputs.push(Input {
                root: folder.to_owned(),
                paths: vec![folder.to_owned()],
                excluded: Vec::new(),
            });
        }
        let mut template = Self {
            path: path.to_owned(),
            folder: folder.to_owned(),
            plugins: plugins.collect::<Result<_>>()?,
            managed: file
                .managed
                .0
                .enabled
                .then(|| Managed::new(file.managed.0, file.options, file.version, folder, modules)),
            inputs,
            imported: BTreeMap::new(),
            unhonoured,
        };
        if template.plugins.iter().any(|plugin| plugin.includes_imports) {
            template.add_imports(workspace, modules);
        }
        Ok(template)
    }

    fn add_imports(&mut self, workspace: &Workspace, modules: &BufModules) {
        let index = workspace.generated();
        let mut pending: Vec<Utf8PathBuf> = index.proto_paths().cloned().collect();
        while let Some(path) = pending.pop() {
            let Some((root, file)) = self.root_of(&path, modules).zip(index.proto(&path)) else { continue };
            let beside = modules.holder(&path).into_iter().flat_map(|module| modules.beside(module));
            let roots: Vec<Utf8PathBuf> =
                [root.to_owned()].into_iter().chain(beside.flat_map(|it| it.roots.clone())).collect();
            for import in &file.schema.imports {
                let Some(root) = roots.iter().find(|root| index.proto(&root.join(import)).is_some()) else {
                    continue;
                };
                if self.root_of(&root.join(import), modules).is_none() {
                    self.imported.insert(root.join(import), root.clone());
                    pending.push(root.join(import));
                }
            }
        }
    }

    /// Whether `plugin` runs on a file that the template has a root for.
    pub fn gives(&self, plugin: &TemplatePlugin, file: &Utf8Path) -> bool {
        plugin.includes_imports || !self.imported.contains_key(file)
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// The folder that the name of `file` starts from, if it is one of the template's inputs.
    pub fn root_of<'a>(&'a self, file: &Utf8Path, modules: &'a BufModules) -> Option<&'a Utf8Path> {
        if let Some(root) = self.imported.get(file) {
            return Some(root);
        }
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

fn unhonoured(file: &BufGenYaml, local_inputs: usize) -> Vec<&'static str> {
    let plugins = || file.plugins.iter().map(|plugin| &plugin.value);
    let parts = [
        (
            local_inputs < file.inputs.len() || file.types.is_some(),
            "skipped the inputs that are not whole files of the checkout",
        ),
        (file.clean, "`clean` is not honoured: only files that are proven to be left over are deleted"),
        (
            plugins().any(|it| it.include_imports),
            "`include_imports` covers only the imports that are in the checkout",
        ),
        (plugins().any(|it| it.include_wkt), "`include_wkt` is not honoured"),
        (plugins().any(|it| it.revision.is_some()), "`revision` is not honoured"),
        (
            plugins().any(|it| it.protoc_path.is_some()),
            "`protoc_path` is not honoured: the pinned protoc runs",
        ),
    ];
    parts.into_iter().filter(|(is_there, _)| *is_there).map(|(_, line)| line).collect()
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
    fn new(
        entry: &InputEntry,
        folder: &Utf8Path,
        workspace: &Workspace,
        modules: &BufModules,
    ) -> Option<Self> {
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
        let mut paths = if entry.paths.is_empty() { vec![whole.clone()] } else { joined(&entry.paths) };
        if entry.include_package_files {
            let (index, module) = (workspace.generated(), modules.holder(&whole));
            let package = |path: &Utf8Path| index.proto(path).map(|file| &file.schema.package);
            let near = index
                .proto_paths()
                .filter(|it| module.map_or(it.starts_with(folder), |module| module.holds(it)));
            paths.extend(near.filter(|path| package(path) == package(&whole)).cloned());
        }
        Some(Self { root, paths, excluded: joined(&entry.exclude_paths) })
    }
}
