//! Keeps the password or the token in a mirror's or a proxy's address out of what we print.

use std::env;

const HIDDEN: &str = "***";
/// How the names end of the variables that give a mirror: `GOPROXY`, `npm_config_registry`, `PIP_INDEX_URL`.
const MIRROR_VARIABLES: [&str; 5] = ["PROXY", "MIRROR", "SUMDB", "REGISTRY", "INDEX_URL"];
/// What follows a module's path, or a proxy's own, in a request of Go's.
const GO_REQUESTS: [&str; 3] = ["/@v/", "/@latest", "/sumdb/"];

/// `address` without what stands before its host, or after a `?`. It need not be a valid one.
pub fn public_address(address: &str) -> String {
    let (scheme, rest) = split_scheme(address);
    let from_host: &str = rest.rsplit_once('@').map_or(rest, |(_, from_host)| from_host);
    format!("{scheme}{}", from_host.split_once('?').map_or(from_host, |(place, _)| place))
}

/// The same, with `***` for its path, in which a token cannot be told from a folder.
pub fn without_path(address: &str) -> String {
    let public: String = public_address(address);
    let (scheme, rest) = split_scheme(&public);
    match rest.trim_end_matches('/').split_once('/') {
        Some((host, _)) => format!("{scheme}{host}/{HIDDEN}"),
        None => public,
    }
}

/// A text in which every address is a mirror's, with a `*` for each byte of their paths, so that offsets hold.
pub fn with_paths_masked(text: &str) -> String {
    with_each_word(text, |word| {
        let (scheme, rest) = split_scheme(word);
        let from_host: &str = rest.rsplit('@').next().unwrap_or(rest);
        let path: &str =
            from_host.split_once('/').filter(|_| !scheme.is_empty()).map_or("", |(_, path)| path);
        format!("{}{}", word.strip_suffix(path).unwrap_or(word), "*".repeat(path.len()))
    })
}

/// What another program said, with `***` for the user, the password and the query of each address, and for the
/// path of a mirror.
pub fn hidden(text: &str) -> String {
    let mut shown: String = with_each_word(text, hidden_in_word);
    if shown.contains("://") {
        for mirror in mirrors_of_environment() {
            let public: String = public_address(mirror.trim_end_matches('/'));
            shown = shown.replace(split_scheme(&public).1, split_scheme(&without_path(&public)).1);
        }
    }
    shown
}

fn mirrors_of_environment() -> Vec<String> {
    let mut mirrors: Vec<String> = Vec::new();
    for (name, value) in env::vars_os() {
        let name: String = name.to_string_lossy().to_uppercase();
        if MIRROR_VARIABLES.iter().any(|ending| name.ends_with(ending)) {
            let value = value.to_string_lossy();
            mirrors
                .extend(value.split([',', '|', ' ']).filter(|it| it.starts_with("http")).map(str::to_owned));
        }
    }
    mirrors
}

fn with_each_word(text: &str, changed: impl Fn(&str) -> String) -> String {
    let ends_word = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '`' | '|');
    let mut shown: String = String::with_capacity(text.len());
    for piece in text.split_inclusive(ends_word) {
        let word: &str = piece.trim_end_matches(ends_word);
        shown += &changed(word);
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
    if scheme.is_empty() {
        return format!("{user}{from_host}");
    }
    let (place, query) = from_host.split_once('?').map_or((from_host, ""), |(place, _)| (place, "?***"));
    let request = GO_REQUESTS.iter().filter_map(|request| place.find(request)).min();
    match place.find('/').zip(request) {
        Some((path, request)) if path < request => {
            format!("{scheme}{user}{}/{HIDDEN}{}{query}", &place[..path], &place[request..])
        }
        _ => format!("{scheme}{user}{place}{query}"),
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
            ("reading https://ci:pw@h.test/m/@v/list: 404", "reading https://***@h.test/***/@v/list: 404"),
            ("https://h.test/token/sumdb/s.test/supported", "https://h.test/***/sumdb/s.test/supported"),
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
