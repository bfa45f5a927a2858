//! Resolves a configured pair to a struct and a message, and compares them and the pairs nested in them.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::comparison::{Comparison, Rename};
use super::shape::{Fit, Shape};
use super::{Typed, Typing};
use crate::base::names;
use crate::base::problem::Problem;
use crate::base::source::{Location, Source};
use crate::golang::{GoType, Packages, TypeName};
use crate::schema::{Message, ProtoFile, Schema};
use crate::workspace::config::drift::PairConfig;

/// A pair's configuration, with the file that it is written in. The preset has none.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub config: &'a PairConfig,
    pub source: Option<&'a Arc<Source>>,
}

impl Pair<'_> {
    pub fn problem<T>(&self, entry: &toml::Spanned<T>, message: String) -> Problem {
        match self.source {
            Some(source) => Problem::new(message).at(source.at(entry.span())),
            None => Problem::new(message),
        }
    }

    pub fn at<T>(&self, entry: &toml::Spanned<T>) -> Option<Location> {
        Some(self.source?.at(entry.span()))
    }

    pub fn message<'a>(&self, schema: &'a Schema) -> Result<(&'a ProtoFile, &'a Message)> {
        let name = self.config.message.get_ref().trim_start_matches('.');
        schema.messages().find(|(_, message)| message.name.as_str() == name).ok_or_else(|| {
            let known = schema.messages().map(|(_, message)| message.name.as_str());
            self.problem(&self.config.message, format!("there is no message `{name}`"))
                .help(offer(name, known))
                .into()
        })
    }

    pub fn struct_name(&self) -> Result<TypeName> {
        let written = self.config.go_struct.get_ref();
        let malformed =
            || self.problem(&self.config.go_struct, format!("`{written}` does not name a struct"));
        Ok(TypeName::parse(written).ok_or_else(|| {
            malformed().help("write the import path, a dot and the name: \"example.com/app/config.Options\"")
        })?)
    }

    /// The pair itself comes first. Nested pairs that `is_configured` are left to their own entries.
    pub fn compare<'a>(
        &self,
        schema: &'a Schema,
        packages: &Packages<'_>,
        typing: &Typing<'_>,
        is_configured: impl Fn(&TypeName, &Message) -> bool,
    ) -> Result<Vec<Comparison<'a>>> {
        let (name, (file, message)) = (self.struct_name()?, self.message(schema)?);
        let Shape::Struct(_, fields) = Shape::of(&GoType::Named(name.clone(), Default::default()), packages)?
        else {
            let message = format!("the package `{}` has no struct `{}`", name.package, name.name);
            bail!(
                self.problem(&self.config.go_struct, message)
                    .help(offer(&name.name, packages.type_names(&name.package)))
            );
        };

        let mut comparisons: Vec<Comparison<'a>> = Vec::new();
        let mut pending = VecDeque::from([(packages.unaliased(&name), fields, file, message, String::new())]);
        let mut unused_renames: Vec<_> = self.config.rename.keys().collect();
        while let Some((go, fields, file, message, path)) = pending.pop_front() {
            if comparisons.iter().any(|done| done.go == go && done.message.name == message.name) {
                continue;
            }
            // A key is `Option`, `Struct.Option`, or the way through nested options: `Limits.Max`.
            let local = |key: &str| {
                key.strip_prefix(&format!("{}.", go.name))
                    .or(key.strip_prefix(&path))
                    .filter(|name| !name.contains('.'))
                    .map(str::to_owned)
            };
            let renames = self.config.rename.iter().filter_map(|(option, field)| {
                Some(Rename {
                    option: local(option.get_ref())?,
                    field: field.get_ref().clone(),
                    location: self.at(field),
                })
            });
            let renames: Vec<Rename> = renames.collect();
            let mut comparison =
                Comparison::new(go.clone(), &fields, (file, message), &renames, (schema, packages))?;
            unused_renames.retain(|key| {
                local(key.get_ref())
                    .is_none_or(|name| comparison.options.iter().all(|option| option.go.name != name))
            });
            comparison.ignored = self
                .config
                .ignore
                .keys()
                .filter_map(|key| Some((local(key.get_ref())?, key.get_ref().clone())))
                .collect();

            for option in comparison.options.iter().filter(|option| !comparison.is_ignored(&option.go.name)) {
                let Fit::Nested(name, fields, file, message) = &option.fit else { continue };
                let name =
                    name.clone().unwrap_or_else(|| TypeName { name: option.go.name.clone(), ..go.clone() });
                // An option may simply hold the generated struct.
                if !is_configured(&name, message) && !matches!(typing.named(&name), Typed::Message(_)) {
                    pending.push_back((
                        name,
                        fields.clone(),
                        file,
                        message,
                        format!("{path}{}.", option.go.name),
                    ));
                }
            }
            comparisons.push(comparison);
        }
        if let Some(key) = unused_renames.first() {
            let known =
                comparisons.iter().flat_map(|comparison| &comparison.options).map(|option| &option.go.name);
            bail!(
                self.problem(key, format!("`{}` has no option `{}` to rename", name.name, key.get_ref()))
                    .help(offer(key.get_ref(), known))
            );
        }
        Ok(comparisons)
    }
}

fn offer<T: AsRef<str> + std::fmt::Display>(wanted: &str, known: impl IntoIterator<Item = T>) -> String {
    match names::nearest(wanted, known, 3).as_slice() {
        [] => "there is none to choose from; check the path in the `[[drift]]` entry of protowarden.toml"
            .to_owned(),
        nearest => format!("the nearest are {}", names::quoted(nearest)),
    }
}
