//! Kubernetes REST types: how to tell one, what to send in its place, and which field does so.

mod generator;
mod notice;
mod peer;
mod rest;

pub use generator::Generator;
pub use notice::documentation_for;
pub use peer::{Peer, is_named_after, peer_of, planned_peers};
pub use rest::{Replacement, is_go_to_protobuf_import, is_go_to_protobuf_output, is_own_type, is_rest};
