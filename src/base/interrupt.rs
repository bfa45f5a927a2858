//! What a signal must not leave behind: running children, temporary folders and half of a change.
//! On Windows the console ends the children itself, and nothing is cleaned up.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use camino::Utf8PathBuf;

pub struct Pending {
    /// Process ids. Most lead a process group of their own.
    pub children: Vec<u32>,
    pub folders: Vec<Utf8PathBuf>,
    /// How many [`Uninterrupted`] values are alive.
    writers: usize,
}

static PENDING: Mutex<Pending> =
    Mutex::new(Pending { children: Vec::new(), folders: Vec::new(), writers: 0 });

/// After a signal this never returns, so no thread starts more work or reports a killed child as a failure.
pub fn pending() -> MutexGuard<'static, Pending> {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(listen);
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While one is alive, a signal waits.
pub struct Uninterrupted(());

impl Uninterrupted {
    pub fn begin() -> Self {
        pending().writers += 1;
        Self(())
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        pending().writers -= 1;
    }
}

/// Ends a child, and what it started if it leads a process group.
#[cfg(unix)]
pub fn kill_family(child: u32) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    if let Some(id) = i32::try_from(child).ok().and_then(Pid::from_raw) {
        // Fails only if they have all ended.
        let _ = kill_process_group(id, Signal::KILL).or_else(|_| kill_process(id, Signal::KILL));
    }
}

#[cfg(unix)]
fn listen() {
    use std::time::Duration;
    use std::{fs, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    const PAUSE: Duration = Duration::from_millis(5);
    const REMOVAL_ATTEMPTS: usize = 20;

    // Without a listener, a signal still ends this program.
    let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]) else { return };
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let mut work = pending();
        while work.writers > 0 {
            drop(work);
            thread::sleep(PAUSE);
            work = pending();
        }
        for child in &work.children {
            kill_family(*child);
        }
        for folder in &work.folders {
            // A dying child may still add a file.
            for _ in 0..REMOVAL_ATTEMPTS {
                if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
                    break;
                }
                thread::sleep(PAUSE);
            }
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

#[cfg(not(unix))]
pub fn kill_family(_child: u32) {}

#[cfg(not(unix))]
fn listen() {}
