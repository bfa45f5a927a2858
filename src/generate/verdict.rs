//! Tells a stale file from one that a discovered recipe does not reproduce. The second is left alone.

use std::collections::{BTreeSet, HashSet};

use camino::Utf8PathBuf;
use rayon::prelude::*;
use serde_json::Value;

use super::base::Base;
use super::inputs::Input;
use super::output::{Difference, Output, SchemaChange};
use super::schema_change::SchemaChanges;
use crate::base::names;
use crate::golang::generated::{Declaration, comment_words, declarations, imported_packages};
use crate::golang::{GoMod, Header};
use crate::workspace::config::generate::Scope;

/// Sets `withheld` on each output of a discovered target that would replace code which it does not explain.
pub fn withhold_doubtful(outputs: &mut [Vec<Output<'_>>], changes: &SchemaChanges, base: &Base<'_>) {
    let mut pending: Vec<&mut Output<'_>> =
        outputs.iter_mut().flatten().filter(|output| !output.is_current()).collect();
    let is_discovered = |output: &&mut &mut Output<'_>| output.target.evidence.is_some();
    pending.par_iter_mut().filter(is_discovered).filter(|output| output.is_go()).for_each(|output| {
        output.withheld = Rewrite::new(output, changes)
            .and_then(|mut rewrite| rewrite.doubt_about_go())
            .map(|what| made_otherwise(output, &what));
    });
    let is_rewritten =
        |output: &&&mut Output<'_>| output.is_go() && output.withheld.is_none() && !only_drops_text(output);
    let go_sources = pending.iter().filter(is_rewritten).filter_map(|output| output.source);
    let mut edited: HashSet<Utf8PathBuf> = go_sources.map(|input| input.file.path().to_owned()).collect();

    pending.retain(|output| output.target.evidence.is_some());
    let documents = pending.iter().filter(|output| !output.is_go()).filter_map(|output| output.unit);
    edited.extend(uncommitted(documents.flat_map(|unit| unit.files()).collect(), base));
    pending.par_iter_mut().filter(|output| !output.is_go()).for_each(|output| {
        output.withheld = Rewrite::new(output, changes)
            .and_then(|rewrite| rewrite.doubt_about_document(&edited))
            .map(|what| made_otherwise(output, &what));
    });
    withhold_other_flavours(&mut pending, base);

    // Allow the write if the output equals HEAD's copy.
    pending.retain(|output| output.withheld.is_some());
    for output in
        pending.into_iter().filter(|output| base.bytes(&output.file.path).as_ref() == Some(&output.file.new))
    {
        output.withheld = None;
    }
}

/// A plugin outside the catalogue may write one file for sources that discovery has put in several runs.
pub fn withhold_contested(outputs: &mut [Vec<Output<'_>>], proven: &HashSet<Utf8PathBuf>) {
    let is_guessed =
        |output: &&mut Output<'_>| output.plugin.inferred.plugin && output.plugin.known.is_none();
    let mut guessed: Vec<&mut Output<'_>> = outputs.iter_mut().flatten().filter(is_guessed).collect();
    guessed.sort_by(|one, other| one.file.path.cmp(&other.file.path));
    for rivals in guessed.chunk_by_mut(|one, other| one.file.path == other.file.path) {
        let disagrees = |output: &&mut Output<'_>| {
            output.file.new != rivals[0].file.new
                || (proven.contains(&output.file.path) && !output.is_current())
        };
        if rivals.iter().any(disagrees) {
            for output in rivals {
                output.withheld =
                    Some(format!("{} writes it for sources that run apart", output.plugin.name));
            }
        }
    }
}

/// The gogo plugins, and those built on them, share a header and differ in the options that they set themselves.
fn may_set_options(output: &Output<'_>) -> bool {
    output.plugin.inferred.plugin
        && output.plugin.known.is_some_and(|known| known.holds_messages && !known.is_protogen)
}

/// Custom options that differ though the source is as committed were set by another flavour of the plugin.
fn withhold_other_flavours(pending: &mut [&mut Output<'_>], base: &Base<'_>) {
    let is_suspect = |output: &Output<'_>| {
        may_set_options(output)
            && matches!(&output.schema_change, SchemaChange::Some(change) if change.is_in_custom_options)
    };
    let sources = pending.iter().filter(|output| is_suspect(output)).filter_map(|output| output.source);
    let edited = uncommitted(sources.collect(), base);
    for output in pending.iter_mut().filter(|output| is_suspect(output)) {
        if output.source.is_some_and(|source| !edited.contains(source.file.path())) {
            output.withheld = Some(made_otherwise(output, "sets other options for the same schema"));
        }
    }
}

/// Those of `sources` that the last commit has with another text.
fn uncommitted(sources: Vec<&Input>, base: &Base<'_>) -> HashSet<Utf8PathBuf> {
    let differs = |input: &&Input| {
        let old = base.bytes(input.file.path()).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        old.is_some_and(|old| old.trim_start_matches('\u{feff}').replace("\r\n", "\n") != input.written.text)
    };
    sources.into_iter().filter(differs).map(|input| input.file.path().to_owned()).collect()
}

fn made_otherwise(output: &Output<'_>, what: &str) -> String {
    let version = output.plugin.version().map(|version| format!(" {version}")).unwrap_or_default();
    let cure = "`generate --force` replaces it";
    format!("{}{version} {what}, so it was made some other way ({cure})", output.plugin.name)
}

fn only_drops_text(output: &Output<'_>) -> bool {
    output.file.old.as_ref().is_some_and(|old| old.starts_with(&output.file.new))
}

struct Rewrite<'a> {
    output: &'a Output<'a>,
    old: String,
    new: String,
    difference: Difference,
    /// Its source, or a file that the source imports, is not what it was.
    has_schema_changed: bool,
}

