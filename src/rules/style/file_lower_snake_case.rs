use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::paths;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "file-lower-snake-case",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "A file's name is not in lower_snake_case.",
    "Generators name files, modules and classes after it. Write `line_item.proto`, not `LineItem.proto`
or `line-item.proto`.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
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
