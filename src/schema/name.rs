//! Dotted protobuf names, and the names that generators derive from a field's.

use std::borrow::Borrow;
use std::fmt;

/// A name from the root, without a leading dot. The empty one is the root itself.
#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct FullName(String);

impl FullName {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn join(&self, name: &str) -> Self {
        let dot = if self.0.is_empty() || name.is_empty() { "" } else { "." };
        Self([&self.0, dot, name].concat())
    }

    pub fn last(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(_, last)| last)
    }

    pub fn parent(&self) -> &str {
        self.0.rsplit_once('.').map_or("", |(parent, _)| parent)
    }

    /// This name, then each scope around it, down to the root.
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        let outer = self.0.rmatch_indices('.').map(|(dot, _)| &self.0[..dot]);
        std::iter::once(self.as_str()).filter(|name| !name.is_empty()).chain(outer).chain([""])
    }

    /// What follows `scope`, if this name lies inside it.
    pub fn within(&self, scope: &str) -> Option<&str> {
        let rest = self.0.strip_prefix(scope)?;
        if scope.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    }
}

impl Borrow<str> for FullName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FullName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The JSON name of a field that declares none.
pub fn json_name(field: &str) -> String {
    let mut json = String::new();
    let mut after_underscore = false;
    for letter in field.chars() {
        if letter != '_' {
            json.push(if after_underscore { letter.to_ascii_uppercase() } else { letter });
        }
        after_underscore = letter == '_';
    }
    json
}

/// The identifier that protoc-gen-go gives a field, or a type named from its package down.
pub fn go_name(name: &str) -> String {
    let mut go = String::new();
    let mut previous = '.';
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let lowercase_follows = letters.peek().is_some_and(char::is_ascii_lowercase);
        match letter {
            '_' if previous == '.' => go.push('X'),
            '.' | '_' if lowercase_follows => {}
            '.' => go.push('_'),
            _ if previous.is_ascii_alphabetic() => go.push(letter),
            _ => go.push(letter.to_ascii_uppercase()),
        }
        previous = letter;
    }
    go
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_names_follow_protoc_gen_go() {
        let names = ["pod_bytes", "providerID", "_hidden", "ipv4addr", "a_1", "Outer.Inner", "Outer.inner"];
        let expected = ["PodBytes", "ProviderID", "XHidden", "Ipv4Addr", "A_1", "Outer_Inner", "OuterInner"];
        assert_eq!(names.map(go_name), expected);
    }
}
