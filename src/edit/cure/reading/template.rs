//! An expression of a copy with a gap for the value, if it would suit any field of that type.

use super::{MOST_VARIABLES, Reader, lists};
use crate::drift::Direction;
use crate::edit::cure::form::{Piece, Template};
use crate::edit::cure::helpers::calls_panic;
use crate::edit::cure::{source, types};
use crate::edit::go::{Body, Called, Local, tree};
use crate::golang::syntax::{Expr, ExprKind, Node, Stmt};
use crate::golang::typed::{GoType, TypeName};

const PREDECLARED: &str = "append bool byte false float32 float64 int int8 int16 int32 int64 len nil rune string \
                           true uint uint8 uint16 uint32 uint64";

/// A constant that goes into these is a unit or a format. Elsewhere it may be one field's default.
const FORMAT_PACKAGES: [&str; 2] = ["strconv", "time"];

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
            let local: &Local<'f> = body.locals.named_by(name)?;
            tree::targets(each?).iter().position(|target| target.span == local.name)
        };
        let piece: Piece = match &expr.kind {
            ExprKind::Name if loop_position(expr) == Some(1) => Piece::Value,
            ExprKind::Index { operand, indices }
                if self.is_source(operand) && indices.iter().all(|index| loop_position(index) == Some(0)) =>
            {
                Piece::Value
            }
            _ if self.is_source(expr) => {
                // The gap is for what the getter gives.
                let is_pointer = self.conversion.direction == Direction::ToGo
                    && self.wire.go.is_pointer
                    && matches!(expr.kind, ExprKind::Selector { .. });
                (each.is_none() && !is_pointer).then_some(Piece::Value)?
            }
            ExprKind::Name => match body.locals.named_by(expr) {
                Some(local) if local.statement.is_none() => self.parameter(local)?,
                Some(local) => {
                    let value: &Expr = local.constant_value()?;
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
                    && body.locals.named_by(operand).is_none()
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
            names.all(|name| body.locals.named_by(name).is_none()) && !self.is_empty_list(argument)
        };
        match &expr.kind {
            ExprKind::Closure(_) | ExprKind::Assert { .. } => false,
            ExprKind::Slice { bounds, .. } => bounds.is_empty(),
            ExprKind::Index { operand, .. } => matches!(body.underlying(operand), GoType::Map(..)),
            ExprKind::Call { callee, arguments, .. } => match body.called(expr) {
                Some(Called::Conversion) => !self.may_be_array(body.typing.type_of(callee), callee),
                Some(Called::External(package, _)) if FORMAT_PACKAGES.contains(&&*package) => true,
                // A type that was not read may be an array.
                _ if self.cast_value(expr).is_some() => !self.wire.is_bytes(),
                // Go's name for a function that panics where another gives an error.
                _ if tree::call(body.file, expr).is_some_and(|call| call.name.starts_with("Must")) => false,
                Some(Called::Function(function)) if calls_panic(function) => false,
                _ => !arguments.iter().any(is_constant),
            },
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
