//! gnostic's OpenAPI options, which the Buf registry publishes under other names than their Go module has.

use anyhow::Result;

use super::Found;
use crate::base::source::Source;
use crate::workspace::{GoImports, Lookup};

/// Each import, and the Go import path of its file.
const FILES: [(&str, &str); 2] = [
    ("gnostic/openapi/v3/annotations.proto", "github.com/google/gnostic/openapiv3/annotations.proto"),
    ("gnostic/openapi/v3/openapiv3.proto", "github.com/google/gnostic/openapiv3/OpenAPIv3.proto"),
];

pub fn find(import: &str, modules: &GoImports<'_>) -> Result<Option<Found>> {
    let Some((_, in_module)) = FILES.iter().find(|(name, _)| *name == import) else { return Ok(None) };
    let Lookup::Found(path) = modules.find(in_module)? else { return Ok(None) };
    let text = modules
        .files
        .source(&path)?
        .text
        .replace("package openapi.v3;", "package gnostic.openapi.v3;")
        .replace("\"openapiv3/OpenAPIv3.proto\"", "\"gnostic/openapi/v3/openapiv3.proto\"");
    Ok(Some(Found::Renamed(Source::new(path, text))))
}
