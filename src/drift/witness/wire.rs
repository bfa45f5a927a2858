//! Where a message leaves the program or enters it, and whether the checkout is at the other end too.

use rustc_hash::FxHashSet;

use super::graph::Way;
use crate::drift::transfer::{Direction, MessageId, Transfer};
use crate::golang::go_name;
use crate::schema::ProtoFile;

/// How the methods of streams, and the functions that encode a message, begin.
const VERBS: [&str; 7] = ["Send", "Recv", "Receive", "CloseAndRec", "Msg", "Marshal", "Unmarshal"];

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

    pub fn is_crossed_by(&self, function: &str) -> bool {
        self.rpcs.contains(function) || VERBS.iter().any(|verb| function.starts_with(verb))
    }

    /// Whether the checkout converts the message where a search that goes this way comes out.
    pub fn has_other_end(&self, message: MessageId, way: Way) -> bool {
        self.converted.contains(&(message, way.pick(Direction::ToGo, Direction::ToProto)))
    }
}
