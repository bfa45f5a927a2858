//! Judges each name in one Go file.

use super::sought::Sought;
use super::{Certainty, Kind, Use};
use crate::base::source::Span;
use crate::edit::go::{Ancestry, tree};
use crate::golang::syntax::{Declaration, Expr, ExprKind, Function, Node, Operator, Parameter, StmtKind};
use crate::golang::typed::{Access, Callable, GoType, Member, PackageFile, Program, Selection, Typing};
use crate::schema::{Element, Message};

pub fn in_file<'p>(program: &'p Program<'p>, file: &'p PackageFile, sought: &Sought<'_>) -> Vec<Use> {
    let mut search = Search { program, file, sought, typing: Typing::default(), uses: Vec::new() };
    let matters = |span: &Span| sought.is_spelled_in(file.syntax.text(span));
    for declaration in &file.syntax.declarations {
        search.typing = match declaration {
            Declaration::Value(spec) if matters(&spec.span) => program.check_values(file, spec),
            Declaration::Value(_) => continue,
            Declaration::Type(_) => Typing::default(),
        };
        search.walk(tree::of_declaration(declaration));
    }
    for function in file.syntax.functions.iter().filter(|function| matters(&function.span)) {
        search.typing = program.check(Callable { file, function });
        search.implementation(function);
        search.walk(tree::of_function(&file.syntax, function));
    }
    search.uses
}

struct Search<'p, 's> {
    program: &'p Program<'p>,
    file: &'p PackageFile,
    sought: &'s Sought<'s>,
    /// Of the declaration that is being walked.
    typing: Typing<'p>,
    uses: Vec<Use>,
}

