//! buf's managed mode, which sets file options that the source does not have.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Template;
use super::files::{ByModule, ManagedTable, Rule, Scalar};
use super::managed_defaults::{self as defaults, Affixes, Subject};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::schema::{Field, ProtoFile, well_known};
use crate::workspace::Workspace;
use crate::workspace::buf::{BufModules, Version};

/// Options that are words, with the value that managed mode gives and the one that protobuf assumes.
const WORD_OPTIONS: [(&str, &str, &str); 4] = [
    ("cc_enable_arenas", "true", "true"),
    ("java_multiple_files", "true", "false"),
    ("java_string_check_utf8", "false", "false"),
    ("optimize_for", "SPEED", "SPEED"),
];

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
        self.text_value("go_package", &Subject { path, name, package }).filter(|_| self.covers(path, name))
    }

    pub fn covers(&self, path: &Utf8Path, name: &str) -> bool {
        let below = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
        below.is_some_and(|below| !below.starts_with("vendor")) && !well_known::is_file(name)
    }

    /// The text of `file` with the options written into it. Every declaration stays on its line.
    pub fn applied_to(&self, file: &ProtoFile, name: &str) -> String {
        let subject = Subject { path: file.path(), name, package: file.package.as_str() };
        let mut settings: Vec<(&str, String)> = Vec::new();
        for option in defaults::TEXT_OPTIONS {
            let quoted = |value: String| format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""));
            settings.extend(self.text_value(option, &subject).map(|value| (option, quoted(value))));
        }
        for (option, usual, assumed) in
            WORD_OPTIONS.into_iter().filter(|(option, ..)| !self.is_disabled(option, &subject))
        {
            let last = self.overrides.iter().rfind(|rule| sets(rule, option) && self.matches(rule, &subject));
            let value = last.map_or(usual, |rule| &rule.value.0);
            if file.options.word(option).unwrap_or(assumed) != value {
                settings.push((option, value.to_owned()));
            }
        }

        let mut edits: Vec<(Span, String)> =
            file.fields().filter_map(|(_, field)| self.js_type(file, field, &subject)).collect();
        let mut added = String::from("\n");
        for (option, value) in settings {
            match file.options.get(option) {
                Some(written) => edits.push((written.value_span.clone(), value)),
                None => added += &format!("option {option} = {value};\n"),
            }
        }
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = file.source.text.clone();
        for (span, value) in edits {
            text.replace_range(span, &value);
        }
        text + &added
    }

    /// The edit that gives a 64-bit field the `jstype` that a rule sets.
    fn js_type(&self, file: &ProtoFile, field: &Field, subject: &Subject<'_>) -> Option<(Span, String)> {
        let applies = |rule: &&Rule| {
            rule.file_option.is_none()
                && rule.field.as_ref().is_none_or(|only| only == field.full_name.as_str())
                && self.matches(rule, subject)
        };
        let value = &self.overrides.iter().rfind(applies)?.value.0;
        let is_wide = ["int64", "uint64", "sint64", "fixed64", "sfixed64"].contains(&field.ty.name.as_str());
        if !is_wide || field.map_key.is_some() || self.disabled.iter().any(|rule| applies(&rule)) {
            return None;
        }
        let statement_end = field.statement.end.checked_sub(";".len())?;
        Some(match (field.options.get("jstype"), field.options.0.last()) {
            (Some(written), _) => (written.value_span.clone(), value.clone()),
            (None, Some(last)) => (last.statement.end..last.statement.end, format!(", jstype = {value}")),
            (None, None) if file.source.slice(&field.statement).ends_with(';') => {
                (statement_end..statement_end, format!(" [jstype = {value}]"))
            }
            (None, None) => return None,
        })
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
        let is_for_files = |rule: &Rule| rule.field_option.is_none() && rule.field.is_none();
        self.disabled.iter().any(|rule| {
            is_for_files(rule)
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

fn rule(option: &str, module: Option<String>, value: Scalar) -> Rule {
    Rule { file_option: Some(option.to_owned()), module, value, ..Rule::default() }
}

fn sets(rule: &Rule, option: &str) -> bool {
    rule.file_option.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(option))
}
