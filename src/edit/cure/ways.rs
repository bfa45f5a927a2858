//! What the copies that a pair has do to their values.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use super::helpers::Helper;
use super::reading::{Reader, Reading};
use super::wire::Wire;
use crate::drift::{Comparison, Conversion, Direction, Outcome};
use crate::edit::go::{Body, Model};
use crate::golang::typed::{Program, TypeName};

/// The copies of one pair, each read when it is first asked for.
pub struct Ways<'f> {
    pub comparison: &'f Comparison<'f>,
    pub program: &'f Program<'f>,
    pub model: &'f Model<'f>,
    bodies: Vec<OnceCell<Option<Body<'f>>>>,
    wires: OnceCell<Vec<Option<Wire>>>,
    /// By conversion and struct field.
    readings: RefCell<HashMap<(Option<usize>, usize), Reading>>,
}

impl<'f> Ways<'f> {
    pub fn new(comparison: &'f Comparison<'f>, model: &'f Model<'f>) -> Self {
        let bodies = comparison.conversions.iter().map(|_| OnceCell::new()).collect();
        Self {
            comparison,
            program: model.program,
            model,
            bodies,
            wires: OnceCell::new(),
            readings: RefCell::default(),
        }
    }

    pub fn body(&self, conversion: &Conversion) -> Option<&Body<'f>> {
        let body = self.bodies.get(self.comparison.conversions.element_offset(conversion)?)?;
        body.get_or_init(|| Body::around(self.model, &conversion.site.location)).as_ref()
    }

    /// The field of the struct field at `index`.
    pub fn wire(&self, index: usize) -> Option<&Wire> {
        self.wires.get_or_init(|| Wire::of_go_fields(self.comparison, self.program)).get(index)?.as_ref()
    }

    /// Whether the copies of the struct field at `index` can be written again, in each direction of the pair.
    pub fn has_forms(&self, index: usize) -> bool {
        let mut directions =
            [Direction::ToGo, Direction::ToProto].into_iter().filter(|it| self.converts(*it));
        directions.all(|direction| self.copies(index, direction).iter().any(|(_, copy)| copy.form.is_some()))
    }

    pub fn is_two_way(&self) -> bool {
        self.converts(Direction::ToGo) && self.converts(Direction::ToProto)
    }

    pub fn converts(&self, direction: Direction) -> bool {
        self.comparison.conversions.iter().any(|it| it.direction == direction && it.is_whole)
    }

    /// The conversions in `direction` that copy the struct field at `index`, and how.
    pub fn copies(&self, index: usize, direction: Direction) -> Vec<(&'f Conversion, Reading)> {
        let copying = self.comparison.conversions.iter().filter(|conversion| {
            conversion.direction == direction
                && matches!(conversion.outcomes.get(index), Some(Outcome::Copied { .. }))
        });
        copying.map(|conversion| (conversion, self.reading(conversion, index))).collect()
    }

    /// What `conversion` does to the value of the struct field at `index`.
    pub fn reading(&self, conversion: &Conversion, index: usize) -> Reading {
        let read = || match self.body(conversion).zip(self.wire(index)) {
            Some((body, wire)) => {
                Reader { body, comparison: self.comparison, conversion, index, wire }.read()
            }
            None => Reading { is_plain: false, form: None },
        };
        let position: Option<usize> = self.comparison.conversions.element_offset(conversion);
        self.readings.borrow_mut().entry((position, index)).or_insert_with(read).clone()
    }

    /// The functions that take or give `own`: in its package, those of the conversions, and `others`.
    pub fn helpers_for<'p>(
        &self,
        own: &TypeName,
        others: impl Iterator<Item = &'p Arc<str>>,
    ) -> Vec<Helper<'f>> {
        let files =
            self.comparison.conversions.iter().filter_map(|it| self.program.file(it.site.location.path()));
        let packages: Vec<Arc<str>> =
            files.map(|file| &file.package).chain([&own.package]).cloned().chain(others.cloned()).collect();
        Helper::all_for(self.model, own, &packages)
    }
}
