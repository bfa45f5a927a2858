//! Makes the graph of a function from its statements and expressions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Access, AccessKind, Graph, Move, Node, Port, Slot};
use super::order::Order;
use crate::base::names::fold_alike;
use crate::base::source::Span;
use crate::drift::transfer::MessageId;
use crate::golang::syntax::{
    self, Block, Declaration, Element, Expr, ExprKind, Operator, Parameter, Signature, Stmt, StmtKind,
    ValueSpec,
};
use crate::golang::typed::{
    self, Callable, GoType, Member, PackageFile, Program, Selection, TypeName, Typing,
};

pub(super) struct Builder<'b, 'p> {
    pub program: &'p Program<'p>,
    pub typing: &'b Typing<'p>,
    pub graph: Graph<'p>,
    node_count: usize,
    /// By where each is declared, as the next two.
    variables: FxHashMap<usize, Node>,
    /// After `p := x.Pointer`, what is stored through `p` is in `x` too.
    aliases: FxHashMap<usize, &'p Expr>,
    pub closures: FxHashMap<usize, Vec<(Port, Node)>>,
    /// Those of the innermost function or closure.
    results: Vec<Node>,
}

impl<'p> Graph<'p> {
    pub fn of_function(program: &'p Program<'p>, callable: Callable<'p>) -> Self {
        let Callable { file, function } = callable;
        let typing = program.check(callable);
        let mut builder = Builder::new(program, &typing, file, Some(callable));
        if let Some(body) = file.syntax.body(function) {
            builder.graph.ports = builder.function(function.receiver.as_ref(), &function.signature, body);
            builder.graph.order = Order::of(&body.statements);
        }
        builder.graph
    }

    pub fn of_variables(program: &'p Program<'p>, file: &'p PackageFile, spec: &'p ValueSpec) -> Self {
        let typing = program.check_values(file, spec);
        let mut builder = Builder::new(program, &typing, file, None);
        for (name, value) in spec.names.iter().zip(builder.values(&spec.values, spec.names.len())) {
            let variable = Slot::Variable(TypeName::new(Arc::clone(&file.package), file.syntax.text(name)));
            let stored = builder.access(AccessKind::Store, None, variable, name);
            builder.connect(value, Some(stored), name);
        }
        builder.graph
    }
}

impl<'b, 'p> Builder<'b, 'p> {
    fn new(
        program: &'p Program<'p>,
        typing: &'b Typing<'p>,
        file: &'p PackageFile,
        function: Option<Callable<'p>>,
    ) -> Self {
        let (ports, references, moves, accesses, calls, exposed, order) = Default::default();
        let (variables, aliases, closures, results) = Default::default();
        let graph = Graph { file, function, ports, references, moves, accesses, calls, exposed, order };
        Self { program, typing, graph, node_count: 0, variables, aliases, closures, results }
    }

    pub fn node(&mut self) -> Node {
        self.node_count += 1;
        Node(self.node_count)
    }

