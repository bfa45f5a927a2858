//! The step that compares the schema with an earlier revision of it.

use std::ptr;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Run;
use super::selection::Family;
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::{Category, Check, Rule, breaking};
use crate::schema::history::{History, Revision};
use crate::schema::{Method, NamedFile, ProtoFile, Schema};
use crate::workspace::buf::{BufModules, Module, Version};
use crate::workspace::config::breaking::Level;
use crate::workspace::revision::Snapshot;

pub(super) static FAMILY: Family = Family {
    section: "breaking",
    rules: &breaking::RULES,
    default: Category::File,
    aliases: &[
        ("FIELD_SAME_CTYPE", &["field-same-cpp-string-type"]),
        (
            "FIELD_SAME_LABEL",
            &[
                "field-same-cardinality",
                "field-wire-compatible-cardinality",
                "field-wire-json-compatible-cardinality",
            ],
        ),
        ("FILE_SAME_JAVA_STRING_CHECK_UTF8", &["field-same-java-utf8-validation"]),
        ("FILE_SAME_PHP_GENERIC_SERVICES", &[]),
        ("MESSAGE_SAME_MESSAGE_SET_WIRE_FORMAT", &[]),
    ],
};

/// The old and the new side of something.
#[derive(Clone, Copy)]
struct Sides<T> {
    old: T,
    new: T,
}

type Verdicts = Vec<(&'static Rule, Vec<Finding>)>;

impl Run<'_> {
    /// Returns whether nothing broke, before any allow comment.
    pub fn breaking(&mut self, old: Snapshot, new: Snapshot, level: Level) -> Result<bool> {
        self.allows.read(new.schema.own_files());
        let schemas = Sides { old: &old.schema, new: &new.schema };
        let verdicts = match level {
            Level::Wire => self.compare_checkouts(schemas, Category::Wire),
            Level::WireJson => self.compare_checkouts(schemas, Category::WireJson),
            Level::Package => self.compare_checkouts(schemas, Category::Package),
            Level::File => self.compare_checkouts(schemas, Category::File),
            Level::Buf => {
                let root = &self.workspace.root;
                let (new, old) =
                    (new.modules.complete()?.or_whole(root), old.modules.complete()?.or_whole(root));
                self.compare_modules(schemas, Sides { old: &old, new: &new })?
            }
        };

        let is_whole = old.schema.problems.is_empty() && new.schema.problems.is_empty();
        let is_unbroken = is_whole && verdicts.iter().all(|(_, findings)| findings.is_empty());
        for (rule, findings) in verdicts {
            self.record(rule, findings);
            self.complete_if(rule, is_whole);
        }
        self.outcome.problems.extend(new.schema.problems.into_iter().chain(old.schema.problems));
        Ok(is_unbroken)
    }

    fn compare_checkouts(&mut self, schemas: Sides<&Schema>, category: Category) -> Verdicts {
        let (old, new) = rayon::join(
            || Revision::of_files(schemas.old, comparable(schemas).map(NamedFile::by_path).collect()),
            || Revision::of(schemas.new),
        );
        let mut history = History::between(&old, &new);
        if matches!(category, Category::Wire | Category::WireJson) {
            history.follow_moved_files(&old);
            self.note_deleted(&old.methods_missing_from(&new));
        }
        FAMILY
            .rules_in(category, Version::V2)
            .into_par_iter()
            .map(|rule| (rule, run(rule, &history)))
            .collect()
    }

    fn note_deleted(&mut self, methods: &[&Method]) {
        let Some((first, others)) = methods.split_first() else { return };
        let (others, verb) = match others.len() {
            0 => (String::new(), "was"),
            count => (format!(" and {}", names::counted(count, "other")), "were"),
        };
        let name = &first.name;
        self.note(format!("note: RPC `{name}`{others} {verb} deleted, which `--level package` reports"));
    }

    /// Each old module is compared with what it has become, under the rules that the new one selects.
    fn compare_modules(&mut self, schemas: Sides<&Schema>, modules: Sides<&BufModules>) -> Result<Verdicts> {
        let mut new_shares = modules.new.share_out(schemas.new.own_files());
        for (module, _) in &new_shares {
            FAMILY.select(module, &module.breaking)?;
            self.note_on_plugins(module);
        }
        let mut verdicts = Verdicts::new();
        let old_shares = modules.old.share_out(comparable(schemas));
        for ((old_module, old_files), successor) in
            old_shares.into_iter().zip(modules.old.successors_in(modules.new))
        {
            let (module, new_files) = match successor.and_then(|index| new_shares.get_mut(index)) {
                Some((module, files)) => (*module, std::mem::take(files)),
                None => (old_module, Vec::new()),
            };
            verdicts.extend(compare_module(module, schemas, Sides { old: old_files, new: new_files })?);
        }
        Ok(verdicts)
    }
}

fn compare_module(
    module: &Module,
    schemas: Sides<&Schema>,
    files: Sides<Vec<NamedFile<'_>>>,
) -> Result<Verdicts> {
    let selected = FAMILY.select(module, &module.breaking)?;
    let all_files = [files.old.as_slice(), &files.new].concat();
    let (old, new) = rayon::join(
        || Revision::of_files(schemas.old, files.old),
        || Revision::of_files(schemas.new, files.new),
    );
    let history = without(History::between(&old, &new), &all_files, &|file| selected.ignores(file));
    let findings_of = |rule: &Rule| {
        if !all_files.iter().any(|&file| selected.ignores_for(rule, file)) {
            return run(rule, &history);
        }
        run(rule, &without(history.clone(), &all_files, &|file| selected.ignores_for(rule, file)))
    };
    Ok(selected.rules.par_iter().map(|&rule| (rule, findings_of(rule))).collect())
}

/// An old and a new file can have one path and two import names, so files are told apart by identity.
fn without<'a>(
    mut history: History<'a>,
    files: &[NamedFile<'_>],
    is_ignored: &dyn Fn(NamedFile<'_>) -> bool,
) -> History<'a> {
    let ignored: FxHashSet<*const ProtoFile> =
        files.iter().filter(|named| is_ignored(**named)).map(|named| ptr::from_ref(named.file)).collect();
    history.retain(&|file| !ignored.contains(&ptr::from_ref(file)));
    history
}

fn run(rule: &Rule, history: &History<'_>) -> Vec<Finding> {
    if let Check::Breaking(check) = &rule.check { (check.run)(history) } else { Vec::new() }
}

/// The old files. One that no longer parses is left out, as it would look deleted.
fn comparable(schemas: Sides<&Schema>) -> impl Iterator<Item = &ProtoFile> {
    schemas.old.own_files().iter().filter(|file| !schemas.new.unread.iter().any(|path| path == file.path()))
}
