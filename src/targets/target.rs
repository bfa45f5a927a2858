//! A configured target, resolved to files on disk and the plugins to run on them.

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::plugin::{GoPlugin, Plugin, Versions, destination};
use crate::base::problem::Problem;
use crate::base::{limits, paths, source};
use crate::golang::{GoMod, Header};
use crate::toolchain::CompilerVersion;
use crate::workspace::Workspace;
use crate::workspace::config::generate::{PluginConfig, TargetConfig};
use crate::workspace::inventory::Patterns;

#[derive(Debug)]
pub struct Target {
    pub name: String,
    pub root: Utf8PathBuf,
    /// What the compiler sees in front of each path below `root`.
    pub import_prefix: String,
    /// The import roots after `root`.
    pub includes: Vec<Utf8PathBuf>,
    pub files: Vec<Utf8PathBuf>,
    /// The `go.mod` that pins the plugins and the imported modules.
    pub go_mod: Option<Utf8PathBuf>,
    pub plugins: Vec<Plugin>,
    pub compiler_version: CompilerVersion,
}

impl Target {
    /// The name under which the compiler sees one of `files`.
    pub fn import_name(&self, file: &Utf8Path) -> String {
        paths::slashed(&self.import_prefix, &paths::relative(file, &self.root))
    }

    /// The `go.mod` of the module that compiles the generated code.
    pub fn consumer(&self) -> Option<Utf8PathBuf> {
        let name = self.import_name(self.files.first()?);
        GoMod::nearest(&self.plugins.first()?.destination(&name))
    }

    /// The `go.mod` files whose modules can be imported from, the first choice first.
    pub fn go_mods(&self) -> Vec<Utf8PathBuf> {
        let beside_sources = self.files.first().and_then(|file| GoMod::nearest(file));
        let mut go_mods: Vec<Utf8PathBuf> =
            [self.go_mod.clone(), beside_sources, self.consumer()].into_iter().flatten().collect();
        go_mods.dedup();
        go_mods
    }

    /// The places where `import` is looked for before any Go module.
    pub fn places_for(&self, import: &str) -> impl Iterator<Item = Utf8PathBuf> {
        let in_root = paths::below(import, &self.import_prefix)
            .into_iter()
            .chain(Some(import).filter(|_| !self.import_prefix.is_empty()));
        let in_includes = self.includes.iter().map(move |folder| paths::join(folder, import));
        in_root.map(|name| paths::join(&self.root, name)).chain(in_includes)
    }
}

/// `compiler_version` is the pin, which counts unless the target has its own.
pub(super) fn resolve(
    workspace: &Workspace,
    config: &TargetConfig,
    compiler_version: Option<&CompilerVersion>,
) -> Result<Target> {
    let name = config.display_name().to_owned();
    let root = config.root_in(&workspace.root);
    let resolve = || {
        if config.files.is_empty() || config.plugins.is_empty() {
            bail!(
                Problem::new("`files` and `plugins` cannot be empty")
                    .help("fill them in, or remove the target")
            );
        }
        let files = files_of(workspace, &root, &config.files)?;
        let import_prefix = config.import_prefix.as_deref().unwrap_or_default().trim_matches('/').to_owned();
        let go_mod = config.go_mod.as_ref().map(|path| paths::join(&root, path));
        let pinned = go_mod.as_deref().map(GoMod::read).transpose()?;

        let is_recorded_needed = |plugin: &PluginConfig| {
            (plugin.version.is_none() && pinned.is_none())
                || (config.protoc_version.is_none() && compiler_version.is_none())
        };
        let (mut plugins, mut recorded_compiler) = (Vec::new(), None);
        for plugin in config.plugins.iter().map(|entry| &entry.0) {
            let known = plugin.known().filter(|_| is_recorded_needed(plugin));
            let header = known
                .and_then(|known| existing_header(known, plugin, &root, &import_prefix, &files))
                .unwrap_or_default();
            recorded_compiler =
                recorded_compiler.or(header.protoc.and_then(|version| version.try_into().ok()));
            let nearest = files.first().and_then(|file| GoMod::nearest(file));
            plugins.push(plugin.resolve(
                &root,
                &import_prefix,
                Versions { pinned: pinned.as_ref(), recorded: header.version, nearest },
            )?);
        }
        let chosen = config.protoc_version.as_ref().or(compiler_version).cloned().or(recorded_compiler);
        Ok(Target {
            name: name.clone(),
            includes: config.include.iter().map(|folder| paths::join(&root, folder)).collect(),
            compiler_version: chosen.unwrap_or_else(|| (&workspace.config.protoc.release()).into()),
            root: root.clone(),
            import_prefix,
            files,
            go_mod,
            plugins,
        })
    };
    resolve().with_context(|| format!("target `{name}`"))
}

fn files_of(workspace: &Workspace, root: &Utf8Path, entries: &[String]) -> Result<Vec<Utf8PathBuf>> {
    let mut files: Vec<Utf8PathBuf> = Vec::new();
    for entry in entries {
        let (path, count) = (paths::join(root, entry), files.len());
        if path.starts_with(root) && path.is_file() {
            files.push(path);
        } else if entry.contains(['*', '?', '[', '{']) {
            let pattern = Patterns::new(root, &[entry])?;
            files.extend(workspace.inventory().all_protos().filter(|file| pattern.matches(file)).cloned());
        }
        if files.len() == count {
            let message = format!("`{entry}` names no file in {}", paths::shown(root));
            bail!(
                Problem::new(message).help("`files` lie below the target's `root`, and are relative to it")
            );
        }
    }
    files.sort_unstable();
    files.dedup();
    Ok(files)
}

/// The header of the first file that `plugin` has written for `files`, by their path or beside them.
fn existing_header(
    known: GoPlugin,
    plugin: &PluginConfig,
    root: &Utf8Path,
    import_prefix: &str,
    files: &[Utf8PathBuf],
) -> Option<Header> {
    let (out, strip_prefix) =
        (plugin.out_folder(root), plugin.strip_prefix.as_deref().unwrap_or(import_prefix));
    let places = files.iter().flat_map(|file| {
        let name = paths::slashed(import_prefix, &paths::relative(file, root));
        [destination(&out, strip_prefix, &known.output_name(&name)), known.output_name(file.as_str()).into()]
    });
    let headers = places.filter_map(|path| {
        Header::parse(&String::from_utf8_lossy(&source::read_bytes(&path, limits::OUTPUT_BYTES).ok()?))
    });
    headers.into_iter().find(|header| GoPlugin::from_program(&header.generator) == Some(known))
}
