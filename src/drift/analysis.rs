//! Compares the configured pairs, or those of the preset.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use super::pair::Pair;
use super::{Comparison, GoCode, Typing, conversion};
use crate::base::allow::Allow;
use crate::base::source::{Location, Source};
use crate::golang::{self, Flow, Packages, TypeName};
use crate::schema::{Message, ProtoFile, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::{Patterns, Workspace};

#[derive(Default)]
pub struct Drift<'a> {
    pub comparisons: Vec<Comparison<'a>>,
    /// The allow comments of every Go file that was read.
    pub allows: Vec<Allow>,
    /// The keys under `ignore` of the pairs that were compared.
    pub ignores: Vec<(String, Location)>,
    /// Why a pair, or a Go file that may hold a conversion, could not be read.
    pub problems: Vec<anyhow::Error>,
}

pub fn analyse<'a>(workspace: &Workspace, schema: &'a Schema, toolchain: &Toolchain) -> Drift<'a> {
    let mut drift = Drift::default();
    let checker = Checker { workspace, schema, toolchain };
    if let Some(configs) = &workspace.config.drift {
        let source = Some(&workspace.config_source);
        let pairs: Vec<Pair<'_>> = configs.iter().map(|config| Pair { config, source }).collect();
        for pair in &pairs {
            let outcome = checker.check(pair, &pairs, &mut drift);
            drift.problems.extend(outcome.err());
        }
    } else if let Some(preset) = &workspace.preset {
        let pairs = preset.pairs.iter().map(|config| Pair { config, source: None });
        let mut failure = None;
        // The struct has moved between modules. Where no attempt works, the last that could have is the one to explain.
        for pair in pairs.filter(|pair| checker.has_package_of(pair)) {
            match checker.check(&pair, &[], &mut drift) {
                Ok(()) => return drift,
                Err(error) if failure.is_none() || checker.has_module_of(&pair) => failure = Some(error),
                Err(_) => {}
            }
        }
        drift.problems.extend(failure);
    }
    drift
}

struct Checker<'a, 'w> {
    workspace: &'w Workspace,
    schema: &'a Schema,
    toolchain: &'w Toolchain,
}

impl<'a> Checker<'a, '_> {
    fn has_package_of(&self, pair: &Pair<'_>) -> bool {
        let package = pair.config.message.get_ref().rsplit_once('.').map_or("", |(package, _)| package);
        self.schema.files().any(|file| file.package.as_str() == package)
    }

    fn has_module_of(&self, pair: &Pair<'_>) -> bool {
        let code = pair
            .message(self.schema)
            .and_then(|(file, _)| GoCode::new(self.workspace, file.path(), self.toolchain));
        code.is_ok_and(|code| pair.struct_name().is_ok_and(|name| code.knows_module_of(&name.package)))
    }

    fn check(&self, pair: &Pair<'_>, all: &[Pair<'_>], drift: &mut Drift<'a>) -> Result<()> {
        let (file, _) = pair.message(self.schema)?;
        let code = GoCode::new(self.workspace, file.path(), self.toolchain)?;
        let packages = Packages::new(&code);
        let is_configured = |name: &TypeName, message: &Message| {
            all.iter().any(|other| {
                *other.config.go_struct.get_ref() == name.to_string()
                    && other.config.message.get_ref() == message.name.as_str()
            })
        };
        let mut comparisons = pair.compare(
            self.schema,
            &packages,
            &Typing::new(self.schema, &[file], &code, &packages),
            is_configured,
        )?;
        // A struct that two pairs nest is reported once.
        comparisons.retain(|new| {
            !drift.comparisons.iter().any(|old| old.go == new.go && old.message.name == new.message.name)
        });

        let files: Vec<&ProtoFile> = comparisons.iter().map(|comparison| comparison.file).collect();
        let typing = Typing::new(self.schema, &files, &code, &packages);
        let may_convert = |source: &Source| {
            golang::can_build(source)
                && comparisons.iter().any(|comparison| comparison.is_mentioned_in(&source.text))
        };
        let mut flows: Vec<Flow> = Vec::new();
        for user in code.users_of(&typing.generated, &self.candidates(pair)?, may_convert) {
            match user {
                Ok(file) => flows.push(code.flow(&packages.adopt(file), &packages)),
                Err(problem) => drift.problems.push(problem),
            }
        }
        for comparison in &mut comparisons {
            comparison.conversions = conversion::find(comparison, &flows, &typing);
        }

        drift
            .allows
            .extend(packages.parsed().iter().flat_map(|file| Allow::all_in(&file.source, &file.comments)));
        drift
            .ignores
            .extend(pair.config.ignore.keys().filter_map(|key| Some((key.get_ref().clone(), pair.at(key)?))));
        drift.comparisons.extend(comparisons);
        Ok(())
    }

    /// The Go files that may hold the pair's conversions.
    fn candidates(&self, pair: &Pair<'_>) -> Result<Vec<&Utf8PathBuf>> {
        let files = self.workspace.inventory().go_files.iter();
        let Some(patterns) = &pair.config.conversions else { return Ok(files.collect()) };
        let mut chosen: Vec<&Utf8PathBuf> = Vec::new();
        for pattern in patterns.get_ref() {
            let (matcher, count) = (Patterns::new(&self.workspace.root, &[pattern])?, chosen.len());
            chosen.extend(files.clone().filter(|file| matcher.covers(file)));
            if chosen.len() == count {
                bail!(
                    pair.problem(patterns, format!("`{pattern}` matches no Go file"))
                        .help("paths in `conversions` are relative to protowarden.toml")
                );
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen)
    }
}
