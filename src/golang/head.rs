//! Reads a Go file only as far as its imports, to tell whether the rest is worth reading.

use std::fs::File;
use std::io::{self, Read};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use camino::Utf8Path;
use elsa::sync::FrozenMap;
use memchr::memmem::Finder;

use crate::base::limits;

/// Most files have their imports within this many bytes.
const FIRST_READ: usize = 2048;

/// Looks for the imports of some packages.
pub struct ImportFinder(AhoCorasick);

impl ImportFinder {
    pub fn new(packages: &[String]) -> anyhow::Result<Self> {
        let quoted = packages.iter().flat_map(|path| [format!("\"{path}\""), format!("`{path}`")]);
        Ok(Self(AhoCorasick::new(quoted)?))
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        self.0.is_match(text)
    }
}

/// The part of each Go file that holds its imports. It is kept, as opening every file is most of a run.
#[derive(Default)]
pub struct ImportSections(FrozenMap<String, Box<[u8]>>);

impl ImportSections {
    pub fn of(&self, path: &Utf8Path) -> io::Result<&[u8]> {
        match self.0.get(path.as_str()) {
            Some(section) => Ok(section),
            None => Ok(self.0.insert(path.to_string(), read_section(path)?)),
        }
    }
}

fn read_section(path: &Utf8Path) -> io::Result<Box<[u8]>> {
    let mut file = File::open(path)?;
    let mut head: Vec<u8> = Vec::with_capacity(FIRST_READ);
    loop {
        let wanted = head.len().max(FIRST_READ);
        let count = file.by_ref().take(wanted as u64).read_to_end(&mut head)?;
        let is_all = count < wanted || head.len() as u64 >= limits::SOURCE_BYTES;
        if is_all || first_declaration(&head).is_some() {
            return Ok(import_section(&head).into());
        }
    }
}

pub fn import_section(text: &[u8]) -> &[u8] {
    static IMPORT: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("import"));
    let head = &text[..first_declaration(text).unwrap_or(text.len())];
    &head[IMPORT.find(head).unwrap_or(head.len())..]
}

/// The quoted texts of an import section. One in a comment is at worst looked for in vain.
pub fn quoted_paths(section: &[u8]) -> impl Iterator<Item = &str> {
    let quoted = section
        .split(|byte| *byte == b'\n')
        .flat_map(|line| line.split(|byte| matches!(byte, b'"' | b'`')).skip(1).step_by(2));
    quoted.filter_map(|path| str::from_utf8(path).ok())
}

/// Imports come before all other declarations. One in a block comment is only an example.
fn first_declaration(head: &[u8]) -> Option<usize> {
    let (mut checked, mut is_in_comment): (usize, bool) = (0, false);
    for start in memchr::memchr_iter(b'\n', head).map(|end| end + 1) {
        if ["func ", "type ", "var ", "const "].iter().any(|word| head[start..].starts_with(word.as_bytes()))
        {
            is_in_comment = last_mark_opens_comment(&head[checked..start]).unwrap_or(is_in_comment);
            if !is_in_comment {
                return Some(start);
            }
            checked = start;
        }
    }
    None
}

/// `None` if the text has neither `/*` nor `*/`.
fn last_mark_opens_comment(text: &[u8]) -> Option<bool> {
    memchr::memrchr_iter(b'*', text).find_map(|star| {
        let (opens, closes) = (text[..star].ends_with(b"/"), text[star..].starts_with(b"*/"));
        (opens || closes).then_some(opens)
    })
}
