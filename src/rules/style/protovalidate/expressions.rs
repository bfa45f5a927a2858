//! The faults of `cel` and `cel_expression`.

use super::site::{FAILS, Site};
use crate::base::finding::Finding;
use crate::schema::Entries;
use crate::schema::validation::fault_of_cel;

pub fn faults(site: &Site<'_>, rules: &Entries) -> Vec<Finding> {
    let (mut findings, mut ids) = (Vec::new(), Vec::new());
    for (key, value) in rules.0.iter().filter(|(key, _)| key == "cel" || key == "cel_expression") {
        let fault = |fact: &str| site.fault_in(key, Some(value), fact);
        let (id, expression) = match value.entries() {
            Some(rule) => (rule.plain("id"), rule.plain("expression")),
            None => ("", value.plain().unwrap_or_default()),
        };
        if expression.trim().is_empty() {
            findings.push(fault("has a CEL rule with no expression").label(FAILS).help("write one"));
        } else if let Some(clause) = fault_of_cel(expression) {
            let finding = fault(&format!("has CEL that {clause}"));
            findings.push(finding.label(FAILS).help("correct the expression"));
        }
        let id_fault =
            |fact: &str| fault(&format!("has the CEL id {id:?}{fact}")).label("a violation is known by it");
        if !id.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter)) {
            findings.push(id_fault(", which is malformed").help("use letters, digits, `.`, `_` and `-`"));
        } else if !id.is_empty() && ids.contains(&id) {
            findings.push(id_fault(" twice").help("give each rule its own"));
        }
        ids.push(id);
    }
    findings
}
