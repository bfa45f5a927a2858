//! Resolves a configured pair to a struct and a message, and compares them and the pairs nested in them.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Basis, Comparison};
use super::matching::Rename;
use super::schemas::Declared;
use super::shape::{Fit, Shape, Shapes};
use super::survey::{Subjects, Survey};
use super::transfer::{MessageId, Transfer};
use crate::base::problem::Problem;
use crate::base::source::{Location, Source};
use crate::base::{names, paths};
use crate::golang::typed::{GoType, Program, StructType, TypeName};
use crate::workspace::GoTree;
use crate::workspace::config::drift::PairConfig;
use crate::workspace::{Patterns, Workspace};

/// The pairs that are compared already, or have an entry of their own.
pub(super) type Taken = FxHashSet<(TypeName, MessageId)>;

/// A pair's configuration, with the file that it is written in. The preset has none.
#[derive(Clone, Copy)]
pub(super) struct Pair<'c> {
    pub config: &'c PairConfig,
    pub source: Option<&'c Arc<Source>>,
}

/// A pair whose struct was found.
pub(super) struct Resolved<'c, 'a> {
    pub pair: Pair<'c>,
    pub go: TypeName,
    fields: Arc<StructType>,
    /// Every message of the name. There is at least one.
    pub messages: Vec<Declared<'a>>,
    /// The files that may hold its conversions, if not all may.
    pub conversions: Option<Patterns>,
}

impl<'c> Pair<'c> {
    fn problem<T>(&self, entry: &toml::Spanned<T>, message: String) -> Problem {
        let mut problem = Problem::new(message);
        problem.location = self.at(entry);
        problem
    }

    pub fn at<T>(&self, entry: &toml::Spanned<T>) -> Option<Location> {
        Some(self.source?.at(entry.span()))
    }

    /// The keys under `ignore`.
    pub fn ignores(self) -> impl Iterator<Item = (String, Location)> {
        self.config.ignore.keys().filter_map(move |key| Some((key.get_ref().clone(), self.at(key)?)))
    }

    pub fn message_name(&self) -> &'c str {
        self.config.message.get_ref().trim_start_matches('.')
    }

    /// `absence` says that some modules could not be looked into.
    pub fn messages<'a>(
        &self,
        by_name: &FxHashMap<&str, Vec<Declared<'a>>>,
        absence: Option<&str>,
    ) -> Result<Vec<Declared<'a>>> {
        let name = self.message_name();
        let Some(messages) = by_name.get(name) else {
            let problem = self.problem(&self.config.message, format!("there is no message `{name}`"));
            let help: Vec<String> =
                [offer(name, by_name.keys())].into_iter().chain(absence.map(str::to_owned)).collect();
            bail!(problem.help(help.join("\n")));
        };
        Ok(messages.clone())
    }

    pub fn struct_name(&self) -> Result<TypeName, Problem> {
        let written = self.config.go_struct.get_ref();
        TypeName::parse(written).ok_or_else(|| {
            self.problem(&self.config.go_struct, format!("`{written}` does not name a struct"))
                .help("write the import path, a dot and the name: \"example.com/app/config.Options\"")
        })
    }

    pub fn resolve<'a>(
        self,
        messages: Vec<Declared<'a>>,
        program: &Program<'_>,
        workspace: &Workspace,
    ) -> Result<Resolved<'c, 'a>> {
        let name = self.struct_name()?;
        let ty = GoType::named(name.clone());
        let Shape::Struct(_, fields) = Shapes { program, may_fetch: true }.of(&ty)? else {
            let message = format!("the package `{}` has no struct `{}`", name.package, name.name);
            let help = offer(&name.name, program.type_names(&name.package));
            bail!(self.problem(&self.config.go_struct, message).help(help));
        };
        let go = program.name_of(&ty).unwrap_or(name);
        Ok(Resolved { pair: self, go, fields, messages, conversions: self.conversions(workspace)? })
    }

    fn conversions(&self, workspace: &Workspace) -> Result<Option<Patterns>> {
        let Some(patterns) = &self.config.conversions else { return Ok(None) };
        for pattern in patterns.get_ref() {
            let matcher = Patterns::new(&workspace.root, &[pattern])?;
            if !workspace.inventory().go_files.iter().any(|file| matcher.covers(file)) {
                let problem = self.problem(patterns, format!("`{pattern}` matches no Go file"));
                bail!(problem.help("paths in `conversions` are relative to protowarden.toml"));
            }
        }
        Patterns::new(&workspace.root, patterns.get_ref()).map(Some)
    }
}

