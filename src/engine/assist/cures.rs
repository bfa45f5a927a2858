//! The changes that an editor offers: a finding's cure, its allow comment, a rename and a layout.

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::state::{EditorState, is_go, is_schema};
use crate::base::allow;
use crate::base::change::Change;
use crate::base::finding::Finding;
use crate::base::fix::{Applicability, Fix, TextEdit};
use crate::base::source::Location;
use crate::edit::go::EditedFiles;
use crate::edit::rename::Renaming;
use crate::edit::{fix, format};
use crate::engine::{Diagnostic, Editing, Outcome, Plan};
use crate::golang::GeneratedCode;
use crate::rules::Check;
use crate::schema::{FullName, Schema};
use crate::toolchain::Toolchain;

pub struct Cure {
    pub title: String,
    pub remedy: Remedy,
}

pub enum Remedy {
    Ready(Change),
    /// It regenerates, and so runs the plugins. [`EditorState::cure_whole`] plans it once it is picked.
    OnRequest,
    /// An allow comment in the finding's file.
    Allow(TextEdit),
}

impl EditorState {
    /// The best first.
    pub fn cures(&self, diagnostic: &Diagnostic) -> Vec<Cure> {
        let (finding, schema): (&Finding, &Schema) = (&diagnostic.finding, self.strict_schema());
        let has = |is_kind: fn(&Fix) -> bool| finding.fixes.iter().any(is_kind);
        let (adds_field, edits_go) =
            (has(|it| matches!(it, Fix::Field(_))), has(|it| matches!(it, Fix::Code { .. })));
        let code = GeneratedCode::of(schema);
        let regenerates: bool = adds_field || !fix::needed_fields(finding).all(|field| code.has(field));
        let name: &str = finding.subject.name();

        let mut cures: Vec<Cure> = Vec::new();
        if regenerates && finding.applicability != Applicability::Partial {
            let places: &str = if adds_field { "the schema and in Go" } else { "Go" };
            let title: String = format!("Fix `{name}` in {places} (runs the plugins)");
            cures.push(Cure { title, remedy: Remedy::OnRequest });
        }
        // A cure that cannot be planned is not offered. The finding's help still says what to do.
        if !regenerates && let Ok(change) = self.plain_cure(finding) {
            let title: String = match finding.help.lines().next() {
                Some(help) if !edits_go => format!("Fix: {help}"),
                _ => format!("Fix `{name}` in Go"),
            };
            cures.push(Cure { title, remedy: Remedy::Ready(change) });
        }
        if adds_field
            && finding.applicability <= Applicability::Partial
            && let Ok(change) = fix::plan(schema, [finding])
        {
            cures.push(Cure {
                title: format!("Fix `{name}` in the schema only"),
                remedy: Remedy::Ready(change),
            });
        }
        cures.retain(|cure| !matches!(&cure.remedy, Remedy::Ready(change) if change.files().is_empty()));
        cures.extend(allowance(diagnostic));
        cures
    }

    fn plain_cure(&self, finding: &Finding) -> Result<Change> {
        let mut go = EditedFiles::default();
        go.apply(fix::patches([finding]).map(|(_, patch)| patch))?;
        Ok(fix::plan(self.strict_schema(), [finding])?.into_iter().chain(go.changes()).collect())
    }

    /// What `fix` does for the finding that `is_meant` picks, with the same refusals.
    pub fn cure_whole(&self, is_meant: impl Fn(&Diagnostic) -> bool, toolchain: &Toolchain) -> Result<Plan> {
        let schema: Schema = self.workspace().schema().complete()?;
        let outcomes =
            [Self::find_in_schema, Self::find_in_go].into_iter().filter_map(|find| find(self, &|| true));
        let mut diagnostics = outcomes.flat_map(|outcome| outcome.diagnostics);
        let meant: Diagnostic = diagnostics.find(is_meant).context("the finding is no longer there")?;
        if matches!(meant.rule.check, Check::Drift(_)) {
            return self.editing(toolchain).carry(&schema, &[meant.finding.subject.to_string()]);
        }
        self.editing(toolchain).fix(&schema, &Outcome { diagnostics: vec![meant], ..Outcome::default() })
    }

    /// What `rename` does, with the same refusals.
    pub fn rename(&self, old: &FullName, new: &str, toolchain: &Toolchain) -> Result<Plan> {
        let schema: Schema = self.workspace().schema().complete()?;
        self.editing(toolchain).rename(&schema, &Renaming::new(&schema, &format!(".{old}"), new)?)
    }

    /// What `format` does to one file. To one that does not parse it does nothing.
    pub fn layout(&self, path: &Utf8Path) -> Result<Change> {
        Ok(format::plan(self.workspace(), &[path.to_owned()])?.change)
    }

    fn editing<'a>(&'a self, toolchain: &'a Toolchain) -> Editing<'a> {
        let (workspace, policy) = (self.workspace(), &self.disk.policy);
        Editing { workspace, toolchain, policy, verifies: true, is_forced: false }
    }
}

/// No comment makes a compiler take an invalid schema, and none is needed for one that is unused.
fn allowance(Diagnostic { rule, finding, .. }: &Diagnostic) -> Option<Cure> {
    let Location { source, span } = &finding.location;
    let takes_comments: bool = is_schema(&source.path) || is_go(&source.path);
    if !takes_comments || matches!(rule.check, Check::File(_) | Check::Unused(_) | Check::Format(_)) {
        return None;
    }
    let start: usize = source.line_start(source.line_of(span.start));
    let line: &str = source.after(start);
    let indent: &str = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let newline: &str = if source.after(0).ends_with("\r\n") { "\r\n" } else { "\n" };
    let name: &str = finding.subject.name();
    let comment: String = format!("{indent}// {} {}: {name}, because …{newline}", allow::MARKER, rule.id);
    let title: String = format!("Allow {} for `{name}`", rule.id);
    Some(Cure { title, remedy: Remedy::Allow(TextEdit::new(start..start, comment)) })
}
