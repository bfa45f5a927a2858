//! buf's managed mode, which sets file options that the source does not have.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;
use prost_types::FileOptions;
use prost_types::field_options::JsType;
use prost_types::file_options::OptimizeMode;

use super::Template;
use super::files::{ByModule, ManagedTable, Rule, Scalar};
use super::managed_defaults::{self as defaults, Affixes, Subject};
use crate::base::digest::Digest;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::schema::{ProtoFile, Syntax, well_known};
use crate::workspace::Workspace;
use crate::workspace::buf::{BufModules, Version};
use crate::workspace::is_vendored;

/// What managed mode sets in one file.
#[derive(Default, PartialEq)]
pub struct ManagedOptions {
    pub file: FileOptions,
    /// By the full name of the field.
    pub js_types: BTreeMap<String, JsType>,
}

impl ManagedOptions {
    pub fn digest(&self) -> Digest {
        Digest::of_parts([self.file.encode_to_vec(), format!("{:?}", self.js_types).into_bytes()])
    }
}

#[derive(Clone)]
pub struct Managed {
    disabled: Vec<Rule>,
    /// A later one wins.
    overrides: Vec<Rule>,
    /// The folders of the checkout's modules. Other files stand in for dependencies, which keep their options.
    folders: Vec<Utf8PathBuf>,
    /// The folder and the registry name of each module that has one.
    module_names: Vec<(Utf8PathBuf, String)>,
}

impl Managed {
    pub fn read(template: &Utf8Path, workspace: &Workspace) -> Result<Self> {
        let managed = Template::read(template, workspace, &workspace.buf_modules().complete()?)?.managed;
        let message = format!("{} does not enable managed mode", paths::shown(template));
        Ok(managed.ok_or_else(|| Problem::new(message).help("remove the target's `managed` key"))?)
    }

