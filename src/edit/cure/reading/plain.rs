//! Whether a copy leaves the value as it is, at most cast or wrapped.

use rustc_hash::FxHashSet;

use super::Reader;
use crate::golang::ir::library::{Fact, is_unwrapper};
use crate::golang::ir::{OpId, OpKind, Place, Root, Step};

impl Reader<'_, '_> {
    pub(super) fn is_plain(&self, value: OpId) -> bool {
        let (mut pending, mut seen): (Vec<OpId>, FxHashSet<OpId>) = (vec![value], FxHashSet::default());
        while let Some(op) = pending.pop() {
            let Some(earlier) = self.unchanged_inputs(op) else { return false };
            pending.extend(earlier.into_iter().filter(|earlier| seen.insert(*earlier)));
        }
        true
    }

    /// Whether `op` loads the field that is copied, or what that points to.
    pub(super) fn reads_source(&self, op: OpId) -> bool {
        let OpKind::Load(place) = self.body.code.kind(op) else { return false };
        let last: Option<&Step> = place.steps.iter().rfind(|step| !matches!(step, Step::Pointee));
        matches!(last, Some(Step::Field(_, selector)) if self.is_source(selector))
    }

    /// The values that `op` hands on as they are. There are none at the source, and `None` means that it changes one.
    fn unchanged_inputs(&self, op: OpId) -> Option<Vec<OpId>> {
        let code = self.body.code;
        let unwrapped = || {
            let receiver: OpId = code.receiver(op)?;
            (is_unwrapper(code.called_name(op)?) && code.is_library_value(receiver)).then_some(receiver)
        };
        let wrapped = || match code.elements(op).collect::<Vec<(&Place, OpId)>>()[..] {
            [(place, value)] if place.fields().any(|(field, _)| is_unwrapper(&field.name)) => Some(value),
            _ => code.argument_if(op, Fact::Wraps),
        };
        match code.kind(op) {
            OpKind::Load(place) | OpKind::Address { of: place, .. } => self.inputs_of_place(place),
            OpKind::Compute { .. } => None,
            _ => {
                let inner: Option<OpId> = self.cast_value(op).or(self.appended(op)).or(code.boxed(op));
                inner
                    .or_else(wrapped)
                    .or_else(unwrapped)
                    .map(|inner| vec![inner])
                    .or_else(|| self.as_traced())
            }
        }
    }

    fn inputs_of_place(&self, Place { root, steps }: &Place) -> Option<Vec<OpId>> {
        for (position, step) in steps.iter().enumerate().rev() {
            match step {
                Step::Field(_, selector) if self.is_source(selector) => return Some(Vec::new()),
                Step::Field(field, _)
                    if is_unwrapper(&field.name)
                        && !field.is_in_message()
                        && self.body.code.is_in_library_value(root, &steps[..=position]) => {}
                Step::Pointee => {}
                Step::Slice => return None,
                _ => return self.as_traced(),
            }
        }
        match *root {
            Root::Value(value) => Some(vec![value]),
            Root::Variable(variable) if let Some(list) = self.ranged(variable) => Some(vec![list]),
            Root::Variable(variable)
                if let Some(all) = self.assignments(variable).filter(|all| !all.is_empty()) =>
            {
                Some(all.iter().map(|it| it.value).collect())
            }
            _ => self.as_traced(),
        }
    }

    /// Where this function does not show it, drift's word counts.
    fn as_traced(&self) -> Option<Vec<OpId>> {
        self.is_traced_unchanged().then(Vec::new)
    }
}
