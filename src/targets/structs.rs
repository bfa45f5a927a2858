//! Kubernetes' go-to-protobuf writes a schema and its code from Go structs. This reads how to run it off those outputs.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Target;
use crate::base::paths;
use crate::base::source::Source;
use crate::golang::generated::imported_packages;
use crate::golang::{GoMod, Modules, is_test, semver};
use crate::kubernetes;
use crate::schema::{self, ProtoFile};
use crate::toolchain::{GoProgram, Toolchain};
use crate::workspace::Workspace;
use crate::workspace::inventory::is_hidden_from_go;

pub const SCHEMA_FILE: &str = "generated.proto";
const CODE_FILE: &str = "generated.pb.go";
/// Only Kubernetes 1.35 writes it.
pub const MARKERS_FILE: &str = "generated.protomessage.pb.go";
pub const OUTPUT_FILES: [&str; 3] = [SCHEMA_FILE, CODE_FILE, MARKERS_FILE];

const GENERATORS: &str = "k8s.io/code-generator";
/// It is released in step with the generators.
const RUNTIME: &str = "k8s.io/apimachinery";
const GO_TOOLS: &str = "golang.org/x/tools";
/// Earlier releases do not compile with Go 1.25.
const GO_TOOLS_VERSION: &str = "v0.26.0";

/// The Kubernetes release that renamed `--output-base`.
const HAS_OUTPUT_DIR: u64 = 30;
/// The one that took gogo out of the code.
const DROPS_GOGO: u64 = 35;

/// A Go package whose structs are the source of its `generated.proto`.
pub struct StructPackage {
    pub folder: Utf8PathBuf,
    pub import_path: String,
    /// As it was last generated.
    pub schema: ProtoFile,
    /// The files of [`OUTPUT_FILES`] that the project keeps, each with its last good text.
    pub outputs: BTreeMap<Utf8PathBuf, String>,
}

/// The packages of one module that one run serves.
pub struct StructRecipe {
    pub go_mod: Utf8PathBuf,
    pub packages: Vec<StructPackage>,
    flavour: Flavour,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Flavour {
    has_gogo_code: bool,
    has_gogo_options: bool,
    has_markers_file: bool,
}

pub struct StructTool {
    pub program: GoProgram,
    /// Those that it starts by name, apart from protoc and Go's own.
    pub helpers: [GoProgram; 2],
    pub flags: Vec<&'static str>,
    /// The flag that takes the folder in which each package lies at its import path.
    pub tree_flag: &'static str,
}

/// The folders that may hold a [`StructPackage`], but for those whose messages one of `configured` writes.
pub fn struct_folders(workspace: &Workspace, configured: &[Target]) -> Vec<Utf8PathBuf> {
    let inventory = workspace.inventory();
    let outputs = inventory.protos.iter().chain(&inventory.generated).filter(|path| {
        matches!(path.file_name(), Some(SCHEMA_FILE | CODE_FILE)) && !is_hidden_from_go(&workspace.root, path)
    });
    let is_taken = |folder: &Utf8Path| {
        let mut naming = configured.iter().filter(|target| target.files.contains(&folder.join(SCHEMA_FILE)));
        naming.any(|target| {
            target.plugins.iter().any(|plugin| plugin.known.is_some_and(|it| it.holds_messages))
        })
    };
    paths::sorted(outputs.map(|path| paths::folder_of(path)).filter(|folder| !is_taken(folder)))
}

impl StructPackage {
    fn at(folder: &Utf8Path, workspace: &Workspace, toolchain: &Toolchain) -> Option<Self> {
        let is_written_by_people = |path: &Utf8PathBuf| {
            path.extension() == Some("go") && !is_test(path) && !path.as_str().ends_with(".pb.go")
        };
        let paths = OUTPUT_FILES.map(|name| folder.join(name));
        if !paths.iter().all(|path| workspace.owns(path))
            || !workspace.files.list(folder).iter().any(is_written_by_people)
        {
            return None;
        }
        let last_good = |path: Utf8PathBuf| {
            let text = intact(workspace, &path).or_else(|| intact(workspace.base(toolchain)?, &path))?;
            Some((path, text))
        };
        let outputs: BTreeMap<Utf8PathBuf, String> = paths.into_iter().filter_map(last_good).collect();
        let (path, text) = outputs.get_key_value(&folder.join(SCHEMA_FILE))?;
        let schema: ProtoFile = schema::parse(&Source::new(path, text.clone())).ok()?;
        let import_path: String = workspace.generated().go_import_path(path)?;
        (kubernetes::is_go_to_protobuf_output(&schema.head())
            && outputs.contains_key(&folder.join(CODE_FILE)))
        .then(|| Self { folder: folder.to_owned(), import_path, schema, outputs })
    }

