//! The syntax of CEL, and its constants. Nothing here knows names or types.

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, MapExpr, StructExpr};
use cel::parser::{Expression, Parser};

use super::fault_of_pattern;
use super::times::{is_duration, is_timestamp};

/// How deep cel-go lets an expression nest.
const DEPTH: u16 = 250;

/// Why `expression` fails on every value, as a clause such as "does not parse: …".
pub fn fault_of_cel(expression: &str) -> Option<String> {
    let tree: Expression = match parse(expression) {
        Ok(tree) => tree,
        Err(cause) => return Some(format!("does not parse: {cause}")),
    };
    let mut pending: Vec<&Expression> = vec![&tree];
    while let Some(Expression { expr, .. }) = pending.pop() {
        if let Expr::Call(call) = expr
            && let Some(fault) = fault_of_constant(call)
        {
            return Some(fault);
        }
        pending.extend(parts_of(expr));
    }
    None
}

fn fault_of_constant(call: &CallExpr) -> Option<String> {
    let Expr::Literal(LiteralValue::String(text)) = &call.args.last()?.expr else { return None };
    let text: &str = text.inner();
    match (call.func_name.as_str(), &call.target) {
        ("duration", None) if !is_duration(text) => {
            Some(format!("has {text:?}, which is no duration such as \"1h30m\""))
        }
        ("timestamp", None) if !is_timestamp(text) => {
            Some(format!("has {text:?}, which is no timestamp such as \"2006-01-02T15:04:05Z\""))
        }
        ("matches", _) => Some(format!("has a pattern that does not parse: {}", fault_of_pattern(text)?)),
        _ => None,
    }
}

fn parts_of(expr: &Expr) -> Vec<&Expression> {
    match expr {
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Expr::Comprehension(each) => vec![&each.iter_range, &each.loop_step],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Select(select) => vec![&select.operand],
        Expr::Map(MapExpr { entries }) | Expr::Struct(StructExpr { entries, .. }) => (entries.iter())
            .flat_map(|entry| match &entry.expr {
                EntryExpr::StructField(field) => vec![&field.value],
                EntryExpr::MapEntry(pair) => vec![&pair.key, &pair.value],
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Whether two expressions differ in their layout at most.
pub fn is_same_cel(one: &str, other: &str) -> bool {
    one == other || parse(one).is_ok_and(|tree| parse(other) == Ok(tree))
}

fn parse(expression: &str) -> Result<Expression, String> {
    let parser = Parser::new().max_recursion_depth(DEPTH);
    let parsed = parser.enable_optional_syntax(true).enable_ident_escape_syntax(true).parse(expression);
    parsed.map_err(|failure| {
        let first = failure.errors.first().map_or("", |error| error.msg.as_str());
        // What it expected is a list of every token.
        let cause = first.trim_start_matches("Syntax error: ").split(" expecting {").next();
        cause.unwrap_or_default().to_owned()
    })
}
