//! Recipes for the outputs in other languages that no template gives, read off the files themselves.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::Discovery;
use super::recipe::{Destination, ImportRoot, Layout, Recipe, Step};
use crate::base::paths;
use crate::targets::Tweak;
use crate::toolchain::CompilerVersion;
use crate::workspace::catalogue::non_go::Supplier;
use crate::workspace::catalogue::{self, NonGoPlugin, Sample, Trigger};
use crate::workspace::config::generate::{Inferred, PluginConfig, Scope};
use crate::workspace::generated::{GeneratedFile, Proto};

/// What the files of one run of a plugin have in common.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Run<'a> {
    plugin: &'static str,
    root: ImportRoot,
    place: Destination,
    /// The one file of a plugin that merges.
    merged: Option<&'a Utf8Path>,
    /// Where a search has shown that the files differ in it.
    version: Option<&'a str>,
}

/// An output with its sources.
type Member<'a> = (&'a GeneratedFile, Vec<&'a Proto>);

impl<'a> Discovery<'a> {
    pub fn learn_from_non_go_outputs(&mut self, own: &[&'a Proto]) {
        let (index, corrections) = (self.learner.index, self.learner.corrections);
        let mut runs: BTreeMap<Run<'a>, Vec<Member<'a>>> = BTreeMap::new();
        for output in index.non_go_outputs() {
            let is_settled = corrections.refuted.iter().any(|refuted| refuted.path == output.path)
                || (output.has_gateway_name() && index.source_of(output).is_some());
            let sources: Vec<&Proto> = if is_settled { Vec::new() } else { index.sources_of(output) };
            let Some(&first) = sources.first() else { continue };
            if sources.iter().any(|source| self.is_given_by_template(source, output)) {
                self.note(output, &sources);
            } else if output.has_gateway_name() {
                self.learn_from_merged_document(output, &sources);
            } else if let Some(run) = self.run_of(output, first) {
                runs.entry(run).or_default().push((output, sources));
            }
        }
        for (run, members) in runs {
            self.add_run(&run, &members, own);
        }
    }

    fn is_given_by_template(&self, source: &Proto, output: &GeneratedFile) -> bool {
        let recipes = self.sources.get(source.path.as_path()).into_iter().flat_map(|known| &known.recipes);
        let program = output.plugin.map(NonGoPlugin::label);
        recipes.flat_map(|recipe| &recipe.steps).any(|step| {
            let is_author = match step.known() {
                Some(known) => {
                    !known.writes_go() && (output.has_gateway_name() || program == Some(step.program()))
                }
                None => program == Some(step.program()),
            };
            is_author && !step.tool.inferred.plugin && output.path.starts_with(&step.place.out)
        })
    }

    fn note(&mut self, output: &'a GeneratedFile, sources: &[&Proto]) {
        for source in sources.iter().filter(|_| self.learner.files.is_file(&output.path)) {
            if let Some(known) = self.sources.get_mut(source.path.as_path()) {
                known.outputs.push(output);
            }
        }
    }

    /// `None` unless its plugin can be installed, and gives a file of its name.
    fn run_of(&self, output: &'a GeneratedFile, source: &Proto) -> Option<Run<'a>> {
        // Where protoc puts the code of Java or C# does not follow from the path of the source.
        let plugin = output.plugin.filter(|it| !matches!(it.from, None | Some(Supplier::Protoc)))?;
        let is_named_so = match &plugin.merged_name {
            Some(name) => name == output.name(),
            None => plugin.merges || plugin.is_output_for(output.name(), source.path.file_name()?),
        };
        let (name, folder) = (self.name_for(output, source), paths::folder_of(&output.path));
        let way = if plugin.merges { Utf8Path::new("") } else { paths::folder_of(name.as_str().into()) };
        let place = match folder.ancestors().nth(way.iter().count()) {
            Some(out) if folder.ends_with(way) && out.starts_with(self.learner.root) => {
                Destination { out: out.to_owned(), layout: Layout::Own(String::new()) }
            }
            _ => Destination { out: folder.to_owned(), layout: Layout::Own(way.to_string()) },
        };
        let version = self.tweaks_for(output).iter().rev().find_map(|tweak| match tweak {
            Tweak::Version(version) => Some(version.as_str()),
            _ => None,
        });
        is_named_so.then(|| Run {
            plugin: &plugin.name,
            root: ImportRoot::of(&source.path, &name, self.learner.root),
            place,
            merged: plugin.merges.then_some(output.path.as_path()),
            version,
        })
    }

    /// The name under which the compiler saw `source`: as the output has it, else as its folders or the Go show.
    fn name_for(&self, output: &GeneratedFile, source: &Proto) -> String {
        if let Some(name) = self.learner.index.source_name_of(output) {
            return name.to_owned();
        }
        let (path, folder) =
            (paths::relative(&source.path, self.learner.root), paths::folder_of(&output.path));
        let endings =
            || [path.as_str()].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        let in_go = self.messages.get(source.path.as_path()).and_then(|messages| messages.source_name());
        let is_mirrored = |name: &&str| folder.ends_with(paths::folder_of(Utf8Path::new(name)));
        let text = output.text();
        let name = match output.plugin.is_some_and(|plugin| !plugin.merges) {
            true => in_go.filter(is_mirrored).or_else(|| endings().find(is_mirrored)),
            false => endings().find(|name| text.contains(name)).or(in_go),
        };
        name.or(source.path.file_name()).unwrap_or_default().to_owned()
    }

    fn tweaks_for(&self, output: &GeneratedFile) -> &'a [Tweak] {
        let pick = self.learner.corrections.picks.iter().find(|pick| pick.output == output.path);
        pick.map_or(&[], |pick| &pick.tweaks)
    }

    fn add_run(&mut self, run: &Run<'a>, members: &[Member<'a>], own: &[&'a Proto]) {
        let Some(plugin) = catalogue::non_go::named(run.plugin) else { return };
        let outputs = || members.iter().map(|(output, _)| *output);
        // Only some of the files of a run show each option.
        let mut options: Vec<String> = Vec::new();
        for option in outputs().flat_map(|output| plugin.options_in(output.name(), &output.text())) {
            if !options.contains(&option) {
                options.push(option);
            }
        }
        let found = outputs().map(|output| self.tweaks_for(output)).max_by_key(|tweaks| tweaks.len());
        let tool = PluginConfig {
            options,
            overwrite: Some(true),
            optional: Some(true),
            scope: Some(Scope::All),
            inferred: Inferred { plugin: true, version: true, outputs: false },
            ..self.learner.tools.of_non_go(plugin, &run.place.out)
        };
        let step = Step { tool: tool.tweaked(found.unwrap_or_default()), place: run.place.clone() };
        let recorded = outputs().find_map(|output| output.header.protoc.clone()?.try_into().ok());
        let is_from_buf = outputs().any(|output| output.has_all_json_names() == Some(true));
        let compiler = recorded.or(is_from_buf.then_some(CompilerVersion::Unknown));
        let recipe = Recipe { compiler, ..Recipe::new(run.root.clone(), step) };

        let sources: BTreeMap<&Utf8Path, &Proto> = members
            .iter()
            .flat_map(|(_, sources)| sources)
            .map(|file| (file.path.as_path(), *file))
            .collect();
        let newcomers = own.iter().copied().filter(|file| {
            !sources.contains_key(file.path.as_path())
                && self.joins(file, plugin.writes_for, &run.root, &sources)
        });
        let files: Vec<&Proto> = newcomers.chain(sources.values().copied()).collect();
        for file in files.into_iter().filter(|file| file.path.starts_with(&run.root.folder)) {
            self.add(file, recipe.clone());
        }
        members.iter().for_each(|(output, sources)| self.note(output, sources));
    }

    /// Whether `file` is new, or has its first service, and lies beside `sources` or is imported by one.
    fn joins(
        &self,
        file: &Proto,
        trigger: Trigger,
        root: &ImportRoot,
        sources: &BTreeMap<&Utf8Path, &Proto>,
    ) -> bool {
        let known = self.sources.get(file.path.as_path());
        let is_due = (self.history.has_base() && self.history.is_new(&file.path))
            || known.is_some_and(|known| self.is_newly_due(known, trigger));
        let is_near = |source: &&Proto| {
            source.folder() == file.folder() || source.schema.imports.contains(&root.name_of(&file.path))
        };
        is_due && sources.values().any(is_near)
    }

    /// A script gives grpc-gateway's plugin whole folders, and each file may add to the document.
    fn learn_from_merged_document(&mut self, output: &'a GeneratedFile, sources: &[&'a Proto]) {
        let (text, code) = (output.text(), sources.iter().map(|source| source.code()).collect::<String>());
        let Some(first) = sources.first() else { return };
        let sample =
            Sample { output: &text, source: &code, package: &first.schema.package, ..Sample::default() };
        let Some(known) = catalogue::author_of("", &sample) else { return };
        let Ok(tool) = self.learner.tools.required(known, &output.path) else { return };
        let stem = output.name().strip_suffix(&known.suffix).unwrap_or_default();
        let merging = ["allow_merge=true".to_owned(), format!("merge_file_name={stem}")];
        let tool = PluginConfig {
            options: merging.into_iter().chain(known.options_shown(&sample)).collect(),
            scope: Some(Scope::All),
            inferred: Inferred { plugin: true, ..tool.inferred },
            ..tool
        };
        let place =
            Destination { out: paths::folder_of(&output.path).to_owned(), layout: Layout::SourceRelative };
        let root = ImportRoot::of(&first.path, &self.name_for(output, first), self.learner.root);
        let folders: BTreeSet<&Utf8Path> = sources.iter().map(|source| source.folder()).collect();
        if folders.iter().any(|folder| !folder.starts_with(&root.folder)) {
            return;
        }
        let index = self.learner.index;
        let beside = index.proto_paths().filter(|path| folders.contains(paths::folder_of(path)));
        let beside: Vec<&Proto> = beside.filter_map(|path| index.proto(path)).collect();
        // One run cannot have a file under two names, so the script did not give it these together.
        if beside.iter().any(|file| imports_by_other_name(file, &beside, &root)) {
            return;
        }
        let recipe = Recipe::new(root, Step { tool: tool.tweaked(self.tweaks_for(output)), place });
        for file in beside {
            self.add(file, recipe.clone());
        }
        self.note(output, sources);
    }
}

/// Whether `file` imports one of `others` by another name than the one that `root` gives it.
fn imports_by_other_name(file: &Proto, others: &[&Proto], root: &ImportRoot) -> bool {
    let is_misnamed = |import: &String, other: &Proto| {
        let name: String = root.name_of(&other.path);
        name != *import && (other.path.ends_with(import) || Utf8Path::new(import).ends_with(name))
    };
    file.schema.imports.iter().any(|import| others.iter().any(|other| is_misnamed(import, other)))
}
