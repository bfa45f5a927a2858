//! Writes to stdout and stderr. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::toolchain::Progress;

/// Whether stdout is a terminal, or is to have colour all the same.
pub fn is_for_people() -> bool {
    io::stdout().is_terminal() || anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn out(text: &str) -> Result<()> {
    let mut stdout = anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    stdout.write_all(text.as_bytes())?;
    // Made ready for colour once, on Windows, and then written in one piece.
    let _ = anstream::stdout();
    out_exactly(&stdout.into_inner())
}

/// A reader that has seen enough and closed the pipe is no error.
pub fn out_exactly(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// One line or paragraph on stderr. If that is closed, there is nobody left to tell.
pub fn note(text: &str) {
    let _ = anstream::stderr().write_all([text.trim_end_matches('\n'), "\n"].concat().as_bytes());
}

/// Steps as lines, and downloads as a bar where stderr is a terminal.
#[derive(Default)]
pub struct Stderr {
    bar: Mutex<Option<ProgressBar>>,
}

impl Progress for Stderr {
    fn step(&self, text: &str) {
        note(text);
    }

    fn transferred(&self, bytes: u64, total: Option<u64>) {
        let start = || {
            let style = ProgressStyle::with_template("{bar:40} {bytes}/{total_bytes} {bytes_per_sec}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            total
                .map_or_else(ProgressBar::no_length, ProgressBar::new)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear)
        };
        self.bar.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(start).set_position(bytes);
    }

    fn transfer_ended(&self) {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
