//! How names are spelled. Words are split where buf splits them, which is not quite where `heck` does.

const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];

#[derive(Clone, Copy)]
pub enum Spelling {
    Pascal,
    LowerSnake,
    UpperSnake,
}

impl Spelling {
    pub fn spell(self, name: &str) -> String {
        let parts = name.split(SEPARATORS).filter(|part| !part.is_empty());
        let mut spelled = String::with_capacity(name.len() + 4);
        for part in parts {
            match self {
                Self::Pascal => push_capitalised(&mut spelled, part),
                Self::LowerSnake | Self::UpperSnake => push_words(&mut spelled, part),
            }
        }
        match self {
            Self::Pascal => spelled,
            Self::LowerSnake => spelled.to_lowercase(),
            Self::UpperSnake => spelled.to_uppercase(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pascal => "PascalCase",
            Self::LowerSnake => "lower_snake_case",
            Self::UpperSnake => "UPPER_SNAKE_CASE",
        }
    }
}

fn push_capitalised(spelled: &mut String, part: &str) {
    let mut letters = part.chars();
    spelled.extend(letters.next().map(|first| first.to_ascii_uppercase()));
    spelled.push_str(letters.as_str());
}

/// A capital starts a word if a small letter stands before it or after it.
fn push_words(spelled: &mut String, part: &str) {
    if !spelled.is_empty() {
        spelled.push('_');
    }
    let mut previous: Option<char> = None;
    let mut letters = part.chars().peekable();
    while let Some(letter) = letters.next() {
        let starts_word = letter.is_uppercase()
            && previous.is_some_and(|previous| {
                previous.is_lowercase()
                    || letters.peek().is_some_and(|next| !next.is_uppercase() && !next.is_numeric())
            });
        if starts_word {
            spelled.push('_');
        }
        spelled.push(letter);
        previous = Some(letter);
    }
}
