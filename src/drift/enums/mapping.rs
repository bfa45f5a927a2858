//! Reads the `switch` statements and tables that turn one set of constants into another.

use std::sync::Arc;

use crate::base::source::{Location, Span};
use crate::golang::syntax::{Declaration, Element, Expr, ExprKind, Node, Stmt, StmtKind, Switch};
use crate::golang::typed::{Callable, PackageFile, Program, TypeName};

pub(super) struct Mapping {
    /// Of the switch's subject, or the table's type.
    pub location: Location,
    pub function: String,
    pub cases: Vec<Case>,
    pub is_table: bool,
    /// What `default` gives, or else the statement after the switch.
    pub fallback: Option<TypeName>,
}

/// The names may be of anything that a package declares.
pub(super) struct Case {
    pub from: TypeName,
    /// With where it is written. `None` if the case does something else.
    pub to: Option<(TypeName, Location)>,
}

struct Reader<'r> {
    program: &'r Program<'r>,
    file: &'r PackageFile,
    function: String,
    found: Vec<Mapping>,
}

pub(super) fn all_in<'r>(program: &'r Program<'r>, file: &'r PackageFile) -> Vec<Mapping> {
    let mut reader = Reader { program, file, function: String::new(), found: Vec::new() };
    for function in &file.syntax.functions {
        reader.function = Callable { file, function }.name();
        let statements = file.syntax.body(function).map_or(&[][..], |body| &body.statements);
        for (index, statement) in statements.iter().enumerate() {
            reader.read(Node::Stmt(statement), statements.get(index + 1));
        }
    }
    for declaration in &file.syntax.declarations {
        let Declaration::Value(spec) = declaration else { continue };
        for (name, value) in spec.names.iter().zip(&spec.values) {
            reader.function = file.syntax.text(name).to_owned();
            reader.read(Node::Expr(value), None);
        }
    }
    reader.found
}

impl Reader<'_> {
    /// `next` is the statement that follows `top`.
    fn read(&mut self, top: Node<'_>, next: Option<&Stmt>) {
        top.walk(&mut |node| {
            let mapping = match node {
                Node::Stmt(Stmt { kind: StmtKind::Switch(switch), span }) => {
                    self.switch(switch, next.filter(|_| span == top.span()))
                }
                Node::Expr(Expr { kind: ExprKind::Composite { ty: Some(ty), elements }, .. }) => {
                    self.table(ty, elements)
                }
                _ => None,
            };
            self.found.extend(mapping);
            true
        });
    }

    fn switch(&self, switch: &Switch, next: Option<&Stmt>) -> Option<Mapping> {
        let subject =
            switch.subject.as_ref().filter(|subject| !matches!(subject.kind, ExprKind::Assert { .. }))?;
        let default = switch.cases.iter().find(|case| case.values.is_empty());
        let fallback = default.map_or(next, |default| default.statements.first()).and_then(given_by);
        // `return pb.Level(level)` carries every other value over.
        if fallback.is_some_and(|given| self.text(&given.span) == self.text(&subject.span)) {
            return None;
        }
        let mut cases: Vec<Case> = Vec::new();
        for clause in &switch.cases {
            let given = clause.statements.first().and_then(given_by);
            for value in &clause.values {
                cases.push(self.case(value, given)?);
            }
        }
        Some(self.mapping(&subject.span, cases, fallback))
    }

    fn table(&self, ty: &Expr, elements: &[Element]) -> Option<Mapping> {
        let is_table = matches!(ty.kind, ExprKind::MapType { .. } | ExprKind::ListType(_));
        let case = |element: &Element| self.case(element.key.as_ref()?, Some(unwrapped(&element.value)));
        let cases = is_table.then(|| elements.iter().map(case).collect::<Option<Vec<Case>>>())??;
        Some(Mapping { is_table, ..self.mapping(&ty.span, cases, None) })
    }

    fn mapping(&self, span: &Span, cases: Vec<Case>, fallback: Option<&Expr>) -> Mapping {
        let fallback = fallback.and_then(|given| self.name(given));
        Mapping {
            location: self.file.syntax.at(span),
            function: self.function.clone(),
            cases,
            is_table: false,
            fallback,
        }
    }

    fn case(&self, from: &Expr, to: Option<&Expr>) -> Option<Case> {
        let to = to.and_then(|to| Some((self.name(to)?, self.file.syntax.at(&to.span))));
        Some(Case { from: self.name(from)?, to })
    }

    /// `Name` or `package.Name`.
    fn name(&self, expr: &Expr) -> Option<TypeName> {
        match &expr.kind {
            ExprKind::Name => Some(TypeName::new(Arc::clone(&self.file.package), self.text(&expr.span))),
            ExprKind::Selector { operand, name } if matches!(operand.kind, ExprKind::Name) => {
                let is_exported = self.text(name).starts_with(char::is_uppercase);
                let package = is_exported
                    .then(|| self.program.import_called(self.file, self.text(&operand.span)))??;
                Some(TypeName::new(package, self.text(name)))
            }
            _ => None,
        }
    }

    fn text(&self, span: &Span) -> &str {
        self.file.syntax.text(span)
    }
}

/// The first value that a statement returns or assigns.
fn given_by(statement: &Stmt) -> Option<&Expr> {
    match &statement.kind {
        StmtKind::Return(values)
        | StmtKind::Assign { values, operator: None, .. }
        | StmtKind::Define { values, .. } => values.first().map(unwrapped),
        _ => None,
    }
}

/// The `x` of `x.Enum()`, `ptr.To(x)` or `&x`.
fn unwrapped(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Paren(operand) | ExprKind::Unary { operand, .. } => unwrapped(operand),
        ExprKind::Call { callee, arguments, .. } => match (&callee.kind, arguments.as_slice()) {
            (ExprKind::Selector { operand, .. }, []) => unwrapped(operand),
            (_, [only]) => unwrapped(only),
            _ => expr,
        },
        _ => expr,
    }
}
