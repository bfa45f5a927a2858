//! Words of Go names that a project puts in capitals after generation, as in `ContainerID`.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, bail};

use crate::base::problem::Problem;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Position {
    Start,
    End,
    Anywhere,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
struct Acronym {
    /// As protoc-gen-go spells it: `Id`.
    word: String,
    position: Position,
}

#[derive(Clone, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Acronyms(BTreeSet<Acronym>);

impl fmt::Display for Acronym {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Position::Start => write!(formatter, "^{}", self.word),
            Position::End => write!(formatter, "{}$", self.word),
            Position::Anywhere => formatter.write_str(&self.word),
        }
    }
}

impl Acronyms {
    pub fn parse(entries: &[String]) -> Result<Self> {
        let parse = |entry: &String| {
            let (word, position) = match (entry.strip_prefix('^'), entry.strip_suffix('$')) {
                (Some(word), _) => (word, Position::Start),
                (_, Some(word)) => (word, Position::End),
                _ => (entry.as_str(), Position::Anywhere),
            };
            if word.is_empty() || !word.chars().all(|letter| letter.is_ascii_alphanumeric()) {
                let help = "write it like \"Id\", or \"^Id\" or \"Id$\" for the start or the end of a name";
                bail!(Problem::new(format!("`{entry}` in `acronyms` is not a word")).help(help));
            }
            Ok(Acronym { word: word.to_owned(), position })
        };
        entries.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    pub fn entries(&self) -> Vec<String> {
        self.0.iter().map(Acronym::to_string).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    /// Learns from a name that protoc-gen-go gave, and the same letters as the project has them.
    pub fn learn(&mut self, given: &str, kept: &str) {
        let words = words(given);
        let mut start = 0;
        for (index, word) in words.iter().enumerate() {
            let position = match index {
                _ if index + 1 == words.len() => Position::End,
                0 => Position::Start,
                _ => Position::Anywhere,
            };
            if kept.get(start..start + word.len()) != Some(word) {
                self.0.insert(Acronym { word: (*word).to_owned(), position });
            }
            start += word.len();
        }
    }

    /// `None` if the name stays as it is.
    pub fn applied_to(&self, name: &str) -> Option<String> {
        if !self.0.iter().any(|acronym| name.contains(&acronym.word)) {
            return None;
        }
        let words = words(name);
        let spelled = words.iter().enumerate().map(|(index, word)| {
            let applies = |acronym: &Acronym| match acronym.position {
                _ if acronym.word != *word => false,
                Position::Start => index == 0,
                Position::End => index + 1 == words.len(),
                Position::Anywhere => true,
            };
            if self.0.iter().any(applies) { word.to_ascii_uppercase() } else { (*word).to_owned() }
        });
        Some(spelled.collect::<String>()).filter(|spelled| spelled != name)
    }
}

/// `name`, cut in front of each capital and underscore.
fn words(name: &str) -> Vec<&str> {
    let cuts =
        name.match_indices(|letter: char| letter.is_ascii_uppercase() || letter == '_').map(|(at, _)| at);
    let bounds: Vec<usize> = [0].into_iter().chain(cuts.filter(|at| *at > 0)).chain([name.len()]).collect();
    bounds.array_windows().filter_map(|&[start, end]| name.get(start..end)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_put_in_capitals_only_where_it_was_seen_so() {
        let mut acronyms = Acronyms::default();
        acronyms.learn("ContainerId", "ContainerID");
        acronyms.learn("OsVersion", "OSVersion");
        assert_eq!(acronyms.entries(), ["Id$", "^Os"]);
        let names = ["GetExecId", "IdMap", "OsFeatures", "GetOsFeatures", "Idle"];
        let spelled = names.map(|name| acronyms.applied_to(name).unwrap_or(name.to_owned()));
        assert_eq!(spelled, ["GetExecID", "IdMap", "OSFeatures", "GetOsFeatures", "Idle"]);
    }
}
