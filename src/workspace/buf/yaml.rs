//! Reads one of buf's YAML files, and says where a broken one is wrong.

use std::sync::Arc;

use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use serde_saphyr::{MessageFormatter, UserMessageFormatter};

use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Location, Source};
use crate::workspace::config::with_suggestion;

pub fn parse<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T, Problem> {
    serde_saphyr::from_str(&source.text).map_err(|error| {
        let message =
            UserMessageFormatter.format_message(error.original_error()).replace(char::is_control, " ");
        let (cause, help) = with_suggestion(&message, "correct it, as buf would refuse it too");
        let location = error.location().map_or_else(|| source.at(0..0), |place| locate(source, place));
        source.conflict().unwrap_or_else(|| invalid(location, &cause).help(help))
    })
}

/// For `deserialize_with`: a key with nothing under it, as is left when its lines are commented out.
pub fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

/// Where a `serde_saphyr::Spanned` value stands, given its `referenced`.
pub fn locate(source: &Arc<Source>, place: serde_saphyr::Location) -> Location {
    let offset = |bytes: Option<u64>| bytes.and_then(|bytes| usize::try_from(bytes).ok()).unwrap_or(0);
    let start = offset(place.span().byte_offset());
    let span = start..start.saturating_add(offset(place.span().byte_len()));
    source.at(if source.text.get(span.clone()).is_some() { span } else { 0..0 })
}

pub fn invalid(location: Location, cause: &str) -> Problem {
    Problem::new(format!("{} is not valid: {cause}", paths::shown(location.path()))).at(location)
}
