//! Carries the struct fields that a user names: through the schema and every conversion, or not at all.

use std::collections::{BTreeMap, BTreeSet};

use super::addition::{addition, field_for};
use super::carry::carry_by;
use super::field::Planner;
use super::helpers::Helper;
use super::uncross::uncross;
use super::ways::Ways;
use super::wire::Wire;
use super::{Cure, index_of};
use crate::base::allow::Allow;
use crate::base::finding::Finding;
use crate::base::fix::Fix;
use crate::base::names::{self, fold_alike};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::drift::{Carrier, ComparedField, Comparison, Conversion, Direction, Drift, Fit, Outcome};
use crate::edit::go::Model;
use crate::edit::subject;
use crate::golang::typed::{GoType, Program, TypeName};
use crate::schema::{FullName, Schema};

/// The subjects of one run, and what each pair so far would take to carry them.
pub struct Request<'r> {
    schema: &'r Schema,
    subjects: Vec<Named<'r>>,
    routes: Vec<Route>,
    /// The names of the structs and the messages of all pairs.
    owners: BTreeSet<String>,
    /// The fields of the pairs that each owner in a subject names.
    fields: BTreeMap<&'r str, BTreeSet<String>>,
}

/// `Owner.Field`, where the owner is a struct or its message.
struct Named<'r> {
    owner: &'r str,
    field: &'r str,
}

/// One struct field on its way through one pair.
struct Route {
    go: TypeName,
    message: FullName,
    /// It names the field, and gathers the fixes.
    finding: Finding,
    /// The subjects that name it by its struct, as indices.
    by_struct: Vec<usize>,
    /// And those that name it by the message.
    by_message: Vec<usize>,
    is_configured: bool,
    has_field: bool,
    /// How many embedded structs the field is promoted through.
    depth: usize,
    /// Of all the pair's conversions.
    sites: Vec<Location>,
    /// The error is why no conversion can be mended.
    gaps: Result<Vec<Gap>, String>,
    notes: Vec<String>,
}

/// A conversion that lacks the copy.
struct Gap {
    site: Location,
    function: String,
    /// It leaves out nothing else, so an allow comment on it is about this field.
    is_alone: bool,
    cure: Cure,
}

/// What carries the subjects.
#[derive(Default)]
pub struct Carriage {
    /// One for each field and pair, with all its fixes.
    pub findings: Vec<Finding>,
    /// If there is any, nothing may be written.
    pub obstacles: Vec<(Location, String)>,
    pub notes: Vec<String>,
}

