use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::base::source::Source;
use crate::generate::{Orphan, Plan};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "orphan-generated",
    severity: Severity::Error,
    summary: "A generated file is still there, though its source or its service is gone.",
    text: r#"## Why

The program keeps compiling against a contract that no schema has. After a rename, the old file and
the new one declare the same names, and the package does not build.

A file is an orphan only on evidence:

- its source is in the base commit and not in the work tree;
- a pattern in a target's `files` would take its source, and the target would write it just there;
- the file that a target writes now holds its messages, after a rename or a new `go_package`;
- its source has lost the services, the HTTP rules or the messages that its plugin writes code for.

A file whose source was never here is `unmanaged-generated`.

## Example

`cart.proto` was renamed to `basket.proto`, and `cart.pb.go` is still there.

## Cure

Run `protowarden generate`, which deletes it if a recipe is proven to have made it. If it may hold more
than that, delete it yourself, or pass `--force`.
"#,
    check: Check::Generated(check),
};

fn check(plan: &Plan) -> Vec<Finding> {
    let finding = |Orphan { path, reason, .. }: &Orphan| {
        let message = format!("{} is left over: {reason}", paths::shown(path));
        Finding::new(Subject::File(path.clone()), Source::new(path, String::new()).at(0..0), message)
            .help("run `protowarden generate`, which deletes it if a recipe made it; else delete it yourself")
    };
    plan.orphans.iter().map(finding).collect()
}
