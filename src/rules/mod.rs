//! Only rules. Each is one value in its own file, listed in the `RULES` of its folder.

pub mod breaking;
pub mod drift;
pub mod generated;
pub mod kubernetes;
pub mod unused_allow;

use crate::base::finding::{Finding, Severity};
use crate::schema::Schema;

pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: why the rule exists, an example and the cure.
    pub text: &'static str,
    pub check: Check,
}

/// What a rule reads. The engine prepares each kind of input once, for all the rules that read it.
pub enum Check {
    Schema(fn(&Schema) -> Vec<Finding>),
    /// The Go code that uses the schema's messages.
    Go(kubernetes::GoCheck),
    Drift(drift::Check),
    Targets(generated::TargetsCheck),
    Generated(generated::Check),
    Breaking(breaking::Check),
    /// What silenced nothing once the other rules had run.
    Unused(fn(&unused_allow::Unused) -> Finding),
}
