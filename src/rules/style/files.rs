//! The rules about a file's name and its syntax.

use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::fix::Fix;
use crate::base::paths;
use crate::rules::Category::{Basic, Standard, StyleStandard};
use crate::rules::{Categories, Rule};
use crate::schema::{ProtoFile, Token, tokens};

pub static RULES: &[Rule] = &[
    rule(
        "file-lower-snake-case",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        misspelled,
        "A file's name is not in lower_snake_case.",
        "Generators name files, modules and classes after it. Write `line_item.proto`, not `LineItem.proto`
or `line-item.proto`.
",
    ),
    rule(
        "syntax-specified",
        Categories::since_v1(&[Basic]),
        lacking_syntax,
        "A file does not say its syntax.",
        r#"It is then proto2, which is seldom meant. `--fix` writes that down, which changes nothing else.

```diff
+syntax = "proto2";
```
"#,
    ),
];

fn misspelled(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in scope.files() {
        let stem = file.path().file_stem().unwrap_or_default();
        let expected = Spelling::LowerSnake.spell(stem);
        if expected != stem {
            let message = format!("the name of {} is not in lower_snake_case", paths::shown(file.path()));
            findings.push(super::about_file(file, message).help(format!("rename it to `{expected}.proto`")));
        }
    }
    findings
}

fn lacking_syntax(scope: &Scope<'_>) -> Vec<Finding> {
    let lacking = scope.files().filter(|file| file.syntax_statement.is_none());
    lacking
        .map(|file| {
            super::about_file(file, format!("{} does not say its syntax", paths::shown(file.path())))
                .help("begin it with `syntax = \"proto2\";`, which is what it is now")
                .with_fix(insertion(file))
        })
        .collect()
}

/// Above the first statement and the comment that belongs to it.
fn insertion(file: &ProtoFile) -> Fix {
    let source = &file.source;
    let first = tokens(&source.text).find(|(token, _)| *token != Token::Comment);
    let code = first.map_or(0, |(_, span)| span.start);
    let start = source.comments_above(&file.comments, code).first().map_or(code, |comment| comment.start);
    let newline = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = format!("syntax = \"proto2\";{newline}{newline}");
    Fix::Replace { location: file.at(&(start..start)), text }
}
