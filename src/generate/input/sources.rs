//! The files of a target and everything that they import, read once, hashed and compiled as read.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;
use prost::bytes::Bytes;
use prost_types::FileDescriptorProto;
use rayon::prelude::*;

use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::schema::descriptor::{Layouts, Printed};
use crate::schema::{self, Import, ProtoFile};
use crate::targets::imports::{Found, Resolver};
use crate::targets::{ManagedOptions, Target, Unmanaged};
use crate::toolchain::Toolchain;
use crate::workspace::GoImports;
use crate::workspace::config::generate::Scope;

pub struct Input {
    /// The name under which the compiler sees it.
    pub name: String,
    /// With LF line endings, so that how it was saved changes no output.
    pub file: ProtoFile,
    /// What managed mode sets once it is compiled.
    pub managed: ManagedOptions,
    /// For a file that is taken from Go code. If it is a module's, `file` has its imports and nothing else.
    pub descriptor: Option<Bytes>,
    /// Of its name and content, and of all that it imports.
    pub digest: Digest,
    /// Indices into [`Inputs::files`]. Well-known files come with the compiler, and are not listed.
    pub imports: Vec<usize>,
    /// Why it cannot be compiled here, if that is no mistake in it.
    pub obstacle: Option<String>,
}

/// Sources as they were: the descriptor that the code of each embeds.
pub type Descriptors = HashMap<Utf8PathBuf, Vec<u8>>;

pub struct Inputs<'a> {
    pub target: &'a Target,
    /// What they were read from, and their outputs are compared with.
    pub view: Files,
    /// The target's own files come first, in its order.
    pub files: Vec<Input>,
    /// The packages of Go modules in which an import was found only because the old code imports them.
    pub go_packages: BTreeSet<String>,
    pub is_trial: bool,
}

impl Input {
    fn new(name: &str, file: ProtoFile, descriptor: Option<Bytes>) -> Self {
        let content = descriptor.as_deref().unwrap_or(file.source.text.as_bytes());
        let digest = Digest::of_parts([name.as_bytes(), content]);
        Self {
            name: name.to_owned(),
            managed: ManagedOptions::default(),
            file,
            descriptor,
            digest,
            imports: Vec::new(),
            obstacle: None,
        }
    }

    fn read(name: &str, path: &Utf8Path, target: &Target, view: &Files) -> Result<Self> {
        let mut source = view.source(path)?;
        if source.text.contains('\r') {
            source = Source::new(path, source.text.replace("\r\n", "\n"));
        }
        let mut input = Self::new(name, schema::parse(&source)?, None);
        if let Some(managed) = target.managed.as_ref().filter(|managed| managed.covers(path, name)) {
            input.managed = managed.options_for(&input.file, name);
            input.digest = Digest::of_parts([input.digest, input.managed.digest()]);
        }
        Ok(input)
    }

    fn as_it_was(name: &str, path: &Utf8Path, descriptor: &[u8]) -> Result<Self> {
        let printed = Printed::of(descriptor, &Layouts::default())?;
        ensure!(printed.name == name, "it was compiled under another name");
        Ok(Self::new(
            name,
            schema::parse(&Source::new(path, printed.text))?,
            Some(without_comments(descriptor)),
        ))
    }

    fn embedded(name: &str, go_file: &Utf8Path, descriptor: &[u8]) -> Result<Self> {
        let decoded = FileDescriptorProto::decode(descriptor)?;
        let mut outline =
            String::from(if decoded.syntax() == "editions" { "edition = \"2023\";\n" } else { "" });
        for (index, import) in (0..).zip(&decoded.dependency) {
            let kind = if decoded.public_dependency.contains(&index) { "public" } else { "" };
            outline += &format!("import {kind} {import:?};\n");
        }
        Ok(Self::new(
            name,
            schema::parse(&Source::new(go_file, outline))?,
            Some(without_comments(descriptor)),
        ))
    }

    /// As the plugins will see it.
    pub fn go_package(&self) -> Option<&str> {
        self.managed.file.go_package.as_deref().or(self.file.options.text("go_package"))
    }

    fn problem(&self, import: &Import, cause: &str) -> Problem {
        let message = format!("{} imports `{}`{cause}", paths::shown(self.file.path()), import.name);
        Problem::new(message).at(self.file.at(&import.statement))
    }
}

