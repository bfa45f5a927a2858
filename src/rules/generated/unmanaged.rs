use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::base::source::Source;
use crate::generate::{Plan, UncheckedPlugin};
use crate::rules::{Check, Rule};
use crate::targets::Unmanaged;

pub static RULE: Rule = Rule {
    id: "unmanaged-generated",
    severity: Severity::Warning,
    summary: "A generated file cannot be reproduced from this checkout, so it is left alone.",
    text: r#"## Why

protowarden replaces a file only when a recipe is proven to have made it. Any other is still compared
with its schema, but an edit to it, or a change that does not show in it, passes. The usual causes:

- its source, or one of the source's imports, is in another repository;
- it was written by a plugin that no `go.mod` gives, or by a go-to-protobuf that cannot run here;
- a script changes it after the plugin;
- a `[[generate]]` target names its source, and does not write it.

The rule also names a plugin of `buf.gen.yaml` that cannot run here, and a `.proto` file that gets no code
though its `go_package` lies in the module.

## Example

`health.pb.go` says `// source: grpc/health/v1/health.proto`, and the checkout has no such file.

## Cure

Run `protowarden init`, which writes a commented `[[generate]]` target for the file, and complete it.
State a script's step under `[[after]]`. If the plugin's own code will do, run `protowarden generate --force`. If something else is meant to
regenerate the file, list it under `exclude`.
"#,
    check: Check::Generated(check),
};

fn check(plan: &Plan) -> Vec<Finding> {
    let finding = |Unmanaged { path, reason }: &Unmanaged| {
        let shown = paths::shown(path);
        Finding::new(
            Subject::File(path.clone()),
            Source::new(path, String::new()).at(0..0),
            format!("{shown} is left alone: {reason}"),
        )
        .help("in protowarden.toml, give it a `[[generate]]` target or an `[[after]]` step, or list it under `exclude`")
    };
    let of_plugin = |UncheckedPlugin { name, out, reason, cure }: &UncheckedPlugin| {
        let message = format!("the files of `{name}` in {} are not checked: {reason}", paths::shown(out));
        Finding::new(Subject::Named(name.clone()), Source::new(out, String::new()).at(0..0), message)
            .help(cure)
    };
    plan.left_alone.iter().map(finding).chain(plan.unchecked_plugins.iter().map(of_plugin)).collect()
}
