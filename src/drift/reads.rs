//! Follows a value back to the options or the proto fields that it was read from.

use std::cell::Cell;

use super::comparison::Comparison;
use super::conversion::Direction;
use super::{Typed, Typing, field_called};
use crate::golang::{Flow, Guarded, Value, ValueId};

/// Values looked at for one assignment. Past it, the assignment counts as untraceable.
const STEPS: usize = 2000;

/// One read of a member of the side that is converted from.
#[derive(Clone)]
pub struct Read {
    /// The struct or message that was read.
    pub of: ValueId,
    pub member: String,
    /// The option that the member is or carries. `None` for an orphan field.
    pub option: Option<usize>,
    pub is_deprecated: bool,
    /// It reaches the assignment through a function, which may make anything of it.
    pub is_transformed: bool,
    /// Only its name says that `of` is the right struct or message.
    pub is_guessed: bool,
}

/// What an assignment reads along one path through the function.
#[derive(Clone, Default)]
pub struct Path {
    pub reads: Vec<Read>,
    /// What the conditions along the path read.
    pub tested: Vec<Read>,
}

pub struct Reader<'a> {
    pub flow: &'a Flow,
    pub comparison: &'a Comparison<'a>,
    pub typing: &'a Typing<'a>,
    pub direction: Direction,
    pub steps_left: Cell<usize>,
}

impl Reader<'_> {
    pub fn paths(&self, source: &Guarded) -> Vec<Path> {
        self.steps_left.set(STEPS);
        let paths = self.guarded(source);
        if self.steps_left.get() == 0 { Vec::new() } else { paths }
    }

    /// Whether `value` is the struct, or the message.
    pub fn is_side(&self, value: ValueId, side: Direction) -> bool {
        match (self.typing.of(self.flow, value), side) {
            (Typed::Go(name), Direction::ToGo) => name == self.comparison.go,
            (typed, Direction::ToProto) => typed.is_message(self.comparison.message),
            _ => false,
        }
    }

    fn guarded(&self, source: &Guarded) -> Vec<Path> {
        let mut paths = self.follow(source.value);
        if !paths.is_empty() {
            let tested: Vec<Read> = source
                .guards
                .iter()
                .flat_map(|guard| self.follow(*guard))
                .flat_map(|path| path.reads)
                .collect();
            paths.iter_mut().for_each(|path| path.tested.extend(tested.clone()));
        }
        paths
    }

    /// Only paths that read something are returned.
    fn follow(&self, value: ValueId) -> Vec<Path> {
        let Some(rest) = self.steps_left.get().checked_sub(1) else { return Vec::new() };
        self.steps_left.set(rest);
        match &self.flow[value] {
            Value::Either(arms) => arms.iter().flat_map(|arm| self.guarded(arm)).collect(),
            Value::Returned { arguments, .. } => transformed(self.combined(arguments.iter().copied())),
            Value::Made { inputs, .. } => self.combined(inputs.iter().copied().chain(self.stored_in(value))),
            Value::Member { of, name, arguments } => {
                match (self.read(*of, name, arguments.as_deref()), arguments) {
                    (Some(read), _) => vec![Path { reads: vec![read], tested: Vec::new() }],
                    (None, Some(arguments)) if !arguments.is_empty() => {
                        transformed(self.combined(arguments.iter().copied().chain([*of])))
                    }
                    // A field of what a call returned need have nothing to do with the call's arguments.
                    (None, None) if self.flow.is_call_result(*of) => Vec::new(),
                    (None, _) => self.combined([*of].into_iter().chain(self.stored_in(value))),
                }
            }
        }
    }

    /// What a wrapper such as `metav1.Duration{…}` holds. The struct and the message are no wrappers.
    fn stored_in(&self, value: ValueId) -> impl Iterator<Item = ValueId> {
        let is_wrapper =
            |_: &_| !self.is_side(value, Direction::ToGo) && !self.is_side(value, Direction::ToProto);
        let assignments = self
            .flow
            .constructions
            .get(&value)
            .filter(is_wrapper)
            .into_iter()
            .flat_map(|wrapper| &wrapper.assignments);
        assignments.map(|assignment| assignment.source.value)
    }

    /// A value made of several reads all that they do.
    fn combined(&self, inputs: impl Iterator<Item = ValueId>) -> Vec<Path> {
        let mut reading: Vec<Vec<Path>> =
            inputs.map(|input| self.follow(input)).filter(|paths| !paths.is_empty()).collect();
        if reading.len() <= 1 {
            return reading.pop().unwrap_or_default();
        }
        let (reads, tested): (Vec<_>, Vec<_>) =
            reading.into_iter().flatten().map(|path| (path.reads, path.tested)).unzip();
        vec![Path { reads: reads.concat(), tested: tested.concat() }]
    }

    fn read(&self, of: ValueId, member: &str, arguments: Option<&[ValueId]>) -> Option<Read> {
        let comparison = self.comparison;
        let as_option = comparison
            .options
            .iter()
            .position(|option| option.go.name == member)
            .filter(|_| arguments.is_none());
        let (option, is_deprecated) = match self.direction {
            Direction::ToProto => (Some(as_option?), false),
            Direction::ToGo => field_called(comparison.message, member)
                .map(|field| (comparison.option_of(field), field.is_deprecated()))?,
        };
        let owner = self.past_embedding(of);
        let is_guessed = !self.is_side(owner, self.direction.reversed());
        // Of a value of unknown type, `x.Name` could as well be the option as the field.
        let is_plausible = || {
            matches!(self.typing.of(self.flow, owner), Typed::Unknown)
                && (self.direction == Direction::ToProto || as_option.is_none())
        };
        (!is_guessed || is_plausible()).then(|| Read {
            of: owner,
            member: member.to_owned(),
            option,
            is_deprecated,
            is_transformed: false,
            is_guessed,
        })
    }

    /// `options.Base.Name` is `options.Name` when `Base` is embedded.
    fn past_embedding(&self, mut value: ValueId) -> ValueId {
        while let Value::Member { of, name, arguments: None } = &self.flow[value]
            && self.comparison.options.iter().any(|option| option.promoted_from.contains(name))
        {
            value = *of;
        }
        value
    }
}

fn transformed(mut paths: Vec<Path>) -> Vec<Path> {
    paths.iter_mut().flat_map(|path| &mut path.reads).for_each(|read| read.is_transformed = true);
    paths
}
