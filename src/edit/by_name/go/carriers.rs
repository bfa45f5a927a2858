//! The Go types in which a message or an enum travels.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::by_name::holders::Holders;
use crate::golang::typed::{GoType, Program, StructField, TypeName};

pub struct Carriers<'p> {
    program: &'p Program<'p>,
    /// The answer for each named type so far. At first these are the generated types that hold the target.
    known: RefCell<FxHashMap<TypeName, bool>>,
}

impl<'p> Carriers<'p> {
    pub fn new(program: &'p Program<'p>, holders: &Holders) -> Self {
        let generated = holders.names().flat_map(|name| program.generated.go_names(name));
        Self { program, known: RefCell::new(generated.map(|name| (name.clone(), true)).collect()) }
    }

    /// Whether `ty` is one of the generated types, or shows one to an encoder through lists, maps, type
    /// arguments and exported fields.
    pub fn include(&self, ty: &GoType) -> bool {
        match ty {
            GoType::Named(name, arguments) => {
                self.include_named(name) || arguments.iter().any(|it| self.include(it))
            }
            GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) => self.include(inner),
            GoType::Struct(members) => members.fields.iter().any(|it| is_encoded(it) && self.include(&it.ty)),
            _ => false,
        }
    }

    fn include_named(&self, name: &TypeName) -> bool {
        if let Some(known) = self.known.borrow().get(name) {
            return *known;
        }
        let mut known = self.known.borrow_mut();
        let (mut pending, mut seen) = (vec![GoType::named(name.clone())], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match ty {
                GoType::Named(inner, _) if known.get(&inner) == Some(&true) => {
                    known.insert(name.clone(), true);
                    return true;
                }
                GoType::Named(inner, arguments) => {
                    pending.extend(arguments.iter().cloned());
                    if !known.contains_key(&inner) && seen.insert(inner.clone()) {
                        pending.extend(self.program.definition(&inner, &[]).map(|(ty, _)| ty));
                    }
                }
                GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) => {
                    pending.push(GoType::clone(&inner));
                }
                GoType::Struct(members) => {
                    pending.extend(members.fields.iter().filter(|it| is_encoded(it)).map(|it| it.ty.clone()));
                }
                _ => {}
            }
        }
        known.extend(seen.into_iter().map(|name| (name, false)));
        false
    }
}

fn is_encoded(field: &StructField) -> bool {
    (field.is_exported() || field.is_embedded) && !field.tags().contains("json:\"-\"")
}
