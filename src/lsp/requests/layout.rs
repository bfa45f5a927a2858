//! How a schema looks: its format, its folds and its colours.

use anyhow::Result;
use gen_lsp_types::{
    self as lsp, FoldingRange, FoldingRangeKind, Position, SemanticToken, SemanticTokens, TextEdit,
};

use super::target;
use crate::base::source::Span;
use crate::lsp::abilities::{TOKEN_MODIFIERS, TOKEN_TYPES};
use crate::lsp::edits;
use crate::lsp::snapshot::Snapshot;
use crate::schema::Element;
use crate::schema::highlights::{self, Role};
use crate::schema::outline::{self, Fold};

pub fn format(snapshot: &Snapshot, params: lsp::DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
    let Some(file) = target::parsed(snapshot, &params.text_document.uri)? else { return Ok(None) };
    let mut all: Vec<TextEdit> = Vec::new();
    for change in snapshot.state.layout(file.path())?.files() {
        let (old, edits) = edits::differences(change)?;
        all.extend(snapshot.edit_writer().text_edits(&old, &edits));
    }
    Ok(Some(all))
}

pub fn folds(snapshot: &Snapshot, params: lsp::FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
    let Some(file) = target::parsed(snapshot, &params.text_document.uri)? else { return Ok(None) };
    let range = |(fold, span): (Fold, Span)| {
        let lsp::Range { start, end } = snapshot.documents.range(&file.source, &span);
        let (kind, end_line) = match fold {
            // The line of the closing bracket stays in view.
            Fold::Block => (None, end.line.saturating_sub(1)),
            Fold::Comment => (Some(FoldingRangeKind::Comment), end.line),
            Fold::Imports => (Some(FoldingRangeKind::Imports), end.line),
        };
        FoldingRange { start_line: start.line, end_line, kind, ..FoldingRange::default() }
    };
    Ok(Some(outline::folds(&file).into_iter().map(range).filter(|it| it.end_line > it.start_line).collect()))
}

pub fn tokens(snapshot: &Snapshot, params: lsp::SemanticTokensParams) -> Result<Option<SemanticTokens>> {
    let Some(schema) = target::linked(snapshot, &params.text_document.uri)? else { return Ok(None) };
    let Some(file) = schema.own_files().first() else { return Ok(None) };
    let (mut data, mut previous): (Vec<SemanticToken>, Position) = Default::default();
    for (span, role) in highlights::roles(&schema, file) {
        let mut start: usize = span.start;
        // Few editors take a token of several lines.
        for line in file.source.slice(&span).split_inclusive('\n') {
            let here: Position = snapshot.documents.position(&file.source, start);
            let length: usize = snapshot.documents.width(line.trim_end_matches(['\r', '\n']));
            start += line.len();
            if length > 0 {
                data.push(SemanticToken {
                    delta_line: here.line - previous.line,
                    delta_start: here.character
                        - if here.line == previous.line { previous.character } else { 0 },
                    length: length as u32,
                    token_type: token_type(role),
                    token_modifiers_bitset: modifiers(role),
                });
                previous = here;
            }
        }
    }
    Ok(Some(SemanticTokens { result_id: None, data }))
}

fn token_type(role: Role) -> u32 {
    let name: &str = match role {
        Role::Comment => "comment",
        Role::Text => "string",
        Role::Number => "number",
        Role::Keyword => "keyword",
        Role::Package => "namespace",
        Role::Scalar | Role::Type => "type",
        Role::Option => "decorator",
        Role::Constant => "enumMember",
        Role::Name { element, .. } => match element {
            Element::Message => "struct",
            Element::Field | Element::Oneof => "property",
            Element::Extension => "decorator",
            Element::Enum => "enum",
            Element::EnumValue => "enumMember",
            Element::Service => "interface",
            Element::Rpc => "method",
        },
    };
    TOKEN_TYPES.iter().take_while(|known| **known != name).count() as u32
}

fn modifiers(role: Role) -> u32 {
    let applies = |modifier: &str| match (modifier, role) {
        ("declaration", Role::Name { is_declaration, .. }) => is_declaration,
        ("deprecated", Role::Name { is_deprecated, .. }) => is_deprecated,
        ("defaultLibrary", Role::Scalar) => true,
        _ => false,
    };
    TOKEN_MODIFIERS.iter().enumerate().map(|(bit, modifier)| u32::from(applies(modifier)) << bit).sum()
}