impl<'a> Rewrite<'a> {
    /// `None` if there is no old file to judge by.
    fn new(output: &'a Output<'a>, changes: &SchemaChanges) -> Option<Self> {
        let old = output
            .old_text()
            .filter(|old| !old.trim().is_empty() && !old.contains("\n<<<<<<< "))?
            .into_owned();
        let sources = output.source.into_iter().chain(output.unit.into_iter().flat_map(|unit| unit.files()));
        let mut difference = Difference::default();
        for changed in sources.filter_map(|input| changes.of(input.file.path())) {
            difference.touched.extend(changed.touched.iter().cloned());
            difference.has_other_syntax |= changed.has_other_syntax;
            difference.has_other_file_options |= changed.has_other_file_options && !may_set_options(output);
        }
        let has_schema_changed = matches!(output.schema_change, SchemaChange::Some(_))
            || output.unit.is_some_and(|unit| changes.reach(unit));
        let new = String::from_utf8_lossy(&output.file.new).replace("\r\n", "\n");
        Some(Self { output, old, new, difference, has_schema_changed })
    }

    fn doubt_about_go(&mut self) -> Option<String> {
        let (old, new) = (declarations(&self.old), declarations(&self.new));
        let names = |parts: &[Declaration<'_>]| {
            parts.iter().flat_map(Declaration::exported_names).collect::<BTreeSet<String>>()
        };
        let (old_names, new_names) = (names(&old), names(&new));
        if matches!(self.output.schema_change, SchemaChange::Unknown) {
            // Without a descriptor, the file itself shows which methods and messages its schema had.
            let (had, has) = (schema_names(&old), schema_names(&new));
            self.has_schema_changed |= had != has;
            for gone in had.difference(&has) {
                let (service, member) = gone.rsplit_once('/').unwrap_or(("", gone));
                let is_service_gone =
                    !service.is_empty() && !has.iter().any(|kept| kept.starts_with(service));
                let service_name = service.rsplit('.').next().filter(|_| is_service_gone);
                self.difference.touched.extend([member].into_iter().chain(service_name).map(str::to_owned));
            }
        }
        self.difference.touched.extend(custom_field_names(&self.old, &self.difference.touched));

        if let Some(lost) = old_names.difference(&new_names).find(|name| !self.explains(name)) {
            return Some(format!("would not declare `{lost}`, though its schema has not lost it"));
        }
        if self.has_schema_changed {
            return None;
        }
        if let Some(added) = new_names
            .difference(&old_names)
            .next()
            .filter(|_| matches!(self.output.schema_change, SchemaChange::None))
        {
            return Some(format!("would also declare `{added}` for the same schema"));
        }
        if let Some(package) = self.replaced_import() {
            return Some(format!("would not import {package} for the same schema"));
        }
        (self.is_recipe_unsure() && self.has_other_code(&old, &new))
            .then(|| "writes other code for the same schema".to_owned())
    }

    /// Whether the version is a guess, or the code depends on which files ran together and the version is as it was.
    fn is_recipe_unsure(&self) -> bool {
        let version = |text: &str| Header::parse(text)?.version;
        let plugin = self.output.plugin;
        let depends_on_run = plugin.known.is_some_and(|known| known.scope != Scope::File);
        plugin.inferred.version
            || (depends_on_run && version(&self.old).is_some() && version(&self.old) == version(&self.new))
    }

    /// Whether a change of the schema can have taken this Go name away.
    fn explains(&self, name: &str) -> bool {
        let folded = names::folded(name);
        self.difference.has_other_syntax
            || self.difference.has_other_file_options
            || (self.has_schema_changed && (name.contains(".XXX_") || name.starts_with("Err")))
            || self.difference.touched.iter().any(|touched| folded.contains(&names::folded(touched)))
    }

