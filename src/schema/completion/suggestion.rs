//! One thing that may be written at a place.

use crate::schema::declarations::{Declaration, Element};
use crate::schema::model::ProtoFile;

pub struct Suggestion<'a> {
    pub text: String,
    pub sort: Sort,
    pub declaration: Option<Declaration<'a>>,
    /// What must be imported for it.
    pub needs: Option<Needed<'a>>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Sort {
    Keyword,
    Scalar,
    Constant,
    Number,
    File,
    Name(Element),
}

#[derive(Clone, Copy)]
pub enum Needed<'a> {
    File(&'a ProtoFile),
    WellKnown(&'static str),
}

impl<'a> Suggestion<'a> {
    pub fn new(text: impl Into<String>, sort: Sort) -> Self {
        Self { text: text.into(), sort, declaration: None, needs: None }
    }

    pub(super) fn of(text: impl Into<String>, declaration: Declaration<'a>) -> Self {
        Self { declaration: Some(declaration), ..Self::new(text, Sort::Name(declaration.element)) }
    }
}
