//! A type's name where it is used, and what linking found it to mean.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::name::FullName;
use super::scalar::Scalar;
use crate::base::source::Span;

/// The parser sets how it is written, and linking sets the rest.
#[derive(Debug)]
pub struct TypeRef {
    pub written: String,
    pub span: Span,
    pub name: FullName,
    pub kind: TypeKind,
    pub home: Home,
    /// Indices of this file's imports that provide it or, for absent files, that may.
    pub imports: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TypeKind {
    Scalar(Scalar),
    Message,
    Enum,
    /// Defined in no file at hand.
    Unknown,
}

/// Where a type is defined.
#[derive(Debug)]
pub enum Home {
    /// In a file of the schema, at the index `slot`.
    File { slot: usize, head: Arc<FileHead> },
    /// In no file at hand. These absent imports have a path that spells its package.
    Absent(Vec<String>),
}

/// What tells one kind of file from another without reading its declarations.
#[derive(Debug)]
pub struct FileHead {
    pub path: Utf8PathBuf,
    pub package: FullName,
    /// The comments above `syntax` or `package`.
    pub comments: String,
}

impl TypeRef {
    pub(super) fn new(written: String, span: Span) -> Self {
        let kind = Scalar::named(&written).map_or(TypeKind::Unknown, TypeKind::Scalar);
        let name = FullName::new(written.trim_start_matches('.'));
        Self { written, span, name, kind, home: Home::Absent(Vec::new()), imports: Vec::new() }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            TypeKind::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        self.scalar().is_some()
    }

    /// Whether it takes a file that is not at hand.
    pub fn is_absent(&self) -> bool {
        !self.is_scalar() && self.slot().is_none()
    }

    /// Whether no file at hand defines it, and no absent one can.
    pub fn is_undefined(&self) -> bool {
        self.is_absent() && self.imports.is_empty()
    }

    pub(super) fn slot(&self) -> Option<usize> {
        match self.home {
            Home::File { slot, .. } => Some(slot),
            Home::Absent(_) => None,
        }
    }
}
