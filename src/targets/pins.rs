//! The versions that discovery could give the plugins, read at a fraction of its cost.

use camino::Utf8Path;
use rayon::prelude::*;

use super::buf_gen;
use super::catalogue::{self, KnownPlugin};
use super::target::is_published;
use super::written_down;
use crate::golang::generated::read_head;
use crate::golang::{GoMod, Header};
use crate::workspace::Workspace;

/// For a checkout of one module, in which no file need be tied to its source to know what compiles it.
pub struct Pins {
    pub go_mod: GoMod,
    pub plugins: Vec<Pin>,
}

pub struct Pin {
    pub plugin: &'static KnownPlugin,
    /// `None` if it would have to be read off the code.
    pub version: Option<String>,
}

impl Pins {
    /// `None` where only the targets can tell.
    pub fn of(workspace: &Workspace) -> Option<Self> {
        let inventory = workspace.inventory();
        let [path] = inventory.go_mods.as_slice() else { return None };
        let is_in_another = GoMod::nearest(&workspace.root).is_some_and(|outer| outer != *path);
        if is_in_another || written_down(workspace).is_some() {
            return None;
        }
        let go_mod = GoMod::read(path).ok()?;
        let required =
            |plugin: &'static KnownPlugin| Some(Pin::new(plugin, go_mod.version_of(&plugin.module)?));
        let mut plugins: Vec<Pin> = catalogue::all().iter().filter_map(required).collect();
        plugins.extend(in_templates(workspace));
        let in_headers: Option<Vec<Vec<Pin>>> =
            inventory.generated.par_iter().map(|path| in_header(path)).collect();
        plugins.extend(in_headers?.into_iter().flatten());
        Some(Self { go_mod, plugins })
    }
}

impl Pin {
    fn new(plugin: &'static KnownPlugin, version: &str) -> Self {
        Self { plugin, version: Some(version.to_owned()) }
    }
}

fn in_templates(workspace: &Workspace) -> Vec<Pin> {
    // A template that cannot be read gives discovery no version either.
    let (templates, _) = buf_gen::read_templates(workspace, &mut workspace.buf_modules());
    let mut pins: Vec<Pin> = Vec::new();
    for entry in templates.iter().flat_map(|template| &template.plugins) {
        if let Some(version) = entry.version() {
            pins.extend(entry.candidates().map(|plugin| Pin::new(plugin, version)));
        }
    }
    pins
}

/// One for each plugin that writes the file's header. `None` if that does not end within its first bytes.
fn in_header(path: &Utf8Path) -> Option<Vec<Pin>> {
    let header = Header::parse(&String::from_utf8_lossy(&read_head(path).ok()?))
        .filter(|header| !header.package.is_empty())?;
    let version = header.version.filter(|version| is_published(version));
    let authors = catalogue::all().iter().filter(|plugin| plugin.header == header.generator);
    Some(authors.map(|plugin| Pin { plugin, version: version.clone() }).collect())
}
