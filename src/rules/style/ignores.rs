//! `// buf:lint:ignore RULE`, above a declaration or above one that it is in.

use crate::base::source::Span;
use crate::schema::{Element, ProtoFile};

pub const MARKER: &str = "buf:lint:ignore";

/// One file's comments: the text that each covers, and what follows the marker.
pub struct Ignores<'a>(Vec<(Span, &'a str)>);

impl<'a> Ignores<'a> {
    pub fn of(file: &'a ProtoFile) -> Self {
        if !file.source.text.contains(MARKER) {
            return Self(Vec::new());
        }
        let comments = covered_spans(file).into_iter().flat_map(|(start, covered)| {
            let rules =
                file.leading_comment(start).filter_map(|line| line.strip_prefix(MARKER)?.strip_prefix(' '));
            rules.map(move |rule| (covered.clone(), rule))
        });
        Self(comments.collect())
    }

    /// `rule` is spelled as buf does. As there, any text may follow it, even the rest of a longer name.
    pub fn cover(&self, rule: &str, span: &Span) -> bool {
        !span.is_empty()
            && self.0.iter().any(|(covered, text)| covered.contains(&span.start) && text.starts_with(rule))
    }
}

/// Each statement that can carry such a comment, as its start and the text that the comment covers.
fn covered_spans(file: &ProtoFile) -> Vec<(usize, Span)> {
    // A oneof's fields belong to the message, so its comment does not reach them.
    let declared = file
        .all_declarations()
        .map(|it| if it.element == Element::Oneof { it.head() } else { it.statement.clone() });
    let settings = file.options.0.iter().chain(file.enums.iter().flat_map(|declared| &declared.options.0));
    let statements = settings
        .map(|setting| &setting.statement)
        .chain(file.imports.iter().map(|import| &import.statement))
        .chain(&file.package_statement);
    // buf gives all the `extend` blocks of one scope the comment of the first.
    let extends = file.extends.iter().map(|extend| {
        let first = file.extends.iter().find(|other| other.scope == extend.scope).unwrap_or(extend);
        (first.statement.start, extend.statement.clone())
    });
    declared.chain(statements.cloned()).map(|span| (span.start, span)).chain(extends).collect()
}
