use rustc_hash::FxHashSet;

use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::fix::Fix;
use crate::base::source::Span;
use crate::rules::Category::Basic;
use crate::rules::{Categories, Rule};
use crate::schema::{Home, Import, ProtoFile, Setting, TypeRef, well_known};

pub static RULE: Rule = rule(
    "import-used",
    Categories::since_v1(&[Basic]),
    check,
    "An import is not used.",
    r#"It is compiled and linked for nothing. `--fix` removes it. An import of a file that is not in the
checkout counts as used if it may define a type or an option that the file names.

```diff
-import "google/protobuf/empty.proto";
```
"#,
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in scope.files() {
        let used: FxHashSet<usize> = names_in(file).flat_map(|name| &name.imports).copied().collect();
        for (index, import) in file.imports.iter().enumerate() {
            if import.is_public || used.contains(&index) || defines_standard_options(file, import) {
                continue;
            }
            let is_known = well_known::is_file(&import.name)
                || (scope.schema.file_of(import).is_some() && !import.is_guessed);
            let mut unplaced = names_in(file).filter(|name| is_in_unknown_file(name)).peekable();
            let is_certain = is_known || unplaced.peek().is_none();
            if !is_certain && !unplaced.all(is_placed_by_folder) {
                continue;
            }
            let finding = super::about_import(file, import, "is not used")
                .label("nothing here names what it defines")
                .help("remove it");
            findings.push(if is_certain {
                finding.with_fix(removal(file, &import.statement))
            } else {
                finding
            });
        }
    }
    findings
}

fn names_in(file: &ProtoFile) -> impl Iterator<Item = &TypeRef> {
    file.types().filter(|ty| !ty.is_scalar()).chain(&file.option_names)
}

/// To buf, setting any option uses the file that declares the options.
fn defines_standard_options(file: &ProtoFile, import: &Import) -> bool {
    let is_option = |setting: &Setting| !matches!(setting.name.as_str(), "default" | "json_name");
    let declared = file.all_declarations().map(|declared| declared.options);
    import.name == well_known::DESCRIPTOR_FILE
        && declared.chain([&file.options]).flat_map(|options| &options.0).any(is_option)
}

fn is_in_unknown_file(name: &TypeRef) -> bool {
    matches!(&name.home, Home::Absent(files) if !files.iter().any(|file| well_known::is_file(file)))
}

/// Whether an absent import lies in the folder that the name's package spells.
fn is_placed_by_folder(name: &TypeRef) -> bool {
    name.written.contains('.')
        && matches!(&name.home, Home::Absent(files) if files.iter().any(|file| file.contains('/')))
}

/// Its line goes with it, unless something else stands there.
fn removal(file: &ProtoFile, statement: &Span) -> Fix {
    let source = &file.source;
    let rest = source.after(statement.end);
    let span = if source.starts_line(statement.start) && rest.trim().is_empty() {
        source.lines_around(statement)
    } else {
        let blanks = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        statement.start..statement.end + blanks
    };
    Fix::Replace { location: file.at(&span), text: String::new() }
}
