//! All that is demanded of one field, oneof or message.

use super::constraint::{Constraint, Test};
use super::scale::{Datum, Found, Scale};
use super::texts::{Search, UTF8};
use crate::schema::model::{Enum, Field, Message, Oneof, ProtoFile};
use crate::schema::options::{Entries, Value};

pub const PROTOVALIDATE_FIELD: &str = "[buf.validate.field]";
pub const PROTOVALIDATE_MESSAGE: &str = "[buf.validate.message]";

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Validator {
    Protovalidate,
    ProtocGenValidate,
}

#[derive(Default, PartialEq)]
pub struct Rules {
    /// Whose rules a field has.
    pub(super) validators: Vec<Validator>,
    /// `None` if there are no rules for one type, such as those under `int32`.
    pub scale: Option<Scale>,
    /// Whether a text may be other than UTF-8.
    is_binary: bool,
    /// Whether not being set differs from being zero.
    pub has_presence: bool,
    pub is_required: bool,
    /// Zero passes, whatever the constraints say.
    pub skips_zero: bool,
    /// The rules of the message that the field holds are not applied.
    pub skips_contents: bool,
    pub constraints: Vec<Constraint>,
    /// The rules for `items`, `keys` and `values`.
    pub parts: Vec<(String, Rules)>,
}

impl Rules {
    pub fn of_field(file: &ProtoFile, owner: Option<&Message>, field: &Field, has_presence: bool) -> Self {
        let mut rules = Self { has_presence, ..Self::default() };
        if owner.is_some_and(|message| is_disabled(&file.meaning(&message.options))) {
            return Self { skips_contents: true, ..rules };
        }
        let meaning = file.meaning(&field.options);
        for (validator, option) in [
            (Validator::Protovalidate, PROTOVALIDATE_FIELD),
            (Validator::ProtocGenValidate, "[validate.rules]"),
        ] {
            for stated in meaning.all(option) {
                rules.validators.push(validator);
                rules.add(stated);
            }
        }
        // Of the fields that a message must choose among, the others are zero.
        let is_chosen = |it: &Constraint| matches!(&it.test, Test::Choice { fields, .. } if fields.iter().any(|name| name == field.name()));
        rules.skips_zero |= !has_presence
            && owner.is_some_and(|message| Self::of_message(file, message).constraints.iter().any(is_chosen));
        rules
    }

    pub fn of_message(file: &ProtoFile, message: &Message) -> Self {
        let (meaning, mut rules) = (file.meaning(&message.options), Self::nothing());
        if !is_disabled(&meaning) {
            meaning.all(PROTOVALIDATE_MESSAGE).for_each(|it| rules.add(it));
        }
        rules
    }

    pub fn of_oneof(file: &ProtoFile, message: &Message, oneof: &Oneof) -> Self {
        let mut rules = Self::nothing();
        if !is_disabled(&file.meaning(&message.options)) {
            let meaning = file.meaning(&oneof.options);
            rules.is_required = meaning.get("[validate.required]").and_then(Value::truth) == Some(true);
            meaning.all("[buf.validate.oneof]").for_each(|it| rules.add(it));
        }
        rules
    }

    /// Those that stand under one key, such as `int32`.
    pub fn of_kind(kind: &str, typed: &Entries) -> Self {
        let mut rules = Self::nothing();
        rules.add_entry(kind, &Value::Aggregate(typed.clone()));
        rules
    }

    pub fn nothing() -> Self {
        Self { has_presence: true, ..Self::default() }
    }

    /// Spells out `defined_only` as the numbers of `declared`, which is the type of the field or of its elements.
    pub fn define(&mut self, declared: &Enum) {
        for constraint in &mut self.constraints {
            if matches!(&constraint.test, Test::Flag(flag) if flag == "defined_only") {
                constraint.test =
                    Test::Among(declared.values.iter().map(|value| value.number.into()).collect());
            }
        }
        for (_, part) in &mut self.parts {
            part.define(declared);
        }
    }

    fn add(&mut self, rules: &Value) {
        let Some(entries) = rules.entries() else {
            return self.constraints.push(Constraint::new("rules", rules, None));
        };
        let is_ignored = entries.get("ignore").is_some_and(|it| it.to_string() == "IGNORE_ALWAYS")
            || entries.integer("ignore") == Some(3)
            || entries.is_true("skipped");
        if is_ignored {
            self.skips_contents = true;
        } else {
            entries.0.iter().for_each(|(key, value)| self.add_entry(key, value));
        }
    }

    fn add_entry(&mut self, key: &str, value: &Value) {
        let cel = |text: Option<&Value>| Some(Test::Cel(text?.plain()?.to_owned()));
        let test = match (key, value.entries()) {
            _ if self.set(key, value) => return,
            ("cel_expression", _) => cel(Some(value)),
            ("cel", Some(rule)) => {
                let expression = rule.get("expression");
                return self.constraints.push(Constraint::new(
                    key,
                    expression.unwrap_or(value),
                    cel(expression),
                ));
            }
            ("oneof", Some(rule)) => {
                let fields = rule.all("fields").filter_map(Value::plain).map(str::to_owned).collect();
                Some(Test::Choice { fields, is_required: rule.is_true("required") })
            }
            ("message", Some(rules)) => return rules.0.iter().for_each(|(key, it)| self.add_entry(key, it)),
            (kind, Some(rules)) if let Some(scale) = Scale::of(kind) => {
                return self.add_typed(kind, scale, rules);
            }
            _ => None,
        };
        self.constraints.push(Constraint::new(key, value, test));
    }

