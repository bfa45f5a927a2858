//! Changes that break old programs, and that buf has no rule for. All but `rpc-unimplemented`, which
//! reads Go, run at every level of `breaking`.

mod any_type_renamed;
mod http_names;
mod http_route_changed;
mod renumbered;
mod rpc_removed;
mod rpc_unimplemented;
mod validation_tightened;

use rustc_hash::FxHashSet;

use super::Rule;
use crate::base::finding::{Finding, Subject};
use crate::schema::history::History;
use crate::schema::{ProtoFile, Service};
use crate::workspace::Server;

pub static RULES: &[&Rule] = &[
    &renumbered::FIELD,
    &renumbered::ENUM_VALUE,
    &rpc_removed::RULE,
    &rpc_unimplemented::RULE,
    &http_route_changed::RULE,
    &any_type_renamed::RULE,
    &validation_tightened::RULE,
];

pub type Check = fn(&History<'_>, &Reported<'_>) -> Vec<Finding>;
pub type ServerCheck = fn(&Server<'_>, &Service, &ProtoFile) -> Vec<Finding>;

/// The subjects of the findings of buf's rules. One change gets one finding.
pub struct Reported<'a>(pub FxHashSet<&'a Subject>);

impl Reported<'_> {
    fn has(&self, subject: impl Into<Subject>) -> bool {
        !self.0.is_empty() && self.0.contains(&subject.into())
    }
}
