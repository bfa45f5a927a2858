use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::golang::{GoMod, Requirement, semver};
use crate::rules::{Check, Rule};
use crate::schema::{ProtoFile, Schema};
use crate::targets::{Plugin, Targets, read_templates};
use crate::workspace::Workspace;
use crate::workspace::catalogue::{self, KnownPlugin, PROTOBUF_MODULE};

pub static RULE: Rule = Rule {
    id: "go-module-skew",
    severity: Severity::Warning,
    summary: "The generator and the module that compiles its output disagree on a version that matters.",
    text: r#"## Why

Generated code calls into its runtime, and describes the messages that it imports. The rule fires when

- protoc-gen-go is newer than the `google.golang.org/protobuf` that compiles its output;
- protoc-gen-go-grpc writes code for a later `google.golang.org/grpc` (v1.32 up to its v1.3, v1.62
  for v1.4, and v1.64 from v1.5);
- a module whose protos are imported has one version in the generator's `go.mod` and another in the
  consumer's.

## Example

`hack/genproto/go.mod` has `k8s.io/api v0.34.1`, and `go.mod` has moved on to `v0.35.0`.

## Cure

Run the `go get` that the finding gives, then `protowarden generate`.
"#,
    check: Check::Targets(check),
};

const GRPC_MODULE: &str = "google.golang.org/grpc";

/// A plugin at a version, and the module that compiles what it writes.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Pin {
    consumer: Utf8PathBuf,
    /// Its name in the catalogue.
    plugin: &'static str,
    version: String,
    has_generic_streams: Option<bool>,
}

fn check(workspace: &Workspace, targets: Option<&Targets>, schema: &Schema) -> Result<Vec<Finding>> {
    let files: HashMap<&Utf8Path, &ProtoFile> =
        schema.own_files().iter().map(|file| (file.path(), file)).collect();
    let read = |path: &Utf8Path| GoMod::read(&workspace.files, path);
    let mut pins: Vec<Pin> = if targets.is_none() { shown_pins(workspace, schema) } else { Vec::new() };
    let mut findings: Vec<Finding> = Vec::new();
    for target in targets.iter().flat_map(|targets| &targets.managed) {
        let Some(consumer) = target.consumer(&workspace.files) else { continue };
        let sources = || target.files.iter().filter_map(|path| files.get(path.as_path()));
        let writes_code =
            |plugin: &&Plugin| !plugin.needs_services() || sources().any(|file| !file.services.is_empty());
        pins.extend(target.plugins.iter().filter(writes_code).filter_map(|plugin| {
            Some(Pin::new(&consumer, plugin.known?, plugin.version()?, &plugin.options))
        }));
        let Some(generator) = &target.go_mod else { continue };
        let (generator, consumer) = (read(generator)?, read(&consumer)?);
        let imports = || sources().flat_map(|file| &file.imports);
        let imported = generator.requirements.iter().filter(|required| {
            imports().any(|import| paths::below(&import.name, &required.module.path).is_some())
        });
        findings.extend(imported.filter_map(|required| other_protos(required, &generator, &consumer)));
    }
    for pin in &pins {
        findings.extend(pin.old_runtime(&read(&pin.consumer)?));
    }
    // Targets that share their modules would each report the same line.
    let mut seen = BTreeSet::new();
    findings.retain(|finding| seen.insert((finding.location.path().to_owned(), finding.subject.clone())));
    Ok(findings)
}

