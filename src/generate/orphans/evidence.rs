//! The evidence that a generated file is left over: its source is gone, or its code now goes elsewhere or nowhere.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::paths;
use crate::generate::input::sources::{Input, Inputs};
use crate::generate::output::files::Output;
use crate::generate::plan::Orphan;
use crate::golang::generated::{descriptor_bytes, is_generated};
use crate::targets::{Plugin, Target, Targets};
use crate::workspace::Workspace;
use crate::workspace::catalogue::{self, Contents, Trigger};
use crate::workspace::generated::{GeneratedFile, Outline, Proto};

pub struct Evidence<'a> {
    pub workspace: &'a Workspace,
    pub targets: &'a Targets,
    pub inputs: &'a [Inputs<'a>],
    /// What this run gives, and the files that an earlier one found current.
    pub outputs: &'a [Output<'a>],
    pub current: &'a HashSet<Utf8PathBuf>,
}

impl Evidence<'_> {
    pub fn written(&self) -> impl Iterator<Item = &Utf8Path> {
        self.outputs.iter().map(|output| &output.file.path).chain(self.current).map(Utf8PathBuf::as_path)
    }

    pub fn orphans_among(&self, strays: &[&GeneratedFile], base: Option<&Workspace>) -> Vec<Orphan> {
        let mut orphans = self.left_over(strays, base);
        orphans.retain_mut(|orphan| {
            orphan.content = self.workspace.files.bytes(&orphan.path).unwrap_or_default();
            orphan.path.extension() != Some("go") || is_generated(&String::from_utf8_lossy(&orphan.content))
        });
        orphans
    }

    /// Those of the base's files in `deleted` that nothing accounts for.
    pub fn missed_among<'g>(&self, deleted: &[&'g GeneratedFile], base: &Workspace) -> Vec<&'g Utf8PathBuf> {
        let left_over = self.left_over(deleted, Some(base));
        let is_missed = |file: &&&GeneratedFile| match base.generated().source_of(file) {
            Some(source) => self.workspace.files.is_file(&source.path) && !self.has_run(file, &source.path),
            None => left_over.iter().all(|orphan| orphan.path != file.path),
        };
        deleted.iter().filter(is_missed).map(|file| &file.path).collect()
    }

    /// Whether the plugin that wrote `file` has had its say on `source`.
    fn has_run(&self, file: &GeneratedFile, source: &Utf8Path) -> bool {
        self.inputs.iter().any(|inputs| {
            inputs.target.plugins.iter().any(|plugin| plugin.header() == file.header.generator)
                && inputs.own().any(|(_, input)| input.file.path() == source && input.obstacle.is_none())
        })
    }

    /// With no content yet.
    fn left_over(&self, strays: &[&GeneratedFile], base: Option<&Workspace>) -> Vec<Orphan> {
        let is_ours = |stray: &&GeneratedFile| {
            let generator = &stray.header.generator;
            let mut plugins = self.targets.managed.iter().flat_map(|target| &target.plugins);
            !generator.is_empty()
                && (stray.plugin.is_some()
                    || catalogue::all().iter().any(|known| known.header == *generator)
                    || plugins.any(|plugin| plugin.header() == generator))
        };
        let ours: Vec<&GeneratedFile> = strays.iter().copied().filter(is_ours).collect();
        let source_gone = |stray: &GeneratedFile| {
            let by_target = self.lost_by_target(stray);
            let is_users_word = by_target.is_some();
            let reason = base.and_then(|base| self.deleted_since(base, stray)).or(by_target);
            Some((reason.or_else(|| self.successor(stray))?, is_users_word))
        };
        let reasons: HashMap<&Utf8Path, (String, bool)> =
            ours.iter().filter_map(|stray| Some((stray.path.as_path(), source_gone(stray)?))).collect();
        // The other plugins' files go with the messages that they belong to.
        let with_messages = |stray: &GeneratedFile| {
            let messages = ours.iter().filter(|other| belongs_with(stray, other));
            messages.into_iter().find_map(|other| reasons.get(other.path.as_path())).cloned()
        };
        let orphan = |stray: &&GeneratedFile| {
            let (reason, is_proven) = (reasons.get(stray.path.as_path()).cloned())
                .or_else(|| with_messages(stray))
                .or_else(|| self.trigger_gone(stray))?;
            Some(Orphan { path: stray.path.clone(), reason, is_proven, content: Vec::new() })
        };
        ours.iter().filter_map(orphan).collect()
    }

    fn deleted_since(&self, base: &Workspace, stray: &GeneratedFile) -> Option<String> {
        let index = base.generated();
        // A file that was never committed is tied to a source as it is on disk.
        let source = match index.file(&stray.path) {
            Some(committed) => index.source_of(committed)?,
            None => {
                index.proto(&stray.path.with_file_name(Utf8Path::new(stray.source_name()?).file_name()?))?
            }
        };
        (!self.workspace.files.is_file(&source.path)).then(|| source_deleted(&source.path))
    }

    fn lost_by_target(&self, stray: &GeneratedFile) -> Option<String> {
        let name = stray.header.source.as_deref()?;
        let target =
            self.targets.managed.iter().find(|target| self.would_have_written(target, stray, name))?;
        Some(format!("target `{}` no longer has its source `{}`", target.name, name.escape_debug()))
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
        let old = stray.schema.as_ref().filter(|_| stray.is_go())?;
        // Another schema may declare the same names. If its own source is there and no target has it, it has not moved.
        let is_unmanaged =
            |source: &&Proto| self.targets.managed.iter().all(|it| !it.files.contains(&source.path));
        if self.workspace.generated().source_of(stray).filter(is_unmanaged).is_some() {
            return None;
        }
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
                && !(self.current.contains(path) && unmanaged.iter().any(|file| file.path == stray.path));
            (is_renamed || has_moved).then(|| format!("its code is now in {}", paths::shown(path)))
        })
    }

    fn lay_at_its_go_package(&self, stray: &GeneratedFile) -> bool {
        let here = self.workspace.generated().go_import_path(&stray.path);
        let go_path = stray.schema.as_ref().and_then(Outline::go_import_path).unwrap_or_default();
        here.as_deref() == Some(go_path)
            || paths::folder_of(&stray.path).ends_with(go_path.trim_start_matches("./"))
    }

    /// Its source is there, but has lost what the plugin writes code for. Also says if a `[[generate]]` target has it.
    fn trigger_gone(&self, stray: &GeneratedFile) -> Option<(String, bool)> {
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
            let old =
                self.workspace.generated().messages_of(input.file.path()).and_then(|it| it.schema.as_ref());
            let had_http_rules = old.is_some_and(|old| old.contents.has_http_rules);
            let what = match plugin.writes_for {
                Trigger::Messages if !contents.has_messages => "a message",
                Trigger::Services | Trigger::HttpRules if !contents.has_services => "a service",
                Trigger::HttpRules if !contents.has_http_rules && had_http_rules => "an HTTP rule",
                _ => return None,
            };
            Some((
                format!("{} no longer has {what}", paths::shown(input.file.path())),
                !target.is_discovered(),
            ))
        })
    }
}

pub fn source_deleted(source: &Utf8Path) -> String {
    format!("its source {} was deleted or renamed", paths::shown(source))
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
