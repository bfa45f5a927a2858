//! The local variables of one function, as the checker resolved them: where each is declared, read and changed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ancestry::Ancestry;
use super::tree;
use crate::base::source::Span;
use crate::golang::syntax::{Declaration, Expr, ExprKind, GoFile, Node, Stmt, StmtKind};
use crate::golang::typed::{GoType, Typing};

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Role {
    Read,
    /// `x = …`, or a `:=` that has it among its targets again.
    Assigned,
    /// `x[key] = …` or `x.field = …`.
    Filled,
}

pub struct Mention<'f> {
    pub span: Span,
    pub role: Role,
    /// The innermost one around it.
    pub statement: Option<&'f Stmt>,
}

pub struct Local<'f> {
    pub name: Span,
    /// The block, or the statement with a header, that it is declared in.
    pub block: Span,
    /// The part of that in which it can be used.
    pub scope: Span,
    /// `None` for a parameter or a named result.
    pub statement: Option<&'f Stmt>,
    /// What it starts as, if an expression is its alone.
    pub value: Option<&'f Expr>,
    /// It is declared with `var` and no value.
    pub starts_as_zero: bool,
    /// Its address is taken, or a closure changes it. Then any call may change it.
    pub is_exposed: bool,
    pub mentions: Vec<Mention<'f>>,
}

impl<'f> Local<'f> {
    pub fn mentions_as(&self, role: Role) -> impl Iterator<Item = &Mention<'f>> {
        self.mentions.iter().filter(move |mention| mention.role == role)
    }

    /// What it starts as, if no statement gives it, or a part of it, another value.
    pub fn constant_value(&self) -> Option<&'f Expr> {
        self.value.filter(|_| self.mentions.iter().all(|mention| mention.role == Role::Read))
    }

    /// What a `range` gives it its values from.
    pub fn ranges_over(&self) -> Option<&'f Expr> {
        if let StmtKind::Range(range) = &self.statement?.kind { Some(&range.subject) } else { None }
    }
}

#[derive(Default)]
pub struct Locals<'f> {
    /// In the order of the text.
    all: Vec<Local<'f>>,
    by_name: FxHashMap<&'f str, Vec<usize>>,
    /// By where a mention or the declaration starts.
    by_offset: FxHashMap<usize, usize>,
    /// Every name that is mentioned, local or not.
    names: FxHashSet<&'f str>,
}