impl<'p> Search<'p, '_> {
    fn text(&self, span: &Span) -> &'p str {
        self.file.syntax.text(span)
    }

    fn add(&mut self, target: usize, kind: Kind, name: &Span, certainty: Certainty) {
        self.uses.push(Use { target, kind, location: self.file.syntax.at(name), certainty });
    }

    fn walk(&mut self, roots: Vec<Node<'p>>) {
        Ancestry::walk(&roots, &mut |at| {
            let Some(expr) = at.expr(0) else { return };
            match &expr.kind {
                ExprKind::Name => self.name(at, expr),
                ExprKind::Selector { operand, name } => self.selector(at, expr, operand, name),
                ExprKind::InterfaceType(members) => members.iter().for_each(|it| self.in_interface(at, it)),
                _ => {}
            }
        });
    }

    fn in_interface(&mut self, at: &Ancestry<'p>, member: &Parameter) {
        for name in &member.names {
            self.by_name(at, name, Certainty::ThroughInterface);
            for (target, rpc) in self.sought.methods.get(self.text(name)).into_iter().flatten() {
                let signature: GoType = self.program.written(self.file, &member.ty);
                if let Some(certainty) = rpc.is_in_interface(self.program, None, &signature) {
                    self.add(*target, Kind::Type, name, certainty);
                }
            }
        }
    }

    fn name(&mut self, at: &Ancestry<'p>, name: &Expr) {
        let span: &Span = &name.span;
        if let Some(element) = at.keyed_element() {
            let literal: Option<&GoType> = at.expr(1).map(|literal| self.typing.type_of(literal));
            match self.typing.element(element).cloned() {
                Some(selection) => return self.member(at, span, &selection),
                None if literal.is_some_and(GoType::is_unknown) => {
                    self.by_name(at, span, Certainty::NameOnly)
                }
                None if literal.is_some_and(|ty| !self.is_keyed_by_values(ty)) => return,
                None => {}
            }
        }
        if self.typing.variable(span).is_none() {
            let dotted =
                self.file.syntax.imports.iter().filter(|import| import.alias.as_deref() == Some("."));
            for package in dotted.map(|import| import.path.as_str()).chain([&*self.file.package]) {
                self.identifier(at, package, span);
            }
        }
    }

    fn is_keyed_by_values(&self, literal: &GoType) -> bool {
        matches!(self.program.underlying(literal), GoType::Map(..) | GoType::List(_))
    }

    fn selector(&mut self, at: &Ancestry<'p>, selector: &Expr, operand: &Expr, name: &Span) {
        if !self.sought.is_spelled_in(self.text(name)) {
            return;
        }
        if let Some(selection) = self.typing.selection(selector).cloned() {
            return self.member(at, name, &selection);
        }
        let is_qualifier =
            matches!(operand.kind, ExprKind::Name) && self.typing.variable(&operand.span).is_none();
        match is_qualifier.then(|| self.program.import_called(self.file, self.text(&operand.span))).flatten()
        {
            Some(package) => self.identifier(at, &package, name),
            None if self.typing.type_of(operand).is_unknown() => self.by_name(at, name, Certainty::NameOnly),
            None => self.oneof_accessor(at, operand, name),
        }
    }

    /// `WhichPayment`, `HasPayment` or `ClearPayment`, where the generated code is not at hand.
    fn oneof_accessor(&mut self, at: &Ancestry<'p>, operand: &Expr, name: &Span) {
        let ty = self.program.name_of(self.typing.type_of(operand));
        if let Some((_, message)) = ty.and_then(|ty| self.program.generated.message(&ty)) {
            self.oneof(at, name, message);
        }
    }

    fn oneof(&mut self, at: &Ancestry<'p>, name: &Span, message: &Message) {
        for &(target, access) in self.sought.members.get(self.text(name)).into_iter().flatten() {
            let is_own = self.sought.member_of(message, self.sought.targets[target].name) == Some(target);
            if is_own && self.sought.is(target, Element::Oneof) {
                self.add(target, kind_of(access, at), name, Certainty::Resolved);
            }
        }
    }

    /// `name`, as the package `package` declares it.
    fn identifier(&mut self, at: &Ancestry<'p>, package: &str, name: &Span) {
        let sought = self.sought;
        let targets = sought.identifiers.get(self.text(name)).into_iter().flatten();
        for &target in targets.filter(|target| sought.is_home(**target, package)) {
            let kind = match (sought.is(target, Element::EnumValue), is_compared(at)) {
                (true, true) => Kind::Read,
                (true, false) => Kind::Write,
                (false, _) => Kind::Type,
            };
            self.add(target, kind, name, Certainty::Resolved);
        }
    }

    fn member(&mut self, at: &Ancestry<'p>, name: &Span, selection: &Selection<'p>) {
        match &selection.member {
            Member::Message(member) => {
                if let Some(target) = self.sought.member_of(member.message, member.field.name()) {
                    self.add(target, kind_of(member.access, at), name, Certainty::Resolved);
                }
            }
            // A struct that embeds a message has a field of its name.
            Member::Field { is_embedded: true, .. } => {
                if let Some(embedded) = selection.ty.name() {
                    self.identifier(at, &embedded.package, name);
                }
            }
            Member::Oneof(message) => self.oneof(at, name, message),
            Member::InterfaceMethod | Member::Method(_) => self.method(at, name, selection),
            _ => {}
        }
    }

    fn method(
        &mut self,
        at: &Ancestry<'p>,
        name: &Span,
        Selection { owner, member, ty, .. }: &Selection<'p>,
    ) {
        for (target, rpc) in self.sought.methods.get(self.text(name)).into_iter().flatten() {
            let certainty: Option<Certainty> = match (owner, member) {
                (Some(owner), _) if self.sought.is_home(*target, &owner.package) && rpc.has_stub(owner) => {
                    Some(Certainty::Resolved)
                }
                (_, Member::Method(method)) => rpc.is_method(self.program, *method),
                _ => rpc.is_in_interface(self.program, owner.as_ref(), ty),
            };
            certainty.into_iter().for_each(|certainty| self.add(*target, Kind::Call, name, certainty));
        }
        match owner.as_ref().and_then(|owner| self.program.generated.message(owner)) {
            Some((_, message)) => self.oneof(at, name, message),
            None if matches!(member, Member::InterfaceMethod) => {
                self.by_name(at, name, Certainty::ThroughInterface)
            }
            None => {}
        }
    }

    /// A name that may be a field's or an RPC's. An interface can have only the methods of a field.
    fn by_name(&mut self, at: &Ancestry<'p>, name: &Span, certainty: Certainty) {
        let (sought, text) = (self.sought, self.text(name));
        for &(target, access) in sought.members.get(text).into_iter().flatten() {
            if certainty == Certainty::NameOnly || access != Access::Field {
                self.add(target, kind_of(access, at), name, certainty);
            }
        }
        if certainty == Certainty::NameOnly {
            for (target, _) in sought.methods.get(text).into_iter().flatten() {
                self.add(*target, Kind::Call, name, certainty);
            }
        }
    }

    fn implementation(&mut self, function: &'p Function) {
        for (target, rpc) in self.sought.methods.get(self.text(&function.name)).into_iter().flatten() {
            if let Some(certainty) = rpc.is_method(self.program, Callable { file: self.file, function }) {
                self.add(*target, Kind::Implement, &function.name, certainty);
            }
        }
    }
}

fn kind_of(access: Access, at: &Ancestry<'_>) -> Kind {
    let is_addressed = at.expr(at.parts_taken() + 1).and_then(tree::addressed).is_some();
    let is_given = at.keyed_element().is_some() || at.is_assigned_within() || is_addressed;
    if is_given || matches!(access, Access::Set | Access::Clear) { Kind::Write } else { Kind::Read }
}

/// In a comparison, as a `case`, or as the key of a table.
fn is_compared(at: &Ancestry<'_>) -> bool {
    let here: Option<&Span> = at.above(0).map(Node::span);
    match at.above(1) {
        Some(Node::Stmt(statement)) => matches!(statement.kind, StmtKind::Switch(_)),
        Some(Node::Expr(parent)) => match &parent.kind {
            ExprKind::Binary { rest, .. } => {
                matches!(rest.first(), Some((Operator::Equal | Operator::NotEqual | Operator::Order, _)))
            }
            ExprKind::Composite { elements, .. } => {
                elements.iter().any(|element| element.key.as_ref().map(|key| &key.span) == here)
            }
            _ => false,
        },
        None => false,
    }
}
