//! The constants of a package's named types, which is how Go writes an enum.

use super::package::PackageFile;
use super::program::Program;
use super::resolve::TypeScope;
use super::types::TypeName;
use crate::base::source::Location;
use crate::golang::syntax::{Declaration, Expr, ExprKind, GoFile, Operator};

pub struct Constant {
    pub name: TypeName,
    pub ty: TypeName,
    pub location: Location,
    /// It is written as `0`, `""` or the first `iota`.
    pub is_zero: bool,
    /// Known if it is made of whole numbers, `iota`, `+`, `-` and `*`.
    pub number: Option<i64>,
}

impl Program<'_> {
    /// In the order declared, and without those that are only another name for a constant.
    pub fn constants(&self, package: &str) -> Vec<Constant> {
        self.files_in(package).into_iter().flat_map(|file| self.constants_of(file)).collect()
    }

    fn constants_of(&self, file: &PackageFile) -> Vec<Constant> {
        let (syntax, scope) = (&file.syntax, TypeScope { program: self, file, local: &[] });
        let mut constants: Vec<Constant> = Vec::new();
        // A line without a value repeats the type and the formula of the line above.
        let (mut ty, mut formula): (Option<TypeName>, Option<&Expr>) = (None, None);
        for declaration in &syntax.declarations {
            let Declaration::Value(spec) = declaration else { continue };
            let (cast, value): (Option<&Expr>, Option<&Expr>) = match spec.values.first() {
                Some(Expr { kind: ExprKind::Call { callee, arguments, .. }, .. }) => {
                    (Some(callee), arguments.first())
                }
                value => (None, value),
            };
            if value.is_some() {
                formula = if spec.values.len() == 1 { value } else { None };
                ty = spec.ty.as_ref().or(cast).and_then(|written| self.name_of(&scope.type_of(written)));
            }
            let text = value.map_or("", |value| syntax.text(&value.span));
            let is_alias = text != "iota" && value.is_some_and(|value| matches!(value.kind, ExprKind::Name));
            let Some(ty) = ty.as_ref().filter(|_| spec.is_constant && !is_alias) else { continue };
            constants.extend(spec.names.iter().filter(|name| syntax.text(name) != "_").map(|name| {
                Constant {
                    name: TypeName::new(file.package.clone(), syntax.text(name)),
                    ty: ty.clone(),
                    location: syntax.at(name),
                    is_zero: matches!(text, "0" | "\"\"" | "iota"),
                    number: formula.and_then(|formula| number(syntax, formula, spec.iota)),
                }
            }));
        }
        constants
    }
}

fn number(file: &GoFile, expr: &Expr, iota: usize) -> Option<i64> {
    match &expr.bare().kind {
        ExprKind::Name if file.text(&expr.bare().span) == "iota" => iota.try_into().ok(),
        // A leading zero makes a number octal.
        ExprKind::Literal => match file.text(&expr.bare().span) {
            digits if digits.len() > 1 && digits.starts_with('0') => None,
            digits => digits.parse().ok(),
        },
        ExprKind::Unary { operator: Operator::Minus, operand } => number(file, operand, iota)?.checked_neg(),
        ExprKind::Binary { first, rest } => {
            rest.iter().try_fold(number(file, first, iota)?, |left, (operator, right)| {
                let right: i64 = number(file, right, iota)?;
                match operator {
                    Operator::Plus => left.checked_add(right),
                    Operator::Minus => left.checked_sub(right),
                    Operator::Star => left.checked_mul(right),
                    _ => None,
                }
            })
        }
        _ => None,
    }
}
