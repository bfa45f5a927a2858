//! What a request is about: a schema file, or the declaration that a name in either language stands for.

use anyhow::Result;
use gen_lsp_types::{Range, TextDocumentPositionParams, Uri};

use crate::engine::assist::is_schema;
use crate::lsp::snapshot::Snapshot;
use crate::schema::{self, Declaration, Mention, ProtoFile, Schema};

/// Gives `answer` the declaration at a place, and the range of the name there.
pub fn with_declaration<T>(
    snapshot: &Snapshot,
    place: &TextDocumentPositionParams,
    answer: impl FnOnce(Declaration<'_>, Range) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let Some((source, offset)) = snapshot.place(place)? else { return Ok(None) };
    let schema: Schema;
    let mention: Option<Mention<'_>> = match source.path.extension() {
        Some("go") => snapshot.state.mention_in_go(&source, offset)?,
        Some("proto") => {
            schema = snapshot.state.schema_with_outside(&source.path);
            let mut mentions = schema.own_files().iter().flat_map(|file| schema.mentions_in(file));
            mentions.find(|mention| mention.is_at(offset))
        }
        _ => None,
    };
    match mention {
        Some(Mention { span, declaration }) => answer(declaration, snapshot.documents.range(&source, &span)),
        None => Ok(None),
    }
}

/// The file by itself, if it is a schema.
pub fn parsed(snapshot: &Snapshot, uri: &Uri) -> Result<Option<ProtoFile>> {
    Ok(snapshot.source(uri)?.filter(|source| is_schema(&source.path)).map(|it| schema::parse_leniently(&it)))
}

/// The file with what it imports from the checkout, if it is a schema.
pub fn linked(snapshot: &Snapshot, uri: &Uri) -> Result<Option<Schema>> {
    Ok(snapshot
        .source(uri)?
        .filter(|source| is_schema(&source.path))
        .map(|it| snapshot.state.schema_of(&it.path)))
}
