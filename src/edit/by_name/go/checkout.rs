//! The Go code to search, in units that are each checked by themselves.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::source::Source;
use crate::edit::go::tree;
use crate::edit::reach::{Reach, is_from_plugin};
use crate::golang::syntax::{GoFile, Node};
use crate::golang::typed::{Callable, GoType, Locator, PackageFile, Program, TypeName, Unit};
use crate::workspace::GoTree;

pub struct Checkout<'p> {
    pub program: &'p Program<'p>,
    /// The units that can name a generated type, each with the named types that its expressions are made of.
    pub typed_units: Vec<(Unit<'p>, HashSet<TypeName>)>,
    /// Also those of packages that import no generated code, as middleware seldom does.
    sources: Vec<Arc<Source>>,
}

impl<'p> Checkout<'p> {
    pub fn read(
        tree: &GoTree<'_>,
        program: &'p Program<'p>,
        generated_packages: Vec<String>,
    ) -> Result<Self> {
        let files: Vec<Arc<GoFile>> =
            Reach::of(tree, generated_packages, &|_| true).files.into_iter().collect::<Result<_>>()?;
        let files: Vec<&'p PackageFile> = files.into_iter().map(|file| program.adopt(file)).collect();
        let with_types =
            |unit: Unit<'p>| (unit, unit.check(program).types().flat_map(named_types).cloned().collect());
        let typed_units = files.into_iter().flat_map(Unit::all_in).map(with_types).collect();
        let mut sources: Vec<Arc<Source>> =
            tree.files().into_par_iter().map(|path| tree.read(path)).collect::<Result<_>>()?;
        sources.retain(|source| !is_from_plugin(source));
        Ok(Self { program, typed_units, sources })
    }

    pub fn files_with(&self, text: &str) -> Result<Vec<&'p PackageFile>> {
        let sources: Vec<&Arc<Source>> =
            self.sources.par_iter().filter(|source| source.text.contains(text)).collect();
        let adopted = |source: &Arc<Source>| match self.program.file(&source.path) {
            Some(file) => Ok(file),
            None => Ok(self.program.adopt(GoFile::parse(Arc::clone(source))?)),
        };
        sources.into_iter().map(adopted).collect()
    }

    pub fn units_with(&self, text: &str) -> Result<Vec<Unit<'p>>> {
        let units = self.files_with(text)?.into_iter().flat_map(Unit::all_in);
        Ok(units.filter(|unit| unit.text().contains(text)).collect())
    }
}

pub fn roots(unit: Unit<'_>) -> Vec<Node<'_>> {
    match unit {
        Unit::Function(Callable { file, function }) => tree::of_function(&file.syntax, function),
        Unit::Values(_, spec) => spec.values.iter().map(Node::Expr).collect(),
    }
}

/// `Page` and `Job`, of `[]Page[*Job]`.
fn named_types(ty: &GoType) -> Vec<&TypeName> {
    match ty {
        GoType::Named(name, arguments) => arguments.iter().flat_map(named_types).chain([name]).collect(),
        GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) => named_types(inner),
        _ => Vec::new(),
    }
}
