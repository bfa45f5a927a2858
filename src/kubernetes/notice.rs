//! A field's comment, read as two parts: what the field means, and the notice that deprecates it.

use crate::base::allow::MARKER;
use crate::base::names::folded;
use crate::schema::{Field, ProtoFile};

/// What stands before the name of the field that takes over.
const CUES: [&[&str]; 9] = [
    &["use"],
    &["use", "the"],
    &["prefer"],
    &["send"],
    &["see"],
    &["replaced", "by"],
    &["superseded", "by"],
    &["favor", "of"],
    &["favour", "of"],
];

/// The lines of the comment that say what `field` means, as they would read above a field called `name`.
pub fn documentation_for(file: &ProtoFile, field: &Field, name: &str) -> Vec<String> {
    let mut lines: Vec<String> = documentation(file, field);
    if let Some(first) = lines.first_mut()
        && let Some((subject, rest)) = first.split_once(' ')
        // "Pod for which…" starts with a noun, and "nodeInfo is…" with the field's name.
        && (subject == field.name() || (is_identifier(subject) && folded(subject) == folded(field.name())))
    {
        *first = format!("{name} {rest}");
    }
    lines
}

fn documentation(file: &ProtoFile, field: &Field) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    let mut is_in_notice = false;
    for line in lines(file, field) {
        is_in_notice &= !line.is_empty();
        if is_in_notice {
            continue;
        }
        match notice_start(&line) {
            Some(start) => {
                is_in_notice = true;
                kept.extend(Some(line[..start].trim_end().to_owned()).filter(|rest| !rest.is_empty()));
            }
            None if line.is_empty() && kept.last().is_none_or(String::is_empty) => {}
            None => kept.push(line),
        }
    }
    kept.pop_if(|line| line.is_empty());
    kept
}

/// The words of the comment that may name the field that takes over, the surest first.
pub(super) fn successors(file: &ProtoFile, field: &Field) -> Vec<String> {
    let comment: String = lines(file, field).join("\n");
    // What comes before the notice describes the field, and may mention any other.
    let notice: &str = match comment.to_ascii_lowercase().rfind("deprecated") {
        Some(start) => &comment[start..],
        None if field.is_deprecated() => &comment,
        None => return Vec::new(),
    };
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '`';
    let words: Vec<&str> =
        notice.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty()).collect();
    let lowercase: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
    let lowercase: Vec<&str> = lowercase.iter().map(String::as_str).collect();
    let cued = (0..words.len()).filter(|&index| ends_with_cue(&lowercase[..index])).map(|index| words[index]);
    let identifiers = words.iter().copied().filter(|word| is_identifier(word));
    cued.chain(identifiers).map(|word| word.replace('`', "")).collect()
}

fn ends_with_cue(words: &[&str]) -> bool {
    // "Don't" is split at its apostrophe.
    let is_denied = |before: &[&str]| matches!(before.last(), Some(&("not" | "never" | "t")));
    CUES.iter().any(|cue| words.strip_suffix(*cue).is_some_and(|before| !is_denied(before)))
}

/// Whether a word cannot be prose: `pod_bytes`, `podBytes`, or anything in backticks.
fn is_identifier(word: &str) -> bool {
    let has_hump = word.chars().skip(1).any(char::is_uppercase) && word.chars().any(char::is_lowercase);
    has_hump || word.contains(['_', '`'])
}

/// Where a sentence of `line` starts with the word "deprecated".
fn notice_start(line: &str) -> Option<usize> {
    let lowercase: String = line.to_ascii_lowercase();
    let mut starts = lowercase.match_indices("deprecated").map(|(start, _)| start);
    starts.find(|&start| start == 0 || line[..start].trim_end().ends_with('.'))
}

fn lines(file: &ProtoFile, field: &Field) -> Vec<String> {
    let comments = file.own_comments(&field.statement);
    let lines = comments.iter().flat_map(|comment| bare_lines(file.source.slice(comment)));
    lines.filter(|line| !line.trim_start().starts_with(MARKER)).map(str::to_owned).collect()
}

fn bare_lines(comment: &str) -> Vec<&str> {
    match comment.strip_prefix("/*") {
        Some(block) => {
            let lines = block.trim_end_matches('/').lines();
            lines.map(|line| line.trim().trim_matches('*').trim()).collect()
        }
        None => {
            let text: &str = comment.trim_start_matches('/');
            vec![text.strip_prefix(' ').unwrap_or(text).trim_end()]
        }
    }
}