impl<'a> Resolved<'_, 'a> {
    /// Of several messages with the name, the one whose Go package the struct is converted to, else the
    /// only one that has a Go package.
    pub fn message(&self, survey: &Survey<'_, 'a>, tree: &GoTree<'_>) -> Result<Declared<'a>> {
        let with_package: Vec<Declared<'a>> =
            self.messages.iter().copied().filter(|(file, _)| tree.has_go_package(file)).collect();
        let is_converted = |(file, message): &Declared<'a>| {
            let packages = tree.generated_packages(file);
            let shares_package = |(other, _): &Declared<'a>| {
                other.path() != file.path() && tree.generated_packages(other) == packages
            };
            survey.converts(&self.go, message) && !with_package.iter().any(shares_package)
        };
        let converted =
            || -> Vec<Declared<'a>> { self.messages.iter().copied().filter(is_converted).collect() };
        let only = |messages: &[Declared<'a>]| if let [only] = messages { Some(*only) } else { None };
        if let Some(message) =
            only(&self.messages).or_else(|| only(&converted())).or_else(|| only(&with_package))
        {
            return Ok(message);
        }
        let files = names::quoted(self.messages.iter().map(|(file, _)| paths::shown(file.path())));
        let message = format!("`{}` is declared in more than one file: {files}", self.pair.message_name());
        let help = "list the files that are not meant under `exclude` in protowarden.toml";
        bail!(self.pair.problem(&self.pair.config.message, message).help(help))
    }

    /// The pair itself comes first, then the nested ones that are not `taken`.
    pub fn compare(
        &self,
        (file, message): Declared<'a>,
        survey: &Survey<'_, 'a>,
        taken: &mut Taken,
    ) -> Result<Vec<Comparison<'a>>> {
        let Pair { config, .. } = self.pair;
        let admits = |transfer: &Transfer| {
            self.conversions.as_ref().is_none_or(|files| files.covers(transfer.site.location.path()))
        };
        let mut comparisons: Vec<Comparison<'a>> = Vec::new();
        let mut pending =
            VecDeque::from([(self.go.clone(), Arc::clone(&self.fields), file, message, String::new())]);
        let mut unused_renames: Vec<&toml::Spanned<String>> = config.rename.keys().collect();
        while let Some((go, fields, file, message, path)) = pending.pop_front() {
            // A key is `Option`, `Struct.Option`, or the way through nested struct fields: `Limits.Max`.
            let own_prefix = format!("{}.", go.name);
            let local = |key: &toml::Spanned<String>| -> Option<String> {
                let name = key.get_ref().strip_prefix(&own_prefix).or(key.get_ref().strip_prefix(&path))?;
                (!name.contains('.')).then(|| name.to_owned())
            };
            let rename = |(go_field, field): (_, &toml::Spanned<String>)| {
                Some(Rename {
                    go_field: local(go_field)?,
                    field: field.get_ref().clone(),
                    location: self.pair.at(field),
                })
            };
            let renames: Vec<Rename> = config.rename.iter().filter_map(rename).collect();
            let basis = if path.is_empty() {
                Basis::Configured(self.pair.at(&config.go_struct))
            } else {
                Basis::Nested
            };
            let subjects = Subjects {
                go: go.clone(),
                fields: &fields,
                file,
                message,
                basis,
                renames: &renames,
                admits: &admits,
            };
            let mut comparison = survey.compare(subjects)?;

            let go_fields: FxHashSet<&str> =
                comparison.go_fields.iter().map(|go_field| &*go_field.go.name).collect();
            unused_renames.retain(|key| local(key).is_none_or(|name| !go_fields.contains(name.as_str())));
            comparison.ignored =
                config.ignore.keys().filter_map(|key| Some((local(key)?, key.get_ref().clone()))).collect();
            for go_field in
                comparison.go_fields.iter().filter(|go_field| !comparison.is_ignored(&go_field.go.name))
            {
                let Fit::Nested(name, fields, file, message) = &go_field.fit else { continue };
                let name = name
                    .clone()
                    .unwrap_or_else(|| TypeName { name: Arc::clone(&go_field.go.name), ..go.clone() });
                if taken.insert((name.clone(), MessageId::of(message))) {
                    pending.push_back((
                        name,
                        Arc::clone(fields),
                        file,
                        message,
                        format!("{path}{}.", go_field.go.name),
                    ));
                }
            }
            comparisons.push(comparison);
        }
        if let Some(key) = unused_renames.first() {
            let known = comparisons
                .iter()
                .flat_map(|comparison| &comparison.go_fields)
                .map(|go_field| &go_field.go.name);
            let message = format!("`{}` has no field `{}` to rename", self.go.name, key.get_ref());
            bail!(self.pair.problem(key, message).help(offer(key.get_ref(), known)));
        }
        Ok(comparisons)
    }
}

pub(super) fn messages_by_name<'a>(
    messages: impl Iterator<Item = Declared<'a>>,
) -> FxHashMap<&'a str, Vec<Declared<'a>>> {
    let mut by_name: FxHashMap<&str, Vec<Declared<'_>>> = FxHashMap::default();
    for (file, message) in messages {
        by_name.entry(message.name.as_str()).or_default().push((file, message));
    }
    by_name
}

fn offer<T: AsRef<str> + std::fmt::Display>(wanted: &str, known: impl IntoIterator<Item = T>) -> String {
    match names::nearest(wanted, known, 3).as_slice() {
        [] => "there is none to choose from; check the path in the `[[drift]]` entry of protowarden.toml"
            .to_owned(),
        nearest => format!("the nearest are {}", names::quoted(nearest)),
    }
}
