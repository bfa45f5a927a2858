//! Reads a Go file only as far as its imports, to tell whether the rest is worth reading.

use std::fs::File;
use std::io::{self, Read};

use aho_corasick::AhoCorasick;
use camino::Utf8Path;
use memchr::memmem;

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

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub fn is_in_file(&self, path: &Utf8Path) -> io::Result<bool> {
        let mut file = File::open(path)?;
        let mut buffer = [0; FIRST_READ];
        let count = file.read(&mut buffer)?;
        if is_past_imports(&buffer[..count]) {
            return Ok(self.0.is_match(&buffer[..count]));
        }
        let mut head: Vec<u8> = buffer[..count].to_vec();
        while !is_past_imports(&head) && (head.len() as u64) < limits::SOURCE_BYTES {
            let wanted = head.len().max(FIRST_READ);
            if file.by_ref().take(wanted as u64).read_to_end(&mut head)? < wanted {
                break;
            }
        }
        Ok(self.0.is_match(&head))
    }
}

/// Imports come before all other declarations. One in a block comment is only an example.
fn is_past_imports(head: &[u8]) -> bool {
    let mut lines = memchr::memchr_iter(b'\n', head).map(|end| head.split_at(end + 1));
    let declares = |(_, line): &(&[u8], &[u8])| {
        ["func ", "type ", "var ", "const "].iter().any(|word| line.starts_with(word.as_bytes()))
    };
    let last = |text: &[u8], mark: &str| memmem::rfind(text, mark.as_bytes());
    lines.rfind(declares).is_some_and(|(before, _)| last(before, "/*") <= last(before, "*/"))
}
