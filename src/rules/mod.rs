//! One file for each rule, with its id, its text, its check and its tests. `drift/` prepares the
//! comparison that the drift rules read, and `policy` and `allow` decide what is reported.

pub mod allow;
pub mod drift;
mod drift_crossed;
mod drift_missing_field;
mod drift_orphan_field;
mod drift_type_mismatch;
mod drift_unassigned;
pub mod go_module_skew;
pub mod k8s_rest_type;
mod k8s_rest_type_deprecated;
mod policy;
pub mod stale_generated;
pub mod unmanaged_generated;
mod unused_allow;

pub use policy::{Policy, find};

use crate::finding::Rule;

pub const KUBERNETES: [&Rule; 2] = [&k8s_rest_type::RULE, &k8s_rest_type_deprecated::RULE];

pub const DRIFT: [&Rule; 5] = [
    &drift_missing_field::RULE,
    &drift_orphan_field::RULE,
    &drift_type_mismatch::RULE,
    &drift_unassigned::RULE,
    &drift_crossed::RULE,
];

const OTHERS: [&Rule; 4] =
    [&stale_generated::RULE, &unmanaged_generated::RULE, &go_module_skew::RULE, &unused_allow::RULE];

/// Every rule but those of `breaking`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    KUBERNETES.into_iter().chain(DRIFT).chain(OTHERS)
}
