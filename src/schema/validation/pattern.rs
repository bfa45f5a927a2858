//! Regular expressions as RE2 and Go read them, by way of Rust's nearly equal syntax.

use regex_syntax::ast::{ErrorKind, parse::Parser};

/// Why RE2 refuses `pattern`. Some of its limits, such as a count of 1000, are not known here.
pub fn fault_of_pattern(pattern: &str) -> Option<String> {
    let error = Parser::new().parse(&in_rusts_syntax(pattern)).err()?;
    let is_only_rusts = matches!(
        error.kind(),
        ErrorKind::NestLimitExceeded(_)
            | ErrorKind::GroupNameDuplicate { .. }
            | ErrorKind::GroupNameInvalid
            | ErrorKind::FlagDuplicate { .. }
            | ErrorKind::EscapeHexInvalid
    );
    (!is_only_rusts).then(|| error.kind().to_string())
}

/// Escapes what is plain text to RE2 alone, such as the `[` of `[^[]` and the braces of `{id}`, and keeps
/// `\w` and its like to ASCII.
pub fn in_rusts_syntax(pattern: &str) -> String {
    let (mut translated, mut rest) = (String::new(), pattern);
    while let Some(first) = rest.chars().next() {
        if let Some(quoted) = rest.strip_prefix(r"\Q") {
            let (text, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            translated.extend(text.chars().map(literal));
            rest = after;
        } else if first == '[' {
            translated += &class(&mut rest);
        } else if first == '{' && !starts_with_count(rest) {
            translated += &literal(first);
            rest = &rest[1..];
        } else {
            translated += &item(&mut rest, |letter| letter.to_string());
        }
    }
    translated
}

/// Takes `[…]` off the start of `rest`.
fn class(rest: &mut &str) -> String {
    let opening = if rest.starts_with("[^") { "[^" } else { "[" };
    let mut translated = opening.to_owned();
    *rest = &rest[opening.len()..];
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(']')
            && translated != opening
        {
            *rest = after;
            return translated + "]";
        }
        if let Some(end) = rest.find(":]").filter(|end| rest.starts_with("[:") && *end > 1) {
            let (named, after) = rest.split_at(end + ":]".len());
            (translated, *rest) = (translated + named, after);
            continue;
        }
        let is_set =
            [r"\d", r"\D", r"\s", r"\S", r"\w", r"\W", r"\p", r"\P"].iter().any(|it| rest.starts_with(it));
        translated += &item(rest, literal);
        if let Some(after) = rest.strip_prefix('-').filter(|after| !is_set && !after.starts_with(']')) {
            *rest = after;
            translated = translated + "-" + &item(rest, literal);
        }
    }
    translated
}

/// Takes an escape off the start of `rest`, or else one character, which `plain` writes.
fn item(rest: &mut &str, plain: fn(char) -> String) -> String {
    let mut letters = rest.chars();
    let (translated, length) = match (letters.next(), letters.next(), letters.next()) {
        (None, ..) => (String::new(), 0),
        (Some('\\'), Some('0'), _) | (Some('\\'), Some('1'..='7'), Some('0'..='7')) => {
            let digits = rest[1..].chars().take(3).map_while(|digit| digit.to_digit(8));
            let (code, count) = digits.fold((0, 0), |(code, count), digit| (code * 8 + digit, count + 1));
            (format!(r"\x{{{code:x}}}"), 1 + count)
        }
        (Some('\\'), Some(mark), _) if mark.is_ascii() && !mark.is_ascii_alphanumeric() => (literal(mark), 2),
        (Some('\\'), Some(letter), _) if let Some(set) = in_ascii(letter) => (set.to_owned(), 2),
        (Some('\\'), Some(letter), next) => {
            let end = match (letter, next) {
                ('x' | 'p' | 'P', Some('{')) => rest.find('}').map_or(rest.len(), |brace| brace + 1),
                ('x', _) => rest.ceil_char_boundary(4),
                ('p' | 'P', Some(name)) => 2 + name.len_utf8(),
                _ => 1 + letter.len_utf8(),
            };
            (rest[..end].to_owned(), end)
        }
        (Some(letter), ..) => (plain(letter), letter.len_utf8()),
    };
    *rest = &rest[length..];
    translated
}

fn in_ascii(escaped: char) -> Option<&'static str> {
    Some(match escaped {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[[:word:]]",
        'W' => "[[:^word:]]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' => r"(?-u:\b)",
        'B' => r"(?-u:\B)",
        _ => return None,
    })
}

/// Whether `text` starts with `{2}`, `{2,}` or `{2,5}`.
fn starts_with_count(text: &str) -> bool {
    let is_number = |it: &str| it.parse::<u32>().is_ok_and(|number| number.to_string() == it);
    text[1..].split_once('}').is_some_and(|(count, _)| {
        let (least, most) = count.split_once(',').unwrap_or((count, ""));
        is_number(least) && (most.is_empty() || is_number(most))
    })
}

fn literal(letter: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_re2_accepts_is_no_fault() {
        for valid in [r"^[\w-.]+$", "[^[]", "^{id}$", "a{,2}", r"\Q(\E", r"\101", "[a&&b]", "[]a]", "[+--]"] {
            assert_eq!(fault_of_pattern(valid), None, "{valid}");
        }
        for invalid in ["[", "(a", "a)", "*a", "(?=a)", r"(a)\1", "[z-a]", "a{3,2}", r"\y", "a\\"] {
            assert!(fault_of_pattern(invalid).is_some(), "{invalid}");
        }
    }
}
