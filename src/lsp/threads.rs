//! Work beside the main loop, of which a panic costs only that piece.

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use anyhow::{Context, Result};
use lsp_server::ErrorCode;

use super::client::Refusal;
use crate::base::limits;

/// Not on rayon's pool: work waits for what another thread is working out, and a waiting worker may hold that.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(work)
        .map(drop)
        .context("cannot start a thread")
}

/// What a snapshot works out is set whole or not at all, so it is sound after a panic.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Refusal(ErrorCode::InternalError, "this is a bug in protowarden; please report it".to_owned())
            .into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let error = guarded::<()>(|| panic!("on purpose")).unwrap_err();
        assert!(matches!(error.downcast_ref(), Some(Refusal(ErrorCode::InternalError, _))));
    }
}