    pub(super) fn new(
        table: ManagedTable,
        first_options: BTreeMap<String, Scalar>,
        version: Version,
        folder: &Utf8Path,
        modules: &BufModules,
    ) -> Self {
        let mut folders: Vec<Utf8PathBuf> =
            modules.modules.iter().map(|module| module.folder.clone()).collect();
        if !folders.iter().any(|module| module.starts_with(folder)) {
            folders.push(folder.to_owned());
        }
        let named =
            modules.modules.iter().filter_map(|module| Some((module.folder.clone(), module.name.clone()?)));
        let mut managed =
            Self { disabled: table.disable, overrides: Vec::new(), folders, module_names: named.collect() };
        managed.overrides.extend(first_options.into_iter().map(|(option, value)| rule(&option, None, value)));
        if version != Version::V2 {
            let flags = [
                ("cc_enable_arenas", table.cc_enable_arenas),
                ("java_multiple_files", table.java_multiple_files),
                ("java_string_check_utf8", table.java_string_check_utf8),
            ];
            managed
                .overrides
                .extend(flags.into_iter().filter_map(|(option, value)| Some(rule(option, None, value?))));
            managed.add_v1("java_package", "java_package_prefix", table.java_package_prefix);
            managed.add_v1("go_package", "go_package_prefix", table.go_package_prefix);
            managed.add_v1("csharp_namespace", "csharp_namespace", table.csharp_namespace);
            managed.add_v1("optimize_for", "optimize_for", table.optimize_for);
            managed.add_v1("objc_class_prefix", "objc_class_prefix", table.objc_class_prefix);
            managed.add_v1("ruby_package", "ruby_package", table.ruby_package);
            managed.add_v1("swift_prefix", "swift_prefix", table.swift_prefix);
        }
        managed.overrides.extend(table.r#override.0);
        managed
    }

    fn add_v1(&mut self, option: &str, overridden: &str, ByModule(table): ByModule) {
        self.disabled
            .extend(table.except.into_iter().map(|module| rule(option, Some(module), Scalar::default())));
        self.overrides.extend(table.default.map(|value| rule(overridden, None, value)));
        self.overrides.extend(
            table.r#override.into_iter().map(|(module, value)| rule(overridden, Some(module), value)),
        );
    }

    /// The `go_package` that it gives a file, if it gives one.
    pub fn go_package(&self, path: &Utf8Path, name: &str, package: &str) -> Option<String> {
        if self.covers(path, name) {
            self.text_value("go_package", &Subject { path, name, package })
        } else {
            None
        }
    }

    pub fn covers(&self, path: &Utf8Path, name: &str) -> bool {
        let folder = self.folders.iter().find(|folder| path.starts_with(folder));
        folder.is_some_and(|folder| !is_vendored(folder, path)) && !well_known::is_file(name)
    }

    pub fn options_for(&self, file: &ProtoFile, name: &str) -> ManagedOptions {
        let subject = &Subject { path: file.path(), name, package: file.package.as_str() };
        let text = |option: &str| self.text_value(option, subject);
        // `usual` is what managed mode gives, and `assumed` what protobuf does. Only a change is set.
        let word = |option: &str, usual: &str, assumed: &str| {
            let last = self.overrides.iter().rfind(|rule| sets(rule, option) && self.matches(rule, subject));
            let value = last.map_or(usual, |rule| &rule.value.0);
            let is_changed = file.options.word(option).unwrap_or(assumed) != value;
            (is_changed && !self.is_disabled(option, subject)).then(|| value.to_owned())
        };
        let flag =
            |option: &str, usual: &str, assumed: &str| word(option, usual, assumed).map(|it| it == "true");
        let mode = word("optimize_for", "SPEED", "SPEED").and_then(|it| OptimizeMode::from_str_name(&it));
        // An edition may have a feature in the place of an option, and then refuses the option.
        let flag_until = |removed_in: u16, option: &str, assumed: &str| match file.syntax {
            Syntax::Editions(year) if year >= removed_in => None,
            _ => flag(option, "true", assumed),
        };
        let options = FileOptions {
            java_package: text("java_package"),
            java_outer_classname: text("java_outer_classname"),
            go_package: text("go_package"),
            objc_class_prefix: text("objc_class_prefix"),
            csharp_namespace: text("csharp_namespace"),
            swift_prefix: text("swift_prefix"),
            php_namespace: text("php_namespace"),
            php_metadata_namespace: text("php_metadata_namespace"),
            ruby_package: text("ruby_package"),
            cc_enable_arenas: flag_until(2026, "cc_enable_arenas", "true"),
            java_multiple_files: flag_until(2024, "java_multiple_files", "false"),
            java_string_check_utf8: flag("java_string_check_utf8", "false", "false"),
            optimize_for: mode.map(i32::from),
            ..FileOptions::default()
        };
        let mut js_types: BTreeMap<String, JsType> = BTreeMap::new();
        if self.overrides.iter().any(|rule| rule.file_option.is_none()) {
            js_types.extend(wide_fields(file).filter_map(|it| self.js_type(&it, subject).map(|ty| (it, ty))));
        }
        ManagedOptions { file: options, js_types }
    }

    fn js_type(&self, field: &str, subject: &Subject<'_>) -> Option<JsType> {
        let applies = |rule: &Rule| {
            rule.file_option.is_none()
                && rule.field.as_ref().is_none_or(|only| only == field)
                && self.matches(rule, subject)
        };
        if self.disabled.iter().any(applies) {
            return None;
        }
        let last = self.overrides.iter().rfind(|rule| applies(rule))?;
        JsType::from_str_name(&last.value.0)
    }

    fn text_value(&self, option: &str, subject: &Subject<'_>) -> Option<String> {
        if self.is_disabled(option, subject) {
            return None;
        }
        let (prefix_option, suffix_option) = (format!("{option}_prefix"), format!("{option}_suffix"));
        let allows = |part: &str| !self.is_disabled(part, subject);
        let mut affixes = if allows(&prefix_option) { Affixes::usual(option) } else { Affixes::default() };
        let mut whole: Option<&str> = None;
        for rule in self.overrides.iter().filter(|rule| self.matches(rule, subject)) {
            let value = rule.value.0.as_str();
            if sets(rule, option) {
                (whole, affixes) = (Some(value), Affixes::default());
            } else if sets(rule, &prefix_option) && allows(&prefix_option) {
                (whole, affixes.prefix) = (None, value);
            } else if sets(rule, &suffix_option) && allows(&suffix_option) {
                (whole, affixes.suffix) = (None, value);
            }
        }
        let value = whole.map(str::to_owned).or_else(|| defaults::value(option, subject, affixes));
        value.filter(|value| !value.is_empty())
    }

    fn is_disabled(&self, option: &str, subject: &Subject<'_>) -> bool {
        // As in buf, a rule that names only a field turns off the options of each file too.
        self.disabled.iter().any(|rule| {
            rule.field_option.is_none()
                && (rule.file_option.is_none() || sets(rule, option))
                && self.matches(rule, subject)
        })
    }

    fn matches(&self, rule: &Rule, subject: &Subject<'_>) -> bool {
        let is_in_module = |wanted: &String| {
            self.module_names.iter().any(|(folder, name)| name == wanted && subject.path.starts_with(folder))
        };
        let is_at_path =
            |path: &String| path == "." || paths::below(subject.name, path.trim_end_matches('/')).is_some();
        rule.module.as_ref().is_none_or(is_in_module) && rule.path.as_ref().is_none_or(is_at_path)
    }
}

/// The full names of the 64-bit fields, with the keys and values of maps.
fn wide_fields(file: &ProtoFile) -> impl Iterator<Item = String> {
    let typed = file.fields().flat_map(|(_, field)| match &field.map_key {
        Some(key) => {
            vec![(field.entry_name().join("key"), key), (field.entry_name().join("value"), &field.ty)]
        }
        None => vec![(field.full_name.clone(), &field.ty)],
    });
    typed.filter(|(_, ty)| ty.is_scalar() && ty.written.ends_with("64")).map(|(name, _)| name.to_string())
}

fn rule(option: &str, module: Option<String>, value: Scalar) -> Rule {
    Rule { file_option: Some(option.to_owned()), module, value, ..Rule::default() }
}

fn sets(rule: &Rule, option: &str) -> bool {
    rule.file_option.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(option))
}
