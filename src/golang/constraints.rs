//! Build constraints: which builds compile a file, and a build that does.

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::base::limits;
use crate::base::source::Source;

const HOLDING: [&str; 5] = ["linux", "amd64", "unix", "gc", "cgo"];
const SYSTEMS: [&str; 18] = [
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "hurd",
    "illumos",
    "ios",
    "js",
    "linux",
    "nacl",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
    "zos",
];
const PROCESSORS: [&str; 14] = [
    "386", "amd64", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le",
    "riscv64", "s390x", "wasm",
];

/// The `go1.N` tags hold up to this N.
const NEWEST_GO: u32 = 26;

/// Each further tag in a constraint doubles the settings to try.
const MOST_TAGS: usize = 10;

/// Which builds compile a file, from the most usual to none. It is judged for linux/amd64, so that every
/// machine gives the same answer.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Build {
    /// A plain `go build`.
    Default,
    /// One with the project's own tags.
    Tagged,
    /// One for another platform.
    Elsewhere,
    /// It has the tag `ignore`.
    Never,
}

impl Build {
    pub fn of(source: &Source) -> Self {
        let header: Vec<&str> = header_of(source);
        let by_default = |tag: &str| HOLDING.contains(&tag) || is_past_release(tag);
        let suits_name = platform_in_name(source).into_iter().all(by_default);
        if suits_name && allows(&header, &by_default) {
            Self::Default
        } else if suits_name && allows(&header, &|tag| by_default(tag) || is_own(tag)) {
            Self::Tagged
        } else if tags_in(&header).any(|tag| tag == "ignore") {
            Self::Never
        } else {
            Self::Elsewhere
        }
    }
}

/// What `go` is told about a build.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct BuildSetting {
    /// `GOOS`.
    pub system: String,
    /// `GOARCH`.
    pub processor: String,
    pub has_cgo: bool,
    pub tags: BTreeSet<String>,
}

impl BuildSetting {
    /// The setting nearest to this one under which Go compiles `source`.
    pub fn adapted_to(&self, source: &Source) -> Option<Self> {
        let (header, in_name): (Vec<&str>, Vec<&str>) = (header_of(source), platform_in_name(source));
        let mentioned: BTreeSet<&str> = tags_in(&header).chain(in_name.iter().copied()).collect();
        let own: Vec<&str> = mentioned.iter().copied().filter(|tag| is_own(tag)).take(MOST_TAGS).collect();
        let compiles = |setting: &Self| {
            in_name.iter().all(|tag| setting.holds(tag)) && allows(&header, &|tag| setting.holds(tag))
        };
        // Each bit of `flips` turns one tag the other way.
        let with_flipped = |platform: &Self, flips: usize| {
            let flipped = own.iter().enumerate().filter(|(bit, _)| flips >> bit & 1 == 1);
            let flipped: BTreeSet<String> = flipped.map(|(_, tag)| (*tag).to_owned()).collect();
            Self { tags: &platform.tags ^ &flipped, ..platform.clone() }
        };
        self.platforms(&mentioned).iter().find_map(|platform| {
            (0..1 << own.len()).map(|flips| with_flipped(platform, flips)).find(compiles)
        })
    }

    /// This platform, then those that a constraint mentions, then common ones for a constraint such as `!linux`.
    fn platforms(&self, mentioned: &BTreeSet<&str>) -> Vec<Self> {
        let systems = SYSTEMS.into_iter().filter(|system| mentioned.contains(system));
        let mut platforms: Vec<Self> = vec![self.clone()];
        for system in [self.system.as_str()].into_iter().chain(systems).chain(["linux", "darwin", "windows"])
        {
            let usual: &str = match system {
                "js" | "wasip1" => "wasm",
                "aix" => "ppc64",
                _ => &self.processor,
            };
            let processors = PROCESSORS.into_iter().filter(|processor| mentioned.contains(processor));
            platforms.extend([usual].into_iter().chain(processors).chain(["amd64", "arm64"]).map(
                |processor| Self {
                    system: system.to_owned(),
                    processor: processor.to_owned(),
                    has_cgo: false,
                    tags: self.tags.clone(),
                },
            ));
        }
        platforms
    }

    fn holds(&self, tag: &str) -> bool {
        match tag {
            "gc" => true,
            "cgo" => self.has_cgo,
            "unix" => !["js", "plan9", "wasip1", "windows"].contains(&self.system.as_str()),
            _ => {
                tag == self.system || tag == self.processor || self.tags.contains(tag) || is_past_release(tag)
            }
        }
    }
}

pub fn is_test(path: &Utf8Path) -> bool {
    path.as_str().ends_with("_test.go")
}

fn header_of(source: &Source) -> Vec<&str> {
    source.text.lines().map(str::trim).take_while(|line| !line.starts_with("package ")).collect()
}

fn tags_in<'a>(header: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let constraints =
        header.iter().filter_map(|line| line.strip_prefix("//go:build ").or(line.strip_prefix("// +build ")));
    constraints.flat_map(|line| line.split([' ', ',', '(', ')', '!', '&', '|'])).filter(|tag| !tag.is_empty())
}

