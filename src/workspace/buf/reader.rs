//! Turns one `buf.yaml` or `buf.work.yaml` into modules.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::files::{BufWorkYaml, BufYaml, ModuleEntry, Section, Text, Version};
use super::module::{Module, RuleName, Selection, StyleOptions};
use super::yaml;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Location, Source};

pub struct Reader<'a>(pub &'a Arc<Source>);

impl Reader<'_> {
    /// The folders that a `buf.work.yaml` lists.
    pub fn directories(&self) -> Result<Vec<Utf8PathBuf>, Problem> {
        let file: BufWorkYaml = yaml::parse(self.0)?;
        self.paths(self.folder(), &file.directories)
    }

    /// The modules of a `buf.yaml`.
    pub fn modules(&self) -> Result<Vec<Module>, Problem> {
        let file: BufYaml = yaml::parse(self.0)?;
        if file.modules.is_empty() {
            return Ok(vec![self.module(&file, &ModuleEntry::default())?]);
        }
        file.modules.iter().map(|entry| self.module(&file, entry)).collect()
    }

    fn module(&self, file: &BufYaml, entry: &ModuleEntry) -> Result<Module, Problem> {
        let here = self.folder();
        let folder = entry.path.as_ref().map_or_else(|| Ok(here.to_owned()), |path| self.path(here, path))?;
        let mut roots = self.paths(here, &file.build.roots)?;
        if roots.is_empty() {
            roots.push(folder.clone());
        }
        let lint = entry.lint.or(&file.lint);
        Ok(Module {
            version: file.version,
            workspace: here.to_owned(),
            name: entry.name.clone().or_else(|| file.name.clone()),
            roots,
            includes: self.paths(here, &entry.includes)?,
            excludes: [self.paths(here, &file.build.excludes)?, self.paths(here, &entry.excludes)?].concat(),
            has_plugins: !file.plugins.is_empty() || !file.policies.is_empty(),
            lint: self.selection(lint, &folder)?,
            style: style_options(lint, file.version),
            breaking: self.selection(entry.breaking.or(&file.breaking), &folder)?,
            folder,
        })
    }

    /// As in buf, a path outside `module` does not count, though it be a folder above it.
    fn selection(&self, section: &Section, module: &Utf8Path) -> Result<Selection, Problem> {
        let names = |names: &[Text]| -> Vec<RuleName> {
            names
                .iter()
                .map(|name| RuleName { name: name.value.clone(), location: self.locate(name) })
                .collect()
        };
        let import_names = |written: &[Text]| -> Result<Vec<String>, Problem> {
            let paths = self.paths(self.folder(), written)?;
            Ok(paths.iter().filter_map(|path| Some(path.strip_prefix(module).ok()?.to_string())).collect())
        };
        let mut ignored_by_rule = Vec::new();
        for (name, written) in &section.ignore_only {
            let Some(first) = written.first() else { continue };
            // A key has no span of its own. It is the last mention of the name before its list.
            let start = self.0.slice(&(0..self.locate(first).span.start)).rfind(name.as_str());
            let location = self.0.at(start.map_or(0..0, |start| start..start + name.len()));
            ignored_by_rule.push((RuleName { name: name.clone(), location }, import_names(written)?));
        }
        Ok(Selection {
            used: names(&section.r#use),
            excepted: names(&section.except),
            ignored: import_names(&section.ignore)?,
            ignored_by_rule,
            ignores_unstable_packages: section.ignore_unstable_packages,
            is_disabled: section.disable_builtin,
        })
    }

    fn paths(&self, base: &Utf8Path, written: &[Text]) -> Result<Vec<Utf8PathBuf>, Problem> {
        written.iter().map(|path| self.path(base, path)).collect()
    }

    fn path(&self, base: &Utf8Path, written: &Text) -> Result<Utf8PathBuf, Problem> {
        let path = paths::join(base, &written.value);
        if path.starts_with(base) {
            return Ok(path);
        }
        let cause = format!("`{}` is outside its folder", written.value);
        Err(yaml::invalid(self.locate(written), &cause).help("write a path that leads down from this file"))
    }

    fn folder(&self) -> &Utf8Path {
        paths::folder_of(&self.0.path)
    }

    fn locate(&self, text: &Text) -> Location {
        yaml::locate(self.0, text.referenced)
    }
}

fn style_options(lint: &Section, version: Version) -> StyleOptions {
    let usual = StyleOptions::default();
    let given = |suffix: &String| Some(suffix.clone()).filter(|suffix| !suffix.is_empty());
    StyleOptions {
        enum_zero_value_suffix: given(&lint.enum_zero_value_suffix).unwrap_or(usual.enum_zero_value_suffix),
        service_suffix: given(&lint.service_suffix).unwrap_or(usual.service_suffix),
        allows_same_request_response: lint.rpc_allow_same_request_response,
        allows_empty_requests: lint.rpc_allow_google_protobuf_empty_requests,
        allows_empty_responses: lint.rpc_allow_google_protobuf_empty_responses,
        allows_comment_ignores: match version {
            Version::V1Beta1 | Version::V1 => lint.allow_comment_ignores,
            Version::V2 => !lint.disallow_comment_ignores,
        },
    }
}
