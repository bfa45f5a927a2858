//! Sets of texts as automata, and the search for a text that lies in some of them and outside others.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{fault_of_pattern, in_rusts_syntax};
use super::scale::{Datum, Found};
use crate::base::limits;

/// Any bytes.
pub const ANYTHING: &str = "(?s-u:.)*";
pub static UTF8: LazyLock<Texts> = LazyLock::new(|| Texts::new("(?s:.)*".to_owned()));

/// The texts that a regular expression matches from end to end.
pub struct Texts {
    regex: String,
    /// `None` if Rust's engine refuses it, or it is too large.
    automaton: OnceLock<Option<Box<DFA>>>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Unit {
    Characters,
    Bytes,
}

/// What is wanted of a text.
pub struct Search<'a> {
    /// Each set, with whether the text lies in it.
    pub sets: Vec<(&'a Texts, bool)>,
    pub characters: RangeInclusive<i128>,
    pub bytes: RangeInclusive<i128>,
}

/// An automaton that is being run.
struct Reader<'a> {
    automaton: &'a DFA,
    cache: Cache,
}

/// A text on the way to the wanted one.
struct Step {
    states: Vec<LazyStateID>,
    characters: i128,
    bytes: i128,
    /// Where its last byte is in the trail.
    last: Option<usize>,
}

impl Texts {
    fn new(regex: String) -> Self {
        Self { regex, automaton: OnceLock::new() }
    }

    /// Those in which `pattern` matches somewhere.
    pub fn matching(pattern: &str) -> Option<Self> {
        let regex = || format!("{ANYTHING}(?:{}){ANYTHING}", in_rusts_syntax(pattern));
        fault_of_pattern(pattern).is_none().then(|| Self::new(regex()))
    }

    /// One of `parts`, between two regular expressions.
    pub fn around<'a>(before: &str, parts: impl IntoIterator<Item = &'a [u8]>, after: &str) -> Self {
        let literal = |part: &[u8]| part.iter().map(|byte| format!(r"\x{byte:02x}")).collect::<String>();
        let literals: Vec<String> = parts.into_iter().map(literal).collect();
        Self::new(format!("{before}(?-u:{}){after}", literals.join("|")))
    }

    /// `None` if that cannot be told.
    pub fn has(&self, text: &[u8]) -> Option<bool> {
        let mut reader = self.reader()?;
        let end = text.iter().try_fold(reader.start()?, |state, byte| reader.next(state, *byte))?;
        reader.accepts(end)
    }

    fn reader(&self) -> Option<Reader<'_>> {
        let build = || {
            // Clearing its cache would make the states at hand invalid.
            let config = DFA::config().match_kind(MatchKind::All).minimum_cache_clear_count(Some(0));
            DFA::builder()
                .configure(config.cache_capacity(limits::AUTOMATON_BYTES))
                .syntax(syntax::Config::new().utf8(false))
                .thompson(thompson::Config::new().utf8(false).nfa_size_limit(Some(limits::AUTOMATON_BYTES)))
                .build(&self.regex)
                .ok()
                .map(Box::new)
        };
        let automaton = self.automaton.get_or_init(build).as_deref()?;
        Some(Reader { automaton, cache: automaton.create_cache() })
    }
}

impl PartialEq for Texts {
    fn eq(&self, other: &Self) -> bool {
        self.regex == other.regex
    }
}

impl Unit {
    pub fn size_of(self, text: &[u8]) -> i128 {
        let is_counted = |byte: &&u8| self == Self::Bytes || !(0x80..0xc0).contains(*byte);
        text.iter().filter(is_counted).count() as i128
    }
}

impl Reader<'_> {
    fn start(&mut self) -> Option<LazyStateID> {
        self.automaton.start_state(&mut self.cache, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    fn next(&mut self, state: LazyStateID, byte: u8) -> Option<LazyStateID> {
        self.automaton.next_state(&mut self.cache, state, byte).ok()
    }

    fn accepts(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.automaton.next_eoi_state(&mut self.cache, state).ok()?.is_match())
    }
}

