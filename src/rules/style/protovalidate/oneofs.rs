//! The faults of a message's `oneof` rules.

use super::site::{FAILS, Site};
use crate::base::finding::Finding;
use crate::schema::{Entries, Message, Value};

pub fn faults(site: &Site<'_>, message: &Message, rules: &Entries) -> Vec<Finding> {
    let (mut findings, mut listed): (Vec<Finding>, Vec<&str>) = (Vec::new(), Vec::new());
    for rule in rules.all("oneof") {
        let fault = |fact: &str| site.fault_in("oneof", Some(rule), &format!("has a `oneof` rule {fact}"));
        let names: Vec<&str> =
            rule.entries().iter().flat_map(|it| it.all("fields")).filter_map(Value::plain).collect();
        if names.is_empty() {
            findings.push(fault("with no fields").label(FAILS).help("list them under `fields`"));
        }
        for name in names {
            if message.field(name).is_none() {
                findings.push(
                    fault(&format!("with the unknown field {name:?}")).label(FAILS).help("correct the name"),
                );
            } else if listed.contains(&name) {
                let finding =
                    fault(&format!("that lists {name:?} again")).label("a field can be in one such rule");
                findings.push(finding.help("list it once"));
            }
            listed.push(name);
        }
    }
    findings
}
