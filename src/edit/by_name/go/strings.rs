//! The strings of a function that the message gets to, and of the package's values that it names.

use std::collections::HashSet;

use super::Search;
use super::body::Body;
use super::checkout::roots;
use crate::base::source::{Location, Span};
use crate::edit::by_name::spelling::{Form, forms_in};
use crate::edit::by_name::{NameUse, Way};
use crate::edit::go::Ancestry;
use crate::edit::reach::is_from_plugin;
use crate::golang::syntax::{Expr, ExprKind, GoFile};
use crate::golang::typed::UnitId;

pub struct Strings<'s, 'p> {
    search: &'s Search<'p>,
    all: Vec<Text>,
    /// Whether the function finds members by name, so that any bare name in it may be the target's.
    pub has_lookups: bool,
    /// The calls that give a library the message. A bare name in one may be the target's.
    pub beside_the_message: Vec<Span>,
    /// The strings whose meaning is known.
    pub resolved: Vec<Span>,
}

struct Text {
    /// Between the quotes.
    content: Location,
    /// The expression of the function that brings it in.
    used_at: Span,
    /// It is the value of a struct's field, so a bare name in it is data.
    is_field_value: bool,
}

impl<'s, 'p> Strings<'s, 'p> {
    pub fn new(search: &'s Search<'p>, body: &Body<'p>) -> Self {
        let mut all: Vec<Text> = Vec::new();
        collect(body, None, &mut HashSet::new(), &mut all);
        Self { search, all, has_lookups: false, beside_the_message: Vec::new(), resolved: Vec::new() }
    }

    pub fn include_a_template(&self) -> bool {
        self.all.iter().any(|text| text.content.source.slice(&text.content.span).contains("{{"))
    }

    pub fn that_spell_the_name(&self) -> Vec<NameUse> {
        let json_name: Option<String> = self.search.json_name();
        let mut found: Vec<NameUse> = Vec::new();
        for text in self.all.iter().filter(|text| !self.resolved.contains(&text.used_at)) {
            let Location { source, span } = &text.content;
            let is_beside = self.beside_the_message.iter().any(|call| call.contains(&text.used_at.start));
            for name in &self.search.spellings {
                let counts = |form: Form| match form {
                    Form::Path => !text.is_field_value && (self.has_lookups || is_beside),
                    Form::Key | Form::Query => Some(name) != json_name.as_ref(),
                    Form::TemplateField => true,
                };
                let words = forms_in(source.slice(span), name).into_iter().filter(|(_, form)| counts(*form));
                let at = |word: Span| source.at(span.start + word.start..span.start + word.end);
                found.extend(words.map(|(word, _)| NameUse { location: at(word), way: Way::Text }));
            }
        }
        found
    }
}

/// What stands between the quotes, if `expr` is a string.
pub fn content_of(file: &GoFile, expr: &Expr) -> Option<Span> {
    let is_string = matches!(expr.kind, ExprKind::Literal) && file.text(&expr.span).starts_with(['"', '`']);
    is_string.then(|| expr.span.start + 1..expr.span.end - 1)
}

/// `used_at` is where the function names the value that `body` declares.
fn collect<'p>(body: &Body<'p>, used_at: Option<&Span>, seen: &mut HashSet<UnitId>, all: &mut Vec<Text>) {
    let file: &GoFile = &body.unit.file().syntax;
    Ancestry::walk(&roots(body.unit), &mut |at| {
        let Some(expr) = at.expr(0) else { return };
        let (content, value) = (content_of(file, expr), body.package_value(expr));
        if (content.is_none() && value.is_none()) || body.is_for_people(at) {
            return;
        }
        let used_at: &Span = used_at.unwrap_or(&expr.span);
        let is_field_value: bool = at.element().is_some_and(|element| body.typing.element(element).is_some());
        all.extend(content.map(|span| Text {
            content: file.at(&span),
            used_at: used_at.clone(),
            is_field_value,
        }));
        if let Some(unit) = value.filter(|unit| !is_from_plugin(&unit.file().syntax.source))
            && seen.insert(unit.id())
        {
            collect(&Body::new(body.program, unit), Some(used_at), seen, all);
        }
    });
}
