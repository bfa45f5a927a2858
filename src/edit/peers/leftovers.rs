//! The Go lines that still use fields that are retired.

use std::collections::HashSet;

use super::migration::Migration;
use super::uses::{Function, member_name};
use crate::base::source::Location;
use crate::golang::syntax::{ExprKind, Node};

pub struct Leftover {
    pub location: Location,
    /// Only the name matches: the type of the value that it is read from could not be told.
    pub is_uncertain: bool,
}

/// One for each line. Tests count too, as they stop compiling like any other file.
pub fn find(functions: &[Function<'_>], migrations: &[Migration<'_>]) -> Vec<Leftover> {
    let names: HashSet<String> = migrations.iter().map(Migration::old_name).collect();
    let mut leftovers: Vec<Leftover> = Vec::new();
    for Function { body, uses, typing, program } in functions {
        let certain = uses.iter().flat_map(|uses| &uses.old);
        leftovers
            .extend(certain.map(|old| Leftover { location: body.file.at(old.name), is_uncertain: false }));
        body.walk(&mut |path| {
            let (Some(name), Some(Node::Expr(selector))) = (member_name(path), path.last()) else { return };
            let ExprKind::Selector { operand, .. } = &selector.kind else { return };
            let text: &str = body.text(name);
            let getter: Option<&str> = text.strip_prefix("Get");
            let is_package = || {
                let file =
                    program.file(&body.file.source.path).filter(|_| body.locals.named_by(operand).is_none());
                file.is_some_and(|file| program.import_called(file, body.text(&operand.span)).is_some())
            };
            // What an RPC returns has a known type, so a field of another call's result is not ours.
            let is_other_result = getter.is_none() && matches!(operand.kind, ExprKind::Call { .. });
            if names.contains(getter.unwrap_or(text))
                && typing.type_of(operand).is_unknown()
                && !is_other_result
                && !is_package()
            {
                leftovers.push(Leftover { location: body.file.at(name), is_uncertain: true });
            }
        });
    }
    let line = |leftover: &Leftover| (leftover.location.path().to_owned(), leftover.location.line());
    leftovers.sort_by_key(|leftover| (line(leftover), leftover.is_uncertain));
    leftovers.dedup_by_key(|leftover| line(leftover));
    leftovers
}
