//! The editor's buffers, and its way to name files and places.

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use gen_lsp_types::{self as lsp, Position, Range, TextDocumentContentChangeEvent as ContentChange, Uri};
use line_index::WideEncoding;
use url::Url;

use crate::base::paths;
use crate::base::source::{Location, Source, Span};
use crate::engine::assist::is_schema;

#[derive(Clone)]
pub struct Documents {
    open: BTreeMap<Utf8PathBuf, Document>,
    /// What a column counts. `None` for bytes.
    encoding: Option<WideEncoding>,
}

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    uri: Uri,
    pub version: i32,
    pub source: Arc<Source>,
}

/// `None` for what is not a file, as an untitled buffer or a side of a diff.
pub fn path_of(uri: &Uri) -> Option<Utf8PathBuf> {
    let url: Url = Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file")?;
    let path = Utf8PathBuf::try_from(url.to_file_path().ok()?).ok()?;
    Some(paths::join(&path, ""))
}

impl Documents {
    pub fn new(encoding: Option<WideEncoding>) -> Self {
        Self { open: BTreeMap::new(), encoding }
    }

    pub fn get(&self, path: &Utf8Path) -> Option<&Document> {
        self.open.get(path)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.open.values().map(|document| &document.source)
    }

    pub fn schema_files(&self) -> Vec<Utf8PathBuf> {
        self.open.keys().filter(|path| is_schema(path)).cloned().collect()
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) -> Option<Arc<Source>> {
        let source: Arc<Source> = Source::new(path_of(&uri)?, text);
        self.open.insert(source.path.clone(), Document { uri, version, source: Arc::clone(&source) });
        Some(source)
    }

    pub fn edit(&mut self, uri: Uri, version: i32, changes: Vec<ContentChange>) -> Option<Arc<Source>> {
        let mut source: Arc<Source> = Arc::clone(&self.get(&path_of(&uri)?)?.source);
        for change in changes {
            let text: String = match change {
                ContentChange::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                ContentChange::TextDocumentContentChangePartial(part) => {
                    let Span { start, end } = self.span(&source, part.range);
                    let text: String = [&source.text[..start], &part.text, &source.text[end..]].concat();
                    let replaces_mark: bool =
                        part.range.start == Position::default() && part.range.end != part.range.start;
                    if replaces_mark { text } else { source.encode(&text) }
                }
            };
            source = self.open(uri.clone(), version, text)?;
        }
        Some(source)
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Arc<Source>> {
        Some(self.open.remove(&path_of(uri)?)?.source)
    }

    pub fn uri(&self, path: &Utf8Path) -> Uri {
        match self.get(path) {
            Some(document) => document.uri.clone(),
            None => Url::from_file_path(path).map_or_else(|()| path.to_string(), String::from).into(),
        }
    }

    pub fn location(&self, Location { source, span }: &Location) -> lsp::Location {
        lsp::Location { uri: self.uri(&source.path), range: self.range(source, span) }
    }

    pub fn range(&self, source: &Source, span: &Span) -> Range {
        Range { start: self.position(source, span.start), end: self.position(source, span.end) }
    }

    pub fn position(&self, source: &Source, offset: usize) -> Position {
        let line: usize = source.line_of(offset) - 1;
        let character: usize = self.margin(source, line) + self.width(source.before(offset));
        Position { line: line as u32, character: character as u32 }
    }

    pub fn span(&self, source: &Source, range: Range) -> Span {
        let start: usize = self.offset(source, range.start);
        start..self.offset(source, range.end).max(start)
    }

    /// A place past the end of its line, or of the text, means that end.
    pub fn offset(&self, source: &Source, Position { line, character }: Position) -> usize {
        let start: usize = source.line_start(line as usize + 1);
        let text: &str = source.after(start).trim_end_matches(['\r', '\n']);
        let mut column: usize = self.margin(source, line as usize);
        for (index, letter) in text.char_indices() {
            if column >= character as usize {
                return start + index;
            }
            column += self.width(letter.encode_utf8(&mut [0; 4]));
        }
        start + text.len()
    }

    pub fn width(&self, text: &str) -> usize {
        self.encoding.map_or(text.len(), |encoding| encoding.measure(text))
    }

    /// A `Source` hides the byte order mark. Most editors do too, and one that sends it counts it.
    fn margin(&self, source: &Source, line: usize) -> usize {
        match self.get(&source.path) {
            Some(document) if line == 0 => self.width(&document.source.encode("")),
            _ => 0,
        }
    }
}
