//! Dotted protobuf names, and the JSON name of a field.

use std::borrow::Borrow;
use std::fmt;

use crate::base::finding::Subject;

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

    pub fn inside(scope: &str, name: &str) -> Self {
        let dot = if scope.is_empty() || name.is_empty() { "" } else { "." };
        Self([scope, dot, name].concat())
    }

    pub fn join(&self, name: &str) -> Self {
        Self::inside(&self.0, name)
    }

    pub fn last(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(_, last)| last)
    }

    pub fn parent(&self) -> &str {
        self.0.rsplit_once('.').map_or("", |(parent, _)| parent)
    }

    /// The message that protoc declares for the entries of a map field of this name.
    pub fn entry_name(&self) -> Self {
        Self::inside(self.parent(), &json_name(&format!("_{}Entry", self.last())))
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

impl From<&FullName> for Subject {
    fn from(name: &FullName) -> Self {
        match name.parent() {
            "" => Self::Named(name.to_string()),
            owner => Self::member(owner, name.last()),
        }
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
