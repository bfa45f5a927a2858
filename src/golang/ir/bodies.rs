//! The functions that were lowered so far.

use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;

use super::body::Body;
use crate::golang::typed::{Program, Typing, Unit, UnitId};

/// Those of one [`Program`].
#[derive(Default)]
pub struct Bodies(FrozenMap<UnitId, Box<Body>, FxBuildHasher>);

impl Bodies {
    pub fn of<'p>(&self, program: &'p Program<'p>, unit: Unit<'p>) -> &Body {
        self.0.get(&unit.id()).unwrap_or_else(|| self.of_checked(program, unit, &unit.check(program)))
    }

    /// For a caller that has looked at the types first.
    pub fn of_checked<'p>(&self, program: &'p Program<'p>, unit: Unit<'p>, typing: &Typing<'p>) -> &Body {
        let lower = || self.0.insert(unit.id(), Box::new(Body::lower(program, unit, typing)));
        self.0.get(&unit.id()).unwrap_or_else(lower)
    }
}