/// The versions in the templates, in the headers of generated files, and among each module's tools.
fn shown_pins(workspace: &Workspace, schema: &Schema) -> Vec<Pin> {
    let index = workspace.generated();
    let consumer = |path: &Utf8Path| GoMod::nearest(&workspace.files, path);
    let in_header = |path: &Utf8PathBuf| {
        let header = index.header(path)?;
        let known = catalogue::all().iter().rfind(|known| known.header == header.generator)?;
        let release = header.version.as_deref()?.trim_end_matches("-devel");
        let mut pin = Pin::new(&consumer(path)?, known, release, &[]);
        if checked_runtime(known)? == GRPC_MODULE {
            pin.has_generic_streams = Some(index.file(path)?.text().contains("SupportPackageIsVersion9"));
        }
        Some(pin)
    };
    let mut pins: BTreeSet<Pin> = workspace.inventory().generated.par_iter().filter_map(in_header).collect();
    // `generate` reports a template that cannot be read.
    let (templates, _) = read_templates(workspace, &mut workspace.buf_modules());
    pins.extend(templates.iter().flat_map(|template| &template.plugins).filter_map(|entry| {
        Some(Pin::new(&consumer(&entry.out)?, entry.candidates().last()?, entry.version()?, &entry.options))
    }));
    let with_services = schema.files().filter(|file| !file.services.is_empty());
    let go_mods = paths::sorted(with_services.filter_map(|file| consumer(file.path())));
    pins.extend(go_mods.iter().filter_map(|path| {
        let (go_mod, known) = (GoMod::read(&workspace.files, path).ok()?, catalogue::named("go-grpc")?);
        Some(Pin::new(path, known, go_mod.version_of(&known.module)?, &[]))
    }));
    pins.into_iter().rev().collect()
}

impl Pin {
    fn new(consumer: &Utf8Path, plugin: &'static KnownPlugin, version: &str, options: &[String]) -> Self {
        let flag = |option: &String| option.strip_prefix("use_generic_streams_experimental=")?.parse().ok();
        Self {
            consumer: consumer.to_owned(),
            plugin: &plugin.name,
            version: version.to_owned(),
            has_generic_streams: options.iter().find_map(flag),
        }
    }

    fn old_runtime(&self, consumer: &GoMod) -> Option<Finding> {
        let (plugin, version) = (catalogue::named(self.plugin)?, &self.version);
        let (name, module) = (plugin.program(), checked_runtime(plugin)?);
        let needed = runtime_needed(module, version, self.has_generic_streams)?;
        let (actual, location) =
            (consumer.version_of(module)?, consumer.requirement(module)?.location.clone());
        let message =
            format!("{name} {version} writes code for {module} {needed}, and this module has {actual}");
        (semver(actual)? < semver(needed)?).then(|| {
            Finding::new(Subject::Named(module.to_owned()), location, message)
                .label("the generated code may not compile against it")
                .help(go_get(module, needed, consumer))
        })
    }
}

/// The module that a plugin's code calls, if it is known which version the code needs.
fn checked_runtime(plugin: &KnownPlugin) -> Option<&'static str> {
    match plugin.runtime.as_deref()? {
        PROTOBUF_MODULE if plugin.module == PROTOBUF_MODULE => Some(PROTOBUF_MODULE),
        GRPC_MODULE => Some(GRPC_MODULE),
        _ => None,
    }
}

fn runtime_needed<'a>(
    module: &str,
    plugin_version: &'a str,
    generic_streams: Option<bool>,
) -> Option<&'a str> {
    if module == PROTOBUF_MODULE {
        return Some(plugin_version);
    }
    Some(match semver(plugin_version)?.minor {
        ..=3 => "v1.32.0",
        minor if generic_streams.unwrap_or(minor >= 5) => "v1.64.0",
        _ => "v1.62.0",
    })
}

fn other_protos(required: &Requirement, generator: &GoMod, consumer: &GoMod) -> Option<Finding> {
    let module = &required.module.path;
    let (generated_from, compiled_with) = (generator.version_of(module)?, consumer.version_of(module)?);
    let message = format!(
        "protos are imported from {module} {generated_from}, and {} has {compiled_with}",
        paths::shown(&consumer.path)
    );
    (generated_from != compiled_with).then(|| {
        Finding::new(Subject::Named(module.clone()), required.location.clone(), message)
            .label("the code is generated against other messages than it is compiled with")
            .help(go_get(module, compiled_with, generator) + ", then `protowarden generate`")
    })
}

fn go_get(module: &str, version: &str, go_mod: &GoMod) -> String {
    let words = ["go", "-C", &paths::shown(go_mod.folder()), "get", &format!("{module}@{version}")]
        .map(str::to_owned);
    format!("run `{}`", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
}
