//! Protobuf's scoping rules. Of an import that is not at hand, only the path is known, so its folder is
//! taken for its package: `a/b/c.proto` declares the types under `a.b`.

use std::collections::HashMap;
use std::sync::Arc;

use super::model::ProtoFile;
use super::name::FullName;
use super::type_ref::{FileHead, Home, TypeKind, TypeRef};
use super::well_known;

/// What one file offers to the files that import it.
pub struct Symbols {
    head: Arc<FileHead>,
    types: HashMap<FullName, TypeKind>,
    imports: Vec<Edge>,
}

struct Edge {
    name: String,
    is_public: bool,
    slot: Option<usize>,
}

impl Symbols {
    /// `slots` gives, for each import of `file`, where the imported file is in the schema.
    pub fn new(file: &ProtoFile, slots: impl Iterator<Item = Option<usize>>) -> Self {
        let messages = file.messages.iter().map(|message| (message.name.clone(), TypeKind::Message));
        let enums = file.enums.iter().map(|declared| (declared.name.clone(), TypeKind::Enum));
        let imports = file.imports.iter().zip(slots);
        Self {
            head: Arc::new(file.head()),
            types: messages.chain(enums).collect(),
            imports: imports
                .map(|(import, slot)| Edge { name: import.name.clone(), is_public: import.is_public, slot })
                .collect(),
        }
    }
}

/// All that one file can see. `import` is the file's own import through which it sees each part.
pub struct View<'a> {
    present: Vec<Present<'a>>,
    absent: Vec<Absent<'a>>,
}

struct Present<'a> {
    slot: usize,
    symbols: &'a Symbols,
    import: Option<usize>,
}

struct Absent<'a> {
    name: &'a str,
    package: FullName,
    import: usize,
}

impl Absent<'_> {
    fn may_define(&self, name: &FullName) -> bool {
        match well_known::file_of(name.as_str()) {
            Some(file) => file == self.name,
            None => name.within(self.package.as_str()).is_some(),
        }
    }
}

impl<'a> View<'a> {
    pub fn new(all: &'a [Symbols], slot: usize) -> Self {
        let own = &all[slot];
        let mut view =
            Self { present: vec![Present { slot, symbols: own, import: None }], absent: Vec::new() };
        for (import, edge) in own.imports.iter().enumerate() {
            let (mut pending, first) = (vec![edge], view.present.len());
            while let Some(Edge { name, slot, .. }) = pending.pop() {
                match *slot {
                    Some(slot) if view.present[first..].iter().any(|seen| seen.slot == slot) => {}
                    Some(slot) => {
                        view.present.push(Present { slot, symbols: &all[slot], import: Some(import) });
                        pending.extend(all[slot].imports.iter().filter(|edge| edge.is_public));
                    }
                    None => {
                        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
                        let package = FullName::new(folder.replace('/', ".").replace('-', "_"));
                        view.absent.push(Absent { name, package, import });
                    }
                }
            }
        }
        view
    }

    pub fn link(&self, file: &mut ProtoFile) {
        for message in &mut file.messages {
            message.fields.iter_mut().for_each(|field| self.resolve(&mut field.ty, &message.name));
        }
        for extend in &mut file.extends {
            self.resolve(&mut extend.extendee, &extend.scope);
            extend.fields.iter_mut().for_each(|field| self.resolve(&mut field.ty, &extend.scope));
        }
        for method in file.services.iter_mut().flat_map(|service| &mut service.methods) {
            self.resolve(&mut method.request.ty, &file.package);
            self.resolve(&mut method.response.ty, &file.package);
        }
    }

    fn resolve(&self, ty: &mut TypeRef, scope: &FullName) {
        if ty.is_scalar() {
            return;
        }
        if !ty.written.starts_with('.') {
            ty.name = self.full_name(&ty.written, scope);
        }
        let mut homes =
            self.present.iter().filter(|file| file.symbols.types.contains_key(&ty.name)).peekable();
        if let Some(home) = homes.peek() {
            ty.kind = home.symbols.types[&ty.name];
            ty.home = Home::File { slot: home.slot, head: Arc::clone(&home.symbols.head) };
            ty.imports = homes.filter_map(|home| home.import).collect();
            return;
        }
        let mut homes: Vec<&Absent<'_>> =
            self.absent.iter().filter(|file| file.may_define(&ty.name)).collect();
        ty.home = Home::Absent(homes.iter().map(|home| home.name.to_owned()).collect());
        if homes.is_empty() {
            // A file need not lie in the folder that its package spells.
            homes.extend(self.absent.iter().filter(|file| !well_known::is_file(file.name)));
        }
        ty.imports = homes.iter().map(|home| home.import).collect();
    }

    /// The innermost scope that knows the first part of `written` decides what all of it means.
    fn full_name(&self, written: &str, scope: &FullName) -> FullName {
        let first = written.split('.').next().unwrap_or(written);
        let is_compound = first.len() < written.len();
        let inside = |scope: &str, name: &str| FullName::new(scope).join(name);
        let known = scope.scopes().find(|scope| {
            let start = inside(scope, first);
            self.has_type(&start) || (is_compound && self.has_package(&start))
        });
        let assumed =
            || scope.scopes().find(|scope| self.absent.iter().any(|file| file.package.as_str() == *scope));
        let own_package = self.present.first().map_or("", |own| own.symbols.head.package.as_str());
        let looks_like_type = first.starts_with(char::is_uppercase);
        let fallback = || {
            if looks_like_type {
                assumed().filter(|scope| !scope.is_empty()).unwrap_or(own_package)
            } else {
                ""
            }
        };
        inside(known.unwrap_or_else(fallback), written)
    }

    fn has_type(&self, name: &FullName) -> bool {
        self.present.iter().any(|file| file.symbols.types.contains_key(name))
    }

    fn has_package(&self, name: &FullName) -> bool {
        let present = self.present.iter().map(|file| &file.symbols.head.package);
        let mut packages = present.chain(self.absent.iter().map(|file| &file.package));
        packages.any(|package| package == name || package.within(name.as_str()).is_some())
    }
}
