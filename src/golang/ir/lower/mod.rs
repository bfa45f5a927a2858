//! Lowers syntax to operations, by what the checker says of each name.

mod calls;
mod control;
mod expressions;
mod places;
mod statements;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::control::Jumps;
use super::body::Links;
use super::{Block, BlockId, Body, GuardId, Make, Op, OpId, OpKind, Place, Root};
use super::{Routine, RoutineId, Variable, VariableId};
use crate::base::source::Span;
use crate::golang::syntax::{self, Parameter, Signature};
use crate::golang::typed::{Basic, Callable, GoType, PackageFile, Program, TypeName, Typing, Unit};

struct Lowering<'l, 'p> {
    program: &'p Program<'p>,
    typing: &'l Typing<'p>,
    file: &'p PackageFile,
    body: Body,
    /// By where each is declared.
    variables: FxHashMap<usize, VariableId>,
    /// The package that each variable's first value came from.
    origins: FxHashMap<VariableId, Arc<str>>,
    cursor: Cursor<'p>,
}

/// Where the next operation goes, within one routine.
struct Cursor<'p> {
    routine: RoutineId,
    /// `None` after a `return` or a jump.
    block: Option<BlockId>,
    guard: Option<GuardId>,
    jumps: Jumps<'p>,
}

impl Body {
    pub(super) fn lower<'p>(program: &'p Program<'p>, unit: Unit<'p>, typing: &Typing<'p>) -> Self {
        let file: &PackageFile = unit.file();
        let body = Self {
            id: unit.id(),
            source: Arc::clone(&file.syntax.source),
            routines: vec![Routine::default()],
            variables: Vec::new(),
            blocks: Vec::new(),
            ops: Vec::new(),
            guards: Vec::new(),
            links: Links::default(),
        };
        let (variables, origins, cursor) =
            (FxHashMap::default(), FxHashMap::default(), Cursor::at_start_of(RoutineId::FUNCTION));
        let mut lowering = Lowering { program, typing, file, body, variables, origins, cursor };
        match unit {
            Unit::Function(Callable { function, .. }) => {
                if let Some(block) = file.syntax.body(function) {
                    lowering.routine(function.receiver.as_ref(), &function.signature, block);
                }
            }
            Unit::Values(_, spec) => {
                for (name, value) in spec.names.iter().zip(lowering.values(&spec.values, spec.names.len())) {
                    let global = TypeName::new(Arc::clone(&file.package), file.syntax.text(name));
                    lowering.store(Place::of(Root::Global(global)), value, &spec.span);
                }
            }
        }
        lowering.body.ops.shrink_to_fit();
        lowering.body.blocks.shrink_to_fit();
        lowering.body
    }
}

impl Cursor<'_> {
    fn at_start_of(routine: RoutineId) -> Self {
        Self { routine, block: None, guard: None, jumps: Jumps::default() }
    }
}

impl<'p> Lowering<'_, 'p> {
    fn routine(
        &mut self,
        receiver: Option<&'p Parameter>,
        signature: &'p Signature,
        block: &'p syntax::Block,
    ) {
        self.start_block(Vec::new());
        let mut parameters: Vec<VariableId> = Vec::new();
        for group in receiver.into_iter().chain(&signature.parameters) {
            parameters.extend(group.each().map(|name| self.variable(name.unwrap_or(&group.ty.span))));
        }
        let names = signature.results.iter().flat_map(|group| &group.names);
        let named_results: Vec<VariableId> = names.map(|name| self.declare_as_zero(name)).collect();
        let routine: &mut Routine = &mut self.body.routines[self.cursor.routine.0];
        (routine.parameters, routine.named_results) = (parameters, named_results);
        routine.is_variadic = signature.is_variadic();
        let last_result =
            signature.results.last().map(|last| self.program.underlying(self.typing.type_of(&last.ty)));
        routine.can_fail = matches!(last_result, Some(GoType::Basic(Basic::Error)));
        routine.result_count = signature.results.iter().flat_map(Parameter::each).count();
        self.statements(&block.statements);
    }

    fn closure(&mut self, expr: &'p syntax::Expr, closure: &'p syntax::Closure) -> OpId {
        let routine = RoutineId(self.body.routines.len());
        let op: OpId = self.value_of(expr, OpKind::Closure(routine));
        let made_at: Option<OpId> = self.body[self.cursor.routine].made_at.or(Some(op));
        self.body.routines.push(Routine { made_at, ..Routine::default() });
        let outer: Cursor<'p> = std::mem::replace(&mut self.cursor, Cursor::at_start_of(routine));
        self.routine(None, &closure.signature, &closure.body);
        self.cursor = outer;
        op
    }

    fn variable(&mut self, declaration: &Span) -> VariableId {
        *self.variables.entry(declaration.start).or_insert_with(|| {
            let ty: GoType = self.typing.type_at(declaration).clone();
            self.body.variables.push(Variable {
                declaration: declaration.clone(),
                ty,
                routine: self.cursor.routine,
            });
            VariableId(self.body.variables.len() - 1)
        })
    }

    fn declare_as_zero(&mut self, name: &Span) -> VariableId {
        let variable: VariableId = self.variable(name);
        let zero: OpId = self.add(OpKind::Make(Make::Zero), name, self.body[variable].ty.clone());
        self.store(Place::of(Root::Variable(variable)), zero, name);
        variable
    }

    fn start_block(&mut self, predecessors: Vec<BlockId>) -> BlockId {
        let (id, Cursor { routine, guard, .. }) = (BlockId(self.body.blocks.len()), &self.cursor);
        let (routine, guard) = (*routine, *guard);
        self.body.blocks.push(Block {
            routine,
            predecessors,
            guard,
            ops: Vec::new(),
            branch: None,
            ancestors: OnceLock::new(),
        });
        self.body.routines[routine.0].blocks.push(id);
        self.cursor.block = Some(id);
        id
    }

    /// Code that nothing leads to gets a block of its own.
    fn block(&mut self) -> BlockId {
        self.cursor.block.unwrap_or_else(|| self.start_block(Vec::new()))
    }

    fn add(&mut self, kind: OpKind, span: &Span, ty: GoType) -> OpId {
        let (id, block): (OpId, BlockId) = (OpId(self.body.ops.len()), self.block());
        self.body.ops.push(Op { kind, span: span.clone(), ty, block });
        self.body.blocks[block.0].ops.push(id);
        id
    }

    fn value_of(&mut self, expr: &syntax::Expr, kind: OpKind) -> OpId {
        self.add(kind, &expr.span, self.typing.type_of(expr).clone())
    }

    fn store(&mut self, place: Place, value: OpId, span: &Span) -> OpId {
        if let Some(variable) = place.variable()
            && self.body[variable].ty.is_unknown()
            && let Some(package) = self.package_behind(value)
        {
            self.origins.entry(variable).or_insert(package);
        }
        self.add(OpKind::Store(place, value), span, GoType::Unknown)
    }

    fn text(&self, span: &Span) -> &'p str {
        self.file.syntax.text(span)
    }
}
