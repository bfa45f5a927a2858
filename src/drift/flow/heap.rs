//! The places of one function, and all that was stored in each.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{Part, PlaceId, Value};
use crate::base::source::Span;
use crate::drift::transfer::{Field, Owner, Role};
use crate::golang::ir::{Body, Op, VariableId};
use crate::golang::typed::Callable;

/// A value with more parts is moved into a place of its own, so that passing it around stays cheap.
const MOST_PARTS: usize = 32;

#[derive(Clone)]
pub(super) enum Root<'p> {
    /// The receiver counts as the first.
    Parameter(usize),
    /// A variable of the function around a closure.
    Captured(VariableId),
    /// A literal or a zero value.
    Made,
    /// A list, a map or a variable whose address is taken. It only holds other values.
    Cell,
    /// The wrapper of a oneof's case.
    Wrapper,
    /// The result of code that was not followed.
    Unknown,
    /// A variable of a package, taken to be constant.
    Global,
    /// With the index of its summary. Its members are the variables that it captures.
    Closure(usize),
    Function(Callable<'p>),
}

/// A field that the code names, or one that stands for a captured variable.
pub(super) type MemberName<'p> = Cow<'p, Field>;

#[derive(Clone)]
pub(super) enum PlaceKind<'p> {
    Root(Root<'p>),
    Member(PlaceId, MemberName<'p>),
}

/// A declaration of the top level, within which code is run.
pub(super) struct Scope<'p> {
    pub body: &'p Body,
    pub name: String,
}

/// The code that makes a value or stores one.
pub(super) struct Statement<'p> {
    pub scope: Rc<Scope<'p>>,
    pub span: Span,
    pub value: Span,
    pub subject: Subject<'p>,
}

/// How a statement names the value whose member it sets.
#[derive(Clone)]
pub(super) enum Subject<'p> {
    Literal {
        whole: &'p Span,
        ty: &'p Span,
    },
    /// `place` is the one to point at: the variable's declaration, if it has one.
    Variable {
        operand: &'p Span,
        place: &'p Span,
    },
    None,
}

#[derive(Clone)]
pub(super) struct Store<'p> {
    pub value: Value<'p>,
    pub statement: Rc<Statement<'p>>,
    /// The call in this function that it was replayed for.
    pub call: Option<&'p Op>,
    /// The candidates that it is already part of.
    pub candidates: Vec<usize>,
    /// Where it stands among the effects of the function.
    pub order: usize,
    /// Skipped when an earlier `if x.F == nil { return }` fires. This is the place of `x.F`.
    pub needs: Option<PlaceId>,
}

impl Store<'_> {
    /// Whether its statement is one of a conversion, and not of a helper that is given plain values.
    pub fn knows_source(&self) -> bool {
        self.call.is_none() || !self.candidates.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Contents<'p> {
    pub stores: Vec<Store<'p>>,
    /// What a cell holds, and what code that was not followed may have put here.
    pub inputs: Value<'p>,
    /// For a literal, what the conditions around it look at.
    pub guards: Value<'p>,
    pub members: Vec<PlaceId>,
    /// Something was put here, or into a member.
    pub is_written: bool,
    /// A callee made it.
    pub is_replayed: bool,
}

#[derive(Default)]
pub(super) struct Heap<'p> {
    pub places: Vec<PlaceKind<'p>>,
    contents: Vec<Contents<'p>>,
    members: FxHashMap<(PlaceId, MemberName<'p>), PlaceId>,
    pub has_messages: bool,
    pub effect_count: usize,
    /// How often a member was looked up.
    pub lookups: usize,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Purpose {
    Read,
    Write,
}

impl<'p> std::ops::Index<PlaceId> for Heap<'p> {
    type Output = Contents<'p>;

    fn index(&self, place: PlaceId) -> &Contents<'p> {
        &self.contents[place.0]
    }
}

impl<'p> std::ops::IndexMut<PlaceId> for Heap<'p> {
    fn index_mut(&mut self, place: PlaceId) -> &mut Contents<'p> {
        &mut self.contents[place.0]
    }
}

impl<'p> Heap<'p> {
    pub fn add_root(&mut self, root: Root<'p>) -> PlaceId {
        self.add(PlaceKind::Root(root))
    }

    fn add(&mut self, place: PlaceKind<'p>) -> PlaceId {
        self.places.push(place);
        self.contents.push(Contents::default());
        PlaceId(self.places.len() - 1)
    }

