//! After a removal, takes out the variables and the blocks that only the removed code needed.

use std::collections::HashSet;

use camino::Utf8PathBuf;

use super::body::Body;
use super::edited::EditedRanges;
use super::locals::{Local, Role};
use super::{layout, tree};
use crate::base::fix::{Patch, TextEdit};
use crate::base::source::Span;
use crate::golang::syntax::{Block, Declaration, Expr, ExprKind, GoFile, IfArm, Operator, Stmt, StmtKind};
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

/// Filling a variable or appending to it is no use of it, if it was made here and so is no other's.
fn is_unread<'f>(body: &Body<'f>, local: &Local<'f>) -> bool {
    let is_own_append = |statement: Option<&'f Stmt>| {
        statement.and_then(tree::assignment).is_some_and(|(target, value)| {
            body.locals.named_by(target).is_some_and(|own| own.name == local.name)
                && body.calls(value, "", "append")
        })
    };
    local.statement.is_some()
        && local.mentions_as(Role::Read).all(|mention| is_own_append(mention.statement))
        && (body.is_made_here(local) || local.mentions_as(Role::Filled).next().is_none())
}

/// Statements that do what evaluating `values` does, and drop the results. Empty if they do nothing.
pub fn acts_of<'f>(body: &Body<'f>, values: impl IntoIterator<Item = &'f Expr>) -> Vec<String> {
    let statement = |part: &Expr| {
        let lead = if matches!(part.kind, ExprKind::Call { .. }) { "" } else { "_ = " };
        format!("{lead}{}", layout::dedented(&body.file.source, &part.span))
    };
    values.into_iter().flat_map(|value| body.acting_parts(value)).map(statement).collect()
}

/// The edits that take out `local`, with each statement that sets it.
fn without<'f>(body: &Body<'f>, local: &Local<'f>) -> Option<Vec<TextEdit>> {
    let changes = local.mentions.iter().filter(|mention| mention.role != Role::Read);
    let settings = changes.map(|mention| (mention.statement, &mention.span));
    let all = std::iter::once((local.statement, &local.name)).chain(settings);
    all.map(|(statement, name)| without_target(body, statement?, name)).collect()
}

fn without_target<'f>(body: &Body<'f>, statement: &'f Stmt, name: &Span) -> Option<TextEdit> {
    let file: &GoFile = body.file;
    let is_blank = |target: &Expr| target.span.contains(&name.start) || file.text(&target.span) == "_";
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
            let is_new =
                |target: &Expr| body.locals.named_by(target).is_some_and(|other| other.name == target.span);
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
            (!acts && body.is_idle(&range.subject)).then(whole)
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
    let is_idle_init = |init: &'f Stmt| tree::definition(init).is_some_and(|(_, value)| body.is_idle(value));
    body.is_idle(&arm.condition) && arm.init.as_deref().is_none_or(is_idle_init)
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
