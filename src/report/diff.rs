//! As much of a finding's diff as is worth reading.

use crate::base::finding::Finding;
use crate::base::names;
use crate::golang::is_descriptor_line;

/// The longest run of descriptor lines that a diff still shows.
const DESCRIPTOR_LINES: usize = 4;
/// The most lines that one finding's diff takes in a terminal.
const SHOWN_LINES: usize = 20;

/// For programs. A diff of one line says only what the message does.
pub fn whole(finding: &Finding) -> Option<String> {
    finding.diff.as_deref().filter(|diff| diff.lines().nth(1).is_some()).map(folded)
}

/// For people.
pub fn start(finding: &Finding) -> String {
    let diff: String = whole(finding).unwrap_or_default();
    let lines: Vec<&str> = diff.split_inclusive('\n').collect();
    if lines.len() <= SHOWN_LINES {
        return diff;
    }
    let (shown, rest) = lines.split_at(SHOWN_LINES - 1);
    format!("{}… {}; `--format json` has them all\n", shown.concat(), names::counted(rest.len(), "more line"))
}

/// One changed byte can shift a whole embedded descriptor, which nobody reads.
fn folded(diff: &str) -> String {
    let is_descriptor = |line: &str| line.get(1..).is_some_and(is_descriptor_line);
    let lines: Vec<&str> = diff.split_inclusive('\n').collect();
    let runs = lines.chunk_by(|one, next| is_descriptor(one) && is_descriptor(next));
    runs.map(|run| {
        let count = |sign: char| run.iter().filter(|line| line.starts_with(sign)).count();
        match run.len() {
            ..=DESCRIPTOR_LINES => run.concat(),
            length => format!(" \t… {length} lines of descriptor bytes (+{} -{})\n", count('+'), count('-')),
        }
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_of_descriptor_bytes_are_folded() {
        let diff = "-\t0x0a, 0x01,\n".repeat(30) + &"+\t0x0a, 0x02,\n".repeat(31);
        assert_eq!(folded(&diff), " \t… 61 lines of descriptor bytes (+31 -30)\n");
    }
}
