//! Protobuf's scoping rules. Of an import that is not at hand, only the path is known, so its folder is
//! taken for its package: `a/b/c.proto` declares the types under `a.b`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::ProtoFile;
use super::name::FullName;
use super::type_ref::{FileHead, Home, TypeKind, TypeRef};
use super::well_known;

/// What one file offers to the files that import it.
pub struct Symbols {
    head: Arc<FileHead>,
    types: FxHashMap<FullName, TypeKind>,
    extensions: FxHashSet<FullName>,
    imports: Vec<Edge>,
}

struct Edge {
    name: String,
    is_public: bool,
    is_guessed: bool,
    slot: Option<usize>,
}

/// Only an option can name an extension.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Wanted {
    Type,
    TypeOrExtension,
}

impl Symbols {
    pub fn new(file: &ProtoFile) -> Self {
        let messages = file.messages.iter().map(|message| (message.name.clone(), TypeKind::Message));
        let enums = file.enums.iter().map(|declared| (declared.name.clone(), TypeKind::Enum));
        let maps = file.fields().filter(|(_, field)| field.map_key.is_some());
        let entries = maps.map(|(_, field)| (field.entry_name(), TypeKind::Message));
        let extensions = file.extends.iter().flat_map(|extend| &extend.fields);
        let imports = file.imports.iter().map(|import| Edge {
            name: import.name.clone(),
            is_public: import.is_public,
            is_guessed: import.is_guessed,
            slot: import.slot,
        });
        Self {
            head: Arc::new(file.head()),
            types: entries.chain(messages).chain(enums).collect(),
            extensions: extensions.map(|field| field.full_name.clone()).collect(),
            imports: imports.collect(),
        }
    }

    fn has(&self, name: &FullName, wanted: Wanted) -> bool {
        self.types.contains_key(name) || (wanted == Wanted::TypeOrExtension && self.extensions.contains(name))
    }
}

/// All that one file can see. `import` is the file's own import through which it sees each part.
pub struct View<'a> {
    present: Vec<Present<'a>>,
    absent: Vec<Absent<'a>>,
    /// The imports whose file was guessed, and which may so define types that are not in `present`.
    guessed: Vec<usize>,
}

struct Present<'a> {
    slot: usize,
    symbols: &'a Symbols,
    import: Option<usize>,
}

struct Absent<'a> {
    name: &'a str,
    package: FullName,
    is_well_known: bool,
    import: usize,
}

impl<'a> Absent<'a> {
    fn new(name: &'a str, import: usize) -> Self {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let package = FullName::new(folder.replace('/', ".").replace('-', "_"));
        Self { name, package, is_well_known: well_known::is_file(name), import }
    }

    fn may_define(&self, name: &FullName) -> bool {
        if self.is_well_known {
            return well_known::may_define(self.name, name.as_str());
        }
        well_known::file_of(name.as_str()).is_none() && name.within(self.package.as_str()).is_some()
    }
}

impl<'a> View<'a> {
    pub fn new(all: &'a [Symbols], slot: usize) -> Self {
        let own = &all[slot];
        let present = vec![Present { slot, symbols: own, import: None }];
        let mut view = Self { present, absent: Vec::new(), guessed: Vec::new() };
        for (import, edge) in own.imports.iter().enumerate() {
            let (mut pending, first) = (vec![edge], view.present.len());
            while let Some(edge) = pending.pop() {
                match edge.slot {
                    Some(slot) if view.present[first..].iter().any(|seen| seen.slot == slot) => {}
                    Some(slot) => {
                        view.present.push(Present { slot, symbols: &all[slot], import: Some(import) });
                        view.guessed.extend(edge.is_guessed.then_some(import));
                        pending.extend(all[slot].imports.iter().filter(|edge| edge.is_public));
                    }
                    None => view.absent.push(Absent::new(&edge.name, import)),
                }
            }
        }
        view
    }

    pub fn link(&self, file: &mut ProtoFile) {
        for message in &mut file.messages {
            for field in &mut message.fields {
                self.resolve(&mut field.ty, &message.name, Wanted::Type);
            }
        }
        for extend in &mut file.extends {
            self.resolve(&mut extend.extendee, &extend.scope, Wanted::Type);
            for field in &mut extend.fields {
                self.resolve(&mut field.ty, &extend.scope, Wanted::Type);
            }
        }
        for method in file.services.iter_mut().flat_map(|service| &mut service.methods) {
            self.resolve(&mut method.request.ty, &file.package, Wanted::Type);
            self.resolve(&mut method.response.ty, &file.package, Wanted::Type);
        }
        for name in &mut file.option_names {
            let offset = name.span.start;
            let begun = &file.messages[..file.messages.partition_point(|it| it.name_span.start < offset)];
            let innermost = begun.iter().rev().find(|message| message.body.contains(&offset));
            let scope = innermost.map_or(&file.package, |message| &message.name);
            self.resolve(name, scope, Wanted::TypeOrExtension);
        }
    }

