//! Makes the graph of a function from its operations.

use rustc_hash::FxHashMap;

use super::by_type::PossibleTypes;
use super::graph::{Access, AccessKind, Graph, Node, Port, Slot};
use crate::base::names::folded;
use crate::base::source::Span;
use crate::golang::ir::{Body, Index, Make, OpId, OpKind, Place, Root, RoutineId, VariableId};
use crate::golang::syntax::Operator;
use crate::golang::typed::{GoType, Unit};

pub(super) struct Builder<'b, 'p> {
    pub index: &'b Index<'p>,
    pub body: &'p Body,
    pub graph: Graph<'p>,
    /// The operation that is being added.
    pub op: OpId,
    /// The first nodes are the variables.
    node_count: usize,
    /// For each operation so far, its node, unless its value can hold no struct.
    values: Vec<Option<Node>>,
    /// For each routine.
    pub ports: Vec<Vec<(Port, Node)>>,
    pub results_of_calls: FxHashMap<OpId, Vec<Node>>,
    /// What was last stored in each variable.
    stored: FxHashMap<VariableId, OpId>,
    /// After `p := x.Pointer`, what is stored through `p` is in `x` too.
    aliases: FxHashMap<VariableId, OpId>,
    /// The accesses that load a field, by its folded name.
    loads: FxHashMap<String, Vec<usize>>,
}

impl<'p> Graph<'p> {
    pub fn of(index: &Index<'p>, unit: Unit<'p>) -> Self {
        let body: &'p Body = index.body(unit);
        let function = if let Unit::Function(callable) = unit { Some(callable) } else { None };
        let (values, ports, results_of_calls, stored, aliases, loads) = Default::default();
        let (graph, op, node_count) = (Self::empty(body, function), OpId(0), body.variables.len());
        let mut builder = Builder {
            index,
            body,
            graph,
            op,
            node_count,
            values,
            ports,
            results_of_calls,
            stored,
            aliases,
            loads,
        };
        (0..body.routines.len()).for_each(|routine| builder.add_ports(RoutineId(routine)));
        for (id, op) in body.all_ops() {
            builder.op = id;
            let node: Option<Node> = builder.add(&op.kind);
            builder.values.push(if can_hold_struct(&op.ty) { node } else { None });
        }
        builder.graph.index_calls();
        builder.graph
    }
}