    /// Its entry in `--packages`. With a `+`, only the types that ask for a message get one.
    pub fn argument(&self) -> String {
        let ProtoFile { source, comments, messages, package, .. } = &self.schema;
        let all_ask = messages.iter().all(|message| {
            let above = source.comments_above(comments, message.statement.start);
            above.iter().any(|comment| source.slice(comment).contains("+protobuf=true"))
        });
        let sign: &str = if all_ask && !messages.is_empty() { "+" } else { "" };
        format!("{sign}{}={package}", self.import_path)
    }

    fn flavour(&self) -> Flavour {
        let code: &str = self.outputs.get(&self.folder.join(CODE_FILE)).map_or("", String::as_str);
        Flavour {
            has_gogo_code: imported_packages(code).contains(&"github.com/gogo/protobuf/proto"),
            has_gogo_options: self.schema.options.word("(gogoproto.marshaler_all)").is_some(),
            has_markers_file: self.outputs.contains_key(&self.folder.join(MARKERS_FILE)),
        }
    }
}

/// With LF line endings. `None` for a file that is absent, empty or in a merge conflict.
fn intact(workspace: &Workspace, path: &Utf8Path) -> Option<String> {
    let text: String = String::from_utf8_lossy(&workspace.files.bytes(path).ok()?).replace("\r\n", "\n");
    (!text.trim().is_empty() && !text.lines().any(|line| line.starts_with("<<<<<<< "))).then_some(text)
}

impl StructRecipe {
    pub fn all_for(folders: &[Utf8PathBuf], workspace: &Workspace, toolchain: &Toolchain) -> Vec<Self> {
        let mut groups: BTreeMap<(Utf8PathBuf, Flavour), Vec<StructPackage>> = BTreeMap::new();
        for package in folders.iter().filter_map(|folder| StructPackage::at(folder, workspace, toolchain)) {
            if let Some(module) = workspace.generated().module_of(&package.folder.join(CODE_FILE)) {
                groups.entry((module.folder.join("go.mod"), package.flavour())).or_default().push(package);
            }
        }
        groups.into_iter().map(|((go_mod, flavour), packages)| Self { go_mod, packages, flavour }).collect()
    }

    pub fn tool(&self, workspace: &Workspace) -> Result<StructTool> {
        let program: GoProgram = self.generator(workspace, "cmd/go-to-protobuf")?;
        // One in the checkout is Kubernetes' own, and as new as any.
        let release: u64 = semver(&program.version).map_or(u64::MAX, |version| version.minor);
        let flags = [
            (self.flavour.has_gogo_code && release >= DROPS_GOGO).then_some("--drop-gogo-go=false"),
            self.flavour.has_gogo_options.then_some("--keep-gogoproto"),
        ];
        let goimports = format!("{GO_TOOLS}/cmd/goimports");
        Ok(StructTool {
            program,
            helpers: [
                self.generator(workspace, "cmd/go-to-protobuf/protoc-gen-gogo")?,
                GoProgram::at_version(&goimports, Some(GO_TOOLS), GO_TOOLS_VERSION, None)?,
            ],
            flags: flags.into_iter().flatten().collect(),
            tree_flag: if release >= HAS_OUTPUT_DIR { "--output-dir" } else { "--output-base" },
        })
    }

    /// At the version of the nearest `go.mod` that has one, else at the runtime's, unless that cannot have written the code.
    fn generator(&self, workspace: &Workspace, command: &str) -> Result<GoProgram> {
        let (files, package) = (&workspace.files, format!("{GENERATORS}/{command}"));
        let mut others: Vec<&Utf8PathBuf> = workspace.inventory().go_mods.iter().collect();
        others.sort_by_key(|other| std::cmp::Reverse(paths::shared_depth(other, &self.go_mod)));
        // A go.mod of another module that does not parse is that module's concern.
        let pinned =
            others.into_iter().find_map(|go_mod| GoProgram::pinned_in(files, go_mod, &package).ok()?);
        let at =
            |version: &str| GoProgram::at_version(&package, Some(GENERATORS), version, Some(&self.go_mod));
        let mut program: GoProgram = match pinned {
            Some(program) => program.depending_only_on(&[]),
            None => {
                let own: GoMod = Modules::read(files, &self.go_mod)?.main;
                at(own.version_of(RUNTIME).with_context(|| {
                    format!("no go.mod gives a version of go-to-protobuf; run `go get -tool {package}`")
                })?)?
            }
        };
        let Some(version) = semver(&program.version) else { return Ok(program) };
        let Flavour { has_gogo_code, has_markers_file, .. } = self.flavour;
        if !has_gogo_code && (version.minor < DROPS_GOGO || (has_markers_file && version.minor > DROPS_GOGO))
        {
            program = at(&format!("v0.{DROPS_GOGO}.0"))?;
        }
        Ok(program.requiring(GO_TOOLS, GO_TOOLS_VERSION))
    }
}
