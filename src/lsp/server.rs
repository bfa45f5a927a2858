//! The main loop. It alone changes the buffers and the projects.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use gen_lsp_types::{self as lsp, LspNotificationMethod, MessageType, Notification as _, Request as _, Uri};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, from_value};

use super::abilities::Abilities;
use super::client::{self, Client, Refusal};
use super::documents::{self, Documents};
use super::event::{Event, Scope};
use super::folders::Folders;
use super::project::Project;
use super::snapshot::Snapshot;
use super::{requests, threads};
use crate::base::paths;
use crate::base::source::Source;
use crate::engine::assist::{Examination, Settings};

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

struct Server {
    client: Arc<Client>,
    settings: Arc<Settings>,
    folders: Folders,
    documents: Documents,
    /// By their roots. Each is opened when something first concerns it.
    projects: BTreeMap<Utf8PathBuf, Project>,
    events: Sender<Event>,
    is_shut_down: bool,
}

pub fn serve(settings: Settings) -> Result<Ending> {
    let (sender, events) = mpsc::channel();
    let input: Sender<Event> = sender.clone();
    threads::spawn(move || read_input(&input))?;
    let Some(Request { id, params, .. }) = wait_for_initialize(&events) else { return Ok(Ending::Abrupt) };
    let abilities = Abilities::of(&params["capabilities"]);
    client::respond(id, Ok(abilities.introduction()));

    let mut server = Server {
        documents: Documents::new(abilities.encoding),
        client: Arc::new(Client::new(abilities)),
        folders: Folders::of(&params, settings.config_file.as_deref()),
        settings: Arc::new(settings),
        projects: BTreeMap::new(),
        events: sender,
        is_shut_down: false,
    };
    for event in events.iter().take_while(|event| !is_last(event)) {
        if let Err(error) = threads::guarded(|| server.handle(event)) {
            server.client.log(MessageType::Error, client::explained(&error));
        }
    }
    Ok(if server.is_shut_down { Ending::AfterShutdown } else { Ending::Abrupt })
}

/// `lsp_server`'s own reader would end at the first message that it cannot read.
fn read_input(events: &Sender<Event>) {
    let mut stdin = io::stdin().lock();
    loop {
        match Message::read(&mut stdin) {
            Ok(Some(message)) => _ = events.send(Event::Message(message)),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => client::respond_to_unreadable(),
            Ok(None) | Err(_) => break,
        }
    }
    let _ = events.send(Event::InputEnded);
}

fn is_last(event: &Event) -> bool {
    match event {
        Event::Message(Message::Notification(it)) => it.method == lsp::ExitNotification::METHOD.as_str(),
        _ => matches!(event, Event::InputEnded),
    }
}

fn wait_for_initialize(events: &Receiver<Event>) -> Option<Request> {
    for event in events.iter().take_while(|event| !is_last(event)) {
        let Event::Message(Message::Request(request)) = event else { continue };
        if request.method == lsp::InitializeRequest::METHOD.as_str() {
            return Some(request);
        }
        let refusal =
            Refusal(ErrorCode::ServerNotInitialized, "the first request is `initialize`".to_owned());
        client::respond(request.id, Err(refusal.into()));
    }
    None
}

