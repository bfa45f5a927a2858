//! The messages that can be compared: the project's own, and those of other modules' generated code.

use crate::schema::{Message, ProtoFile, Schema};
use crate::workspace::{ForeignSchema, GoTree};

pub(super) type Declared<'a> = (&'a ProtoFile, &'a Message);

#[derive(Clone, Copy)]
pub(super) struct Schemas<'a> {
    pub own: &'a Schema,
    /// `None` in a run that has no need of it.
    pub foreign: Option<&'a ForeignSchema>,
}

impl<'a> Schemas<'a> {
    pub fn files(self) -> impl Iterator<Item = &'a ProtoFile> {
        self.own.files().chain(self.foreign.into_iter().flat_map(|foreign| foreign.schema.files()))
    }

    pub fn messages(self) -> impl Iterator<Item = Declared<'a>> {
        self.own.messages().chain(self.foreign.into_iter().flat_map(|foreign| foreign.schema.messages()))
    }

    /// The Go package of a file that is not the project's.
    pub fn foreign_package(self, file: &ProtoFile) -> Option<&'a str> {
        self.foreign?.package_of(file)
    }

    /// The schema in which the types of `file` were resolved.
    pub fn around(self, file: &ProtoFile) -> &'a Schema {
        self.foreign
            .filter(|foreign| foreign.package_of(file).is_some())
            .map_or(self.own, |foreign| &foreign.schema)
    }

    /// The import paths that the Go code of `file` may have.
    pub fn packages(self, file: &ProtoFile, tree: &GoTree<'_>) -> Vec<String> {
        self.foreign_package(file)
            .map_or_else(|| tree.generated_packages(file), |package| vec![package.to_owned()])
    }
}
