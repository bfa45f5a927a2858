//! One run of go-to-protobuf on a copy, or the memory of one.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use super::imports::{Imported, Importer};
use super::tree::Tree;
use crate::base::digest::Digest;
use crate::base::problem::Problem;
use crate::base::process::Failure;
use crate::base::scratch::Scratch;
use crate::base::{change, paths};
use crate::generate::copy_of;
use crate::generate::execution::Execution;
use crate::golang::Modules;
use crate::targets::{StructPackage, StructRecipe, StructTool};
use crate::toolchain::GoProgram;
use crate::workspace::{GoImports, Workspace};

/// Enough for today's structs, the base's, and those of the commits that a proof goes back to.
const KEPT_RUNS: usize = 6;

/// The files of the recipe's packages that the tool wrote or changed, by their paths in the checkout.
pub type Written = BTreeMap<Utf8PathBuf, String>;

pub struct Job<'a> {
    recipe: &'a StructRecipe,
    execution: Execution<'a>,
    tool: StructTool,
    /// The path of the recipe's module, which is its folder in the tree.
    module: String,
    arguments: Vec<String>,
    tree: Tree,
    /// Of all that decides the output.
    pub digest: Digest,
}

impl<'a> Job<'a> {
    /// `workspace` is the revision that `recipe` was read from.
    pub fn new(recipe: &'a StructRecipe, workspace: &Workspace, execution: Execution<'a>) -> Result<Self> {
        let (files, toolchain) = (&workspace.files, execution.toolchain);
        let tool: StructTool = recipe.tool(workspace)?;
        let modules = &Modules::read(files, &recipe.go_mod)?;
        let lookup = GoImports::new(files, std::slice::from_ref(&recipe.go_mod), toolchain)?;
        let Imported { packages, schemas } = Importer { recipe, modules, lookup, toolchain }.imported()?;
        let mut tree =
            Tree::of_go(files, modules, recipe, &Vec::from_iter(packages.keys().map(String::as_str)))?;
        tree.files.extend(schemas);

        let own: Vec<String> = recipe.packages.iter().map(StructPackage::argument).collect();
        // The `-` says that a package is only read.
        let others: Vec<String> = packages.iter().map(|(path, name)| format!("-{path}={name}")).collect();
        let mut arguments = vec![
            format!("--packages={}", own.join(",")),
            format!("--apimachinery-packages={}", others.join(",")),
        ];
        arguments.extend(tool.flags.iter().map(|flag| (*flag).to_owned()));

        let mut parts = vec![tree.digest(), Digest::of_parts(&arguments), Digest::of(recipe.go_mod.as_str())];
        parts.push(Digest::of_parts([env!("CARGO_PKG_VERSION"), &execution.compilers.fingerprint()]));
        for program in tool.helpers.iter().chain([&tool.program]) {
            parts.push(execution.runners.source_digest(program)?);
        }
        let (module, digest) = (modules.main.module.clone(), Digest::of_parts(parts));
        Ok(Self { recipe, execution, tool, module, arguments, tree, digest })
    }

    /// The inner error is the tool's own word on the structs. The outer one says why it could not be asked.
    pub fn written(&self) -> Result<Result<Written, Problem>> {
        let folders = Digest::of_parts(self.recipe.packages.iter().map(|package| package.folder.as_str()));
        let entry = format!("runs/structs-{}/{}", folders.short(), self.digest.short());
        let memo: Utf8PathBuf = self.execution.toolchain.cache.path(&entry)?;
        if let Some(written) = recall(&memo) {
            return Ok(Ok(written));
        }
        // A cache that cannot be written costs time only.
        Ok(self.run()?.inspect(|written| _ = remember(&memo, written)))
    }

    fn run(&self) -> Result<Result<Written, Problem>> {
        let Execution { toolchain, compilers, runners, .. } = self.execution;
        let built = |program: &GoProgram| Ok(runners.built(program).map_err(|error| copy_of(&error))?);
        let protoc: Utf8PathBuf = compilers.protoc()?;
        let mut helpers: Vec<Utf8PathBuf> = self.tool.helpers.iter().map(built).collect::<Result<_>>()?;
        helpers.push(protoc);
        let program: Utf8PathBuf = built(&self.tool.program)?;

        let scratch = Scratch::new()?;
        let (top, header) = (scratch.path().join("src"), scratch.path().join("no-header.txt"));
        self.tree.write_to(&top)?;
        fs::write(&header, "").with_context(|| format!("cannot write {header}"))?;
        let mut arguments: Vec<String> = self.arguments.clone();
        arguments.extend([format!("{}={top}", self.tool.tree_flag), format!("--go-header-file={header}")]);

        let (copy, home) = (top.join(&self.module), paths::folder_of(&self.recipe.go_mod));
        toolchain.progress.step(&format!("running {self} on a copy of {}", self.module));
        match toolchain.run_in_copy(&program, &arguments, &copy, &helpers)? {
            Ok(_) => Ok(Ok(self.read_back(&top)?)),
            Err(Failure::Exited { stderr, .. }) => {
                let said: String = stderr.replace(copy.as_str(), home.as_str()).replace(top.as_str(), ".");
                let lines: Vec<&str> = said.lines().map(without_time).collect();
                let problem = Problem::new(format!("{self} failed:\n{}", lines.join("\n")));
                Ok(Err(problem.help("correct the structs or their tags; no file was changed")))
            }
            Err(failure) => Err(Problem::new(format!("{self} {failure}")).into()),
        }
    }

    fn read_back(&self, top: &Utf8Path) -> Result<Written> {
        let mut written = Written::new();
        for package in &self.recipe.packages {
            for entry in top.join(&package.import_path).read_dir_utf8()? {
                let entry = entry?;
                let before = self.tree.files.get(&format!("{}/{}", package.import_path, entry.file_name()));
                if let Ok(text) = fs::read_to_string(entry.path())
                    && before.is_none_or(|before| before != text.as_bytes())
                {
                    written.insert(package.folder.join(entry.file_name()), text);
                }
            }
        }
        Ok(written)
    }
}

impl std::fmt::Display for Job<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.tool.program.name(), self.tool.program.version)
    }
}

/// Go's log starts a line with `2006/01/02 15:04:05 `.
fn without_time(line: &str) -> &str {
    let is_time = |start: &str| start.chars().all(|letter| letter.is_ascii_digit() || "/: ".contains(letter));
    line.split_at_checked("2006/01/02 15:04:05 ".len())
        .filter(|(start, _)| is_time(start))
        .map_or(line, |it| it.1)
}

/// An absent or damaged file proves nothing. gzip's checksum finds the damage.
fn recall(memo: &Utf8Path) -> Option<Written> {
    let text: String = std::io::read_to_string(GzDecoder::new(fs::File::open(memo).ok()?)).ok()?;
    serde_json::from_str(&text).ok()
}

fn remember(memo: &Utf8Path, written: &Written) -> Result<()> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&serde_json::to_vec(written)?)?;
    change::write_atomically(memo, &packed.finish()?)?;
    let mut runs: Vec<fs::DirEntry> = fs::read_dir(paths::folder_of(memo))?.flatten().collect();
    runs.sort_by_cached_key(|run| std::cmp::Reverse(run.metadata().and_then(|it| it.modified()).ok()));
    Ok(runs.iter().skip(KEPT_RUNS).try_for_each(|old| fs::remove_file(old.path()))?)
}
