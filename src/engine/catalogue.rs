//! Every rule, in the order that `explain` lists them.

use crate::base::names;
use crate::base::problem::Problem;
use crate::rules::{Rule, breaking, contract, drift, generated, kubernetes, schema, style, unused_allow};

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    static UNUSED: &[&Rule] = &[&unused_allow::RULE];
    let own = [kubernetes::RULES, drift::RULES, generated::RULES, schema::RULES, contract::RULES, UNUSED];
    own.into_iter().chain([style::RULES.as_slice(), &breaking::RULES]).flatten().copied()
}

pub fn find(id: &str) -> Result<&'static Rule, Problem> {
    rules().find(|rule| rule.id == id).ok_or_else(|| {
        let question =
            names::did_you_mean(&id.replace('_', "-"), rules().map(|rule| rule.id)).unwrap_or_default();
        Problem::new(format!("there is no rule `{id}`"))
            .help(format!("{question} `protowarden explain` lists them all"))
    })
}