impl<'r> Request<'r> {
    pub fn new(schema: &'r Schema, subjects: &'r [String]) -> Result<Self, Problem> {
        let named = |subject: &'r String| match subject.rsplit_once('.') {
            Some((owner, field)) if !owner.is_empty() && !field.is_empty() => Ok(Named { owner, field }),
            _ => Err(Problem::new(format!("`{subject}` does not name a field of a struct"))
                .help("write the struct, a dot and the field, as in `Options.MaxSize`")),
        };
        let subjects: Vec<Named<'r>> = subjects.iter().map(named).collect::<Result<_, _>>()?;
        Ok(Self { schema, subjects, routes: Vec::new(), owners: BTreeSet::new(), fields: BTreeMap::new() })
    }

    pub fn field_names(&self) -> Vec<&'r str> {
        self.subjects.iter().map(|subject| subject.field).collect()
    }

    pub fn examine(&mut self, comparison: &Comparison<'_>, program: &Program<'_>) {
        self.owners.extend([comparison.go.name.to_string(), comparison.message.name.to_string()]);
        let is_of_pair = |it: &&Named<'r>| comparison.is_called(it.owner.trim_start_matches('.'));
        for Named { owner, .. } in self.subjects.iter().filter(is_of_pair) {
            let fields = comparison.go_fields.iter().map(|go_field| format!("{owner}.{}", go_field.go.name));
            self.fields.entry(owner).or_default().extend(fields);
        }
        let model = Model::new(program);
        let ways = Ways::new(comparison, &model);
        let mut planner: Option<Planner<'_, '_>> = None;
        for go_field in &comparison.go_fields {
            let naming = |is_owner: &dyn Fn(&str) -> bool| -> Vec<usize> {
                let names = |Named { owner, field }: &Named<'_>| {
                    is_owner(owner) && is_called(comparison, go_field, field)
                };
                self.subjects.iter().enumerate().filter(|(_, it)| names(it)).map(|(index, _)| index).collect()
            };
            let by_struct: Vec<usize> = naming(&|owner| {
                is_struct_called(&comparison.go, owner)
                    || go_field.promoted_from.iter().any(|name| name == owner)
            });
            let by_message: Vec<usize> = naming(&|owner| subject::is_called(&comparison.message.name, owner));
            if by_struct.is_empty() && by_message.is_empty() {
                continue;
            }
            let mut finding =
                Finding::new(comparison.subject(go_field), go_field.go.location.clone(), String::new());
            let planner: &mut Planner<'_, '_> = planner.get_or_insert_with(|| Planner::new(&ways));
            let wire: Result<Wire, String> = self.wire(&ways, planner, go_field, &mut finding.fixes);
            self.routes.push(Route {
                go: comparison.go.clone(),
                message: comparison.message.name.clone(),
                finding,
                by_struct,
                by_message,
                is_configured: !comparison.is_discovered(),
                has_field: go_field.field.is_some(),
                depth: go_field.promoted_from.len(),
                sites: comparison.conversions.iter().map(|it| it.site.location.clone()).collect(),
                notes: notes(comparison, go_field),
                gaps: wire.map(|wire| gaps(&ways, go_field, &wire)),
            });
        }
    }

    /// The field of `go_field`. If it is new, its fix goes into `fixes`.
    fn wire(
        &self,
        ways: &Ways<'_>,
        planner: &mut Planner<'_, '_>,
        go_field: &ComparedField<'_>,
        fixes: &mut Vec<Fix>,
    ) -> Result<Wire, String> {
        let comparison: &Comparison<'_> = ways.comparison;
        let message: &FullName = &comparison.message.name;
        if comparison.is_ignored(&go_field.go.name) {
            return Err("protowarden.toml lists it under `ignore`".to_owned());
        }
        if !comparison.conversions.iter().any(|conversion| conversion.is_whole) {
            return Err(format!("no function converts the whole of a `{message}`"));
        }
        if let Some(wire) = ways.wire(index_of(comparison, go_field)) {
            return Ok(wire.clone());
        }
        if go_field.carrier == Carrier::Shared {
            return Err(format!("it has no field of its own in `{message}`, and goes into another"));
        }
        let (field, wire) = field_for(ways, planner, go_field)?;
        // A configured pair has `rename` to say so, and an error for each field that carries nothing.
        let spare = comparison
            .unused_fields()
            .filter(|it| !matches!(go_field.shape.fit(it, self.schema), Fit::No(_)));
        let spare: String = names::quoted(spare.map(|field| field.name()));
        if comparison.is_discovered() && !spare.is_empty() {
            return Err(format!(
                "nothing uses {spare} of `{message}`, which may be meant for it; if not, add `{} {}` there by hand",
                field.shape, field.name
            ));
        }
        fixes.push(addition(comparison, field));
        Ok(wire)
    }

    pub fn finish(self, drift: &Drift) -> Result<Carriage, Problem> {
        let mut carriage = Carriage::default();
        let mut chosen: BTreeSet<usize> = BTreeSet::new();
        for subject in 0..self.subjects.len() {
            chosen.extend(self.routes_of(subject, &drift.notes, &mut carriage.notes)?);
        }
        let routes = self.routes.into_iter().enumerate().filter(|(index, _)| chosen.contains(index));
        for route in without_overlap(routes.map(|(_, route)| route).collect()) {
            carriage.add(route, &drift.allows);
        }
        Ok(carriage)
    }

    /// The pairs in which to carry a subject. Sending a value in one more message is a decision, so
    /// a message gets a field only if the configuration or the subject leaves no doubt.
    fn routes_of(
        &self,
        subject: usize,
        unread: &[String],
        notes: &mut Vec<String>,
    ) -> Result<Vec<usize>, Problem> {
        let Named { owner, field } = self.subjects[subject];
        let select = |among: &[usize], is_wanted: &dyn Fn(&Route) -> bool| -> Vec<usize> {
            among.iter().copied().filter(|index| is_wanted(&self.routes[*index])).collect()
        };
        let all: Vec<usize> = (0..self.routes.len()).collect();
        let by_struct: Vec<usize> = select(&all, &|route| route.by_struct.contains(&subject));
        let structs = by_struct.iter().map(|index| &self.routes[*index].go);
        let structs: BTreeSet<&TypeName> = structs.filter(|go| is_struct_called(go, owner)).collect();
        if structs.len() > 1 {
            let message = format!("`{owner}.{field}` could be a field of any of {}", names::quoted(structs));
            return Err(Problem::new(message).help("give as much of the import path as tells them apart"));
        }
        let named: Vec<usize> = if by_struct.is_empty() {
            select(&all, &|route| route.by_message.contains(&subject))
        } else {
            by_struct
        };
        let choices: [Vec<usize>; 2] = [
            select(&named, &|route| route.has_field || route.is_configured),
            select(&named, &|route| route.by_message.contains(&subject)),
        ];
        let messages: BTreeSet<&FullName> = named.iter().map(|index| &self.routes[*index].message).collect();
        let chosen: Vec<usize> = match choices.into_iter().find(|routes| !routes.is_empty()) {
            Some(chosen) => chosen,
            None if messages.len() == 1 => named.clone(),
            None if named.is_empty() => return Err(self.unknown(owner, field, unread)),
            None => {
                let message =
                    format!("`{owner}` is converted to several messages, and none has a field for `{field}`");
                let commands = messages.iter().map(|message| format!("protowarden fix .{message}.{field}"));
                return Err(
                    Problem::new(message).help(format!("name the message: {}", names::quoted(commands)))
                );
            }
        };
        let others = named.iter().filter(|it| !chosen.contains(it)).map(|it| &self.routes[*it]);
        for Route { message, .. } in others.filter(|route| route.gaps.is_ok()) {
            notes.push(format!(
                "`{message}` has no field for `{field}`: `protowarden fix .{message}.{field}` adds one"
            ));
        }
        Ok(chosen)
    }

    fn unknown(&self, owner: &str, field: &str, unread: &[String]) -> Problem {
        if let Some(fields) = self.fields.get(owner) {
            let question: Option<String> = names::did_you_mean(&format!("{owner}.{field}"), fields);
            return Problem::new(format!("no struct that is converted as `{owner}` has a field `{field}`"))
                .help(question.unwrap_or("name a field of the struct".to_owned()));
        }
        let mut help: Vec<String> = names::did_you_mean(owner, &self.owners).into_iter().collect();
        help.push("a pair is known by its copies, so write the first one by hand".to_owned());
        Problem::new(format!("no pair has a struct or a message called `{owner}`"))
            .help([&help, unread].concat().join("\n"))
    }
}

