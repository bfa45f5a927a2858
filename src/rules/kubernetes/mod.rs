//! Kubernetes REST types in a schema, and the Go code that moves from them to their peers.

mod peer_unread;
mod peer_unset;
mod rest_type;
mod rest_type_deprecated;
mod rest_uses;

use super::Rule;
use crate::base::finding::Finding;
use crate::edit::go::layout;
use crate::edit::peers::{Gap, Side};

pub static RULES: &[&Rule] =
    &[&rest_type::RULE, &rest_type_deprecated::RULE, &peer_unset::RULE, &peer_unread::RULE];

/// The rules that `--deny-k8s-rest-types` and `check` make errors.
pub static REST_TYPES: &[&Rule] = &[&rest_type::RULE, &rest_type_deprecated::RULE];

pub type GoCheck = fn(&Gap) -> Option<Finding>;

/// The rule that reports the gaps of one side.
pub fn rule_for(side: Side) -> &'static Rule {
    match side {
        Side::Writer => &peer_unset::RULE,
        Side::Reader => &peer_unread::RULE,
    }
}

fn finding_at(gap: &Gap, message: String) -> Finding {
    let help: String = match &gap.patch {
        Ok(_) => "run `protowarden fix`".to_owned(),
        Err(reason) if gap.lines.is_empty() => format!("`protowarden fix` leaves this to you, as {reason}"),
        Err(reason) => {
            format!("`protowarden fix` leaves this to you, as {reason}. Write{}", layout::quoted(&gap.lines))
        }
    };
    Finding {
        function: gap.function.clone(),
        anchors: gap.statement.iter().cloned().collect(),
        ..Finding::new(&gap.field, gap.location.clone(), message).help(help)
    }
}
