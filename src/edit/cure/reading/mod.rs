//! Reads a copy that the code has: whether it leaves the value as it is, and else in what form it converts.

mod form;
mod plain;
mod template;
mod variables;

use self::variables::Assignment;
use super::form::Form;
use super::wire::Wire;
use crate::base::names::lists;
use crate::drift::{ComparedField, Comparison, Conversion, Direction, Outcome};
use crate::edit::go::{Body, Called, tree};
use crate::golang::syntax::{Expr, ExprKind};
use crate::golang::typed::{Access, GoType, TypeName};

/// A value is followed back through this many variables.
const MOST_VARIABLES: usize = 8;

/// Packages, and their functions that put a value behind a pointer.
const BOXES: [(&str, &str); 4] = [
    ("google.golang.org/protobuf/proto", BOXED_SCALARS),
    ("github.com/golang/protobuf/proto", BOXED_SCALARS),
    ("github.com/gogo/protobuf/proto", BOXED_SCALARS),
    ("k8s.io/utils/ptr", "To"),
];
const BOXED_SCALARS: &str = "Bool Float32 Float64 Int32 Int64 String Uint32 Uint64";

/// What one conversion does to the value of one struct field.
#[derive(Clone)]
pub struct Reading {
    /// The value stays what it is, at most cast or wrapped.
    pub is_plain: bool,
    /// `None` if it cannot be written again for another field.
    pub form: Option<Form>,
}

pub struct Reader<'r, 'f> {
    pub body: &'r Body<'f>,
    pub comparison: &'r Comparison<'r>,
    pub conversion: &'r Conversion,
    pub index: usize,
    pub wire: &'r Wire,
}

impl<'f> Reader<'_, 'f> {
    pub fn read(&self) -> Reading {
        let copies = self.conversion.copies.iter().filter(|copy| copy.go_field == self.index);
        let assignments: Option<Vec<Assignment<'f>>> = copies
            .map(|copy| {
                let value: &Expr = self.body.ancestry_of(&copy.value).expr(0)?;
                let is_fallible = matches!(self.body.typing.type_of(value), GoType::Tuple(_));
                Some(Assignment { place: copy.statement.clone(), value, is_fallible })
            })
            .collect();
        match assignments.map(|all| self.without_blanks(all)) {
            Some(all) if !all.is_empty() => Reading {
                is_plain: all.iter().all(|it| self.is_plain(it.value, MOST_VARIABLES)),
                form: if let [only] = &all[..] { self.form(only.clone()) } else { None },
            },
            // The copy is in another function.
            _ => Reading { is_plain: self.is_traced_unchanged(), form: None },
        }
    }

    fn go_field(&self) -> &ComparedField<'_> {
        &self.comparison.go_fields[self.index]
    }

    /// Whether drift, which also looks into functions, saw the value arrive as it is.
    fn is_traced_unchanged(&self) -> bool {
        matches!(self.conversion.outcomes[self.index], Outcome::Copied { scale: Some(1.0) })
    }

    /// Whether `expr` reads the struct field, or in the other direction its field.
    fn is_source(&self, expr: &'f Expr) -> bool {
        let (body, go_field) = (self.body, self.go_field());
        if self.conversion.direction == Direction::ToProto {
            let ExprKind::Selector { operand, name } = &expr.kind else { return false };
            let is_owner = |owner: TypeName| {
                owner == self.comparison.go || go_field.promoted_from.iter().any(|it| **it == *owner.name)
            };
            return *body.text(name) == *go_field.go.name
                && (self.conversion.site.source.as_deref() == Some(body.text(&operand.span))
                    || body.program.name_of(body.typing.type_of(operand)).is_some_and(is_owner));
        }
        let (selector, access) = match &expr.kind {
            ExprKind::Call { callee, .. } => (&**callee, Access::Get),
            _ => (expr, Access::Field),
        };
        let ExprKind::Selector { name, .. } = &selector.kind else { return false };
        let mut fields = go_field.field.iter().chain(&go_field.superseded);
        body.typing.message_field(name).is_some_and(|member| {
            member.access == access && fields.any(|field| field.full_name == member.field.full_name)
        })
    }

    /// The `x` of `append(list, x)`.
    fn appended(&self, expr: &'f Expr) -> Option<&'f Expr> {
        match &expr.kind {
            ExprKind::Call { arguments, is_spread: false, .. } if self.body.calls(expr, "", "append") => {
                if let [_, element] = &arguments[..] {
                    Some(element)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The one argument of a call to a function in `table`.
    fn argument_of(&self, expr: &'f Expr, table: &[(&str, &str)]) -> Option<&'f Expr> {
        let call = tree::call(self.body.file, expr)?;
        let package = self.body.program.import_called(self.body.home, self.body.text(&call.operand?.span))?;
        let is_listed = table.iter().any(|(own, names)| **own == *package && lists(names, call.name));
        if is_listed { call.arguments.first() } else { None }
    }

    /// The `x` of `T(x)`. A type of a package that is not read looks like a function, but two are known.
    fn cast_value(&self, expr: &'f Expr) -> Option<&'f Expr> {
        let ExprKind::Call { arguments, .. } = &expr.kind else { return None };
        let mut known = self.wire.go_names.iter().chain(self.go_field().go.ty.core_name());
        match self.body.called(expr)? {
            Called::Conversion => arguments.first(),
            Called::External(package, name) if known.any(|ty| ty.is(&package, name)) => arguments.first(),
            _ => None,
        }
    }
}