impl<'a> Inputs<'a> {
    pub fn load(target: &'a Target, view: &Files, past: &Descriptors, toolchain: &Toolchain) -> Result<Self> {
        let modules = GoImports::when_needed(view, &target.imports.go_mods, toolchain);
        let resolver = Resolver::new(&target.imports, &modules);
        let own = target.files.iter().map(|path| (target.imports.name_of(path), Found::File(path.clone())));
        let mut unread: Vec<(String, Found)> = own.collect();
        let mut slots: HashMap<String, Result<Option<usize>, String>> =
            unread.iter().enumerate().map(|(slot, (name, _))| (name.clone(), Ok(Some(slot)))).collect();
        let mut files: Vec<Input> = Vec::new();
        while !unread.is_empty() {
            let read = unread.par_drain(..).filter_map(|(name, found)| match found {
                Found::File(path) => Some(match past.get(&path) {
                    Some(descriptor) => Input::as_it_was(&name, &path, descriptor),
                    None => Input::read(&name, &path, target, view),
                }),
                Found::Embedded(go_file, descriptor) => Some(Input::embedded(&name, &go_file, &descriptor)),
                Found::Renamed(source) => {
                    Some(schema::parse(&source).map(|file| Input::new(&name, file, None)).map_err(Into::into))
                }
                Found::WellKnown => None,
            });
            let read: Vec<Result<Input>> = read.collect();
            let first_free = files.len() + read.len();
            for input in read {
                let mut input = input?;
                let is_own = files.len() < target.files.len();
                let mut listed = HashSet::new();
                for import in &input.file.imports {
                    if !listed.insert(&import.name) {
                        bail!(input.problem(import, " twice").help("remove one of the two"));
                    }
                    if !slots.contains_key(&import.name) {
                        let slot = match locate(&resolver, &input, import) {
                            Ok(Found::WellKnown) => Ok(None),
                            Ok(found) => {
                                unread.push((import.name.clone(), found));
                                Ok(Some(first_free + unread.len() - 1))
                            }
                            Err(problem) if is_excused(target, import, is_own) => {
                                Err(obstacle(import, &problem))
                            }
                            Err(problem) => return Err(problem),
                        };
                        slots.insert(import.name.clone(), slot);
                    }
                    match slots.get(&import.name) {
                        Some(Ok(slot)) => input.imports.extend(slot),
                        Some(Err(obstacle)) => input.obstacle = Some(obstacle.clone()),
                        None => {}
                    }
                }
                files.push(input);
            }
        }
        let mut inputs = Self {
            target,
            view: view.clone(),
            files,
            go_packages: resolver.into_packages_used(),
            is_trial: false,
        };
        inputs.pass_on_from_imports()?;
        inputs.pass_on_within_run();
        Ok(inputs)
    }

    pub fn own(&self) -> impl Iterator<Item = (usize, &Input)> {
        self.files.iter().take(self.target.files.len()).enumerate()
    }

    /// The outputs of the files that cannot be compiled here, or those files if they have none.
    pub fn blocked_outputs(&self) -> Vec<Unmanaged> {
        let mut blocked: Vec<Unmanaged> = Vec::new();
        for (_, input) in self.own() {
            let Some(reason) = &input.obstacle else { continue };
            let mut paths: Vec<Utf8PathBuf> =
                self.target.known_outputs(input.file.path()).map(|(_, path)| path.clone()).collect();
            if paths.is_empty() {
                paths.push(input.file.path().to_owned());
            }
            blocked.extend(paths.into_iter().map(|path| Unmanaged { path, reason: reason.clone() }));
        }
        blocked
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

    /// A plugin that must see all of the files would write something else for a part of them.
    fn pass_on_within_run(&mut self) {
        let obstacle = self.own().find_map(|(_, input)| input.obstacle.clone());
        if obstacle.is_some() && self.target.scope() == Scope::All {
            for input in self.files.iter_mut().filter(|input| input.obstacle.is_none()) {
                input.obstacle.clone_from(&obstacle);
            }
        }
    }

    /// Gives each file the digests and obstacles of its imports, and refuses a cycle.
    fn pass_on_from_imports(&mut self) -> Result<()> {
        let (mut seen, mut order) = (HashSet::new(), Vec::new());
        for slot in 0..self.files.len() {
            self.visit(slot, &mut seen, &mut order);
        }
        let mut done = HashSet::new();
        for slot in order {
            let input = &self.files[slot];
            // Only in a cycle does a file come before one that it imports.
            let back = input
                .imports
                .iter()
                .find(|import| !done.contains(*import))
                .map(|&import| &self.files[import].name);
            if let Some(import) = input.file.imports.iter().find(|import| Some(&import.name) == back) {
                let help = "break the import cycle: move the shared types into a third file";
                bail!(input.problem(import, ", which leads back to it").help(help));
            }
            let with_imports =
                || [input].into_iter().chain(input.imports.iter().map(|&import| &self.files[import]));
            let digest = Digest::of_parts(with_imports().map(|file| file.digest));
            let obstacle = with_imports().find_map(|file| file.obstacle.clone());
            (self.files[slot].digest, self.files[slot].obstacle) = (digest, obstacle);
            done.insert(slot);
        }
        Ok(())
    }
}

/// The OpenAPI plugins complain of each message in a file that has not even an empty list of comments.
fn without_comments(descriptor: &[u8]) -> Bytes {
    let empty = FileDescriptorProto { source_code_info: Some(Default::default()), ..Default::default() };
    [descriptor, &empty.encode_to_vec()].concat().into()
}

fn locate(resolver: &Resolver<'_>, importer: &Input, import: &Import) -> Result<Found> {
    if !paths::stays_inside(&import.name) || import.name.split('/').any(|part| part.is_empty() || part == ".")
    {
        let help = "write the path from an import root, with forward slashes and without `.` or `..`";
        bail!(importer.problem(import, ", which is not a plain relative path").help(help));
    }
    let missing = || importer.problem(import, ", which was not found").help(resolver.advice(&import.name));
    Ok(resolver.find(&import.name)?.ok_or_else(missing)?)
}

/// A discovered file may need what its author had and we lack. A new import may be a typing mistake.
fn is_excused(target: &Target, import: &Import, is_own: bool) -> bool {
    target.is_optional()
        || target
            .evidence
            .as_ref()
            .is_some_and(|evidence| !is_own || evidence.old_imports.contains(&import.name))
}

fn obstacle(import: &Import, problem: &anyhow::Error) -> String {
    let is_absent = problem.downcast_ref::<Problem>().is_some_and(|problem| problem.location.is_some());
    match crate::targets::imports::module_for(&import.name) {
        _ if !is_absent => format!(
            "it needs `{}`, and {}",
            import.name,
            problem.to_string().lines().next().unwrap_or_default().trim_end_matches(':')
        ),
        Some(module) => format!("it needs `{}`; run `go get {module}`", import.name),
        None => format!("it needs `{}`, which is not in the checkout or in a Go module", import.name),
    }
}
