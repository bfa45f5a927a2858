//! The files of a target and everything that they import, read once, hashed and compiled as read.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use crate::base::change::Change;
use crate::base::digest::Digest;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::schema::{self, Import, ProtoFile, well_known};
use crate::targets::Target;
use crate::toolchain::Toolchain;
use crate::workspace::{GoImports, Lookup};

pub struct Input {
    /// The name under which the compiler sees it.
    pub name: String,
    /// With LF line endings, so that how it was saved changes no output.
    pub file: ProtoFile,
    pub digest: Digest,
    /// Indices into [`Inputs::files`]. Well-known files come with the compiler, and are not listed.
    pub imports: Vec<usize>,
}

pub struct Inputs<'a> {
    pub target: &'a Target,
    /// The target's own files come first, in its order.
    pub files: Vec<Input>,
}

impl Input {
    fn read(name: &str, path: &Utf8Path, edits: &Change) -> Result<Self> {
        let edited = edits.files().iter().find(|file| file.path == path).and_then(|file| file.new.as_ref());
        let mut source = match edited {
            Some(bytes) => Source::new(path, String::from_utf8_lossy(bytes).into_owned()),
            None => Source::read(path)?,
        };
        if source.text.contains('\r') {
            source = Source::new(path, source.text.replace("\r\n", "\n"));
        }
        Ok(Self {
            name: name.to_owned(),
            digest: Digest::of(&source.text),
            file: schema::parse(&source)?,
            imports: Vec::new(),
        })
    }

    fn problem(&self, import: &Import, cause: &str) -> Problem {
        let message = format!("{} imports `{}`{cause}", paths::shown(self.file.path()), import.name);
        Problem::new(message).at(self.file.at(&import.statement))
    }
}

impl<'a> Inputs<'a> {
    pub fn load(target: &'a Target, edits: &Change, toolchain: &Toolchain) -> Result<Self> {
        let modules = GoImports::new(&target.go_mods(), toolchain)?;
        let mut unread: Vec<(String, Utf8PathBuf)> =
            target.files.iter().map(|path| (target.import_name(path), path.clone())).collect();
        let mut slots: HashMap<String, Option<usize>> =
            unread.iter().enumerate().map(|(slot, (name, _))| (name.clone(), Some(slot))).collect();
        let mut files: Vec<Input> = Vec::new();
        while !unread.is_empty() {
            let read: Vec<Result<Input>> =
                unread.par_drain(..).map(|(name, path)| Input::read(&name, &path, edits)).collect();
            let first_free = files.len() + read.len();
            for input in read {
                let mut input = input?;
                let mut listed = HashSet::new();
                for import in &input.file.imports {
                    if !listed.insert(&import.name) {
                        bail!(input.problem(import, " twice").help("remove one of the two"));
                    }
                    if !slots.contains_key(&import.name) {
                        let path = locate(target, &modules, &input, import)?;
                        slots
                            .insert(import.name.clone(), path.is_some().then_some(first_free + unread.len()));
                        unread.extend(path.map(|path| (import.name.clone(), path)));
                    }
                    input.imports.extend(slots[&import.name]);
                }
                files.push(input);
            }
        }
        let inputs = Self { target, files };
        inputs.refuse_cycles()?;
        Ok(inputs)
    }

    /// Appends to `order` what `start` imports and then `start`, but for what is in `seen`.
    pub fn visit(&self, start: usize, seen: &mut HashSet<usize>, order: &mut Vec<usize>) {
        // A stack of our own, as a chain of imports can be as long as the schema is large.
        let mut stack = Vec::from_iter(seen.insert(start).then(|| (start, self.files[start].imports.iter())));
        while let Some((slot, imports)) = stack.last_mut() {
            match imports.find(|import| seen.insert(**import)) {
                Some(&import) => stack.push((import, self.files[import].imports.iter())),
                None => {
                    order.push(*slot);
                    stack.pop();
                }
            }
        }
    }

    /// Only in a cycle does a file come before one that it imports.
    fn refuse_cycles(&self) -> Result<()> {
        let (mut seen, mut order) = (HashSet::new(), Vec::new());
        (0..self.files.len()).for_each(|slot| self.visit(slot, &mut seen, &mut order));
        let mut done = HashSet::new();
        for slot in order {
            let input = &self.files[slot];
            let back = input
                .imports
                .iter()
                .find(|import| !done.contains(*import))
                .map(|&import| &self.files[import].name);
            if let Some(import) = input.file.imports.iter().find(|import| Some(&import.name) == back) {
                bail!(
                    input
                        .problem(import, ", which leads back to it")
                        .help("break the import cycle: move the shared types into a third file")
                );
            }
            done.insert(slot);
        }
        Ok(())
    }
}

/// The file that `import` names, or `None` for a well-known one that the project has no copy of.
fn locate(
    target: &Target,
    modules: &GoImports<'_>,
    importer: &Input,
    import: &Import,
) -> Result<Option<Utf8PathBuf>> {
    if !paths::stays_inside(&import.name) || import.name.split('/').any(|part| part.is_empty() || part == ".")
    {
        let help = "write the path from an import root, with forward slashes and without `.` or `..`";
        bail!(importer.problem(import, ", which is not a plain relative path").help(help));
    }
    let mut places: Vec<Utf8PathBuf> = target.places_for(&import.name).collect();
    if let Some(path) = places.iter().find(|path| path.is_file()) {
        return Ok(Some(path.clone()));
    }
    if well_known::is_file(&import.name) {
        return Ok(None);
    }
    match modules.find(&import.name)? {
        Lookup::Found(path) => return Ok(Some(path)),
        Lookup::Absent(tried) => places.extend(tried),
    }
    let files = places.iter().map(|path| paths::shown(path));
    let go_mods = target.go_mods().into_iter().map(|path| format!("the modules of {}", paths::shown(&path)));
    let searched: Vec<String> = files.chain(go_mods).chain(["the well-known types".to_owned()]).collect();
    let help = format!(
        "searched:\n  {}\ncorrect the path, require its module in go.mod, or add its folder to the target's `include`",
        searched.join("\n  ")
    );
    bail!(importer.problem(import, ", which was not found").help(help))
}
