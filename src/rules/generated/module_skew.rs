use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::TargetsCheck;
use crate::base::finding::{Finding, Severity, Subject};
use crate::base::paths;
use crate::golang::{GoMod, Requirement, semver};
use crate::rules::{Check, Rule};
use crate::schema::{ProtoFile, Schema};
use crate::targets::catalogue::{KnownPlugin, PROTOBUF_MODULE};
use crate::targets::{Pin, Pins, Plugin, Targets};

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
    check: Check::Targets(TargetsCheck { may_find, run: check }),
};

const GRPC_MODULE: &str = "google.golang.org/grpc";

fn may_find(Pins { go_mod, plugins }: &Pins) -> bool {
    plugins.iter().any(|Pin { plugin, version }| {
        let Some(module) = checked_runtime(plugin) else { return false };
        let Some(actual) = go_mod.version_of(module) else { return false };
        // Generic streams need the latest runtime.
        let needed = version.as_deref().and_then(|version| runtime_needed(module, version, Some(true)));
        needed.is_none_or(|needed| semver(actual) < semver(needed))
    })
}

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
    let module = checked_runtime(plugin.known?)?;
    let generic_streams = plugin
        .options
        .iter()
        .find_map(|option| option.strip_prefix("use_generic_streams_experimental=")?.parse::<bool>().ok());
    let needed = runtime_needed(module, version, generic_streams)?;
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
