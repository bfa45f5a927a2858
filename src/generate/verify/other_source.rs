//! Two `.proto` files can have one output path. The code of the one must not be lost to the other.

use std::collections::HashSet;

use camino::Utf8Path;

use crate::base::paths;
use crate::base::problem::Problem;
use crate::generate::output::files::Output;
use crate::golang::Header;
use crate::golang::generated::descriptor_bytes;
use crate::workspace::generated::Outline;

/// A file that names another source is replaced only if its code shows that the schema has moved.
pub fn refusal(output: &Output<'_>, root: &Utf8Path) -> Option<Problem> {
    if !output.is_go() || output.is_current() || output.is_lost() || output.plugin.may_overwrite {
        return None;
    }
    let (old, new) = (output.old_text()?, output.new_text());
    let (was, is) = (Origin::of(&old)?, Origin::of(&new)?);
    // A discovered recipe takes the name from the old file, so the new code repeats it whatever its source is.
    let source: String = output.source.map_or(is.source.clone(), |it| paths::relative(it.file.path(), root));
    let (named, real) = (Utf8Path::new(&was.source), Utf8Path::new(&source));
    let is_same_schema: bool = match (&was.schema, &is.schema) {
        (Some(old), Some(new)) => {
            let is_in_place = was.source == is.source && (real.ends_with(named) || named.ends_with(real));
            named == real || is_in_place || old.names.is_empty() || old.overlaps(new)
        }
        _ => {
            let declared: HashSet<&str> = exported_names(&old);
            was.source == is.source || declared.is_empty() || !declared.is_disjoint(&exported_names(&new))
        }
    };
    if is_same_schema {
        return None;
    }
    let message = format!(
        "{} holds the code of `{}`, so that of `{}` did not replace it",
        paths::shown(&output.file.path),
        was.source.escape_debug(),
        source.escape_debug()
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
