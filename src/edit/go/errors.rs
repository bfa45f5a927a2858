//! What new code does with an error: what the function around it does with its others.

use super::body::{Anchor, Body};
use super::draft::Draft;
use super::{layout, tree};
use crate::base::source::Span;
use crate::golang::ir::library::Fact;
use crate::golang::syntax::{Block, Expr, ExprKind, GoFile, Node, Operator, Parameter, Stmt, StmtKind};
use crate::golang::typed::{Basic, GoType, TypeName};

const GRPC_CODES: &str = "google.golang.org/grpc/codes";

/// A step of new code that can fail.
pub struct Failure<'a> {
    /// The variable that holds the error.
    pub variable: &'a str,
    /// What failed, as in `unmarshal pod_bytes`.
    pub step: String,
    /// Whether what was received is at fault, and not this program.
    pub is_bad_input: bool,
}

/// An `if err != nil { … }` of the function.
struct Handler<'f> {
    variable: &'f str,
    block: &'f Block,
}

impl<'f> Draft<'_, 'f> {
    /// `err`, unless declaring that in the anchor's block would change or break another `err`.
    pub fn error_variable(&mut self, otherwise: &str) -> String {
        let Some(anchor) = &self.anchor else { return "err".to_owned() };
        let start: usize = anchor.statement.span.start;
        let clashes = self.body.locals.called("err").any(|other| {
            let is_used_later =
                self.body.uses_of(other).any(|span| (start..anchor.scope.end).contains(&span.start));
            other.block == *anchor.scope || (other.name.start < start && is_used_later)
        });
        if clashes { self.temporary(&[otherwise]) } else { "err".to_owned() }
    }

    /// The statements of the branch that `failure` takes.
    pub fn on_error(&mut self, failure: &Failure<'_>) -> String {
        let handling = self.anchor.clone().and_then(|anchor| self.handling(&anchor, failure));
        handling.unwrap_or_else(|| {
            self.doubt("the function has no way to pass on an error");
            format!("// Handle {}.", failure.variable)
        })
    }

    fn handling(&mut self, anchor: &Anchor<'f>, failure: &Failure<'_>) -> Option<String> {
        let (signature, block) = anchor.function;
        let mut handlers: Vec<Handler<'f>> = handlers(self.body, block);
        handlers.sort_by_key(|handler| handler.block.span.start.abs_diff(anchor.statement.span.start));
        if signature
            .results
            .last()
            .is_some_and(|last| matches!(self.body.underlying(&last.ty), GoType::Basic(Basic::Error)))
        {
            let mut results: Vec<&Parameter> =
                signature.results.iter().flat_map(|result| result.each().map(move |_| result)).collect();
            results.pop();
            let zero = |(index, result): (usize, &Parameter)| zero_value(self.body, result, index, &handlers);
            let mut values: Vec<String> = results.into_iter().enumerate().map(zero).collect();
            values.push(self.wrapped(anchor, block, failure));
            return Some(format!("return {}", values.join(", ")));
        }
        if let Some(test) = self.test_parameter(anchor) {
            return Some(format!("{test}.Fatal({})", failure.variable));
        }
        handlers.iter().find_map(|handler| self.like(handler, anchor, failure))
    }

    /// The error as most of the function's `return`s give theirs.
    fn wrapped(&mut self, anchor: &Anchor<'f>, block: &'f Block, failure: &Failure<'_>) -> String {
        let (body, file) = (self.body, self.body.file);
        let Failure { variable, step, .. } = failure;
        let is_error =
            |name: &&Expr| body.variable(name).is_some_and(|variable| body.code.is_error(variable));
        let mut errors: Vec<&Expr> = returns(block).into_iter().filter_map(<[Expr]>::last).collect();
        errors.retain(|error| {
            body.local(error).is_some()
                || tree::names_in(Node::Expr(error)).iter().any(is_error)
                || is_status(body, error)
        });
        let bare: usize = errors.iter().filter(|error| matches!(error.kind, ExprKind::Name)).count();
        errors.sort_by_key(|error| error.span.start.abs_diff(anchor.statement.span.start));
        let wrapper = errors.iter().filter(|_| 2 * bare < errors.len()).find_map(|error| {
            let (path, name) = body.code.called(body.op(error)?)?;
            let package: &str = file.text(&tree::call(error)?.operand?.span);
            match (path, name) {
                _ if is_status(body, error) => {
                    let code = if failure.is_bad_input { "InvalidArgument" } else { "Internal" };
                    let code: String = self.qualified(GRPC_CODES, code);
                    Some(format!("{package}.Errorf({code}, \"{step}: %v\", {variable})"))
                }
                ("fmt", "Errorf") => Some(format!("{package}.Errorf(\"{step}: %w\", {variable})")),
                (_, "Wrap" | "Wrapf") if path.ends_with("/errors") => {
                    Some(format!("{package}.Wrap({variable}, \"{step}\")"))
                }
                _ => None,
            }
        });
        wrapper.unwrap_or_else(|| (*variable).to_owned())
    }

    fn test_parameter(&self, anchor: &Anchor<'f>) -> Option<&'f str> {
        let is_test = |ty: &TypeName| ["T", "B", "TB"].iter().any(|name| ty.is("testing", name));
        let visible =
            self.body.locals.all().filter(|local| local.scope.contains(&anchor.statement.span.start));
        let tests = visible.filter(|local| self.body.typing.type_at(&local.name).name().is_some_and(is_test));
        tests.max_by_key(|local| local.name.start).map(|local| self.body.text(&local.name))
    }

    /// A copy of `handler` with our error and our message, if it only reports the error and leaves.
    fn like(&self, handler: &Handler<'f>, anchor: &Anchor<'f>, failure: &Failure<'_>) -> Option<String> {
        let file: &GoFile = self.body.file;
        let (last, earlier) = handler.block.statements.split_last()?;
        let is_fatal =
            |call: &Expr| self.body.op(call).is_some_and(|op| self.body.code.has_fact(op, Fact::Exits));
        let leaves = matches!(&last.kind, StmtKind::Return(_))
            || matches!(&last.kind, StmtKind::Expr(call) if is_fatal(call));
        let only_calls = earlier.iter().all(|statement| matches!(statement.kind, StmtKind::Expr(_)));
        let mut changes: Vec<(Span, String)> = Vec::new();
        let mut is_passed_on = false;
        for statement in &handler.block.statements {
            for name in tree::names_in(Node::Stmt(statement)) {
                let local = self.body.local(name);
                if file.text(&name.span) == handler.variable {
                    is_passed_on = true;
                    changes.push((name.span.clone(), failure.variable.to_owned()));
                } else if local.is_some_and(|local| !local.scope.contains(&anchor.statement.span.start)) {
                    return None;
                }
            }
            changes.extend(messages(file, statement, &failure.step)?);
        }
        changes.sort_by_key(|(span, _)| span.start);
        let lines = handler
            .block
            .statements
            .iter()
            .map(|statement| layout::spliced(&file.source, &statement.span, &changes));
        (leaves && only_calls && is_passed_on).then(|| lines.collect::<Vec<String>>().join("\n"))
    }
}

