//! Reads the `switch` statements and tables that turn one set of constants into another.

use std::collections::BTreeMap;

use crate::base::source::{Location, Span};
use crate::golang::ir::{Block, BlockId, Body, Guard, GuardId, Make, OpId, OpKind, Place, Root, Step};
use crate::golang::typed::{TypeName, Unit};

pub(super) struct Mapping {
    /// Of the switch's subject, or the table's type.
    pub location: Location,
    pub function: String,
    pub cases: Vec<Case>,
    pub is_table: bool,
    /// What `default` gives, or else the code after the switch.
    pub fallback: Option<TypeName>,
}

/// The names may be of anything that a package declares.
pub(super) struct Case {
    pub from: TypeName,
    /// With where it is written. `None` if the case does something else.
    pub to: Option<(TypeName, Location)>,
}

/// A case of a `switch`, with its first block. A `default` has no values.
type Arm<'b> = (&'b [OpId], BlockId);

struct Reader<'r> {
    unit: Unit<'r>,
    body: &'r Body,
}

pub(super) fn all_in<'r>(unit: Unit<'r>, body: &'r Body) -> Vec<Mapping> {
    let reader = Reader { unit, body };
    let switches =
        reader.arms_by_subject().into_iter().filter_map(|(subject, arms)| reader.switch(subject, &arms));
    switches.chain(body.all_ops().filter_map(|(id, _)| reader.table(id))).collect()
}