impl<'p> Builder<'_, 'p> {
    fn add_ports(&mut self, id: RoutineId) {
        let routine = &self.body[id];
        let parameters = routine.parameters.iter().map(|variable| Node(variable.0));
        let mut results: Vec<Node> = routine.named_results.iter().map(|variable| Node(variable.0)).collect();
        results.resize_with(routine.result_count, || self.node());
        let ports: Vec<(Port, Node)> =
            (0..).map(Port::Parameter).zip(parameters).chain((0..).map(Port::Result).zip(results)).collect();
        if id == RoutineId::FUNCTION {
            let references = routine.parameters.iter().filter(|it| self.is_reference(&self.body[**it].ty));
            self.graph.references = references.map(|variable| Node(variable.0)).collect();
            self.graph.ports.clone_from(&ports);
        } else {
            self.graph.exposed.extend(ports.iter().map(|(_, node)| *node));
        }
        self.ports.push(ports);
    }

    fn add(&mut self, kind: &'p OpKind) -> Option<Node> {
        match kind {
            OpKind::Make(Make::Literal(_) | Make::Allocation) => return Some(self.node()),
            OpKind::Load(place) | OpKind::Address { of: place, .. } => return self.load(place),
            OpKind::Convert(value) => return self.cast(*value),
            OpKind::Key(value) => return self.value(*value),
            OpKind::Call(call) => return self.call(call),
            OpKind::Result(call, index) => return self.results_of_calls.get(call)?.get(*index).copied(),
            OpKind::Store(place, value) => self.store(place, *value),
            OpKind::Function { declared: Some(function), .. } => self.add_function_value(*function),
            OpKind::Compute { operands, operators }
                if let [Operator::Equal | Operator::NotEqual] = operators[..] =>
            {
                self.note_comparison(operands);
            }
            OpKind::Return(values) => {
                let routine: RoutineId = self.body[self.body[self.op].block].routine;
                for (index, value) in values.iter().enumerate() {
                    self.pass(*value, self.port(routine, Port::Result(index)));
                }
            }
            _ => {}
        }
        None
    }

    pub fn node(&mut self) -> Node {
        self.node_count += 1;
        Node(self.node_count)
    }

    pub fn value(&self, op: OpId) -> Option<Node> {
        *self.values.get(op.0)?
    }

    pub fn port(&self, routine: RoutineId, port: Port) -> Option<Node> {
        self.ports[routine.0].iter().find(|(known, _)| *known == port).map(|(_, node)| *node)
    }

    pub fn connect(&mut self, from: Option<Node>, to: Option<Node>) {
        if let (Some(from), Some(to)) = (from, to) {
            self.graph.add_move(from, to, self.op, &GoType::Unknown);
        }
    }

    /// As [`Self::connect`], from a value whose type says what can pass.
    pub fn pass(&mut self, value: OpId, to: Option<Node>) {
        if let (Some(from), Some(to)) = (self.value(value), to) {
            self.graph.add_move(from, to, self.op, &self.body[value].ty);
        }
    }

    /// After `Draft(job)` the fields are those of `Draft`, which a search for one of `Job` does not know.
    fn cast(&mut self, value: OpId) -> Option<Node> {
        let node: Node = self.value(value)?;
        let [from, to] = [value, self.op].map(|op| PossibleTypes::of(self.index.program, &self.body[op].ty));
        if from.differs_from(&to) {
            self.graph.exposed.insert(node);
        }
        Some(node)
    }

    /// Whether a copy of a value of this type still leads to the same fields.
    pub fn is_reference(&self, ty: &GoType) -> bool {
        !matches!(
            self.index.program.underlying(ty),
            GoType::Basic(_) | GoType::Struct(_) | GoType::Function(_)
        )
    }

    /// What was put into the variable that `value` is loaded from, else `value` itself.
    pub fn origin(&self, value: OpId) -> OpId {
        match &self.body[value].kind {
            OpKind::Load(place) => {
                place.variable().and_then(|it| self.stored.get(&it).copied()).unwrap_or(value)
            }
            OpKind::Convert(inner) => self.origin(*inner),
            _ => value,
        }
    }

    /// Returns the node of the value that is loaded or stored.
    pub fn access(&mut self, kind: AccessKind, owner: Option<Node>, slot: Slot, span: &Span) -> Node {
        let (owner, value): (Node, Node) = (owner.unwrap_or_else(|| self.node()), self.node());
        if kind == AccessKind::Load {
            self.loads.entry(folded(slot.name())).or_default().push(self.graph.accesses.len());
        }
        let (op, span, namesake, is_compared_alike) = (self.op, span.clone(), None, false);
        self.graph.add_access(Access { kind, owner, slot, value, op, span, namesake, is_compared_alike });
        value
    }

    fn load(&mut self, place: &Place) -> Option<Node> {
        let root: Option<Node> = match &place.root {
            Root::Value(value) => self.value(*value),
            root => self.variable(root, AccessKind::Load),
        };
        self.descend(root, place, AccessKind::Load)
    }

    fn variable(&mut self, root: &Root, kind: AccessKind) -> Option<Node> {
        match root {
            Root::Variable(variable) => Some(Node(variable.0)),
            Root::Global(name) if !self.index.program.value(name)?.1.is_constant => {
                Some(self.access(kind, None, Slot::Variable(name.clone()), &self.body[self.op].span))
            }
            _ => None,
        }
    }

    fn descend(&mut self, root: Option<Node>, place: &Place, kind: AccessKind) -> Option<Node> {
        place.fields().filter(|(field, _)| !field.is_transparent).fold(root, |owner, (field, selector)| {
            Some(self.access(kind, owner, Slot::Field(field.clone()), &selector.name))
        })
    }

    fn store(&mut self, place: &Place, value: OpId) {
        if let Some(variable) = place.variable() {
            self.pass(value, Some(Node(variable.0)));
            self.stored.insert(variable, self.origin(value));
            if self.is_reference(&self.body[variable].ty) {
                self.aliases.insert(variable, value);
            }
            return;
        }
        let kind = if self.body[value].kind.is_zero() { AccessKind::WriteBack } else { AccessKind::Store };
        let stored: Option<Node> = self.fill(place, kind);
        self.pass(value, stored);
        if self.graph.accesses.last().is_some_and(|last| Some(last.value) == stored) {
            self.tie_to_namesake(self.graph.accesses.len() - 1, value);
        }
    }

    /// The node whose contents end up in `place`.
    fn fill(&mut self, place: &Place, kind: AccessKind) -> Option<Node> {
        let root: Option<Node> = match &place.root {
            Root::Value(value) => self.fill_value(*value, kind).or(self.value(*value)),
            root => self.variable(root, kind),
        };
        if let Root::Variable(variable) = &place.root
            && let Some(alias) = self.aliases.remove(variable)
        {
            let original: Option<Node> = self.fill_value(alias, AccessKind::WriteBack);
            self.connect(root, original);
        }
        self.descend(root, place, kind)
    }

    /// As [`Self::fill`], for the place that `value` was taken from.
    pub fn fill_value(&mut self, value: OpId, kind: AccessKind) -> Option<Node> {
        match &self.body[value].kind {
            OpKind::Load(place) | OpKind::Address { of: place, .. } => self.fill(place, kind),
            _ => None,
        }
    }

    /// Ties the access `store` to a load of the same name that `value` is made from.
    fn tie_to_namesake(&mut self, store: usize, value: OpId) {
        let accesses: &[Access] = &self.graph.accesses;
        let Some(loads) = self.loads.get(&folded(accesses[store].slot.name())) else { return };
        let within = |value: OpId| {
            let span: &Span = &self.body[value].span;
            let later = loads.iter().rev().take_while(|load| accesses[**load].span.start >= span.start);
            later
                .filter(|load| accesses[**load].span.end <= span.end && accesses[**load].namesake.is_none())
                .last()
        };
        if let Some(&load) = within(value).or_else(|| within(self.origin(value))) {
            let accesses: &mut [Access] = &mut self.graph.accesses;
            (accesses[load].namesake, accesses[store].namesake) = (Some(store), Some(load));
        }
    }

    fn note_comparison(&mut self, sides: &[OpId]) {
        let accesses: &mut [Access] = &mut self.graph.accesses;
        let last_in = |side: &OpId| {
            let span: &Span = &self.body[*side].span;
            let last: usize = accesses.iter().rposition(|access| access.span.end <= span.end)?;
            span.contains(&accesses[last].span.start).then_some(last)
        };
        let [Some(left), Some(right)] = sides.iter().map(last_in).collect::<Vec<_>>()[..] else { return };
        let is_alike: bool = accesses[left].slot == accesses[right].slot;
        (accesses[left].is_compared_alike, accesses[right].is_compared_alike) = (is_alike, is_alike);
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
