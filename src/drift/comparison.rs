//! One struct beside one message: which field stands for each option.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};

use super::conversion::Conversion;
use super::shape::{Fit, Shape};
use crate::base::finding::Subject;
use crate::base::names::{self, folded};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::golang::{Packages, StructField, TypeName, go_type};
use crate::kubernetes::{self, Replacement};
use crate::schema::{Field, Message, ProtoFile, Schema};

pub struct Comparison<'a> {
    /// For an unnamed struct, the name of the option that has it.
    pub go: TypeName,
    pub file: &'a ProtoFile,
    pub message: &'a Message,
    pub options: Vec<GoOption<'a>>,
    pub conversions: Vec<Conversion>,
    /// The options and fields that `ignore` names, each with its key there.
    pub ignored: HashMap<String, String>,
}

pub struct GoOption<'a> {
    pub go: StructField,
    /// The embedded structs that it is promoted from, the outermost first.
    pub promoted_from: Vec<String>,
    pub shape: Shape,
    pub field: Option<&'a Field>,
    /// The older fields that `field` is the peer of.
    pub superseded: Vec<&'a Field>,
    pub fit: Fit<'a>,
}

/// A `rename` entry: an option, and its field.
pub struct Rename {
    pub option: String,
    pub field: String,
    /// `None` in the preset.
    pub location: Option<Location>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        go: TypeName,
        fields: &[StructField],
        (file, message): (&'a ProtoFile, &'a Message),
        renames: &[Rename],
        (schema, packages): (&'a Schema, &Packages<'_>),
    ) -> Result<Self> {
        let mut comparison =
            Self { go, file, message, options: Vec::new(), conversions: Vec::new(), ignored: HashMap::new() };
        comparison.collect_options(fields, renames, packages)?;
        comparison.match_fields(renames)?;
        for option in &mut comparison.options {
            option.fit = option.field.map_or(Fit::Unknown, |field| option.shape.fit(field, schema));
        }
        Ok(comparison)
    }

    /// Level by level, as a field hides those of the same name that are embedded deeper.
    fn collect_options(
        &mut self,
        fields: &[StructField],
        renames: &[Rename],
        packages: &Packages<'_>,
    ) -> Result<()> {
        let mut level: Vec<(Vec<String>, StructField)> =
            fields.iter().map(|field| (Vec::new(), field.clone())).collect();
        let mut seen: HashSet<String> = HashSet::new();
        while !level.is_empty() {
            for (promoted_from, field) in std::mem::take(&mut level) {
                let is_lock = field.ty.core_name().is_some_and(|name| name.package == "sync");
                if !seen.insert(field.name.clone()) || is_lock || !(field.is_exported() || field.is_embedded)
                {
                    continue;
                }
                let shape = match Shape::of(&field.ty, packages) {
                    // The type of a plain field can go unchecked, but an embedded one may hide options.
                    Err(error)
                        if !field.is_embedded
                            && error
                                .downcast_ref::<Problem>()
                                .is_some_and(|problem| problem.location.is_none()) =>
                    {
                        Shape::Unknown
                    }
                    shape => shape.with_context(|| {
                        format!("cannot read the type of {}.{}", self.go.name, field.name)
                    })?,
                };
                let is_one_field = self.message.has_field_like(&field.name)
                    || renames.iter().any(|rename| rename.option == field.name);
                match shape {
                    Shape::Struct(_, inner) if field.is_embedded && !is_one_field => {
                        let path = [promoted_from, vec![field.name]].concat();
                        level.extend(inner.iter().map(|inner| (path.clone(), inner.clone())));
                    }
                    _ if !field.is_exported() => {}
                    shape => self.options.push(GoOption {
                        go: field,
                        promoted_from,
                        shape,
                        field: None,
                        superseded: Vec::new(),
                        fit: Fit::Unknown,
                    }),
                }
            }
        }
        // In the order declared, with promoted options where their struct is embedded.
        self.options.sort_by_key(|option| {
            fields
                .iter()
                .position(|field| field.name == *option.promoted_from.first().unwrap_or(&option.go.name))
        });
        Ok(())
    }

    fn match_fields(&mut self, renames: &[Rename]) -> Result<()> {
        let (file, message) = (self.file, self.message);
        let peers: Vec<&'a Field> = message
            .fields
            .iter()
            .map(|field| kubernetes::peer_of(file, message, field).unwrap_or(field))
            .collect();
        let mut claimed: HashSet<i32> = HashSet::new();
        for rename in renames {
            let Some(index) = message.fields.iter().position(|field| field.name() == rename.field) else {
                let question = names::did_you_mean(&rename.field, message.fields.iter().map(Field::name))
                    .unwrap_or_default();
                let mut problem = Problem::new(format!("`{}` has no field `{}`", message.name, rename.field));
                problem.location = rename.location.clone();
                bail!(problem.help(question));
            };
            if let Some(option) = self.options.iter_mut().find(|option| option.go.name == rename.option) {
                option.field = Some(peers[index]);
                claimed.insert(peers[index].number);
            }
        }
        let is_same = |option: &str, field: &Field| folded(option) == folded(field.name());
        for matches in [is_same, is_named_for_its_type] {
            for option in
                self.options.iter_mut().filter(|option| option.field.is_none_or(Field::is_deprecated))
            {
                let matching = message.fields.iter().zip(&peers).filter(|(field, peer)| {
                    matches(&option.go.name, field) && !claimed.contains(&peer.number)
                });
                option.field =
                    matching.map(|(_, peer)| *peer).min_by_key(|peer| peer.is_deprecated()).or(option.field);
                claimed.extend(option.field.map(|field| field.number));
            }
        }
        for option in &mut self.options {
            let is_superseded = |(old, peer): &(&Field, &&Field)| {
                option.field.is_some_and(|field| field.number == peer.number && field.number != old.number)
            };
            option.superseded =
                message.fields.iter().zip(&peers).filter(is_superseded).map(|(old, _)| old).collect();
        }
        Ok(())
    }

    pub fn is_ignored(&self, name: &str) -> bool {
        self.ignored.contains_key(name)
    }

    /// Whether Go code names the struct, the message, or enough of their fields to convert them.
    pub fn is_mentioned_in(&self, code: &str) -> bool {
        let members = self.options.iter().filter(|option| code.contains(&option.go.name)).count();
        code.contains(&self.go.name)
            || code.contains(&go_type(self.file, self.message))
            || 2 * members > self.options.len()
    }

    pub fn subject(&self, option: &GoOption<'_>) -> Subject {
        Subject::member(&self.go.name, &option.go.name)
    }

    /// The index of the option that `field` carries.
    pub fn option_of(&self, field: &Field) -> Option<usize> {
        self.options.iter().position(|option| {
            option.field.iter().chain(&option.superseded).any(|own| own.number == field.number)
        })
    }

    pub fn orphans(&self) -> impl Iterator<Item = &'a Field> {
        self.message.live_fields().filter(|field| self.option_of(field).is_none())
    }
}

/// `WaitTime` and `wait_duration`, `Pod` and `pod_bytes`: the names that peers have.
fn is_named_for_its_type(option: &str, field: &Field) -> bool {
    let carriers = [Replacement::Timestamp, Replacement::Duration, Replacement::String, Replacement::Bytes];
    let (option, name) = (folded(option), folded(field.name()));
    let carrier = carriers.into_iter().find(|carrier| {
        carrier.type_name() == field.ty.name.as_str() || Replacement::of(&field.ty) == Some(*carrier)
    });
    let is_named_so = carrier.and_then(|carrier| name.strip_suffix(carrier.suffix())) == Some(&option);
    let time_stem = name.strip_suffix("duration").or(name.strip_suffix("timestamp"));
    is_named_so || time_stem.is_some_and(|stem| option.strip_suffix("time") == Some(stem))
}
