//! The shape of a copy, with a gap for the value, so that it can be written again for another field.

use std::sync::Arc;

use super::types;
use crate::edit::go::{Body, Draft};
use crate::edit::peers::Container;
use crate::golang::typed::{GoType, Program, TypeName};

/// An expression such as `time.Unix($, 0)`, with its names resolved.
#[derive(Clone, Default)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(String),
    /// The gap.
    Value,
    /// A function, a type or a value of some package.
    Name(TypeName),
    /// The receiver or the parameter of this type.
    Parameter(TypeName),
}

/// What a form converts: a Go type, and one value of a field or all of them.
#[derive(Clone, PartialEq)]
pub struct Level {
    pub go: String,
    pub container: Container,
}

/// How one direction converts a value.
#[derive(Clone)]
pub struct Form {
    pub level: Level,
    pub value: Template,
    /// The condition under which the value is converted at all.
    pub guard: Option<Template>,
    /// The package whose code it was taken from, which imports all that it names.
    pub home: Arc<str>,
    /// It does no more than cast.
    pub is_cast: bool,
    /// It gives an error too.
    pub is_fallible: bool,
    /// The target is a pointer to what it gives.
    pub is_addressed: bool,
    /// It is known not to panic on nil.
    pub takes_nil: bool,
}

impl Level {
    pub fn of(program: &Program<'_>, ty: &GoType, container: Container) -> Option<Self> {
        Some(Self { go: types::identity(program, ty)?, container })
    }
}

impl Form {
    pub fn new(level: Level, value: Template, home: &Arc<str>) -> Self {
        let home: Arc<str> = Arc::clone(home);
        let (is_cast, is_fallible, is_addressed, takes_nil) = (false, false, false, false);
        Self { level, value, guard: None, home, is_cast, is_fallible, is_addressed, takes_nil }
    }

    /// Whether the two make the same of a value.
    pub fn is_like(&self, other: &Self) -> bool {
        self.level == other.level && self.value.spelling() == other.value.spelling()
    }

    /// Whether it calls a function of the package that it was taken from.
    pub fn calls_own_function(&self) -> bool {
        !self.is_cast
            && self
                .value
                .0
                .iter()
                .any(|piece| matches!(piece, Piece::Name(name) if name.package == self.home))
    }

    /// Whether the function of `body` can write it.
    pub fn is_at_hand(&self, body: &Body<'_>) -> bool {
        self.pieces().all(|piece| match piece {
            Piece::Text(_) | Piece::Value => true,
            Piece::Name(name) if name.package == body.home.package => {
                body.locals.called(&name.name).next().is_none()
            }
            // An import that the package lacks could make a cycle. The standard library cannot.
            Piece::Name(name) => {
                let is_imported = self.home == body.home.package
                    || body.file.imports.iter().any(|import| *import.path == *name.package)
                    || !name.package.contains('.');
                is_imported && name.name.starts_with(char::is_uppercase)
            }
            Piece::Parameter(ty) => self.home == body.home.package && parameter_of(body, ty).is_some(),
        })
    }

    /// Whether it can stand in a function that has only the value, and gives no error.
    pub fn needs_only_value(&self) -> bool {
        !self.is_fallible && !self.pieces().any(|piece| matches!(piece, Piece::Parameter(_)))
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.value.0.iter().chain(self.guard.iter().flat_map(|guard| &guard.0))
    }
}

impl Template {
    /// `$` is the gap, and `time.` starts a name of that package.
    pub fn parse(text: &str) -> Self {
        let mut pieces: Vec<Piece> = Vec::new();
        for (index, mut part) in text.split("time.").enumerate() {
            if index > 0 {
                let name: &str = part.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or(part);
                pieces.push(Piece::Name(TypeName::new("time", name)));
                part = &part[name.len()..];
            }
            for (index, text) in part.split('$').enumerate() {
                pieces.extend((index > 0).then_some(Piece::Value));
                pieces.push(Piece::Text(text.to_owned()));
            }
        }
        Self(pieces)
    }

    /// `callee(argument)`
    pub fn call(callee: Vec<Piece>, argument: &str) -> Self {
        Self([callee, Self::parse(&format!("({argument})")).0].concat())
    }

    /// Whether it ends in a function of the value, or starts with a method of it.
    pub fn is_one_call(&self) -> bool {
        let spelling: String = self.spelling();
        spelling.ends_with("$)") || spelling.starts_with("$.")
    }

    /// Its text without blanks, and with the import path of each name.
    pub fn spelling(&self) -> String {
        let spelled = |piece: &Piece| match piece {
            Piece::Text(text) => text.split_whitespace().collect(),
            Piece::Value => "$".to_owned(),
            Piece::Name(name) => name.to_string(),
            Piece::Parameter(ty) => format!("({ty})"),
        };
        self.0.iter().map(spelled).collect()
    }

    /// The code, with `value` in the gap.
    pub fn around(&self, draft: &mut Draft<'_, '_>, value: &str) -> Option<String> {
        let mut code = String::new();
        for piece in &self.0 {
            match piece {
                // A selector looks through a pointer by itself, and `&*p` is `p`.
                Piece::Text(text)
                    if text.starts_with('.') && value.starts_with('*') && code.ends_with(value) =>
                {
                    code.remove(code.len() - value.len());
                    code += text;
                }
                Piece::Value if code.ends_with('&') && value.starts_with('*') => {
                    code.pop();
                    code += &value[1..];
                }
                Piece::Text(text) => code += text,
                Piece::Value => code += value,
                Piece::Name(name) => code += &types::written_name(draft, name)?,
                Piece::Parameter(ty) => code += parameter_of(draft.body, ty)?,
            }
        }
        Some(code)
    }
}

/// The name of the one receiver or parameter that has the type `ty`, if no other variable can hide it.
fn parameter_of<'f>(body: &Body<'f>, ty: &TypeName) -> Option<&'f str> {
    let function = body.function?;
    let names = function.receiver.iter().chain(&function.signature.parameters).flat_map(|group| &group.names);
    let fitting: Vec<&str> = names
        .filter(|name| body.typing.type_at(name).name() == Some(ty))
        .map(|name| body.text(name))
        .collect();
    match fitting[..] {
        [name] if name != "_" && body.locals.called(name).count() == 1 => Some(name),
        _ => None,
    }
}
