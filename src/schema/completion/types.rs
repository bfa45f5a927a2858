//! The types and extensions that a file can name, as it is or with one more import.

use camino::Utf8Path;
use rustc_hash::FxHashSet;

use super::suggestion::{Needed, Sort, Suggestion};
use crate::schema::declarations::{Declaration, Element};
use crate::schema::link::Schema;
use crate::schema::model::ProtoFile;
use crate::schema::name::FullName;
use crate::schema::scalar::Scalar;
use crate::schema::type_ref::TypeRef;
use crate::schema::well_known;

pub struct Catalogue<'a> {
    pub file: &'a ProtoFile,
    /// Each with the schema that it was linked in, and whether `file` sees it already.
    files: Vec<(&'a Schema, &'a ProtoFile, bool)>,
}

impl<'a> Catalogue<'a> {
    /// `schema` has what `file` imports, and `project` the files that it could import.
    pub fn new(schema: &'a Schema, file: &'a ProtoFile, project: &'a Schema) -> Self {
        let visible: Vec<&ProtoFile> = schema.visible_from(file);
        let mut barred: FxHashSet<&Utf8Path> = importers(project, file.path());
        barred.extend(visible.iter().map(|file| file.path()));
        let others = project.all_files().iter().filter(|other| !barred.contains(other.path()));
        let files = visible.iter().map(|it| (schema, *it, true)).chain(others.map(|it| (project, it, false)));
        Self { file, files: files.collect() }
    }

    pub(super) fn field_types(&self, offset: usize) -> Vec<Suggestion<'a>> {
        let scalars = Scalar::ALL.iter().map(|scalar| Suggestion::new(scalar.name(), Sort::Scalar));
        scalars.chain(self.types(offset)).collect()
    }

    pub(super) fn messages(&self, offset: usize) -> Vec<Suggestion<'a>> {
        self.types(offset).into_iter().filter(|it| it.sort == Sort::Name(Element::Message)).collect()
    }

    /// What a name that means nothing here would mean with one more import.
    pub fn imports_for(&self, ty: &TypeRef) -> Vec<Suggestion<'a>> {
        let written: &str = ty.written.trim_start_matches('.');
        let ends_so =
            |name: &str| name.strip_suffix(written).is_some_and(|it| it.is_empty() || it.ends_with('.'));
        let mut found: Vec<Suggestion<'a>> = match self.file.option_names.iter().any(|it| it.span == ty.span)
        {
            true => self.extensions(|_| true),
            false => self.types(ty.span.start),
        };
        found.retain(|it| {
            let name: String =
                it.declaration.map_or_else(|| it.text.clone(), |it| it.full_name().to_string());
            it.needs.is_some() && ends_so(&name)
        });
        found
    }

    /// The extensions of the messages whose full names `is_wanted` accepts.
    pub(super) fn extensions(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Suggestion<'a>> {
        let mut suggestions: Vec<Suggestion<'a>> = Vec::new();
        for &(_, file, is_visible) in &self.files {
            let blocks = file.extends.iter().flat_map(|extend| extend.fields.iter().map(move |_| extend));
            for (extend, declaration) in blocks.zip(file.declarations(Element::Extension)) {
                if is_wanted(extend.extendee.name.as_str()) {
                    suggestions.push(self.suggestion(declaration, &self.file.package, is_visible));
                }
            }
        }
        suggestions
    }

    /// The type of the extension that is written as `name`, with the schema that knows that type.
    pub(super) fn type_of_extension(&self, name: &str) -> Option<(&'a Schema, &'a TypeRef)> {
        let meanings: Vec<FullName> =
            self.file.package.scopes().map(|it| FullName::inside(it, name.trim_start_matches('.'))).collect();
        self.files.iter().find_map(|&(schema, file, _)| {
            let mut extensions = file.extends.iter().flat_map(|extend| &extend.fields);
            Some((schema, &extensions.find(|field| meanings.contains(&field.full_name))?.ty))
        })
    }

    fn types(&self, offset: usize) -> Vec<Suggestion<'a>> {
        let around = self.file.messages.iter().rfind(|message| message.body.contains(&offset));
        let scope: &FullName = around.map_or(&self.file.package, |message| &message.name);
        let mut suggestions: Vec<Suggestion<'a>> = Vec::new();
        for &(_, file, is_visible) in &self.files {
            // A copy of a well-known file is listed below, under the name that it is imported by.
            if is_visible || file.package.as_str() != well_known::PACKAGE {
                let types =
                    [Element::Message, Element::Enum].into_iter().flat_map(|it| file.declarations(it));
                suggestions.extend(types.map(|declaration| self.suggestion(declaration, scope, is_visible)));
            }
        }
        let is_imported = |name: &str| self.file.imports.iter().any(|import| import.name == name);
        for (name, import) in well_known::types().filter(|(_, import)| !is_imported(import)) {
            let sort = Sort::Name(if well_known::is_enum(&name) { Element::Enum } else { Element::Message });
            let needs = Some(Needed::WellKnown(import));
            suggestions.push(Suggestion { needs, ..Suggestion::new(self.file.spelling(&name), sort) });
        }
        suggestions
    }

    /// A name of the file's own package is written from the nearest scope, and any other in full.
    fn suggestion(&self, declaration: Declaration<'a>, scope: &FullName, is_visible: bool) -> Suggestion<'a> {
        let name: FullName = declaration.full_name();
        let mut scopes = scope.scopes().take_while(|it| it.len() >= self.file.package.as_str().len());
        let short: Option<&str> = match declaration.file.package == self.file.package {
            true => scopes.find_map(|scope| name.within(scope)),
            false => None,
        };
        let needs = (!is_visible).then_some(Needed::File(declaration.file));
        Suggestion { needs, ..Suggestion::of(short.unwrap_or(name.as_str()), declaration) }
    }
}

pub(super) fn map_keys<'a>() -> Vec<Suggestion<'a>> {
    let keys = Scalar::ALL.iter().filter(|scalar| scalar.can_be_key());
    keys.map(|scalar| Suggestion::new(scalar.name(), Sort::Scalar)).collect()
}

/// The files that import `path`, however indirectly. Importing one of them would close a circle.
fn importers<'a>(project: &'a Schema, path: &'a Utf8Path) -> FxHashSet<&'a Utf8Path> {
    let mut found: FxHashSet<&Utf8Path> = FxHashSet::from_iter([path]);
    loop {
        let count: usize = found.len();
        for file in project.all_files() {
            if file.imports.iter().filter_map(|it| project.file_of(it)).any(|it| found.contains(it.path())) {
                found.insert(file.path());
            }
        }
        if found.len() == count {
            return found;
        }
    }
}
