//! An expression of a copy with a gap for the value, if it would suit any field of that type.

use super::Reader;
use crate::base::names::lists;
use crate::drift::Direction;
use crate::edit::cure::form::{Piece, Template};
use crate::edit::cure::{source, types};
use crate::edit::go::{Body, Code, Local, tree};
use crate::golang::ir::library::{self, Fact};
use crate::golang::ir::{OpId, OpKind, Selector, Target};
use crate::golang::syntax::{Expr, ExprKind, Node, Stmt};
use crate::golang::typed::{GoType, TypeName};

/// Bounds the size of a template, which doubles with each variable that is named twice.
const MOST_VARIABLES: usize = 8;

const PREDECLARED: &str = "append bool byte false float32 float64 int int8 int16 int32 int64 len nil rune string \
                           true uint uint8 uint16 uint32 uint64";

impl<'f> Reader<'_, 'f> {
    /// In the loop `each`, the gap is for its element.
    pub(super) fn template(&self, expr: &'f Expr, each: Option<&Stmt>) -> Option<Template> {
        let mut pieces: Vec<Piece> = Vec::new();
        self.add_pieces(expr, each, MOST_VARIABLES, &mut pieces)?;
        pieces.iter().any(|piece| matches!(piece, Piece::Value)).then_some(Template(pieces))
    }

    fn add_pieces(
        &self,
        expr: &'f Expr,
        each: Option<&Stmt>,
        variables_left: usize,
        pieces: &mut Vec<Piece>,
    ) -> Option<()> {
        let (body, text) = (self.body, self.body.text(&expr.span));
        let loop_position = |name: &Expr| {
            let local: &Local<'f> = body.local(name)?;
            tree::targets(each?).iter().position(|target| target.span == local.name)
        };
        let piece: Piece = match &expr.kind {
            ExprKind::Name if loop_position(expr) == Some(1) => Piece::Value,
            ExprKind::Index { operand, indices }
                if self.names_source(operand)
                    && indices.iter().all(|index| loop_position(index) == Some(0)) =>
            {
                Piece::Value
            }
            _ if self.names_source(expr) => {
                // The gap is for what the getter gives.
                let is_pointer = self.conversion.direction == Direction::ToGo
                    && self.wire.go.is_pointer
                    && matches!(expr.kind, ExprKind::Selector { .. });
                (each.is_none() && !is_pointer).then_some(Piece::Value)?
            }
            ExprKind::Name => match body.local(expr) {
                Some(local) if local.statement.is_none() => self.parameter(local)?,
                Some(local) => {
                    let value: OpId = body.code.only_value(local.variable?)?;
                    let is_its_own = local.ranges_over().is_none() && body.code.users(value).count() == 1;
                    let value: &Expr =
                        body.expr(value).filter(|it| is_its_own && body.op(it) == Some(value))?;
                    let is_operand = !matches!(value.kind, ExprKind::Binary { .. } | ExprKind::Unary { .. });
                    return self.add_pieces(
                        is_operand.then_some(value)?,
                        each,
                        variables_left.checked_sub(1)?,
                        pieces,
                    );
                }
                None if lists(PREDECLARED, text) => Piece::Text(text.to_owned()),
                None => Piece::Name(TypeName::new(&*body.home.package, text)),
            },
            ExprKind::Selector { operand, name }
                if matches!(operand.kind, ExprKind::Name)
                    && body.local(operand).is_none()
                    && let Some(package) =
                        body.program.import_called(body.home, body.text(&operand.span)) =>
            {
                Piece::Name(TypeName::new(package, body.text(name)))
            }
            _ if text.contains('\n') || !self.suits_any_field(expr) => return None,
            _ => {
                let mut done: usize = expr.span.start;
                for operand in operands(expr) {
                    pieces.push(Piece::Text(body.text(&(done..operand.span.start)).to_owned()));
                    self.add_pieces(operand, each, variables_left, pieces)?;
                    done = operand.span.end;
                }
                Piece::Text(body.text(&(done..expr.span.end)).to_owned())
            }
        };
        pieces.push(piece);
        Some(())
    }

    fn names_source(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Selector { operand, name } => {
                self.is_source(&Selector { operand: operand.span.clone(), name: name.clone() })
            }
            ExprKind::Call { callee, .. } => {
                self.conversion.direction == Direction::ToGo && self.names_source(callee)
            }
            _ => false,
        }
    }

    /// One that is not the value being converted, whose other members belong to other copies.
    fn parameter(&self, local: &Local<'f>) -> Option<Piece> {
        let ty: &TypeName = self.body.typing.type_at(&local.name).name()?;
        let source: &str = source::name_of(self.body, self.comparison, self.conversion)?;
        let is_converted: bool = source::root_of(source) == self.body.text(&local.name);
        (!is_converted && *ty != self.comparison.go).then(|| Piece::Parameter(ty.clone()))
    }

    /// Not if it can panic on what another field holds, or has an argument that may be meant for this one.
    fn suits_any_field(&self, expr: &'f Expr) -> bool {
        let body: &Body<'f> = self.body;
        let is_constant = |argument: &Expr| {
            let mut names = tree::names_in(Node::Expr(argument)).into_iter();
            names.all(|name| body.local(name).is_none()) && !self.is_empty_list(argument)
        };
        match &expr.kind {
            ExprKind::Closure(_) | ExprKind::Assert { .. } => false,
            ExprKind::Slice { bounds, .. } => bounds.is_empty(),
            ExprKind::Index { operand, .. } => matches!(body.underlying(operand), GoType::Map(..)),
            ExprKind::Call { callee, arguments, .. } if let Some(op) = body.op(expr) => {
                match body.code.kind(op) {
                    OpKind::Convert(_) => !self.may_be_array(body.typing.type_of(callee), callee),
                    _ if body.code.has_fact(op, Fact::TakesFormat) => true,
                    // A type that was not read may be an array.
                    _ if self.cast_value(op).is_some() => !self.wire.is_bytes(),
                    // A constant may be one field's default.
                    _ => !may_panic(body.code, op) && !arguments.iter().any(is_constant),
                }
            }
            _ => true,
        }
    }

    /// `[]T(nil)` or `[]T{}`, as in a clone.
    fn is_empty_list(&self, expr: &Expr) -> bool {
        let text: &str = self.body.text(&expr.span);
        text.starts_with("[]") && (text.ends_with("(nil)") || text.ends_with("{}"))
    }

    fn may_be_array(&self, ty: &GoType, written: &Expr) -> bool {
        types::is_named_array(self.body.program, ty.pointee())
            || types::spells_array(self.body.text(&written.span))
    }
}