fn is_status<'f>(body: &Body<'f>, error: &'f Expr) -> bool {
    let called: Option<(&str, &str)> = body.op(error).and_then(|op| body.code.called(op));
    matches!(called, Some(("google.golang.org/grpc/status", "Error" | "Errorf")))
}

/// Visits the statements of a function, and not those of its closures.
fn each_statement<'f>(block: &'f Block, visit: &mut dyn FnMut(&'f Stmt)) {
    for statement in &block.statements {
        Node::Stmt(statement).walk(&mut |node| {
            let Node::Stmt(statement) = node else { return false };
            visit(statement);
            true
        });
    }
}

fn returns(block: &Block) -> Vec<&[Expr]> {
    let mut found: Vec<&[Expr]> = Vec::new();
    each_statement(block, &mut |statement| {
        if let StmtKind::Return(values) = &statement.kind {
            found.push(values);
        }
    });
    found
}

fn handlers<'f>(body: &Body<'f>, block: &'f Block) -> Vec<Handler<'f>> {
    let (file, mut found): (&GoFile, Vec<Handler<'f>>) = (body.file, Vec::new());
    each_statement(block, &mut |statement| {
        let StmtKind::If { arms, .. } = &statement.kind else { return };
        for arm in arms {
            if let Some((left, Operator::NotEqual, right)) = tree::sides(&arm.condition)
                && body.variable(left).is_some_and(|variable| body.code.is_error(variable))
                && file.text(&right.span) == "nil"
            {
                found.push(Handler { variable: file.text(&left.span), block: &arm.body });
            }
        }
    });
    found
}

/// What a failing function returns as its result number `index`.
fn zero_value(body: &Body<'_>, result: &Parameter, index: usize, handlers: &[Handler<'_>]) -> String {
    let file: &GoFile = body.file;
    let returned =
        handlers.iter().flat_map(|handler| returns(handler.block)).filter(|values| values.len() > 1);
    let mut theirs = returned.filter_map(|values| values.get(index));
    if let Some(zero) = theirs.find(|value| tree::is_zero(file, value) || file.text(&value.span) == "-1") {
        return file.text(&zero.span).to_owned();
    }
    let written: &str = file.text(&result.ty.span);
    match (&result.ty.kind, body.underlying(&result.ty)) {
        (ExprKind::ListType(..), _) if !written.starts_with("[]") => format!("{written}{{}}"),
        (ExprKind::Unary { .. } | ExprKind::ListType(..) | ExprKind::MapType { .. }, _) => "nil".to_owned(),
        (_, GoType::Basic(Basic::Bool)) => "false".to_owned(),
        (_, GoType::Basic(Basic::String)) => "\"\"".to_owned(),
        (_, GoType::Basic(Basic::Integer { .. } | Basic::Float { .. })) => "0".to_owned(),
        (_, GoType::Pointer(_) | GoType::Map(..) | GoType::Interface(_) | GoType::Function(_)) => {
            "nil".to_owned()
        }
        (_, GoType::Struct(_)) => format!("{written}{{}}"),
        _ if written == "time.Duration" => "0".to_owned(),
        _ if written == "time.Time" => "time.Time{}".to_owned(),
        _ => composite_returned(file, written).unwrap_or_else(|| format!("*new({written})")),
    }
}

/// A type of a package that is not at hand is taken for a struct if the file writes a literal of it.
fn composite_returned(file: &GoFile, written: &str) -> Option<String> {
    file.source.text.contains(&format!("{written}{{")).then(|| format!("{written}{{}}"))
}

/// Our message in the place of the one in `statement`. `None` if it has several, or one with other arguments.
fn messages(file: &GoFile, statement: &Stmt, step: &str) -> Option<Option<(Span, String)>> {
    let mut texts: Vec<&Span> = Vec::new();
    Node::Stmt(statement).walk(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Literal, span }) = node
            && file.text(span).starts_with(['"', '`'])
            && file.text(span) != "\"\""
        {
            texts.push(span);
        }
        true
    });
    let Some(span) = texts.pop() else { return Some(None) };
    let verbs: Vec<&str> = file.text(span).split('%').skip(1).filter_map(|rest| rest.get(..1)).collect();
    let message: String = match verbs[..] {
        _ if !texts.is_empty() || file.text(&statement.span).contains('\n') => return None,
        [] => format!("\"cannot {step}\""),
        [verb @ ("v" | "w" | "s")] => format!("\"cannot {step}: %{verb}\""),
        _ => return None,
    };
    Some(Some((span.clone(), message)))
}
