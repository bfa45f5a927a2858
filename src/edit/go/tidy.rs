//! After a removal, takes out the variables and the blocks that only the removed code needed.

use std::collections::HashSet;

use camino::Utf8PathBuf;

use super::body::Body;
use super::edited::EditedRanges;
use super::locals::Local;
use super::{layout, tree};
use crate::base::fix::{Patch, TextEdit};
use crate::base::source::Span;
use crate::golang::ir::library::Effect;
use crate::golang::ir::{OpId, OpKind, Root};
use crate::golang::syntax::{
    Block, Declaration, Expr, ExprKind, GoFile, IfArm, Node, Operator, Stmt, StmtKind,
};
use crate::golang::typed::GoType;

/// The variables that were read before the removals: each one's file, function and name.
pub struct Tidier(HashSet<(Utf8PathBuf, Option<String>, String)>);

impl Tidier {
    /// A variable that nothing in `bodies` reads is not ours to take out.
    pub fn of<'b, 'f: 'b>(bodies: impl Iterator<Item = &'b Body<'f>>) -> Self {
        let read = |body: &'b Body<'f>| {
            body.locals.all().filter(|local| !is_unread(body, local)).map(|local| identity(body, local))
        };
        Self(bodies.flat_map(read).collect())
    }

    /// One round, which may free more for the next.
    pub fn patches(&self, body: &Body<'_>, edited_ranges: &EditedRanges) -> Vec<Patch> {
        let mut edits: Vec<Vec<TextEdit>> = Vec::new();
        body.walk(&mut |at| {
            edits.extend(at.stmt(0).and_then(|statement| emptied(body, edited_ranges, statement)))
        });
        let freed = body
            .locals
            .all()
            .filter(|local| is_unread(body, local) && self.0.contains(&identity(body, local)));
        edits.extend(freed.filter_map(|local| without(body, local)));
        edits.into_iter().map(|edits| Patch::new(&body.file.source, edits)).collect()
    }
}

fn identity(body: &Body<'_>, local: &Local<'_>) -> (Utf8PathBuf, Option<String>, String) {
    (body.file.source.path.clone(), body.name().map(str::to_owned), body.text(&local.name).to_owned())
}

/// `n += 1` is no use of `n`. Nor is filling a variable, if its value was made here and so is no other's.
fn is_unread(body: &Body<'_>, local: &Local<'_>) -> bool {
    let (code, Some(variable), Some(_)) = (body.code, local.variable, local.statement) else { return false };
    let is_own_store =
        |op: OpId| matches!(code.kind(op), OpKind::Store(place, _) if place.root == Root::Variable(variable));
    let is_update = |op: OpId| {
        (matches!(code.kind(op), OpKind::Compute { .. }) || code.calls_builtin(op, "append"))
            && code.users(op).next().is_some_and(is_own_store)
    };
    code.accesses(variable).all(|op| match code.kind(op) {
        OpKind::Store(place, _) => place.steps.is_empty() || code.is_made_here(variable),
        _ => code.users(op).next().is_some_and(is_update),
    })
}

/// The outermost parts of `expr` that are not idle, in order.
pub fn acting_parts<'f>(body: &Body<'f>, expr: &'f Expr) -> Vec<&'f Expr> {
    let mut parts: Vec<&Expr> = Vec::new();
    Node::Expr(expr).walk(&mut |node| {
        let Node::Expr(part) = node else { return false };
        if body.code.is_idle(&part.span) {
            return false;
        }
        // Not every operand of `&&` is evaluated.
        let is_whole = matches!(part.kind, ExprKind::Binary { .. })
            || body.code.ir.op_at(&part.span).is_some_and(|op| body.code.effect(op) > Effect::Varies);
        parts.extend(is_whole.then_some(part));
        !is_whole
    });
    parts
}

/// Statements that do what evaluating `values` does, and drop the results. Empty if they do nothing.
pub fn acts_of<'f>(body: &Body<'f>, values: impl IntoIterator<Item = &'f Expr>) -> Vec<String> {
    let statement = |part: &Expr| {
        let lead = if matches!(part.kind, ExprKind::Call { .. }) { "" } else { "_ = " };
        format!("{lead}{}", layout::dedented(&body.file.source, &part.span))
    };
    values.into_iter().flat_map(|value| acting_parts(body, value)).map(statement).collect()
}

/// The edits that take out `local`, with each statement that sets it.
fn without<'f>(body: &Body<'f>, local: &Local<'f>) -> Option<Vec<TextEdit>> {
    let statement_of = |op: OpId| body.ancestry_of(body.code.span(op)).statements().last();
    let mut statements: Vec<&Stmt> =
        body.code.stores(local.variable?).map(|(op, ..)| statement_of(op)).collect::<Option<_>>()?;
    statements.dedup_by_key(|statement| statement.span.start);
    statements.into_iter().map(|statement| without_target(body, statement, local)).collect()
}

