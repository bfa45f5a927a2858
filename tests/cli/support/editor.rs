//! An editor's side of the Language Server Protocol, for `protowarden lsp`.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};
use url::Url;

use super::{BINARY, Project};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Editor {
    pub root: PathBuf,
    server: Child,
    inbox: Receiver<Message>,
    /// The answer to `initialize`.
    pub introduction: Value,
    /// The version and the text of each open file.
    buffers: BTreeMap<String, (i32, String)>,
    /// By file. Typing in a file takes away those that it had.
    diagnostics: BTreeMap<String, Vec<Value>>,
    /// All else that the server sent unasked, each with its method.
    heard: Vec<(String, Value)>,
    last_id: i32,
}

/// What the tests take an editor to be able to do, unless they say otherwise.
pub fn abilities() -> Value {
    json!({
        "workspace": { "workspaceEdit": { "documentChanges": true } },
        "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "codeAction": { "resolveSupport": { "properties": ["edit"] } },
        },
    })
}

impl Project {
    pub fn editor(&self) -> Editor {
        self.editor_with(&[], abilities())
    }

    pub fn editor_with(&self, flags: &[&str], abilities: Value) -> Editor {
        let mut editor: Editor = self.uninitialized_editor(flags);
        editor.initialize(abilities);
        editor
    }

    pub fn uninitialized_editor(&self, flags: &[&str]) -> Editor {
        let mut command = self.command(BINARY);
        let mut server =
            command.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        // The answer to what is no message has no id, and so cannot be read here.
        let unreadable = || Some(Notification::new("unreadable".to_owned(), ()).into());
        thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap_or_else(|_| unreadable())
                && sender.send(message).is_ok()
            {}
        });
        let (buffers, diagnostics, heard, introduction) = Default::default();
        Editor {
            root: self.root.clone(),
            server,
            inbox,
            introduction,
            buffers,
            diagnostics,
            heard,
            last_id: 0,
        }
    }
}

impl Editor {
    pub fn initialize(&mut self, abilities: Value) {
        let root: Url = Url::from_file_path(&self.root).unwrap();
        self.introduction =
            self.ask("initialize", json!({ "rootUri": root.as_str(), "capabilities": abilities }));
        self.notify("initialized", json!({}));
    }

    pub fn open(&mut self, path: &str) -> &mut Self {
        self.open_with(path, &self.text(path))
    }

