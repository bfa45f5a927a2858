//! A configured target, resolved to files on disk and the plugins to run on them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;

use super::acronyms::Acronyms;
use super::buf_gen::Managed;
use super::imports::ImportPath;
use super::plugin::{Plugin, Versions, destination};
use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::golang::{GoMod, Header};
use crate::toolchain::{CompilerVersion, GoProgram, Toolchain};
use crate::workspace::catalogue::KnownPlugin;
use crate::workspace::config::generate::{
    Formatter, PluginConfig, PluginEntry, Scope, TargetConfig, is_pattern,
};
use crate::workspace::{GoImports, Lookup, Patterns, Workspace};

const GOFUMPT: &str = "mvdan.cc/gofumpt";
/// The release to use where no `go.mod` pins one.
const GOFUMPT_VERSION: &str = "v0.7.0";

pub struct Target {
    pub name: String,
    pub imports: ImportPath,
    pub files: Vec<Utf8PathBuf>,
    /// The entries of `files` as they are written, for a file that is gone.
    pub patterns: Patterns,
    /// The `go.mod` that pins the plugins and the imported modules.
    pub go_mod: Option<Utf8PathBuf>,
    pub plugins: Vec<Plugin>,
    pub compiler_version: CompilerVersion,
    pub managed: Option<Managed>,
    pub reworks: Vec<Rework>,
    /// `None` for a target that the user wrote down, whose word is taken.
    pub evidence: Option<Traces>,
    config: TargetConfig,
}

/// A built-in step that Go code takes after its plugin.
pub enum Rework {
    Acronyms(Acronyms),
    InjectTags,
    Gofumpt(GoProgram),
}

impl Rework {
    pub fn identity(&self) -> Digest {
        match self {
            Self::Acronyms(acronyms) => Digest::of_parts(acronyms.entries()),
            Self::InjectTags => Digest::of("inject-tags"),
            Self::Gofumpt(program) => program.identity(),
        }
    }
}

/// What a discovered target was worked out from.
#[derive(Clone, Default)]
pub struct Traces {
    /// The existing outputs of each source, with the generator that each names.
    pub outputs: BTreeMap<Utf8PathBuf, Vec<(String, Utf8PathBuf)>>,
    /// Imports that were found when the code was last generated, so they are no typing mistakes.
    pub old_imports: BTreeSet<String>,
    pub go_packages: BTreeSet<String>,
}

impl Target {
    pub fn is_discovered(&self) -> bool {
        self.evidence.is_some()
    }

    pub fn is_optional(&self) -> bool {
        self.plugins.iter().all(|plugin| plugin.is_optional)
    }

    /// buf tells plugins of no compiler version.
    pub fn is_run_as_buf(&self) -> bool {
        self.compiler_version == CompilerVersion::Unknown
    }

    /// The same setting, for some of its files and one plugin.
    pub fn narrowed(
        &self,
        workspace: &Workspace,
        toolchain: &Toolchain,
        files: &BTreeSet<&Utf8Path>,
        plugin: PluginConfig,
    ) -> Result<Self> {
        let files = files.iter().map(|file| paths::relative(file, &self.imports.root)).collect();
        let config = &TargetConfig { files, plugins: vec![PluginEntry(plugin)], ..self.config.clone() };
        Resolution { workspace, toolchain, config }.target(self.evidence.clone())
    }

    /// The files that one run of its plugins must see together.
    pub fn scope(&self) -> Scope {
        self.plugins.iter().map(|plugin| plugin.scope).max().unwrap_or_default()
    }

    /// The outputs that discovery found for `source`, of the target's plugins, each with its generator.
    pub fn known_outputs(&self, source: &Utf8Path) -> impl Iterator<Item = &(String, Utf8PathBuf)> {
        let outputs = self.evidence.as_ref().and_then(|evidence| evidence.outputs.get(source));
        outputs
            .into_iter()
            .flatten()
            .filter(|(generator, _)| self.plugins.iter().any(|plugin| plugin.header() == generator))
    }

    /// The `go.mod` of the module that compiles the generated code.
    pub fn consumer(&self, files: &Files) -> Option<Utf8PathBuf> {
        let name = self.imports.name_of(self.files.first()?);
        GoMod::nearest(files, &self.plugins.first()?.destination(&name))
    }
}

pub(super) struct Resolution<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub config: &'a TargetConfig,
}

