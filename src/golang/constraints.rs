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

/// Whether a plain `go build` compiles the file.
pub fn builds_by_default(source: &Source) -> bool {
    builds(source, false)
}

/// Whether `go build` compiles the file, with the project's own tags or without.
pub fn can_build(source: &Source) -> bool {
    builds(source, false) || builds(source, true)
}

fn builds(source: &Source, with_own_tags: bool) -> bool {
    let is_platform = |tag: &str| SYSTEMS.contains(&tag) || PROCESSORS.contains(&tag);
    let holds = |tag: &str| {
        HOLDING.contains(&tag)
            || tag.starts_with("go1.")
            || (with_own_tags && !is_platform(tag) && tag != "ignore")
    };

    let parts: Vec<&str> =
        source.path.file_stem().unwrap_or_default().trim_end_matches("_test").split('_').skip(1).collect();
    let name_allows = parts.iter().rev().take(2).take_while(|part| is_platform(part)).all(|part| holds(part));

    let header: Vec<&str> = source.text.lines().take_while(|line| !line.starts_with("package ")).collect();
    let text_allows = match header.iter().find_map(|line| line.strip_prefix("//go:build ")) {
        Some(expression) => {
            let spaced = ["(", ")", "!", "&&", "||"]
                .iter()
                .fold(expression.to_owned(), |text, sign| text.replace(sign, &format!(" {sign} ")));
            evaluate(&mut spaced.split_whitespace().take(limits::GO_DEPTH), &holds)
        }
        // The old form: lines are all required, blanks mean "or", and commas "and".
        None => header.iter().filter_map(|line| line.strip_prefix("// +build ")).all(|line| {
            let term = |term: &str| holds(term.trim_start_matches('!')) != term.starts_with('!');
            line.split_whitespace().any(|choice| choice.split(',').all(term))
        }),
    };
    name_allows && text_allows
}

/// Reads up to the `)` that closes this level.
fn evaluate<'a>(words: &mut impl Iterator<Item = &'a str>, holds: &impl Fn(&str) -> bool) -> bool {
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
            (builds_by_default(&source), can_build(&source))
        };
        assert_eq!(verdict("a_linux_amd64.go", ""), (true, true));
        assert_eq!(verdict("windows.go", ""), (true, true));
        assert_eq!(verdict("a_windows_amd64.go", ""), (false, false));
        assert_eq!(verdict("a.go", "//go:build ignore"), (false, false));
        assert_eq!(verdict("a.go", "//go:build e2e && !(windows||js)"), (false, true));
        assert_eq!(verdict("a.go", "//go:build windows && arm || go1.21"), (true, true));
        assert_eq!(verdict("a.go", "// +build darwin linux,!amd64"), (false, false));
    }
}
