//! The signs in a generated file that tell its plugin, version and options.

use memchr::memmem;
use prost::encoding::{WireType, encode_key};
use serde::Deserialize;

/// Text that an output, or its source without comments and blanks, has or lacks.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Clue {
    pub gives: String,
    /// `{package}` stands for the source's package.
    has: Vec<String>,
    lacks: Vec<String>,
    source_has: Vec<String>,
    source_lacks: Vec<String>,
    /// The word between these two is the option's value, unless it is the `usual` one. `{service}` stands
    /// for a service's name, and `{go-package}` for that of the Go package with the messages.
    between: Option<[String; 2]>,
    usual: String,
}

/// What clues are looked for in.
#[derive(Default)]
pub struct Sample<'a> {
    pub output: &'a str,
    pub source: &'a str,
    pub package: &'a str,
    pub service: &'a str,
    pub go_package: &'a str,
    /// The encoded file options of the output's descriptor.
    pub file_options: &'a [u8],
}

impl Sample<'_> {
    pub(super) fn has_option_from_plugin(&self, name: &str, number: u32) -> bool {
        let mut key: Vec<u8> = Vec::new();
        encode_key(number, WireType::Varint, &mut key);
        memmem::find(self.file_options, &key).is_some() && !self.source.contains(&format!(".{name})"))
    }
}

impl Clue {
    pub(super) fn option(&self, sample: &Sample<'_>) -> Option<String> {
        let Some(marks) = &self.between else { return self.holds(sample).then(|| self.gives.clone()) };
        let [before, after] = marks
            .clone()
            .map(|it| it.replace("{service}", sample.service).replace("{go-package}", sample.go_package));
        let rests = sample.output.split(&before).skip(1);
        let values = rests.filter_map(|rest| Some(rest.split_inclusive('\n').next()?.split_once(&after)?.0));
        // One service's name may be the end of another's.
        let value = values
            .filter(|value| value.chars().all(char::is_alphanumeric))
            .min_by_key(|value| value.len())?;
        (value != self.usual).then(|| [&self.gives, value].concat())
    }

    pub fn holds(&self, sample: &Sample<'_>) -> bool {
        let is_in = |text: &str, mark: &String| {
            memmem::find(text.as_bytes(), mark.replace("{package}", sample.package).as_bytes()).is_some()
        };
        self.source_has.iter().all(|mark| is_in(sample.source, mark))
            && !self.source_lacks.iter().any(|mark| is_in(sample.source, mark))
            && self.has.iter().all(|mark| is_in(sample.output, mark))
            && !self.lacks.iter().any(|mark| is_in(sample.output, mark))
    }
}
