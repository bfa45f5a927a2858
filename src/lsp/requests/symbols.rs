//! The outline of a schema, and the search for a declaration by its name.

use std::sync::Arc;

use anyhow::Result;
use gen_lsp_types::{
    self as lsp, BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, SymbolInformation,
    SymbolKind, SymbolTag,
};

use super::target;
use crate::base::names;
use crate::lsp::documents::Documents;
use crate::lsp::snapshot::Snapshot;
use crate::schema::outline::{self, Branch};
use crate::schema::{Declaration, Element, ProtoFile};

/// An editor asks again with each key, and shows only the first few.
const MOST_FOUND: usize = 500;

pub fn outline(
    snapshot: &Snapshot,
    params: lsp::DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let Some(file) = target::parsed(snapshot, &params.text_document.uri)? else { return Ok(None) };
    let documents: &Documents = &snapshot.documents;
    Ok(Some(if snapshot.client.abilities.shows_nested_symbols {
        DocumentSymbolResponse::DocumentSymbolList(nested(&outline::tree(&file), documents))
    } else {
        let symbols = file.all_declarations().map(|declaration| flat(&declaration, documents));
        DocumentSymbolResponse::SymbolInformationList(symbols.collect())
    }))
}

/// A query with a dot is compared with full names.
pub fn search(snapshots: &[Arc<Snapshot>], query: &str) -> Vec<SymbolInformation> {
    let mut found: Vec<(_, Declaration<'_>, &Documents)> = Vec::new();
    for snapshot in snapshots {
        for declaration in snapshot.state.schema().own_files().iter().flat_map(ProtoFile::all_declarations) {
            let likeness = match query.contains('.') {
                true => names::likeness(query, declaration.full_name().as_str()),
                false => names::likeness(query, declaration.name),
            };
            found.extend(likeness.map(|likeness| (likeness, declaration, &snapshot.documents)));
        }
    }
    found.sort_by_key(|(likeness, declaration, _)| (*likeness, declaration.name.len()));
    found.iter().take(MOST_FOUND).map(|(_, declaration, documents)| flat(declaration, documents)).collect()
}

#[expect(deprecated, reason = "the struct has no default, so the field must be named")]
fn nested(branches: &[Branch<'_>], documents: &Documents) -> Vec<DocumentSymbol> {
    let symbol = |Branch { declaration, children }: &Branch<'_>| DocumentSymbol {
        name: declaration.name.to_owned(),
        detail: matches!(
            declaration.element,
            Element::Field | Element::Extension | Element::EnumValue | Element::Rpc
        )
        .then(|| declaration.signature()),
        kind: kind(declaration.element),
        tags: tags(declaration),
        deprecated: None,
        range: documents.range(&declaration.file.source, declaration.statement),
        selection_range: documents.range(&declaration.file.source, declaration.name_span),
        children: Some(nested(children, documents)),
    };
    branches.iter().map(symbol).collect()
}

#[expect(deprecated, reason = "the struct has no default, so the field must be named")]
fn flat(declaration: &Declaration<'_>, documents: &Documents) -> SymbolInformation {
    SymbolInformation {
        deprecated: None,
        location: documents.location(&declaration.at_name()),
        base_symbol_information: BaseSymbolInformation {
            name: declaration.name.to_owned(),
            kind: kind(declaration.element),
            tags: tags(declaration),
            container_name: Some(declaration.owner.to_owned()),
        },
    }
}

fn tags(declaration: &Declaration<'_>) -> Option<Vec<SymbolTag>> {
    declaration.options.is_deprecated().then(|| vec![SymbolTag::Deprecated])
}

fn kind(element: Element) -> SymbolKind {
    match element {
        Element::Message => SymbolKind::Struct,
        Element::Field | Element::Extension => SymbolKind::Field,
        Element::Oneof => SymbolKind::Object,
        Element::Enum => SymbolKind::Enum,
        Element::EnumValue => SymbolKind::EnumMember,
        Element::Service => SymbolKind::Interface,
        Element::Rpc => SymbolKind::Method,
    }
}
