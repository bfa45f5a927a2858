//! Two `.proto` files can have one output path. The code of the one must not be lost to the other.

use std::collections::HashSet;

use super::output::Output;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::golang::Header;
use crate::golang::generated::descriptor_bytes;
use crate::workspace::generated::Outline;

/// A file that names another source is replaced only if its code shows that the schema has moved.
pub fn refusal(output: &Output<'_>) -> Option<Problem> {
    if !output.is_go() || output.is_current() || output.is_lost() || output.plugin.may_overwrite {
        return None;
    }
    let (old, new) = (output.old_text()?, output.new_text());
    let (was, is) = (Origin::of(&old)?, Origin::of(&new)?);
    let has_moved = || match (&was.schema, &is.schema) {
        (Some(was), Some(is)) => was.names.is_empty() || was.overlaps(is),
        _ => {
            let declared: HashSet<&str> = exported_names(&old);
            declared.is_empty() || !declared.is_disjoint(&exported_names(&new))
        }
    };
    if was.source == is.source || has_moved() {
        return None;
    }
    let message = format!(
        "{} holds the code of `{}`, so that of `{}` did not replace it",
        paths::shown(&output.file.path),
        was.source.escape_debug(),
        is.source.escape_debug()
    );
    Some(Problem::new(message).help(
        "give the new schema another file name or `go_package`, or pass --force if the old code is to go",
    ))
}

/// What generated Go says of where it came from.
struct Origin {
    source: String,
    schema: Option<Outline>,
}

impl Origin {
    fn of(code: &str) -> Option<Self> {
        let schema: Option<Outline> = descriptor_bytes(code).and_then(|bytes| Outline::of_descriptor(&bytes));
        let in_header: Option<String> = Header::parse(code).and_then(|header| header.source);
        Some(Self { source: in_header.or(schema.as_ref().map(|schema| schema.name.clone()))?, schema })
    }
}

/// The types and functions that other packages can name.
fn exported_names(code: &str) -> HashSet<&str> {
    let declared = code.lines().filter_map(|line| line.strip_prefix("type ").or(line.strip_prefix("func ")));
    let names = declared.filter_map(|rest| rest.split([' ', '(', '[']).next());
    names.filter(|name| name.starts_with(char::is_uppercase)).collect()
}
