//! Which declaration a comment belongs to.

use super::model::ProtoFile;
use crate::base::source::Span;

impl ProtoFile {
    /// The comments above and beside `declaration`, in order, without lines that continue the one before it.
    pub fn own_comments(&self, declaration: &Span) -> Vec<Span> {
        let source = &self.source;
        let beside: Option<&Span> = source.comment_beside(&self.comments, declaration.end);
        let end: usize = beside.map_or(declaration.end, |comment| comment.end);
        let rest_of_line: &str = source.after(end).trim();
        let above: &[Span] = source.comments_above(&self.comments, declaration.start);
        let neighbours: usize = above
            .first()
            .and_then(|first| self.comment_before(first))
            .map_or(0, |earlier| self.continuation_of(earlier).len());
        let mut own: Vec<Span> = above.iter().skip(neighbours).cloned().collect();
        // A comment with more code after it on the line may be that code's.
        if let Some(beside) = beside
            && rest_of_line.is_empty()
        {
            own.push(beside.clone());
            own.extend_from_slice(self.continuation_of(beside));
        }
        own
    }

    fn comment_before(&self, comment: &Span) -> Option<&Span> {
        let index: usize = self.comments.partition_point(|other| other.start < comment.start);
        self.comments.get(index.checked_sub(1)?)
    }

    /// The lines that carry on a comment beside a statement. They stand further right than the statement.
    fn continuation_of(&self, comment: &Span) -> &[Span] {
        let source = &self.source;
        let code: &str = source.before(comment.start);
        if !code.trim_end().ends_with(';') || code.contains('{') {
            return &[];
        }
        let indent: usize = code.len() - code.trim_start().len();
        let line: usize = source.line_of(comment.end);
        let later: &[Span] =
            &self.comments[self.comments.partition_point(|other| other.start < comment.end)..];
        let continues = |(index, next): &(usize, &Span)| {
            source.line_of(next.start) == line + index + 1
                && source.starts_line(next.start)
                && source.before(next.start).len() > indent + 1
        };
        &later[..later.iter().enumerate().take_while(continues).count()]
    }
}
