//! Reads `go.mod` and `go.work`, which share a syntax.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Location, Source, Span};

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct ModuleVersion {
    pub path: String,
    pub version: String,
}

impl fmt::Display for ModuleVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}", self.path, self.version)
    }
}

/// A Go version such as `v1.36.6`, in a form that can be compared.
pub fn semver(version: &str) -> Option<semver::Version> {
    version.strip_prefix('v')?.parse().ok()
}

/// The numbers of a Go release such as `1.23.4`, `1.23` or `1.24rc1`.
pub fn go_release(version: &str) -> [u32; 3] {
    let numbers =
        version.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next().unwrap_or_default();
    let mut parts = numbers.split('.').map(|part| part.parse().unwrap_or(0));
    std::array::from_fn(|_| parts.next().unwrap_or(0))
}

/// Text as a string in a `go.mod`. Every escape that JSON writes is also one of Go's.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Where a module's files come from.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Origin {
    Folder(Utf8PathBuf),
    Published(ModuleVersion),
}

/// As the right side of a `replace`.
impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => formatter.write_str(&quoted(folder.as_str())),
            Self::Published(module) => {
                write!(formatter, "{} {}", quoted(&module.path), quoted(&module.version))
            }
        }
    }
}

#[derive(Debug)]
pub struct Requirement {
    pub module: ModuleVersion,
    pub location: Location,
}

impl Requirement {
    pub fn is_indirect(&self) -> bool {
        let comment = self.location.source.after(self.location.span.end);
        comment.trim_start_matches([' ', '\t', '/']).starts_with("indirect")
    }
}

#[derive(Debug)]
pub struct Replacement {
    pub path: String,
    /// The one version that is replaced, if not all are.
    pub version: Option<String>,
    pub origin: Origin,
}

#[derive(Debug, Default)]
pub struct GoMod {
    pub path: Utf8PathBuf,
    /// Empty in a `go.work`.
    pub module: String,
    /// The version on the `go` line, such as `1.23` or `1.23.4`.
    pub go: Option<String>,
    /// The name on the `toolchain` line, such as `go1.24.1`.
    pub toolchain: Option<String>,
    pub requirements: Vec<Requirement>,
    pub replacements: Vec<Replacement>,
    /// The packages that `go tool` runs.
    pub tools: Vec<String>,
    /// The folders of a `go.work`.
    pub uses: Vec<Utf8PathBuf>,
}

impl GoMod {
    pub fn read(files: &Files, path: &Utf8Path) -> Result<Self> {
        Self::parse(&files.source(path)?)
    }

