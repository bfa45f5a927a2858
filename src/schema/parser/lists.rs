//! Reads what is listed between commas: options in brackets, ranges and reserved names.

use std::ops::RangeInclusive;

use super::cursor::{Cursor, Parsed};
use crate::base::source::Span;
use crate::schema::lexer::Token;
use crate::schema::model::Reserved;
use crate::schema::options::Options;

impl Cursor<'_> {
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<(T, Span)>> {
        let mut items = vec![self.spanned(&mut item)?];
        while self.eat(",") {
            items.push(self.spanned(&mut item)?);
        }
        Ok(items)
    }

    pub fn bracketed_options(&mut self) -> Parsed<Options> {
        let mut options = Options::default();
        if self.eat("[") {
            self.list(|cursor| cursor.setting(&mut options.0))?;
            self.expect("]")?;
        }
        Ok(options)
    }

    /// A `reserved` statement, added to `reserved`. `max` is the number that the word `max` stands for.
    pub fn reserved(&mut self, reserved: &mut Reserved, max: i32) -> Parsed<()> {
        self.advance();
        let names = match self.kind() {
            Some(Token::Text) => self.list(Self::text)?,
            Some(Token::Word) => self.list(|cursor| cursor.word().map(str::to_owned))?,
            _ => {
                for (range, span) in self.list(|cursor| cursor.range(max))? {
                    reserved.numbers.push(range);
                    reserved.number_spans.push(span);
                }
                Vec::new()
            }
        };
        for (name, span) in names {
            reserved.names.push(name);
            reserved.name_spans.push(span);
        }
        self.expect(";")
    }

    pub fn range(&mut self, max: i32) -> Parsed<RangeInclusive<i32>> {
        let first = self.integer()?;
        if !self.eat("to") {
            return Ok(first..=first);
        }
        let last = if self.eat("max") { max } else { self.integer()? };
        Ok(first..=last)
    }
}
