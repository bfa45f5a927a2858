//! Reads one step of a recipe off one output, and off the template that gives it.

use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;
use prost_types::FileOptions;

use super::recipe::{Destination, ImportRoot, Origin, Recipe, Step};
use super::rework::{acronyms_in, is_from_gofumpt};
use super::service_file;
use super::tools::Tools;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::golang::generated::{asks_for_tags, with_injected_tags};
use crate::golang::go_name;
use crate::schema::ImportIndex;
use crate::targets::Corrections;
use crate::targets::buf_gen::{Template, TemplatePlugin};
use crate::toolchain::CompilerVersion;
use crate::workspace::buf::BufModules;
use crate::workspace::catalogue::{self, KnownPlugin, SERVICE_FILE_OPTION, Sample};
use crate::workspace::config::generate::{Formatter, Inferred, PluginConfig, Scope};
use crate::workspace::generated::{GeneratedFile, Index, Proto};

pub struct Learner<'a> {
    pub root: &'a Utf8Path,
    pub data_files: &'a [Utf8PathBuf],
    pub files: &'a Files,
    pub index: &'a Index,
    pub imports: &'a ImportIndex<'a>,
    pub templates: &'a [Template],
    pub buf: &'a BufModules,
    pub tools: &'a Tools<'a>,
    pub corrections: &'a Corrections,
}

pub struct Lesson<'a> {
    pub recipe: Recipe,
    pub template: Option<&'a Template>,
    /// Why the code cannot follow its source.
    pub obstacle: Option<Problem>,
}

/// An output with all that it is tied to.
struct Tie<'a> {
    output: &'a GeneratedFile,
    file: &'a Proto,
    known: Option<&'static KnownPlugin>,
    root: ImportRoot,
    /// The folder of the Go package that the output belongs to.
    folder: &'a Utf8Path,
    /// The `go_package` at the time.
    old_go_path: Option<&'a str>,
}

impl Tie<'_> {
    fn origin(&self) -> Origin<'_> {
        Origin { source: &self.file.path, root: &self.root, go_import_path: self.old_go_path }
    }
}

impl<'a> Learner<'a> {
    /// The recipe that gives `output`, or why there is none. `messages` is the output with the source's structs.
    pub fn lesson(
        &self,
        output: &GeneratedFile,
        file: Option<&Proto>,
        messages: Option<&GeneratedFile>,
    ) -> Result<Lesson<'a>, String> {
        if let Some(refuted) = self.corrections.refuted.iter().find(|refuted| refuted.path == output.path) {
            return Err(refuted.reason.clone());
        }
        if output.is_go() && file.is_some_and(|file| file.is_from_go_to_protobuf()) {
            return Err("it comes from Kubernetes' go-to-protobuf".to_owned());
        }
        if output.has_lost_header() {
            return Err("it has no header that names its plugin".to_owned());
        }
        let name =
            output.source_name().or_else(|| messages?.source_name()).ok_or("its header names no source")?;
        let file = file.ok_or_else(|| format!("its source `{name}` is not in the checkout"))?;
        let text = output.text();
        let (code, file_options) = (file.code(), file_options(&output.descriptor));
        let service =
            file.parsed.iter().flat_map(|it| it.services.first()).map(|it| go_name(it.name.last())).next();
        let sample = Sample {
            output: &text,
            source: &code,
            package: &file.schema.package,
            service: &service.unwrap_or_default(),
            go_package: messages.map_or("", |messages| &messages.header.package),
            file_options: &file_options,
        };
        let known = catalogue::author_of(&output.header.generator, &sample);
        let own_folder = paths::folder_of(&output.path);
        let is_in_subpackage = known.and_then(|known| known.subpackage.as_ref()).is_some_and(|ending| {
            messages.map_or(output.header.package.ends_with(ending), |messages| {
                paths::folder_of(&messages.path) != own_folder
            })
        });
        let old_schema = messages.and_then(|messages| messages.schema.as_ref());
        let tie = Tie {
            output,
            file,
            known,
            root: ImportRoot::of(&file.path, name, self.root),
            folder: if is_in_subpackage { paths::folder_of(own_folder) } else { own_folder },
            old_go_path: old_schema
                .and_then(|schema| schema.go_import_path())
                .or(file.schema.go_import_path()),
        };
        if known.is_some_and(|known| {
            !output.path.ends_with(known.output_name(file.path.file_name().unwrap_or_default()))
        }) {
            return Err("it was renamed after it was generated".to_owned());
        }

