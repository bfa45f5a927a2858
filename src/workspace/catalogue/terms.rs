//! The terms that both kinds of entry use.

use serde::Deserialize;

/// How much of an imported file can reach a plugin's output.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "kebab-case")]
pub enum Reads {
    /// Its declarations and its Go package.
    #[default]
    Names,
    Comments,
    /// Any byte of the request, for all that we know.
    Everything,
}

/// What a `.proto` file must have for a plugin to write code for it.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    #[default]
    Files,
    Messages,
    Services,
    HttpRules,
}

/// What a file in another language than Go says of its schema.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Shows {
    #[default]
    Unknown,
    /// Every message, field and enum value of its source.
    Messages,
    /// Every RPC of its source, and no field.
    Services,
    /// The RPCs of any number of sources, and the types that these reach, as an OpenAPI document does.
    Api,
}

/// The name, without its host, and the version of a plugin of the Buf registry.
pub fn split_remote(reference: &str) -> (&str, Option<&str>) {
    let (name, version) = reference.split_once(':').map_or((reference, None), |(name, it)| (name, Some(it)));
    // The registry's first plugins had a revision after the version, as in `v1.28.1-1`.
    let version =
        version.and_then(|it| if name.contains("/plugins/") { it.split('-').next() } else { Some(it) });
    (name.split_once('/').map_or(name, |(_, rest)| rest), version)
}
