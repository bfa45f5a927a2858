//! Finds a whole word in one file, at a cost that does not grow with the number of words that are asked for.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use rustc_hash::FxBuildHasher;

use crate::base::source::Source;

/// Sorting the words of a file costs about as much as this many scans for one.
const SCANS_PER_SORT: usize = 200;

pub(super) struct FileWords {
    pub source: Arc<Source>,
    scans: AtomicUsize,
    /// The hash and the start of each word, sorted. Few files are asked often enough to need them.
    sorted: OnceLock<Vec<(u32, usize)>>,
}

impl FileWords {
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, scans: AtomicUsize::new(0), sorted: OnceLock::new() }
    }

    /// The hashes of its exported names, sorted.
    pub fn exported_names(&self) -> Vec<u32> {
        let names = words(self.source.text.as_bytes())
            .filter(|word| word.first().is_some_and(u8::is_ascii_uppercase));
        let mut hashes: Vec<u32> = names.map(hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.shrink_to_fit();
        hashes
    }

    /// Where `word` starts, in the order of the text.
    pub fn find(&self, word: &[u8]) -> Vec<usize> {
        let text: &[u8] = self.source.text.as_bytes();
        let is_at = |start: &usize| {
            !text[..*start].last().is_some_and(is_in_name) && words(&text[*start..]).next() == Some(word)
        };
        if self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_PER_SORT {
            return memmem::find_iter(text, word).filter(is_at).collect();
        }
        let (sorted, wanted): (&[(u32, usize)], u32) =
            (self.sorted.get_or_init(|| sorted_words(text)), hash(word));
        let from_first = sorted[sorted.partition_point(|(hash, _)| *hash < wanted)..].iter();
        from_first.take_while(|(hash, _)| *hash == wanted).map(|(_, start)| *start).filter(is_at).collect()
    }
}

fn sorted_words(text: &[u8]) -> Vec<(u32, usize)> {
    let (mut sorted, mut start): (Vec<(u32, usize)>, usize) = (Vec::new(), 0);
    for word in words(text) {
        if !word.is_empty() {
            sorted.push((hash(word), start));
        }
        start += word.len() + 1;
    }
    sorted.sort_unstable();
    sorted
}

/// With an empty one between each two other characters.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_in_name(byte))
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

pub(super) fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_found_however_often_a_file_is_asked() {
        let file =
            FileWords::new(Source::new("/a.go", "size, sizes := (a.size), größe_size + size".to_owned()));
        for _ in 0..2 * SCANS_PER_SORT {
            assert_eq!(file.find(b"size"), [0, 18, 40]);
        }
    }
}
