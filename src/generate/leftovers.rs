//! The generated files that no target writes. An orphan is one whose source is shown to be gone.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::base::Base;
use super::inputs::{Input, Inputs};
use super::output::Output;
use super::schema_change::SchemaChanges;
use crate::base::change::FileChange;
use crate::base::paths;
use crate::golang::generated::{descriptor_bytes, is_generated};
use crate::targets::{Plugin, Sweep, Target, Targets, Unmanaged};
use crate::workspace::Workspace;
use crate::workspace::catalogue::{self, Contents, Trigger};
use crate::workspace::generated::{GeneratedFile, Outline};

pub struct Orphan {
    pub path: Utf8PathBuf,
    /// What is gone.
    pub reason: String,
    content: Vec<u8>,
}

impl Orphan {
    pub fn deletion(&self) -> FileChange {
        FileChange { path: self.path.clone(), old: Some(self.content.clone()), new: None }
    }
}

pub struct Leftovers<'a> {
    pub workspace: &'a Workspace,
    pub base: &'a Base<'a>,
    pub targets: &'a Targets,
    pub inputs: &'a [Inputs<'a>],
    pub changes: &'a SchemaChanges,
    pub outputs: &'a [Output<'a>],
    pub proven: &'a HashSet<Utf8PathBuf>,
}

