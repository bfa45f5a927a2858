//! The one way to run another program: with its input, a deadline and a bound on its output.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::{interrupt, limits, secrets};

pub struct Finished {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Reads as the end of a sentence that starts with the program's name.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("was not found")]
    NotFound,
    #[error("could not run: {0}")]
    Io(io::Error),
    #[error("did not finish in {} s and was stopped", .0.as_secs())]
    TimedOut(Duration),
    #[error("printed more than the limit of {} MiB", limits::OUTPUT_BYTES / limits::MIB)]
    TooMuchOutput,
    #[error("failed ({status}){}{stderr}", if stderr.is_empty() { "" } else { ":\n" })]
    Exited { status: ExitStatus, stdout: Vec<u8>, stderr: String },
}

/// What git sets for a hook to name its repository. With them, a `git` that `go` or a plugin starts
/// would act on the user's repository. `git rev-parse --local-env-vars` lists them.
pub const GIT_REPOSITORY_VARIABLES: [&str; 15] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The program gets a process group of its own, so that what it starts ends with it.
pub fn run(command: &mut Command, input: Vec<u8>, time: Duration) -> Result<Finished, Failure> {
    for name in GIT_REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    run_as_given(command, input, time)
}

/// For git, which may need our variables, and our process group to ask for a passphrase.
pub fn run_as_given(command: &mut Command, input: Vec<u8>, time: Duration) -> Result<Finished, Failure> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut pending = interrupt::pending();
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Failure::NotFound,
        _ => Failure::Io(error),
    })?;
    pending.children.push(child.id());
    drop(pending);

    let outcome = converse(&mut child, input, time);
    interrupt::pending().children.retain(|id| *id != child.id());
    if !matches!(outcome, Ok(_) | Err(Failure::Exited { .. })) {
        interrupt::kill_family(child.id());
        // Both fail only for a child that has already ended.
        let _ = child.kill();
        let _ = child.wait();
    }
    outcome
}

fn converse(child: &mut Child, input: Vec<u8>, time: Duration) -> Result<Finished, Failure> {
    let started = Instant::now();
    let time_left = || time.saturating_sub(started.elapsed());

    // The threads are never joined: a grandchild may hold a pipe open long after the deadline.
    if let Some(mut stdin) = child.stdin.take() {
        // A program that stops reading explains itself through its exit status.
        thread::spawn(move || stdin.write_all(&input));
    }
    let stdout = collect(child.stdout.take(), limits::OUTPUT_BYTES + 1);
    let stderr = collect(child.stderr.take(), limits::MIB);
    let receive = |pipe: Receiver<io::Result<Vec<u8>>>| {
        pipe.recv_timeout(time_left()).map_err(|_| Failure::TimedOut(time))?.map_err(Failure::Io)
    };

    let stdout = receive(stdout)?;
    if stdout.len() as u64 > limits::OUTPUT_BYTES {
        return Err(Failure::TooMuchOutput);
    }
    let stderr = secrets::hidden(String::from_utf8_lossy(&receive(stderr)?).trim_end());
    loop {
        match child.try_wait().map_err(Failure::Io)? {
            Some(status) if status.success() => return Ok(Finished { stdout, stderr }),
            Some(status) => return Err(Failure::Exited { status, stdout, stderr }),
            None if time_left().is_zero() => return Err(Failure::TimedOut(time)),
            // Its pipes are closed, so it is as good as always about to exit.
            None => thread::sleep(Duration::from_micros(200)),
        }
    }
}

/// Delivers the first `limit` bytes of a pipe, and drains the rest so that the writer never blocks.
fn collect(pipe: Option<impl Read + Send + 'static>, limit: u64) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(mut pipe) = pipe {
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let read = pipe.by_ref().take(limit).read_to_end(&mut bytes);
            let _ = sender.send(read.map(|_| bytes));
            io::copy(&mut pipe, &mut io::sink())
        });
    }
    receiver
}
