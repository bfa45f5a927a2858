//! Whether new rules refuse something that the old ones accepted.

use std::mem::discriminant;

use super::constraint::{Constraint, Test};
use super::rules::Rules;
use super::rules::Validator::{self, ProtocGenValidate, Protovalidate};
use super::scale::{Datum, Found, Scale};

/// The formats that the two validators read differently: the stricter one, and a text that only it refuses.
const STRICTER: [(&str, Validator, &str); 9] = [
    ("email", Protovalidate, "Jo <jo@example.com>"),
    ("hostname", Protovalidate, "node.1"),
    ("address", Protovalidate, "node.1"),
    ("uri", Protovalidate, "https://example.com/a|b"),
    ("uri_ref", Protovalidate, "/a|b"),
    ("ipv4", Protovalidate, "::ffff:10.0.0.1"),
    ("address", ProtocGenValidate, "fe80::1%en0"),
    ("ip", ProtocGenValidate, "fe80::1%en0"),
    ("ipv6", ProtocGenValidate, "fe80::1%en0"),
];

#[derive(Debug, PartialEq)]
pub enum Tightening {
    /// `witness` was valid, and is not.
    Refuses {
        rule: String,
        witness: Option<String>,
    },
    NotCompared {
        rule: String,
    },
}

impl Rules {
    /// The first thing that these rules demand and `old` did not. One that is certain comes first.
    pub fn tightening_of(&self, old: &Self) -> Option<Tightening> {
        let mut found = if self == old { Vec::new() } else { self.tightenings(old) };
        found.sort_by_key(|it| matches!(it, Tightening::NotCompared { .. }));
        found.into_iter().next()
    }

    /// For a field that old programs do not know, and so never set.
    pub fn refusal_of_unset(&self) -> Option<Tightening> {
        let zero = self.scale.unwrap_or(Scale::Count).zero();
        let witness = Some("a message without it".to_owned());
        if self.is_required {
            return Some(Tightening::Refuses { rule: "required".to_owned(), witness });
        }
        if self.has_presence || self.skips_zero {
            return None;
        }
        match self.constraints.iter().find(|it| it.test.accepts(&zero) == Some(false)) {
            Some(refusing) => Some(Tightening::Refuses { rule: refusing.written.clone(), witness }),
            None => self.constraints.iter().find(|it| it.test.accepts(&zero).is_none()).map(not_compared),
        }
    }

    fn tightenings(&self, old: &Self) -> Vec<Tightening> {
        let scale = old.scale.or(self.scale).unwrap_or(Scale::Count);
        if self.scale.is_some_and(|own| discriminant(&own) != discriminant(&scale)) {
            return self.constraints.iter().map(not_compared).collect();
        }
        let mut found: Vec<Tightening> = Vec::from_iter(self.of_zero(old, scale));
        found.extend(self.constraints.iter().filter_map(|it| self.of_constraint(it, old, scale)));
        found.extend(self.of_validator(old));
        if old.skips_contents && !self.skips_contents {
            found.push(Tightening::Refuses { rule: "the rules of its type".to_owned(), witness: None });
        }
        for (name, part) in &self.parts {
            let before = old.parts.iter().find(|(known, _)| known == name);
            let mut in_part = part.tightenings(before.map_or(&Self::default(), |(_, rules)| rules));
            for Tightening::Refuses { rule, .. } | Tightening::NotCompared { rule } in &mut in_part {
                *rule = format!("{name}.{rule}");
            }
            found.extend(in_part);
        }
        // A key that is not known may have been what let values pass.
        let dropped = self.dropped_from(old).filter(|it| matches!(it.test, Test::Unknown(_)));
        if self.is_required || !self.constraints.is_empty() {
            found.extend(dropped.map(not_compared));
        }
        found
    }

    /// Not being set, and zero, have rules of their own.
    fn of_zero(&self, old: &Self, scale: Scale) -> Option<Tightening> {
        let zero = scale.zero();
        let was_unchecked =
            if old.has_presence { !old.is_required } else { old.skips_zero && !old.is_required };
        let was_valid = if old.has_presence { !old.is_required } else { old.accepts(&zero) != Some(false) };
        if was_valid
            && (self.is_required || was_unchecked)
            && let Some(found) = self.refusal_of_unset()
        {
            return Some(found);
        }
        if old.accepts(&zero) != Some(true) || self.accepts(&zero) != Some(false) {
            return None;
        }
        // Without presence, `required` refuses zero.
        let refusing = self.constraints.iter().find(|it| it.test.accepts(&zero) == Some(false));
        let rule: String = refusing.map_or("required", |it| &it.written).to_owned();
        Some(Tightening::Refuses {
            rule,
            witness: Some(if self.scale.or(old.scale).is_some() {
                scale.show(&zero)
            } else {
                "its zero value".to_owned()
            }),
        })
    }

    /// A format that both revisions name, and that a stricter validator now checks.
    fn of_validator(&self, old: &Self) -> Option<Tightening> {
        let is_new = |validator: &Validator| {
            self.validators.contains(validator) && !old.validators.contains(validator)
        };
        STRICTER.iter().filter(|(_, validator, _)| is_new(validator)).find_map(
            |&(format, validator, text)| {
                let is_format = |it: &&Constraint| it.key == format && it.written.starts_with("string");
                let kept: &Constraint =
                    old.constraints.iter().find(is_format).and(self.constraints.iter().find(is_format))?;
                let text = Datum::Text(text.into());
                let by: &str =
                    if validator == Protovalidate { "protovalidate" } else { "protoc-gen-validate" };
                let witness: Option<String> =
                    (old.accepts(&text) != Some(false)).then(|| Scale::Text.show(&text));
                Some(Tightening::Refuses { rule: format!("{} of {by}", kept.written), witness })
            },
        )
    }

    fn of_constraint(&self, new: &Constraint, old: &Self, scale: Scale) -> Option<Tightening> {
        if old.constraints.iter().any(|before| before.test.implies(&new.test)) {
            return None;
        }
        let rule = new.written.clone();
        let found = match old.find(scale, Some(&new.test)) {
            Found::Nothing => return None,
            Found::Value(datum) if old.accepts(&datum) == Some(true) => {
                return Some(Tightening::Refuses { rule, witness: Some(scale.show(&datum)) });
            }
            Found::Value(datum) => Some(datum),
            Found::GaveUp => None,
        };
        // It may only say in other words what another rule said. That is known where the other accepts `found`.
        let may_replace = |dropped: &Constraint| match (&found, &dropped.test, &new.test) {
            (Some(datum), test, _) => test.accepts(datum).is_none(),
            // One such rule in the place of another was compared above.
            (None, Test::Size(..), Test::Size(..)) | (None, Test::Flag(_), Test::Flag(_)) => false,
            (None, ..) => true,
        };
        let is_doubtful = matches!(new.test, Test::Unknown(_)) || self.dropped_from(old).any(may_replace);
        Some(if is_doubtful { not_compared(new) } else { Tightening::Refuses { rule, witness: None } })
    }

    fn dropped_from<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a Constraint> {
        old.constraints
            .iter()
            .filter(|before| !self.constraints.iter().any(|it| it.test.implies(&before.test)))
    }
}

fn not_compared(constraint: &Constraint) -> Tightening {
    Tightening::NotCompared { rule: constraint.written.clone() }
}
