//! Peers: the live fields that take the place of deprecated and REST-type ones.

use std::ptr;

use heck::ToSnakeCase;

use super::generator::Generator;
use super::notice;
use super::rest::{Replacement, is_rest};
use crate::base::names::folded;
use crate::golang::is_major_version;
use crate::schema::{Field, FreeNames, Message, ProtoFile};

/// Words that, added to a name, say how its value is carried: `pod_bytes`.
const CARRIER_WORDS: [&str; 8] =
    ["bytes", "duration", "encoded", "marshaled", "marshalled", "serialized", "string", "timestamp"];
/// Words that a peer's name may drop or move: `nodeInfo` and `nodeBytes`, `nodeMap` and `nodeBytesMap`.
const FILLER_WORDS: [&str; 6] = ["at", "info", "list", "map", "object", "time"];
/// Words that may mean the same value in another form, or another value.
const VAGUE_WORDS: [&str; 9] = ["binary", "blob", "data", "new", "pb", "proto", "raw", "str", "text"];

#[derive(Clone, Copy)]
pub enum Peer<'a> {
    /// The old field's comment names it, or its name is the old name and how that is carried.
    Declared(&'a Field),
    /// Only a likeness. It may be mentioned, and nothing is edited on its account.
    Guessed(&'a Field),
}

/// The peer of `old`, if there is evidence of one.
pub fn peer_of<'a>(file: &ProtoFile, message: &'a Message, old: &Field) -> Option<&'a Field> {
    match Peer::of(file, message, old)? {
        Peer::Declared(peer) => Some(peer),
        Peer::Guessed(_) => None,
    }
}

impl<'a> Peer<'a> {
    pub fn of(file: &ProtoFile, message: &'a Message, old: &Field) -> Option<Self> {
        if !needs_peer(old) {
            return None;
        }
        let declared = named_in_comment(file, message, old).or_else(|| named_after(file, message, old));
        let is_alike = |other: &&Field| can_carry(old, other) && loose_stem(other) == loose_stem(old);
        declared.map(Self::Declared).or_else(|| candidates(message, old).find(is_alike).map(Self::Guessed))
    }
}

fn needs_peer(field: &Field) -> bool {
    field.is_deprecated() || is_rest(&field.ty)
}

fn candidates<'a>(message: &'a Message, old: &Field) -> impl Iterator<Item = &'a Field> {
    message.live_fields().filter(|other| !ptr::eq(*other, old) && !is_rest(&other.ty))
}

fn named_in_comment<'a>(file: &ProtoFile, message: &'a Message, old: &Field) -> Option<&'a Field> {
    notice::successors(file, old)
        .iter()
        .find_map(|name| candidates(message, old).find(|other| folded(other.name()) == folded(name)))
}

/// A field stands for one other only, or retiring both would lose a value.
fn named_after<'a>(file: &ProtoFile, message: &'a Message, old: &Field) -> Option<&'a Field> {
    let namesakes = candidates(message, old).filter_map(|peer| Some((distance(old, peer)?, peer)));
    let (own_distance, peer) = namesakes.min_by_key(|(distance, _)| *distance)?;
    let mut rivals = message.fields.iter().filter(|rival| !ptr::eq(*rival, old) && needs_peer(rival));
    let is_taken = rivals.any(|rival| match named_in_comment(file, message, rival) {
        Some(named) => ptr::eq(named, peer),
        None => distance(rival, peer).is_some_and(|other| (other, rival.number) < (own_distance, old.number)),
    });
    (!is_taken).then_some(peer)
}

/// A REST type goes as its replacement or as bytes. Any other field may give way to any type.
fn can_carry(old: &Field, peer: &Field) -> bool {
    !is_rest(&old.ty) || Replacement::between(old, peer).is_some()
}

/// Whether the name of `peer` is that of `old` and a version, or how it is carried.
pub fn is_named_after(old: &Field, peer: &Field) -> bool {
    distance(old, peer).is_some()
}

/// How far apart the two names are, if that of `peer` is that of `old` and how it is carried.
fn distance(old: &Field, peer: &Field) -> Option<usize> {
    if !can_carry(old, peer) {
        return None;
    }
    let (old_words, peer_words) = (words(old.name()), words(peer.name()));
    let is_carrier = |word: &String| CARRIER_WORDS.contains(&word.as_str()) || is_major_version(word);
    let adds_carrier = peer_words.iter().any(|word| is_carrier(word) && !old_words.contains(word));
    let strict_stem = |words: &[String]| stem(words, &[&CARRIER_WORDS, &FILLER_WORDS]);
    let is_namesake = adds_carrier && strict_stem(&old_words) == strict_stem(&peer_words);
    // Of `object` and `bytes` nothing is left to compare.
    let has_substance = !strict_stem(&old_words).is_empty() || peer_words.starts_with(&old_words);
    (is_namesake && has_substance).then(|| strsim::levenshtein(&folded(old.name()), &folded(peer.name())))
}

fn loose_stem(field: &Field) -> String {
    stem(&words(field.name()), &[&CARRIER_WORDS, &FILLER_WORDS, &VAGUE_WORDS])
}

/// The words that are in none of the lists, each in the singular.
fn stem(words: &[String], left_out: &[&[&str]]) -> String {
    let is_kept = |word: &&String| !is_major_version(word) && !left_out.concat().contains(&word.as_str());
    words.iter().filter(is_kept).map(|word| word.trim_end_matches('s')).collect()
}

fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').map(str::to_owned).collect()
}

/// The name of a new peer for each REST-type field of `message` that has none.
pub fn planned_peers<'a>(
    file: &ProtoFile,
    message: &'a Message,
    generator: Generator,
    names: &mut FreeNames,
) -> Vec<(&'a Field, String)> {
    let mut planned: Vec<(&Field, String)> = Vec::new();
    let lacking = message.fields.iter().filter(|old| is_rest(&old.ty));
    let has_candidates = message.live_fields().any(|other| !is_rest(&other.ty));
    for old in lacking.filter(|old| !has_candidates || peer_of(file, message, old).is_none()) {
        let Some(replacement) = generator.replacement(&old.ty) else { continue };
        let wanted = peer_name(old, replacement);
        // Bounded, as a name that protoc refuses is no better with a version.
        let versions = (2..=u8::MAX).map(|version| format!("{wanted}_v{version}"));
        let mut choices = std::iter::once(wanted.clone()).chain(versions);
        planned.extend(choices.find_map(|name| names.take(&name)).map(|name| (old, name)));
    }
    planned
}

/// `startTime` becomes `start_timestamp`, and `pod` becomes `pod_bytes`.
fn peer_name(old: &Field, replacement: Replacement) -> String {
    let mut words: Vec<String> = words(old.name());
    let is_temporal = matches!(replacement, Replacement::Timestamp | Replacement::Duration);
    if is_temporal && words.last().is_some_and(|last| last == "time" || last == replacement.suffix()) {
        words.pop();
    }
    words.push(replacement.suffix().to_owned());
    words.join("_")
}