impl<'r> Reader<'r> {
    fn arms_by_subject(&self) -> BTreeMap<OpId, Vec<Arm<'r>>> {
        let mut switches: BTreeMap<OpId, Vec<Arm<'r>>> = BTreeMap::new();
        for (index, block) in self.body.blocks.iter().enumerate() {
            let Some(guard) = block.guard else { continue };
            if let (Guard::Case { subject: Some(subject), values }, _) = self.body.guard(guard) {
                let arms: &mut Vec<Arm<'r>> = switches.entry(*subject).or_default();
                if arms.last().is_none_or(|(_, last)| self.body[*last].guard != Some(guard)) {
                    arms.push((values, BlockId(index)));
                }
            }
        }
        switches
    }

    fn switch(&self, subject: OpId, arms: &[Arm<'r>]) -> Option<Mapping> {
        let body: &Body = self.body;
        let default: Option<BlockId> =
            arms.iter().find(|(values, _)| values.is_empty()).map(|(_, block)| *block);
        let fallback: Option<OpId> = default.or_else(|| self.after(subject)).and_then(|it| self.given_by(it));
        // `return pb.Level(level)` carries every other value over.
        if fallback.is_some_and(|given| body.text(&body[given].span) == body.text(&body[subject].span)) {
            return None;
        }
        let mut cases: Vec<Case> = Vec::new();
        for (values, block) in arms {
            for value in *values {
                cases.push(self.case(*value, self.given_by(*block))?);
            }
        }
        let fallback: Option<TypeName> = fallback.and_then(|given| self.constant(given));
        Some(Mapping { fallback, ..self.mapping(&body[subject].span, cases) })
    }

    /// The block that runs if no case of the switch on `subject` does.
    fn after(&self, subject: OpId) -> Option<BlockId> {
        let head: BlockId = self.body[subject].block;
        let outside: Option<GuardId> = self.body[head].guard;
        self.body.successors(head).iter().copied().find(|next| self.body[*next].guard == outside)
    }

    fn table(&self, literal: OpId) -> Option<Mapping> {
        let OpKind::Make(Make::Literal(ty)) = &self.body[literal].kind else { return None };
        let case = |(step, value): (&Step, OpId)| self.case(step.index()?, Some(self.unwrapped(value)));
        let cases: Vec<Case> = self.body.elements_of(literal).map(case).collect::<Option<_>>()?;
        (!cases.is_empty()).then(|| Mapping { is_table: true, ..self.mapping(ty, cases) })
    }

    fn mapping(&self, span: &Span, cases: Vec<Case>) -> Mapping {
        Mapping {
            location: self.body.at(span),
            function: self.unit.name(),
            cases,
            is_table: false,
            fallback: None,
        }
    }

    fn case(&self, from: OpId, to: Option<OpId>) -> Option<Case> {
        let to = to.and_then(|to| Some((self.constant(to)?, self.body.at(&self.body[to].span))));
        Some(Case { from: self.constant(from)?, to })
    }

    fn constant(&self, value: OpId) -> Option<TypeName> {
        let op = &self.body[value];
        match &op.kind {
            // In the package of generated code that is absent, its constants are not declared.
            OpKind::Constant(_) if self.body.text(&op.span).starts_with(char::is_uppercase) => {
                Some(TypeName::new(self.unit.file().package.clone(), self.body.text(&op.span)))
            }
            kind => kind.place().and_then(Place::global).cloned(),
        }
    }

    /// The first value that `block` returns or assigns. The elements of a literal are neither.
    fn given_by(&self, block: BlockId) -> Option<OpId> {
        let Block { ops, .. } = &self.body[block];
        let is_literal =
            |root: &Root| matches!(root, Root::Value(op) if matches!(self.body[*op].kind, OpKind::Make(_)));
        let given = ops.iter().find_map(|op| match &self.body[*op].kind {
            OpKind::Return(values) => values.first(),
            OpKind::Store(place, value) if !is_literal(&place.root) => Some(value),
            _ => None,
        });
        given.map(|value| self.unwrapped(*value))
    }

    /// The `x` of `x.Enum()`, `ptr.To(x)`, `new(x)` or `Level(x)`.
    fn unwrapped(&self, value: OpId) -> OpId {
        match &self.body[value].kind {
            OpKind::Convert(inner) => self.unwrapped(*inner),
            OpKind::Address { of: Place { root: Root::Value(inner), steps }, .. } if steps.is_empty() => {
                self.unwrapped(*inner)
            }
            OpKind::Call(call) if let [only] = call.arguments[..] => self.unwrapped(only),
            _ => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::golang::ir::testing::with_checkout;

    /// Each as its cases and, after a `_`, its fallback.
    fn mappings(statements: &str) -> Vec<String> {
        let code = format!("const A, B, C = 1, 2, 3; func f(n int, m *pb.M) any {{\n{statements}\n}}");
        with_checkout("message M { int32 level = 1; }", &code, |_, index, file| {
            let shown = |mapping: Mapping| {
                let cases = mapping.cases.iter().map(|case| {
                    format!("{}:{}", case.from.name, case.to.as_ref().map_or("?", |(to, _)| &to.name))
                });
                cases.chain(mapping.fallback.map(|to| format!("_:{}", to.name))).collect::<Vec<_>>().join(" ")
            };
            Unit::all_in(file).flat_map(|unit| all_in(unit, index.body(unit))).map(shown).collect()
        })
    }

    #[test]
    fn a_case_gives_what_it_returns_or_assigns() {
        assert_eq!(mappings("switch n { case A, B: return pb.X.Enum()\ncase C: log() }"), ["A:X B:X C:?"]);
        assert_eq!(mappings("switch n { case A: log(); m.SetLevel(pb.X) }"), ["A:X"]);
        assert_eq!(mappings("switch n { case A: return &pb.M{Level: pb.X} }"), ["A:?"]);
    }

    #[test]
    fn the_fallback_is_the_default_or_what_follows() {
        assert_eq!(mappings("switch n { default: return pb.Y\ncase A: return pb.X }"), ["A:X _:Y"]);
        assert_eq!(mappings("if n > 0 { switch n { case A: return pb.X }; return pb.Y }"), ["A:X _:Y"]);
        assert!(mappings("switch n { case A: return pb.X }; return int32(n)").is_empty());
    }

    #[test]
    fn a_table_has_a_constant_as_each_key() {
        assert_eq!(mappings("type table map[int]int32; return table{A: pb.X, B: pb.Y}"), ["A:X B:Y"]);
        assert_eq!(mappings("return [...]int32{A: pb.X}"), ["A:X"]);
        assert!(mappings("return map[int]int32{A: pb.X, n: pb.Y}").is_empty());
    }
}
