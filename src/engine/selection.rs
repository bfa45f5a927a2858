//! Which of buf's rules a `lint` or `breaking` section of `buf.yaml` selects, and for which files.

use std::sync::LazyLock;

use super::Run;
use crate::base::problem::Problem;
use crate::base::{names, paths};
use crate::rules::{Category, Rule};
use crate::schema::{NamedFile, Stability};
use crate::workspace::buf::{self, Module, RuleName, Selection, Version, yaml};

/// The rules of `buf lint`, or those of `buf breaking`.
pub struct Family {
    /// Its key in `buf.yaml`.
    pub section: &'static str,
    pub rules: &'static LazyLock<Vec<&'static Rule>>,
    /// What an empty `use` means.
    pub default: Category,
    /// Names that buf knows and that are no rule here, each with the rules that stand in for it.
    pub aliases: &'static [(&'static str, &'static [&'static str])],
}

pub struct Selected<'a> {
    pub rules: Vec<&'static Rule>,
    excepted: Vec<&'static Rule>,
    selection: &'a Selection,
    ignored_by_rule: Vec<(&'static str, &'a [String])>,
}

impl Family {
    pub fn rules_in(&self, category: Category, version: Version) -> Vec<&'static Rule> {
        let is_in = |rule: &&Rule| rule.categories().is_some_and(|own| own.include(category, version));
        self.rules.iter().copied().filter(is_in).collect()
    }

    pub fn select<'a>(&self, module: &Module, selection: &'a Selection) -> Result<Selected<'a>, Problem> {
        let expand_all = |names: &[RuleName]| -> Result<Vec<&'static Rule>, Problem> {
            let lists: Result<Vec<_>, Problem> = names.iter().map(|name| self.expand(name, module)).collect();
            Ok(lists?.concat())
        };
        let mut rules = expand_all(&selection.used)?;
        if selection.used.is_empty() {
            rules = self.rules_in(self.default, module.version);
        }
        let excepted = expand_all(&selection.excepted)?;
        rules.retain(|rule| !selection.is_disabled && excepted.iter().all(|other| other.id != rule.id));
        rules.sort_by_key(|rule| rule.id);
        rules.dedup_by_key(|rule| rule.id);

        let mut ignored_by_rule = Vec::new();
        for (name, paths) in &selection.ignored_by_rule {
            ignored_by_rule.extend(self.expand(name, module)?.iter().map(|rule| (rule.id, paths.as_slice())));
        }
        Ok(Selected { rules, excepted, selection, ignored_by_rule })
    }

    fn expand(
        &self,
        RuleName { name, location }: &RuleName,
        module: &Module,
    ) -> Result<Vec<&'static Rule>, Problem> {
        if let Some((_, category)) = self.categories().find(|(known, _)| known == name) {
            return Ok(self.rules_in(category, module.version));
        }
        let alias = self.aliases.iter().find(|(known, _)| known == name).map(|(_, ids)| *ids);
        let is_meant =
            |rule: &&Rule| alias.map_or_else(|| rule.buf_name() == *name, |ids| ids.contains(&rule.id));
        let rules: Vec<&Rule> = self.rules.iter().copied().filter(is_meant).collect();
        // A check plugin may bring rules of any name.
        if !rules.is_empty() || alias.is_some() || module.has_plugins {
            return Ok(rules);
        }
        let others =
            self.categories().map(|(name, _)| name).chain(self.aliases.iter().map(|(name, _)| *name));
        let known = self.rules.iter().map(|rule| rule.buf_name()).chain(others.map(str::to_owned));
        let cause = format!("there is no {} rule or category `{name}`", self.section);
        Err(yaml::invalid(location.clone(), &cause)
            .help(names::did_you_mean(name, known).unwrap_or_default()))
    }

    /// The categories that hold a rule of this family, in any version of `buf.yaml`.
    fn categories(&self) -> impl Iterator<Item = (&'static str, Category)> {
        let is_used = |category| {
            [Version::V1Beta1, Version::V2]
                .iter()
                .any(|version| !self.rules_in(category, *version).is_empty())
        };
        Category::NAMES.into_iter().filter(move |(_, category)| is_used(*category))
    }
}

impl Selected<'_> {
    /// Whether no rule looks at the file.
    pub fn ignores(&self, named: NamedFile<'_>) -> bool {
        let is_unstable = || Stability::of(&named.file.package) == Some(Stability::Unstable);
        is_among(named, &self.selection.ignored)
            || (self.selection.ignores_unstable_packages && is_unstable())
    }

    /// Whether anything in the section keeps `rule` from the file.
    pub fn excuses(&self, rule: &Rule, named: NamedFile<'_>) -> bool {
        self.ignores(named)
            || self.ignores_for(rule, named)
            || self.excepted.iter().any(|it| it.id == rule.id)
    }

    /// Whether `ignore_only` keeps `rule` from the file.
    pub fn ignores_for(&self, rule: &Rule, named: NamedFile<'_>) -> bool {
        self.ignored_by_rule.iter().any(|(id, paths)| *id == rule.id && is_among(named, paths))
    }
}

fn is_among(named: NamedFile<'_>, paths: &[String]) -> bool {
    paths.iter().any(|path| paths::below(named.name, path).is_some())
}

impl Run<'_> {
    pub(super) fn note_on_plugins(&mut self, module: &Module) {
        if module.has_plugins {
            let file = paths::shown(&module.workspace.join(buf::MODULE_FILE));
            self.note(format!("not checked: the rules of the plugins and policies in {file}"));
        }
    }
}
