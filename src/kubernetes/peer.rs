//! Peers: the live fields that take the place of deprecated and REST-type ones.

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::rest::{Replacement, is_rest};
use crate::base::names::folded;
use crate::schema::{Field, Message, ProtoFile};

/// Words that tell how a value is carried, not which value it is.
const CARRIER_WORDS: [&str; 22] = [
    "at",
    "binary",
    "blob",
    "bytes",
    "data",
    "duration",
    "encoded",
    "info",
    "list",
    "map",
    "marshaled",
    "new",
    "object",
    "pb",
    "proto",
    "raw",
    "serialized",
    "str",
    "string",
    "text",
    "time",
    "timestamp",
];

/// The peer that the comment of `old` names, else the nearest one by name.
pub fn peer_of<'a>(file: &ProtoFile, message: &'a Message, old: &Field) -> Option<&'a Field> {
    if !needs_peer(old) {
        return None;
    }
    peer_in_comment(file, message, old).or_else(|| {
        let nearest = candidates(message, old).filter_map(|peer| Some((distance(old, peer)?, peer)));
        let (own_distance, peer) = nearest.min_by_key(|(distance, _)| *distance)?;
        // A field stands for one other only, or retiring both would lose a value.
        let is_taken = message.fields.iter().filter(|rival| rival.number != old.number).any(|rival| {
            let is_nearer = distance(rival, peer)
                .is_some_and(|distance| (distance, rival.number) < (own_distance, old.number));
            match peer_in_comment(file, message, rival) {
                Some(named) => named.number == peer.number,
                None => is_nearer && needs_peer(rival) && can_replace(rival, peer),
            }
        });
        (!is_taken).then_some(peer)
    })
}

/// The candidate that a deprecation notice names first.
fn peer_in_comment<'a>(file: &ProtoFile, message: &'a Message, old: &Field) -> Option<&'a Field> {
    if !old.is_deprecated() {
        return None;
    }
    let comment = file.comments_of(&old.statement).collect::<Vec<_>>().join(" ");
    let words: Vec<String> =
        comment.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(folded).collect();
    // What comes before the notice describes the field, and may mention any other.
    let notice = words.iter().rposition(|word| word == "deprecated").unwrap_or(0);
    let named = |word: &String| candidates(message, old).find(|peer| folded(peer.name()) == *word);
    let after_use = words[notice..].windows(2).filter(|pair| pair[0] == "use").map(|pair| &pair[1]);
    after_use.chain(&words[notice..]).find_map(named)
}

/// `startTime` becomes `startTimestamp`, and `pod` becomes `podBytes`. `planned` are taken as well.
pub fn peer_name(
    file: &ProtoFile,
    message: &Message,
    old: &Field,
    replacement: Replacement,
    planned: &[String],
) -> String {
    let mut words = words(old.name());
    let is_temporal = matches!(replacement, Replacement::Timestamp | Replacement::Duration);
    if is_temporal && words.last().is_some_and(|last| last == "time" || last == replacement.suffix()) {
        words.pop();
    }
    words.push(replacement.suffix().to_owned());
    let mut name = words.join("_");
    for version in 2usize.. {
        if !message.has_name_like(&name) && planned.iter().all(|other| folded(other) != folded(&name)) {
            break;
        }
        name = format!("{}_v{version}", words.join("_"));
    }
    in_convention(file, &name)
}

/// `name` as this file writes the names of its fields.
pub fn in_convention(file: &ProtoFile, name: &str) -> String {
    if prefers_camel_case(file) { name.to_lower_camel_case() } else { name.to_snake_case() }
}

/// Where the fields give no majority, protobuf's style guide decides for snake case.
fn prefers_camel_case(file: &ProtoFile) -> bool {
    let count =
        |is_mark: fn(char) -> bool| file.fields().filter(|(_, field)| field.name().contains(is_mark)).count();
    count(|letter| letter.is_ascii_uppercase()) > count(|letter| letter == '_')
}

fn needs_peer(field: &Field) -> bool {
    field.is_deprecated() || is_rest(&field.ty)
}

fn candidates<'a>(message: &'a Message, old: &Field) -> impl Iterator<Item = &'a Field> {
    message.live_fields().filter(|peer| can_replace(old, peer))
}

/// A REST type has one replacement. Any other field may give way to a field of any type.
fn can_replace(old: &Field, peer: &Field) -> bool {
    Replacement::of(&old.ty)
        .is_none_or(|replacement| old.shaped(replacement.type_name()) == peer.shaped(peer.ty.name.as_str()))
}

/// How far apart two names are, if they can be about the same value.
fn distance(old: &Field, peer: &Field) -> Option<usize> {
    let stem = |field: &Field| -> String {
        let is_version =
            |word: &str| word.strip_prefix('v').is_some_and(|digits| digits.parse::<u8>().is_ok());
        let stem = words(field.name())
            .into_iter()
            .filter(|word| !CARRIER_WORDS.contains(&word.as_str()) && !is_version(word));
        stem.map(|word| word.trim_end_matches('s').to_owned()).collect()
    };
    (stem(old) == stem(peer)).then(|| strsim::levenshtein(&folded(old.name()), &folded(peer.name())))
}

fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').map(str::to_owned).collect()
}
