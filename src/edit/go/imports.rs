//! A Go file's imports: the name to use for a package, the group where a new one goes, and unused ones.

use std::collections::HashSet;

use super::layout;
use crate::base::fix::TextEdit;
use crate::golang::is_major_version;
use crate::golang::syntax::{ExprKind, GoFile, Import, Node};

struct GoImport {
    alias: Option<String>,
    path: String,
}

/// What to call the package `path` in `file`, which may not import it yet. Empty for a dot import.
pub fn name_of(file: &GoFile, path: &str) -> String {
    import_for(file, path).0
}

/// The name, and the import to add if the file lacks it.
fn import_for(file: &GoFile, path: &str) -> (String, Option<GoImport>) {
    let mut imports = file.imports.iter().filter(|import| import.alias.as_deref() != Some("_"));
    if let Some(import) = imports.find(|import| import.path == path) {
        return (local_name(import).trim_matches('.').to_owned(), None);
    }
    let mut parts = path.rsplit('/');
    let (last, parent) = (parts.next().unwrap_or(path), parts.next().unwrap_or_default());
    let longer: String = [parent, last].concat().chars().filter(char::is_ascii_alphanumeric).collect();
    // Kubernetes' convention for `core/v1` is `corev1`, and for `apps/v1beta1` it is `appsv1beta1`.
    let prerelease = last.split_once("alpha").or(last.split_once("beta"));
    let is_version: bool = is_major_version(prerelease.map_or(last, |(major, _)| major));
    let is_usable = !is_version && last.chars().all(|letter| letter.is_ascii_alphanumeric());
    let numbered = (2usize..).map(|number| format!("{longer}{number}"));
    let mut choices = is_usable.then(|| last.to_owned()).into_iter().chain([longer.clone()]).chain(numbered);
    let is_free = |name: &String| file.imports.iter().all(|import| local_name(import) != name);
    let name: String = choices.find(is_free).unwrap_or_default();
    let alias: Option<String> = (name != last).then(|| name.clone());
    (name, Some(GoImport { alias, path: path.to_owned() }))
}

/// The alias, else the last part of the path, which is a package's name by convention.
pub fn local_name(import: &Import) -> &str {
    import.alias.as_deref().unwrap_or_else(|| import.path.rsplit('/').next().unwrap_or_default())
}

/// Outside the standard library that convention can be broken, so a name that the file never writes may
/// be wrong.
pub fn has_doubtful_name(file: &GoFile, path: &str) -> bool {
    let mut unnamed = file.imports.iter().filter(|import| import.path == path && import.alias.is_none());
    !is_standard(path)
        && unnamed.any(|import| !file.source.text.contains(&format!("{}.", local_name(import))))
}

pub fn additions(file: &GoFile, paths: &[&String]) -> Vec<TextEdit> {
    let lacking: Vec<GoImport> = paths.iter().filter_map(|path| import_for(file, path).1).collect();
    let mut wanted: Vec<&GoImport> = lacking.iter().collect();
    wanted.sort_by_key(|import| (!is_standard(&import.path), &import.path));
    wanted.dedup_by_key(|import| &import.path);
    if wanted.is_empty() {
        return Vec::new();
    }
    let grouped = file.import_declarations.iter().filter(|declaration| declaration.is_grouped);
    let is_listed = |import: &&Import| {
        file.source.starts_line(import.span.start)
            && grouped.clone().any(|declaration| declaration.span.contains(&import.span.start))
    };
    let listed: Vec<&Import> = file.imports.iter().filter(is_listed).collect();
    if listed.is_empty() {
        return vec![new_declaration(file, &wanted)];
    }
    let is_same_group = |above: &&Import, below: &&Import| {
        let between: &str = file.text(&(above.span.end..layout::start_of_comments(file, below.span.start)));
        between.matches('\n').count() <= 1
    };
    let groups: Vec<&[&Import]> = listed.chunk_by(is_same_group).collect();
    let mut edits: Vec<TextEdit> = Vec::new();
    for kind in wanted.chunk_by(|one, other| is_standard(&one.path) == is_standard(&other.path)) {
        let (homeless, housed): (Vec<&GoImport>, Vec<&GoImport>) =
            kind.iter().partition(|import| group_for(&groups, &import.path).is_none());
        edits.extend(
            housed.iter().filter_map(|import| into_group(file, group_for(&groups, &import.path)?, import)),
        );
        edits.extend(new_group(file, &listed, &homeless));
    }
    edits
}

fn is_standard(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| !first.contains('.'))
}

