use super::rule;
use crate::base::finding::{Finding, Subject};
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;
use crate::schema::{ProtoFile, Syntax};

pub static RULE: Rule = rule(
    "file-same-syntax",
    Categories::of(&[File, Package, Csr]),
    check,
    "A file changed between proto2, proto3 and editions.",
    r#"The syntax decides presence, defaults and how enums behave in generated code. Keep it, and use the
new one in new files.

```diff
-syntax = "proto2";
+syntax = "proto3";
```
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in history.files.iter().filter(|(old, new)| family(old) != family(new)) {
        let message = format!("the syntax changed from {} to {}", family(old), family(new));
        let location = new.at(&new.syntax_statement.clone().unwrap_or_default());
        let finding = Finding::new(Subject::File(new.path().to_owned()), location, message);
        findings.push(finding.label("generated code may change").help("restore the syntax"));
    }
    findings
}

fn family(file: &ProtoFile) -> &'static str {
    match file.syntax {
        Syntax::Proto2 => "proto2",
        Syntax::Proto3 => "proto3",
        Syntax::Editions(_) => "editions",
    }
}
