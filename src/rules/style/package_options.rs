//! The rules that each want the files of a package to agree on one option.

use super::agreement::{disagreeing, package};
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, PackageAffinity};
use crate::rules::{Categories, Rule};
use crate::schema::NamedFile;

macro_rules! same_option {
    ($id:literal, $option:literal, $decides:literal) => {
        rule(
            $id,
            Categories::of(&[Basic]).in_v1beta1(&[PackageAffinity]),
            |scope| differing(scope, $option),
            concat!("The files of one package differ in `", $option, "`."),
            concat!(
                "One package should have one ",
                $decides,
                ". Set the same value in each file, or in none.\n"
            ),
        )
    };
}

pub static RULES: &[Rule] = &[
    same_option!("package-same-csharp-namespace", "csharp_namespace", "C# namespace"),
    same_option!("package-same-go-package", "go_package", "Go package"),
    same_option!("package-same-java-multiple-files", "java_multiple_files", "layout of Java classes"),
    same_option!("package-same-java-package", "java_package", "Java package"),
    same_option!("package-same-php-namespace", "php_namespace", "PHP namespace"),
    same_option!("package-same-ruby-package", "ruby_package", "Ruby module"),
    same_option!("package-same-swift-prefix", "swift_prefix", "Swift prefix"),
];

fn differing(scope: &Scope<'_>, option: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (NamedFile { file, name }, values) in
        disagreeing(scope, package, &|it| it.file.options.plain(option).unwrap_or_default())
    {
        let message = format!("the files of package `{}` differ in `{option}`: {values}", file.package);
        let finding = match file.options.get(option) {
            Some(setting) => Finding::new(&file.package, file.at(&setting.statement), message)
                .label("not what the others say"),
            None => super::about_file(file, format!("{message}, as in {name}")),
        };
        findings.push(finding.help(format!("give each file of the package the same `{option}`")));
    }
    findings
}