    pub fn open_with(&mut self, path: &str, text: &str) -> &mut Self {
        self.buffers.insert(path.to_owned(), (1, text.to_owned()));
        let document = json!({ "uri": self.uri(path), "languageId": "", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self
    }

    /// Types `new` over the first `old`, and sends only that change.
    #[track_caller]
    pub fn replace(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        let text: String = self.text(path);
        let start: usize = text.find(old).unwrap_or_else(|| panic!("{path} has no {old:?}"));
        let range =
            json!({ "start": self.position(&text, start), "end": self.position(&text, start + old.len()) });
        self.change(path, text.replacen(old, new, 1), json!({ "range": range, "text": new }))
    }

    pub fn replace_all(&mut self, path: &str, text: &str) -> &mut Self {
        self.change(path, text.to_owned(), json!({ "text": text }))
    }

    fn change(&mut self, path: &str, text: String, change: Value) -> &mut Self {
        let version: i32 = self.buffers[path].0 + 1;
        self.buffers.insert(path.to_owned(), (version, text));
        self.diagnostics.remove(path);
        let document = json!({ "uri": self.uri(path), "version": version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
        self
    }

    pub fn save(&mut self, path: &str) -> &mut Self {
        fs::write(self.root.join(path), self.text(path)).unwrap();
        self.notify("textDocument/didSave", self.document(path));
        self
    }

    pub fn close(&mut self, path: &str) -> &mut Self {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", self.document(path));
        self
    }

    /// The buffer, else the file.
    pub fn text(&self, path: &str) -> String {
        self.buffers
            .get(path)
            .map_or_else(|| fs::read_to_string(self.root.join(path)).unwrap(), |(_, it)| it.clone())
    }

    /// Waits until the diagnostics of a file are these, each as its rule and the first line that it covers.
    #[track_caller]
    pub fn shows(&mut self, path: &str, wanted: &[&str]) -> Vec<Value> {
        loop {
            let shown: Option<Vec<String>> = self.diagnostics.get(path).map(|all| {
                let rule = |it: &Value| it["code"].as_str().unwrap_or("error").to_owned();
                all.iter().map(|it| format!("{} {}", rule(it), self.covered(path, &it["range"]))).collect()
            });
            if shown.as_ref().is_some_and(|shown| shown == wanted) {
                return self.diagnostics[path].clone();
            }
            self.receive(&format!("{path} to show {wanted:?}, and it shows {shown:?}"));
        }
    }

    /// Waits for the first diagnostics of what the file now holds.
    #[track_caller]
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        while !self.diagnostics.contains_key(path) {
            self.receive(path);
        }
        self.diagnostics[path].clone()
    }

    /// Waits for a request or a notification of the server's, and returns its parameters.
    #[track_caller]
    pub fn hears(&mut self, method: &str) -> Value {
        loop {
            if let Some(index) = self.heard.iter().position(|(heard, _)| heard == method) {
                return self.heard.remove(index).1;
            }
            self.receive(method);
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id: i32 = self.send_request(method, params);
        self.answer_to(id).unwrap_or_else(|error| panic!("{method}: {}", error.message))
    }

    #[track_caller]
    pub fn is_refused(&mut self, method: &str, params: Value) -> ResponseError {
        let id: i32 = self.send_request(method, params);
        self.answer_to(id).unwrap_err()
    }

    /// Asks `textDocument/{method}` with the cursor at the `|` of `marked`, which is otherwise a part of the file.
    #[track_caller]
    pub fn ask_at(&mut self, method: &str, path: &str, marked: &str) -> Value {
        self.ask(&format!("textDocument/{method}"), self.cursor(path, marked))
    }

    #[track_caller]
    pub fn cursor(&self, path: &str, marked: &str) -> Value {
        let (text, plain): (String, String) = (self.text(path), marked.replace('|', ""));
        let start: usize = text.find(&plain).unwrap_or_else(|| panic!("{path} has no {plain:?}"));
        let position: Value = self.position(&text, start + marked.find('|').unwrap());
        let context = json!({ "includeDeclaration": false, "triggerKind": 1 });
        json!({ "textDocument": { "uri": self.uri(path) }, "position": position, "context": context })
    }

    /// The places that [`Self::ask_at`] leads to, each as its file and its line, with the range in brackets.
    #[track_caller]
    pub fn places(&mut self, method: &str, path: &str, marked: &str) -> Vec<String> {
        match self.ask_at(method, path, marked) {
            Value::Null => Vec::new(),
            Value::Array(places) => places.iter().map(|place| self.place(place)).collect(),
            place => vec![self.place(&place)],
        }
    }

    pub fn place(&self, place: &Value) -> String {
        let path: String = self.path(&place["uri"]);
        let text: String = self.text(&path);
        let [start, end] = ["start", "end"].map(|side| self.offset(&text, &place["range"][side]));
        let (before, after) =
            (text[..start].rsplit('\n').next().unwrap(), text[end..].lines().next().unwrap_or_default());
        let (name, inside) =
            (path.rsplit('/').next().unwrap(), text[start..end].lines().next().unwrap_or_default());
        format!("{name}: {}[{inside}]{after}", before.trim_start())
    }

    /// The quick fixes that the user gets by asking for them at `marked`.
    #[track_caller]
    pub fn quick_fixes(&mut self, path: &str, marked: &str) -> Vec<Value> {
        let mut params: Value = self.cursor(path, marked);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["context"]["diagnostics"] = json!([]);
        serde_json::from_value(self.ask("textDocument/codeAction", params)).unwrap()
    }

    /// Makes a `WorkspaceEdit` in the buffers, opening its files. Returns their paths.
    pub fn apply(&mut self, edit: &Value) -> Vec<String> {
        let mut by_file: Vec<(String, &Value)> = Vec::new();
        for change in edit["documentChanges"].as_array().into_iter().flatten() {
            let path: String = self.path(&change["textDocument"]["uri"]);
            assert_eq!(
                change["textDocument"]["version"],
                json!(self.buffers.get(&path).map(|(version, _)| version))
            );
            by_file.push((path, &change["edits"]));
        }
        let unversioned = edit["changes"].as_object().into_iter().flatten();
        by_file.extend(unversioned.map(|(uri, edits)| (self.path(&json!(uri)), edits)));
        for (path, edits) in &by_file {
            if !self.buffers.contains_key(path) {
                self.open(path);
            }
            self.replace_all(path, &self.edited(path, edits));
        }
        by_file.into_iter().map(|(path, _)| path).collect()
    }

    /// The text of a file after a list of edits.
    pub fn edited(&self, path: &str, edits: &Value) -> String {
        let mut text: String = self.text(path);
        let span = |edit: &Value| ["start", "end"].map(|side| self.offset(&text, &edit["range"][side]));
        let mut edits: Vec<([usize; 2], &Value)> =
            edits.as_array().unwrap().iter().map(|it| (span(it), it)).collect();
        edits.sort_by_key(|(span, _)| *span);
        for ([start, end], edit) in edits.into_iter().rev() {
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn document(&self, path: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(path) } })
    }

    pub fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.root.join(path)).unwrap().into()
    }

    pub fn path(&self, uri: &Value) -> String {
        let path: PathBuf = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.root).unwrap_or(&path).display().to_string()
    }

