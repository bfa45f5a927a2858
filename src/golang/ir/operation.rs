//! The operations that all Go code is lowered to.

use std::sync::Arc;

use super::ids::{BlockId, OpId, RoutineId};
use super::place::{Place, Root, Step};
use crate::base::source::Span;
use crate::golang::syntax::Operator;
use crate::golang::typed::{Builtin, GoType, UnitId};

pub struct Op {
    pub kind: OpKind,
    /// Of the expression. For a store, of the statement, the literal's element or the setter's call.
    pub span: Span,
    pub ty: GoType,
    pub block: BlockId,
}

pub enum OpKind {
    Constant(Constant),
    Make(Make),
    /// Also the call of a generated getter.
    Load(Place),
    /// Also a literal's element, a generated setter, `copy` and a send on a channel.
    Store(Place, OpId),
    /// `&place`, or `new(value)`. It is implied where a method with a pointer receiver is called on a struct.
    Address {
        of: Place,
        is_implied: bool,
    },
    /// The same value under another type.
    Convert(OpId),
    /// One operand for a unary operator, or a run of binary operators of one precedence.
    Compute {
        operands: Vec<OpId>,
        operators: Vec<Operator>,
    },
    /// Whether that value was there: the `ok` of `v, ok := m[k]`, or a generated `Has` method.
    Presence(OpId),
    /// A key of that map, in a `range`.
    Key(OpId),
    Closure(RoutineId),
    /// A function as a value. A method comes with its receiver, and that of an interface has no declaration.
    Function {
        declared: Option<UnitId>,
        receiver: Option<OpId>,
    },
    Call(Box<Call>),
    /// One of the several results of a call.
    Result(OpId, usize),
    Return(Vec<OpId>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Nil,
    Bool(bool),
    Number(f64),
    Text {
        is_empty: bool,
    },
    /// Any other, and what is no data: a type, or the index of a `range`.
    Other,
}

/// How a new value comes about.
pub enum Make {
    /// With its type as written, else its `{`. The stores of its elements follow.
    Literal(Span),
    /// `new` or `make`.
    Allocation,
    /// What a variable holds that is declared without a value.
    Zero,
}

pub struct Call {
    pub target: Target,
    /// Of the name that is called.
    pub name: Span,
    /// Of all that stands before the arguments.
    pub callee: Span,
    /// The receiver is the first.
    pub arguments: Vec<OpId>,
    pub has_receiver: bool,
    /// The last argument is followed by `...`.
    pub is_spread: bool,
    pub timing: Timing,
    /// How many results the code takes.
    pub result_count: usize,
    /// The package that declares what is called. For a method of a value of unknown type, it is the one that
    /// the value came from, as `encoding/json` for `json.NewEncoder(w).Encode`.
    pub package: Option<Arc<str>>,
}

/// When a call runs. Its arguments are always evaluated where it stands.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Timing {
    Now,
    /// After `go` or `defer`.
    Later,
}

pub enum Target {
    Builtin(Builtin),
    Function(UnitId),
    /// A method of `interface`, of the type `signature`.
    Interface {
        interface: GoType,
        signature: GoType,
    },
    /// A function or a method whose declaration is not at hand.
    External,
    /// A closure, or whatever function a variable or a field holds.
    Value(OpId),
}

impl Call {
    pub fn receiver(&self) -> Option<OpId> {
        if self.has_receiver { self.arguments.first().copied() } else { None }
    }

    /// Those between the parentheses.
    pub fn written_arguments(&self) -> &[OpId] {
        &self.arguments[usize::from(self.has_receiver)..]
    }
}

impl OpKind {
    /// The place that it loads, stores or takes the address of.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Load(place) | Self::Store(place, _) | Self::Address { of: place, .. } => Some(place),
            _ => None,
        }
    }

    /// The values that it takes, with those that its place starts from or is indexed by.
    pub fn operands(&self) -> Vec<OpId> {
        let mut operands: Vec<OpId> = match self {
            Self::Store(_, value)
            | Self::Convert(value)
            | Self::Presence(value)
            | Self::Key(value)
            | Self::Result(value, _)
            | Self::Function { receiver: Some(value), .. } => vec![*value],
            Self::Compute { operands, .. } | Self::Return(operands) => operands.clone(),
            Self::Call(call) if let Target::Value(callee) = call.target => {
                [&[callee], &call.arguments[..]].concat()
            }
            Self::Call(call) => call.arguments.clone(),
            _ => Vec::new(),
        };
        if let Some(Place { root, steps }) = self.place() {
            if let Root::Value(value) = root {
                operands.push(*value);
            }
            operands.extend(steps.iter().filter_map(Step::index));
        }
        operands
    }

    pub fn is_zero(&self) -> bool {
        use Constant::{Bool, Nil, Number, Text};
        matches!(self, Self::Constant(Nil | Bool(false) | Number(0.0) | Text { is_empty: true }))
    }
}
