//! The Go files that can use migrating fields, read anew after each round of edits.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use anyhow::{Error, Result};
use camino::Utf8PathBuf;
use rayon::prelude::*;

use super::migration::Migration;
use super::ownership::Ownership;
use super::uses::{Function, Migrations};
use crate::base::allow::{Allow, MARKER};
use crate::base::source::{Source, Span};
use crate::edit::go::{Body, EditedFiles, EditedRanges, Model};
use crate::edit::reach::Reach;
use crate::golang::go_name;
use crate::golang::ir::Index;
use crate::golang::syntax::GoFile;
use crate::golang::typed::{Locator, PackageFile, Program, Unit};
use crate::schema::Schema;
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

pub struct Users<'a> {
    schema: &'a Schema,
    migrations: &'a [Migration<'a>],
    tree: GoTree<'a>,
    /// The Go names of the old fields and of their peers.
    names: AhoCorasick,
    sources: BTreeMap<Utf8PathBuf, Arc<Source>>,
    /// The files that may call a function of `sources`.
    reach: Vec<Utf8PathBuf>,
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
        let peers = migrations.iter().filter_map(|migration| migration.peer.map(|peer| go_name(peer.name())));
        let olds = migrations
            .iter()
            .flat_map(|migration| [migration.old_go.name.clone(), go_name(migration.old.name())]);
        let names = AhoCorasick::new(olds.chain(peers))?;
        let files = migrations.chunk_by(|one, other| one.file.path() == other.file.path());
        let packages: Vec<String> = files.flat_map(|same| tree.generated_packages(same[0].file)).collect();
        let (mut sources, mut problems) = (BTreeMap::new(), Vec::new());
        let Reach { paths: reach, files } = Reach::of(&tree, packages, &|text| names.is_match(text));
        for user in files {
            match user {
                Ok(file) => _ = sources.insert(file.source.path.clone(), Arc::clone(&file.source)),
                Err(problem) => problems.push(problem),
            }
        }
        Ok(Some(Self { schema, migrations, tree, names, sources, reach, problems }))
    }

    /// An edit may not start while a user is unread.
    pub fn complete(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.swap_remove(0)) }
    }

    /// From now on, sees the files as `edited` has them.
    pub fn follow(&mut self, edited: &EditedFiles) {
        self.tree.follow(&edited.changes().collect());
        for source in edited.sources() {
            self.sources.insert(source.path.clone(), Arc::clone(source));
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
    pub(super) fn examine<T>(
        &self,
        examine: impl for<'f> FnOnce(&[Function<'f>], &Ownership<'f>) -> T,
    ) -> Result<T> {
        let program: Program<'_> = self.tree.program(self.schema);
        let (model, migrations) = (Model::new(&program), Migrations::new(self.migrations));
        let bodies = self.bodies(&model, |file, span| self.names.is_match(file.text(span)))?;
        let functions: Vec<Function<'_>> =
            bodies.into_iter().map(|body| Function::new(body, &migrations)).collect();
        // The search for users has reported a file that cannot be read.
        let sources = || self.reach.par_iter().filter_map(|path| self.tree.read(path).ok());
        let built: OnceCell<Index<'_>> = OnceCell::new();
        let index =
            || built.get_or_init(|| Index::of_sources(&program, &model.bodies, sources(), &self.tree));
        Ok(examine(&functions, &Ownership::new(self.schema, &model, &index)))
    }

    /// What `work` makes of each function that an edit has touched.
    pub(super) fn in_edited<T>(
        &self,
        edited: &EditedFiles,
        work: impl Fn(&Body<'_>, &EditedRanges) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let program: Program<'_> = self.tree.program(self.schema);
        let edited_ranges = |file: &GoFile| edited.edited_ranges(&file.source.path);
        let model = Model::new(&program);
        let bodies = self.bodies(&model, |file, span| {
            edited_ranges(file).is_some_and(|edited_ranges| edited_ranges.touch(span))
        })?;
        Ok(bodies.iter().filter_map(|body| Some(work(body, edited_ranges(body.file)?))).flatten().collect())
    }

    fn bodies<'p>(
        &self,
        model: &'p Model<'p>,
        matters: impl Fn(&GoFile, &Span) -> bool,
    ) -> Result<Vec<Body<'p>>> {
        let parsed =
            self.sources.values().map(|source| Ok(model.program.adopt(GoFile::parse(Arc::clone(source))?)));
        let files: Vec<&PackageFile> = parsed.collect::<Result<_>>()?;
        let units = files.into_iter().flat_map(Unit::all_in);
        let wanted = units.filter(|unit| matters(&unit.file().syntax, unit.span()));
        Ok(wanted.map(|unit| Body::of(model, unit)).collect())
    }
}
