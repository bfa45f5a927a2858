//! The way to the editor. Any thread may write to it.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Error;
use gen_lsp_types::{
    LogMessageNotification, LogMessageParams, MessageType, Notification, Request, ShowMessageNotification,
    ShowMessageParams,
};
use lsp_server::{ErrorCode, Message, RequestId, Response};
use serde_json::{Value, json};

use super::abilities::Abilities;
use crate::report::ErrorParts;

pub struct Client {
    pub abilities: Abilities,
    /// The requests that are neither answered nor cancelled.
    pending: Mutex<HashSet<RequestId>>,
    last_number: AtomicI32,
}

/// Why a request gets no result.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub struct Refusal(pub ErrorCode, pub String);

impl Client {
    pub fn new(abilities: Abilities) -> Self {
        Self { abilities, pending: Mutex::default(), last_number: AtomicI32::new(0) }
    }

    pub fn expect_answer(&self, id: RequestId) {
        self.pending().insert(id);
    }

    /// Only the first answer to a request is sent.
    pub fn answer(&self, id: RequestId, result: anyhow::Result<Value>) {
        if self.pending().remove(&id) {
            respond(id, result);
        }
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        send(lsp_server::Notification::new(N::METHOD.to_string(), params).into());
    }

    /// Nothing here depends on the editor's answer.
    pub fn ask<R: Request>(&self, params: R::Params) {
        send(lsp_server::Request::new(self.new_number().into(), R::METHOD.to_string(), params).into());
    }

    pub fn show(&self, kind: MessageType, message: String) {
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind, message });
    }

    pub fn log(&self, kind: MessageType, message: String) {
        self.notify::<LogMessageNotification>(LogMessageParams { kind, message });
    }

    pub fn new_number(&self) -> i32 {
        self.last_number.fetch_add(1, Ordering::Relaxed)
    }

    fn pending(&self) -> MutexGuard<'_, HashSet<RequestId>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn respond(id: RequestId, result: anyhow::Result<Value>) {
    send(Message::Response(match result {
        Ok(value) => Response::new_ok(id, value),
        Err(error) => {
            let code: ErrorCode = error.downcast_ref::<Refusal>().map_or(ErrorCode::RequestFailed, |it| it.0);
            Response::new_err(id, code as i32, explained(&error))
        }
    }));
}

/// What cannot be read has no id, and `lsp_server` has no response without one.
pub fn respond_to_unreadable() {
    let error =
        json!({ "code": ErrorCode::ParseError as i32, "message": "that is no message of the protocol" });
    let body: String = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut stdout = io::stdout().lock();
    let _ = write!(stdout, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| stdout.flush());
}

/// The cause, its place and the next step.
pub fn explained(error: &Error) -> String {
    let ErrorParts { message, location, help } = error.into();
    let place: String = location.map(|location| format!(" ({location})")).unwrap_or_default();
    format!("{message}{place}\n{help}").trim_end().to_owned()
}

/// If the editor is gone, its input ends too, and that ends the server.
fn send(message: Message) {
    let _ = message.write(&mut io::stdout().lock());
}
