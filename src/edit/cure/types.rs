//! The struct's side of a cure: what its Go types are, how a file writes them, and which casts lose digits.

use crate::base::limits;
use crate::drift::{ComparedField, Shape};
use crate::edit::go::Draft;
use crate::golang::syntax::Declaration;
use crate::golang::typed::{Basic, GoType, Program, StructField, TypeName};

/// A field of a pair's struct, or of a struct within it.
#[derive(Clone, Copy)]
pub struct StructMember<'a> {
    pub go: &'a StructField,
    pub shape: &'a Shape,
}

/// The values that a type of number has. An `int` has 64 bits.
#[derive(Clone, Copy)]
pub struct Number {
    pub bits: u8,
    is_signed: bool,
}

impl Number {
    pub fn of_shape(shape: &Shape) -> Option<Self> {
        match *shape {
            Shape::Integer { bits, is_signed, .. } => Some(Self { bits: bits.unwrap_or(64), is_signed }),
            Shape::Float { bits } => Some(Self { bits, is_signed: true }),
            Shape::Duration => Some(Self { bits: 64, is_signed: true }),
            _ => None,
        }
    }

    /// Of `int32` and its like.
    pub fn of_go_scalar(name: &str) -> Option<Self> {
        let bits: u8 = name.trim_start_matches(char::is_alphabetic).parse().ok()?;
        Some(Self { bits, is_signed: !name.starts_with("uint") })
    }

    pub fn holds(self, other: Self) -> bool {
        if self.is_signed == other.is_signed {
            self.bits >= other.bits
        } else {
            self.is_signed && self.bits > other.bits
        }
    }
}

impl<'a> StructMember<'a> {
    pub fn of(go_field: &'a ComparedField<'_>) -> Self {
        Self { go: &go_field.go, shape: &go_field.shape }
    }

    /// The shape of one value: of an element, in a list or a map.
    pub fn single_shape(self) -> &'a Shape {
        match self.shape {
            Shape::List(element) | Shape::Map(_, element) => element,
            whole => whole,
        }
    }

    /// Whether it can hold no value at all, as a pointer, a list or a map can.
    pub fn can_be_absent(self) -> bool {
        matches!(self.go.ty, GoType::Pointer(_)) || matches!(self.shape, Shape::List(_) | Shape::Map(..))
    }

    /// The reason that it has no cure, when nothing more is known.
    pub fn unconverted(self) -> String {
        format!("no other field shows how to convert a `{}`", self.go.written_type())
    }

    /// Whether its type is written as an array, which the checker takes for a slice.
    pub fn has_array(self) -> bool {
        spells_array(self.go.written_type())
    }

    /// The same, or it is a name for one.
    pub fn is_array(self, program: &Program<'_>) -> bool {
        self.has_array() || is_named_array(program, self.go.ty.pointee())
    }
}

/// A text that two types share only if they are the same. `None` if the type is not known or has no name.
pub fn identity(program: &Program<'_>, ty: &GoType) -> Option<String> {
    identity_within(program, ty, limits::GO_TYPE_DEPTH)
}

fn identity_within(program: &Program<'_>, ty: &GoType, depth_left: usize) -> Option<String> {
    let depth_left: usize = depth_left.checked_sub(1)?;
    let inner = |ty: &GoType| identity_within(program, ty, depth_left);
    Some(match &program.unaliased(ty) {
        GoType::Named(name, arguments) => {
            let arguments: Vec<String> = arguments.iter().map(inner).collect::<Option<_>>()?;
            format!("{name}({})", arguments.join(","))
        }
        GoType::Pointer(target) => format!("*{}", inner(target)?),
        GoType::List(element) => format!("[]{}", inner(element)?),
        GoType::Map(key, value) => format!("map[{}]{}", inner(key)?, inner(value)?),
        GoType::Interface(methods) if methods.fields.is_empty() => "any".to_owned(),
        other => unnamed(other)?,
    })
}

/// A basic type, or `[]byte`.
pub fn unnamed(ty: &GoType) -> Option<String> {
    Some(match ty {
        GoType::Basic(Basic::Bool) => "bool".to_owned(),
        GoType::Basic(Basic::String) => "string".to_owned(),
        GoType::Basic(Basic::Float { bits }) => format!("float{bits}"),
        GoType::Basic(Basic::Integer { bits, is_signed }) => {
            let size: String = bits.map(|bits| bits.to_string()).unwrap_or_default();
            format!("{}{size}", if *is_signed { "int" } else { "uint" })
        }
        GoType::List(element) if unnamed(element)? == "uint8" => "[]byte".to_owned(),
        _ => return None,
    })
}

/// The type of the elements of a list or a map.
pub fn element_of(program: &Program<'_>, ty: &GoType) -> Option<GoType> {
    match program.underlying(ty) {
        GoType::List(element) | GoType::Map(_, element) => Some(GoType::clone(&element)),
        _ => None,
    }
}

/// Whether `ty` is a name for an array, as in `type Seal [16]byte`.
pub fn is_named_array(program: &Program<'_>, ty: &GoType) -> bool {
    let definition = |ty: &GoType| {
        let GoType::Named(name, arguments) = ty else { return None };
        Some(program.definition(name, arguments)?.0)
    };
    let chain: Vec<GoType> =
        std::iter::successors(Some(ty.clone()), definition).take(limits::GO_TYPE_DEPTH).collect();
    let [.., GoType::Named(name, _), GoType::List(_) | GoType::Map(..)] = &chain[..] else { return false };
    program.files().filter(|file| file.package == name.package).any(|file| {
        file.syntax.declarations.iter().any(|declaration| {
            matches!(declaration, Declaration::Type(spec) if *file.syntax.text(&spec.name) == *name.name
                && spells_array(file.syntax.text(&spec.ty.span)))
        })
    })
}

/// `[16]byte` and `[][size]int` do. `map[string]int` and `Set[int]` do not.
pub fn spells_array(written: &str) -> bool {
    written.match_indices('[').any(|(start, _)| {
        !written[start..].starts_with("[]") && !written[..start].ends_with(char::is_alphanumeric)
    })
}

/// `name` as the file of `draft` writes it.
pub fn written_name(draft: &mut Draft<'_, '_>, name: &TypeName) -> Option<String> {
    if name.package == draft.body.home.package {
        return Some(name.name.to_string());
    }
    name.name.starts_with(char::is_uppercase).then(|| draft.qualified(&name.package, &name.name))
}

/// `ty` as the file of `draft` writes it.
pub fn written(draft: &mut Draft<'_, '_>, ty: &GoType) -> Option<String> {
    match ty {
        _ if let Some(text) = unnamed(ty) => Some(text),
        GoType::Named(name, arguments) if arguments.is_empty() => written_name(draft, name),
        GoType::Pointer(target) => Some(format!("*{}", written(draft, target)?)),
        GoType::List(element) => Some(format!("[]{}", written(draft, element)?)),
        GoType::Map(key, value) => Some(format!("map[{}]{}", written(draft, key)?, written(draft, value)?)),
        GoType::Interface(methods) if methods.fields.is_empty() => Some("any".to_owned()),
        _ => None,
    }
}