    /// The `go.mod` that governs `path`.
    pub fn nearest(files: &Files, path: &Utf8Path) -> Option<Utf8PathBuf> {
        path.ancestors().map(|folder| folder.join("go.mod")).find(|file| files.is_file(file))
    }

    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        if let Some(conflict) = source.conflict() {
            bail!(conflict);
        }
        let mut file = Self { path: source.path.clone(), ..Self::default() };
        let (mut block, mut offset): (Option<&str>, usize) = (None, 0);
        for line in source.text.split_inclusive('\n') {
            let indent = line.len() - line.trim_start().len();
            let (words, length) = words(&line[indent..]);
            let span: Span = offset + indent..offset + indent + length;
            offset += line.len();
            match (block, words.as_slice()) {
                (_, [] | [_, "(", ")"]) => {}
                (Some(_), [")"]) => block = None,
                (None, [verb, "("]) => block = Some(verb),
                (Some(verb), arguments) => file.directive(verb, arguments, source.at(span))?,
                (None, [verb, arguments @ ..]) => file.directive(verb, arguments, source.at(span))?,
            }
        }
        Ok(file)
    }

    fn directive(&mut self, verb: &str, arguments: &[&str], location: Location) -> Result<()> {
        let module =
            |path: &str, version: &str| ModuleVersion { path: path.to_owned(), version: version.to_owned() };
        let mut replace = |path: &str, version: Option<&str>, origin: Origin| {
            self.replacements.push(Replacement {
                path: path.to_owned(),
                version: version.map(str::to_owned),
                origin,
            });
        };
        let folder = |folder: &str| paths::join(paths::folder_of(&self.path), folder);
        match (verb, arguments) {
            ("module", [path]) => self.module = (*path).to_owned(),
            ("go", [version]) => self.go = Some((*version).to_owned()),
            ("toolchain", [name]) => self.toolchain = Some((*name).to_owned()),
            ("require", [path, version]) => {
                self.requirements.push(Requirement { module: module(path, version), location })
            }
            ("tool", [package]) => self.tools.push((*package).to_owned()),
            ("use", [member]) => self.uses.push(folder(member)),
            ("replace", [old, "=>", new]) => replace(old, None, Origin::Folder(folder(new))),
            ("replace", [old, only, "=>", new]) => replace(old, Some(only), Origin::Folder(folder(new))),
            ("replace", [old, "=>", new, version]) => {
                replace(old, None, Origin::Published(module(new, version)))
            }
            ("replace", [old, only, "=>", new, version]) => {
                replace(old, Some(only), Origin::Published(module(new, version)))
            }
            ("module" | "require" | "use" | "replace", _) => {
                let message = format!("cannot parse {}: malformed `{verb}`", paths::shown(&self.path));
                bail!(
                    Problem::new(message).at(location).help("correct the line; `go mod edit -fmt` checks it")
                );
            }
            // The rest, and what a later Go adds, moves no file.
            _ => {}
        }
        Ok(())
    }

    pub fn folder(&self) -> &Utf8Path {
        paths::folder_of(&self.path)
    }

    /// The toolchain that `go` switches to here if it is older itself. Before 1.21 there was no switching.
    pub fn wanted_toolchain(&self) -> Option<String> {
        let named = self.toolchain.as_deref().and_then(|name| name.strip_prefix("go"));
        let versions = [self.go.as_deref(), named].into_iter().flatten();
        let newest = versions
            .max_by_key(|version| go_release(version))
            .filter(|version| go_release(version) >= [1, 21, 0])?;
        let is_language_version = newest.split('.').count() == 2 && !newest.contains(char::is_alphabetic);
        Some(format!("go{newest}{}", if is_language_version { ".0" } else { "" }))
    }

    pub fn requirement(&self, module: &str) -> Option<&Requirement> {
        let listed = self.requirements.iter().filter(|required| required.module.path == module);
        listed.max_by_key(|required| semver(&required.module.version))
    }

    /// What `replace` puts in the place of `module`. One for its very version wins.
    pub fn replacement(&self, module: &ModuleVersion) -> Option<&Origin> {
        let applies = |replacement: &&Replacement| {
            replacement.path == module.path
                && replacement.version.as_ref().is_none_or(|only| *only == module.version)
        };
        let replacement =
            self.replacements.iter().filter(applies).max_by_key(|replacement| replacement.version.is_some());
        replacement.map(|replacement| &replacement.origin)
    }

    /// The version of `module` that a build uses, unless a folder replaces it.
    pub fn version_of(&self, module: &str) -> Option<&str> {
        let required = &self.requirement(module)?.module;
        match self.replacement(required) {
            None => Some(&required.version),
            Some(Origin::Published(replacement)) => Some(&replacement.version),
            Some(Origin::Folder(_)) => None,
        }
    }
}

/// The words of a line without their quotes, and the length of the line without its comment.
fn words(line: &str) -> (Vec<&str>, usize) {
    let (mut words, mut rest, mut length) = (Vec::new(), line, 0);
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
            '(' | ')' => rest.split_at(1),
            _ => {
                let word = rest
                    .split(|letter: char| letter.is_whitespace() || "()".contains(letter))
                    .next()
                    .unwrap_or(rest);
                rest.split_at(word.find("//").unwrap_or(word.len()))
            }
        };
        words.push(word);
        (length, rest) = (line.len() - after.len(), after.trim_start());
    }
    (words, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> GoMod {
        GoMod::parse(&Source::new("/repo/go.mod", text.to_owned())).unwrap()
    }

    #[test]
    fn blocks_quotes_and_comments_are_read() {
        let file = parse(
            "\u{feff}module \"a.b/c\"// x\r\nrequire(\r\n\td.e/f v1.2.3 // indirect\r\n)\r\nreplace d.e/f => \"../my f\"\r\n",
        );
        assert_eq!(file.module, "a.b/c");
        let required = file.requirement("d.e/f").unwrap();
        assert_eq!(required.location.source.slice(&required.location.span), "d.e/f v1.2.3");
        assert_eq!(file.replacement(&required.module), Some(&Origin::Folder("/my f".into())));
    }

    #[test]
    fn a_replacement_for_the_required_version_wins() {
        let file = parse(
            "require a.b/c v1.0.0\nreplace a.b/c v1.0.0 => a.b/c v1.0.1\nreplace a.b/c => a.b/c v1.0.2\nreplace a.b/c v0.9.0 => ./old",
        );
        assert_eq!(file.version_of("a.b/c"), Some("v1.0.1"));
    }
}
