//! The syntax of CEL. Nothing here knows names or types.

use cel::parser::{Expression, Parser};

/// How deep cel-go lets an expression nest.
const DEPTH: u16 = 250;

/// Why `expression` does not parse.
pub fn fault_of_cel(expression: &str) -> Option<String> {
    parse(expression).err()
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