    fn add_typed(&mut self, kind: &str, scale: Scale, rules: &Entries) {
        (self.scale, self.is_binary) = (Some(scale), kind == "bytes");
        let mut others = Entries::default();
        for (key, value) in &rules.0 {
            match key.as_str() {
                "example" | "strict" => {}
                "items" | "keys" | "values" => {
                    let mut part = Self { validators: self.validators.clone(), ..Self::default() };
                    part.add(value);
                    self.parts.push((key.clone(), part));
                }
                _ if self.set(key, value) => {}
                _ => others.0.push((key.clone(), value.clone())),
            }
        }
        self.constraints.extend(Constraint::all_in(kind, scale, &others));
        if rules.get("well_known_regex").is_some()
            && rules.get("strict").and_then(Value::truth) != Some(false)
        {
            let test = Test::Flag("strict".to_owned());
            self.constraints.push(Constraint::new("strict", &Value::Word("true".to_owned()), Some(test)));
        }
    }

    /// Returns whether the entry says when the constraints apply. Earlier releases' names count too.
    fn set(&mut self, key: &str, value: &Value) -> bool {
        match (key, value.truth()) {
            ("required", Some(is_on)) => self.is_required |= is_on,
            ("ignore_empty", Some(is_on)) => self.skips_zero |= is_on,
            ("skip" | "skipped" | "disabled", Some(is_on)) => self.skips_contents |= is_on,
            ("ignore", _) => match value.to_string().trim_start_matches("IGNORE_") {
                "UNSPECIFIED" | "0" => {}
                "IF_ZERO_VALUE" | "IF_UNPOPULATED" | "EMPTY" | "1" => self.skips_zero |= !self.has_presence,
                "IF_DEFAULT_VALUE" | "DEFAULT" | "2" => self.skips_zero = true,
                _ => return false,
            },
            _ => return false,
        }
        true
    }

    /// `None` if that cannot be told here.
    pub fn accepts(&self, datum: &Datum) -> Option<bool> {
        let is_zero = [Scale::Text.zero(), Scale::Count.zero()].contains(datum);
        if is_zero && self.is_required && !self.has_presence {
            return Some(false);
        }
        if is_zero && self.skips_zero {
            return Some(true);
        }
        let answers: Vec<Option<bool>> = self.constraints.iter().map(|it| it.test.accepts(datum)).collect();
        if answers.contains(&Some(false)) {
            Some(false)
        } else {
            answers.into_iter().try_fold(true, |_, it| it)
        }
    }

    /// A value other than zero that no constraint is known to refuse, and that `other` does.
    pub fn find(&self, scale: Scale, other: Option<&Test>) -> Found {
        if scale == Scale::Text { self.find_text(other) } else { self.find_number(scale, other) }
    }

    /// Between two neighbouring landmarks, all numbers fare alike.
    fn find_number(&self, scale: Scale, other: Option<&Test>) -> Found {
        let ends = [Test::Within(0..=0), Test::Within(scale.range())];
        let tests = self.constraints.iter().map(|it| &it.test).chain(other).chain(&ends);
        let numbers = tests.flat_map(Test::landmarks).filter(|it| *it != 0 && scale.range().contains(it));
        for datum in numbers.map(Datum::Number).filter(|it| self.accepts(it) != Some(false)) {
            match other.map_or(Some(false), |other| other.accepts(&datum)) {
                Some(true) => {}
                Some(false) => return Found::Value(datum),
                None => return Found::GaveUp,
            }
        }
        Found::Nothing
    }

    fn find_text(&self, other: Option<&Test>) -> Found {
        let most = *Scale::Count.range().end();
        let own = || {
            let mut search = Search { sets: Vec::new(), characters: 0..=most, bytes: 1..=most };
            search.sets.extend((!self.is_binary).then_some((&*UTF8, true)));
            for Constraint { test, .. } in &self.constraints {
                match test {
                    Test::Size(unit, sizes) => search.narrow(*unit, sizes),
                    Test::OneOf(texts) => search.sets.push((texts, true)),
                    Test::NoneOf(texts) => search.sets.push((texts, false)),
                    _ => {}
                }
            }
            search
        };
        let with_size = |unit, sizes| {
            let mut search = own();
            search.narrow(unit, &sizes);
            search.run()
        };
        let with_set = |set| Search { sets: [own().sets, vec![set]].concat(), ..own() }.run();
        match other {
            None => own().run(),
            Some(Test::OneOf(texts)) => with_set((texts, false)),
            Some(Test::NoneOf(texts)) => with_set((texts, true)),
            Some(Test::Size(unit, sizes)) => match with_size(*unit, 0..=sizes.start() - 1) {
                Found::Nothing => with_size(*unit, sizes.end() + 1..=most),
                found => found,
            },
            Some(_) => Found::GaveUp,
        }
    }
}

fn is_disabled(options: &Entries) -> bool {
    let paths: [&[&str]; 3] =
        [&["[validate.disabled]"], &["[validate.ignored]"], &[PROTOVALIDATE_MESSAGE, "disabled"]];
    paths.iter().flat_map(|path| options.at(path)).any(|value| value.truth() == Some(true))
}
