//! Where a message leaves the program or enters it, and whether the checkout is at the other end too.

use rustc_hash::FxHashSet;

use super::graph::Way;
use crate::drift::transfer::{Direction, MessageId, Transfer};
use crate::golang::go_name;
use crate::golang::ir::{Call, library};
use crate::schema::ProtoFile;

pub(super) struct Wire {
    /// By their names in Go.
    rpcs: FxHashSet<String>,
    converted: FxHashSet<(MessageId, Direction)>,
}

impl Wire {
    pub fn new<'a>(files: impl Iterator<Item = &'a ProtoFile>, transfers: &[Transfer]) -> Self {
        Self {
            rpcs: files.flat_map(ProtoFile::methods).map(|rpc| go_name(rpc.name.last())).collect(),
            converted: transfers.iter().map(|transfer| (transfer.message, transfer.direction)).collect(),
        }
    }

    /// Whether a method of this name is an RPC, or carries a message as a stream's methods do.
    pub fn is_crossed_by_method(&self, name: &str) -> bool {
        self.rpcs.contains(name) || library::is_carrying_method(name)
    }

    pub fn is_crossed_by(&self, call: &Call, name: &str) -> bool {
        let is_codec = |package: &str| library::encodes(package, name) || library::decodes(package, name);
        (call.has_receiver && self.is_crossed_by_method(name))
            || call.package.as_deref().is_some_and(is_codec)
    }

    /// Whether the checkout converts the message where a search that goes this way comes out.
    pub fn has_other_end(&self, message: MessageId, way: Way) -> bool {
        self.converted.contains(&(message, way.pick(Direction::ToGo, Direction::ToProto)))
    }
}
