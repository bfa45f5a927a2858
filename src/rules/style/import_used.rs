use rustc_hash::FxHashSet;

use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::fix::Fix;
use crate::base::source::{Source, Span};
use crate::rules::Category::Basic;
use crate::rules::{Categories, Rule};
use crate::schema::{Home, Import, ProtoFile, Schema, Setting, TypeRef, well_known};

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
    // A misspelled name may be meant for any import.
    let files = scope.files().filter(|file| !names_in(file).any(TypeRef::is_undefined));
    files.flat_map(|file| unused_in(scope.schema, file)).collect()
}

fn unused_in(schema: &Schema, file: &ProtoFile) -> Vec<Finding> {
    let used: FxHashSet<usize> = names_in(file).flat_map(|name| &name.imports).copied().collect();
    let unplaced: Vec<&TypeRef> = names_in(file).filter(|name| is_in_unknown_file(name)).collect();
    let (mut findings, mut removed) = (Vec::new(), 0);
    for (index, import) in file.imports.iter().enumerate() {
        if import.is_public || used.contains(&index) || defines_standard_options(file, import) {
            continue;
        }
        let finding = super::about_import(file, import, "is not used")
            .label("nothing here names what it defines")
            .help("remove it");
        let is_at_hand = schema.file_of(import).is_some() && !import.is_guessed;
        if is_at_hand || well_known::is_file(&import.name) || unplaced.is_empty() {
            removed += 1;
            let span = text_to_remove(&file.source, &import.statement, removed == file.imports.len());
            findings.push(finding.with_fix(Fix::Replace { location: file.at(&span), text: String::new() }));
        } else if unplaced.iter().all(|name| is_placed_by_folder(name)) {
            // Judging by folder names is a guess, so it gets no fix.
            findings.push(finding);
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

/// The statement's line, unless something else stands there. The last import of all takes a blank line too.
fn text_to_remove(source: &Source, statement: &Span, is_last_of_all: bool) -> Span {
    let rest = source.after(statement.end);
    if !source.starts_line(statement.start) || !rest.trim().is_empty() {
        let blanks = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        return statement.start..statement.end + blanks;
    }
    let lines = source.lines_around(statement);
    let next_line = source.after(lines.end);
    let blank_line = if is_last_of_all && next_line.trim().is_empty() { next_line.len() } else { 0 };
    lines.start..lines.end + blank_line
}