impl Server {
    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Message(Message::Request(request)) => {
                let id: RequestId = request.id.clone();
                self.client.expect_answer(id.clone());
                if let Err(error) = threads::guarded(|| self.start_answering(request)) {
                    self.client.answer(id, Err(error));
                }
            }
            Event::Message(Message::Notification(notification)) => self.take_notice(notification)?,
            Event::Examined(snapshot, scope, found) => self.show(&snapshot, scope, &found),
            Event::DiskChanged(root) => self.read_disk_again(&[root])?,
            Event::Message(Message::Response(_)) | Event::InputEnded => {}
        }
        Ok(())
    }

    fn start_answering(&mut self, Request { id, method, params }: Request) -> Result<()> {
        if self.is_shut_down {
            bail!(Refusal(ErrorCode::InvalidRequest, "the server is shut down".to_owned()));
        }
        if method == lsp::ShutdownRequest::METHOD.as_str() {
            self.is_shut_down = true;
            self.client.answer(id, Ok(Value::Null));
            return Ok(());
        }
        let answer = requests::prepare(&method, params)?;
        let roots: Vec<Utf8PathBuf> = match &answer.about {
            Some(uri) => documents::path_of(uri).iter().map(|path| self.folders.root_of(path)).collect(),
            None => self.folders.roots().into_iter().chain(self.projects.keys().cloned()).collect(),
        };
        let snapshots: Vec<Arc<Snapshot>> = paths::sorted(roots)
            .iter()
            .map(|root| Ok(Arc::clone(&self.project(root)?.snapshot)))
            .collect::<Result<_>>()?;
        let client: Arc<Client> = Arc::clone(&self.client);
        threads::spawn(move || client.answer(id, threads::guarded(|| (answer.work)(&snapshots))))
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> Result<()> {
        match LspNotificationMethod::from(method.as_str()) {
            lsp::InitializedNotification::METHOD => {
                let wanted: lsp::RegistrationParams = self.client.abilities.registrations();
                if !wanted.registrations.is_empty() {
                    self.client.ask::<lsp::RegistrationRequest>(wanted);
                }
            }
            lsp::DidOpenTextDocumentNotification::METHOD => {
                let lsp::TextDocumentItem { uri, version, text, .. } =
                    from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                let buffer: Option<Arc<Source>> = self.documents.open(uri, version, text);
                self.pass_on(buffer, Project::take_opened)?;
            }
            lsp::DidChangeTextDocumentNotification::METHOD => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let uri: Uri = text_document.text_document_identifier.uri;
                let buffer: Option<Arc<Source>> =
                    self.documents.edit(uri, text_document.version, content_changes);
                self.pass_on(buffer, Project::take_typed)?;
            }
            lsp::DidCloseTextDocumentNotification::METHOD => {
                let uri: Uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                let buffer: Option<Arc<Source>> = self.documents.close(&uri);
                self.pass_on(buffer, Project::take_closed)?;
            }
            lsp::DidSaveTextDocumentNotification::METHOD => {
                let saved = documents::path_of(
                    &from_value::<lsp::DidSaveTextDocumentParams>(params)?.text_document.uri,
                );
                self.read_disk_again(saved.as_slice())?;
            }
            lsp::DidChangeWatchedFilesNotification::METHOD => {
                let lsp::DidChangeWatchedFilesParams { changes } = from_value(params)?;
                self.read_disk_again(
                    &changes.iter().filter_map(|it| documents::path_of(&it.uri)).collect::<Vec<_>>(),
                )?;
            }
            lsp::DidChangeWorkspaceFoldersNotification::METHOD => {
                self.change_folders(&from_value::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event);
            }
            lsp::CancelNotification::METHOD => {
                let refusal = Refusal(ErrorCode::RequestCanceled, "the editor cancelled it".to_owned());
                self.client.answer(from_value(params["id"].clone())?, Err(refusal.into()));
            }
            _ => {}
        }
        Ok(())
    }

    fn project(&mut self, root: &Utf8Path) -> Result<&mut Project> {
        let project: Project = match self.projects.remove(root) {
            Some(project) => project,
            None => Project::open(root, &self.settings, &self.documents, &self.client, &self.events)?,
        };
        Ok(self.projects.entry(root.to_owned()).or_insert(project))
    }

    /// Gives a buffer to its own project, and to those around that.
    fn pass_on(
        &mut self,
        buffer: Option<Arc<Source>>,
        take: fn(&mut Project, &Arc<Source>, &Documents),
    ) -> Result<()> {
        let Some(buffer) = buffer else { return Ok(()) };
        let own: Utf8PathBuf = self.folders.root_of(&buffer.path);
        for (root, project) in &mut self.projects {
            if *root == own || buffer.path.starts_with(root) {
                take(project, &buffer, &self.documents);
            }
        }
        self.project(&own).map(drop)
    }

    fn read_disk_again(&mut self, changed: &[Utf8PathBuf]) -> Result<()> {
        for (root, project) in &mut self.projects {
            if changed.iter().any(|path| path.starts_with(root) || self.folders.root_of(path) == *root) {
                project.read_disk_again(&self.documents)?;
            }
        }
        Ok(())
    }

    fn change_folders(&mut self, event: &lsp::WorkspaceFoldersChangeEvent) {
        let paths = |folders: &[lsp::WorkspaceFolder]| -> Vec<Utf8PathBuf> {
            folders.iter().filter_map(|folder| documents::path_of(&folder.uri)).collect()
        };
        let removed: Vec<Utf8PathBuf> = paths(&event.removed);
        self.folders.open.retain(|folder| !removed.contains(folder));
        self.folders.open.extend(paths(&event.added));
        let overlaps = |root: &Utf8Path, folders: &[Utf8PathBuf]| {
            folders.iter().any(|folder| root.starts_with(folder) || folder.starts_with(root))
        };
        let is_gone = |root: &Utf8PathBuf, _: &mut Project| {
            overlaps(root, &removed) && !overlaps(root, &self.folders.open)
        };
        for (_, mut project) in self.projects.extract_if(.., is_gone) {
            project.board.withdraw(&project.snapshot);
        }
    }

    fn show(&mut self, snapshot: &Snapshot, scope: Scope, found: &Examination) {
        let root: &Utf8Path = &snapshot.state.disk.workspace.root;
        let roots: Vec<Utf8PathBuf> = self.projects.keys().cloned().collect();
        // Where one project lies in another, the inner one marks its files.
        let is_own = |path: &Utf8Path| {
            let owner: Utf8PathBuf = self.folders.root_of(path);
            owner == root || !roots.contains(&owner)
        };
        if let Some(project) = self.projects.get_mut(root)
            && !snapshot.is_outdated()
        {
            project.board.update(snapshot, scope, found, is_own);
        }
    }
}
