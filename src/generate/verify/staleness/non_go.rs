//! Is a file in another language than Go stale? This needs no parser for that language, and no plugin.

use std::collections::{BTreeMap, BTreeSet};

use super::descriptor;
use super::members::{Kind, Member, Spelled, last_part, members};
use crate::base::source::Source;
use crate::generate::output::files::with_lf;
use crate::schema::descriptor::{Layouts, Printed};
use crate::schema::{self, ProtoFile};
use crate::workspace::Workspace;
use crate::workspace::catalogue::Shows;
use crate::workspace::generated::{GeneratedFile, Proto, code_lines};

/// What is known of a file, beside an earlier state of its schema.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Since {
    /// Both are as the base has them, so the file is from before the change.
    Untouched,
    /// The Go code is from before the change, and the file may be.
    WithStaleGo,
    /// It has changed since the base too, but perhaps not last.
    Touched,
}

struct Reading<'a> {
    spelled: Spelled,
    shows: Shows,
    sources: Vec<&'a Proto>,
}

/// Each as a clause such as "it lacks the field `shop.Cart.id`".
pub fn differences(file: &GeneratedFile, workspace: &Workspace, base: Option<&Workspace>) -> Vec<String> {
    let (index, text) = (workspace.generated(), file.text());
    // A comment may name an RPC or a field that its file has no code for.
    let code = if file.shows() == Shows::Api {
        text.clone()
    } else {
        code_lines(&text).collect::<Vec<_>>().join("\n")
    };
    let reading =
        Reading { spelled: Spelled::in_text(&code), shows: file.shows(), sources: index.sources_of(file) };
    let committed = base.and_then(|base| base.files.bytes(&file.path).ok());
    let since_base =
        if committed.is_some_and(|copy| with_lf(&copy) == text) { Since::Untouched } else { Since::Touched };

    let mut found: Vec<String> = Vec::new();
    for input in index.inputs_of(file) {
        let Some(now) = &input.parsed else { continue };
        let own = parsed(&file.descriptor);
        match &own {
            Some(embedded) => found.extend(descriptor::differences(embedded, now)),
            None => found.extend(reading.lacking(now)),
        }
        let at_base = base.and_then(|base| base.generated().proto(&input.path)?.parsed.as_ref());
        if let Some(was) = at_base.filter(|was| was.source.text != now.source.text) {
            found.extend(reading.changes(was, now, since_base));
        }
        if own.is_none() {
            // `generate` may have written the Go since the base, and left this file.
            let states =
                [Some(workspace), base.filter(|_| since_base == Since::Untouched)].into_iter().flatten();
            let in_go =
                states.filter_map(|state| parsed(&state.generated().messages_of(&input.path)?.descriptor));
            for was in in_go.filter(|was| !descriptor::differences(was, now).is_empty()) {
                found.extend(reading.changes(&was, now, Since::WithStaleGo));
            }
        }
    }
    let mut seen: BTreeSet<String> = BTreeSet::new();
    found.retain(|clause| seen.insert(clause.clone()));
    found
}

/// The first field or enum value of `schemas` that the plugin now writes into the file, and that is not in it.
pub fn first_gain<'a>(old: &str, new: &str, schemas: impl Iterator<Item = &'a ProtoFile>) -> Option<String> {
    let (old, new) = (Spelled::in_text(old), Spelled::in_text(new));
    let is_gained = |member: &Member<'_>| {
        matches!(member.kind, Kind::Field | Kind::Value)
            && old.has_name(last_part(member.owner))
            && !old.has(member)
            && new.has_as_word(member)
    };
    schemas
        .flat_map(members)
        .find(|(_, member)| is_gained(member))
        .map(|(what, _)| format!("it lacks the {what}"))
}

fn parsed(descriptor: &[u8]) -> Option<ProtoFile> {
    let printed = Printed::of(descriptor, &Layouts::default()).ok().filter(|it| !it.name.is_empty())?;
    schema::parse(&Source::new(printed.name, printed.text)).ok()
}

