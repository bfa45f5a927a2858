//! The rules that each keep one option of a file as it was.

use super::{BREAKS_CODE, rule};
use crate::base::finding::{Finding, Subject};
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

/// `$usual` is the option's value in a file that does not set it.
macro_rules! same_option {
    ($id:literal, $option:literal = $usual:literal, $decides:literal) => {
        rule(
            $id,
            Categories::of(&[File, Package]),
            |history| changes(history, $option, $usual),
            concat!("A file's `", $option, "` changed."),
            concat!("It decides ", $decides, ". Restore it.\n"),
        )
    };
}

pub static RULES: &[Rule] = &[
    same_option!("file-same-cc-enable-arenas", "cc_enable_arenas" = "true", "how C++ allocates its messages"),
    same_option!(
        "file-same-cc-generic-services",
        "cc_generic_services" = "false",
        "whether C++ gets generic service classes"
    ),
    same_option!("file-same-csharp-namespace", "csharp_namespace" = "", "the namespace of its C# code"),
    same_option!("file-same-go-package", "go_package" = "", "the import path and the name of its Go package"),
    same_option!(
        "file-same-java-generic-services",
        "java_generic_services" = "false",
        "whether Java gets generic service classes"
    ),
    same_option!(
        "file-same-java-multiple-files",
        "java_multiple_files" = "false",
        "whether its Java classes are nested in one outer class"
    ),
    same_option!(
        "file-same-java-outer-classname",
        "java_outer_classname" = "",
        "the name of its outer Java class"
    ),
    same_option!("file-same-java-package", "java_package" = "", "the package of its Java code"),
    same_option!(
        "file-same-objc-class-prefix",
        "objc_class_prefix" = "",
        "the prefix of its Objective-C classes"
    ),
    same_option!(
        "file-same-optimize-for",
        "optimize_for" = "SPEED",
        "which runtime and which methods its C++ and Java code has"
    ),
    same_option!("file-same-php-class-prefix", "php_class_prefix" = "", "the prefix of its PHP classes"),
    same_option!(
        "file-same-php-metadata-namespace",
        "php_metadata_namespace" = "",
        "the namespace of its PHP metadata classes"
    ),
    same_option!("file-same-php-namespace", "php_namespace" = "", "the namespace of its PHP classes"),
    same_option!(
        "file-same-py-generic-services",
        "py_generic_services" = "false",
        "whether Python gets generic service classes"
    ),
    same_option!("file-same-ruby-package", "ruby_package" = "", "the module of its Ruby classes"),
    same_option!("file-same-swift-prefix", "swift_prefix" = "", "the prefix of its Swift types"),
];

fn changes(history: &History<'_>, option: &str, usual: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.files {
        let [before, after] = [old, new].map(|file| file.options.plain(option).unwrap_or(usual));
        if before == after {
            continue;
        }
        let location = new.options.get(option).map_or_else(|| new.at_package(), |it| new.at(&it.statement));
        let message = format!("`{option}` changed from {before:?} to {after:?}");
        let finding = Finding::new(Subject::File(new.path().to_owned()), location, message);
        findings.push(finding.label(BREAKS_CODE).help("restore the option"));
    }
    findings
}