/// The first of the groups whose paths have most in common with `path`.
fn group_for<'g, 'f>(groups: &[&'g [&'f Import]], path: &str) -> Option<&'g [&'f Import]> {
    let likeness = |group: &[&Import]| {
        let kin = group.iter().filter(|import| is_standard(&import.path) == is_standard(path));
        let shared = |import: &&Import| {
            import.path.split('/').zip(path.split('/')).take_while(|(one, other)| one == other).count()
        };
        kin.map(shared).max()
    };
    let rated = groups.iter().rev().filter_map(|group| Some((likeness(group)?, *group)));
    rated.max_by_key(|(likeness, _)| *likeness).map(|(_, group)| group)
}

fn into_group(file: &GoFile, group: &[&Import], import: &GoImport) -> Option<TextEdit> {
    let indent: &str = layout::indent_at(&file.source, group.first()?.span.start);
    let at: usize = match group.iter().find(|other| other.path > import.path) {
        Some(next) => start_of_line(file, next),
        None => file.source.lines_around(&group.last()?.span).end,
    };
    Some(TextEdit::new(at..at, format!("{indent}{}\n", spec(import))))
}

/// The standard library goes first.
fn new_group(file: &GoFile, listed: &[&Import], imports: &[&GoImport]) -> Option<TextEdit> {
    let lines: String = imports.iter().map(|import| format!("\t{}\n", spec(import))).collect();
    Some(if is_standard(&imports.first()?.path) {
        let at: usize = start_of_line(file, listed.first()?);
        TextEdit::new(at..at, lines + "\n")
    } else {
        let at: usize = file.source.lines_around(&listed.last()?.span).end;
        TextEdit::new(at..at, format!("\n{lines}"))
    })
}

fn start_of_line(file: &GoFile, import: &Import) -> usize {
    file.source.line_start(file.source.line_of(layout::start_of_comments(file, import.span.start)))
}

/// For a file with no list of imports. A lone import joins the new list.
fn new_declaration(file: &GoFile, wanted: &[&GoImport]) -> TextEdit {
    let mut specs: Vec<(&str, String)> =
        wanted.iter().map(|import| (import.path.as_str(), spec(import))).collect();
    let last_statement: usize =
        file.import_declarations.last().map_or(file.package_name.end, |last| last.span.end);
    let end: usize = layout::end_of_line(file, last_statement).unwrap_or(last_statement);
    let (span, lead) = match (&file.imports[..], &file.import_declarations[..]) {
        // cgo wants its import alone.
        ([lone], [declaration]) if lone.path != "C" => {
            specs.push((&lone.path, [file.text(&lone.span), file.text(&(last_statement..end))].concat()));
            (declaration.span.start..end, "")
        }
        _ => (end..end, "\n\n"),
    };
    specs.sort_by_key(|(path, _)| (!is_standard(path), *path));
    if let [(_, only)] = &specs[..] {
        return TextEdit::new(span, format!("{lead}import {only}"));
    }
    let groups = specs.chunk_by(|(one, _), (other, _)| is_standard(one) == is_standard(other));
    let groups: Vec<String> =
        groups.map(|group| group.iter().map(|(_, spec)| format!("\t{spec}\n")).collect()).collect();
    TextEdit::new(span, format!("{lead}import (\n{})", groups.join("\n")))
}

fn spec(import: &GoImport) -> String {
    match &import.alias {
        Some(alias) => format!("{alias} \"{}\"", import.path),
        None => format!("\"{}\"", import.path),
    }
}

/// Removes the imports that `before` used and `after` does not.
pub fn removals(before: &GoFile, after: &GoFile) -> Vec<TextEdit> {
    let (was_used, is_used) = (qualifiers(before), qualifiers(after));
    let is_freed =
        |import: &&Import| was_used.contains(local_name(import)) && !is_used.contains(local_name(import));
    let mut edits: Vec<TextEdit> = Vec::new();
    for declaration in &after.import_declarations {
        let members = || after.imports.iter().filter(|import| declaration.span.contains(&import.span.start));
        let freed: Vec<&Import> = members().filter(is_freed).collect();
        if !freed.is_empty() && freed.len() == members().count() {
            edits.push(layout::removal(after, &declaration.span));
        } else {
            edits.extend(freed.iter().map(|import| layout::removal(after, &import.span)));
        }
    }
    edits
}

/// The names that stand before a dot.
fn qualifiers(file: &GoFile) -> HashSet<&str> {
    let mut names: HashSet<&str> = HashSet::new();
    file.each_node(&mut |node| {
        if let Node::Expr(expr) = node
            && let ExprKind::Selector { operand, .. } = &expr.kind
            && matches!(operand.kind, ExprKind::Name)
        {
            names.insert(file.text(&operand.span));
        }
    });
    names
}
