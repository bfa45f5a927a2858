use super::Generation;
use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::base::source::Source;
use crate::rules::{Check, Rule};
use crate::targets::Unmanaged;

pub static RULE: Rule = Rule {
    id: "unmanaged-generated",
    severity: Severity::Warning,
    summary: "A generated file cannot be reproduced from this checkout, so it is left alone.",
    text: r#"## Why

Without configuration, protowarden regenerates a file only when its header says how. Any other file
is neither checked nor overwritten, and may be stale. The usual causes:

- its source, or one of the source's imports, is in another repository;
- it was written by gogo, go-to-protobuf, another plugin, or a version that was never published;
- buf's managed mode changed its options, or another tool renamed its fields or changed their tags.

## Example

`health.pb.go` says `// source: grpc/health/v1/health.proto`, and the checkout has no such file.

## Cure

Run `protowarden init`, then add a `[[generate]]` target with the right sources and plugin. If
something else is meant to regenerate the file, list it under `exclude`.
"#,
    check: Check::Generated(check),
};

fn check(generation: &Generation<'_>) -> Vec<Finding> {
    let finding = |Unmanaged { path, reason }: &Unmanaged| {
        let shown = paths::shown(path);
        Finding::new(
            Subject::File(path.clone()),
            Source::new(path, String::new()).at(0..0),
            format!("{shown} is left alone: {reason}"),
        )
        .help("in protowarden.toml, give it a `[[generate]]` target or list it under `exclude`")
    };
    generation.targets.unmanaged.iter().map(finding).collect()
}
