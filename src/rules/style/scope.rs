//! What a style rule reads: the files of one module, and that module's options.

use crate::base::finding::Finding;
use crate::schema::{Declaration, Element, Enum, Import, Method, NamedFile, ProtoFile, Schema, Service};
use crate::workspace::buf::StyleOptions;

pub struct Scope<'a> {
    pub schema: &'a Schema,
    /// Each under the name that it is imported by.
    pub named_files: Vec<NamedFile<'a>>,
    pub options: &'a StyleOptions,
}

impl<'a> Scope<'a> {
    pub fn files(&self) -> impl Iterator<Item = &'a ProtoFile> {
        self.named_files.iter().map(|named| named.file)
    }

    pub fn imports(&self) -> impl Iterator<Item = (&'a ProtoFile, &'a Import)> {
        self.files().flat_map(|file| file.imports.iter().map(move |import| (file, import)))
    }

    pub fn declarations(&self, elements: &[Element]) -> impl Iterator<Item = Declaration<'a>> {
        self.files().flat_map(|file| elements.iter().flat_map(|element| file.declarations(*element)))
    }

    pub fn enums(&self) -> impl Iterator<Item = (&'a ProtoFile, &'a Enum)> {
        self.files().flat_map(|file| file.enums.iter().map(move |declared| (file, declared)))
    }

    pub fn rpcs(&self) -> impl Iterator<Item = Rpc<'a>> {
        let services = self.files().flat_map(|file| file.services.iter().map(move |service| (file, service)));
        services.flat_map(|(file, service)| {
            service.methods.iter().map(move |method| Rpc { file, service, method })
        })
    }
}

#[derive(Clone, Copy)]
pub struct Rpc<'a> {
    pub file: &'a ProtoFile,
    pub service: &'a Service,
    pub method: &'a Method,
}

impl Rpc<'_> {
    /// `fact` continues a sentence that starts with the RPC.
    pub fn finding(&self, fact: &str) -> Finding {
        let Method { name, name_span, statement, .. } = self.method;
        let head = self.file.at(&(statement.start..name_span.end));
        Finding::new(name, head, format!("RPC `{}` {fact}", name.last()))
    }
}