    pub fn member(&mut self, owner: PlaceId, step: &MemberName<'p>) -> PlaceId {
        self.lookups += 1;
        let key = (owner, step.clone());
        if let Some(known) = self.members.get(&key) {
            return *known;
        }
        let member = self.add(PlaceKind::Member(owner, step.clone()));
        self.has_messages |= matches!(step.owner, Owner::Message(_));
        self[owner].members.push(member);
        self.members.insert(key, member);
        member
    }

    /// The place that has `place` as a member, and the step between them.
    pub fn owner(&self, place: PlaceId) -> Option<(PlaceId, &Field)> {
        if let PlaceKind::Member(owner, step) = &self.places[place.0] { Some((*owner, step)) } else { None }
    }

    /// `place`, its owner, and so on up to a root.
    pub fn lineage(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(place), |place| Some(self.owner(*place)?.0))
    }

    pub fn root(&self, mut place: PlaceId) -> &Root<'p> {
        loop {
            match &self.places[place.0] {
                PlaceKind::Root(root) => return root,
                PlaceKind::Member(owner, _) => place = *owner,
            }
        }
    }

    pub fn is_rooted_in_parameter(&self, place: PlaceId) -> bool {
        matches!(self.root(place), Root::Parameter(_) | Root::Captured(_))
    }

    /// Whether `place` is a field of a message.
    pub fn is_in_message(&self, place: PlaceId) -> bool {
        self.owner(place).is_some_and(|(_, step)| matches!(step.owner, Owner::Message(_)))
    }

    pub fn store(&mut self, place: PlaceId, store: Store<'p>) {
        self.effect_count += 1;
        let store = Store { order: self.effect_count, ..store };
        self[place].stores.push(store);
        self.mark_written(place);
    }

    pub fn add_inputs(&mut self, place: PlaceId, inputs: &Value<'p>) {
        if inputs.is_constant() {
            return;
        }
        let mut all = std::mem::take(&mut self[place].inputs);
        all.merge(inputs);
        self[place].inputs = self.bounded(all);
        self.mark_written(place);
    }

    fn mark_written(&mut self, place: PlaceId) {
        let mut next = Some(place);
        while let Some(place) = next.filter(|place| !self[*place].is_written) {
            self[place].is_written = true;
            next = self.owner(place).map(|(owner, _)| owner);
        }
    }

    /// A new place that holds `value`.
    pub fn cell(&mut self, value: Value<'p>) -> PlaceId {
        let cell = self.add_root(Root::Cell);
        (self[cell].inputs, self[cell].is_written) = (value, true);
        cell
    }

    pub fn bounded(&mut self, value: Value<'p>) -> Value<'p> {
        if value.parts().len() > MOST_PARTS { Value::of(self.cell(value)) } else { value }
    }

    /// The values that were put into `place` as a whole.
    pub fn held(&self, place: PlaceId) -> impl Iterator<Item = &Part<'p>> {
        let stored = self[place].stores.iter().rev().flat_map(|store| store.value.parts());
        stored.chain(self[place].inputs.parts())
    }

    /// `value`, and what its places hold. A write goes only to what they hold, if that is known.
    pub fn opened(&self, value: &Value<'p>, purpose: Purpose) -> Vec<Part<'p>> {
        if value.places().all(|place| self.held(place).next().is_none()) {
            return value.parts().to_vec();
        }
        let mut pending: Vec<Part<'p>> = value.parts().to_vec();
        let mut seen: FxHashSet<PlaceId> = value.places().collect();
        let mut opened: Vec<Part<'p>> = Vec::new();
        while let Some(part) = pending.pop() {
            let mut holds_other = false;
            for held in self.held(part.place).take(MOST_PARTS).filter(|held| part.is_same() && held.is_same())
            {
                holds_other |= held.place != part.place;
                if seen.len() < MOST_PARTS && seen.insert(held.place) {
                    pending.push(held.through(&part));
                }
            }
            if purpose == Purpose::Read || !holds_other {
                opened.push(part);
            }
        }
        opened
    }

    /// `value.step`. If `value` is `f(x)`, then `x` may possibly be in the member.
    pub fn select(&mut self, value: &Value<'p>, step: &MemberName<'p>, purpose: Purpose) -> Value<'p> {
        let mut selected = Value::default();
        for part in self.opened(value, purpose) {
            match part.role {
                Role::Same if self.lineage(part.place).nth(LONGEST_PATH).is_none() => {
                    selected.add(Part { place: self.member(part.place, step), ..part });
                }
                Role::Tested => {}
                _ => selected.add(part.weakened(Role::Possible)),
            }
        }
        self.bounded(selected)
    }
}

/// Members are told apart up to this many steps from a root.
const LONGEST_PATH: usize = 10;