impl Leftovers<'_> {
    /// The orphans, and all that is left alone. `withheld` is what this run has decided to leave alone.
    pub fn sort_out(&self, withheld: Vec<Unmanaged>) -> Result<(Vec<Orphan>, Vec<Unmanaged>)> {
        let written: HashSet<&Utf8Path> = self.written().collect();
        let mut reasons: BTreeMap<Utf8PathBuf, String> =
            withheld.into_iter().map(|file| (file.path, file.reason)).collect();
        let files = self.files_to_examine(&written)?;
        // The preset needs no listing of the checkout, unless there is a file to look up.
        let unknown =
            files.par_iter().filter(|path| !written.contains(path.as_path()) && !reasons.contains_key(*path));
        let unknown: Vec<&Utf8PathBuf> =
            unknown.filter(|path| GeneratedFile::may_be_at(&self.workspace.files, path)).collect();
        let strays: Vec<&GeneratedFile> =
            unknown.iter().filter_map(|path| self.workspace.generated().file(path)).collect();
        let orphans = self.orphans_among(&strays);

        let dormant = self.targets.dormant.iter().flat_map(|target| &target.files);
        let no_code =
            "it has no generated code, and was committed without any (`generate --force` writes it)";
        let of_discovery = self.targets.unmanaged.iter().map(|file| (&file.path, file.reason.as_str()));
        let expected = self
            .targets
            .managed
            .iter()
            .flat_map(|target| target.files.iter().flat_map(|file| target.known_outputs(file)));
        let others = strays.iter().map(|stray| {
            (
                &stray.path,
                if stray.has_lost_header() {
                    "it has no header that names its plugin"
                } else {
                    "no target writes it"
                },
            )
        });
        let expected = expected.map(|(_, path)| (path, "its plugin writes no such file for its source"));
        for (path, reason) in
            of_discovery.chain(dormant.map(|file| (file, no_code))).chain(expected).chain(others)
        {
            if !written.contains(path.as_path()) {
                reasons.entry(path.clone()).or_insert_with(|| reason.to_owned());
            }
        }
        reasons.retain(|path, _| orphans.iter().all(|orphan| orphan.path != *path));
        Ok((orphans, reasons.into_iter().map(|(path, reason)| Unmanaged { path, reason }).collect()))
    }

    fn written(&self) -> impl Iterator<Item = &Utf8Path> {
        self.outputs.iter().map(|output| &output.file.path).chain(self.proven).map(Utf8PathBuf::as_path)
    }

    fn files_to_examine(&self, written: &HashSet<&Utf8Path>) -> Result<Vec<Utf8PathBuf>> {
        Ok(match self.targets.sweep {
            Sweep::Checkout => {
                let inventory = self.workspace.inventory().complete()?;
                inventory.generated.iter().chain(&inventory.go_files).cloned().collect()
            }
            Sweep::OutputFolders => {
                let folders: HashSet<&Utf8Path> = written.iter().map(|path| paths::folder_of(path)).collect();
                folders
                    .into_iter()
                    .flat_map(|folder| self.workspace.files.list(folder))
                    .filter(|path| path.extension() == Some("go") && self.workspace.owns(path))
                    .collect()
            }
            Sweep::Nowhere => Vec::new(),
        })
    }

    fn orphans_among(&self, strays: &[&GeneratedFile]) -> Vec<Orphan> {
        let is_ours = |stray: &&GeneratedFile| {
            let generator = &stray.header.generator;
            let mut plugins = self.targets.managed.iter().flat_map(|target| &target.plugins);
            !generator.is_empty()
                && (catalogue::all().iter().any(|known| known.header == *generator)
                    || plugins.any(|plugin| plugin.header() == generator))
        };
        let ours: Vec<&GeneratedFile> = strays.iter().copied().filter(is_ours).collect();
        let deleted = if ours.is_empty() { Vec::new() } else { self.deleted_sources() };
        let reasons: HashMap<&Utf8Path, String> = ours
            .iter()
            .filter_map(|stray| Some((stray.path.as_path(), self.whole_source_gone(stray, &deleted)?)))
            .collect();
        // The other plugins' files go with the messages that they belong to.
        let with_messages = |stray: &GeneratedFile| {
            let messages = ours.iter().filter(|other| belongs_with(stray, other));
            messages.into_iter().find_map(|other| reasons.get(other.path.as_path())).cloned()
        };
        let orphan = |stray: &&GeneratedFile| {
            let reason = reasons
                .get(stray.path.as_path())
                .cloned()
                .or_else(|| with_messages(stray))
                .or_else(|| self.trigger_gone(stray))?;
            let content = self.workspace.files.bytes(&stray.path).ok()?;
            is_generated(&String::from_utf8_lossy(&content)).then(|| Orphan {
                path: stray.path.clone(),
                reason,
                content,
            })
        };
        ours.iter().filter_map(orphan).collect()
    }

    /// The `.proto` files that the last commit has and the work tree lacks. Without git there are none.
    fn deleted_sources(&self) -> Vec<Utf8PathBuf> {
        let committed = self.base.get().into_iter().flat_map(|base| base.inventory().all_protos());
        committed.filter(|path| !self.workspace.files.is_file(path)).cloned().collect()
    }

    fn whole_source_gone(&self, stray: &GeneratedFile, deleted: &[Utf8PathBuf]) -> Option<String> {
        let name = stray.header.source.as_deref()?;
        let file_name = Utf8Path::new(name).file_name()?;
        let beside = stray.path.with_file_name(file_name);
        let has_folder = name != file_name;
        let namesakes = || self.workspace.inventory().all_protos().filter(|path| path.ends_with(name));
        let is_source = |path: &&Utf8PathBuf| {
            **path == beside
                || (path.ends_with(name) && has_folder && namesakes().next().is_none())
                || (path.ends_with(name) && self.was_source(path, stray))
        };
        if let Some(source) = deleted.iter().find(is_source) {
            return Some(format!("its source {} was deleted or renamed", paths::shown(source)));
        }
        if let Some(target) =
            self.targets.managed.iter().find(|target| self.would_have_written(target, stray, name))
        {
            return Some(format!(
                "target `{}` no longer has its source `{}`",
                target.name,
                name.escape_debug()
            ));
        }
        self.successor(stray)
    }

    /// Whether the committed text of `source` declares what the descriptor of `stray` has.
    fn was_source(&self, source: &Utf8Path, stray: &GeneratedFile) -> bool {
        let committed = self.base.get().and_then(|base| base.generated().proto(source));
        committed.zip(stray.schema.as_ref()).is_some_and(|(file, schema)| file.schema.overlaps(schema))
    }

    /// Whether a pattern of the target would take the missing source, and put its code just there.
    fn would_have_written(&self, target: &Target, stray: &GeneratedFile, name: &str) -> bool {
        let Some(source) =
            target.imports.places_for(name).next().filter(|path| target.patterns.matches(path))
        else {
            return false;
        };
        let own_name = stray.path.file_name().unwrap_or_default();
        let go_path = stray.schema.as_ref().and_then(Outline::go_import_path).unwrap_or_default();
        let writes_there = |plugin: &Plugin| {
            let module =
                plugin.options.iter().find_map(|option| option.strip_prefix("module=")).unwrap_or_default();
            let is_by_source = plugin.options.iter().any(|option| option.contains("paths=source_relative"));
            let folder = if is_by_source {
                Some(paths::folder_of(name.into()).as_str())
            } else {
                paths::below(go_path, module)
            };
            plugin.header() == stray.header.generator
                && folder
                    .is_some_and(|folder| plugin.destination(&paths::slashed(folder, own_name)) == stray.path)
        };
        !self.workspace.files.is_file(&source)
            && !self.workspace.inventory().is_left_out(&source)
            && target.plugins.iter().any(writes_there)
    }

    /// A file that now holds the same messages: beside it under a new name, or in a new Go package.
    fn successor(&self, stray: &GeneratedFile) -> Option<String> {
        let is_near = |path: &&Utf8Path| {
            path.parent() == stray.path.parent() || path.file_name() == stray.path.file_name()
        };
        let old = stray.schema.as_ref()?;
        let unmanaged = &self.targets.unmanaged;
        self.written().filter(is_near).find_map(|path| {
            let planned = self
                .outputs
                .iter()
                .find(|output| output.file.path == path)
                .map(|output| output.file.new.clone());
            let code = planned.or_else(|| self.workspace.files.bytes(path).ok())?;
            let new = Outline::of_descriptor(&descriptor_bytes(&String::from_utf8_lossy(&code))?)?;
            let is_renamed =
                path.parent() == stray.path.parent() && new.name != old.name && new.overlaps(old);
            // Discovery names a copy in a second Go package, which is not an old place.
            let has_moved = new.name == old.name
                && new.go_package != old.go_package
                && new.overlaps(old)
                && self.lay_at_its_go_package(stray)
                && !(self.proven.contains(path) && unmanaged.iter().any(|file| file.path == stray.path));
            (is_renamed || has_moved).then(|| format!("its code is now in {}", paths::shown(path)))
        })
    }

    fn lay_at_its_go_package(&self, stray: &GeneratedFile) -> bool {
        let here = self.workspace.generated().go_import_path(&stray.path);
        let go_path = stray.schema.as_ref().and_then(Outline::go_import_path).unwrap_or_default();
        here.as_deref() == Some(go_path)
            || paths::folder_of(&stray.path).ends_with(go_path.trim_start_matches("./"))
    }

    /// Its source is there, but has lost what the plugin writes code for.
    fn trigger_gone(&self, stray: &GeneratedFile) -> Option<String> {
        self.inputs.iter().find_map(|inputs| {
            let target = inputs.target;
            let plugin = target.plugins.iter().find(|plugin| plugin.header() == stray.header.generator)?;
            let is_source = |input: &Input| match target.evidence {
                Some(_) => target.known_outputs(input.file.path()).any(|(_, path)| *path == stray.path),
                None => {
                    stray.header.source.as_ref() == Some(&input.name)
                        && self.written().any(|path| stray.path.starts_with(paths::folder_of(path)))
                }
            };
            let (_, input) = inputs.own().find(|(_, input)| is_source(input))?;
            let contents = Contents::of(&input.file);
            let had_http_rules =
                self.changes.of(input.file.path()).is_some_and(|change| change.had_http_rules);
            let what = match plugin.writes_for {
                Trigger::Messages if !contents.has_messages => "a message",
                Trigger::Services | Trigger::HttpRules if !contents.has_services => "a service",
                Trigger::HttpRules if !contents.has_http_rules && had_http_rules => "an HTTP rule",
                _ => return None,
            };
            Some(format!("{} no longer has {what}", paths::shown(input.file.path())))
        })
    }
}

fn belongs_with(stray: &GeneratedFile, messages: &GeneratedFile) -> bool {
    let Some(schema) = &messages.schema else { return false };
    let (folder, home) = (paths::folder_of(&stray.path), paths::folder_of(&messages.path));
    let stem = messages.path.file_name().and_then(|name| name.strip_suffix(".pb.go"));
    let has_its_name = stem.is_some_and(|stem| {
        catalogue::all().iter().any(|known| stray.path.ends_with([stem, &known.suffix].concat()))
    });
    let has_its_source = stray.header.source.as_ref().map_or(has_its_name, |name| *name == schema.name);
    has_its_source && (folder == home || folder.parent() == Some(home))
}
