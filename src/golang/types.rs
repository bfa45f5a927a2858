//! Go types, with each name tied to the import path of its package.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use tree_sitter::Node;

use super::file::{GoFile, children, fields};
use super::packages::Packages;
use crate::base::source::Location;

const BASIC_TYPES: [&str; 19] = [
    "bool",
    "string",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
    "byte",
    "rune",
    "float32",
    "float64",
    "complex64",
    "complex128",
];

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TypeName {
    pub package: String,
    pub name: String,
}

impl TypeName {
    /// From `example.com/pkg.Name`.
    pub fn parse(text: &str) -> Option<Self> {
        let (package, name) =
            text.rsplit_once('.').filter(|(package, name)| !package.is_empty() && !name.contains('/'))?;
        Some(Self { package: package.to_owned(), name: name.to_owned() })
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.package, self.name)
    }
}

#[derive(Clone, Debug)]
pub enum GoType {
    Basic(&'static str),
    /// With its type arguments.
    Named(TypeName, Arc<[GoType]>),
    Pointer(Arc<GoType>),
    /// A slice or an array.
    List(Arc<GoType>),
    Map(Arc<GoType>, Arc<GoType>),
    Struct(Arc<[StructField]>),
    /// A function or a channel.
    Behaviour,
    /// An interface, or a type parameter without an argument.
    Any,
}

impl GoType {
    /// The named type at the bottom of pointers, lists and maps.
    pub fn core_name(&self) -> Option<&TypeName> {
        match self {
            Self::Named(name, _) => Some(name),
            Self::Pointer(inner) | Self::List(inner) | Self::Map(_, inner) => inner.core_name(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct StructField {
    pub name: String,
    pub ty: GoType,
    pub written_type: String,
    pub is_embedded: bool,
    /// Of the name.
    pub location: Location,
    pub doc: Vec<String>,
}

impl StructField {
    pub fn is_exported(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }
}

/// What the names in one file's types mean.
pub(super) struct Scope<'a> {
    pub packages: &'a Packages<'a>,
    pub file: &'a GoFile,
    pub package: &'a str,
    pub type_arguments: HashMap<&'a str, GoType>,
}

impl Scope<'_> {
    /// Also reads an expression that stands for a type, as in `new(T)` and `T(x)`.
    pub fn type_of(&self, node: Node<'_>) -> GoType {
        let part = |field: &str| {
            Arc::new(node.child_by_field_name(field).map_or(GoType::Any, |part| self.type_of(part)))
        };
        let inner = || children(node).next().map_or(GoType::Any, |inner| self.type_of(inner));
        let qualified = |qualifier: &str, name: &str| {
            let package = self.package_called(self.file.field_text(node, qualifier));
            package.map_or(GoType::Any, |package| named(package, self.file.field_text(node, name)))
        };
        match node.kind() {
            "type_identifier" | "identifier" => self.unqualified(self.file.text(node)),
            "qualified_type" => qualified("package", "name"),
            "selector_expression" => qualified("operand", "field"),
            "generic_type" => match (part("type").as_ref(), node.child_by_field_name("type_arguments")) {
                (GoType::Named(name, _), Some(arguments)) => GoType::Named(
                    name.clone(),
                    children(arguments).map(|argument| self.type_of(argument)).collect(),
                ),
                _ => GoType::Any,
            },
            "parenthesized_type" | "type_elem" => inner(),
            "pointer_type" => GoType::Pointer(Arc::new(inner())),
            "slice_type" | "array_type" | "implicit_length_array_type" => GoType::List(part("element")),
            "map_type" => GoType::Map(part("key"), part("value")),
            "struct_type" => GoType::Struct(
                children(node).flat_map(children).flat_map(|field| self.struct_fields(field)).collect(),
            ),
            "function_type" | "channel_type" => GoType::Behaviour,
            _ => GoType::Any,
        }
    }

    fn struct_fields(&self, declaration: Node<'_>) -> Vec<StructField> {
        let Some(type_node) = declaration.child_by_field_name("type") else { return Vec::new() };
        let (ty, written) = (self.type_of(type_node), self.file.text(type_node));
        let field = |name: &str, node: Node<'_>, is_embedded: bool| StructField {
            name: name.to_owned(),
            ty: ty.clone(),
            written_type: if written.contains('\n') { "struct{…}".to_owned() } else { written.to_owned() },
            is_embedded,
            location: self.file.at(node),
            doc: self.file.doc(declaration),
        };
        match fields(declaration, "name").as_slice() {
            [] => vec![field(
                written.split('[').next().and_then(|name| name.rsplit('.').next()).unwrap_or(written),
                type_node,
                true,
            )],
            names => names.iter().map(|&name| field(self.file.text(name), name, false)).collect(),
        }
    }

    fn unqualified(&self, name: &str) -> GoType {
        if let Some(argument) = self.type_arguments.get(name) {
            return argument.clone();
        }
        match BASIC_TYPES.into_iter().find(|basic| *basic == name) {
            Some(basic) => GoType::Basic(basic),
            None if matches!(name, "any" | "error") => GoType::Any,
            None => {
                let mut dotted = self
                    .file
                    .imports
                    .iter()
                    .filter(|import| import.alias.as_deref() == Some("."))
                    .map(|import| import.path.as_str());
                let is_home = |package: &&str| self.packages.declares(package, name);
                let imported = dotted
                    .clone()
                    .find(is_home)
                    .or_else(|| dotted.next().filter(|_| !is_home(&self.package)));
                named(imported.unwrap_or(self.package), name)
            }
        }
    }

    /// The import that `qualifier` stands for. A package's name is nearly always in its path.
    pub fn package_called(&self, qualifier: &str) -> Option<&str> {
        let imports = &self.file.imports;
        let plain = || imports.iter().filter(|import| import.alias.is_none());
        let is_version =
            |part: &str| part.strip_prefix('v').is_some_and(|digits| digits.parse::<u8>().is_ok());
        let found = (imports.iter().find(|import| import.alias.as_deref() == Some(qualifier)))
            .or_else(|| plain().find(|import| import.path.rsplit('/').next() == Some(qualifier)))
            .or_else(|| {
                plain().find(|import| self.packages.name_of(&import.path).as_deref() == Some(qualifier))
            })
            .or_else(|| {
                plain().find(|import| {
                    import.path.rsplit(['/', '.', '-']).find(|part| !is_version(part)) == Some(qualifier)
                })
            });
        found.map(|import| import.path.as_str())
    }
}

fn named(package: &str, name: &str) -> GoType {
    GoType::Named(TypeName { package: package.to_owned(), name: name.to_owned() }, Arc::default())
}