        let compiler: Option<CompilerVersion> =
            output.header.protoc.clone().map(CompilerVersion::try_from).transpose()?;
        let recorded_compiler = output.header.protoc.as_ref().or_else(|| messages?.header.protoc.as_ref());
        let entry = self
            .template_entry(&tie)
            .filter(|_| recorded_compiler.is_none_or(|version| version == "(unknown)"));
        let template = entry.map(|(template, _)| template);
        let managed = template.filter(|template| template.managed.is_some());
        if managed.is_none()
            && messages.is_some_and(looks_managed)
            && file.parsed.is_some()
            && !code.contains("java_outer_classname")
            && !code.contains("php_metadata_namespace")
        {
            return Err("it comes from buf's managed mode, and no buf.gen.yaml here gives it".to_owned());
        }
        let mut step = self.step(&tie, &sample, entry)?;
        for pick in self.corrections.picks.iter().filter(|pick| pick.output == output.path) {
            step.tool = step.tool.tweaked(&pick.tweaks);
        }
        let (place, obstacle) = self.place_now(&tie, step.place, template);
        let is_from_protoc_gen_go = known.is_some_and(|known| known.holds_messages && known.is_protogen);
        // The tags that the comments ask for are there if adding them changes nothing.
        let injects_tags = is_from_protoc_gen_go && asks_for_tags(&text) && with_injected_tags(&text) == text;
        let recipe = Recipe {
            managed: managed.map(|template| template.path.clone()),
            compiler: compiler.or(template.map(|_| CompilerVersion::Unknown)),
            formatter: is_from_gofumpt(&text).then_some(Formatter::Gofumpt),
            acronyms: acronyms_in(if is_from_protoc_gen_go { &text } else { "" }),
            injects_tags,
            ..Recipe::new(tie.root, Step { place, ..step })
        };
        Ok(Lesson { recipe, template, obstacle })
    }

    /// The template's plugin that writes this output, or that would if no script moved it.
    fn template_entry(&self, tie: &Tie<'_>) -> Option<(&'a Template, &'a TemplatePlugin)> {
        let generator = &tie.output.header.generator;
        let is_author = |plugin: &&TemplatePlugin| match tie.known {
            Some(known) => plugin
                .candidates()
                .any(|other| (&other.header, &other.suffix) == (&known.header, &known.suffix)),
            None => plugin.program() == generator,
        };
        let has_source = |template: &&Template| {
            tie.root.prefix.is_empty() && template.root_of(&tie.file.path, self.buf) == Some(&tie.root.folder)
        };
        let entries = self.templates.iter().filter(has_source).flat_map(|template| {
            template.plugins.iter().filter(is_author).map(move |plugin| (template, plugin))
        });
        entries.min_by_key(|(template, plugin)| {
            let go_package = self.go_package(tie.file, &tie.root, Some(template));
            let is_same_package =
                go_package.as_deref().and_then(|value| value.split(';').next()) == tie.old_go_path;
            (
                Destination::in_template(plugin, tie.known).folder_for(tie.origin()).as_deref()
                    != Some(tie.folder),
                !is_same_package,
            )
        })
    }

    fn step(
        &self,
        tie: &Tie<'_>,
        sample: &Sample<'_>,
        entry: Option<(&Template, &TemplatePlugin)>,
    ) -> Result<Step, String> {
        let (header, path) = (&tie.output.header, &tie.output.path);
        let by_source = tie.known.is_some_and(|known| known.is_placed_by_source);
        let origin = Origin { go_import_path: tie.old_go_path.filter(|_| !by_source), ..tie.origin() };
        let shown_place = || Destination::reaching(tie.folder, origin, self.root);
        if let Some((template, plugin)) = entry {
            // The template tells apart the plugins that write the same header.
            let known = plugin
                .candidates()
                .find(|other| tie.known.is_some_and(|known| known.name == other.name))
                .or_else(|| plugin.candidates().last());
            let recorded = known.and_then(|known| self.tools.recorded(known, header, sample, path).ok());
            let place = Some(Destination::in_template(plugin, known))
                .filter(|place| place.folder_for(tie.origin()).as_deref() == Some(tie.folder));
            let tool = self.tools.in_template(template, plugin, known, recorded)?;
            return Ok(Step { tool, place: place.unwrap_or_else(shown_place) });
        }
        let mut tool = match tie.known {
            Some(known) => PluginConfig {
                options: known.options_shown(sample),
                ..self.tools.recorded(known, header, sample, path)?
            },
            None if !tie.output.is_go() => {
                return Err("no plugin of the catalogue writes such a document".to_owned());
            }
            None => {
                let unknown = || {
                    format!(
                        "it was written by {}, which is not in the catalogue, the checkout or a go.mod",
                        header.generator
                    )
                };
                let found = self
                    .tools
                    .by_name(&header.generator, path)
                    .filter(|_| header.generator.starts_with("protoc-gen-"));
                PluginConfig {
                    scope: Some(Scope::Folder),
                    inferred: Inferred { plugin: true, version: true, outputs: false },
                    ..found.ok_or_else(unknown)?
                }
            }
        };
        tool.inferred.plugin = true;
        if tie.known.is_some_and(|known| known.takes_service_file)
            && let Some(rules) = service_file::find(self.files, tie.file, self.data_files)
        {
            tool.options.push(format!("{SERVICE_FILE_OPTION}={}", rules.file_name().unwrap_or_default()));
            tool.cwd = Some(paths::folder_of(rules).to_string());
            tool.scope = Some(Scope::All);
        }
        if let Some(clue) = tie.known.and_then(|known| known.joint_run.as_ref()) {
            let imports_own =
                tie.output.imports.iter().any(|package| self.index.module_for(package).is_some());
            tool.with_imports = (imports_own && clue.holds(sample)).then_some(true);
            // Which files ran together is as much a guess as a version from go.mod.
            tool.inferred.version = true;
        }
        Ok(Step { tool, place: shown_place() })
    }

    /// Code that lay where its `go_package` pointed follows that option when it changes.
    fn place_now(
        &self,
        tie: &Tie<'_>,
        place: Destination,
        template: Option<&Template>,
    ) -> (Destination, Option<Problem>) {
        let go_package = self.go_package(tie.file, &tie.root, template);
        let Some(new_path) = go_package
            .as_deref()
            .and_then(|value| value.split(';').next())
            .filter(|path| Some(*path) != tie.old_go_path)
        else {
            return (place, None);
        };
        let origin = Origin { go_import_path: Some(new_path), ..tie.origin() };
        let package_at = |folder: &Utf8Path| self.index.go_import_path(&folder.join("code.go"));
        let destination = place.folder_for(origin);
        let is_by_source = tie.known.is_some_and(|known| known.is_placed_by_source);
        if is_by_source
            || destination
                .as_ref()
                .is_some_and(|folder| template.is_some() || package_at(folder).as_deref() == Some(new_path))
        {
            return (place, None);
        }
        let was_in_place = package_at(tie.folder).as_deref() == tie.old_go_path;
        match self.index.module_for(new_path) {
            Some(module) if was_in_place => (Destination::in_module(module), None),
            None if was_in_place && destination.is_none() => {
                let message = format!(
                    "the `go_package` of {} is now `{new_path}`, which lies in no module of the checkout",
                    paths::shown(&tie.file.path)
                );
                (
                    place,
                    Some(
                        Problem::new(message)
                            .help("correct it, or give the file a `[[generate]]` target in protowarden.toml"),
                    ),
                )
            }
            _ => (Destination::reaching(tie.folder, origin, self.root), None),
        }
    }

    /// The option as the plugins will see it.
    pub fn go_package(&self, file: &Proto, root: &ImportRoot, template: Option<&Template>) -> Option<String> {
        let managed =
            template.and_then(|template| template.managed.as_ref()).filter(|_| file.parsed.is_some());
        let given = managed.and_then(|managed| {
            managed.go_package(&file.path, &root.name_of(&file.path), &file.schema.package)
        });
        given.or_else(|| file.schema.go_package.clone())
    }

    pub fn template_at(&self, path: Option<&Utf8PathBuf>) -> Option<&'a Template> {
        self.templates.iter().find(|template| Some(&template.path) == path)
    }
}

/// The one field of a descriptor that `FileDescriptorProto` would not decode whole.
#[derive(Message)]
struct EncodedOptions {
    #[prost(bytes = "vec", tag = "8")]
    options: Vec<u8>,
}

fn file_options(descriptor: &[u8]) -> Vec<u8> {
    EncodedOptions::decode(descriptor).map(|file| file.options).unwrap_or_default()
}

/// Whether it has the options that buf's managed mode always sets.
fn looks_managed(messages: &GeneratedFile) -> bool {
    FileOptions::decode(file_options(&messages.descriptor).as_slice()).is_ok_and(|options| {
        options.java_outer_classname.is_some() && options.php_metadata_namespace.is_some()
    })
}