    pub fn covered(&self, path: &str, range: &Value) -> String {
        let text: String = self.text(path);
        let [start, end] = ["start", "end"].map(|side| self.offset(&text, &range[side]));
        text[start..end].lines().next().unwrap_or_default().to_owned()
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        let line: &str = text[..offset].rsplit('\n').next().unwrap();
        json!({ "line": text[..offset].matches('\n').count(), "character": self.width(line) })
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let end: usize = start + text[start..].lines().next().unwrap_or_default().len();
        let is_it =
            |offset: &usize| text.is_char_boundary(*offset) && self.width(&text[start..*offset]) == column;
        (start..=end).find(is_it).unwrap_or_else(|| panic!("there is no place {position} in\n{text}"))
    }

    fn width(&self, text: &str) -> usize {
        match self.introduction["capabilities"]["positionEncoding"].as_str().unwrap() {
            "utf-8" => text.len(),
            "utf-16" => text.encode_utf16().count(),
            _ => text.chars().count(),
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    pub fn send_request(&mut self, method: &str, params: Value) -> i32 {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.to_owned(), params).into());
        self.last_id
    }

    pub fn send_body(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// The next answer must be that one.
    #[track_caller]
    pub fn answer_to(&mut self, id: i32) -> Result<Value, ResponseError> {
        loop {
            if let Some(response) = self.receive("an answer") {
                assert_eq!(response.id, id.into());
                return response.response_result;
            }
        }
    }

    #[track_caller]
    fn receive(&mut self, awaited: &str) -> Option<Response> {
        let Ok(message) = self.inbox.recv_timeout(PATIENCE) else {
            panic!("waited in vain for {awaited}; the server said {:#?}", self.heard);
        };
        match message {
            Message::Response(response) => return Some(response),
            Message::Request(Request { id, method, params }) => {
                self.send(Response::new_ok(id, ()).into());
                self.heard.push((method, params));
            }
            Message::Notification(Notification { method, params })
                if method == "textDocument/publishDiagnostics" =>
            {
                let path: String = self.path(&params["uri"]);
                if params["version"] == json!(self.buffers.get(&path).map(|(version, _)| version)) {
                    self.diagnostics.insert(path, params["diagnostics"].as_array().unwrap().clone());
                }
            }
            Message::Notification(Notification { method, params }) => {
                assert!(!params.to_string().contains("a bug in protowarden"), "{params}");
                self.heard.push((method, params));
            }
        }
        None
    }

    /// Closes the server's input, and returns its exit code.
    pub fn leave(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Its input is closed first, which ends it.
        let _ = self.server.wait();
    }
}