impl Carriage {
    fn add(&mut self, Route { mut finding, gaps, notes, .. }: Route, allows: &[Allow]) {
        let (subject, name) = (finding.subject.to_string(), finding.subject.name().to_owned());
        let allowed_at = |place: &Location| -> Vec<&Allow> {
            let is_here =
                |allow: &&Allow| allow.location.path() == place.path() && allow.line == place.line();
            allows
                .iter()
                .filter(is_here)
                .filter(|it| ["drift-missing-field", "drift-unassigned"].contains(&it.id()))
                .collect()
        };
        let mut gaps: Vec<Gap> = match gaps {
            Ok(gaps) => gaps,
            Err(reason) => return self.obstacles.push((finding.location, format!("`{subject}`: {reason}"))),
        };
        gaps.retain(|gap| {
            let is_meant =
                allowed_at(&gap.site).iter().any(|allow| gap.is_alone || allow.reason_names(&name));
            if is_meant {
                self.notes.push(format!("{} leaves `{subject}` out, as its allow comment says", gap.site));
            }
            !is_meant
        });
        if let Some(allow) = allowed_at(&finding.location).first()
            && !gaps.is_empty()
        {
            let reason = format!("`{subject}`: this comment says that it is left out on purpose");
            self.obstacles.push((allow.location.clone(), reason));
        }
        for Gap { site, function, cure, .. } in gaps {
            match cure.fixes {
                Ok(fixes) => finding.fixes.extend(fixes),
                Err(reason) => self.obstacles.push((site, format!("`{subject}` in `{function}`: {reason}"))),
            }
        }
        self.findings.push(finding);
        self.notes.extend(notes);
    }
}

/// A struct shares conversions with those that embed it. Each is left to the pair that is nearest to the field.
fn without_overlap(mut routes: Vec<Route>) -> Vec<Route> {
    routes.sort_by_key(|route| route.depth);
    let mut kept: Vec<Route> = Vec::new();
    for mut route in routes {
        let nearer = kept.iter().filter(|other| other.finding.location == route.finding.location);
        let taken: Vec<&Location> = nearer.flat_map(|other| &other.sites).collect();
        if let Ok(gaps) = &mut route.gaps {
            gaps.retain(|gap| !taken.contains(&&gap.site));
        }
        if route.sites.is_empty() || route.sites.iter().any(|site| !taken.contains(&site)) {
            kept.push(route);
        }
    }
    kept
}

