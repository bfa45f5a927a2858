//! Go types, with each name tied to the import path of its package.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::source::{Location, Span};
use crate::schema::{Field, Message, ProtoFile};

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TypeName {
    pub package: Arc<str>,
    pub name: Arc<str>,
}

impl TypeName {
    pub fn new(package: impl Into<Arc<str>>, name: &str) -> Self {
        Self { package: package.into(), name: name.into() }
    }

    /// From `example.com/pkg.Name`.
    pub fn parse(text: &str) -> Option<Self> {
        let (package, name) = text.rsplit_once('.')?;
        (!package.is_empty() && !name.contains('/')).then(|| Self::new(package, name))
    }

    pub fn is(&self, package: &str, name: &str) -> bool {
        *self.name == *name && *self.package == *package
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.package, self.name)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Basic {
    Bool,
    String,
    /// `bits` is `None` for `int`, `uint` and `uintptr`.
    Integer {
        bits: Option<u8>,
        is_signed: bool,
    },
    Float {
        bits: u8,
    },
    Complex,
    Error,
}

impl Basic {
    pub(super) fn named(name: &str) -> Option<Self> {
        let signed = |bits: Option<u8>| Self::Integer { bits, is_signed: true };
        let unsigned = |bits: Option<u8>| Self::Integer { bits, is_signed: false };
        Some(match name {
            "bool" => Self::Bool,
            "string" => Self::String,
            "error" => Self::Error,
            "int" => signed(None),
            "int8" => signed(Some(8)),
            "int16" => signed(Some(16)),
            "int32" | "rune" => signed(Some(32)),
            "int64" => signed(Some(64)),
            "uint" | "uintptr" => unsigned(None),
            "uint8" | "byte" => unsigned(Some(8)),
            "uint16" => unsigned(Some(16)),
            "uint32" => unsigned(Some(32)),
            "uint64" => unsigned(Some(64)),
            "float32" => Self::Float { bits: 32 },
            "float64" => Self::Float { bits: 64 },
            "complex64" | "complex128" => Self::Complex,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub enum GoType {
    #[default]
    Unknown,
    Basic(Basic),
    /// With its type arguments. It may be an alias: see [`Program::unaliased`](super::Program::unaliased).
    Named(TypeName, Arc<[GoType]>),
    Pointer(Arc<GoType>),
    /// A slice or an array.
    List(Arc<GoType>),
    Map(Arc<GoType>, Arc<GoType>),
    Channel(Arc<GoType>),
    Struct(Arc<StructType>),
    /// Its methods are fields, and the interfaces within it embedded fields.
    Interface(Arc<StructType>),
    Function(Arc<FunctionType>),
    /// A type parameter that has no argument yet.
    Parameter(Arc<str>),
    /// The results of a call that has several.
    Tuple(Arc<[GoType]>),
}

#[derive(Debug, Default)]
pub struct FunctionType {
    /// A variadic parameter is a list.
    pub parameters: Vec<GoType>,
    pub results: Vec<GoType>,
    pub is_variadic: bool,
}

#[derive(Debug, Default)]
pub struct StructType {
    pub fields: Vec<StructField>,
    by_name: FxHashMap<Arc<str>, usize>,
}

#[derive(Clone, Debug)]
pub struct StructField {
    pub name: Arc<str>,
    pub ty: GoType,
    pub is_embedded: bool,
    /// Of the name.
    pub location: Location,
    /// From the first name to the end of the tag.
    pub declaration: Span,
    pub(super) type_span: Span,
}

/// What a `type` declaration says.
pub(super) struct Declared {
    pub parameters: Vec<Arc<str>>,
    pub ty: GoType,
    pub is_alias: bool,
}

/// The argument for each type parameter.
pub(super) type Bindings = Vec<(Arc<str>, GoType)>;

impl GoType {
    pub fn named(name: TypeName) -> Self {
        Self::Named(name, Arc::default())
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Arc::new(self))
    }

    pub(super) fn function(parameters: Vec<Self>, results: Vec<Self>) -> Self {
        Self::Function(Arc::new(FunctionType { parameters, results, is_variadic: false }))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// The type itself, or what it points to.
    pub fn pointee(&self) -> &Self {
        if let Self::Pointer(target) = self { target } else { self }
    }

    /// The name of a named type, or of the one that it points to.
    pub fn name(&self) -> Option<&TypeName> {
        if let Self::Named(name, _) = self.pointee() { Some(name) } else { None }
    }

    /// The named type at the bottom of pointers, lists and maps.
    pub fn core_name(&self) -> Option<&TypeName> {
        match self {
            Self::Named(name, _) => Some(name),
            Self::Pointer(inner) | Self::List(inner) | Self::Map(_, inner) => inner.core_name(),
            _ => None,
        }
    }

    /// The type of the result at `index`. The second of `v, ok := m[k]` is unknown.
    pub fn result(&self, index: usize) -> Self {
        match self {
            Self::Tuple(results) => results.get(index).cloned().unwrap_or_default(),
            _ if index == 0 => self.clone(),
            _ => Self::Unknown,
        }
    }

    /// With arguments in the place of type parameters.
    pub(super) fn bound(&self, bindings: &Bindings) -> Self {
        let inner = |ty: &Self| Arc::new(ty.bound(bindings));
        let all = |types: &[Self]| -> Vec<Self> { types.iter().map(|ty| ty.bound(bindings)).collect() };
        let fields = |owner: &StructType| {
            let bind = |field: &StructField| StructField { ty: field.ty.bound(bindings), ..field.clone() };
            Arc::new(StructType::new(owner.fields.iter().map(bind).collect()))
        };
        match self {
            _ if bindings.is_empty() => self.clone(),
            Self::Unknown | Self::Basic(_) => self.clone(),
            Self::Parameter(name) => {
                bindings.iter().find(|(parameter, _)| parameter == name).map_or(self, |(_, ty)| ty).clone()
            }
            Self::Named(name, arguments) => Self::Named(name.clone(), all(arguments).into()),
            Self::Pointer(target) => Self::Pointer(inner(target)),
            Self::List(element) => Self::List(inner(element)),
            Self::Channel(element) => Self::Channel(inner(element)),
            Self::Map(key, value) => Self::Map(inner(key), inner(value)),
            Self::Struct(owner) => Self::Struct(fields(owner)),
            Self::Interface(owner) => Self::Interface(fields(owner)),
            Self::Tuple(results) => Self::Tuple(all(results).into()),
            Self::Function(function) => Self::Function(Arc::new(FunctionType {
                parameters: all(&function.parameters),
                results: all(&function.results),
                is_variadic: function.is_variadic,
            })),
        }
    }
}

impl StructType {
    pub(super) fn new(fields: Vec<StructField>) -> Self {
        let by_name =
            fields.iter().enumerate().map(|(index, field)| (Arc::clone(&field.name), index)).collect();
        Self { fields, by_name }
    }

    /// The live fields of `message`, by their names in the schema and without their types.
    pub fn of_message(file: &ProtoFile, message: &Message) -> Self {
        let field = |field: &Field| StructField {
            name: field.name().into(),
            ty: GoType::Unknown,
            is_embedded: false,
            location: file.at(&field.name_span),
            declaration: field.statement.clone(),
            type_span: field.ty.span.clone(),
        };
        Self::new(message.live_fields().map(field).collect())
    }

    pub fn field(&self, name: &str) -> Option<&StructField> {
        self.fields.get(*self.by_name.get(name)?)
    }
}

impl StructField {
    pub fn is_exported(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }

    /// The tags after its type, as they are written.
    pub fn tags(&self) -> &str {
        self.location.source.slice(&(self.type_span.end..self.declaration.end)).trim()
    }

    pub fn written_type(&self) -> &str {
        let written = self.location.source.slice(&self.type_span);
        if written.contains('\n') { "struct{…}" } else { written }
    }
}
