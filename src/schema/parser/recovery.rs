//! Carries on after a syntax error. Half-typed text has no `;` or `}` to go by, so its lines and their
//! indentation say where the next statement starts. They count only once something is known to be wrong.

use super::cursor::Cursor;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::schema::lexer::Token;
use crate::schema::model::Damage;

pub struct Recovery {
    pub damage: Damage,
    /// How many `{` have no `}` and are yet to be found.
    unclosed: usize,
    has_given_up: bool,
}

impl Recovery {
    pub fn new(cursor: &Cursor<'_>) -> Self {
        let text: &[u8] = cursor.source.text.as_bytes();
        let (mut opened, mut closed): (usize, usize) = (0, 0);
        for (_, span) in &cursor.tokens {
            opened += usize::from(text.get(span.start) == Some(&b'{'));
            closed += usize::from(text.get(span.start) == Some(&b'}'));
        }
        let damage = Damage { may_hide_any_type: cursor.is_cut_short, ..Damage::default() };
        let unclosed: usize = if cursor.is_cut_short { 0 } else { opened.saturating_sub(closed) };
        Self { damage, unclosed, has_given_up: false }
    }

    pub fn report(&mut self, cursor: &mut Cursor<'_>, error: Problem) {
        let errors: &mut Vec<Problem> = &mut self.damage.errors;
        if self.has_given_up || errors.last().is_some_and(|last| last.location == error.location) {
            return;
        }
        errors.push(error);
        // What follows a conflict's marker is two versions of the file.
        let is_hopeless: bool = errors.len() == limits::SYNTAX_MISTAKES || cursor.source.conflict().is_some();
        if is_hopeless || (cursor.is_cut_short && cursor.kind().is_none()) {
            cursor.next = cursor.tokens.len();
            (self.has_given_up, self.damage.may_hide_any_type) = (true, true);
        }
    }

    /// Moves past the statement that starts at the token `first` and that failed with `error`.
    pub fn pass_over(&mut self, cursor: &mut Cursor<'_>, first: usize, mut error: Problem) {
        let failed_at: usize = std::mem::replace(&mut cursor.next, first);
        let start: usize = cursor.start();
        self.skip_statement(cursor);
        // In `Window` above `string id = 1;`, it is not `id` that is wrong.
        if failed_at > cursor.next {
            error = cursor.error(start..cursor.end(), "this statement is not finished");
        } else if failed_at == cursor.next {
            error = cursor.at_end_of_line(error);
        }
        self.damage.unread.push(start);
        self.note_losses(cursor, first);
        self.report(cursor, error);
    }

    /// Stops after the statement's `;` or block, or before a line that stands no further right than it.
    fn skip_statement(&mut self, cursor: &mut Cursor<'_>) {
        let indent: usize = cursor.indent_at(cursor.start());
        let mut depth: usize = 0;
        loop {
            let token: &str = cursor.advance();
            match token {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            let next: &str = cursor.peek(0);
            let ends_block: bool = token == "}" && !matches!(next, "," | "]" | ";");
            if cursor.kind().is_none() || (depth == 0 && (token == ";" || ends_block || next == "}")) {
                break;
            }
            if (depth == 0 || self.unclosed > 0) && cursor.starts_line() {
                let next_indent: usize = cursor.indent_at(cursor.start());
                let belongs: bool = matches!(next, "{" | "}" | "]" | ")");
                if next_indent < indent || (next_indent == indent && !belongs) {
                    break;
                }
            }
        }
        self.unclosed = self.unclosed.saturating_sub(depth);
    }

    fn note_losses(&mut self, cursor: &Cursor<'_>, first: usize) {
        let skipped: &[(Token, Span)] = &cursor.tokens[first..cursor.next];
        let texts: Vec<&str> = skipped.iter().map(|(_, span)| cursor.source.slice(span)).collect();
        self.damage.may_hide_any_type |= matches!(texts[..], ["import" | "package", ..]);
        for pair in texts.windows(2) {
            if let ["message" | "enum" | "group", name] | [name, "{"] = pair {
                self.damage.lost_types.push((*name).to_owned());
            }
        }
    }

    /// Whether the block whose `{` is at `brace` has ended here without its `}`, which is then reported.
    pub fn ends_unclosed_block(&mut self, cursor: &mut Cursor<'_>, brace: usize) -> bool {
        let has_ended: bool = cursor.kind().is_none() || (self.unclosed > 0 && cursor.is_outside_of(brace));
        if has_ended {
            self.unclosed = self.unclosed.saturating_sub(1);
            let error: Problem = cursor.error(brace..brace + 1, "this `{` has no `}`");
            self.report(cursor, error);
        }
        has_ended
    }
}

impl Cursor<'_> {
    /// Whether the next token cannot be meant to continue a statement that lacks only its `;`.
    pub fn is_past_statement(&self) -> bool {
        self.kind().is_none()
            || self.peek(0) == "}"
            || (self.kind() == Some(Token::Word) && self.starts_line())
    }

    /// Moves an error back from the first token of a line to the last one read, where something is missing.
    pub fn at_end_of_line(&self, error: Problem) -> Problem {
        let is_innocent: bool = self.kind().is_some_and(|next| next != Token::Invalid) && self.starts_line();
        match self.tokens[..self.next].last() {
            Some((_, last)) if is_innocent && self.source.conflict().is_none() => {
                error.at(self.source.at(last.clone()))
            }
            _ => error,
        }
    }

    /// Whether the next token is indented as one that follows the block whose `{` is at `brace`.
    fn is_outside_of(&self, brace: usize) -> bool {
        if !self.starts_line() {
            return false;
        }
        let (outer, own) = (self.indent_at(brace), self.indent_at(self.start()));
        match self.peek(0) {
            "}" => own < outer,
            "message" | "enum" | "service" | "extend" | "import" | "package" => own <= outer,
            // Some files indent nothing.
            _ => own <= outer && outer > 0,
        }
    }

    fn starts_line(&self) -> bool {
        self.source.slice(&(self.end()..self.start())).contains('\n')
    }

    fn indent_at(&self, offset: usize) -> usize {
        let line: &str = self.source.before(offset);
        line.len() - line.trim_start().len()
    }
}
