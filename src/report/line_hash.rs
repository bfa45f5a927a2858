//! `primaryLocationLineHash`, by which GitHub's code scanning follows an alert from commit to commit.

use std::collections::HashMap;

/// How many UTF-16 units from the start of a line go into its hash.
const WINDOW: usize = 100;
const MULTIPLIER: u64 = 37;
const END_OF_FILE: u16 = 0xffff;

/// One for each line. GitHub's uploader works out the same values, and warns of any that differs.
pub fn line_hashes(text: &str) -> Vec<String> {
    let significant = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = significant.encode_utf16().chain([END_OF_FILE]).chain([0; WINDOW]).collect();
    let starts_line = |&(index, _): &(usize, &[u16])| index == 0 || units[index - 1] == u16::from(b'\n');

    let mut repeats: HashMap<u64, usize> = HashMap::new();
    let numbered = |(_, window): (usize, &[u16])| {
        let hash =
            window.iter().fold(0u64, |hash, &unit| hash.wrapping_mul(MULTIPLIER).wrapping_add(unit.into()));
        let occurrence = repeats.entry(hash).or_default();
        *occurrence += 1;
        format!("{hash:x}:{occurrence}")
    };
    units.windows(WINDOW).enumerate().filter(starts_line).map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_file_has_the_hash_that_github_gives_it() {
        assert_eq!(line_hashes(""), ["c129715d7a2bc9a3:1"]);
    }

    #[test]
    fn blanks_and_line_endings_do_not_count_and_repeats_are_numbered() {
        let hashes = line_hashes(&"int32 size = 1;\n".repeat(20));
        assert_eq!(hashes, line_hashes(&"\tint32 size=1; \r\n".repeat(20)));
        assert_eq!(hashes.len(), 21);
        assert_eq!(hashes[1], hashes[0].replace(":1", ":2"));
    }
}
