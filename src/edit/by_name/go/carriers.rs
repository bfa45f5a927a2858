//! The Go types in which a message or an enum travels.

use std::collections::HashSet;

use crate::edit::by_name::holders::Holders;
use crate::golang::typed::{GoType, Program, StructField, TypeName};

pub struct Carriers<'p> {
    program: &'p Program<'p>,
    generated: HashSet<TypeName>,
}

impl<'p> Carriers<'p> {
    pub fn new(program: &'p Program<'p>, holders: &Holders) -> Self {
        let generated = holders.names().flat_map(|name| program.generated.go_names(name)).cloned().collect();
        Self { program, generated }
    }

    /// Whether `ty` is one of the generated types, or shows one to an encoder through lists, maps and
    /// exported fields.
    pub fn include(&self, ty: &GoType) -> bool {
        let (mut pending, mut seen): (Vec<GoType>, HashSet<TypeName>) = (vec![ty.clone()], HashSet::new());
        while let Some(ty) = pending.pop() {
            match ty {
                GoType::Named(name, _) if self.generated.contains(&name) => return true,
                GoType::Named(name, arguments) => {
                    let definition: Option<(GoType, bool)> = self.program.definition(&name, &arguments);
                    if seen.insert(name) {
                        pending.extend(definition.map(|(ty, _)| ty));
                    }
                }
                GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) => {
                    pending.push((*inner).clone())
                }
                GoType::Struct(members) => {
                    pending.extend(members.fields.iter().filter(|it| is_encoded(it)).map(|it| it.ty.clone()));
                }
                _ => {}
            }
        }
        false
    }
}

fn is_encoded(field: &StructField) -> bool {
    (field.is_exported() || field.is_embedded) && !field.tags().contains("json:\"-\"")
}
