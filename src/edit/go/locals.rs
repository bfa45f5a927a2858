//! The names that one function declares, and where each can be used. New code needs these to pick its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ancestry::Ancestry;
use crate::base::source::Span;
use crate::golang::ir::{self, VariableId};
use crate::golang::syntax::{Declaration, Expr, ExprKind, GoFile, Node, Stmt, StmtKind};
use crate::golang::typed::Typing;

pub struct Local<'f> {
    pub name: Span,
    /// The block, or the statement with a header, that it is declared in.
    pub block: Span,
    /// The part of that in which it can be used.
    pub scope: Span,
    /// `None` for a parameter or a named result.
    pub statement: Option<&'f Stmt>,
    /// `None` for a type.
    pub variable: Option<VariableId>,
}

impl<'f> Local<'f> {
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
    /// Every name that is mentioned, local or not.
    names: FxHashSet<&'f str>,
}

impl<'f> Locals<'f> {
    pub fn new(file: &'f GoFile, roots: &[Node<'f>], typing: &Typing<'_>, lowered: &ir::Body) -> Self {
        let mut locals = Self::default();
        let mut declarations: Vec<&(Span, Span)> =
            typing.declarations().iter().filter(|(_, block)| !block.is_empty()).collect();
        declarations.sort_by_key(|(name, _)| name.start);
        declarations.dedup();
        for (name, block) in declarations {
            locals.by_name.entry(file.text(name)).or_default().push(locals.all.len());
            locals.names.insert(file.text(name));
            let (name, scope, block) = (name.clone(), block.clone(), block.clone());
            locals.all.push(Local { name, block, scope, statement: None, variable: None });
        }
        for (id, variable) in lowered.variables.iter().enumerate() {
            if let Some(position) = locals.position(&variable.declaration) {
                locals.all[position].variable = Some(VariableId(id));
            }
        }
        Ancestry::walk(roots, &mut |at| match at.above(0) {
            Some(Node::Stmt(statement)) => {
                for (name, start) in declared_by(statement) {
                    if let Some(position) = locals.position(name) {
                        let local: &mut Local<'f> = &mut locals.all[position];
                        (local.statement, local.scope.start) = (Some(statement), start);
                    }
                }
            }
            Some(Node::Expr(Expr { kind: ExprKind::Name, span })) => _ = locals.names.insert(file.text(span)),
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

    /// The one that `name` would mean at `offset`.
    pub fn visible(&self, name: &str, offset: usize) -> Option<&Local<'f>> {
        self.called(name).rfind(|local| local.scope.contains(&offset))
    }

    pub fn declared_at(&self, name: &Span) -> Option<&Local<'f>> {
        self.all.get(self.position(name)?)
    }

    fn position(&self, name: &Span) -> Option<usize> {
        self.all.binary_search_by_key(&name.start, |local| local.name.start).ok()
    }
}

/// The names that `statement` may declare, each with where its scope starts.
fn declared_by(statement: &Stmt) -> Vec<(&Span, usize)> {
    match &statement.kind {
        StmtKind::Define { targets, .. } => {
            targets.iter().map(|name| (&name.span, statement.span.end)).collect()
        }
        StmtKind::Declare(declarations) => {
            let values = declarations.iter().filter_map(|declaration| match declaration {
                Declaration::Value(spec) => Some(spec),
                Declaration::Type(_) => None,
            });
            values.flat_map(|spec| spec.names.iter().map(|name| (name, spec.span.end))).collect()
        }
        StmtKind::Range(range) => {
            range.targets.iter().map(|name| (&name.span, range.body.span.start)).collect()
        }
        StmtKind::Switch(switch) => switch
            .binding
            .iter()
            .zip(&switch.subject)
            .map(|(name, subject)| (name, subject.span.end))
            .collect(),
        _ => Vec::new(),
    }
}
