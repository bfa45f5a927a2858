use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::golang::{GoMod, Requirement, semver};
use crate::rules::{Check, Rule};
use crate::schema::{ProtoFile, Schema};
use crate::targets::catalogue::PROTOBUF_MODULE;
use crate::targets::{Plugin, Targets};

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

fn check(targets: &Targets, schema: &Schema) -> Result<Vec<Finding>> {
    let files: HashMap<&Utf8Path, &ProtoFile> =
        schema.own_files().iter().map(|file| (file.path(), file)).collect();
    let read = |path: Option<Utf8PathBuf>| path.as_deref().map(GoMod::read).transpose();
    let mut findings = Vec::new();
    for target in &targets.managed {
        let Some(consumer) = read(target.consumer())? else { continue };
        let sources = || target.files.iter().filter_map(|path| files.get(path.as_path()));
        let writes_code =
            |plugin: &&Plugin| !plugin.needs_services() || sources().any(|file| !file.services.is_empty());
        findings.extend(
            target.plugins.iter().filter(writes_code).filter_map(|plugin| old_runtime(plugin, &consumer)),
        );
        if let Some(generator) = read(target.go_mod.clone())? {
            let imports: BTreeSet<&str> =
                sources().flat_map(|file| &file.imports).map(|import| import.name.as_str()).collect();
            let is_imported = |required: &&Requirement| {
                imports.iter().any(|import| paths::below(import, &required.module.path).is_some())
            };
            findings.extend(
                generator
                    .requirements
                    .iter()
                    .filter(is_imported)
                    .filter_map(|required| other_protos(required, &generator, &consumer)),
            );
        }
    }
    // Targets that share their modules would each report the same line.
    let mut seen = BTreeSet::new();
    findings.retain(|finding| seen.insert((finding.location.path().to_owned(), finding.subject.clone())));
    Ok(findings)
}

fn old_runtime(plugin: &Plugin, consumer: &GoMod) -> Option<Finding> {
    let version = plugin.version()?;
    let known = plugin.known?;
    let (module, needed) = match known.runtime.as_deref()? {
        PROTOBUF_MODULE if known.module == PROTOBUF_MODULE => (PROTOBUF_MODULE, version),
        GRPC_MODULE => (GRPC_MODULE, grpc_needed(semver(version)?.minor, &plugin.options)),
        _ => return None,
    };
    let (actual, location) = (consumer.version_of(module)?, consumer.requirement(module)?.location.clone());
    (semver(actual)? < semver(needed)?).then(|| {
        Finding::new(
            Subject::Named(module.to_owned()),
            location,
            format!(
                "{} {version} writes code for {module} {needed}, and this module has {actual}",
                plugin.name
            ),
        )
        .label("the generated code may not compile against it")
        .help(go_get(module, needed, consumer))
    })
}

fn grpc_needed(plugin_minor: u64, options: &[String]) -> &'static str {
    let generic_streams = options
        .iter()
        .find_map(|option| option.strip_prefix("use_generic_streams_experimental=")?.parse::<bool>().ok());
    match plugin_minor {
        ..=3 => "v1.32.0",
        _ if generic_streams.unwrap_or(plugin_minor >= 5) => "v1.64.0",
        _ => "v1.62.0",
    }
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