    /// An import of another module that the new code replaces, as an `M` option would cause.
    fn replaced_import(&self) -> Option<&str> {
        let (old, new) = (imported_packages(&self.old), imported_packages(&self.new));
        let is_remote = |package: &&&str| package.split('/').next().is_some_and(|host| host.contains('.'));
        new.iter().filter(is_remote).find(|package| !old.contains(package))?;
        let files = &self.output.unit?.inputs.view;
        let module = GoMod::nearest(files, &self.output.file.path)
            .and_then(|path| GoMod::read(files, &path).ok())
            .map(|go_mod| go_mod.module);
        let is_foreign = |package: &&&str| module.as_ref().is_none_or(|module| !package.starts_with(module));
        old.iter().filter(is_remote).filter(is_foreign).find(|package| !new.contains(package)).copied()
    }

    /// Whether the new file has code, or a comment that is not the source's, which the old one lacks.
    fn has_other_code(&self, old: &[Declaration<'_>], new: &[Declaration<'_>]) -> bool {
        let old_code: HashSet<&Vec<&str>> = old.iter().map(|part| &part.code).collect();
        let sources = self
            .output
            .unit
            .into_iter()
            .flat_map(|unit| unit.files())
            .map(|input| input.file.source.text.as_str());
        let known_words: HashSet<&str> =
            sources.flat_map(comment_words).chain(old.iter().flat_map(Declaration::comment_words)).collect();
        new.iter().any(|part| {
            !old_code.contains(&part.code)
                || part.comment_words().iter().any(|word| !known_words.contains(word))
        })
    }

    /// `edited` are the sources that differ from the last commit, or whose Go code changes in this run.
    fn doubt_about_document(&self, edited: &HashSet<Utf8PathBuf>) -> Option<String> {
        let mut sources = self.output.unit.into_iter().flat_map(|unit| unit.closure());
        let is_inferred = self.output.plugin.inferred.plugin || self.output.plugin.inferred.version;
        if is_inferred && !sources.any(|input| edited.contains(input.file.path())) {
            return Some("writes another document for the same schema".to_owned());
        }
        let parsed = |text: &str| serde_json::from_str::<Value>(text).ok();
        let (old, new) = (parsed(&self.old)?, parsed(&self.new)?);
        let keys = |value: &Value| {
            value
                .as_object()
                .into_iter()
                .flat_map(|object| object.keys().cloned())
                .collect::<BTreeSet<String>>()
        };
        let mut lost: Vec<String> =
            keys(&old).difference(&keys(&new)).filter(|key| *key != "tags").cloned().collect();
        for name in keys(&old["definitions"]).intersection(&keys(&new["definitions"])) {
            let properties = |document: &Value| keys(&document["definitions"][name]["properties"]);
            lost.extend(properties(&old).difference(&properties(&new)).cloned());
        }
        // Without a template, nothing says which options gave the document.
        let lost =
            lost.into_iter().find(|name| self.output.plugin.inferred.plugin && !self.explains(name))?;
        Some(format!("would not write `{lost}`, though its schema has not lost it"))
    }
}

/// The RPC paths in a file, and the types that it has methods for without declaring them.
fn schema_names<'a>(parts: &[Declaration<'a>]) -> BTreeSet<&'a str> {
    let declared: HashSet<&str> = parts
        .iter()
        .filter_map(|part| if let ["type", name, ..] = part.code[..] { Some(name) } else { None })
        .collect();
    let receivers = parts.iter().filter_map(|part| {
        if let ["func", "(", _, "*", name, ")", ..] = part.code[..] { Some(name) } else { None }
    });
    let strings = parts
        .iter()
        .flat_map(|part| &part.code)
        .filter_map(|word| word.strip_prefix("\"/")?.strip_suffix('"'));
    let is_rpc_path = |path: &&str| {
        path.split_once('/').is_some_and(|(service, method)| {
            let is_name = |name: &str| name.starts_with(char::is_uppercase) && !name.contains(['/', '{']);
            is_name(service.rsplit('.').next().unwrap_or(service)) && is_name(method)
        })
    };
    strings.filter(is_rpc_path).chain(receivers.filter(|name| !declared.contains(name))).collect()
}

/// The Go names of the `touched` fields, which an option may have chosen.
fn custom_field_names(code: &str, touched: &HashSet<String>) -> Vec<String> {
    let go_name = |line: &str| {
        let (_, tag) = line.split_once(" `protobuf:\"")?;
        let name = tag.split([',', '"']).find_map(|part| part.strip_prefix("name="))?;
        line.split_whitespace().next().filter(|_| touched.contains(name)).map(str::to_owned)
    };
    code.lines().filter_map(go_name).collect()
}
