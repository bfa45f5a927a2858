//! What an edit changed in one Go file.

use rustc_hash::FxHashSet;

use crate::base::allow::Allow;
use crate::golang::syntax::{Declaration, GoFile};
use crate::golang::typed::{Callable, PackageFile};

/// Whether the two differ in more than their functions: in a type, a variable, a constant, an allow comment,
/// the builds that have the file, or what an import's name stands for.
pub(super) fn differ_outside_functions(today: &GoFile, base: &GoFile) -> bool {
    let (imported, was_imported) = (imports(today), imports(base));
    let swaps_imports: bool = !imported.is_subset(&was_imported) && !was_imported.is_subset(&imported);
    swaps_imports
        || heading(today) != heading(base)
        || !declarations(today).eq(declarations(base))
        || !allows(today).eq(allows(base))
}

/// The functions of `file` that `other` lacks, or writes in another way.
pub(super) fn functions_unlike<'p>(file: &'p PackageFile, other: &PackageFile) -> Vec<Callable<'p>> {
    let texts: FxHashSet<&str> =
        other.syntax.functions.iter().map(|it| other.syntax.text(&it.span)).collect();
    let unlike = file.syntax.functions.iter().filter(|it| !texts.contains(file.syntax.text(&it.span)));
    unlike.map(|function| Callable { file, function }).collect()
}

fn imports(file: &GoFile) -> FxHashSet<&str> {
    file.imports.iter().map(|import| file.text(&import.span)).collect()
}

/// The build constraints and the package clause.
fn heading(file: &GoFile) -> &str {
    file.text(&(0..file.package_name.end))
}

fn declarations(file: &GoFile) -> impl Iterator<Item = &str> {
    file.declarations.iter().map(|declaration| match declaration {
        Declaration::Type(spec) => file.text(&(spec.name.start..spec.ty.span.end)),
        Declaration::Value(spec) => file.text(&spec.span),
    })
}

fn allows(file: &GoFile) -> impl Iterator<Item = (String, String)> {
    Allow::all_in(&file.source, &file.comments).into_iter().map(|allow| (allow.rule, allow.reason))
}
