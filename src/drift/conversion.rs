//! Finds the places where Go code copies a struct into its message or back, and what each does with each option.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use super::comparison::Comparison;
use super::reads::{Path, Read, Reader};
use super::{Typing, field_called};
use crate::base::source::Location;
use crate::golang::go_name;
use crate::golang::{Construction, Flow, Guarded, ValueId};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Direction {
    ToProto,
    ToGo,
}

impl Direction {
    pub fn reversed(self) -> Self {
        if self == Self::ToGo { Self::ToProto } else { Self::ToGo }
    }
}

pub struct Conversion {
    pub direction: Direction,
    pub location: Location,
    pub function: String,
    /// How the code writes the value that it converts from.
    pub source: String,
    /// How it writes the value that it fills, if it does so field by field.
    pub variable: Option<String>,
    /// One for each option of the comparison.
    pub outcomes: Vec<Outcome>,
}

pub enum Outcome {
    Assigned,
    Unassigned,
    /// It is not assigned here, but may be in code that was not followed.
    Untraced,
    /// Filled from `member`, which belongs to the option with the index `from`.
    Crossed {
        from: usize,
        member: String,
        location: Location,
    },
}

/// A construction of the struct or the message, with its assignments sorted to the options.
struct Site<'a> {
    flow: &'a Flow,
    construction: &'a Construction,
    assignments: Vec<Filling>,
    /// The functions that it is handed to, and whether they get the other side too.
    escapes: Vec<(&'a str, bool)>,
}

#[derive(Clone)]
struct Filling {
    /// `None` for an orphan field.
    option: Option<usize>,
    /// It sets a superseded field, which new readers do not look at.
    is_superseded: bool,
    paths: Vec<Path>,
    location: Location,
}

pub fn find(comparison: &Comparison<'_>, flows: &[Flow], typing: &Typing<'_>) -> Vec<Conversion> {
    let mut conversions = Vec::new();
    for direction in [Direction::ToProto, Direction::ToGo] {
        let mut sites: Vec<Site<'_>> = Vec::new();
        for flow in flows {
            let reader = Reader { flow, comparison, typing, direction, steps_left: Cell::new(0) };
            let built = flow.constructions.iter().filter(|(value, construction)| {
                may_fill(construction, comparison) && reader.is_side(**value, direction)
            });
            sites.extend(built.map(|(_, construction)| Site::new(flow, construction, &reader)));
        }
        let called: HashSet<&str> = sites
            .iter()
            .filter(|site| site.construction.is_fresh)
            .flat_map(|site| &site.escapes)
            .map(|(callee, _)| *callee)
            .collect();
        let (helpers, own): (Vec<&Site<'_>>, Vec<&Site<'_>>) = sites.iter().partition(|site| {
            !site.construction.is_fresh && called.contains(site.construction.function.as_str())
        });
        conversions
            .extend(own.into_iter().filter_map(|site| site.conversion(&helpers, comparison, direction)));
    }
    conversions
        .sort_by_key(|conversion| (conversion.location.path().to_owned(), conversion.location.span.start));
    conversions
}

/// A test by names alone, which spares looking up the type of most values.
fn may_fill(construction: &Construction, comparison: &Comparison<'_>) -> bool {
    let is_member = |name: &String| {
        let is_option = comparison
            .options
            .iter()
            .any(|option| option.go.name == *name || option.promoted_from.contains(name));
        is_option || field_called(comparison.message, name).is_some()
    };
    let is_handed_on =
        construction.is_fresh && construction.assignments.is_empty() && !construction.escapes.is_empty();
    is_handed_on || construction.assignments.iter().any(|assignment| is_member(&assignment.field))
}

impl<'a> Site<'a> {
    fn new(flow: &'a Flow, construction: &'a Construction, reader: &Reader<'_>) -> Self {
        let mut site = Self { flow, construction, assignments: Vec::new(), escapes: Vec::new() };
        site.add(construction, reader, &mut Vec::new());
        site.drop_weak_guesses(reader.comparison);

        let sources: HashSet<ValueId> = site.reads().map(|read| read.of).collect();
        let is_from_source = |&value: &ValueId| {
            sources.contains(&value)
                || reader.is_side(value, reader.direction.reversed())
                || !reader.paths(&Guarded { value, guards: Vec::new() }).is_empty()
        };
        site.escapes.extend(
            construction
                .escapes
                .iter()
                .map(|escape| (escape.callee.as_str(), escape.other_arguments.iter().any(is_from_source))),
        );
        site
    }

