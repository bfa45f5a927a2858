//! What is generated, and how. It comes from `protowarden.toml`, else from the preset, else from discovery.

mod config_text;
mod discovery;
mod plugin;
mod target;

use anyhow::Result;

pub use self::config_text::config_text;
pub use self::discovery::Unmanaged;
pub use self::plugin::{Generator, GoPlugin, PROTOBUF_MODULE, Plugin};
pub use self::target::Target;
use crate::toolchain::{CompilerVersion, Toolchain};
use crate::workspace::Workspace;
use crate::workspace::config::generate::TargetConfig;

pub struct Targets {
    pub managed: Vec<Target>,
    pub unmanaged: Vec<Unmanaged>,
}

impl Targets {
    pub fn of(workspace: &Workspace, toolchain: &Toolchain) -> Result<Self> {
        let (configs, unmanaged) = configs(workspace, toolchain)?;
        let pin = workspace.config.protoc.version.as_ref().map(CompilerVersion::from);
        let managed = configs.iter().map(|config| target::resolve(workspace, config, pin.as_ref()));
        Ok(Self { managed: managed.collect::<Result<_>>()?, unmanaged })
    }
}

fn configs(workspace: &Workspace, toolchain: &Toolchain) -> Result<(Vec<TargetConfig>, Vec<Unmanaged>)> {
    let (mut targets, unmanaged) = match (&workspace.config.generate, &workspace.preset) {
        (Some(targets), _) => return Ok((targets.clone(), Vec::new())),
        (None, Some(preset)) if !preset.targets.is_empty() => (preset.targets.clone(), Vec::new()),
        (None, _) => discovery::discover(workspace, toolchain)?,
    };
    if workspace.config.protoc.version.is_some() {
        for target in &mut targets {
            target.protoc_version = None;
        }
    }
    Ok((targets, unmanaged))
}
