//! Which methods a call through an interface can lead to.

use std::sync::Arc;

use super::package::{Callable, receiver_parts};
use super::program::Program;
use super::types::{GoType, TypeName};
use crate::base::limits;

impl Program<'_> {
    /// Whether `method` has the type `wanted`, on a receiver with every method that `interface` is known to have.
    pub fn implements(&self, method: Callable<'_>, interface: &GoType, wanted: &GoType) -> bool {
        let Some(receiver) = &method.function.receiver else { return false };
        let name = method.file.syntax.text(&receiver_parts(&receiver.ty).0.span);
        let receiver = GoType::named(TypeName::new(Arc::clone(&method.file.package), name));
        self.may_be_same(&self.signature(method), wanted)
            && self.has_methods_of(&receiver, interface, &mut { limits::GO_TYPE_DEPTH })
    }

    fn has_methods_of(&self, receiver: &GoType, interface: &GoType, interfaces_left: &mut usize) -> bool {
        let (GoType::Interface(methods), Some(rest)) =
            (self.underlying(interface), interfaces_left.checked_sub(1))
        else {
            return true;
        };
        *interfaces_left = rest;
        // The methods of an embedded type that is not at hand may be any.
        let embeds_unknown = || match self.underlying(receiver) {
            GoType::Struct(own) => own.fields.iter().any(|field| {
                field.is_embedded && matches!(self.underlying(field.ty.pointee()), GoType::Named(..))
            }),
            _ => false,
        };
        methods.fields.iter().all(|method| match method.is_embedded {
            true => self.has_methods_of(receiver, &method.ty, interfaces_left),
            false => self.select(receiver, &method.name).is_some() || embeds_unknown(),
        })
    }

    /// What is not known, or is a type parameter, may be anything.
    pub fn may_be_same(&self, one: &GoType, other: &GoType) -> bool {
        let all = |ones: &[GoType], others: &[GoType]| {
            ones.len() == others.len()
                && ones.iter().zip(others).all(|(one, other)| self.may_be_same(one, other))
        };
        match (one, other) {
            (GoType::Unknown | GoType::Parameter(_), _) | (_, GoType::Unknown | GoType::Parameter(_)) => true,
            (GoType::Named(one, _), GoType::Named(other, _)) if one == other => true,
            (GoType::Named(..), _) | (_, GoType::Named(..)) => self.name_of(one) == self.name_of(other),
            (GoType::Basic(one), GoType::Basic(other)) => one == other,
            (GoType::Pointer(one), GoType::Pointer(other))
            | (GoType::List(one), GoType::List(other))
            | (GoType::Map(_, one), GoType::Map(_, other))
            | (GoType::Channel(one), GoType::Channel(other)) => self.may_be_same(one, other),
            (GoType::Function(one), GoType::Function(other)) => {
                all(&one.parameters, &other.parameters) && all(&one.results, &other.results)
            }
            _ => std::mem::discriminant(one) == std::mem::discriminant(other),
        }
    }
}
