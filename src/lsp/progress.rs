//! Shows the editor that long work is under way.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use gen_lsp_types::{
    ProgressNotification, ProgressParams, ProgressToken, WorkDoneProgressCreateParams,
    WorkDoneProgressCreateRequest,
};
use serde_json::{Value, json};

use super::client::Client;
use super::threads;
use crate::toolchain::Progress;

/// Work that ends sooner shows nothing, so that the status line does not flicker with each key.
pub const LONG: Duration = Duration::from_millis(500);

/// The work has ended when this is dropped.
pub struct Work(Sender<String>);

impl Work {
    pub fn begin(client: &Arc<Client>, title: String, delay: Duration) -> Self {
        let (sender, steps) = mpsc::channel();
        if client.abilities.shows_progress {
            let client: Arc<Client> = Arc::clone(client);
            // The work goes on without its progress.
            let _ = threads::spawn(move || show(&client, &title, delay, &steps));
        }
        Self(sender)
    }
}

impl Progress for Work {
    fn step(&self, text: &str) {
        let _ = self.0.send(text.to_owned());
    }

    fn transferred(&self, _: u64, _: Option<u64>) {}

    fn transfer_ended(&self) {}
}

fn show(client: &Client, title: &str, delay: Duration, steps: &Receiver<String>) {
    let first: Option<String> = match steps.recv_timeout(delay) {
        Err(RecvTimeoutError::Disconnected) => return,
        first => first.ok(),
    };
    let token = ProgressToken::Int(client.new_number());
    client.ask::<WorkDoneProgressCreateRequest>(WorkDoneProgressCreateParams { token: token.clone() });
    let send =
        |value: Value| client.notify::<ProgressNotification>(ProgressParams { token: token.clone(), value });
    send(json!({ "kind": "begin", "title": title }));
    for step in first.into_iter().chain(steps) {
        send(json!({ "kind": "report", "message": step }));
    }
    send(json!({ "kind": "end" }));
}
