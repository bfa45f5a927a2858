//! Protobuf's scoping rules. An absent import is taken to hold the package that its path spells.

use std::collections::HashMap;

use super::kubernetes::{GENERATED_FILE, is_in_rest_package};
use super::model::{ProtoFile, TypeKind, TypeRef};
use super::name::FullName;
use super::well_known;

/// What one file offers to the files that import it.
pub struct Symbols {
    package: FullName,
    types: HashMap<FullName, TypeKind>,
    is_rest: bool,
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
            package: file.package.clone(),
            types: messages.chain(enums).collect(),
            is_rest: file.is_go_to_protobuf_output(),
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
    /// go-to-protobuf always uses one file name, and names the package after the import path.
    fn is_rest(&self) -> bool {
        let has_domain = self.name.split('/').next().is_some_and(|first| first.contains('.'));
        has_domain && self.name.rsplit_once('/').is_some_and(|(_, file)| file == GENERATED_FILE)
    }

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
            (ty.kind, ty.file, ty.is_kubernetes_rest) =
                (home.symbols.types[&ty.name], Some(home.slot), home.symbols.is_rest);
            ty.imports = homes.filter_map(|home| home.import).collect();
            return;
        }
        let mut homes: Vec<&Absent<'_>> =
            self.absent.iter().filter(|file| file.may_define(&ty.name)).collect();
        ty.is_kubernetes_rest = is_in_rest_package(&ty.name) || homes.iter().any(|home| home.is_rest());
        if homes.is_empty() && !ty.is_kubernetes_rest {
            // A hand-written file may declare any package.
            homes
                .extend(self.absent.iter().filter(|file| !file.is_rest() && !well_known::is_file(file.name)));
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
        let own_package = self.present.first().map_or("", |own| own.symbols.package.as_str());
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
        let present = self.present.iter().map(|file| &file.symbols.package);
        let mut packages = present.chain(self.absent.iter().map(|file| &file.package));
        packages.any(|package| package == name || package.within(name.as_str()).is_some())
    }
}
