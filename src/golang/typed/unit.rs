//! The pieces of a file that hold code: its functions, and the values of its variables and constants.

use super::package::{Callable, FileId, PackageFile};
use super::program::Program;
use super::typing::Typing;
use crate::base::source::Span;
use crate::golang::syntax::{Declaration, ValueSpec};

/// A function, or a line of a package's `var`, by where it starts.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct UnitId {
    pub file: FileId,
    start: usize,
}

/// Code that is checked by itself.
#[derive(Clone, Copy)]
pub enum Unit<'p> {
    Function(Callable<'p>),
    /// One line of a package's `var` or `const`.
    Values(&'p PackageFile, &'p ValueSpec),
}

impl<'p> Unit<'p> {
    pub fn all_in(file: &'p PackageFile) -> impl Iterator<Item = Self> {
        let values = file.syntax.declarations.iter().filter_map(move |declaration| match declaration {
            Declaration::Value(spec) => Some(Self::Values(file, spec)),
            Declaration::Type(_) => None,
        });
        let functions = file.syntax.functions.iter();
        functions.map(move |function| Self::Function(Callable { file, function })).chain(values)
    }

    pub fn around(file: &'p PackageFile, offset: usize) -> Option<Self> {
        let (functions, declarations) = (&file.syntax.functions, &file.syntax.declarations);
        let function = functions.get(functions.partition_point(|function| function.span.end <= offset));
        if let Some(function) = function.filter(|function| function.span.contains(&offset)) {
            return Some(Self::Function(Callable { file, function }));
        }
        let is_before = |declaration: &Declaration| match declaration {
            Declaration::Value(spec) => spec.span.end <= offset,
            Declaration::Type(spec) => spec.ty.span.end <= offset,
        };
        match declarations.get(declarations.partition_point(is_before))? {
            Declaration::Value(spec) if spec.span.contains(&offset) => Some(Self::Values(file, spec)),
            _ => None,
        }
    }

    pub fn id(self) -> UnitId {
        UnitId { file: self.file().id, start: self.span().start }
    }

    pub fn file(self) -> &'p PackageFile {
        let (Self::Function(Callable { file, .. }) | Self::Values(file, _)) = self;
        file
    }

    pub fn span(self) -> &'p Span {
        match self {
            Self::Function(callable) => &callable.function.span,
            Self::Values(_, spec) => &spec.span,
        }
    }

    pub fn text(self) -> &'p str {
        self.file().syntax.text(self.span())
    }

    /// `Function`, `Type.Method`, or the first name that the line declares.
    pub fn name(self) -> String {
        match self {
            Self::Function(callable) => callable.name(),
            Self::Values(file, spec) => {
                spec.names.first().map_or("", |name| file.syntax.text(name)).to_owned()
            }
        }
    }

    pub fn check(self, program: &'p Program<'p>) -> Typing<'p> {
        match self {
            Self::Function(callable) => program.check(callable),
            Self::Values(file, spec) => program.check_values(file, spec),
        }
    }
}

impl Callable<'_> {
    pub fn id(self) -> UnitId {
        Unit::Function(self).id()
    }
}

impl Program<'_> {
    pub fn unit(&self, id: UnitId) -> Option<Unit<'_>> {
        Unit::around(self.file_with_id(id.file)?, id.start)
    }

    pub fn function(&self, id: UnitId) -> Option<Callable<'_>> {
        if let Unit::Function(callable) = self.unit(id)? { Some(callable) } else { None }
    }
}
