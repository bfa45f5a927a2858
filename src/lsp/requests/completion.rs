//! What may be written at the cursor, in a schema.

use anyhow::Result;
use gen_lsp_types::{
    self as lsp, CompletionItem, CompletionItemKind, CompletionItemTag, CompletionItemTextEdit,
    CompletionList, CompletionResponse, Documentation, TextEdit,
};

use crate::base::names;
use crate::base::source::Span;
use crate::edit::import_edit;
use crate::engine::assist::is_schema;
use crate::lsp::snapshot::Snapshot;
use crate::schema::completion::{Site, Sort, Suggestion};
use crate::schema::{Element, ProtoFile, Schema};

/// With more than this, the editor is told to ask again after the next key.
const MOST_OFFERED: usize = 200;

pub fn complete(snapshot: &Snapshot, params: lsp::CompletionParams) -> Result<Option<CompletionResponse>> {
    let Some((source, offset)) = snapshot.place(&params.text_document_position_params)? else {
        return Ok(None);
    };
    let Some(site) = is_schema(&source.path).then(|| Site::at(&source, offset)).flatten() else {
        return Ok(None);
    };
    let schema: Schema = snapshot.state.schema_with_outside(&source.path);
    let Some(file) = schema.own_files().first() else { return Ok(None) };
    let typed: &str = source.slice(&(site.span.start..offset));

    let mut offers: Vec<_> = snapshot.state.offers(&schema, file, &site);
    let likeness =
        |suggestion: &Suggestion<'_>| names::likeness(typed, compared_part(typed, &suggestion.text));
    offers.retain(|(suggestion, _)| likeness(suggestion).is_some());
    offers.sort_by_cached_key(|(suggestion, import)| (likeness(suggestion), import.is_some()));
    let is_incomplete: bool = offers.len() > MOST_OFFERED;
    let items =
        offers.iter().take(MOST_OFFERED).enumerate().map(|(rank, (suggestion, import))| CompletionItem {
            sort_text: Some(format!("{rank:03}")),
            filter_text: Some(compared_part(typed, &suggestion.text).to_owned()),
            ..item(snapshot, file, &site.span, suggestion, import.as_deref())
        });
    let list = CompletionList { is_incomplete, items: items.collect(), ..CompletionList::default() };
    Ok(Some(CompletionResponse::CompletionList(list)))
}

/// `Time` is meant to find `google.protobuf.Timestamp`, and many editors compare only the start of a text.
fn compared_part<'t>(typed: &str, text: &'t str) -> &'t str {
    match text.rsplit_once('.') {
        Some((_, last)) if typed.starts_with(char::is_uppercase) && last.starts_with(typed) => last,
        _ => text,
    }
}

fn item(
    snapshot: &Snapshot,
    file: &ProtoFile,
    span: &Span,
    suggestion: &Suggestion<'_>,
    import: Option<&str>,
) -> CompletionItem {
    let Suggestion { text, sort, declaration, .. } = suggestion;
    let blank: &str = if file.source.before(span.start).ends_with('=') { " " } else { "" };
    let edit =
        TextEdit { range: snapshot.documents.range(&file.source, span), new_text: [blank, text].concat() };
    let import_edits = import.and_then(|name| import_edit(file, name));
    CompletionItem {
        label: text.clone(),
        kind: Some(kind(*sort)),
        tags: declaration
            .filter(|it| it.options.is_deprecated())
            .map(|_| vec![CompletionItemTag::Deprecated]),
        detail: match (import, declaration) {
            (Some(name), _) => Some(format!("import \"{name}\"")),
            (None, Some(declaration)) => Some(declaration.signature()),
            (None, None) => (*sort == Sort::Number).then(|| "the next free number".to_owned()),
        },
        documentation: declaration
            .map(|it| it.documentation())
            .filter(|it| !it.is_empty())
            .map(Documentation::String),
        text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
        additional_text_edits: import_edits
            .map(|edit| snapshot.edit_writer().text_edits(&file.source, &[edit])),
        ..CompletionItem::default()
    }
}

fn kind(sort: Sort) -> CompletionItemKind {
    match sort {
        Sort::Keyword => CompletionItemKind::Keyword,
        Sort::Scalar => CompletionItemKind::TypeParameter,
        Sort::Constant => CompletionItemKind::Constant,
        Sort::Number => CompletionItemKind::Value,
        Sort::File => CompletionItemKind::File,
        Sort::Name(Element::Message) => CompletionItemKind::Struct,
        Sort::Name(Element::Enum) => CompletionItemKind::Enum,
        Sort::Name(Element::EnumValue) => CompletionItemKind::EnumMember,
        Sort::Name(_) => CompletionItemKind::Property,
    }
}
