//! The step that compares the schema with an earlier revision of it.

use std::mem::take;
use std::ptr;

use anyhow::Result;
use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::selection::{Family, Selected};
use super::{Policy, Run, rules_for};
use crate::base::finding::{Finding, Subject};
use crate::rules::contract::Reported;
use crate::rules::{Category, Check, Rule, breaking};
use crate::schema::history::{History, Revision};
use crate::schema::{NamedFile, ProtoFile, Schema};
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
    /// Returns whether nothing broke, before any allow comment. It takes the snapshots' problems.
    pub fn breaking(&mut self, old: &mut Snapshot, new: &mut Snapshot, level: Level) -> Result<bool> {
        self.allows.read(new.schema.own_files());
        let verdicts = match level {
            Level::Wire | Level::WireJson | Level::Package | Level::File => {
                self.compare_checkouts(old, new, level, Verdicts::new())
            }
            Level::Buf => self.compare_as_buf(old, new)?,
            Level::Stated => self.compare_as_stated(old, new)?,
        };
        let is_whole =
            old.schema.problems.is_empty() && new.schema.problems.is_empty() && old.unread.is_none();
        let is_unbroken = is_whole && verdicts.iter().all(|(_, findings)| findings.is_empty());
        for (rule, mut findings) in verdicts {
            for finding in &mut findings {
                self.place_deletion(rule, finding, &old.schema, &new.schema);
            }
            self.record(rule, findings);
            self.complete_if(rule, is_whole);
        }
        self.outcome.problems.extend(new.schema.problems.drain(..).chain(old.schema.problems.drain(..)));
        self.outcome.problems.extend(old.unread.take());
        Ok(is_unbroken)
    }

    fn compare_checkouts(&self, old: &Snapshot, new: &Snapshot, level: Level, known: Verdicts) -> Verdicts {
        let schemas = Sides { old: &old.schema, new: &new.schema };
        let files =
            Sides { old: comparable(schemas).collect(), new: new.schema.own_files().iter().collect() };
        compare_files(schemas, files, level, known, self.policy)
    }

    /// The rules that each module lists, and then those of the wire level that it makes no exception from.
    fn compare_as_stated(&mut self, old: &mut Snapshot, new: &mut Snapshot) -> Result<Verdicts> {
        // A `buf.yaml` that was broken at the base states nothing, so that the change may mend it.
        let modules = Sides { new: take(&mut new.modules).complete()?, old: take(&mut old.modules) };
        let schemas = Sides { old: &old.schema, new: &new.schema };
        let mut stated = Verdicts::new();
        for (module, files) in paired_modules(&modules, schemas) {
            if module.breaking.is_stated() {
                self.note_on_plugins(module);
                stated.extend(compare_module(module, schemas, files, |verdicts, _| verdicts)?);
            }
        }
        let mut verdicts: Verdicts = self.compare_checkouts(old, new, Level::Stated, stated);
        // A finding about what was deleted may be in an old file.
        let files = new.schema.own_files().iter().chain(old.schema.own_files());
        for (module, files) in modules.new.share_out(files) {
            let selected: Selected<'_> = FAMILY.select(module, &module.breaking)?;
            for (rule, findings) in &mut verdicts {
                findings.retain(|finding| {
                    let file = files.iter().find(|named| named.file.path() == finding.location.path());
                    !file.is_some_and(|&named| selected.excuses(rule, named))
                });
            }
        }
        Ok(verdicts)
    }

    /// Each old module is compared with what it has become, under the rules that the new one selects. The
    /// files of no module are compared at the wire level.
    fn compare_as_buf(&mut self, old: &mut Snapshot, new: &mut Snapshot) -> Result<Verdicts> {
        let root = &self.workspace.root;
        let modules = Sides {
            new: take(&mut new.modules).complete()?.or_whole(root),
            old: take(&mut old.modules).complete()?.or_whole(root),
        };
        // buf.yaml may leave a file out because it is no schema that compiles.
        let old_problems = old.schema.excuse(|path| modules.old.holder(path).is_none());
        let was_read = |path: &Utf8Path| old.schema.own_files().iter().any(|file| file.path() == path);
        new.schema.excuse(|path| modules.new.holder(path).is_none() && !was_read(path));
        old_problems.iter().for_each(|problem| self.note(format!("not compared: {problem:#}")));

        let schemas = Sides { old: &old.schema, new: &new.schema };
        for module in &modules.new.modules {
            FAMILY.select(module, &module.breaking)?;
            self.note_on_plugins(module);
        }
        let paired: Vec<(&Module, Sides<Vec<NamedFile<'_>>>)> = paired_modules(&modules, schemas);
        let held: FxHashSet<&Utf8Path> =
            paired.iter().flat_map(|(_, files)| &files.old).map(|it| it.file.path()).collect();
        let is_outside = |file: &&ProtoFile| !held.contains(file.path());
        let outside: Vec<&ProtoFile> = comparable(schemas).filter(is_outside).collect();
        let mut verdicts = Verdicts::new();
        if !outside.is_empty() {
            let files =
                Sides { old: outside, new: new.schema.own_files().iter().filter(is_outside).collect() };
            verdicts = compare_files(schemas, files, Level::Wire, verdicts, self.policy);
        }
        for (module, files) in paired {
            let finish =
                |verdicts: Verdicts, history: &History<'_>| with_own_rules(verdicts, history, self.policy);
            verdicts.extend(compare_module(module, schemas, files, finish)?);
        }
        Ok(verdicts)
    }
}

