//! Quick fixes. Listing them runs no program. One that regenerates is planned when the user picks it: by
//! `codeAction/resolve`, or in an editor that lacks that by a command.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use gen_lsp_types::{
    self as lsp, ApplyWorkspaceEditParams, ApplyWorkspaceEditRequest, CodeAction, CodeActionKind,
    CodeActionResponse, CodeActionTriggerKind, Command, MessageType, Uri, WorkspaceEdit,
};
use lsp_server::ErrorCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::source::{Source, Span};
use crate::engine::Diagnostic;
use crate::engine::assist::{Cure, Remedy, is_schema};
use crate::lsp::abilities::FIX_COMMAND;
use crate::lsp::client::{self, Refusal};
use crate::lsp::diagnostics::{self, Mark};
use crate::lsp::snapshot::Snapshot;
use crate::rules;

/// What the editor keeps with an action, to find its finding again.
#[derive(Deserialize, Serialize)]
struct Ticket {
    uri: Uri,
    rule: String,
    subject: String,
}

pub fn list(snapshot: &Snapshot, params: lsp::CodeActionParams) -> Result<Option<Vec<CodeActionResponse>>> {
    let lsp::CodeActionContext { diagnostics: shown, only, trigger_kind } = &params.context;
    let is_wanted: bool = only.as_ref().is_none_or(|kinds| kinds.contains(&CodeActionKind::QuickFix));
    let Some(source) = snapshot.source(&params.text_document.uri)? else { return Ok(None) };
    let span: Span = snapshot.documents.span(&source, params.range);
    let mut actions: Vec<CodeAction> = Vec::new();
    if is_wanted && is_schema(&source.path) {
        for (import, edits) in snapshot.state.missing_imports(&source.path, &span) {
            let edit: WorkspaceEdit = snapshot.edit_writer().in_one_file(&source, &edits);
            actions.push(CodeAction { edit: Some(edit), ..quick_fix(format!("Import \"{import}\"")) });
        }
    }
    // Some editors ask whenever the cursor moves, which must not check the project after each key.
    let may_have_cure = |it: &lsp::Diagnostic| {
        let is_mistake: bool = it.code == Some(lsp::Code::String(rules::schema::INVALID.id.to_owned()));
        it.source.as_deref() == Some(diagnostics::SOURCE) && !is_mistake
    };
    if is_wanted && (*trigger_kind == Some(CodeActionTriggerKind::Invoked) || shown.iter().any(may_have_cure))
    {
        actions.extend(cures_at(snapshot, &source, &span)?);
    }
    Ok(Some(actions.into_iter().map(CodeActionResponse::CodeAction).collect()))
}

/// For the findings on the lines of `span`.
fn cures_at(snapshot: &Snapshot, source: &Arc<Source>, span: &Span) -> Result<Vec<CodeAction>> {
    let Some(found) = snapshot.examination(&|| !snapshot.is_typed_over()) else {
        bail!(Refusal(ErrorCode::ContentModified, "the text has changed".to_owned()));
    };
    let lines: Span = source.lines_around(span);
    let is_here = |Diagnostic { finding, .. }: &&Diagnostic| {
        let own: Span = source.lines_around(&finding.location.span);
        finding.location.path() == source.path && own.start < lines.end && lines.start < own.end
    };
    let mut actions: Vec<CodeAction> = Vec::new();
    for diagnostic in found.diagnostics().filter(is_here) {
        for (rank, Cure { title, remedy }) in snapshot.state.cures(diagnostic).into_iter().enumerate() {
            let mut action = CodeAction {
                diagnostics: Mark::from(diagnostic).shown(&snapshot.documents).map(|shown| vec![shown]),
                // An editor may apply a preferred fix without showing it.
                is_preferred: Some(rank == 0 && matches!(remedy, Remedy::Ready(_))),
                ..quick_fix(title)
            };
            match remedy {
                Remedy::Ready(change) => action.edit = Some(snapshot.edit_writer().change(&change)?),
                Remedy::Allow(edit) => {
                    action.edit = Some(snapshot.edit_writer().in_one_file(source, &[edit]))
                }
                Remedy::OnRequest => defer(&mut action, snapshot, diagnostic)?,
            }
            actions.push(action);
        }
    }
    Ok(actions)
}

fn quick_fix(title: String) -> CodeAction {
    CodeAction { title, kind: Some(CodeActionKind::QuickFix), ..CodeAction::default() }
}

fn defer(
    action: &mut CodeAction,
    snapshot: &Snapshot,
    Diagnostic { rule, finding, .. }: &Diagnostic,
) -> Result<()> {
    let uri: Uri = snapshot.documents.uri(finding.location.path());
    let ticket: Value =
        serde_json::to_value(Ticket { uri, rule: rule.id.to_owned(), subject: finding.subject.to_string() })?;
    if snapshot.client.abilities.resolves_edits {
        action.data = Some(ticket);
    } else {
        let (title, command) = (action.title.clone(), FIX_COMMAND.to_owned());
        action.command = Some(Command { title, command, arguments: Some(vec![ticket]), tooltip: None });
    }
    Ok(())
}

/// A refusal is shown as a message, since some editors show no error of this request.
pub fn resolve(snapshot: &Snapshot, mut action: CodeAction) -> Result<CodeAction> {
    match redeem(snapshot, action.data.clone()) {
        Ok(edit) => action.edit = Some(edit),
        Err(error) => snapshot.client.show(MessageType::Error, client::explained(&error)),
    }
    Ok(action)
}

pub fn execute(snapshot: &Snapshot, params: lsp::ExecuteCommandParams) -> Result<Option<Value>> {
    if params.command != FIX_COMMAND {
        bail!(Refusal(ErrorCode::InvalidParams, format!("there is no command `{}`", params.command)));
    }
    let edit: WorkspaceEdit = redeem(snapshot, params.arguments.into_iter().flatten().next())?;
    snapshot.client.ask::<ApplyWorkspaceEditRequest>(ApplyWorkspaceEditParams { edit, ..Default::default() });
    Ok(None)
}

fn redeem(snapshot: &Snapshot, ticket: Option<Value>) -> Result<WorkspaceEdit> {
    let Ticket { rule, subject, .. } = serde_json::from_value(ticket.context("it names no finding")?)?;
    let is_meant = |it: &Diagnostic| it.rule.id == rule && it.finding.subject.to_string() == subject;
    snapshot.planned(format!("Fixing {subject}"), |toolchain| snapshot.state.cure_whole(is_meant, toolchain))
}
