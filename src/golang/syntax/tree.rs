//! The syntax tree. As in `go/ast`, a type is an expression. A name is its span in the file.

use std::sync::OnceLock;

use crate::base::source::Span;

#[derive(Debug)]
pub struct Import {
    /// A name, `.` or `_`.
    pub alias: Option<String>,
    pub path: String,
    /// The alias and the quoted path.
    pub span: Span,
}

/// `import "a"`, or `import ( … )`.
#[derive(Debug)]
pub struct ImportDeclaration {
    pub span: Span,
    pub is_grouped: bool,
}

#[derive(Debug)]
pub enum Declaration {
    Type(TypeSpec),
    Value(ValueSpec),
}

#[derive(Debug)]
pub struct TypeSpec {
    pub name: Span,
    pub type_parameters: Vec<Parameter>,
    pub is_alias: bool,
    pub ty: Expr,
}

/// One line of a `var` or `const` declaration.
#[derive(Debug)]
pub struct ValueSpec {
    pub span: Span,
    pub is_constant: bool,
    /// Its place in its group of constants.
    pub iota: usize,
    pub names: Vec<Span>,
    pub ty: Option<Expr>,
    pub values: Vec<Expr>,
}

#[derive(Debug)]
pub struct Function {
    pub span: Span,
    pub name: Span,
    pub receiver: Option<Parameter>,
    pub type_parameters: Vec<Parameter>,
    pub signature: Signature,
    /// From `{` to `}`. [`GoFile::body`](super::GoFile::body) gives the statements.
    pub body: Option<Span>,
    pub(super) block: OnceLock<Option<Block>>,
}

#[derive(Debug)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
}

/// Names that share a type: parameters, results, struct fields, or a method of an interface.
/// Without names, it is a bare type.
#[derive(Debug)]
pub struct Parameter {
    pub span: Span,
    pub names: Vec<Span>,
    pub ty: Expr,
}

#[derive(Debug)]
pub struct Block {
    /// From `{` to `}`.
    pub span: Span,
    pub statements: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug)]
pub enum StmtKind {
    Expr(Expr),
    /// `a, b := …`
    Define {
        targets: Vec<Expr>,
        values: Vec<Expr>,
    },
    /// `a, b = …`, or with an operator `a += …`.
    Assign {
        targets: Vec<Expr>,
        operator: Option<Operator>,
        values: Vec<Expr>,
    },
    /// `a++` or `a--`.
    Step(Expr),
    Send {
        channel: Box<Expr>,
        value: Box<Expr>,
    },
    Declare(Vec<Declaration>),
    Return(Vec<Expr>),
    Go(Expr),
    Defer(Expr),
    /// With its label.
    Jump(Jump, Option<Span>),
    /// `name:`. The statement that it labels comes next.
    Label(Span),
    Block(Block),
    /// The `if`, each `else if`, and the `else`.
    If {
        arms: Vec<IfArm>,
        otherwise: Option<Block>,
    },
    Switch(Box<Switch>),
    Select(Vec<CaseClause>),
    For(Box<For>),
    Range(Box<Range>),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Goto,
    Fallthrough,
}

#[derive(Debug)]
pub struct IfArm {
    /// From `if` to the end of `body`.
    pub span: Span,
    pub init: Option<Box<Stmt>>,
    pub condition: Expr,
    pub body: Block,
}

#[derive(Debug)]
pub struct Switch {
    pub init: Option<Stmt>,
    /// The `v` of `switch v := x.(type)`.
    pub binding: Option<Span>,
    /// In a type switch, an [`ExprKind::Assert`] without a type.
    pub subject: Option<Expr>,
    pub cases: Vec<CaseClause>,
}

/// A `case` or the `default`.
#[derive(Debug)]
pub struct CaseClause {
    pub span: Span,
    /// Empty for `default`, and in a `select`.
    pub values: Vec<Expr>,
    /// In a `select`, the first one is the send or receive.
    pub statements: Vec<Stmt>,
}

