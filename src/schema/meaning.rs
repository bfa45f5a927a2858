//! Options by what they mean. `(a).b.c = 0x10`, `(a).b = {c: 16}` and `(.p.a) = {b {c: 16}}` all give
//! `[p.a]: {b: {c: 16}}`.

use super::lexer::{Token, tokens};
use super::model::ProtoFile;
use super::options::{Entries, Options, Setting, Value};
use crate::base::source::Span;

/// An absent import can make these look like the name of a nearer package.
const OUTERMOST_PACKAGES: [&str; 4] = ["google.", "buf.", "pb.enumvalue.", "validate."];

impl ProtoFile {
    /// All of `options` as one message, with the keys of each level in order.
    pub fn meaning(&self, options: &Options) -> Entries {
        let mut whole = Entries::default();
        // The parser also lists each of the features in braces by itself.
        let is_listed_again = |it: &&Setting| it.name.starts_with("features") && it.value.entries().is_some();
        for setting in options.0.iter().filter(|setting| !is_listed_again(setting)) {
            self.add(&mut whole, setting);
        }
        whole.sort();
        whole
    }

    /// Where the option at `path` is set. Of several that are, `value` picks one.
    pub fn span_of(&self, options: &Options, path: &[&str], value: Option<&Value>) -> Option<Span> {
        let sets_it = |setting: &&Setting| {
            let mut alone = Entries::default();
            self.add(&mut alone, setting);
            alone.sort();
            alone.at(path).into_iter().any(|found| value.is_none_or(|value| value == found))
        };
        let setting = options.0.iter().find(sets_it)?;
        let (start, text) = (setting.value_span.start, self.source.slice(&setting.value_span));
        let mut words = tokens(text).filter(|(token, _)| *token == Token::Word).map(|(_, span)| span);
        let in_braces = path.iter().skip(self.keys(setting).len());
        let key = in_braces.filter_map(|key| words.find(|word| text.get(word.clone()) == Some(key))).last();
        Some(key.map_or(setting.statement.clone(), |key| start + key.start..start + key.end))
    }

    fn add(&self, whole: &mut Entries, setting: &Setting) {
        let value = match &setting.value {
            Value::Unreadable => Value::Word(self.code(&setting.value_span)),
            value => value.plainly_spelled(),
        };
        whole.insert(&self.keys(setting), value);
    }

    /// The parts of a setting's name. An extension is `[its.full.name]`.
    fn keys(&self, setting: &Setting) -> Vec<String> {
        let first = self.option_names.partition_point(|name| name.span.start < setting.statement.start);
        let mut extensions = self.option_names[first..].iter();
        let mut keys: Vec<String> = Vec::new();
        for (index, part) in setting.name.split(['(', ')']).enumerate() {
            if index % 2 == 0 {
                keys.extend(part.split('.').filter(|word| !word.is_empty()).map(str::to_owned));
                continue;
            }
            let is_whole = OUTERMOST_PACKAGES.iter().any(|package| part.starts_with(package));
            let resolved = extensions.next().filter(|name| name.slot().is_some() || !is_whole);
            keys.push(format!("[{}]", resolved.map_or(part, |name| name.name.as_str())));
        }
        keys
    }

    /// The text of `span`, without its comments and with one blank between tokens.
    fn code(&self, span: &Span) -> String {
        let text = self.source.slice(span);
        let code = tokens(text).filter(|(token, _)| *token != Token::Comment);
        code.filter_map(|(_, token)| text.get(token)).collect::<Vec<_>>().join(" ")
    }
}

impl Entries {
    /// The values that `path` leads to.
    pub fn at(&self, path: &[&str]) -> Vec<&Value> {
        match path {
            [] => Vec::new(),
            [last] => self.all(last).collect(),
            [first, rest @ ..] => self.messages(first).flat_map(|inner| inner.at(rest)).collect(),
        }
    }

    fn insert(&mut self, path: &[String], value: Value) {
        let [key, rest @ ..] = path else { return };
        if rest.is_empty() {
            return self.0.push((key.clone(), value));
        }
        if let Some((_, Value::Aggregate(inner))) = self.0.iter_mut().rfind(|(known, _)| known == key) {
            return inner.insert(rest, value);
        }
        let mut inner = Self::default();
        inner.insert(rest, value);
        self.0.push((key.clone(), Value::Aggregate(inner)));
    }

    fn sort(&mut self) {
        self.0.sort_by(|(one, _), (other, _)| one.cmp(other));
        for (_, value) in &mut self.0 {
            if let Value::Aggregate(inner) = value {
                inner.sort();
            }
        }
    }
}

impl Value {
    fn plainly_spelled(&self) -> Self {
        match self {
            Self::Word(word) if word == "True" || word == "False" => Self::Word(word.to_lowercase()),
            Self::Number(written) => {
                let float = || Some(written.trim_end_matches(['f', 'F']).parse::<f64>().ok()?.to_string());
                let plain = self.integer().map(|whole| whole.to_string()).or_else(float);
                Self::Number(plain.unwrap_or_else(|| written.clone()))
            }
            Self::Aggregate(Entries(entries)) => {
                let entries = entries.iter().map(|(key, value)| (key.clone(), value.plainly_spelled()));
                Self::Aggregate(Entries(entries.collect()))
            }
            other => other.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::schema::{Schema, Value};

    #[test]
    fn every_spelling_of_an_option_means_the_same() {
        let declared = "package p; extend google.protobuf.FileOptions { A a = 1000; }";
        for spelled in [
            "option (a).b.d = true; option (a).b.c = 0x10;",
            "option (p.a).b = {c: 16.0, d: True};",
            "option (.p.a) = {b <c: 020>}; option (a).b.d = true;",
        ] {
            let schema = Schema::of(&[("a.proto", &format!("{declared} {spelled}"))]);
            let file = &schema.own_files()[0];
            let meaning = Value::Aggregate(file.meaning(&file.options));
            assert_eq!(meaning.to_string(), "{[p.a]: {b: {c: 16, d: true}}}", "{spelled}");
        }
    }
}
