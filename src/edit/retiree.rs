//! The fields that are to be retired.

use crate::base::source::Span;
use crate::schema::{Field, Message, ProtoFile};

#[derive(Clone, Copy)]
pub struct Retiree<'a> {
    pub file: &'a ProtoFile,
    pub message: &'a Message,
    pub field: &'a Field,
}

/// The statements of the retired fields of one file.
pub struct Gone(Vec<Span>);

impl Gone {
    pub fn new<'a>(retirees: impl IntoIterator<Item = &'a Retiree<'a>>) -> Self {
        let mut spans: Vec<Span> =
            retirees.into_iter().map(|retiree| retiree.field.statement.clone()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|inner, group| group.contains(&inner.start));
        Self(spans)
    }

    pub fn contains(&self, offset: usize) -> bool {
        let next: usize = self.0.partition_point(|span| span.end <= offset);
        self.0.get(next).is_some_and(|span| span.contains(&offset))
    }
}
