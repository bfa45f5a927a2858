//! The step that runs buf's lint rules, on one module at a time.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::selection::{Family, Selected};
use super::{Baseline, Run};
use crate::base::finding::Finding;
use crate::base::names;
use crate::base::problem::Problem;
use crate::rules::style::{self, Ignores, Scope};
use crate::rules::{Category, Check, Rule};
use crate::schema::{NamedFile, Schema};
use crate::workspace::Base;
use crate::workspace::buf::Module;

pub(super) static FAMILY: Family = Family {
    section: "lint",
    rules: &style::RULES,
    default: Category::Standard,
    aliases: &[("IMPORT_NO_WEAK", &[])],
};

/// The files that are not ignored whole, by path, each with its `buf:lint:ignore` comments.
type Examined<'a> = FxHashMap<&'a str, (NamedFile<'a>, Ignores<'a>)>;

impl Run<'_> {
    pub(super) fn style(&mut self, schema: &Schema) {
        let mut modules = self.workspace.buf_modules().or_whole(&self.workspace.root);
        let mut borrowed = self.workspace.schema_of_borrowed_modules(&modules);
        let mut problems = std::mem::take(&mut modules.problems);
        problems.extend(borrowed.iter_mut().flat_map(|schema| schema.problems.drain(..)));
        let is_whole = schema.problems.is_empty() && problems.is_empty();
        self.outcome.problems.append(&mut problems);

        for schema in std::iter::once(schema).chain(&borrowed) {
            for (module, named_files) in modules.share_out(schema.files()) {
                let scope = Scope { schema, named_files, options: &module.style };
                let checked = self.style_of(module, &scope, is_whole);
                self.attempt(checked);
            }
        }
        let left_out = schema.files().filter(|file| modules.holder(file.path()).is_none()).count();
        if left_out > 0 && is_whole {
            self.report_left_out(left_out, schema);
        }
    }

    /// Holds what is new to the rules that a `buf.yaml` lists, unless `protowarden.toml` has a word on style.
    pub fn stated_style(&mut self, schema: &Schema, base: &Base) {
        if self.workspace.config.lint.style.is_some() {
            return;
        }
        let mut today: Run<'_> = Run::new(self.workspace, self.toolchain, self.policy);
        today.style_where_stated(schema);
        // The base's `buf.yaml` knows where its files were. Under today's, a rule that is newly listed spares old code.
        for workspace in [&base.workspace, self.workspace] {
            if today.outcome.diagnostics.is_empty() {
                break;
            }
            let mut earlier: Run<'_> = Run::new(workspace, self.toolchain, self.policy);
            earlier.allows.read(base.schema().files());
            earlier.style_where_stated(base.schema());
            Baseline::of(earlier.settle().diagnostics).drop_from(&mut today.outcome.diagnostics);
        }
        self.outcome.diagnostics.append(&mut today.outcome.diagnostics);
        self.outcome.problems.append(&mut today.outcome.problems);
        for note in today.outcome.notes {
            self.note(note);
        }
    }

    fn style_where_stated(&mut self, schema: &Schema) {
        let Some(modules) = self.attempt(self.workspace.buf_modules().complete()) else { return };
        for (module, named_files) in modules.share_out(schema.files()) {
            if module.lint.is_stated() {
                let checked =
                    self.style_of(module, &Scope { schema, named_files, options: &module.style }, false);
                self.attempt(checked);
            }
        }
    }

    fn report_left_out(&mut self, count: usize, schema: &Schema) {
        let files = names::counted(count, ".proto file");
        if count < schema.files().count() {
            return self.note(format!("not checked for style: {files} in no module of buf.yaml"));
        }
        let problem =
            Problem::new(format!("no style rule could run: buf.yaml puts none of the {files} in a module"));
        self.outcome
            .problems
            .push(problem.help("move buf.yaml to the folder that imports start from").into());
    }

    fn style_of(&mut self, module: &Module, scope: &Scope<'_>, is_whole: bool) -> Result<()> {
        let mut selected = FAMILY.select(module, &module.lint)?;
        selected.rules.retain(|rule| self.policy.is_on(rule));
        let files = scope.named_files.par_iter().filter(|named| !selected.ignores(**named));
        let examined: Examined<'_> =
            files.map(|&named| (named.file.path().as_str(), (named, Ignores::of(named.file)))).collect();
        let findings: Vec<Vec<Finding>> =
            selected.rules.par_iter().map(|rule| findings_of(rule, scope, &selected, &examined)).collect();
        for (rule, findings) in selected.rules.iter().zip(findings) {
            self.record(rule, findings);
            self.complete_if(rule, is_whole);
        }
        self.note_on_plugins(module);
        Ok(())
    }
}

fn findings_of(
    rule: &Rule,
    scope: &Scope<'_>,
    selected: &Selected<'_>,
    examined: &Examined<'_>,
) -> Vec<Finding> {
    let Check::Style(check) = &rule.check else { return Vec::new() };
    let name = rule.buf_name();
    let mut findings = (check.run)(scope);
    findings.retain(|Finding { location, .. }| {
        let Some((named, comments)) = examined.get(location.path().as_str()) else { return false };
        let is_excused = scope.options.allows_comment_ignores && comments.cover(&name, &location.span);
        !is_excused && !selected.ignores_for(rule, *named)
    });
    findings
}
