//! A patch in the making. It is always finished, so that a site which cannot be edited with certainty
//! still gets the lines to write.

use std::sync::Arc;

use heck::ToLowerCamelCase;

use super::body::{Anchor, Body, Evaluation};
use super::locals::Local;
use super::{imports, layout, tree};
use crate::base::fix::{Patch, TextEdit};
use crate::base::source::Span;
use crate::golang::Header;
use crate::golang::ir::{OpId, OpKind};
use crate::golang::syntax::{Element, Expr, Jump, Node, StmtKind};
use crate::golang::typed::Access;

/// Keywords, predeclared names, and packages that an edit may import.
const RESERVED: &str = "any append bool break byte cap case chan clear close const continue copy default defer \
                        delete durationpb else err error fallthrough false float32 float64 fmt for func go goto if \
                        import int int32 int64 interface intstr len make map max min new nil package proto range \
                        resource return select string struct switch time timestamppb true type uint uint32 \
                        uint64 var";

pub struct Draft<'b, 'f> {
    pub body: &'b Body<'f>,
    /// `None` outside any function.
    pub anchor: Option<Anchor<'f>>,
    patch: Patch,
    /// The statements to put in front of the anchor.
    preamble: Vec<String>,
    /// All new text, for a person to read.
    lines: Vec<String>,
    /// The names of the variables inside the new code.
    temporaries: Vec<String>,
    doubt: Option<String>,
}

/// What to write at one site.
pub struct Edit {
    /// Why a person must do it, otherwise.
    pub patch: Result<Patch, String>,
    pub lines: Vec<String>,
}

impl<'b, 'f> Draft<'b, 'f> {
    pub fn new(body: &'b Body<'f>, anchor: Option<Anchor<'f>>) -> Self {
        let doubt = Header::parse(&body.file.source.text).map(|_| "the file is generated".to_owned());
        let patch = Patch::new(&body.file.source, Vec::new());
        Self { body, anchor, patch, preamble: Vec::new(), lines: Vec::new(), temporaries: Vec::new(), doubt }
    }

    /// The first reason is the one that is told.
    pub fn doubt(&mut self, reason: impl Into<String>) {
        self.doubt.get_or_insert_with(|| reason.into());
    }