impl Resolution<'_> {
    pub fn target(&self, evidence: Option<Traces>) -> Result<Target> {
        self.resolve(evidence).with_context(|| format!("target `{}`", self.config.display_name()))
    }

    fn resolve(&self, evidence: Option<Traces>) -> Result<Target> {
        let Self { workspace, config, .. } = self;
        if config.files.is_empty() || config.plugins.is_empty() {
            bail!(
                Problem::new("`files` and `plugins` cannot be empty")
                    .help("fill them in, or remove the target")
            );
        }
        // Nothing is written into another module, so paths then start from the configuration's folder.
        let (root, base) = match self.root_in_module()? {
            Some(root) => (root, workspace.root.clone()),
            None => (config.root_in(&workspace.root), config.root_in(&workspace.root)),
        };
        let files = self.files(&root)?;
        let mut imports = ImportPath {
            prefix: config.import_prefix.as_deref().unwrap_or_default().trim_matches('/').to_owned(),
            go_packages: evidence.iter().flat_map(|evidence| evidence.go_packages.clone()).collect(),
            root,
            ..ImportPath::default()
        };
        for entry in &config.include {
            match entry.split_once('=').filter(|_| !workspace.files.exists(&base.join(entry))) {
                Some((prefix, folder)) => {
                    imports.aliases.push((prefix.to_owned(), paths::join(&base, folder)))
                }
                None if self.is_go_import_path(&base, entry) => imports.module_includes.push(entry.clone()),
                None => imports.includes.push(paths::join(&base, entry)),
            }
        }
        let go_mod = config.go_mod.as_ref().map(|path| paths::join(&base, path));
        let nearest = GoMod::nearest(
            &workspace.files,
            files.first().filter(|file| file.starts_with(&base)).unwrap_or(&base),
        );
        let pin = workspace.config.protoc.version.as_ref().map(CompilerVersion::from);
        let mut compiler_version = config.protoc_version.clone().or(pin);

        let mut plugins: Vec<Plugin> = Vec::new();
        for plugin in config.plugins.iter().map(|entry| &entry.0) {
            let pinned = plugin.go_mod.as_ref().map(|path| paths::join(&base, path)).or(go_mod.clone());
            let needs_header = (plugin.version.is_none() && pinned.is_none()) || compiler_version.is_none();
            let known = plugin.known().filter(|_| needs_header && evidence.is_none());
            let header = known
                .and_then(|known| existing_header(&workspace.files, known, plugin, &base, &imports, &files));
            let Header { version, protoc, .. } = header.unwrap_or_default();
            compiler_version = compiler_version.or(protoc.and_then(|version| version.try_into().ok()));
            let recorded = version.filter(|_| known.is_some_and(KnownPlugin::is_dated_by_header));
            let versions = Versions {
                pinned,
                recorded: recorded.filter(|version| is_published(version)),
                nearest: nearest.clone(),
                workspace,
                toolchain: self.toolchain,
            };
            plugins.push(plugin.resolve(&workspace.files, &base, &imports.prefix, versions)?);
        }
        let managed = config.managed.as_ref().map(|path| Managed::read(&paths::join(&base, path), workspace));
        let mut target = Target {
            name: config.display_name().to_owned(),
            patterns: Patterns::new(
                &imports.root,
                &config
                    .files
                    .iter()
                    .filter(|entry| is_pattern(entry) && !workspace.files.is_file(&imports.root.join(entry)))
                    .collect::<Vec<_>>(),
            )?,
            compiler_version: compiler_version.unwrap_or_else(|| (&workspace.config.protoc.release()).into()),
            managed: managed.transpose()?,
            reworks: self.reworks(nearest.as_deref())?,
            config: (*config).clone(),
            imports,
            files,
            go_mod,
            plugins,
            evidence,
        };
        let of_outputs =
            target.evidence.iter().flat_map(|evidence| evidence.outputs.values().flatten().take(1));
        let of_outputs = of_outputs.filter_map(|(_, output)| GoMod::nearest(&workspace.files, output));
        let go_mods = [target.go_mod.clone(), nearest, target.consumer(&workspace.files)]
            .into_iter()
            .flatten()
            .chain(of_outputs);
        for go_mod in go_mods.collect::<Vec<_>>() {
            if !target.imports.go_mods.contains(&go_mod) {
                target.imports.go_mods.push(go_mod);
            }
        }
        Ok(target)
    }

    /// The folder of a `root` that is given as a Go import path.
    fn root_in_module(&self) -> Result<Option<Utf8PathBuf>> {
        let top = &self.workspace.root;
        let Some(root) = self.config.root.as_ref().filter(|root| self.is_go_import_path(top, root)) else {
            return Ok(None);
        };
        let go_mod = self
            .config
            .go_mod
            .as_ref()
            .map(|path| paths::join(top, path))
            .or_else(|| GoMod::nearest(&self.workspace.files, top));
        Ok(match GoImports::new(&self.workspace.files, go_mod.as_slice(), self.toolchain)?.find(root)? {
            Lookup::Found(folder) => Some(folder),
            Lookup::Absent(_) => None,
        })
    }

    fn files(&self, root: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
        let mut files: Vec<Utf8PathBuf> = Vec::new();
        for entry in &self.config.files {
            let (path, count) = (paths::join(root, entry), files.len());
            if path.starts_with(root) && self.workspace.files.is_file(&path) {
                files.push(path);
                continue;
            }
            let pattern = Patterns::new(root, &[entry])?;
            let inventory = self.workspace.inventory();
            if is_pattern(entry) && root == self.config.root_in(&self.workspace.root) {
                files.extend(inventory.all_protos().filter(|file| pattern.matches(file)).cloned());
            } else if is_pattern(entry) {
                let walk = WalkBuilder::new(root).standard_filters(false).build().flatten();
                let found = walk.filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok());
                files.extend(found.filter(|file| file.extension() == Some("proto") && pattern.matches(file)));
            }
            if files.len() == count && !inventory.unchecked_out.iter().any(|file| pattern.matches(file)) {
                let message = format!("`{entry}` names no file in {}", paths::shown(root));
                bail!(
                    Problem::new(message)
                        .help("`files` lie below the target's `root`, and are relative to it")
                );
            }
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    fn reworks(&self, nearest: Option<&Utf8Path>) -> Result<Vec<Rework>> {
        let acronyms = Some(Acronyms::parse(&self.config.acronyms)?).filter(|acronyms| !acronyms.is_empty());
        let gofumpt = self.config.formatter.map(|Formatter::Gofumpt| self.gofumpt(nearest)).transpose()?;
        let tags = self.config.inject_tags.then_some(Rework::InjectTags);
        Ok([acronyms.map(Rework::Acronyms), tags, gofumpt.map(Rework::Gofumpt)]
            .into_iter()
            .flatten()
            .collect())
    }

    fn gofumpt(&self, nearest: Option<&Utf8Path>) -> Result<GoProgram> {
        let go_mods =
            nearest.into_iter().chain(self.workspace.inventory().go_mods.iter().map(Utf8PathBuf::as_path));
        let mut readable = go_mods.filter_map(|path| GoMod::read(&self.workspace.files, path).ok());
        let pinned = readable.find_map(|go_mod| go_mod.version_of(GOFUMPT).map(str::to_owned));
        GoProgram::at_version(GOFUMPT, Some(GOFUMPT), pinned.as_deref().unwrap_or(GOFUMPT_VERSION), None)
    }

    /// Whether `entry` is no folder below `base`, and starts with a host name.
    fn is_go_import_path(&self, base: &Utf8Path, entry: &str) -> bool {
        let host = entry.split('/').next().unwrap_or_default();
        host.contains('.') && !host.starts_with('.') && !self.workspace.files.exists(&base.join(entry))
    }
}

/// Whether a version that a header records is one that Go can fetch.
pub fn is_published(version: &str) -> bool {
    crate::golang::semver(version)
        .is_some_and(|version| !version.pre.contains("devel") && version.build.is_empty())
}

/// The header of the first file that `plugin` has written for `files`, by their path or beside them.
fn existing_header(
    disk: &Files,
    known: &KnownPlugin,
    plugin: &PluginConfig,
    base: &Utf8Path,
    imports: &ImportPath,
    files: &[Utf8PathBuf],
) -> Option<Header> {
    let (out, strip_prefix) =
        (plugin.out_folder(base), plugin.strip_prefix.as_deref().unwrap_or(&imports.prefix));
    let places = files.iter().flat_map(|file| {
        let by_path = destination(&out, strip_prefix, &known.output_name(&imports.name_of(file)));
        [by_path, known.output_name(file.as_str()).into()]
    });
    let mut headers =
        places.filter_map(|path| Header::parse(&String::from_utf8_lossy(&disk.bytes(&path).ok()?)));
    headers.find(|header| header.generator == known.header)
}
