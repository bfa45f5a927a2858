//! Build constraints, judged for linux/amd64 so that every machine gives the same answer.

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

/// Which builds compile a file, from the most usual to none.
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
        let header: Vec<&str> =
            source.text.lines().map(str::trim).take_while(|line| !line.starts_with("package ")).collect();
        let by_default = |tag: &str| {
            let release = tag.strip_prefix("go1.").and_then(|minor| minor.parse::<u32>().ok());
            HOLDING.contains(&tag) || release.is_some_and(|minor| minor <= NEWEST_GO)
        };
        let is_own = |tag: &str| {
            !SYSTEMS.contains(&tag)
                && !PROCESSORS.contains(&tag)
                && !tag.starts_with("go1.")
                && tag != "ignore"
        };
        let suits_name = platform_in_name(source).into_iter().all(by_default);
        if suits_name && allows(&header, &by_default) {
            Self::Default
        } else if suits_name && allows(&header, &|tag| by_default(tag) || is_own(tag)) {
            Self::Tagged
        } else if header.iter().any(|line| is_ignore_line(line)) {
            Self::Never
        } else {
            Self::Elsewhere
        }
    }
}

/// Whether `go build` compiles the file, with the project's own tags or without.
pub fn can_build(source: &Source) -> bool {
    Build::of(source) <= Build::Tagged
}

fn is_ignore_line(line: &str) -> bool {
    let constraint = line.strip_prefix("//go:build ").or(line.strip_prefix("// +build "));
    constraint.is_some_and(|constraint| constraint.split([' ', ',', '(', ')']).any(|tag| tag == "ignore"))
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
}