    /// `name` of the package `path`, as this file writes it. Imports the package if need be.
    pub fn qualified(&mut self, path: &str, name: &str) -> String {
        let package: String = imports::name_of(self.body.file, path);
        let offset: usize = self.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.start);
        if self.body.locals.visible(&package, offset).is_some() {
            self.doubt("a variable hides a package that it needs");
        }
        if imports::has_doubtful_name(self.body.file, path) {
            self.doubt("a package that it needs has another name than its path");
        }
        self.patch.imports.push(path.to_owned());
        if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
    }

    /// A name for a new variable of the anchor's block: the first of `choices` that is free.
    pub fn variable(&mut self, choices: &[&str]) -> String {
        let name: String = self.free_name(choices, &self.temporaries);
        self.body.new_names.borrow_mut().entry(name.clone()).or_default().push(self.scope());
        name
    }

    /// A name that hides no other, for a variable inside the new code.
    pub fn temporary(&mut self, choices: &[&str]) -> String {
        let name: String = self.free_name(choices, &[]);
        self.temporaries.push(name.clone());
        name
    }

    fn free_name(&self, choices: &[&str], taken: &[String]) -> String {
        let choices: Vec<String> = choices.iter().map(|choice| choice.to_lower_camel_case()).collect();
        let first: String = choices.first().cloned().unwrap_or_default();
        let numbered = (2usize..).map(|number| format!("{first}{number}"));
        let scope: Span = self.scope();
        let overlaps = |other: &Span| other.start < scope.end && scope.start < other.end;
        let is_free = |name: &String| {
            RESERVED.split(' ').all(|word| word != name)
                && !taken.contains(name)
                && !self.body.locals.mentions_name(name)
                && !self.body.new_names.borrow().get(name).is_some_and(|scopes| scopes.iter().any(overlaps))
                && self.body.file.imports.iter().all(|import| imports::local_name(import) != name)
        };
        choices.into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    fn scope(&self) -> Span {
        self.anchor.as_ref().map_or(0..0, |anchor| anchor.scope.clone())
    }

    /// The text of `expr`, for use in front of the anchor.
    pub fn hoisted(&mut self, expr: &'f Expr) -> String {
        let start: usize = self.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.start);
        let is_inner =
            |local: &Local<'_>| local.name.start >= start && !expr.span.contains(&local.name.start);
        if tree::names_in(Node::Expr(expr)).into_iter().filter_map(|name| self.body.local(name)).any(is_inner)
        {
            self.doubt("the statement itself declares a variable that it needs");
        }
        if !self.can_go_first(&expr.span) {
            self.doubt("it would move in front of a call or an assignment in its statement");
        }
        if tree::has_node([Node::Expr(expr)], |node| tree::is_raw_lines(self.body.file, node)) {
            self.doubt("moving it would change a raw string");
        }
        layout::dedented(&self.body.file.source, &expr.span)
    }

    /// Whether the expression at `span` can be evaluated before what precedes it in the anchor.
    fn can_go_first(&self, span: &Span) -> bool {
        let code = self.body.code;
        let start: Option<OpId> =
            self.anchor.as_ref().and_then(|anchor| code.first_op(&anchor.statement.span));
        let Some((start, own)) = start.zip(code.first_op(span)) else { return true };
        if code.is_idle(span) {
            return code.stay(&code.inputs(span), start, own);
        }
        // Go keeps the order of calls, a getter's too, and may read a variable or a field at any point.
        let is_getter =
            |name: &Span| self.body.typing.message_field(name).is_some_and(|it| it.access != Access::Field);
        let is_ordered = |op: OpId| match code.kind(op) {
            OpKind::Call(_) => true,
            OpKind::Store(..) => code.literal_of(op).is_none(),
            kind => {
                code.uses_channel(op)
                    || kind.place().is_some_and(|it| it.fields().any(|(_, at)| is_getter(&at.name)))
            }
        };
        !(start.0..own.0).map(OpId).any(is_ordered)
    }

    /// The import that the file calls `name`.
    pub fn package_called(&self, name: &str) -> Option<Arc<str>> {
        self.body.program.import_called(self.body.home, name)
    }

    /// Puts statements in front of the anchor, which must not depend on a condition within it.
    pub fn prepare_always(&mut self, code: String) {
        if self.anchor.as_ref().is_some_and(|anchor| anchor.evaluation != Evaluation::Always) {
            self.doubt("its statement does not always evaluate it");
        }
        self.prepare(code);
    }

    /// Puts statements in front of the anchor.
    pub fn prepare(&mut self, code: String) {
        self.lines.push(code.clone());
        self.preamble.push(code);
    }

    /// Puts statements after the anchor.
    pub fn follow(&mut self, code: String) {
        if let Some(anchor) = self.anchor.clone() {
            let indent: String = self.open_block(&anchor);
            let end: usize = anchor.statement.span.end;
            let at: usize = layout::end_of_line(self.body.file, end).unwrap_or(end);
            self.edit(at..at, layout::indented(&format!("\n{code}"), &indent));
        }
        self.lines.push(code);
    }

    /// Puts statements in the place of the anchor.
    pub fn rewrite(&mut self, code: String) {
        if let Some(anchor) = self.anchor.clone() {
            let indent: String = self.open_block(&anchor);
            self.edit(anchor.statement.span.clone(), layout::indented(&code, &indent));
        }
        self.lines.push(code);
    }

    /// Adds `key: value` to a literal, after `neighbour` and laid out as that is.
    pub fn add_element(&mut self, neighbour: &Element, key: &str, value: &str) {
        let (file, span) = (self.body.file, neighbour.span());
        match layout::end_of_line(file, span.end).filter(|_| file.source.after(span.end).starts_with(',')) {
            Some(end) if file.source.starts_line(span.start) => {
                self.edit(end..end, format!("\n{}{key}: {value},", file.source.before(span.start)));
            }
            _ => self.edit(span.end..span.end, format!(", {key}: {value}")),
        }
        self.lines.push(format!("{key}: {value},"));
    }

    pub fn edit(&mut self, span: Span, text: impl Into<String>) {
        self.patch.edits.push(TextEdit::new(span, text));
    }

    /// Adds a line to what a person reads, and not to the patch.
    pub fn explain(&mut self, line: String) {
        if self.lines.last() != Some(&line) {
            self.lines.push(line);
        }
    }

    pub fn finish(mut self) -> Edit {
        if !self.preamble.is_empty() {
            self.place_preamble();
        }
        let lines = self.lines.iter().flat_map(|code| code.lines()).map(str::to_owned).collect();
        Edit { patch: self.doubt.map_or(Ok(self.patch), Err), lines }
    }

    fn place_preamble(&mut self) {
        let Some(anchor) = self.anchor.clone() else { return self.doubt("it stands outside any function") };
        // Go lets no `goto` jump over a declaration. The search for the word spares most functions the walk.
        let (_, function) = anchor.function;
        let is_goto = |node: Node<'_>| matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::Jump(Jump::Goto, _)));
        let has_goto: bool = self.body.text(&function.span).contains("goto")
            && tree::has_node(function.statements.iter().map(Node::Stmt), is_goto);
        if anchor.evaluation == Evaluation::Unprepared || has_goto {
            self.doubt("no statement can go in front of it");
        }
        let indent: String = self.open_block(&anchor);
        let code: String = self.preamble.join("\n");
        let gap = if code.ends_with("\n}") { "\n\n" } else { "\n" };
        let at: usize = layout::start_of_comments(self.body.file, anchor.statement.span.start);
        let above: &str = self.body.text(&(0..at)).trim_end_matches([' ', '\t']);
        let is_set_off =
            above.trim_end().ends_with(['{', ':']) || above.ends_with("\n\n") || above.ends_with("\n\r\n");
        if code.contains("\n}") && !is_set_off && above.ends_with('\n') {
            self.edit(above.len()..above.len(), "\n");
        }
        self.edit(at..at, layout::indented(&(code + gap), &indent) + &indent);
    }

    /// Gives each statement of a one-line block a line of its own. Returns the anchor's indentation.
    fn open_block(&mut self, anchor: &Anchor<'_>) -> String {
        let source = &self.body.file.source;
        let outer: &str = layout::indent_at(source, anchor.statement.span.start);
        if source.starts_line(anchor.statement.span.start) {
            return outer.to_owned();
        }
        let block: &str = source.slice(anchor.scope);
        if !block.starts_with('{')
            || block.contains("/*")
            || source.line_of(anchor.scope.start) != source.line_of(anchor.statement.span.start)
        {
            self.doubt("its statement shares a line with other code");
        }
        self.patch.edits.extend(layout::opened(source, anchor.scope, anchor.siblings));
        format!("{outer}\t")
    }
}