    fn resolve(&self, ty: &mut TypeRef, scope: &FullName, wanted: Wanted) {
        if ty.is_scalar() && wanted == Wanted::Type {
            return;
        }
        if !ty.written.starts_with('.') {
            ty.name = self.full_name(&ty.written, scope, wanted);
        }
        let mut homes = self.present.iter().filter(|file| file.symbols.has(&ty.name, wanted)).peekable();
        if let Some(home) = homes.peek() {
            ty.kind = home.symbols.types.get(&ty.name).copied().unwrap_or(TypeKind::Unknown);
            ty.home = Home::File { slot: home.slot, head: Arc::clone(&home.symbols.head) };
            ty.imports = homes.filter_map(|home| home.import).collect();
            return;
        }
        let homes: Vec<&Absent<'_>> = self.absent.iter().filter(|file| file.may_define(&ty.name)).collect();
        ty.home = Home::Absent(homes.iter().map(|home| home.name.to_owned()).collect());
        ty.imports = homes.iter().map(|home| home.import).collect();
        if ty.imports.is_empty() {
            // A file need not lie in the folder that its package spells.
            let unknown = self.absent.iter().filter(|file| !file.is_well_known).map(|file| file.import);
            ty.imports = unknown.chain(self.guessed.iter().copied()).collect();
        }
    }

    /// The innermost scope that knows the first part of `written` decides what all of it means.
    fn full_name(&self, written: &str, scope: &FullName, wanted: Wanted) -> FullName {
        let first = written.split('.').next().unwrap_or(written);
        let is_compound = first.len() < written.len();
        for scope in scope.scopes() {
            let start = FullName::inside(scope, first);
            if !is_compound && self.has(&start, wanted) {
                return start;
            }
            if is_compound && (self.has(&start, Wanted::Type) || self.has_package(&start)) {
                return FullName::inside(scope, written);
            }
        }
        if !first.starts_with(char::is_uppercase) {
            return FullName::new(written);
        }
        // It looks like a type of a nearby package, in a file that is absent.
        let is_absent = |scope: &&str| self.absent.iter().any(|file| file.package.as_str() == *scope);
        let assumed = scope.scopes().find(is_absent).filter(|scope| !scope.is_empty());
        let own_package = self.present.first().map_or("", |own| own.symbols.head.package.as_str());
        FullName::inside(assumed.unwrap_or(own_package), written)
    }

    fn has(&self, name: &FullName, wanted: Wanted) -> bool {
        self.present.iter().any(|file| file.symbols.has(name, wanted))
    }

    fn has_package(&self, name: &FullName) -> bool {
        let present = self.present.iter().map(|file| &file.symbols.head.package);
        let mut packages = present.chain(self.absent.iter().map(|file| &file.package));
        packages.any(|package| package == name || package.within(name.as_str()).is_some())
    }
}

#[cfg(test)]
mod tests {
    use crate::schema::Schema;

    /// What the type of each field of the first file means. `?` marks one that no import can define.
    fn meanings(files: &[(&str, &str)]) -> Vec<String> {
        let schema = Schema::of(files);
        let types = schema.own_files()[0].types();
        types.map(|ty| format!("{}{}", ty.name, if ty.is_undefined() { "?" } else { "" })).collect()
    }

    #[test]
    fn the_innermost_scope_that_knows_the_first_part_decides() {
        let text = "package p; message A { message B {} } message M { message A {} A a = 1; A.B b = 2; .p.A.B c = 3; }";
        assert_eq!(meanings(&[("a.proto", text)]), ["p.M.A", "p.M.A.B?", "p.A.B"]);
    }

    #[test]
    fn only_a_public_import_is_passed_on() {
        let user = ("a.proto", "import 'b.proto'; message M { C c = 1; D d = 2; }");
        let between = ("b.proto", "import public 'c.proto'; import 'd.proto';");
        let files = [user, between, ("c.proto", "message C {}"), ("d.proto", "message D {}")];
        assert_eq!(meanings(&files), ["C", "D?"]);
    }

    #[test]
    fn an_absent_import_is_taken_to_declare_the_package_of_its_folder() {
        let text = "package shop.v1; import 'shop/money/m.proto'; message M { money.Sum sum = 1; }";
        assert_eq!(meanings(&[("a.proto", text)]), ["shop.money.Sum"]);
    }
}