fn is_past_release(tag: &str) -> bool {
    tag.strip_prefix("go1.")
        .and_then(|minor| minor.parse::<u32>().ok())
        .is_some_and(|minor| minor <= NEWEST_GO)
}

/// Whether only `-tags` sets it.
fn is_own(tag: &str) -> bool {
    let is_from_go = SYSTEMS.contains(&tag) || PROCESSORS.contains(&tag) || HOLDING.contains(&tag);
    !is_from_go && !tag.starts_with("go1.") && tag != "ignore"
}

/// Whether `go build` compiles the file, with the project's own tags or without.
pub fn can_build(source: &Source) -> bool {
    Build::of(source) <= Build::Tagged
}

/// Go reads a trailing `_GOOS`, `_GOARCH` or `_GOOS_GOARCH`, in the name up to its first dot.
fn platform_in_name(source: &Source) -> Vec<&str> {
    let stem = source.path.file_name().and_then(|name| name.split('.').next()).unwrap_or_default();
    let parts: Vec<&str> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
    match parts[..] {
        [.., system, processor] if SYSTEMS.contains(&system) && PROCESSORS.contains(&processor) => {
            vec![system, processor]
        }
        [.., last] if SYSTEMS.contains(&last) || PROCESSORS.contains(&last) => vec![last],
        _ => Vec::new(),
    }
}

fn allows(header: &[&str], holds: &dyn Fn(&str) -> bool) -> bool {
    if let Some(expression) = header.iter().find_map(|line| line.strip_prefix("//go:build ")) {
        let signs = ["(", ")", "!", "&&", "||"];
        let spaced =
            signs.iter().fold(expression.to_owned(), |text, sign| text.replace(sign, &format!(" {sign} ")));
        return evaluate(&mut spaced.split_whitespace().take(limits::GO_DEPTH), holds);
    }
    // The old form: lines are all required, blanks mean "or", and commas "and".
    header.iter().filter_map(|line| line.strip_prefix("// +build ")).all(|line| {
        let term = |term: &str| holds(term.trim_start_matches('!')) != term.starts_with('!');
        line.split_whitespace().any(|choice| choice.split(',').all(term))
    })
}

/// Reads up to the `)` that closes this level.
fn evaluate<'a>(words: &mut impl Iterator<Item = &'a str>, holds: &dyn Fn(&str) -> bool) -> bool {
    let (mut any, mut all, mut is_negated) = (false, true, false);
    while let Some(word) = words.next() {
        match word {
            ")" => break,
            "&&" => {}
            "||" => (any, all) = (any || all, true),
            "!" => is_negated = !is_negated,
            _ => {
                let value = if word == "(" { evaluate(words, holds) } else { holds(word) };
                all &= value != std::mem::take(&mut is_negated);
            }
        }
    }
    any || all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_expressions_decide() {
        let verdict = |name: &str, line: &str| {
            let source = Source::new(name, format!("{line}\n\npackage p\n"));
            (Build::of(&source) == Build::Default, can_build(&source))
        };
        assert_eq!(verdict("a_linux_amd64.go", ""), (true, true));
        assert_eq!(verdict("a_js_linux.go", ""), (true, true));
        assert_eq!(verdict("a_windows.pb.go", ""), (false, false));
        assert_eq!(verdict("a.go", "//go:build go1.99"), (false, false));
        assert_eq!(verdict("windows.go", ""), (true, true));
        assert_eq!(verdict("a_windows_amd64.go", ""), (false, false));
        assert_eq!(verdict("a.go", "//go:build ignore"), (false, false));
        assert_eq!(verdict("a.go", "//go:build e2e && !(windows||js)"), (false, true));
        assert_eq!(verdict("a.go", "//go:build windows && arm || go1.21"), (true, true));
        assert_eq!(verdict("a.go", "// +build darwin linux,!amd64"), (false, false));
    }

    #[test]
    fn the_nearest_setting_that_compiles_a_file_is_found() {
        let tags = BTreeSet::from(["fast".to_owned()]);
        let usual = BuildSetting { system: "linux".into(), processor: "amd64".into(), has_cgo: true, tags };
        let setting = |name: &str, line: &str| {
            let found = usual.adapted_to(&Source::new(name, format!("{line}\n\npackage p\n")))?;
            Some(format!("{}/{} {} {:?}", found.system, found.processor, found.has_cgo, found.tags))
        };
        assert_eq!(setting("a.go", "").unwrap(), r#"linux/amd64 true {"fast"}"#);
        assert_eq!(setting("a.go", "//go:build e2e && !fast").unwrap(), r#"linux/amd64 true {"e2e"}"#);
        assert_eq!(setting("a.go", "//go:build !cgo").unwrap(), r#"linux/amd64 false {"fast"}"#);
        assert_eq!(setting("a.go", "//go:build !unix").unwrap(), r#"windows/amd64 false {"fast"}"#);
        assert_eq!(setting("a_js.go", "").unwrap(), r#"js/wasm false {"fast"}"#);
        assert_eq!(setting("a_linux.go", "//go:build windows"), None);
    }
}
