//! The step that runs buf's lint rules, on one module at a time.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Run;
use super::selection::{Family, Selected};
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::style::{self, Ignores, Scope};
use crate::rules::{Category, Check, Rule};
use crate::schema::Schema;
use crate::workspace::buf::{self, Module, RuleName, Version};

const PROTOVALIDATE: &str = "PROTOVALIDATE";

static FAMILY: Family = Family {
    section: "lint",
    rules: style::RULES,
    default: Category::Standard,
    aliases: &[("IMPORT_NO_WEAK", &[]), (PROTOVALIDATE, &[])],
};

impl Run<'_> {
    pub(super) fn style(&mut self, schema: &Schema) {
        let mut modules = self.workspace.buf_modules().or_whole(&self.workspace.root);
        let is_whole = schema.problems.is_empty() && modules.problems.is_empty();
        self.outcome.problems.append(&mut modules.problems);

        let mut left_out = schema.files().count();
        for (module, named_files) in modules.share_out(schema.files()) {
            left_out -= named_files.len();
            let scope = Scope { schema, named_files, options: &module.style };
            let checked = self.style_of(module, &scope, is_whole);
            self.attempt(checked);
        }
        if left_out > 0 && is_whole {
            let files = names::counted(left_out, ".proto file");
            self.note(format!("not checked for style: {files} in no module of buf.yaml"));
        }
    }

    fn style_of(&mut self, module: &Module, scope: &Scope<'_>, is_whole: bool) -> Result<()> {
        let mut selected = FAMILY.select(module, &module.lint)?;
        selected.rules.retain(|rule| self.policy.is_on(rule));
        let examined = scope.files().filter(|file| !selected.ignores(file));
        let comments: FxHashMap<&str, Ignores<'_>> =
            examined.map(|file| (file.path().as_str(), Ignores::of(file))).collect();
        let findings: Vec<Vec<Finding>> =
            selected.rules.par_iter().map(|rule| findings_of(rule, scope, &selected, &comments)).collect();
        for (rule, findings) in selected.rules.iter().zip(findings) {
            self.record(rule, findings);
            self.complete_if(rule, is_whole);
        }

        let mut imports = scope.imports().filter(|(file, _)| !selected.ignores(file));
        if wants_protovalidate(module)
            && imports.any(|(_, import)| import.name == "buf/validate/validate.proto")
        {
            self.note(format!("not checked: {PROTOVALIDATE}, buf's rule for the `buf.validate` options that this schema uses"));
        }
        self.note_on_plugins(module);
        Ok(())
    }
}

/// `comments` has an entry for each file that is not ignored whole.
fn findings_of(
    rule: &Rule,
    scope: &Scope<'_>,
    selected: &Selected<'_>,
    comments: &FxHashMap<&str, Ignores<'_>>,
) -> Vec<Finding> {
    let Check::Style(check) = &rule.check else { return Vec::new() };
    let (name, ignored) = (rule.buf_name(), selected.ignored_by(rule));
    let mut findings = (check.run)(scope);
    findings.retain(|Finding { location, .. }| {
        let Some(comments) = comments.get(location.path().as_str()) else { return false };
        let is_excused = scope.options.allows_comment_ignores && comments.cover(&name, &location.span);
        !is_excused && !buf::is_in(location.path(), &ignored)
    });
    findings
}

fn wants_protovalidate(module: &Module) -> bool {
    let selects = |names: &[RuleName]| {
        names.iter().any(|it| matches!(it.name.as_str(), PROTOVALIDATE | "STANDARD" | "DEFAULT"))
    };
    let is_used = module.lint.used.is_empty() || selects(&module.lint.used);
    module.version != Version::V1Beta1 && is_used && !selects(&module.lint.excepted)
}
