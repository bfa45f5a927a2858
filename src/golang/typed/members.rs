//! Finds the field or method that a selector names, through pointers and embedded types.

use std::sync::Arc;

use super::program::{Item, Program};
use super::selection::{Access, Member, Selection};
use super::types::{GoType, TypeName};
use crate::base::limits;

impl Program<'_> {
    /// Level by level, as a member hides those of its name that are embedded deeper.
    pub fn select(&self, ty: &GoType, name: &str) -> Option<Selection<'_>> {
        let mut level = vec![(Vec::new(), ty.clone())];
        let mut seen: Vec<TypeName> = Vec::new();
        for _ in 0..limits::GO_TYPE_DEPTH {
            for (through, ty) in std::mem::take(&mut level) {
                let ty = self.unaliased(self.unaliased(&ty).pointee());
                let underlying = self.underlying(&ty);
                let owner = ty.name().cloned();
                if let Some((member, ty)) = self.own_member(&ty, &underlying, name) {
                    return Some(Selection { through, owner, member, ty });
                }
                let (GoType::Struct(inner) | GoType::Interface(inner)) = &underlying else { continue };
                if owner.as_ref().is_some_and(|owner| seen.contains(owner)) {
                    continue;
                }
                for field in inner.fields.iter().filter(|field| field.is_embedded) {
                    let mut through = through.clone();
                    if matches!(underlying, GoType::Struct(_)) {
                        through.push((owner.clone(), Arc::clone(&field.name)));
                    }
                    level.push((through, field.ty.clone()));
                }
                seen.extend(owner);
            }
        }
        None
    }

    fn own_member(&self, ty: &GoType, underlying: &GoType, name: &str) -> Option<(Member<'_>, GoType)> {
        let declared = match underlying {
            GoType::Struct(inner) => inner.field(name).map(|field| {
                (
                    Member::Field { name: Arc::clone(&field.name), is_embedded: field.is_embedded },
                    field.ty.clone(),
                )
            }),
            GoType::Interface(inner) => {
                inner.field(name).map(|method| (Member::InterfaceMethod, method.ty.clone()))
            }
            GoType::Named(owner, _) => self.generated.member(owner, name).or_else(|| {
                self.generated.client_method(owner, name).map(|method| (Member::InterfaceMethod, method))
            }),
            _ => None,
        };
        // Only the opaque API generates setters, and elsewhere people write their own.
        if let Some((Member::Message(field), _)) = &declared
            && !matches!(field.access, Access::Field | Access::Get)
            && let Some((Member::Method(method), signature)) = self.method(ty, name)
            && !method.file.syntax.source.path.as_str().ends_with(".pb.go")
        {
            return Some((Member::Method(method), signature));
        }
        declared.or_else(|| self.method(ty, name))
    }

    fn method(&self, receiver: &GoType, name: &str) -> Option<(Member<'_>, GoType)> {
        let GoType::Named(owner, arguments) = receiver else { return None };
        let Item::Function(method) = self.item(&owner.package, &[&owner.name, ".", name].concat())? else {
            return None;
        };
        let parameters = method.type_parameters().into_iter().map(|(parameter, _)| parameter);
        let bindings = parameters.zip(arguments.iter().cloned()).collect();
        Some((Member::Method(method), self.signature(method).bound(&bindings)))
    }
}
