//! Where a file spells the name of something that a package or a type declares, and what it does with it.
//!
//! A type is no operation, so the names are listed by the syntax. The checker says what each means, and the
//! lowered function how it is used.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Guard, OpId, OpKind, Step};
use crate::base::source::Span;
use crate::golang::syntax::{Declaration, Element, Expr, ExprKind, Node, Operator, Parameter};
use crate::golang::typed::{Callable, GoType, PackageFile, Program, Selection, TypeName, Typing, Unit};

pub struct Mention<'p> {
    pub name: &'p Span,
    pub meaning: Meaning<'p>,
    pub usage: Usage,
}

pub enum Meaning<'p> {
    /// What a package declares under that name, if it has one. A file that imports with a dot gives several.
    Global(TypeName),
    Member(Selection<'p>),
    /// It is selected from this type, which is unknown or is not known to have it.
    MemberOf(GoType),
    /// The declaration of a method.
    Method(Callable<'p>),
    /// The declaration of a method in an interface.
    InterfaceMethod {
        signature: GoType,
        interface: &'p [Parameter],
    },
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Usage {
    /// It, or a part of it, is stored to or has its address taken.
    Stored,
    /// In a comparison, as a `case`, or as an index.
    Compared,
    Other,
}

/// The mentions in `file`, in no order. `matters` is asked of whole declarations too, so it should look for
/// the names within a text.
pub fn mentions<'p>(
    program: &'p Program<'p>,
    file: &'p PackageFile,
    matters: &dyn Fn(&str) -> bool,
) -> Vec<Mention<'p>> {
    let finder = |typing: Typing<'p>| {
        let (keys, found) = Default::default();
        Finder { program, file, matters, typing, keys, found }
    };
    let mut in_types = finder(Typing::default());
    for declaration in &file.syntax.declarations {
        if let Declaration::Type(spec) = declaration {
            Node::each_under(spec.nodes(), &mut |node| in_types.visit(node));
        }
    }
    let in_units = Unit::all_in(file).filter(|unit| matters(unit.text()));
    in_units.flat_map(|unit| finder(unit.check(program)).in_unit(unit)).chain(in_types.found).collect()
}

struct Finder<'f, 'p> {
    program: &'p Program<'p>,
    file: &'p PackageFile,
    matters: &'f dyn Fn(&str) -> bool,
    typing: Typing<'p>,
    /// Where the keys start that name a struct's field. A literal is visited before its keys.
    keys: FxHashSet<usize>,
    found: Vec<Mention<'p>>,
}

impl<'p> Finder<'_, 'p> {
    fn in_unit(mut self, unit: Unit<'p>) -> Vec<Mention<'p>> {
        let roots: Vec<Node<'p>> = match unit {
            Unit::Function(callable @ Callable { file, function }) => {
                if function.receiver.is_some() {
                    self.add(&function.name, |_| Meaning::Method(callable));
                }
                file.syntax.nodes_of(function)
            }
            Unit::Values(_, spec) => spec.nodes(),
        };
        Node::each_under(roots, &mut |node| self.visit(node));
        if !self.found.is_empty() {
            let usages: FxHashMap<usize, Usage> = usages(&Body::lower(self.program, unit, &self.typing));
            for mention in &mut self.found {
                mention.usage = usages.get(&mention.name.end).copied().unwrap_or(Usage::Other);
            }
        }
        self.found
    }

    fn add(&mut self, name: &'p Span, meaning: impl FnOnce(&Self) -> Meaning<'p>) {
        if (self.matters)(self.file.syntax.text(name)) {
            self.found.push(Mention { name, meaning: meaning(self), usage: Usage::Other });
        }
    }

    fn visit(&mut self, node: Node<'p>) {
        let Node::Expr(expr) = node else { return };
        match &expr.kind {
            ExprKind::Name => self.bare_name(&expr.span),
            ExprKind::Selector { operand, name } => self.add(name, |this| this.selected(expr, operand, name)),
            ExprKind::Composite { elements, .. } => {
                elements.iter().for_each(|element| self.key(expr, element))
            }
            ExprKind::InterfaceType(interface) => {
                for method in interface {
                    let meaning = |this: &Self| Meaning::InterfaceMethod {
                        signature: this.program.written(this.file, &method.ty),
                        interface,
                    };
                    method.names.iter().for_each(|name| self.add(name, meaning));
                }
            }
            _ => {}
        }
    }

    fn bare_name(&mut self, name: &'p Span) {
        if self.keys.contains(&name.start) || self.typing.variable(name).is_some() {
            return;
        }
        let file: &'p PackageFile = self.file;
        let dotted = file.syntax.imports.iter().filter(|import| import.alias.as_deref() == Some("."));
        for package in dotted.map(|import| import.path.as_str()).chain([&*file.package]) {
            self.add(name, |_| Meaning::Global(TypeName::new(package, file.syntax.text(name))));
        }
    }

    fn selected(&self, selector: &Expr, operand: &Expr, name: &Span) -> Meaning<'p> {
        if let Some(selection) = self.typing.selection(selector) {
            return Meaning::Member(selection.clone());
        }
        let is_qualifier =
            matches!(operand.kind, ExprKind::Name) && self.typing.variable(&operand.span).is_none();
        let import = || self.program.import_called(self.file, self.file.syntax.text(&operand.span));
        let package: Option<Arc<str>> = if is_qualifier { import() } else { None };
        match package {
            Some(package) => Meaning::Global(TypeName::new(package, self.file.syntax.text(name))),
            None => Meaning::MemberOf(self.typing.type_of(operand).clone()),
        }
    }

    /// The key of a map or a list is a plain name. In a literal of unknown type, it may be that or a field.
    fn key(&mut self, literal: &Expr, element: &'p Element) {
        let Some(Expr { kind: ExprKind::Name, span: name }) = &element.key else { return };
        if !(self.matters)(self.file.syntax.text(name)) {
            return;
        }
        let ty: GoType = self.typing.type_of(literal).clone();
        if matches!(self.program.underlying(ty.pointee()), GoType::Map(..) | GoType::List(_)) {
            return;
        }
        if !ty.is_unknown() {
            self.keys.insert(name.start);
        }
        self.add(name, |this| {
            this.typing.element(element).cloned().map_or(Meaning::MemberOf(ty), Meaning::Member)
        });
    }
}

/// By where the name ends.
fn usages(body: &Body) -> FxHashMap<usize, Usage> {
    let (mut compared, mut stored): (Vec<OpId>, Vec<usize>) = Default::default();
    for (guard, _) in &body.guards {
        if let Guard::Case { subject: Some(_), values } = guard {
            compared.extend(values);
        }
    }
    for op in &body.ops {
        compared.extend(op.kind.place().into_iter().flat_map(|place| &place.steps).filter_map(Step::index));
        match &op.kind {
            OpKind::Store(place, _) | OpKind::Address { of: place, is_implied: false } => {
                stored.extend(place.fields().map(|(_, selector)| selector.name.end));
            }
            OpKind::Compute { operands, operators }
                if let [Operator::Equal | Operator::NotEqual | Operator::Order, ..] = operators[..] =>
            {
                compared.extend(operands);
            }
            _ => {}
        }
    }
    let compared = compared.into_iter().map(|op| (body[op].span.end, Usage::Compared));
    compared.chain(stored.into_iter().map(|end| (end, Usage::Stored))).collect()
}