impl Search<'_> {
    pub fn narrow(&mut self, unit: Unit, sizes: &RangeInclusive<i128>) {
        let own = if unit == Unit::Bytes { &mut self.bytes } else { &mut self.characters };
        *own = *own.start().max(sizes.start())..=*own.end().min(sizes.end());
    }

    /// The shortest such text.
    pub fn run(&self) -> Found {
        let (characters, bytes) = (&self.characters, &self.bytes);
        // A character takes one to four bytes.
        let shortest = *bytes.start().max(characters.start());
        if characters.is_empty() || shortest > (characters.end() * 4).min(*bytes.end()) {
            return Found::Nothing;
        }
        (shortest <= limits::WITNESS_BYTES).then(|| self.breadth_first()).flatten().unwrap_or(Found::GaveUp)
    }

    fn breadth_first(&self) -> Option<Found> {
        let mut readers: Vec<Reader<'_>> =
            self.sets.iter().map(|(set, _)| set.reader()).collect::<Option<_>>()?;
        let letters = alphabet(&readers);
        let states = readers.iter_mut().map(Reader::start).collect::<Option<_>>()?;
        let mut pending = VecDeque::from([Step { states, characters: 0, bytes: 0, last: None }]);
        // Each byte that was tried, with where the one before it is.
        let mut trail: Vec<(u8, Option<usize>)> = Vec::new();
        // Of two texts that are long enough and lead to the same states, the shorter serves as well.
        let mut fewest_characters: FxHashMap<(Vec<LazyStateID>, i128, i128), i128> = FxHashMap::default();
        while let Some(step) = pending.pop_front() {
            if self.is_met_by(&step, &mut readers)? {
                let steps = std::iter::successors(step.last.map(|it| trail[it]), |(_, before)| {
                    before.map(|it| trail[it])
                });
                let backwards: Vec<u8> = steps.map(|(byte, _)| byte).collect();
                return Some(Found::Value(Datum::Text(backwards.into_iter().rev().collect())));
            }
            for &letter in &letters {
                let next = readers.iter_mut().zip(&step.states).map(|(it, state)| it.next(*state, letter));
                let states: Vec<LazyStateID> = next.collect::<Option<_>>()?;
                let (characters, bytes) =
                    (step.characters + Unit::Characters.size_of(&[letter]), step.bytes + 1);
                let is_lost =
                    self.sets.iter().zip(&states).any(|((_, is_in), state)| *is_in && state.is_dead());
                if is_lost || characters > *self.characters.end() || bytes > *self.bytes.end() {
                    continue;
                }
                let key = (
                    states.clone(),
                    characters.min(*self.characters.start()),
                    bytes.min(*self.bytes.start()),
                );
                let fewest = fewest_characters.entry(key).or_insert(i128::MAX);
                if characters < *fewest {
                    *fewest = characters;
                    pending.push_back(Step { states, characters, bytes, last: Some(trail.len()) });
                    trail.push((letter, step.last));
                }
            }
            if trail.len() > limits::WITNESS_STEPS {
                return None;
            }
        }
        Some(Found::Nothing)
    }

    fn is_met_by(&self, step: &Step, readers: &mut [Reader<'_>]) -> Option<bool> {
        let mut is_met = self.characters.contains(&step.characters) && self.bytes.contains(&step.bytes);
        for ((reader, state), (_, is_in)) in readers.iter_mut().zip(&step.states).zip(&self.sets) {
            is_met = is_met && reader.accepts(*state)? == *is_in;
        }
        Some(is_met)
    }
}

/// One byte of each kind that `readers` tell apart, the most readable first.
fn alphabet(readers: &[Reader<'_>]) -> Vec<u8> {
    let mut kinds: FxHashSet<(Vec<u8>, i128)> = FxHashSet::default();
    let is_new_kind = |byte: &u8| {
        let classes = readers.iter().map(|reader| reader.automaton.byte_classes().get(*byte));
        kinds.insert((classes.collect(), Unit::Characters.size_of(&[*byte])))
    };
    [b'a'..=b'z', b'0'..=b'9', b'A'..=b'Z', b'!'..=b'~', b' '..=b' ', 0..=u8::MAX]
        .into_iter()
        .flatten()
        .filter(is_new_kind)
        .collect()
}
