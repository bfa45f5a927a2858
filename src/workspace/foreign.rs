//! The schemas that the checkout knows only by their generated code, as in a required API module.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::go_imports::OnDisk;
use crate::base::files::Files;
use crate::base::source::Source;
use crate::golang::generated::{descriptor_bytes, imported_packages};
use crate::schema::descriptor::{Layouts, Printed};
use crate::schema::{ImportIndex, ProtoFile, Schema};

pub struct ForeignSchema {
    /// Each file is printed from its descriptor, and has a path below its Go package's folder.
    pub schema: Schema,
    /// The modules that the checkout imports and that are not on disk. They may hold more.
    absent_modules: BTreeSet<String>,
    /// The Go package of each file.
    packages: BTreeMap<Utf8PathBuf, String>,
}

/// A Go file with messages.
struct Embedding {
    package: String,
    path: Utf8PathBuf,
    text: String,
    imports: Vec<String>,
}

impl ForeignSchema {
    /// Looks into `imported` and the packages that their generated code imports, but not into `own`.
    pub(super) fn load(
        files: &Files,
        imported: BTreeSet<String>,
        own: FxHashSet<String>,
        locate: impl Fn(&str) -> OnDisk + Sync,
    ) -> Self {
        let (mut pending, mut seen): (Vec<String>, FxHashSet<String>) = (imported.into_iter().collect(), own);
        let (mut texts, mut packages, mut absent_modules) =
            (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        while !pending.is_empty() {
            pending.retain(|package| seen.insert(package.clone()));
            let places: Vec<(String, OnDisk)> =
                pending.par_drain(..).map(|package| (package.clone(), locate(&package))).collect();
            let mut folders: Vec<(String, Utf8PathBuf)> = Vec::new();
            for (package, place) in places {
                match place {
                    OnDisk::At(folder) => folders.push((package, folder)),
                    OnDisk::NotDownloaded(module) => _ = absent_modules.insert(module),
                    OnDisk::Nowhere => {}
                }
            }
            let found: Vec<Embedding> = folders
                .par_iter()
                .flat_map(|(package, folder)| Embedding::all_in(files, package, folder))
                .collect();
            for Embedding { package, path, text, imports } in found {
                pending.extend(imports);
                packages.insert(path.clone(), package);
                texts.insert(path, text);
            }
        }
        let paths: Vec<Utf8PathBuf> = texts.keys().cloned().collect();
        let read =
            |path: &Utf8Path| Ok(Source::new(path, texts.get(path).context("it has no descriptor")?.clone()));
        let schema = Schema::load(&paths, &ImportIndex::new("/".into(), &paths, []), read);
        Self { schema, absent_modules, packages }
    }

    /// Says how many modules could not be looked into, and what to do about it.
    pub fn absence(&self) -> Option<String> {
        let first = self.absent_modules.first()?;
        let (subject, them) = match self.absent_modules.len() {
            1 => (format!("the imported module {first} is"), "it"),
            count => (format!("{count} imported modules are"), "them"),
        };
        Some(format!(
            "{subject} not on disk, so no message or struct in {them} was compared; run `go mod download`"
        ))
    }

    /// `None` for a file of another schema.
    pub fn package_of(&self, file: &ProtoFile) -> Option<&str> {
        self.packages.get(file.path()).map(String::as_str)
    }
}

impl Embedding {
    fn all_in(files: &Files, package: &str, folder: &Utf8Path) -> Vec<Self> {
        let outputs = files.list(folder).into_par_iter().filter(|path| path.as_str().ends_with(".pb.go"));
        outputs.filter_map(|path| Self::read(files, package, folder, &path)).collect()
    }

    /// Another module's file that cannot be read is not ours to report.
    fn read(files: &Files, package: &str, folder: &Utf8Path, path: &Utf8Path) -> Option<Self> {
        let code = String::from_utf8(files.bytes(path).ok()?).ok()?;
        // go-to-protobuf adds methods to structs that people wrote, and declares none.
        memchr::memmem::find(code.as_bytes(), b"\ntype ")?;
        let Printed { name, text, .. } = Printed::of(&descriptor_bytes(&code)?, &Layouts::default()).ok()?;
        // The well-known types stand for times, durations and scalars.
        (!name.starts_with("google/protobuf/")).then(|| Self {
            package: package.to_owned(),
            path: folder.join(name.trim_start_matches('/')),
            text,
            imports: imported_packages(&code).into_iter().map(str::to_owned).collect(),
        })
    }
}