impl<'f> Locals<'f> {
    pub fn new(file: &'f GoFile, roots: &[Node<'f>], typing: &Typing<'_>) -> Self {
        let mut locals = Self::default();
        let mut declarations: Vec<&(Span, Span)> =
            typing.declarations().iter().filter(|(_, block)| !block.is_empty()).collect();
        declarations.sort_by_key(|(name, _)| name.start);
        declarations.dedup();
        for (name, block) in declarations {
            locals.by_name.entry(file.text(name)).or_default().push(locals.all.len());
            locals.by_offset.insert(name.start, locals.all.len());
            locals.names.insert(file.text(name));
            locals.all.push(Local {
                name: name.clone(),
                block: block.clone(),
                scope: block.clone(),
                statement: None,
                value: None,
                starts_as_zero: false,
                is_exposed: false,
                mentions: Vec::new(),
            });
        }
        Ancestry::walk(roots, &mut |at| match at.above(0) {
            Some(Node::Stmt(statement)) => locals.declare_in(statement),
            Some(Node::Expr(Expr { kind: ExprKind::Name, span })) => {
                locals.names.insert(file.text(span));
                locals.mention(at, span, typing);
            }
            _ => {}
        });
        locals
    }

    pub fn all(&self) -> impl Iterator<Item = &Local<'f>> {
        self.all.iter()
    }

    pub fn called(&self, name: &str) -> impl DoubleEndedIterator<Item = &Local<'f>> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    pub fn mentions_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The variable that `name` would mean at `offset`.
    pub fn visible(&self, name: &str, offset: usize) -> Option<&Local<'f>> {
        self.called(name).rfind(|local| local.scope.contains(&offset))
    }

    /// The variable that is declared or mentioned at `offset`.
    pub fn at(&self, offset: usize) -> Option<&Local<'f>> {
        self.all.get(*self.by_offset.get(&offset)?)
    }

    /// The variable that `expr` is.
    pub fn named_by(&self, expr: &Expr) -> Option<&Local<'f>> {
        Some(expr.bare())
            .filter(|name| matches!(name.kind, ExprKind::Name))
            .and_then(|name| self.at(name.span.start))
    }

    /// The variables that `node` mentions.
    pub fn within(&self, node: Node<'_>) -> Vec<&Local<'f>> {
        tree::names_in(node).into_iter().filter_map(|name| self.named_by(name)).collect()
    }

    fn declare_in(&mut self, statement: &'f Stmt) {
        let own = |values: &'f [Expr], count: usize, index: usize| {
            values.get(index).filter(|_| values.len() == count)
        };
        match &statement.kind {
            StmtKind::Define { targets, values } => {
                for (index, target) in targets.iter().enumerate() {
                    self.declare(
                        &target.span,
                        statement,
                        statement.span.end,
                        own(values, targets.len(), index),
                    );
                }
            }
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    let Declaration::Value(spec) = declaration else { continue };
                    for (index, name) in spec.names.iter().enumerate() {
                        let value: Option<&Expr> = own(&spec.values, spec.names.len(), index);
                        if let Some(local) = self.declare(name, statement, spec.span.end, value) {
                            local.starts_as_zero = spec.values.is_empty() && !spec.is_constant;
                        }
                    }
                }
            }
            StmtKind::Range(range) => {
                for target in &range.targets {
                    self.declare(&target.span, statement, range.body.span.start, None);
                }
            }
            StmtKind::Switch(switch) => {
                if let Some((binding, subject)) = switch.binding.as_ref().zip(switch.subject.as_ref()) {
                    self.declare(binding, statement, subject.span.end, Some(subject));
                }
            }
            _ => {}
        }
    }

    /// `None` where `name` declares nothing, as in a `:=` that repeats it.
    fn declare(
        &mut self,
        name: &Span,
        statement: &'f Stmt,
        from: usize,
        value: Option<&'f Expr>,
    ) -> Option<&mut Local<'f>> {
        let local: &mut Local<'f> = self.all.get_mut(*self.by_offset.get(&name.start)?)?;
        (local.statement, local.scope.start, local.value) = (Some(statement), from, value);
        Some(local)
    }

    fn mention(&mut self, at: &Ancestry<'f>, span: &Span, typing: &Typing<'_>) {
        let declaration: Option<&Span> = typing.variable(span).filter(|declaration| *declaration != span);
        let Some(&index) = declaration.and_then(|name| self.by_offset.get(&name.start)) else { return };
        self.by_offset.insert(span.start, index);
        let (local, parts) = (&mut self.all[index], at.parts_taken());
        let role = match (at.is_target(parts), parts) {
            (false, _) => Role::Read,
            (true, 0) => Role::Assigned,
            (true, _) => Role::Filled,
        };
        let is_captured = at.closure().is_some_and(|closure| !closure.contains(&local.name.start));
        // A method may take the address of its receiver.
        let is_called_on = parts > 0 && at.is_callee(parts) && !tree::is_plain(typing.type_at(span));
        let is_addressed = is_called_on || at.expr(parts + 1).and_then(tree::addressed).is_some();
        let is_own_memory =
            parts == 0 || !matches!(typing.type_at(span), GoType::Pointer(_) | GoType::Map(..));
        local.is_exposed |= is_own_memory && (is_addressed || (is_captured && role != Role::Read));
        local.mentions.push(Mention { span: span.clone(), role, statement: at.statements().last() });
    }
}
