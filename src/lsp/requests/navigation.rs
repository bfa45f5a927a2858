//! From a name to its declaration, its description and its uses.

use anyhow::Result;
use gen_lsp_types::{
    self as lsp, Contents, Definition, DefinitionResponse, DocumentHighlight, DocumentHighlightKind, Hover,
    ImplementationResponse, MarkupContent, MarkupKind, TextDocumentPositionParams,
};

use super::target::{self, with_declaration};
use crate::base::source::Location;
use crate::edit::uses::{Kind, Use};
use crate::engine::assist::copies;
use crate::lsp::progress::{self, Work};
use crate::lsp::snapshot::Snapshot;
use crate::schema::{Declaration, Element, Mention, Schema};

pub fn definition(snapshot: &Snapshot, params: lsp::DefinitionParams) -> Result<Option<DefinitionResponse>> {
    let place: &TextDocumentPositionParams = &params.text_document_position_params;
    let found: Option<Location> = match with_declaration(snapshot, place, |it, _| Ok(Some(it.at_name())))? {
        None => imported_file(snapshot, place)?,
        declared => declared,
    };
    let Some(found) = found else { return Ok(None) };
    Ok(Some(DefinitionResponse::Definition(Definition::Location(link_to(snapshot, &found)?))))
}

fn imported_file(snapshot: &Snapshot, place: &TextDocumentPositionParams) -> Result<Option<Location>> {
    let (Some(file), Some((_, offset))) =
        (target::parsed(snapshot, &place.text_document.uri)?, snapshot.place(place)?)
    else {
        return Ok(None);
    };
    let schema: Schema = snapshot.state.schema_with_outside(file.path());
    let import = schema.own_files().iter().find_map(|file| file.import_at(offset));
    Ok(import.and_then(|import| schema.file_of(import)).map(|imported| imported.at(&(0..0))))
}

fn link_to(snapshot: &Snapshot, place: &Location) -> Result<lsp::Location> {
    let cache = &snapshot.state.disk.settings.toolchain.cache;
    if copies::is_copy(cache, place.path()) {
        copies::write(cache, &place.source)?;
    }
    Ok(snapshot.documents.location(place))
}

pub fn hover(snapshot: &Snapshot, params: lsp::HoverParams) -> Result<Option<Hover>> {
    with_declaration(snapshot, &params.text_document_position_params, |declaration, range| {
        let (element, name) = (declaration.element, declaration.full_name());
        let (signature, comment) = (declaration.signature(), declaration.documentation());
        let (kind, text): (MarkupKind, String) = if snapshot.client.abilities.shows_markdown {
            (MarkupKind::Markdown, format!("```proto\n{signature}\n```\n\n{comment}\n\n{element} `{name}`"))
        } else {
            (MarkupKind::PlainText, format!("{signature}\n\n{comment}\n\n{element} {name}"))
        };
        let value: String = text.replace("\n\n\n\n", "\n\n");
        Ok(Some(Hover {
            contents: Contents::MarkupContent(MarkupContent { kind, value }),
            range: Some(range),
        }))
    })
}

pub fn references(snapshot: &Snapshot, params: lsp::ReferenceParams) -> Result<Option<Vec<lsp::Location>>> {
    with_declaration(snapshot, &params.text_document_position_params, |declaration, _| {
        let mut places: Vec<Location> = Vec::new();
        places.extend(params.context.include_declaration.then(|| declaration.at_name()));
        places.extend(snapshot.state.schema().references_to(&declaration));
        places.extend(uses_in_go(snapshot, &declaration)?.into_iter().map(|found| found.location));
        places.iter().map(|place| link_to(snapshot, place)).collect::<Result<_>>().map(Some)
    })
}

/// The handlers of an RPC, or of all those of a service.
pub fn implementation(
    snapshot: &Snapshot,
    params: lsp::ImplementationParams,
) -> Result<Option<ImplementationResponse>> {
    with_declaration(snapshot, &params.text_document_position_params, |declaration, _| {
        let mut rpcs: Vec<Declaration<'_>> = declaration.file.declarations(Element::Rpc);
        rpcs.retain(|rpc| declaration.statement.contains(&rpc.name_span.start));
        let _work = Work::begin(&snapshot.client, "Searching the Go".to_owned(), progress::LONG);
        let handlers = snapshot.state.uses_in_go(&rpcs)?.into_iter().filter(|it| it.kind == Kind::Implement);
        let places: Vec<lsp::Location> =
            handlers.map(|it| snapshot.documents.location(&it.location)).collect();
        Ok((!places.is_empty())
            .then_some(ImplementationResponse::Definition(Definition::LocationList(places))))
    })
}

fn uses_in_go(snapshot: &Snapshot, declaration: &Declaration<'_>) -> Result<Vec<Use>> {
    let _work = Work::begin(&snapshot.client, "Searching the Go".to_owned(), progress::LONG);
    snapshot.state.uses_in_go(&[*declaration])
}

/// Only in a schema, as gopls does it for Go.
pub fn highlights(
    snapshot: &Snapshot,
    params: lsp::DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
    let Some(schema) = target::linked(snapshot, &text_document.uri)? else { return Ok(None) };
    let Some(file) = schema.own_files().first() else { return Ok(None) };
    let offset: usize = snapshot.documents.offset(&file.source, position);
    let mentions: Vec<Mention<'_>> = schema.mentions_in(file);
    let Some(meant) = mentions.iter().find(|it| it.is_at(offset)).map(|it| it.declaration.at_name()) else {
        return Ok(None);
    };
    let highlight = |mention: &Mention<'_>| DocumentHighlight {
        range: snapshot.documents.range(&file.source, &mention.span),
        kind: Some(DocumentHighlightKind::Text),
    };
    Ok(Some(mentions.iter().filter(|it| it.declaration.at_name() == meant).map(highlight).collect()))
}
