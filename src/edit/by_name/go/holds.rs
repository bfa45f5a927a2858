//! Which values of one function hold the message, also after it has lost its type.

use rustc_hash::FxHashMap;

use super::Search;
use super::calls::role_of;
use crate::golang::ir::library::{self, Role};
use crate::golang::ir::{Body, Call, OpId, OpKind, Place, Root, Target, VariableId};
use crate::golang::typed::{GoType, Program};

/// Where several apply, the last counts.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Hold {
    /// Its type shows that it holds the message.
    Typed,
    /// It was given the message, as an interface or within something else.
    Untyped,
    /// It leads to the message's members by their names, as a reflected value or a descriptor does.
    Names,
    /// A field mask or its paths, which also lead to members by their names.
    Mask,
}

pub struct Holds<'h, 'p> {
    search: &'h Search<'h, 'p>,
    body: &'h Body,
    /// Of each operation and each variable that has one.
    known: FxHashMap<Root, Hold>,
}

impl<'h, 'p> Holds<'h, 'p> {
    /// `given` are the parameters that hold the message although their types do not say so.
    pub fn new(search: &'h Search<'h, 'p>, body: &'h Body, given: &[(VariableId, Hold)]) -> Self {
        let known = given.iter().map(|(variable, hold)| (Root::Variable(*variable), *hold)).collect();
        let mut holds = Self { search, body, known };
        // In a loop or a closure, a variable may be read above the line that gives it the message.
        while holds.spread() {}
        holds
    }

    pub fn of(&self, op: OpId) -> Option<Hold> {
        self.known.get(&Root::Value(op)).copied()
    }

    pub fn any_leads_to_names(&self) -> bool {
        self.known.values().any(|hold| *hold >= Hold::Names)
    }

    /// Takes each operation once. Returns whether a variable holds more than it did.
    fn spread(&mut self) -> bool {
        let mut has_spread: bool = false;
        for (id, op) in self.body.all_ops() {
            let (root, hold): (Root, Option<Hold>) = match &op.kind {
                OpKind::Store(place, value) => (place.root.clone(), self.after_store(place, *value)),
                _ => (Root::Value(id), self.of_value(id)),
            };
            if let Some(hold) = hold.filter(|hold| self.known.get(&root) < Some(hold)) {
                has_spread |= !matches!(root, Root::Value(_));
                self.known.insert(root, hold);
            }
        }
        has_spread
    }

    /// That of the root of `place`.
    fn after_store(&self, place: &Place, value: OpId) -> Option<Hold> {
        let (hold, ty): (Hold, &GoType) = (self.of(value)?, self.type_of(&place.root));
        match hold {
            _ if self.by_type(ty).is_some() => None,
            Hold::Mask if place.fields().next().is_none() => Some(Hold::Mask),
            Hold::Mask | Hold::Names => Some(Hold::Names),
            // The variable of a type switch has another type in each case.
            Hold::Untyped if place.variable().is_some() => Some(Hold::Untyped),
            Hold::Untyped | Hold::Typed => self.kept_in(ty, hold),
        }
    }

    fn of_value(&self, id: OpId) -> Option<Hold> {
        let op = &self.body[id];
        if op.kind.place().is_some_and(|place| place.fields().any(|(field, _)| self.search.masks.has(field)))
        {
            return Some(Hold::Mask);
        }
        self.by_type(&op.ty).or_else(|| match &op.kind {
            OpKind::Load(Place { root, .. }) | OpKind::Address { of: Place { root, .. }, .. } => {
                let hold: Hold = self.by_type(self.type_of(root)).or(self.known.get(root).copied())?;
                if hold == Hold::Typed { None } else { self.kept_in(&op.ty, hold) }
            }
            OpKind::Convert(value) | OpKind::Key(value) => self.kept_in(&op.ty, self.of(*value)?),
            OpKind::Call(call) => self.of_result(call, &op.ty),
            // Of several results, the first is the value and the others say how it went.
            OpKind::Result(call, 0) => self.of(*call),
            _ => None,
        })
    }

    fn of_result(&self, call: &Call, ty: &GoType) -> Option<Hold> {
        let given: Hold = call.arguments.iter().filter_map(|argument| self.of(*argument)).max()?;
        match (&call.target, call.receiver().and_then(|receiver| self.of(receiver))) {
            (Target::Builtin(_), _) => self.kept_in(ty, given),
            (_, Some(hold @ (Hold::Names | Hold::Mask))) => Some(hold),
            (_, Some(_)) if library::is_reflecting_method(self.body.text(&call.name)) => Some(Hold::Names),
            // As `request.Any()` in an interceptor.
            (Target::External, Some(Hold::Untyped)) => Some(Hold::Untyped),
            _ => (role_of(self.body, call) == Some(Role::Reflection)).then_some(Hold::Names),
        }
    }

    fn by_type(&self, ty: &GoType) -> Option<Hold> {
        if ty.name().is_some_and(|name| &*name.name == "FieldMask") {
            return Some(Hold::Mask);
        }
        self.search.carriers.include(ty).then_some(Hold::Typed)
    }

    fn kept_in(&self, ty: &GoType, hold: Hold) -> Option<Hold> {
        hold.kept_in(self.search.index.program, ty)
    }

    fn type_of(&self, root: &Root) -> &'h GoType {
        match root {
            Root::Variable(variable) => &self.body[*variable].ty,
            Root::Value(op) => &self.body[*op].ty,
            Root::Global(_) => &GoType::Unknown,
        }
    }
}

impl Hold {
    /// What is left of it in a value of the type `ty`, which is no carrier itself.
    pub fn kept_in(self, program: &Program<'_>, ty: &GoType) -> Option<Self> {
        match self {
            Self::Names | Self::Mask => Some(self),
            Self::Typed | Self::Untyped => can_hold_anything(program, ty).then_some(Self::Untyped),
        }
    }
}

/// An interface, a type that is not at hand, or something with one in a field that an encoder sees.
fn can_hold_anything(program: &Program<'_>, ty: &GoType) -> bool {
    let is_open = |ty: &GoType| {
        let mut ty: GoType = program.underlying(ty);
        while let GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) = &ty {
            ty = GoType::clone(inner);
        }
        match program.underlying(&ty) {
            GoType::Named(name, _) => !program.generated.declares(&name),
            other => matches!(other, GoType::Unknown | GoType::Interface(_) | GoType::Parameter(_)),
        }
    };
    match program.underlying(ty.pointee()) {
        GoType::Struct(members) => {
            members.fields.iter().any(|field| field.is_exported() && is_open(&field.ty))
        }
        _ => is_open(ty),
    }
}
