//! The Go files that can use migrating fields, read anew after each round of edits.

use std::collections::BTreeMap;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use anyhow::{Error, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::migration::Migration;
use super::uses::{Function, Index};
use crate::base::allow::{Allow, MARKER};
use crate::base::source::{Source, Span};
use crate::edit::go::{Body, EditedFiles};
use crate::golang::syntax::{Declaration, GoFile};
use crate::golang::typed::{Callable, PackageFile, Program};
use crate::schema::Schema;
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

pub struct Users<'a> {
    schema: &'a Schema,
    pub(super) migrations: &'a [Migration<'a>],
    tree: GoTree<'a>,
    /// The Go names of the old fields and of their peers.
    names: AhoCorasick,
    sources: BTreeMap<Utf8PathBuf, Arc<Source>>,
    /// Why other files that may be users could not be read.
    pub problems: Vec<Error>,
}

impl<'a> Users<'a> {
    /// `None`, with no Go read, if there is no migration.
    pub fn find(
        workspace: &'a Workspace,
        toolchain: &'a Toolchain,
        schema: &'a Schema,
        migrations: &'a [Migration<'a>],
        tests: Tests,
    ) -> Result<Option<Self>> {
        let Some(first) = migrations.first() else { return Ok(None) };
        let tree = GoTree::new(workspace, first.file.path(), toolchain, tests)?;
        let names = migrations.iter().flat_map(|migration| [migration.old_name(), migration.peer_name()]);
        let names = AhoCorasick::new(names.filter(|name| !name.is_empty()))?;
        let files = migrations.chunk_by(|one, other| one.file.path() == other.file.path());
        let packages: Vec<String> = files.flat_map(|same| tree.generated_packages(same[0].file)).collect();
        let (mut sources, mut problems) = (BTreeMap::new(), Vec::new());
        for user in tree.users(&packages, &tree.files(), &|source| names.is_match(&source.text)) {
            match user {
                Ok(file) => _ = sources.insert(file.source.path.clone(), file.source),
                Err(problem) => problems.push(problem),
            }
        }
        Ok(Some(Self { schema, migrations, tree, names, sources, problems }))
    }

    /// An edit may not start while a user is unread.
    pub fn complete(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.swap_remove(0)) }
    }

    /// From now on, sees the files as `edited` has them.
    pub fn follow(&mut self, edited: &EditedFiles) {
        self.tree.follow(&edited.changes().collect());
        for source in edited.sources() {
            let path: &Utf8Path = &source.path;
            self.sources.insert(path.to_owned(), Arc::clone(source));
        }
    }

    pub(super) fn allows(&self) -> Result<Vec<Allow>> {
        let mut allows: Vec<Allow> = Vec::new();
        for source in self.sources.values().filter(|source| source.text.contains(MARKER)) {
            allows.extend(Allow::all_in(source, &GoFile::parse(Arc::clone(source))?.comments));
        }
        Ok(allows)
    }

    /// Gives `examine` each function, and each package's variable, that mentions one of the names.
    pub fn examine<T>(&self, examine: impl FnOnce(&[Function<'_>]) -> T) -> Result<T> {
        let program: Program<'_> = self.tree.program(self.schema);
        let mut files: Vec<&PackageFile> = Vec::new();
        for source in self.sources.values() {
            files.push(program.adopt(GoFile::parse(Arc::clone(source))?));
        }
        let index = Index::new(self.migrations, &program, &files);
        let mut functions: Vec<Function<'_>> = Vec::new();
        for file in files {
            let syntax: &GoFile = &file.syntax;
            let matters = |span: &Span| self.names.is_match(syntax.text(span));
            for function in syntax.functions.iter().filter(|function| matters(&function.span)) {
                let typing = program.check(Callable { file, function });
                functions.push(Function::new(Body::of_function(syntax, function), typing, &program, &index));
            }
            for declaration in &syntax.declarations {
                let Declaration::Value(spec) = declaration else { continue };
                for value in spec.values.iter().filter(|value| matters(&value.span)) {
                    let typing = program.check_values(file, spec);
                    functions.push(Function::new(Body::of_value(syntax, value), typing, &program, &index));
                }
            }
        }
        Ok(examine(&functions))
    }
}