/// The conversions that do not copy `go_field` rightly, each with its cure.
fn gaps(ways: &Ways<'_>, go_field: &ComparedField<'_>, wire: &Wire) -> Vec<Gap> {
    let (comparison, index) = (ways.comparison, index_of(ways.comparison, go_field));
    let cure = |conversion: &Conversion| match (&conversion.outcomes[index], go_field.field) {
        (Outcome::Copied { .. }, Some(_)) => None,
        (Outcome::Crossed(crossing), Some(field)) => {
            Some(uncross(comparison, ways.program, conversion, (go_field, field), crossing))
        }
        _ if !conversion.is_whole => None,
        _ if conversion.assigned.contains(&index) => {
            Some(Cure::by_hand("the conversion gives it another value".to_owned()))
        }
        (Outcome::Untraced, _) if conversion.doubtful.contains(&index) => {
            Some(Cure::by_hand("code that could not be followed may set it".to_owned()))
        }
        _ => carry_by(ways, conversion, &[(go_field, wire.clone())]).pop(),
    };
    let gap = |conversion: &Conversion| {
        let others = comparison.go_fields.iter().zip(&conversion.outcomes).enumerate();
        let mut left_out =
            others.filter(|(_, (other, it))| other.field.is_some() && matches!(it, Outcome::Unassigned));
        Some(Gap {
            cure: cure(conversion)?,
            site: conversion.site.location.clone(),
            function: conversion.site.function.clone(),
            is_alone: go_field.field.is_some() && left_out.all(|(other, _)| other == index),
        })
    };
    comparison.conversions.iter().filter_map(gap).chain(empty_conversions(ways)).collect()
}

/// The functions from one side of the pair to the other that have no copy, by which drift would know them.
fn empty_conversions(ways: &Ways<'_>) -> Vec<Gap> {
    let Comparison { go, message, .. } = ways.comparison;
    let generated: &[TypeName] = ways.program.generated.go_names(message.name.as_str());
    let is_message = |ty: &GoType| ty.name().is_some_and(|name| generated.contains(name));
    let helpers = ways.helpers_for(go, std::iter::empty());
    let empty =
        helpers.iter().filter(|it| (is_message(&it.taken) || is_message(&it.given)) && it.copies_nothing());
    let gap = |helper: &Helper<'_>| Gap {
        site: helper.location(),
        function: helper.name(),
        is_alone: true,
        cure: Cure::by_hand("it has no copy yet that would show where one goes".to_owned()),
    };
    empty.map(gap).collect()
}

/// Names the code of the pair that is left as it is, so that no one takes more for mended than was.
fn notes(comparison: &Comparison<'_>, go_field: &ComparedField<'_>) -> Vec<String> {
    let (subject, index) = (comparison.subject(go_field), index_of(comparison, go_field));
    let note = |conversion: &Conversion| {
        let (location, function) = (&conversion.site.location, &conversion.site.function);
        match conversion.outcomes[index] {
            Outcome::Copied { .. } => Some(format!("{location}: `{function}` already copies `{subject}`")),
            Outcome::Crossed(_) => None,
            _ if conversion.is_whole => None,
            _ => Some(format!(
                "{location}: `{function}` sets only a few fields, so it is left without `{subject}`"
            )),
        }
    };
    let lacks = |direction: &Direction| comparison.conversions.iter().all(|it| it.direction != *direction);
    let absent = [Direction::ToProto, Direction::ToGo].into_iter().filter(lacks).map(|direction| {
        let way: &str = if direction == Direction::ToProto { "to" } else { "from" };
        format!("no code was seen to convert the struct {way} the message `{}`", comparison.message.name)
    });
    comparison.conversions.iter().filter_map(note).chain(absent).collect()
}

/// Whether `name` is that of `go`, in full or from some dot or slash on.
fn is_struct_called(go: &TypeName, name: &str) -> bool {
    go.to_string().strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '/']))
}

/// By its own name or, if no struct field has that, as its field is spelled.
fn is_called(comparison: &Comparison<'_>, go_field: &ComparedField<'_>, name: &str) -> bool {
    let is_alike =
        fold_alike(&go_field.go.name, name) || go_field.field.is_some_and(|it| fold_alike(it.name(), name));
    *go_field.go.name == *name
        || (is_alike && comparison.go_fields.iter().all(|other| *other.go.name != *name))
}
