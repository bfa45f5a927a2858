//! Keeps the password or the token in a mirror's or a proxy's address out of what we print.

const HIDDEN: &str = "***";

/// `address` without what stands before its host, or after a `?`. It need not be a valid one.
pub fn public_address(address: &str) -> String {
    let (scheme, rest) = split_scheme(address);
    let from_host: &str = rest.rsplit_once('@').map_or(rest, |(_, from_host)| from_host);
    format!("{scheme}{}", from_host.split_once('?').map_or(from_host, |(place, _)| place))
}

/// What another program said, with `***` for the user, the password and the query of each address.
pub fn hidden(text: &str) -> String {
    let ends_word = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '`' | '|');
    let mut shown: String = String::with_capacity(text.len());
    for piece in text.split_inclusive(ends_word) {
        let word: &str = piece.trim_end_matches(ends_word);
        shown += &hidden_in_word(word);
        shown += &piece[word.len()..];
    }
    shown
}

fn hidden_in_word(word: &str) -> String {
    // GOPROXY is a list.
    if let Some((comma, _)) = word.match_indices(",http").next() {
        return format!("{},{}", hidden_in_word(&word[..comma]), hidden_in_word(&word[comma + 1..]));
    }
    let (scheme, rest) = split_scheme(word);
    let (user, from_host) = match end_of_user(rest, !scheme.is_empty()) {
        Some(end) => (HIDDEN, &rest[end..]),
        None => ("", rest),
    };
    match from_host.split_once('?') {
        Some((place, _)) if !scheme.is_empty() => format!("{scheme}{user}{place}?{HIDDEN}"),
        _ => format!("{scheme}{user}{from_host}"),
    }
}

/// The `@` in front of the host. The one in `host/module@v1.0.0` is part of a path.
fn end_of_user(address: &str, has_scheme: bool) -> Option<usize> {
    let authority: &str = address.split('/').next()?;
    if let Some(end) = authority.rfind('@') {
        // `git@host:path` holds no secret.
        return (has_scheme || authority[..end].contains(':')).then_some(end);
    }
    // A password with a `/` in it looks like a port that is no number.
    let (_, port) = authority.rsplit_once(':')?;
    if has_scheme && port.parse::<u16>().is_err() { address.find('@') } else { None }
}

/// The first part ends in `://`, or is empty.
fn split_scheme(address: &str) -> (&str, &str) {
    address.split_at(address.find("://").map_or(0, |start| start + "://".len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_in_any_address() {
        for (said, shown) in [
            ("reading https://ci:pw@h.test/m/@v/list: 404", "reading https://***@h.test/m/@v/list: 404"),
            ("Get \"http://token@h.test:8/x\": refused", "Get \"http://***@h.test:8/x\": refused"),
            ("access 'https://ci:p@ss@h.test/r.git/'", "access 'https://***@h.test/r.git/'"),
            ("parse https://ci:p/w@h.test", "parse https://***@h.test"),
            ("proxy ci:pw@h.test:3128", "proxy ***@h.test:3128"),
            ("https://h.test/m?token=t failed", "https://h.test/m?*** failed"),
            (
                "GOPROXY=https://a:b@h.test,https://c@i.test|direct",
                "GOPROXY=https://***@h.test,https://***@i.test|direct",
            ),
        ] {
            assert_eq!(hidden(said), shown);
        }
    }

    #[test]
    fn other_text_stays() {
        let said = "go: m.test/a@v1.0.0: https://h.test:8/lookup/m.test/a@v1.0.0\n\tgit@h.test:a/b, why?\r\n";
        assert_eq!(hidden(said), said);
    }
}