impl Reading<'_> {
    /// What its plugin is known to write for every schema.
    fn lacking(&self, schema: &ProtoFile) -> Vec<String> {
        let is_due = |member: &Member<'_>| match member.kind {
            Kind::Field | Kind::Value => self.shows == Shows::Messages,
            Kind::Rpc { .. } => self.shows == Shows::Services,
            Kind::Route => false,
        };
        let messages = schema.messages.iter().filter(|it| !self.spelled.has_name(it.name.last()));
        let mut lacking: Vec<String> = match self.shows {
            Shows::Messages => messages.map(|it| format!("it lacks the message `{}`", it.name)).collect(),
            _ => Vec::new(),
        };
        // Some languages put a word of their own in front of an RPC's name.
        let is_there = |what: &str, member: &Member<'_>| {
            self.spelled.has(member) || self.spelled.has_name(last_part(what.trim_end_matches('`')))
        };
        let absent = members(schema).into_iter().filter(|(what, it)| is_due(it) && !is_there(what, it));
        lacking.extend(absent.map(|(what, _)| format!("it lacks the {what}")));
        lacking
    }

    /// The changes from `was` to `now` that the file has missed. It is concerned with a member if it has all
    /// the others of that kind, as a file with the fields of `Cart` would have a new one too.
    fn changes(&self, was: &ProtoFile, now: &ProtoFile, since: Since) -> Vec<String> {
        let (old, new) = (members(was), members(now));
        let is_concerned = |member: &Member<'_>| self.is_concerned(member, &old, was, now);
        let mut found: Vec<String> = Vec::new();
        for (what, member) in &new {
            let clause = match old.get(what) {
                None if since == Since::Untouched || !self.spelled.has(member) => {
                    format!("it lacks the {what}")
                }
                Some(then) if since == Since::Untouched && then.shape != member.shape => {
                    format!("it has the {what} as it was")
                }
                _ => continue,
            };
            if is_concerned(member) {
                found.push(clause);
            }
        }
        if since != Since::Touched {
            let removed =
                old.iter().filter(|(what, member)| !new.contains_key(*what) && is_concerned(member));
            found.extend(removed.map(|(what, _)| format!("it still has the {what}")));
        }
        found
    }

    fn is_concerned(
        &self,
        member: &Member<'_>,
        old: &BTreeMap<String, Member<'_>>,
        was: &ProtoFile,
        now: &ProtoFile,
    ) -> bool {
        let owner = last_part(member.owner);
        let mut alike =
            old.values().filter(|it| (it.kind, it.owner) == (member.kind, member.owner)).peekable();
        let has_others = alike.peek().is_some();
        let has_all = alike.all(|other| self.spelled.has(other));
        let is_own = self.sources.iter().any(|source| source.path == now.path());
        match (self.shows, member.kind) {
            (Shows::Services, Kind::Field | Kind::Value) => false,
            // A request may be there only as the parameters of its route, and an enum as a list of values.
            (Shows::Api, Kind::Field) => {
                was.message(member.owner).is_some()
                    && has_all
                    && (self.spelled.has_name(owner) || self.is_request(owner))
            }
            (Shows::Api, Kind::Value) => has_others && has_all,
            (Shows::Api, Kind::Route) => is_own && has_all,
            (Shows::Api, Kind::Rpc { .. }) => is_own && has_others && has_all,
            (Shows::Unknown, Kind::Field | Kind::Value) if self.has_only_services(old) => false,
            _ => has_others && has_all && self.spelled.has_name(owner),
        }
    }

    /// Such a file may still have the fields of a small message by chance, as `invalid` has `id`.
    fn has_only_services(&self, members: &BTreeMap<String, Member<'_>>) -> bool {
        let mut rpcs = members.values().filter(|it| matches!(it.kind, Kind::Rpc { .. })).peekable();
        let mut fields = members.values().filter(|it| it.kind == Kind::Field);
        rpcs.peek().is_some() && rpcs.all(|it| self.spelled.has(it)) && !fields.all(|it| self.spelled.has(it))
    }

    fn is_request(&self, message: &str) -> bool {
        let mut methods = self.sources.iter().flat_map(|source| &source.parsed).flat_map(ProtoFile::methods);
        methods
            .any(|it| last_part(&it.request.ty.written) == message && self.spelled.has_name(it.name.last()))
    }
}