    pub fn text(&self, span: &Span) -> &'p str {
        self.graph.file.syntax.text(span)
    }

    pub fn connect(&mut self, from: Option<Node>, to: Option<Node>, at: &Span) {
        self.graph.moves.extend(from.zip(to).map(|(from, to)| Move { from, to, offset: at.start }));
    }

    /// Returns the node of the value that is loaded or stored.
    fn access(&mut self, kind: AccessKind, owner: Option<Node>, slot: Slot, span: &Span) -> Node {
        let (owner, value) = (owner.unwrap_or_else(|| self.node()), self.node());
        self.graph.accesses.push(Access {
            kind,
            owner,
            slot,
            value,
            span: span.clone(),
            namesake: None,
            is_compared_alike: false,
        });
        value
    }

    fn variable(&mut self, declaration: &Span) -> Node {
        let new = self.node();
        *self.variables.entry(declaration.start).or_insert(new)
    }

    /// Where the variable that `expr` names is declared, if it is one of this function.
    pub fn local(&self, expr: &Expr) -> Option<&'b Span> {
        self.typing.variable(&expr.span).filter(|_| matches!(expr.kind, ExprKind::Name))
    }

    /// Whether a copy of a value of this type still leads to the same fields.
    pub fn is_reference(&self, ty: &GoType) -> bool {
        !matches!(self.program.underlying(ty), GoType::Basic(_) | GoType::Struct(_) | GoType::Function(_))
    }

    /// Returns the ports.
    pub fn function(
        &mut self,
        receiver: Option<&'p Parameter>,
        signature: &'p Signature,
        body: &'p Block,
    ) -> Vec<(Port, Node)> {
        let mut ports: Vec<(Port, Node)> = Vec::new();
        for (index, name) in
            receiver.into_iter().chain(&signature.parameters).flat_map(Parameter::each).enumerate()
        {
            let Some(name) = name else { continue };
            let node = self.variable(name);
            ports.push((Port::Parameter(index), node));
            if self.is_reference(self.typing.type_at(name)) {
                self.graph.references.push(node);
            }
        }
        let results = signature.results.iter().flat_map(Parameter::each);
        let results: Vec<Node> = results
            .map(|name| if let Some(name) = name { self.variable(name) } else { self.node() })
            .collect();
        ports.extend(results.iter().enumerate().map(|(index, node)| (Port::Result(index), *node)));
        let outer = std::mem::replace(&mut self.results, results);
        for statement in &body.statements {
            self.statement(statement);
        }
        self.results = outer;
        ports
    }

    fn statement(&mut self, statement: &'p Stmt) {
        match &statement.kind {
            StmtKind::Define { targets, values } | StmtKind::Assign { targets, values, .. } => {
                if targets.len() == values.len() {
                    targets.iter().zip(values).for_each(|(target, value)| self.assign(target, value));
                    return;
                }
                for (target, value) in targets.iter().zip(self.values(values, targets.len())) {
                    let stored = self.target(target, AccessKind::Store);
                    self.connect(value, stored, &target.span);
                }
            }
            StmtKind::Send { channel, value } => self.assign(channel, value),
            StmtKind::Step(target) => _ = self.target(target, AccessKind::Store),
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    let Declaration::Value(spec) = declaration else { continue };
                    for (name, value) in spec.names.iter().zip(self.values(&spec.values, spec.names.len())) {
                        let variable = self.variable(name);
                        self.connect(value, Some(variable), name);
                    }
                }
            }
            StmtKind::Return(values) => {
                for (index, value) in self.values(values, self.results.len()).into_iter().enumerate() {
                    self.connect(value, self.results.get(index).copied(), &statement.span);
                }
            }
            StmtKind::Range(range) => {
                let elements = self.value(&range.subject);
                if let Some(element) = range.targets.last() {
                    let stored = self.target(element, AccessKind::Store);
                    self.connect(elements, stored, &element.span);
                    self.note_alias(element, &range.subject);
                }
                range.body.statements.iter().for_each(|inner| self.statement(inner));
            }
            StmtKind::Switch(switch) if switch.binding.is_some() => {
                let subject = switch.subject.as_ref().and_then(|subject| self.value(subject));
                let binding = switch.binding.as_ref().map(|binding| self.variable(binding));
                self.connect(subject, binding, &statement.span);
                let bodies = switch.cases.iter().flat_map(|case| &case.statements);
                switch.init.iter().chain(bodies).for_each(|inner| self.statement(inner));
            }
            _ => self.children(syntax::Node::Stmt(statement)),
        }
    }

    fn children(&mut self, parent: syntax::Node<'p>) {
        parent.children(&mut |child| match child {
            syntax::Node::Stmt(statement) => self.statement(statement),
            syntax::Node::Expr(expr) => _ = self.value(expr),
        });
    }

    pub fn assign(&mut self, target: &'p Expr, value: &'p Expr) {
        if let (Some(variable), ExprKind::Closure(closure)) = (self.local(target), &value.kind) {
            let ports = self.closure(closure);
            self.closures.insert(variable.start, ports);
            return;
        }
        self.store(value, |builder, kind| builder.target(target, kind));
        self.note_alias(target, value);
    }

    /// Puts `value` into the node that `target` makes, and ties that store to a load of the same name.
    pub fn store(&mut self, value: &'p Expr, target: impl FnOnce(&mut Self, AccessKind) -> Option<Node>) {
        let first = self.graph.accesses.len();
        let given = self.value(value);
        let loads = first..self.graph.accesses.len();
        let is_zero = matches!(self.text(&value.span), "nil" | "0" | "false" | "\"\"");
        let stored = target(self, if is_zero { AccessKind::WriteBack } else { AccessKind::Store });
        self.connect(given, stored, &value.span);

        let accesses = &mut self.graph.accesses;
        let Some(store) = accesses.last().filter(|last| Some(last.value) == stored) else { return };
        let is_namesake = |load: &usize| {
            let Access { kind, slot, namesake, .. } = &accesses[*load];
            *kind == AccessKind::Load && namesake.is_none() && fold_alike(slot.name(), store.slot.name())
        };
        if let Some(load) = loads.into_iter().find(is_namesake) {
            let store = accesses.len() - 1;
            (accesses[load].namesake, accesses[store].namesake) = (Some(store), Some(load));
        }
    }

    fn note_alias(&mut self, variable: &Expr, value: &'p Expr) {
        let declaration = self.local(variable).filter(|_| self.is_reference(self.typing.type_of(variable)));
        self.aliases.extend(declaration.map(|declaration| (declaration.start, value)));
    }

    /// What `expressions` give to `count` targets.
    pub fn values(&mut self, expressions: &'p [Expr], count: usize) -> Vec<Option<Node>> {
        match expressions {
            [only] if count > 1 && matches!(only.bare().kind, ExprKind::Call { .. }) => {
                self.call(only.bare(), count)
            }
            _ => expressions.iter().map(|expr| self.value(expr)).collect(),
        }
    }

    /// `None` for a value that can hold no struct.
    pub fn value(&mut self, expr: &'p Expr) -> Option<Node> {
        let expr = expr.bare();
        let node = match &expr.kind {
            _ if self.note_function_value(expr).is_some() => None,
            ExprKind::Name | ExprKind::Selector { .. } => self.place(expr, AccessKind::Load),
            ExprKind::Composite { elements, .. } => Some(self.literal(expr, elements)),
            ExprKind::Closure(closure) => {
                self.closure(closure);
                None
            }
            ExprKind::Call { .. } => self.call(expr, 1).into_iter().next().flatten(),
            ExprKind::Index { operand, indices: rest } | ExprKind::Slice { operand, bounds: rest } => {
                self.values(rest, 1);
                self.value(operand)
            }
            ExprKind::Unary { operand, .. } | ExprKind::Assert { operand, .. } => self.value(operand),
            ExprKind::Binary { first, rest }
                if let [(Operator::Equal | Operator::NotEqual, second)] = &rest[..] =>
            {
                self.comparison(first, second);
                None
            }
            _ => {
                self.children(syntax::Node::Expr(expr));
                None
            }
        };
        node.filter(|_| can_hold_struct(self.typing.type_of(expr)))
    }

    fn comparison(&mut self, left: &'p Expr, right: &'p Expr) {
        let mut last_access = |side: &'p Expr| {
            let count: usize = self.graph.accesses.len();
            self.value(side);
            (count..self.graph.accesses.len()).last()
        };
        let (Some(left), Some(right)) = (last_access(left), last_access(right)) else { return };
        let accesses = &mut self.graph.accesses;
        let is_alike: bool = accesses[left].slot == accesses[right].slot;
        (accesses[left].is_compared_alike, accesses[right].is_compared_alike) = (is_alike, is_alike);
    }

    /// The node whose contents end up in `expr`, when that is assigned to or filled.
    pub fn target(&mut self, expr: &'p Expr, kind: AccessKind) -> Option<Node> {
        let expr = expr.bare();
        match &expr.kind {
            ExprKind::Name | ExprKind::Selector { .. } => self.place(expr, kind),
            ExprKind::Index { operand, .. }
            | ExprKind::Slice { operand, .. }
            | ExprKind::Unary { operand, .. }
            | ExprKind::Assert { operand, .. } => self.container(operand, kind),
            _ => None,
        }
    }

    /// As [`Self::target`], for a value that is changed within and not replaced.
    pub fn container(&mut self, expr: &'p Expr, kind: AccessKind) -> Option<Node> {
        let node = self.target(expr, kind);
        let alias = self.local(expr.bare()).and_then(|variable| self.aliases.remove(&variable.start));
        let original = alias.and_then(|alias| self.container(alias, AccessKind::WriteBack));
        self.connect(node, original, &expr.span);
        node
    }

    /// A variable or a field.
    fn place(&mut self, expr: &'p Expr, kind: AccessKind) -> Option<Node> {
        if let Some(declaration) = self.local(expr) {
            return Some(self.variable(declaration));
        }
        if let Some(name) = self.typing.package_value(expr) {
            return can_hold_struct(self.typing.type_of(expr))
                .then(|| self.access(kind, None, Slot::Variable(name.clone()), &expr.span));
        }
        let ExprKind::Selector { operand, name } = &expr.kind else { return None };
        if self.typing.callee(expr).is_some() {
            return None;
        }
        let slot = self.slot(self.typing.selection(expr), self.typing.type_of(operand), name);
        self.member(kind, operand, slot, name)
    }

    /// `operand.slot`. Without a slot, that is `operand` itself.
    pub fn member(
        &mut self,
        kind: AccessKind,
        operand: &'p Expr,
        slot: Option<Slot>,
        name: &Span,
    ) -> Option<Node> {
        let owner =
            if kind == AccessKind::Load { self.value(operand) } else { self.container(operand, kind) };
        slot.map_or(owner, |slot| Some(self.access(kind, owner, slot, name)))
    }

    /// `None` for an embedded struct or a oneof.
    pub fn slot(&self, selection: Option<&Selection<'p>>, owner: &GoType, name: &Span) -> Option<Slot> {
        match selection.map(|selection| (&selection.member, &selection.owner)) {
            Some((Member::Field { name, is_embedded: false }, owner)) => {
                Some(Slot::StructField(owner.clone(), Arc::clone(name)))
            }
            Some((Member::Message(typed::MessageField { message, field, .. }), _)) => {
                Some(Slot::MessageField(MessageId::of(message), field.name().into()))
            }
            Some(_) => None,
            None => Some(Slot::StructField(owner.name().cloned(), self.text(name).into())),
        }
    }

    fn literal(&mut self, literal: &'p Expr, elements: &'p [Element]) -> Node {
        let (made, ty) = (self.node(), self.typing.type_of(literal));
        let is_container = matches!(self.program.underlying(ty), GoType::List(_) | GoType::Map(..));
        for element in elements {
            let key = element.key.as_ref().filter(|key| !is_container && matches!(key.kind, ExprKind::Name));
            let (selection, name) = (self.typing.element(element), &key.unwrap_or(&element.value).span);
            let slot =
                (key.is_some() || selection.is_some()).then(|| self.slot(selection, ty, name)).flatten();
            self.store(&element.value, |builder, kind| {
                Some(slot.map_or(made, |slot| builder.access(kind, Some(made), slot, name)))
            });
        }
        made
    }

    pub fn closure(&mut self, closure: &'p syntax::Closure) -> Vec<(Port, Node)> {
        let ports = self.function(None, &closure.signature, &closure.body);
        self.graph.exposed.extend(ports.iter().map(|(_, node)| *node));
        ports
    }
}

fn can_hold_struct(ty: &GoType) -> bool {
    match ty {
        GoType::Basic(_) => false,
        GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) | GoType::Channel(inner) => {
            can_hold_struct(inner)
        }
        _ => true,
    }
}
