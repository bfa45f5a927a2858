//! One parsed Go file.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use memchr::memmem;
use tree_sitter::{Node, Tree};

use super::recent_syntax;
use crate::base::problem::Problem;
use crate::base::source::{Location, Source, Span};
use crate::base::{limits, paths};

pub struct GoFile {
    pub source: Arc<Source>,
    pub comments: Vec<Span>,
    pub(super) imports: Vec<GoImport>,
    tree: Tree,
}

pub(super) struct GoImport {
    pub alias: Option<String>,
    pub path: String,
}

impl GoFile {
    pub fn parse(source: Arc<Source>) -> Result<Self> {
        let problem =
            |cause: String| Problem::new(format!("cannot parse {}: {cause}", paths::shown(&source.path)));
        let simplify = "simplify the file, or list it under `exclude` in protowarden.toml";
        let Some(tree) = recent_syntax::parse(&source.text) else {
            bail!(
                problem(format!("it took over the limit of {} s", limits::GO_PARSE_TIME.as_secs()))
                    .help(simplify)
            );
        };
        let mut file = Self {
            source: Arc::clone(&source),
            comments: Vec::new(),
            imports: Vec::new(),
            tree: tree.clone(),
        };
        let mut cursor = tree.walk();
        let mut depth: usize = 0;
        loop {
            let node = cursor.node();
            if depth > limits::GO_DEPTH {
                let cause = format!("nesting is over the limit of {} levels", limits::GO_DEPTH);
                bail!(problem(cause).at(source.at(node.start_byte()..node.start_byte())).help(simplify));
            }
            if node.is_missing() || (node.is_error() && !children(node).any(|child| child.has_error())) {
                let cause = if node.is_missing() {
                    format!("expected `{}`", node.kind())
                } else {
                    "syntax error".to_owned()
                };
                let start = source.text.floor_char_boundary(node.start_byte());
                let end = node.end_byte().min(start + source.after(start).trim_end().len());
                let located = || {
                    problem(cause)
                        .at(source.at(start..end))
                        .help("correct it; `gofmt -e` on the file gives Go's own message")
                };
                bail!(source.conflict().unwrap_or_else(located));
            }
            file.note(node);
            if cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(file);
                }
                depth -= 1;
            }
        }
    }

    fn note(&mut self, node: Node<'_>) {
        match node.kind() {
            "comment" => {
                self.comments.push(node.start_byte()..node.start_byte() + self.text(node).trim_end().len())
            }
            "import_spec" => {
                let alias = node.child_by_field_name("name").map(|name| self.text(name).to_owned());
                let path = self.field_text(node, "path").trim_matches(['"', '`']).to_owned();
                self.imports.push(GoImport { alias, path });
            }
            _ => {}
        }
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub(super) fn text(&self, node: Node<'_>) -> &str {
        self.source.slice(&node.byte_range())
    }

    pub(super) fn field_text(&self, node: Node<'_>, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub(super) fn at(&self, node: Node<'_>) -> Location {
        self.source.at(node.byte_range())
    }

    /// The lines of the comment above a declaration, else of the one beside it.
    pub(super) fn doc(&self, node: Node<'_>) -> Vec<String> {
        let above = self.source.comments_above(&self.comments, node.start_byte());
        let beside = self.source.comment_beside(&self.comments, node.end_byte()).filter(|_| above.is_empty());
        let bodies = above.iter().chain(beside).map(|comment| match self.source.slice(comment) {
            line if line.starts_with("//") => &line["//".len()..],
            block => block.trim_start_matches("/*").trim_end_matches("*/").trim(),
        });
        bodies.flat_map(|body| body.split('\n')).map(|line| line.trim().to_owned()).collect()
    }
}

/// The named children of a node, without comments.
pub(super) fn children(node: Node<'_>) -> std::vec::IntoIter<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect::<Vec<_>>()
        .into_iter()
}

pub(super) fn fields<'a>(node: Node<'a>, field: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
}

/// The file's text, if it names one of `import_paths`. Of any other file, only the start is read.
pub fn read_if_importing(
    path: &Utf8Path,
    import_paths: &[memmem::Finder<'_>],
) -> Result<Option<Arc<Source>>> {
    let unreadable = || format!("cannot read {}", paths::shown(path));
    let mut file = File::open(path).with_context(unreadable)?;
    let mut head: Vec<u8> = Vec::with_capacity(4096);
    loop {
        let wanted = head.len().max(4096);
        let count = file.by_ref().take(wanted as u64).read_to_end(&mut head).with_context(unreadable)?;
        let is_quoted = |end: usize| matches!(head.get(end), Some(b'"' | b'`'));
        if import_paths
            .iter()
            .any(|import| import.find_iter(&head).any(|at| is_quoted(at + import.needle().len())))
        {
            return Source::read(path).map(Some);
        }
        if count < wanted || is_past_imports(&head) || head.len() as u64 >= limits::SOURCE_BYTES {
            return Ok(None);
        }
    }
}

/// Imports come before all other declarations. One in a block comment is only an example.
fn is_past_imports(head: &[u8]) -> bool {
    let mut lines = memchr::memchr_iter(b'\n', head).map(|end| head.split_at(end + 1));
    let declares = |(_, line): &(&[u8], &[u8])| {
        ["func ", "type ", "var ", "const "].iter().any(|word| line.starts_with(word.as_bytes()))
    };
    let last = |text: &[u8], mark: &str| memmem::find_iter(text, mark).last();
    lines.rfind(declares).is_some_and(|(before, _)| last(before, "/*") <= last(before, "*/"))
}
