//! Kubernetes REST types: how to tell one, what to send in its place, and which field does so.

mod peer;
mod rest;

pub use peer::{in_convention, peer_name, peer_of};
pub use rest::{Replacement, is_go_to_protobuf_import, is_go_to_protobuf_output, is_rest};
