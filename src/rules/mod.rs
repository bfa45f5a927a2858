//! Only rules. Each is one value, listed in the `RULES` of its folder. It has a file of its own, or is a row
//! in a table of rules about one thing.

pub mod breaking;
mod category;
pub mod contract;
pub mod drift;
pub mod generated;
pub mod kubernetes;
pub mod schema;
pub mod style;
pub mod unused_allow;

pub use self::category::{Categories, Category};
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

impl Rule {
    /// `None` for a rule that buf does not have.
    pub fn categories(&self) -> Option<Categories> {
        match &self.check {
            Check::Style(check) => Some(check.categories),
            Check::Breaking(check) => Some(check.categories),
            _ => None,
        }
    }

    /// The id as `buf.yaml` and buf's comments spell it.
    pub fn buf_name(&self) -> String {
        self.id.to_ascii_uppercase().replace('-', "_")
    }
}

/// What a rule reads. The engine prepares each kind of input once, for all the rules that read it.
pub enum Check {
    Schema(fn(&Schema) -> Vec<Finding>),
    File(schema::FileCheck),
    /// One of buf's modules.
    Style(style::Check),
    /// What `format` would do to a file.
    Format(schema::FormatCheck),
    /// The Go code that uses the schema's messages.
    Go(kubernetes::GoCheck),
    Drift(drift::Check),
    Targets(generated::TargetsCheck),
    Generated(generated::Check),
    Breaking(breaking::Check),
    /// Two revisions, and what buf's rules said of them.
    Contract(contract::Check),
    /// A Go server of a service that has gained an RPC.
    Server(contract::ServerCheck),
    /// What silenced nothing once the other rules had run.
    Unused(fn(&unused_allow::Unused) -> Finding),
}

fn by_id(tables: &[&'static [Rule]]) -> Vec<&'static Rule> {
    let mut rules: Vec<&Rule> = tables.iter().copied().flatten().collect();
    rules.sort_by_key(|rule| rule.id);
    rules
}
