//! What a checkout has beside a schema file. Rules ask the file, and so read nothing themselves.

use std::fmt;
use std::sync::Arc;

use camino::Utf8Path;

use crate::base::source::Source;

pub trait Surroundings: Send + Sync {
    fn go_code(&self, proto: &Utf8Path) -> Option<Arc<Source>>;
    fn go_mod(&self, proto: &Utf8Path) -> Option<Arc<Source>>;
}

/// `None` for a file that was parsed by itself.
#[derive(Default)]
pub(super) struct Beside(pub Option<Arc<dyn Surroundings>>);

impl fmt::Debug for Beside {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}
