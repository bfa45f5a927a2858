//! What a change does to the contract: each difference, with the rules that it breaks and the Go that it touches.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;

use super::{Diagnostic, Policy, Run, go_names};
use crate::base::finding::{Finding, Severity, Subject};
use crate::edit::uses::{self, Use};
use crate::rules::Check;
use crate::schema::diff::{Difference, Kind, Traced, differences};
use crate::schema::{Declaration, Element, FullName, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::config::breaking::Level;
use crate::workspace::revision::Snapshot;
use crate::workspace::{Base, Workspace};

#[derive(Default)]
pub struct Review {
    /// Those that break a rule come first. Within each of the two parts, a group's entries are together.
    pub entries: Vec<Entry>,
    /// What could not be compared or searched.
    pub notes: Vec<String>,
}

pub struct Entry {
    pub difference: Difference,
    /// The update of a required module that brought it, such as `example.com/api v1.2.0 → v1.3.0`.
    pub update: Option<String>,
    pub breaks: Vec<Diagnostic>,
    pub uses: Vec<Use>,
}

pub struct Reviewer<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub policy: &'a Policy,
    pub level: Level,
}

impl Reviewer<'_> {
    pub fn since(&self, base: &Base) -> Result<Review> {
        let mut review = Review::default();
        let (old, new) = self.workspace.snapshots_since(&base.workspace, &base.name, self.level);
        self.compare(old, new, None, &mut review)?;
        for update in self.workspace.updates_since(&base.workspace, self.toolchain) {
            match update {
                Ok(it) => self.compare(it.old.into(), it.new.into(), Some(it.title), &mut review)?,
                Err(problem) => review.notes.push(format!("not compared: {problem:#}")),
            }
        }
        review.sort();
        Ok(review)
    }

    fn compare(
        &self,
        mut old: Snapshot,
        mut new: Snapshot,
        update: Option<String>,
        review: &mut Review,
    ) -> Result<()> {
        let mut run = Run::new(self.workspace, self.toolchain, self.policy);
        // Our buf.yaml says nothing of another module.
        let level = if update.is_some() && matches!(self.level, Level::Buf | Level::Stated) {
            Level::Wire
        } else {
            self.level
        };
        run.breaking(&mut old, &mut new, level)?;
        let outcome = run.finish(None);
        if let Some(problem) = outcome.problems.into_iter().next() {
            return Err(problem);
        }
        review.notes.extend(outcome.notes);

        let mut traced: Vec<Traced<'_>> = differences(&old.schema, &new.schema);
        if !self.workspace.inventory().go_mods.is_empty() {
            go_names::add_to(&mut traced, &old.schema, &new.schema);
        }
        let (found, touched): (Vec<_>, Vec<_>) = traced.into_iter().unzip();
        let entry =
            |difference| Entry { difference, update: update.clone(), breaks: Vec::new(), uses: Vec::new() };
        let mut entries: Vec<Entry> = found.into_iter().map(entry).collect();
        if let Err(problem) = self.add_uses(&old.schema, &touched, &mut entries) {
            review.notes.push(format!("not all Go code was searched: {problem:#}"));
        }
        let mut places = Places::of(&entries, &touched);
        for diagnostic in
            outcome.diagnostics.into_iter().filter(|it| !matches!(it.rule.check, Check::Unused(_)))
        {
            let index = places.find(&diagnostic.finding, &entries).unwrap_or_else(|| {
                let Finding { subject, location, .. } = &diagnostic.finding;
                places.add(subject.to_string(), entries.len());
                entries.push(entry(Difference::bare(Kind::Changed, subject.clone(), location.clone())));
                entries.len() - 1
            });
            entries[index].breaks.push(diagnostic);
        }
        review.entries.extend(entries);
        Ok(())
    }

    /// `touched` has the old declarations of each entry.
    fn add_uses(&self, old: &Schema, touched: &[Vec<Declaration<'_>>], entries: &mut [Entry]) -> Result<()> {
        let all =
            touched.iter().enumerate().flat_map(|(index, them)| them.iter().map(move |it| (index, *it)));
        let (owners, targets): (Vec<usize>, Vec<_>) =
            all.filter(|(_, it)| uses::KINDS.contains(&it.element)).unzip();
        if self.workspace.inventory().go_files.is_empty() {
            return Ok(());
        }
        let found = uses::find(self.workspace, self.toolchain, old, &targets)?;
        for one in found.uses {
            entries[owners[one.target]].uses.push(one);
        }
        found.problems.into_iter().next().map_or(Ok(()), Err)
    }
}

/// The entries by each name that a finding may have for them.
struct Places(HashMap<String, Vec<usize>>);

impl Places {
    fn of(entries: &[Entry], touched: &[Vec<Declaration<'_>>]) -> Self {
        let mut places = Self(HashMap::new());
        for (index, (Entry { difference, .. }, touched)) in entries.iter().zip(touched).enumerate() {
            let own = [&difference.subject].into_iter().chain(&difference.was).map(Subject::to_string);
            // The members of what was removed or renamed go with it, and so does the entry of a map.
            let members = touched.iter().skip(1).map(|it| it.subject().to_string());
            let fields = touched.iter().filter(|it| it.element == Element::Field);
            let maps = fields.map(|it| FullName::inside(it.owner, it.name).entry_name().to_string());
            own.chain(members).chain(maps).for_each(|name| places.add(name, index));
        }
        places
    }

    fn add(&mut self, name: String, index: usize) {
        self.0.entry(name).or_default().push(index);
    }

    /// The entry of the finding's subject, else of a renamed owner, else of a change to all of its file.
    fn find(&self, finding: &Finding, entries: &[Entry]) -> Option<usize> {
        let path = finding.location.path();
        let named = |name: &str, fits: &dyn Fn(&Difference) -> bool| {
            let namesakes =
                self.0.get(name)?.iter().copied().filter(|index| fits(&entries[*index].difference));
            namesakes.min_by_key(|index| entries[*index].difference.location.path() != path)
        };
        let subject = FullName::new(finding.subject.to_string());
        let is_far_reaching = |file: &Difference| {
            let reaches_all =
                |what: &str| ["syntax", "package"].contains(&what) || what.starts_with("features.");
            file.kind == Kind::Removed || file.details.iter().any(|detail| reaches_all(&detail.what))
        };
        named(subject.as_str(), &|_| true)
            .or_else(|| subject.scopes().find_map(|owner| named(owner, &|it| it.kind == Kind::Renamed)))
            .or_else(|| named(&Subject::File(path.to_owned()).to_string(), &is_far_reaching))
    }
}

impl Review {
    fn sort(&mut self) {
        let group = |it: &Entry| (it.breaks.is_empty(), it.update.clone(), it.difference.group.clone());
        let mut has_error: HashMap<_, bool> = HashMap::new();
        for entry in &self.entries {
            *has_error.entry(group(entry)).or_default() |= entry.severity() == Some(Severity::Error);
        }
        self.entries.sort_by_cached_key(|entry| {
            let Difference { kind, location, .. } = &entry.difference;
            let (is_safe, update, name) = group(entry);
            let place = (location.path().to_owned(), *kind != Kind::Removed, location.span.start);
            (is_safe, update, Reverse(has_error[&group(entry)]), !name.starts_with("service"), name, place)
        });
    }
}

impl Entry {
    /// That of the worst rule that it breaks.
    pub fn severity(&self) -> Option<Severity> {
        self.breaks.iter().map(|it| it.severity).max_by_key(|severity| *severity == Severity::Error)
    }
}
