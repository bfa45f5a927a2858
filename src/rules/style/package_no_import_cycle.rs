use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Minimal;
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "package-no-import-cycle",
    Categories::since_v2(&[Minimal]),
    check,
    "Packages import each other.",
    "Go refuses a cycle between packages, even if there is none between files. Move what both need into a
third package.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let graph = scope.schema.package_graph(scope.files());
    let mut findings = Vec::new();
    for (file, import) in scope.imports() {
        let Some(imported) = scope.schema.file_of(import) else { continue };
        let Some(way_back) = graph.way_back(&file.package, &imported.package) else { continue };
        let fact = format!("closes a cycle of packages: {} -> {}", file.package, way_back.join(" -> "));
        let finding = super::about_import(file, import, &fact).label("Go cannot compile this");
        findings.push(finding.help("move what both need into a third package"));
    }
    findings
}