    /// `entered` are the embedded structs that lead to `construction`.
    fn add(&mut self, construction: &Construction, reader: &Reader<'_>, entered: &mut Vec<String>) {
        let comparison = reader.comparison;
        for assignment in &construction.assignments {
            let name = &assignment.field;
            let filling = |option: Option<usize>, is_superseded: bool, paths: Vec<Path>| Filling {
                option,
                is_superseded,
                paths,
                location: assignment.location.clone(),
            };
            let member = match reader.direction {
                Direction::ToGo => comparison
                    .options
                    .iter()
                    .position(|option| option.go.name == *name)
                    .map(|option| (Some(option), false)),
                Direction::ToProto => field_called(comparison.message, name).map(|field| {
                    let option = comparison.option_of(field);
                    (
                        option,
                        option
                            .and_then(|option| comparison.options[option].field)
                            .is_some_and(|live| live.number != field.number),
                    )
                }),
            };
            if let Some((option, is_superseded)) = member {
                self.assignments.push(filling(option, is_superseded, reader.paths(&assignment.source)));
                continue;
            }
            // What is left is an embedded struct or a oneof, which holds several options.
            let inner =
                self.flow.constructions.get(&assignment.source.value).filter(|_| !entered.contains(name));
            if let Some(inner) = inner {
                entered.push(name.clone());
                self.add(inner, reader, entered);
                entered.pop();
            }
            let is_opaque =
                inner.is_none_or(|inner| !inner.is_fresh || inner.is_positional || !inner.escapes.is_empty());
            let covered =
                comparison.options.iter().enumerate().filter(|(_, option)| match reader.direction {
                    Direction::ToGo => is_opaque && option.promoted_from.contains(name),
                    Direction::ToProto => option
                        .field
                        .and_then(|field| comparison.message.oneof_of(field))
                        .is_some_and(|oneof| go_name(&oneof.name) == *name),
                });
            self.assignments.extend(covered.map(|(option, _)| filling(Some(option), false, Vec::new())));
        }
    }

    fn reads(&self) -> impl Iterator<Item = &Read> {
        self.assignments.iter().flat_map(|filling| &filling.paths).flat_map(|path| &path.reads)
    }

    /// One familiar name on a value of unknown type may be chance. Two are not.
    fn drop_weak_guesses(&mut self, comparison: &Comparison<'_>) {
        let mut members: HashMap<ValueId, HashSet<String>> = HashMap::new();
        for read in self.reads() {
            members.entry(read.of).or_default().insert(read.member.clone());
        }
        for filling in &mut self.assignments {
            let is_sound =
                |read: &Read| !read.is_guessed || members[&read.of].len() >= comparison.options.len().min(2);
            filling.paths.retain_mut(|path| {
                path.reads.retain(is_sound);
                !path.reads.is_empty()
            });
        }
    }

    fn conversion(
        &self,
        helpers: &[&Site<'_>],
        comparison: &Comparison<'_>,
        direction: Direction,
    ) -> Option<Conversion> {
        let is_called = |helper: &&&Site<'_>| {
            self.escapes.iter().any(|(callee, _)| *callee == helper.construction.function)
        };
        let parts: Vec<&Site<'_>> =
            std::iter::once(self).chain(helpers.iter().filter(is_called).copied()).collect();
        let (site, read) = parts.iter().find_map(|site| Some((site, site.reads().next()?)))?;
        let source = site
            .flow
            .mentions
            .iter()
            .find(|mention| mention.of == read.of)
            .map(|mention| mention.operand.source.slice(&mention.operand.span));

        let fillings: Vec<&Filling> = parts.iter().flat_map(|site| &site.assignments).collect();
        let copied: HashSet<Option<usize>> = fillings
            .iter()
            .filter(|filling| !filling.paths.is_empty())
            .map(|filling| filling.option)
            .collect();
        let is_followed =
            |callee: &str| parts[1..].iter().any(|helper| helper.construction.function == callee);
        let is_handed_on = parts
            .iter()
            .flat_map(|site| &site.escapes)
            .any(|(callee, with_source)| *with_source && !is_followed(callee));
        // Setting a few fields of a value that came from elsewhere is an override, not a conversion of the whole.
        let carried = comparison.options.iter().filter(|option| option.field.is_some()).count();
        let is_whole = self.construction.is_fresh || (copied.len() >= 2 && 2 * copied.len() >= carried);
        let is_closed = is_whole && !is_handed_on && !self.construction.is_positional;

        let outcome = |option: usize| {
            let own: Vec<&Filling> =
                fillings.iter().copied().filter(|filling| filling.option == Some(option)).collect();
            crossing(option, &own, comparison).unwrap_or(
                match own.iter().any(|filling| !filling.is_superseded) {
                    true => Outcome::Assigned,
                    false if is_closed => Outcome::Unassigned,
                    false => Outcome::Untraced,
                },
            )
        };
        Some(Conversion {
            direction,
            location: self.construction.location.clone(),
            function: self.construction.function.clone(),
            source: source.filter(|source| !source.contains('\n')).unwrap_or("from").to_owned(),
            variable: self.construction.variable.clone(),
            outcomes: (0..comparison.options.len()).map(outcome).collect(),
        })
    }
}

/// The first path on which `option` gets another option's value and none of its own.
fn crossing(option: usize, fillings: &[&Filling], comparison: &Comparison<'_>) -> Option<Outcome> {
    let has_own = |reads: &[Read]| reads.iter().any(|read| read.option == Some(option));
    let is_ever_right = fillings.iter().flat_map(|filling| &filling.paths).any(|path| has_own(&path.reads));
    let mut paths = fillings.iter().flat_map(|filling| filling.paths.iter().map(move |path| (filling, path)));
    paths.find_map(|(filling, path)| {
        let is_like = |other: usize| {
            comparison.options[other].go.written_type == comparison.options[option].go.written_type
        };
        // A function may rightly derive a timeout from a name, but hardly from another timeout.
        let (read, from) = path.reads.iter().find_map(|read| {
            Some((read, read.option.filter(|&other| !read.is_transformed || is_like(other))?))
        })?;
        // `if own == 0 { own = other }` is a default.
        let is_default = is_ever_right && has_own(&path.tested) && !read.is_deprecated;
        (!has_own(&path.reads) && !is_default).then(|| Outcome::Crossed {
            from,
            member: read.member.clone(),
            location: filling.location.clone(),
        })
    })
}
