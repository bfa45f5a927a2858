//! What there is to work on: the checkout's root and files, its targets and its drift pairs.
//! They come from `protowarden.toml`, else from the autoscaler preset, else from discovery.

mod config;
mod config_text;
mod discovery;
mod go_code;
mod go_imports;
mod inventory;
mod plugin;
mod preset;
mod target;
mod typing;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use self::config::TargetConfig;
pub use self::config::{Config, PairConfig};
pub use self::discovery::Unmanaged;
pub use self::go_code::GoCode;
pub use self::go_imports::{GoImports, Lookup};
use self::inventory::Inventory;
pub use self::inventory::Patterns;
pub use self::plugin::{Generator, GoPlugin, PROTOBUF_MODULE, Plugin};
use self::preset::Preset;
pub use self::target::Target;
pub use self::typing::{Typed, Typing, field_called};
use crate::golang::GoMod;
use crate::paths;
use crate::schema::{ImportIndex, Schema};
use crate::source::Source;
use crate::toolchain::{CompilerVersion, Toolchain};

pub struct Workspace {
    /// The folder of the configuration file, else the top of the checkout.
    pub root: Utf8PathBuf,
    pub config: Config,
    /// Empty when there is no configuration file.
    pub config_source: Arc<Source>,
    preset: Option<Preset>,
    exclude: Patterns,
    inventory: OnceLock<Inventory>,
}

#[derive(Default)]
pub struct Targets {
    pub managed: Vec<Target>,
    pub unmanaged: Vec<Unmanaged>,
}

/// The pairs to check for drift.
pub enum Pairs<'a> {
    /// Each must exist.
    Configured(&'a [PairConfig]),
    /// The first that exists applies.
    Preset(&'a [PairConfig]),
}

impl Workspace {
    pub fn find(here: &Utf8Path, config_file: Option<&Utf8Path>) -> Result<Self> {
        let nearest =
            || here.ancestors().map(|folder| folder.join(config::FILE_NAME)).find(|file| file.is_file());
        let config_source = match config_file.map(|file| paths::join(here, file)).or_else(nearest) {
            Some(file) => Source::read(&file)?,
            None => Source::new(top_of_checkout(here).join(config::FILE_NAME), String::new()),
        };
        let root = paths::folder_of(&config_source.path).to_owned();
        let config = Config::parse(&config_source)?;
        let exclude = Patterns::new(&root, &config.exclude)?;
        Ok(Self {
            preset: Preset::at(&root),
            root,
            config,
            config_source,
            exclude,
            inventory: OnceLock::new(),
        })
    }

    pub fn inventory(&self) -> &Inventory {
        self.inventory.get_or_init(|| Inventory::walk(&self.root, &self.exclude))
    }

    /// Whether a path is one that the walk would list among the project's own.
    pub fn owns(&self, file: &Utf8Path) -> bool {
        !inventory::is_borrowed(&self.root, file) && !self.exclude.covers(file)
    }

    /// The project's schema, as it is on disk.
    pub fn schema(&self) -> Schema {
        self.schema_of(&self.inventory().protos, Source::read)
    }

    /// The schema that `protos` make up when `read` gives their text.
    pub fn schema_of(
        &self,
        protos: &[Utf8PathBuf],
        read: impl Fn(&Utf8Path) -> Result<Arc<Source>> + Sync,
    ) -> Schema {
        let modules = self.inventory().module_roots();
        let index =
            ImportIndex::new(&self.root, protos.iter().chain(&self.inventory().borrowed_protos), &modules);
        Schema::load(protos, &index, read)
    }

    pub fn targets(&self, toolchain: &Toolchain) -> Result<Targets> {
        let (configs, unmanaged) = self.target_configs(toolchain)?;
        let pin = self.config.protoc.version.as_ref().map(CompilerVersion::from);
        let managed =
            configs.iter().map(|config| self.resolve(config, pin.as_ref())).collect::<Result<_>>()?;
        Ok(Targets { managed, unmanaged })
    }

    fn target_configs(&self, toolchain: &Toolchain) -> Result<(Vec<TargetConfig>, Vec<Unmanaged>)> {
        let (mut targets, unmanaged) = match (&self.config.generate, &self.preset) {
            (Some(targets), _) => return Ok((targets.clone(), Vec::new())),
            (None, Some(preset)) if !preset.targets.is_empty() => (preset.targets.clone(), Vec::new()),
            (None, _) => discovery::discover(self, toolchain)?,
        };
        if self.config.protoc.version.is_some() {
            targets.iter_mut().for_each(|target| target.protoc_version = None);
        }
        Ok((targets, unmanaged))
    }

    pub fn pairs(&self) -> Pairs<'_> {
        match (&self.config.drift, &self.preset) {
            (Some(pairs), _) => Pairs::Configured(pairs),
            (None, Some(preset)) => Pairs::Preset(&preset.pairs),
            (None, None) => Pairs::Configured(&[]),
        }
    }
}

pub fn repository_root(folder: &Utf8Path) -> Option<&Utf8Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The repository's root. An unpacked archive has none, so there the preset or a `go.mod` tells.
fn top_of_checkout(here: &Utf8Path) -> Utf8PathBuf {
    let repository = repository_root(here);
    let mut inside =
        here.ancestors().take_while(|folder| repository.is_none_or(|root| folder.starts_with(root)));
    let known = inside.find(|folder| Preset::at(folder).is_some()).or(repository).map(Utf8Path::to_owned);
    known
        .or_else(|| Some(paths::folder_of(&GoMod::nearest(here)?).to_owned()))
        .unwrap_or_else(|| here.to_owned())
}
