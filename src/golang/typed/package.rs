//! The files of one package, and an index of the names that they declare.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::golang::syntax::{Declaration, Expr, ExprKind, Function, GoFile};

/// A file of one [`Program`](super::Program).
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct FileId(pub(super) usize);

pub struct PackageFile {
    pub id: FileId,
    pub syntax: Arc<GoFile>,
    /// The import path, with `_test` at its end in an external test.
    pub package: Arc<str>,
    /// The import that each qualifier was found to stand for.
    pub(super) qualifiers: RefCell<FxHashMap<Box<str>, Option<Arc<str>>>>,
}

/// A function or method, with the file that declares it.
#[derive(Clone, Copy)]
pub struct Callable<'p> {
    pub file: &'p PackageFile,
    pub function: &'p Function,
}

/// Where a name is declared: indices of a file of the program, and of a list in that file.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Declaration { file: usize, index: usize },
    Function { file: usize, index: usize },
}

#[derive(Default)]
pub(super) struct Package {
    pub name: Option<String>,
    /// A method is listed as `Type.method`.
    pub entries: FxHashMap<String, Entry>,
    /// Why files could not be read, until someone reports it.
    pub problems: RefCell<Vec<anyhow::Error>>,
}

impl Package {
    /// A name that an earlier file declares stays that file's.
    pub fn add(&mut self, file: usize, syntax: &GoFile) {
        self.name.get_or_insert_with(|| syntax.text(&syntax.package_name).to_owned());
        for (index, declaration) in syntax.declarations.iter().enumerate() {
            let names = match declaration {
                Declaration::Type(spec) => std::slice::from_ref(&spec.name),
                Declaration::Value(spec) => spec.names.as_slice(),
            };
            for name in names {
                self.entries
                    .entry(syntax.text(name).to_owned())
                    .or_insert(Entry::Declaration { file, index });
            }
        }
        for (index, function) in syntax.functions.iter().enumerate() {
            self.entries.entry(qualified_name(syntax, function)).or_insert(Entry::Function { file, index });
        }
    }
}

impl Callable<'_> {
    /// `Function`, or `Type.Method`.
    pub fn name(self) -> String {
        qualified_name(&self.file.syntax, self.function)
    }
}

fn qualified_name(file: &GoFile, function: &Function) -> String {
    let name = file.text(&function.name);
    match &function.receiver {
        Some(receiver) => [file.text(&receiver_parts(&receiver.ty).0.span), ".", name].concat(),
        None => name.to_owned(),
    }
}

/// The `T` and the `A, B` of `*T[A, B]`.
pub(super) fn receiver_parts(ty: &Expr) -> (&Expr, &[Expr]) {
    match &ty.kind {
        ExprKind::Paren(inner) | ExprKind::Unary { operand: inner, .. } => receiver_parts(inner),
        ExprKind::Index { operand, indices } => (operand, indices),
        _ => (ty, &[]),
    }
}
