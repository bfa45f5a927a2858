//! Finds a project's diagnostics in two rounds: those of the open schema files after each key, and all of them
//! when the typing pauses. Each round has a thread, so the slow one never holds up the quick one.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use gen_lsp_types::MessageType;

use super::client;
use super::event::{Event, Scope};
use super::snapshot::Snapshot;
use super::threads;
use super::watch::{self, Watch};
use crate::engine::assist::{DiskState, Examination, is_schema};

/// No key for this long is a pause in the typing.
const PAUSE: Duration = Duration::from_millis(250);

/// Its threads end when it is dropped.
pub struct Checker {
    rounds: [Sender<Arc<Snapshot>>; 2],
}

impl Checker {
    pub fn start(events: &Sender<Event>) -> Result<Self> {
        let start = |round: fn(&Receiver<Arc<Snapshot>>, &Sender<Event>)| -> Result<Sender<Arc<Snapshot>>> {
            let ((sender, snapshots), events) = (mpsc::channel(), events.clone());
            threads::spawn(move || round(&snapshots, &events))?;
            Ok(sender)
        };
        Ok(Self { rounds: [start(check_open_files)?, start(check_project)?] })
    }

    pub fn check(&self, snapshot: &Arc<Snapshot>) {
        for round in &self.rounds {
            // A round's thread outlives its sender.
            let _ = round.send(Arc::clone(snapshot));
        }
    }
}

fn check_open_files(snapshots: &Receiver<Arc<Snapshot>>, events: &Sender<Event>) {
    let mut is_due: bool = false;
    for snapshot in snapshots {
        is_due |= snapshot.typed_in.as_deref().is_none_or(is_schema);
        let open: Vec<Utf8PathBuf> = snapshot.documents.schema_files();
        if is_due && !open.is_empty() && !snapshot.is_outdated() {
            report(&snapshot, Scope::OpenFiles, events, || Some(snapshot.state.examine_files(&open)));
            is_due = snapshot.is_outdated();
        }
    }
}

fn check_project(snapshots: &Receiver<Arc<Snapshot>>, events: &Sender<Event>) {
    let mut watched: Option<(Arc<DiskState>, Watch)> = None;
    loop {
        let pause: Duration = watched.as_ref().map_or(watch::SHORTEST_PAUSE, |(_, watch)| watch.pause);
        let mut snapshot: Arc<Snapshot> = match snapshots.recv_timeout(pause) {
            Ok(snapshot) => snapshot,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                if let Some((disk, _)) = watched.take_if(|(_, watch)| watch.has_seen_change()) {
                    let _ = events.send(Event::DiskChanged(disk.workspace.root.clone()));
                }
                continue;
            }
        };
        loop {
            // At once, as the quick round is reading the files, and a change after that must be seen.
            let disk: &Arc<DiskState> = &snapshot.state.disk;
            if !snapshot.is_outdated() && watched.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, disk))
            {
                let watch = threads::guarded(|| {
                    Ok(Watch::start(&disk.workspace, snapshot.client.abilities.watches_files))
                });
                watched = watch.ok().map(|watch| (Arc::clone(disk), watch));
            }
            match snapshots.recv_timeout(PAUSE) {
                Ok(newer) => snapshot = newer,
                Err(_) => break,
            }
        }
        report(&snapshot, Scope::Project, events, || {
            if is_in_mid_statement(&snapshot) {
                None
            } else {
                snapshot.examination(&|| !snapshot.is_outdated())
            }
        });
    }
}

/// No rule compares a schema that does not parse. So its findings would vanish with each new line, and come back.
fn is_in_mid_statement(snapshot: &Snapshot) -> bool {
    snapshot
        .typed_in
        .as_deref()
        .is_some_and(|path| is_schema(path) && !snapshot.state.syntax_errors(path).is_empty())
}

fn report(
    snapshot: &Arc<Snapshot>,
    scope: Scope,
    events: &Sender<Event>,
    examine: impl FnOnce() -> Option<Examination>,
) {
    match threads::guarded(|| Ok(examine())) {
        Ok(Some(examination)) => _ = events.send(Event::Examined(Arc::clone(snapshot), scope, examination)),
        Ok(None) => {}
        Err(error) => snapshot.client.log(MessageType::Error, client::explained(&error)),
    }
}
