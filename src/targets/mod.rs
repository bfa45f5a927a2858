//! What is generated, and how. It comes from the preset, or from `protowarden.toml` and, for all that this does
//! not name, from discovery.

mod acronyms;
mod buf_gen;
mod config_text;
mod corrections;
mod discovery;
mod generator;
pub mod imports;
mod installation;
mod lock_files;
mod plugin;
mod structs;
mod target;
mod transcript;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

pub use self::buf_gen::{ManagedOptions, read_templates};
pub use self::config_text::config_text;
pub use self::corrections::{Corrections, Pick, Tweak};
use self::discovery::{Aim, Discovered, Draft};
pub use self::generator::{Builtin, Generator, Program};
pub use self::plugin::Plugin;
pub use self::structs::{OUTPUT_FILES, SCHEMA_FILE, StructPackage, StructRecipe, StructTool};
use self::target::Resolution;
pub use self::target::{Rework, Target, Traces};
pub use self::transcript::Transcript;
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;
use crate::workspace::config::generate::TargetConfig;

#[derive(Default)]
pub struct Targets {
    pub managed: Vec<Target>,
    /// For committed schemas that have no code, and may be meant to have none.
    pub dormant: Vec<Target>,
    /// Where Kubernetes' go-to-protobuf may have written a schema from Go structs.
    pub struct_folders: Vec<Utf8PathBuf>,
    pub unmanaged: Vec<Unmanaged>,
    /// Why nothing may be generated, though the schemas can still be examined.
    pub obstacles: Vec<anyhow::Error>,
    /// A line for each key or input of a `buf.gen.yaml` that is passed over.
    pub skipped: Vec<String>,
    pub sweep: Sweep,
    /// The user wants the targets' code, whatever it replaces.
    pub is_forced: bool,
    /// What discovery was told.
    pub corrections: Corrections,
    /// Where nothing is generated yet, the Go modules that the schemas need and `go.mod` lacks.
    pub lacking_modules: BTreeSet<&'static str>,
}

/// Where to look for generated files that no target writes.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub enum Sweep {
    #[default]
    Checkout,
    /// Enough for the preset, which lists all that its repositories generate.
    OutputFolders,
    /// Some targets are left out, so their files would be taken for strays.
    Nowhere,
}

/// A file that is left alone.
#[derive(Clone, Debug)]
pub struct Unmanaged {
    pub path: Utf8PathBuf,
    pub reason: String,
}

impl Targets {
    pub fn of(workspace: &Workspace, toolchain: &Toolchain) -> Result<Self> {
        Self::corrected(workspace, toolchain, &Corrections::default())
    }

    pub fn corrected(
        workspace: &Workspace,
        toolchain: &Toolchain,
        corrections: &Corrections,
    ) -> Result<Self> {
        let mut targets = Self::written_down(workspace, toolchain)?;
        let leaves_room: bool = match &workspace.config.generate {
            Some(configs) => !configs.is_empty(),
            None => !Self::are_written_down(workspace),
        };
        if !leaves_room {
            return Ok(targets);
        }
        targets.struct_folders = structs::struct_folders(workspace, &targets.managed);
        let configured: HashSet<&Utf8Path> =
            targets.managed.iter().flat_map(|target| &target.files).map(Utf8PathBuf::as_path).collect();
        let is_configured = |path: &Utf8PathBuf| configured.contains(path.as_path());
        if !configured.is_empty() && workspace.inventory().protos.iter().all(is_configured) {
            return Ok(targets);
        }
        let Discovered { drafts, unmanaged, obstacles, skipped, lacking_modules } =
            discovery::discover(workspace, toolchain, corrections, Aim::Run { configured: &configured })?;
        let corrections = corrections.clone();
        targets = Self { unmanaged, obstacles, skipped, corrections, lacking_modules, ..targets };
        for Draft { config, evidence, is_dormant, .. } in &drafts {
            let resolution = Resolution { workspace, toolchain, config };
            match resolution.target(Some(evidence.clone())) {
                Ok(target) if *is_dormant => targets.dormant.push(target),
                Ok(target) => targets.managed.push(target),
                Err(problem) => targets.obstacles.push(problem),
            }
        }
        Ok(targets)
    }

    /// Those of the configuration or the preset alone, which need no discovery.
    pub fn written_down(workspace: &Workspace, toolchain: &Toolchain) -> Result<Self> {
        let (configs, sweep) = written_down(workspace).unwrap_or_default();
        let managed = configs.iter().map(|config| Resolution { workspace, toolchain, config }.target(None));
        Ok(Self { managed: managed.collect::<Result<_>>()?, sweep, ..Self::default() })
    }

    /// Whether the configuration or the preset lists any.
    pub fn are_written_down(workspace: &Workspace) -> bool {
        written_down(workspace).is_some()
    }

    /// Discovers them anew, for the same files and with the same force.
    pub fn again(
        &self,
        workspace: &Workspace,
        toolchain: &Toolchain,
        corrections: &Corrections,
    ) -> Result<Self> {
        let mut again = Self::corrected(workspace, toolchain, corrections)?;
        if self.is_forced {
            again.force();
        }
        if self.sweep == Sweep::Nowhere {
            again.keep_only(|target| {
                self.managed.iter().any(|old| target.files.iter().any(|it| old.files.contains(it)))
            });
        }
        Ok(again)
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(&Target) -> bool) {
        self.managed.retain(is_wanted);
        self.struct_folders.clear();
        (self.unmanaged, self.dormant, self.sweep) = (Vec::new(), Vec::new(), Sweep::Nowhere);
    }

    pub fn force(&mut self) {
        self.is_forced = true;
        self.managed.append(&mut self.dormant);
    }
}

/// The targets of the configuration, else those of the preset.
fn written_down(workspace: &Workspace) -> Option<(Vec<TargetConfig>, Sweep)> {
    if let Some(targets) = &workspace.config.generate {
        return Some((targets.clone(), Sweep::Checkout));
    }
    let mut targets = workspace.preset.as_ref().filter(|preset| !preset.targets.is_empty())?.targets.clone();
    if workspace.config.protoc.version.is_some() {
        for target in &mut targets {
            target.protoc_version = None;
        }
    }
    Some((targets, Sweep::OutputFolders))
}
