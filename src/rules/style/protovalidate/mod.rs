//! The rule that protovalidate's options are valid.

mod expressions;
mod fields;
mod oneofs;
mod site;
mod values;

use rayon::prelude::*;

use self::site::Site;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Standard;
use crate::rules::{Categories, Rule};
use crate::schema::validation::{PROTOVALIDATE_FIELD, PROTOVALIDATE_MESSAGE};
use crate::schema::{NamedFile, ProtoFile, Schema};

const PREDEFINED: &str = "[buf.validate.predefined]";

pub static RULE: Rule = rule(
    "protovalidate",
    Categories::since_v1(&[Standard]),
    check,
    "A `buf.validate` option is not valid, or cannot do what it says.",
    "Such a rule fails when a message is first validated, refuses every value, or has no effect. These are
found, with no need for `validate.proto` on disk:

- rules for another type than the field's;
- bounds, sizes or texts that no value meets, and an `example` that breaks its own rules;
- a pattern or a CEL expression that does not parse, and a CEL `id` that is malformed or repeated;
- a duration or a timestamp that is none, also as the constant of CEL's `duration` or `timestamp`, and a bad pattern for `matches`;
- a comparison with `nan`;
- a message's `oneof` rule with no field, with an unknown one, or with one that such a rule already has;
- `required` and `ignore` where they mean nothing, and rules that `const`, `len` or `ignore` make needless.

Unlike buf, it does not check the names and types in a CEL expression, nor an `example` against CEL, a
predefined rule or a format such as `email`.

```diff
-string name = 1 [(buf.validate.field).int32.gt = 0];
+string name = 1 [(buf.validate.field).string.min_len = 1];
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let with_options = scope.named_files.par_iter().filter(|it| !it.file.custom_options.is_empty());
    with_options.flat_map_iter(|NamedFile { file, .. }| in_file(scope.schema, file)).collect()
}

fn in_file(schema: &Schema, file: &ProtoFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for message in &file.messages {
        for rules in file.meaning(&message.options).messages(PROTOVALIDATE_MESSAGE) {
            let site = Site::of_message(file, message).inside(PROTOVALIDATE_MESSAGE);
            findings.extend(expressions::faults(&site, rules));
            findings.extend(oneofs::faults(&site, message, rules));
        }
    }
    for (owner, field) in file.fields() {
        let (options, site) = (file.meaning(&field.options), Site::of_field(file, field));
        for rules in options.messages(PREDEFINED) {
            findings.extend(expressions::faults(&site.inside(PREDEFINED), rules));
        }
        for rules in options.messages(PROTOVALIDATE_FIELD) {
            let checked = fields::Checked::field(schema, file, owner, field);
            findings.extend(checked.faults(&site.inside(PROTOVALIDATE_FIELD), rules));
        }
    }
    findings
}
