//! The strings of a function that the message gets to, and of the package's values that it names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Search;
use super::calls::is_for_people;
use crate::base::source::{Location, Span};
use crate::edit::by_name::spelling::{Form, forms_in};
use crate::edit::by_name::{NameUse, Reason};
use crate::edit::reach::is_from_plugin;
use crate::edit::subject;
use crate::golang::ir::{Body, OpId, OpKind, Root, Step};
use crate::golang::typed::{Unit, UnitId};

/// Finds the strings that have one of the target's names in them, or that are templates.
pub struct Texts<'s, 'p> {
    search: &'s Search<'s, 'p>,
    /// For a package's variable or constant: those in its value, and in the values that it names.
    behind_values: FxHashMap<UnitId, Vec<Text>>,
}

/// Those of one function.
pub struct Strings<'p> {
    body: &'p Body,
    /// Each with the operation that brings it in.
    all: Vec<(OpId, Text)>,
    /// Whether the function finds members by name, so that any bare name in it may be the target's.
    pub has_lookups: bool,
    /// The calls that give a library the message. A bare name in one may be the target's.
    pub beside_the_message: Vec<&'p Span>,
}

#[derive(Clone)]
struct Text {
    /// Between the quotes.
    content: Location,
    /// It is the value of a struct's field, so a bare name in it is data.
    is_field_value: bool,
}

const TEMPLATE_ACTION: &str = "{{";

impl<'s, 'p> Texts<'s, 'p> {
    pub fn new(search: &'s Search<'s, 'p>) -> Self {
        Self { search, behind_values: FxHashMap::default() }
    }

    pub fn in_function(&mut self, body: &'p Body) -> Strings<'p> {
        let mut all: Vec<(OpId, Text)> = Vec::new();
        for (id, _) in body.all_ops() {
            all.extend(self.text_at(body, id).map(|text| (id, text)));
            if let Some(value) = self.value_at(body, id) {
                all.extend(self.behind(value).iter().map(|text| (id, text.clone())));
            }
        }
        all.retain(|(op, _)| !is_for_people(body, *op));
        Strings { body, all, has_lookups: false, beside_the_message: Vec::new() }
    }

    fn behind(&mut self, value: Unit<'p>) -> &[Text] {
        if !self.behind_values.contains_key(&value.id()) {
            let (mut pending, mut seen, mut texts) = (vec![value], FxHashSet::default(), Vec::new());
            while let Some(unit) = pending.pop() {
                if !seen.insert(unit.id()) || is_from_plugin(&unit.file().syntax.source) {
                    continue;
                }
                let body: &Body = self.search.index.body(unit);
                for (id, _) in body.all_ops() {
                    texts.extend(self.text_at(body, id).filter(|_| !is_for_people(body, id)));
                    pending.extend(self.value_at(body, id));
                }
            }
            self.behind_values.insert(value.id(), texts);
        }
        &self.behind_values[&value.id()]
    }

    fn text_at(&self, body: &Body, op: OpId) -> Option<Text> {
        let content: Span = body.string_at(op)?;
        let mut wanted = self.search.spellings.iter().map(String::as_str).chain([TEMPLATE_ACTION]);
        let text = || Text { content: body.at(&content), is_field_value: self.is_field_value(body, op) };
        wanted.any(|name| body.text(&content).contains(name)).then(text)
    }

    /// The declaration of the package's variable or constant that `op` names.
    fn value_at(&self, body: &Body, op: OpId) -> Option<Unit<'p>> {
        let Root::Global(name) = &body[op].kind.place()?.root else { return None };
        let (file, spec) = self.search.index.program.value(name)?;
        Some(Unit::Values(file, spec))
    }

    /// In a literal of a struct that is at hand. A library's struct may say which fields to pick.
    fn is_field_value(&self, body: &Body, value: OpId) -> bool {
        body.users(value).iter().any(|user| match &body[*user].kind {
            OpKind::Store(place, _)
                if let (Root::Value(literal), Some(Step::Field(field, key))) =
                    (&place.root, place.steps.last()) =>
            {
                let name: &str = if field.is_in_message() { body.text(&key.name) } else { &field.name };
                matches!(body[*literal].kind, OpKind::Make(_))
                    && self.search.index.program.select(&body[*literal].ty, name).is_some()
            }
            _ => false,
        })
    }
}

impl Strings<'_> {
    /// For a string whose meaning is known.
    pub fn forget(&mut self, text: OpId) {
        self.all.retain(|(op, _)| *op != text);
    }

    pub fn include_a_template(&self) -> bool {
        self.all
            .iter()
            .any(|(_, Text { content, .. })| content.source.slice(&content.span).contains(TEMPLATE_ACTION))
    }

    pub fn that_spell_the_name(&self, search: &Search<'_, '_>) -> Vec<NameUse> {
        let mut found: Vec<NameUse> = Vec::new();
        for (op, Text { content: Location { source, span }, is_field_value }) in &self.all {
            // protojson goes on using this name, as `rename` keeps it.
            let json_name: Option<String> =
                subject::field_of(search.target).map(|(_, field)| field.json_name());
            let is_beside =
                self.beside_the_message.iter().any(|call| call.contains(&self.body[*op].span.start));
            for name in &search.spellings {
                let counts = |form: Form| match form {
                    Form::Path => !is_field_value && (self.has_lookups || is_beside),
                    Form::Key | Form::Query => Some(name) != json_name.as_ref(),
                    Form::TemplateField => true,
                };
                let words = forms_in(source.slice(span), name).into_iter().filter(|(_, form)| counts(*form));
                let at = |word: Span| source.at(span.start + word.start..span.start + word.end);
                found.extend(words.map(|(word, _)| NameUse { location: at(word), reason: Reason::Text }));
            }
        }
        found
    }
}
