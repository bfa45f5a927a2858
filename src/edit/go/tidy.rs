//! After a removal, takes out the variables and the blocks that only the removed code needed.

use std::collections::HashSet;

use anyhow::Result;

use super::body::Body;
use super::edited::Edited;
use super::editor;
use super::locals::{Local, Role};
use super::{layout, tree};
use crate::base::fix::{Patch, TextEdit};
use crate::base::source::Span;
use crate::golang::syntax::{
    Block, Declaration, Expr, ExprKind, GoFile, IfArm, Node, Operator, Stmt, StmtKind,
};

/// Calls that only make a value, beyond those that are pure.
const MAKING_CALLS: [&str; 6] = ["DeepCopy", "Now", "String", "append", "make", "new"];
/// Each round takes out one link of a chain of variables.
const MOST_ROUNDS: usize = 32;

pub fn after_removal(before: &GoFile, mut edited: Edited) -> Result<Edited> {
    let mut was_read: HashSet<(Option<&str>, &str)> = HashSet::new();
    for body in bodies(before) {
        let read = body.locals.all().filter(|local| local.mentions_as(Role::Read).next().is_some());
        was_read.extend(read.map(|local| (body.name(), body.text(&local.name))));
    }
    for _ in 0..MOST_ROUNDS {
        let file: &GoFile = &edited.file;
        let mut patches: Vec<Patch> = Vec::new();
        for body in bodies(file) {
            body.walk(&mut |path| {
                let Some(Node::Stmt(statement)) = path.last() else { return };
                patches.extend(emptied(&edited, statement).map(|edits| Patch::new(&file.source, edits)));
            });
            let mut freed: Vec<&Local<'_>> =
                body.locals.all().filter(|local| is_unread(&body, local)).collect();
            freed.retain(|local| was_read.contains(&(body.name(), body.text(&local.name))));
            freed.sort_by_key(|local| local.name.start);
            patches.extend(
                freed
                    .iter()
                    .filter_map(|local| without(&body, local))
                    .map(|edits| Patch::new(&file.source, edits)),
            );
        }
        match editor::apply(file, &patches)? {
            Some(next) => edited = next,
            None => break,
        }
    }
    Ok(edited)
}

fn bodies(file: &GoFile) -> impl Iterator<Item = Body<'_>> {
    let values = file.declarations.iter().flat_map(|declaration| match declaration {
        Declaration::Value(spec) => spec.values.as_slice(),
        Declaration::Type(_) => &[],
    });
    let functions = file.functions.iter().map(|function| Body::of_function(file, function));
    functions.chain(values.map(|value| Body::of_value(file, value)))
}

/// Filling a variable or appending to it is no use of it, if it was made here and so is no other's.
fn is_unread(body: &Body<'_>, local: &Local<'_>) -> bool {
    let is_own_append = |statement: Option<&Stmt>| {
        statement.and_then(tree::assignment).is_some_and(|(target, value)| {
            body.text(&target.span) == body.text(&local.name)
                && tree::call(body.file, value).is_some_and(|call| call.name == "append")
        })
    };
    let is_made_here = |value: &Expr| {
        matches!(tree::addressed(value).unwrap_or(value).kind, ExprKind::Composite { .. })
            || tree::call(body.file, value).is_some_and(|call| call.name == "make" || call.name == "new")
    };
    let is_own = local.value.is_some_and(is_made_here) || (local.value.is_none() && local.ty.is_some());
    let is_own = is_own && local.mentions_as(Role::Assigned).next().is_none();
    local.statement.is_some()
        && local.mentions_as(Role::Read).all(|mention| is_own_append(mention.statement))
        && (is_own || local.mentions_as(Role::Filled).next().is_none())
}

/// The edits that take out `local`, with each statement that sets it.
fn without(body: &Body<'_>, local: &Local<'_>) -> Option<Vec<TextEdit>> {
    let changes = local.mentions.iter().filter(|mention| mention.role != Role::Read);
    let settings = changes.map(|mention| (mention.statement, &mention.span));
    let all = std::iter::once((local.statement, &local.name)).chain(settings);
    all.map(|(statement, name)| without_target(body, statement?, name)).collect()
}

fn without_target(body: &Body<'_>, statement: &Stmt, name: &Span) -> Option<TextEdit> {
    let file: &GoFile = body.file;
    let is_blank = |target: &Expr| target.span.contains(&name.start) || file.text(&target.span) == "_";
    let keeping = |values: &[Expr]| match values {
        _ if values.iter().all(|value| is_idle(file, value)) => removed(body, statement, name),
        [value] if matches!(value.kind, ExprKind::Call { .. }) => {
            Some(TextEdit::new(statement.span.start..value.span.start, ""))
        }
        [value, ..] => {
            Some(TextEdit::new(statement.span.start..value.span.start, "_ = ")).filter(|_| values.len() == 1)
        }
        [] => None,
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
                Some(layout::removal(file, &spec.span, |_| false))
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
        StmtKind::Step(_) => removed(body, statement, name),
        _ => None,
    }
}

fn removed(body: &Body<'_>, statement: &Stmt, name: &Span) -> Option<TextEdit> {
    let name: &str = body.text(name);
    Some(layout::removal(body.file, &statement.span, |comment| comment.contains(name)))
}

/// Whether nothing is lost if `value` is never evaluated.
fn is_idle(file: &GoFile, value: &Expr) -> bool {
    match tree::call(file, value).filter(|call| MAKING_CALLS.contains(&call.name)) {
        Some(call) => call.operand.into_iter().chain(call.arguments).all(|part| is_idle(file, part)),
        None => tree::is_pure(file, value),
    }
}

/// Takes out the branch or the loop of `statement` that an edit left empty.
fn emptied(edited: &Edited, statement: &Stmt) -> Option<Vec<TextEdit>> {
    let file: &GoFile = &edited.file;
    let is_emptied = |block: &Block| block.statements.is_empty() && edited.touches(&block.span);
    let whole = || vec![layout::removal(file, &statement.span, |_| false)];
    match &statement.kind {
        StmtKind::Range(range) if is_emptied(&range.body) && is_idle(file, &range.subject) => Some(whole()),
        StmtKind::If { arms, otherwise } => {
            let (last, earlier) = arms.split_last()?;
            let is_needless = is_emptied(&last.body) && is_idle_header(file, last);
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

fn is_idle_header(file: &GoFile, arm: &IfArm) -> bool {
    let is_idle_init = |init: &Stmt| tree::definition(init).is_some_and(|(_, value)| is_idle(file, value));
    is_idle(file, &arm.condition) && arm.init.as_deref().is_none_or(is_idle_init)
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