fn without_target<'f>(body: &Body<'f>, statement: &'f Stmt, local: &Local<'f>) -> Option<TextEdit> {
    let (file, name): (&GoFile, &Span) = (body.file, &local.name);
    let is_blank = |target: &Expr| {
        file.text(&target.span) == "_"
            || tree::root(target).and_then(|root| body.variable(root)) == local.variable
    };
    let keeping =
        |values: &'f [Expr]| match acts_of(body, tree::targets(statement).iter().chain(values)).join("\n") {
            acts if acts.is_empty() => Some(layout::removal(file, &statement.span)),
            acts => {
                let indent: &str = layout::indent_at(&file.source, statement.span.start);
                let fits = file.source.starts_line(statement.span.start) || !acts.contains('\n');
                fits.then(|| TextEdit::new(statement.span.clone(), layout::indented(&acts, indent)))
            }
        };
    match &statement.kind {
        StmtKind::Define { targets, values } | StmtKind::Assign { targets, values, .. } => {
            if targets.iter().all(is_blank) {
                return keeping(values);
            }
            let is_new = |target: &Expr| body.local(target).is_some_and(|other| other.name == target.span);
            let declares = targets.iter().any(|target| !is_blank(target) && is_new(target));
            let kept =
                targets.iter().map(|target| if is_blank(target) { "_" } else { file.text(&target.span) });
            let left =
                format!("{} {} ", kept.collect::<Vec<&str>>().join(", "), if declares { ":=" } else { "=" });
            Some(TextEdit::new(statement.span.start..values.first()?.span.start, left))
        }
        StmtKind::Declare(declarations) => {
            let spec = declarations.iter().find_map(|declaration| match declaration {
                Declaration::Value(spec) => spec.names.contains(name).then_some(spec),
                Declaration::Type(_) => None,
            })?;
            if spec.names.len() > 1 || (declarations.len() > 1 && !spec.values.is_empty()) {
                Some(TextEdit::new(name.clone(), "_"))
            } else if declarations.len() > 1 {
                Some(layout::removal(file, &spec.span))
            } else {
                keeping(&spec.values)
            }
        }
        StmtKind::Range(range) => {
            let mut kept: Vec<&str> = range
                .targets
                .iter()
                .map(|target| if is_blank(target) { "_" } else { file.text(&target.span) })
                .collect();
            while kept.pop_if(|last| *last == "_").is_some() {}
            let header =
                if kept.is_empty() { "range ".to_owned() } else { format!("{} := range ", kept.join(", ")) };
            range.defines.then(|| {
                TextEdit::new(
                    range.targets.first().map_or(name.start, |first| first.span.start)
                        ..range.subject.span.start,
                    header,
                )
            })
        }
        StmtKind::Step(_) => Some(layout::removal(file, &statement.span)),
        _ => None,
    }
}

/// Takes out the branch or the loop of `statement` that an edit left empty.
fn emptied<'f>(body: &Body<'f>, edited_ranges: &EditedRanges, statement: &'f Stmt) -> Option<Vec<TextEdit>> {
    let file: &GoFile = body.file;
    let is_emptied = |block: &Block| block.statements.is_empty() && edited_ranges.touch(&block.span);
    let whole = || vec![layout::removal(file, &statement.span)];
    match &statement.kind {
        StmtKind::Range(range) if is_emptied(&range.body) && (range.defines || range.targets.is_empty()) => {
            // A range over a channel or a function does something.
            let acts = matches!(body.underlying(&range.subject), GoType::Channel(_) | GoType::Function(_));
            (!acts && body.code.is_idle(&range.subject.span)).then(whole)
        }
        StmtKind::If { arms, otherwise } => {
            let (last, earlier) = arms.split_last()?;
            let is_needless = is_emptied(&last.body) && is_idle_header(body, last);
            let cut_from = |arm: &IfArm| vec![TextEdit::new(arm.span.end..statement.span.end, "")];
            match otherwise {
                Some(otherwise) if is_emptied(otherwise) => Some(cut_from(last)),
                Some(otherwise) if is_emptied(&last.body) => {
                    let between = TextEdit::new(last.body.span.start..otherwise.span.start, "");
                    Some(vec![negation(file, &last.condition), between])
                }
                None if is_needless => Some(earlier.last().map_or_else(whole, cut_from)),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_idle_header<'f>(body: &Body<'f>, arm: &'f IfArm) -> bool {
    let is_idle_init =
        |init: &'f Stmt| tree::definition(init).is_some_and(|(_, value)| body.code.is_idle(&value.span));
    body.code.is_idle(&arm.condition.span) && arm.init.as_deref().is_none_or(is_idle_init)
}

fn negation(file: &GoFile, condition: &Expr) -> TextEdit {
    let text: &str = file.text(&condition.span);
    let negated: String = match (tree::sides(condition), &condition.kind) {
        (Some((left, operator @ (Operator::Equal | Operator::NotEqual), right)), _) => {
            let (left, right) = (file.text(&left.span), file.text(&right.span));
            let opposite = match operator {
                Operator::Equal if left.starts_with("len(") && right == "0" => ">",
                Operator::Equal => "!=",
                _ => "==",
            };
            format!("{left} {opposite} {right}")
        }
        (_, ExprKind::Unary { operator: Operator::Not, operand }) => file.text(&operand.span).to_owned(),
        (_, ExprKind::Binary { .. }) => format!("!({text})"),
        _ => format!("!{text}"),
    };
    TextEdit::new(condition.span.clone(), negated)
}
