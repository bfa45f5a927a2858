use crate::base::change::FileChange;
use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::base::source::Source;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "unformatted-schema",
    severity: Severity::Error,
    summary: "With `[lint] format = true`, `check` finds a file that `format` would change.",
    text: r#"## Why

With one layout, a diff shows only what was meant to change. It is the layout of `buf format`.

## Example

```diff
-message Cart{ string id=1; }
+message Cart {
+  string id = 1;
+}
```

## Cure

Run `protowarden format`.
"#,
    check: Check::Format(check),
};

fn check(file: &FileChange) -> Finding {
    let old = Source::new(
        &file.path,
        String::from_utf8_lossy(file.old.as_deref().unwrap_or_default()).into_owned(),
    );
    let same = old.text.bytes().zip(file.new.iter().flatten()).take_while(|(old, new)| old == *new).count();
    let line = old.line_start(old.line_of(same));
    let message = format!("{} is not formatted", paths::shown(&file.path));
    let finding = Finding::new(Subject::File(file.path.clone()), old.at(line..line), message);
    Finding { diff: Some(file.diff()), ..finding.help("run `protowarden format`") }
}
