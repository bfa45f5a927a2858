//! The packages whose messages go-to-protobuf must be told of. It would declare a struct of any other anew.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;

use crate::base::files::Files;
use crate::golang::generated::declarations;
use crate::golang::{self, ModuleVersion, Modules, import_section, is_test, quoted_paths};
use crate::schema::{self, ProtoFile};
use crate::targets::{OUTPUT_FILES, SCHEMA_FILE, StructPackage, StructRecipe};
use crate::toolchain::Toolchain;
use crate::workspace::{GoImports, Lookup};

/// From the tool's default list. Other packages' maps and lists hold their types, as `ResourceList` does.
const ALWAYS: [&str; 5] = [
    "k8s.io/apimachinery/pkg/api/resource",
    "k8s.io/apimachinery/pkg/apis/meta/v1",
    "k8s.io/apimachinery/pkg/runtime",
    "k8s.io/apimachinery/pkg/runtime/schema",
    "k8s.io/apimachinery/pkg/util/intstr",
];
const GOGO: &str = "github.com/gogo/protobuf";
const GOGO_OPTIONS: &str = "gogoproto/gogo.proto";
/// The last release there will be.
const GOGO_VERSION: &str = "v1.3.2";

#[derive(Default)]
pub struct Imported {
    /// The proto package of each Go package.
    pub packages: BTreeMap<String, String>,
    /// The text of each schema that protoc will read, by its import.
    pub schemas: BTreeMap<String, Vec<u8>>,
}

pub struct Importer<'a> {
    pub recipe: &'a StructRecipe,
    pub modules: &'a Modules,
    pub lookup: GoImports<'a>,
    pub toolchain: &'a Toolchain,
}

impl Importer<'_> {
    pub fn imported(&self) -> Result<Imported> {
        let mut wanted: BTreeSet<String> = ALWAYS.map(str::to_owned).into();
        for package in &self.recipe.packages {
            wanted.extend(imports_of(&package.schema));
            wanted.extend(self.newly_used_by(package)?);
        }
        let (mut imported, mut pending) = (Imported::default(), Vec::from_iter(wanted.iter().cloned()));
        while let Some(package) = pending.pop() {
            let name = format!("{package}/{SCHEMA_FILE}");
            if !imported.schemas.contains_key(&name)
                && let Some(schema) = self.schema_of(&package)?
            {
                pending.extend(imports_of(&schema));
                imported.schemas.insert(name, schema.source.text.clone().into_bytes());
                if wanted.contains(&package) {
                    imported.packages.insert(package, schema.package.to_string());
                }
            }
        }
        imported.schemas.insert(format!("{GOGO}/{GOGO_OPTIONS}"), self.gogo_options()?);
        Ok(imported)
    }

    /// The imported packages that have a message which a type of `package` names, and that its schema lacks so far.
    fn newly_used_by(&self, package: &StructPackage) -> Result<Vec<String>> {
        let (files, known) = (&self.lookup.files, Vec::from_iter(imports_of(&package.schema)));
        let mut named: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for path in files.list(&package.folder) {
            let is_output: bool = OUTPUT_FILES.iter().any(|name| path.ends_with(name));
            if path.extension() != Some("go") || is_test(&path) || is_output {
                continue;
            }
            let source = files.source(&path)?;
            let selected: BTreeSet<String> = selected_in_types(&source.text);
            for import in quoted_paths(import_section(source.text.as_bytes())) {
                named.entry(import.to_owned()).or_default().extend(selected.iter().cloned());
            }
        }
        named.retain(|import, names| !names.is_empty() && !known.contains(import));
        let mut used: Vec<String> = Vec::new();
        for (import, names) in named {
            let schema: Option<ProtoFile> = self.schema_of(&import)?;
            if schema.iter().flat_map(|it| &it.messages).any(|message| names.contains(message.name.last())) {
                used.push(import);
            }
        }
        Ok(used)
    }

    /// `None` for a package that has none, that the project cannot import, or that this run writes.
    fn schema_of(&self, package: &str) -> Result<Option<ProtoFile>> {
        if self.recipe.packages.iter().any(|own| own.import_path == package) {
            return Ok(None);
        }
        let import = format!("{package}/{SCHEMA_FILE}");
        let path: Option<Utf8PathBuf> = match self.modules.vendor {
            Some(_) => self.lookup.find_local(&import),
            None => self.find(&import)?,
        };
        path.map(|path| Ok(schema::parse(&self.lookup.files.source(&path)?)?)).transpose()
    }

    /// Since Kubernetes 1.35 a project need not require gogo, though the tool still imports its options.
    fn gogo_options(&self) -> Result<Vec<u8>> {
        let path: Utf8PathBuf = match self.find(&format!("{GOGO}/{GOGO_OPTIONS}"))? {
            Some(path) => path,
            None => {
                let module = ModuleVersion { path: GOGO.to_owned(), version: GOGO_VERSION.to_owned() };
                let download = || self.toolchain.download_module(&module, self.modules);
                golang::cached(&module).map_or_else(download, Ok)?.join(GOGO_OPTIONS)
            }
        };
        Files::default().bytes(&path).with_context(|| format!("cannot read {path}"))
    }

    fn find(&self, import: &str) -> Result<Option<Utf8PathBuf>> {
        Ok(match self.lookup.find(import)? {
            Lookup::Found(path) => Some(path),
            Lookup::Absent(_) => None,
        })
    }
}

/// The Go packages whose schemas it imports.
fn imports_of(schema: &ProtoFile) -> impl Iterator<Item = String> {
    let folders = schema.imports.iter().filter_map(|import| import.name.strip_suffix(SCHEMA_FILE));
    folders.map(|folder| folder.trim_end_matches('/').to_owned())
}

/// `Pod`, for `type Job struct { Template v1.Pod }`.
fn selected_in_types(code: &str) -> BTreeSet<String> {
    let types = declarations(code).into_iter().filter(|part| part.code.first() == Some(&"type"));
    let selected = |code: Vec<&str>| -> Vec<String> {
        code.array_windows().filter(|[dot, _]| *dot == ".").map(|[_, name]| (*name).to_owned()).collect()
    };
    types.flat_map(|part| selected(part.code)).collect()
}
