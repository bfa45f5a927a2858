use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::base::source::Source;
use crate::generate::{Clash, Plan};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "registered-twice",
    severity: Severity::Warning,
    summary: "Two generated files of one Go module register the same name.",
    text: r#"## Why

The code of protoc-gen-go registers its schema under the name that the compiler saw, and each declaration
under its full name. A program that links two files with one such name panics before `main`.

The rule compares the files of a module that have the same file name. It does not work out whether a program
imports both.

## Example

`api/v1/api.proto` and `api/v2/api.proto` are each compiled from their own folder, so both are `api.proto`.

## Cure

Compile them from a folder above both: give their target that `root`, or rename one of them. If they declare
the same full name, give one another `package`. Where no program will ever have both, allow the rule.
"#,
    check: Check::Generated(check),
};

fn check(plan: &Plan) -> Vec<Finding> {
    let finding = |Clash { path, other, name }: &Clash| {
        let message = format!(
            "{} registers `{}`, as {} does, so a program with both panics at start",
            paths::shown(path),
            name.escape_debug(),
            paths::shown(other)
        );
        Finding::new(Subject::File(path.clone()), Source::new(path, String::new()).at(0..0), message)
            .help("compile the two schemas from a folder above both, and give each a `package` of its own")
    };
    plan.clashes.iter().map(finding).collect()
}
