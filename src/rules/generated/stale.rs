use rayon::prelude::*;

use crate::base::change::FileChange;
use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::base::source::{Location, Source};
use crate::generate::{Plan, Stuck, Wrong, first_difference};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "stale-generated",
    severity: Severity::Error,
    summary: "Generated code is missing, or differs from what its schema gives.",
    text: r#"## Why

The program is compiled from the generated code, not from the schema. While the two differ, the
schema promises a contract that the program does not keep.

A file is stale if what it shows of its schema differs from the schema: its embedded descriptor, or the
RPCs, routes and fields that its code handles. That needs no plugin, so it holds whoever made the file.
A `generated.proto` of Kubernetes' go-to-protobuf is compared with its Go structs.

## Example

A field was added to `api.proto`, and `api.pb.go` was not regenerated. The same finding appears
after a hand edit, an unresolved merge conflict, or a new plugin version in `go.mod`, and for a file
that was checked at the base and no longer is. A report shows the first 20 lines of the diff, and `--format json` has
them all.

## Cure

Run `protowarden generate` and commit the result. It replaces a file only with a recipe that is proven
to have made it. For any other, run the project's own generator, or state what that does under
`[[generate]]` or `[[after]]` in `protowarden.toml`. `generate --force` replaces it without a proof.
"#,
    check: Check::Generated(check),
};

fn check(plan: &Plan) -> Vec<Finding> {
    let written = plan.change.files().par_iter().filter(|file| file.new.is_some());
    let written = written.map(|file| match plan.causes.get(&file.path) {
        Some(what) => {
            Finding { message: format!("{} is stale: {what}", paths::shown(&file.path)), ..finding(file) }
        }
        None => finding(file),
    });
    written.chain(plan.stuck.par_iter().map(stuck)).collect()
}

fn stuck(Stuck { path, wrong, reason }: &Stuck) -> Finding {
    let at = |location: Option<Location>, message: String| {
        let top = || Source::new(path, String::new()).at(0..0);
        Finding::new(Subject::File(path.clone()), location.unwrap_or_else(top), message)
    };
    let (shown, own_generator) = (paths::shown(path), "run the project's own generator");
    let or_else = "or state its steps in protowarden.toml";
    match wrong {
        Wrong::UnlikeStruct(what, location) => {
            at(Some(location.clone()), format!("{shown} is stale: {what}"))
                .label("the wire does not carry the struct as it is")
                .help(format!("{reason}: {own_generator}"))
        }
        // With no recipe there is no new file, so the differences stand in for its diff.
        Wrong::Stale(differences) => Finding {
            diff: Some(differences.iter().map(|what| format!("- {what}\n")).collect()),
            ..at(None, format!("{shown} is stale: {}", differences.first().map_or("", String::as_str)))
                .help(format!("{reason}\n{own_generator}, {or_else}"))
        },
        Wrong::Differs(change, Some(what)) => Finding {
            diff: Some(change.diff()),
            ..at(None, format!("{shown} is stale: {what}"))
                .help(format!("{reason}\n{own_generator}, {or_else}"))
        },
        Wrong::Differs(change, None) => finding(change).help(format!(
            "{reason}\n{own_generator}, {or_else}; `protowarden generate --force` replaces the file"
        )),
        Wrong::NoLongerChecked => {
            at(None, format!("{shown} was checked at the base, and now is not: {reason}"))
                .help("undo what changed that, or list the file under `exclude` in protowarden.toml")
        }
    }
}

fn finding(file: &FileChange) -> Finding {
    let (path, diff) = (paths::shown(&file.path), file.diff());
    let old = Source::new(
        &file.path,
        String::from_utf8_lossy(file.old.as_deref().unwrap_or_default()).into_owned(),
    );
    let message = match version_changes(&diff) {
        _ if file.old.is_none() => format!("{path} is missing"),
        _ if old.conflict().is_some() => format!("{path} has an unresolved merge conflict"),
        Some(versions) => format!("{path} differs only in a tool version: {versions}"),
        None => match first_difference(
            &old.text,
            &String::from_utf8_lossy(file.new.as_deref().unwrap_or_default()),
        ) {
            Some(what) => format!("{path} is stale: {what}"),
            None => format!("{path} is not what its schema gives"),
        },
    };
    let same = old.text.bytes().zip(file.new.iter().flatten()).take_while(|(old, new)| old == *new).count();
    let start: usize = old.line_start(old.line_of(same));
    let finding = Finding::new(Subject::File(file.path.clone()), old.at(start..start), message);
    Finding { diff: Some(diff), ..finding.help("run `protowarden generate` and commit the result") }
}

/// `protoc v5.29.3 → v6.33.0`, if the diff changes nothing but such lines of the header.
fn version_changes(diff: &str) -> Option<String> {
    let side = |sign: char| -> Option<Vec<(&str, &str)>> {
        let changed = diff.lines().skip(2).filter_map(|line| line.strip_prefix(sign));
        changed.map(tool_and_version).collect()
    };
    let (old, new) = (side('-')?, side('+')?);
    let changes = old.iter().zip(&new).map(|((tool, old), (_, new))| format!("{tool} {old} → {new}"));
    let is_each_new = old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| old != new);
    (!old.is_empty() && is_each_new).then(|| changes.collect::<Vec<_>>().join(", "))
}

/// From a line such as `// - protoc v5.29.3` or `// @generated by protoc-gen-es v2.2.3`.
fn tool_and_version(line: &str) -> Option<(&str, &str)> {
    let comment = line.strip_prefix("//")?.trim_start_matches([' ', '\t', '-']);
    let mut words = comment.trim_start_matches("@generated by ").split_whitespace();
    Some((words.next().filter(|tool| tool.starts_with("protoc"))?, words.find(|word| *word != "version:")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stale(old: &str, new: &str) -> Finding {
        finding(&FileChange { path: "/a.pb.go".into(), old: Some(old.into()), new: Some(new.into()) })
    }

    #[test]
    fn a_new_tool_version_alone_is_named() {
        let (old, new) =
            ("// \tprotoc        v5.29.3\npackage a\n", "// \tprotoc        v6.33.0\npackage a\n");
        assert_eq!(
            stale(old, new).message,
            "/a.pb.go differs only in a tool version: protoc v5.29.3 → v6.33.0"
        );
        assert_eq!(stale(old, &format!("{new}var b int\n")).message, "/a.pb.go is not what its schema gives");
    }
}