#[derive(Debug)]
pub struct For {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub post: Option<Stmt>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Range {
    /// The key and the value, as far as they are written.
    pub targets: Vec<Expr>,
    /// `:=` and not `=`.
    pub defines: bool,
    pub subject: Expr,
    pub body: Block,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Name,
    /// A number, a rune or a string.
    Literal,
    /// The type is left out in an element of another literal.
    Composite {
        ty: Option<Box<Expr>>,
        elements: Vec<Element>,
    },
    Closure(Box<Closure>),
    Paren(Box<Expr>),
    Selector {
        operand: Box<Expr>,
        name: Span,
    },
    /// An element, or a generic type or function with its arguments.
    Index {
        operand: Box<Expr>,
        indices: Vec<Expr>,
    },
    Slice {
        operand: Box<Expr>,
        bounds: Vec<Expr>,
    },
    /// `x.(T)`, or without a type `x.(type)`.
    Assert {
        operand: Box<Expr>,
        ty: Option<Box<Expr>>,
    },
    /// A call or a conversion. A spread last argument is followed by `...`.
    Call {
        callee: Box<Expr>,
        arguments: Vec<Expr>,
        is_spread: bool,
    },
    /// A pointer type is [`Operator::Star`] before its target.
    Unary {
        operator: Operator,
        operand: Box<Expr>,
    },
    /// A run of operators of one precedence, kept flat as generated code has runs of thousands.
    Binary {
        first: Box<Expr>,
        rest: Vec<(Operator, Expr)>,
    },
    /// `[]T`, `[4]T` or `[...]T`: the element's type, and the length if it is written.
    ListType(Box<Expr>, Option<Box<Expr>>),
    /// `...T`
    VariadicType(Box<Expr>),
    MapType {
        key: Box<Expr>,
        value: Box<Expr>,
    },
    ChannelType(Box<Expr>),
    FunctionType(Box<Signature>),
    StructType(Vec<Parameter>),
    InterfaceType(Vec<Parameter>),
}

#[derive(Debug)]
pub struct Closure {
    pub signature: Signature,
    pub body: Block,
}

#[derive(Debug)]
pub struct Element {
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    /// `<`, `<=`, `>` or `>=`.
    Order,
    Plus,
    Minus,
    Pipe,
    Caret,
    Star,
    Slash,
    Percent,
    /// `<<` or `>>`.
    Shift,
    Ampersand,
    AndNot,
    Not,
    Arrow,
    Tilde,
}

impl Operator {
    /// `None` for an operator that cannot stand between two operands.
    pub(super) fn precedence(self) -> Option<u8> {
        match self {
            Self::Or => Some(1),
            Self::And => Some(2),
            Self::Equal | Self::NotEqual | Self::Order => Some(3),
            Self::Plus | Self::Minus | Self::Pipe | Self::Caret => Some(4),
            Self::Star | Self::Slash | Self::Percent | Self::Shift | Self::Ampersand | Self::AndNot => {
                Some(5)
            }
            Self::Not | Self::Arrow | Self::Tilde => None,
        }
    }
}

impl Expr {
    /// The expression inside any parentheses.
    pub fn bare(&self) -> &Self {
        let mut expr = self;
        while let ExprKind::Paren(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }
}

impl Element {
    /// The key and the value, without the comma.
    pub fn span(&self) -> Span {
        self.key.as_ref().unwrap_or(&self.value).span.start..self.value.span.end
    }
}

impl Signature {
    pub fn is_variadic(&self) -> bool {
        self.parameters.last().is_some_and(|last| matches!(last.ty.kind, ExprKind::VariadicType(_)))
    }
}

impl Parameter {
    /// One entry for each value that it declares, with its name if it has one.
    pub fn each(&self) -> impl Iterator<Item = Option<&Span>> {
        (0..self.names.len().max(1)).map(|index| self.names.get(index))
    }
}
