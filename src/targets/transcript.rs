//! The targets that `init` may write down. Discovery goes on serving each schema that they leave out.

use std::collections::HashSet;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::discovery::{self, Aim};
use super::structs::MARKERS_FILE;
use super::{Corrections, Unmanaged};
use crate::base::paths;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::generate::{Scope, TargetConfig};

#[derive(Default)]
pub struct Transcript {
    pub targets: Vec<TargetConfig>,
    /// The outputs that no recipe gives.
    pub unmanaged: Vec<Unmanaged>,
    /// The schemas that a `buf.gen.yaml` has a plugin for.
    pub in_templates: HashSet<Utf8PathBuf>,
    /// Whether any schema was left out.
    pub is_partial: bool,
}

impl Transcript {
    pub fn of(workspace: &Workspace, toolchain: &Toolchain, corrections: &Corrections) -> Result<Self> {
        if let Some((targets, _)) = super::written_down(workspace) {
            return Ok(Self { targets, ..Self::default() });
        }
        let mut discovered = discovery::discover(workspace, toolchain, corrections, Aim::WriteDown)?;
        if !discovered.obstacles.is_empty() {
            return Err(discovered.obstacles.swap_remove(0));
        }
        let mut transcript = Self { unmanaged: discovered.unmanaged, ..Self::default() };
        for draft in discovered.drafts.into_iter().filter(|draft| !draft.is_dormant) {
            transcript.in_templates.extend(draft.in_templates);
            transcript.targets.push(draft.config);
        }
        let named: HashSet<Utf8PathBuf> = transcript.unmanaged.iter().map(|file| file.path.clone()).collect();
        let refuted = corrections.refuted.iter().filter(|file| !named.contains(&file.path));
        transcript.unmanaged.extend(refuted.cloned());

        let index = workspace.generated();
        transcript.unmanaged.retain(|file| {
            let source = index.file(&file.path).and_then(|output| index.source_of(output));
            let is_from_structs: bool =
                file.path.ends_with(MARKERS_FILE) || source.is_some_and(|it| it.is_from_go_to_protobuf());
            file.path.extension() != Some("proto") && !is_from_structs
        });
        Ok(transcript)
    }

    pub fn schemas(&self, workspace: &Workspace) -> HashSet<Utf8PathBuf> {
        self.targets.iter().flat_map(|target| schemas_of(workspace, target)).collect()
    }

    /// Takes `schemas` out of every target, with those that a plugin must see in one run with them.
    pub fn leave_out(&mut self, workspace: &Workspace, mut schemas: HashSet<Utf8PathBuf>) {
        while let Some(companion) = self.companion_of(workspace, &schemas) {
            schemas.insert(companion);
        }
        for target in &mut self.targets {
            let (root, count) = (target.root_in(&workspace.root), target.files.len());
            target.files.retain(|file| !schemas.contains(&paths::join(&root, file)));
            self.is_partial |= target.files.len() < count;
        }
        self.targets.retain(|target| !target.files.is_empty());
    }

    fn companion_of(&self, workspace: &Workspace, schemas: &HashSet<Utf8PathBuf>) -> Option<Utf8PathBuf> {
        self.targets.iter().find_map(|target| {
            let scopes = target.plugins.iter().map(|it| it.0.scope.or(it.0.known().map(|known| known.scope)));
            let scope: Scope = scopes.map(|scope| scope.unwrap_or(Scope::All)).max()?;
            let (gone, kept): (Vec<Utf8PathBuf>, Vec<Utf8PathBuf>) =
                schemas_of(workspace, target).partition(|path| schemas.contains(path));
            kept.into_iter().find(|path| match scope {
                Scope::File => false,
                Scope::Folder => gone.iter().any(|other| other.parent() == path.parent()),
                Scope::All => !gone.is_empty(),
            })
        })
    }
}

fn schemas_of(workspace: &Workspace, target: &TargetConfig) -> impl Iterator<Item = Utf8PathBuf> {
    let root: Utf8PathBuf = target.root_in(&workspace.root);
    target.files.iter().map(move |file| paths::join(&root, file))
}
