//! The difference between two versions of a file, as git writes and applies it. It need not be text.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, only longer than it need be.
const SEARCH_TIME: Duration = Duration::from_secs(2);
const ABSENT: &str = "/dev/null";

/// With git's header, which says that `name` is from the top of the checkout wherever it is applied.
pub fn for_git(name: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> Vec<u8> {
    let (before, after) = (quoted(&format!("a/{name}")), quoted(&format!("b/{name}")));
    let mode: &str = match (old, new) {
        (None, _) => "new file mode 100644\n",
        (_, None) => "deleted file mode 100644\n",
        _ => "",
    };
    // A tab ends a name that has a space in it.
    let end: &str = if name.contains(' ') { "\t" } else { "" };
    let lines: Vec<u8> = unified(&format!("{before}{end}"), &format!("{after}{end}"), old, new);
    [format!("diff --git {before} {after}\n{mode}").into_bytes(), lines].concat()
}

/// Empty if no line differs.
pub fn unified(before: &str, after: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> Vec<u8> {
    let (old_lines, new_lines) = (lines_of(old), lines_of(new));
    let deadline: Option<Instant> = Some(Instant::now() + SEARCH_TIME);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline);
    let hunks: Vec<Vec<DiffOp>> = similar::group_diff_ops(steps, CONTEXT_LINES);
    if hunks.is_empty() {
        return Vec::new();
    }
    let (before, after) = (old.map_or(ABSENT, |_| before), new.map_or(ABSENT, |_| after));
    let mut patch: Vec<u8> = format!("--- {before}\n+++ {after}\n").into_bytes();
    for hunk in hunks {
        let (removed, added) = (extent(&hunk, DiffOp::old_range), extent(&hunk, DiffOp::new_range));
        patch.extend(format!("@@ -{removed} +{added} @@\n").bytes());
        for line in hunk.iter().flat_map(|step| step.iter_changes(&old_lines, &new_lines)) {
            patch.extend(line.tag().to_string().bytes());
            patch.extend(line.value());
            if !line.value().ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// One side of a hunk's header. It is counted from the lines, as a step that has none on this side may have
/// been moved without its place there.
fn extent(hunk: &[DiffOp], side: fn(&DiffOp) -> Range<usize>) -> String {
    let ranges: Vec<Range<usize>> = hunk.iter().map(side).filter(|range| !range.is_empty()).collect();
    let first: usize = ranges.first().map_or(0, |range| range.start + 1);
    match ranges.iter().map(Range::len).sum::<usize>() {
        1 => first.to_string(),
        count => format!("{first},{count}"),
    }
}

/// To git, a CR alone ends no line.
fn lines_of(content: Option<&[u8]>) -> Vec<&[u8]> {
    content.unwrap_or_default().split_inclusive(|byte| *byte == b'\n').collect()
}

/// In quotes and with C's escapes, if it needs any.
fn quoted(name: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' | '\n' | '\r' | '\t' => letter.escape_default().to_string(),
        _ if letter.is_control() => letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
        _ => letter.to_string(),
    };
    let inner: String = name.chars().map(escaped).collect();
    if inner == name { inner } else { format!("\"{inner}\"") }
}