/// Whether the call `op` may panic on a value that it cannot convert: it comes to a `panic`, or its result is that
/// of a library function which has no error to give.
fn may_panic(code: Code<'_>, op: OpId) -> bool {
    let Some(callee) = code.callee(op) else {
        return code.has_fact(op, Fact::Panics) || cannot_refuse(code, op);
    };
    callee.reaches(|code, op| match code.kind(op) {
        OpKind::Return(results) => results.iter().any(|result| cannot_refuse(code, code.resolved(*result))),
        _ => code.has_fact(op, Fact::Panics),
    })
}

/// Whether `op` calls an unknown library function with one result, as `uuid.MustParse` would be if it were not listed.
fn cannot_refuse(code: Code<'_>, op: OpId) -> bool {
    let Some((call, (package, name))) = code.call(op).zip(code.called(op)) else { return false };
    let is_known: bool = library::is_listed(package, name) || library::has_values(package);
    let has_argument: bool = call.arguments.len() > usize::from(call.has_receiver);
    matches!(call.target, Target::External) && has_argument && call.result_count < 2 && !is_known
}

/// The expressions within `expr`. The key of a struct's literal is none.
fn operands(expr: &Expr) -> Vec<&Expr> {
    let mut operands: Vec<&Expr> = Vec::new();
    if let ExprKind::Composite { ty, elements } = &expr.kind {
        operands.extend(ty.as_deref().into_iter().chain(elements.iter().map(|element| &element.value)));
    } else {
        Node::Expr(expr).children(&mut |child| {
            if let Node::Expr(operand) = child {
                operands.push(operand);
            }
        });
    }
    operands
}
