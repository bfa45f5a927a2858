//! Which function answers which request.

mod actions;
mod completion;
mod layout;
mod navigation;
mod rename;
mod symbols;
mod target;

use std::sync::Arc;

use anyhow::{Result, bail};
use gen_lsp_types::{self as lsp, LspRequestMethod, Request, Uri};
use lsp_server::ErrorCode;
use serde_json::Value;

use super::client::Refusal;
use super::snapshot::Snapshot;

/// Where a request says which file it is about. A quick fix carries that in what we gave the editor to keep.
const FILE_POINTERS: [&str; 3] = ["/textDocument/uri", "/data/uri", "/arguments/0/uri"];

type Work = Box<dyn FnOnce(&[Arc<Snapshot>]) -> Result<Value> + Send>;

pub struct Answer {
    /// The file whose project `work` is given. With `None` it is given all.
    pub about: Option<Uri>,
    pub work: Work,
}

pub fn prepare(method: &str, params: Value) -> Result<Answer> {
    let about: Option<Uri> = FILE_POINTERS.iter().find_map(|it| params.pointer(it)?.as_str()).map(Uri::from);
    let work: Work = match LspRequestMethod::from(method) {
        lsp::DefinitionRequest::METHOD => {
            in_project::<lsp::DefinitionRequest>(params, navigation::definition)?
        }
        lsp::HoverRequest::METHOD => in_project::<lsp::HoverRequest>(params, navigation::hover)?,
        lsp::ReferencesRequest::METHOD => {
            in_project::<lsp::ReferencesRequest>(params, navigation::references)?
        }
        lsp::ImplementationRequest::METHOD => {
            in_project::<lsp::ImplementationRequest>(params, navigation::implementation)?
        }
        lsp::DocumentHighlightRequest::METHOD => {
            in_project::<lsp::DocumentHighlightRequest>(params, navigation::highlights)?
        }
        lsp::DocumentSymbolRequest::METHOD => {
            in_project::<lsp::DocumentSymbolRequest>(params, symbols::outline)?
        }
        lsp::CompletionRequest::METHOD => in_project::<lsp::CompletionRequest>(params, completion::complete)?,
        lsp::DocumentFormattingRequest::METHOD => {
            in_project::<lsp::DocumentFormattingRequest>(params, layout::format)?
        }
        lsp::FoldingRangeRequest::METHOD => in_project::<lsp::FoldingRangeRequest>(params, layout::folds)?,
        lsp::SemanticTokensRequest::METHOD => {
            in_project::<lsp::SemanticTokensRequest>(params, layout::tokens)?
        }
        lsp::PrepareRenameRequest::METHOD => {
            in_project::<lsp::PrepareRenameRequest>(params, rename::prepare)?
        }
        lsp::RenameRequest::METHOD => in_project::<lsp::RenameRequest>(params, rename::rename)?,
        lsp::CodeActionRequest::METHOD => in_project::<lsp::CodeActionRequest>(params, actions::list)?,
        lsp::CodeActionResolveRequest::METHOD if about.is_none() => Box::new(|_| Ok(params)),
        lsp::CodeActionResolveRequest::METHOD => {
            in_project::<lsp::CodeActionResolveRequest>(params, actions::resolve)?
        }
        lsp::ExecuteCommandRequest::METHOD => {
            in_project::<lsp::ExecuteCommandRequest>(params, actions::execute)?
        }
        lsp::WorkspaceSymbolRequest::METHOD => {
            let lsp::WorkspaceSymbolParams { query, .. } = read::<lsp::WorkspaceSymbolRequest>(params)?;
            Box::new(move |snapshots| Ok(serde_json::to_value(symbols::search(snapshots, &query))?))
        }
        _ => bail!(Refusal(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    };
    Ok(Answer { about, work })
}

/// What is no file has no project, and gets no result.
fn in_project<R: Request + 'static>(
    params: Value,
    answer: fn(&Snapshot, R::Params) -> Result<R::Result>,
) -> Result<Work> {
    let params: R::Params = read::<R>(params)?;
    Ok(Box::new(move |snapshots| match snapshots.first() {
        Some(snapshot) => Ok(serde_json::to_value(answer(snapshot, params)?)?),
        None => Ok(Value::Null),
    }))
}

fn read<R: Request>(params: Value) -> Result<R::Params, Refusal> {
    serde_json::from_value(params).map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}