/// For each old module, what it has become, and its files then and now.
fn paired_modules<'a>(
    modules: &'a Sides<BufModules>,
    schemas: Sides<&'a Schema>,
) -> Vec<(&'a Module, Sides<Vec<NamedFile<'a>>>)> {
    let mut new_shares = modules.new.share_out(schemas.new.own_files());
    let old_shares = modules.old.share_out(comparable(schemas));
    let pair =
        |((old_module, old), successor): ((&'a Module, Vec<NamedFile<'a>>), Option<usize>)| match successor
            .and_then(|index| new_shares.get_mut(index))
        {
            Some((module, files)) => (*module, Sides { old, new: take(files) }),
            None => (old_module, Sides { old, new: Vec::new() }),
        };
    old_shares.into_iter().zip(modules.old.successors_in(&modules.new)).map(pair).collect()
}

/// Adds to the verdicts that are `known`, and says nothing more of their subjects.
fn compare_files(
    schemas: Sides<&Schema>,
    files: Sides<Vec<&ProtoFile>>,
    level: Level,
    mut known: Verdicts,
    policy: &Policy,
) -> Verdicts {
    let (old, new) = rayon::join(
        || Revision::of_files(schemas.old, files.old.into_iter().map(NamedFile::by_path).collect()),
        || Revision::of_files(schemas.new, files.new.into_iter().map(NamedFile::by_path).collect()),
    );
    let mut history = History::between(&old, &new);
    let category: Category = match level {
        Level::Wire | Level::Stated | Level::Buf => Category::Wire,
        Level::WireJson => Category::WireJson,
        Level::Package => Category::Package,
        Level::File => Category::File,
    };
    if matches!(category, Category::Wire | Category::WireJson) {
        history.follow_moved_files(&old);
        history.follow_renamed_types(&old, &new);
    }
    // buf fails a renamed oneof even at WIRE, and a level that is named keeps that verdict.
    if level == Level::Stated {
        history.follow_renamed_oneofs();
    }
    let rules = FAMILY.rules_in(category, Version::V2).into_par_iter();
    let mut verdicts: Verdicts = rules.map(|rule| (rule, run(rule, &history))).collect();
    let reported: FxHashSet<&Subject> = subjects(&known, policy);
    for (_, findings) in &mut verdicts {
        findings.retain(|finding| !reported.contains(&finding.subject));
    }
    known.extend(verdicts);
    with_own_rules(known, &history, policy)
}

fn compare_module(
    module: &Module,
    schemas: Sides<&Schema>,
    files: Sides<Vec<NamedFile<'_>>>,
    finish: impl FnOnce(Verdicts, &History<'_>) -> Verdicts,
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
    Ok(finish(selected.rules.par_iter().map(|&rule| (rule, findings_of(rule))).collect(), &history))
}

/// Adds what buf has no rule for to the `verdicts` of its rules.
fn with_own_rules(mut verdicts: Verdicts, history: &History<'_>, policy: &Policy) -> Verdicts {
    let reported = Reported(subjects(&verdicts, policy));
    let rules = rules_for(|check| if let Check::Contract(check) = check { Some(check) } else { None });
    let own: Verdicts =
        rules.into_par_iter().map(|(rule, check)| (rule, check(history, &reported))).collect();
    verdicts.extend(own);
    verdicts
}

/// Of the findings that will be shown.
fn subjects<'a>(verdicts: &'a Verdicts, policy: &Policy) -> FxHashSet<&'a Subject> {
    let shown = verdicts.iter().filter(|(rule, _)| policy.is_on(rule)).flat_map(|(_, findings)| findings);
    shown.map(|finding| &finding.subject).collect()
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
