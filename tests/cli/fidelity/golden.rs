//! protox beside what protoc once sent, so that a difference shows where no protoc is installed.
//! `UPDATE_GOLDEN=1 cargo test --test cli golden -- --ignored` has protoc write the files again.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;
use prost::bytes::Bytes;
use prost_types::compiler::CodeGeneratorRequest;
use prost_types::{FileDescriptorProto, SourceCodeInfo};

use crate::support::{Project, REPOSITORY, protoc};

const FOLDER: &str = "tests/fixtures/golden";
/// Any plugin gets protoc's very bytes for these.
const WHOLE_REQUESTS: [&str; 3] = ["comments", "proto2", "proto3"];
/// protox takes this one only for a plugin that reads neither the comments of well-known files nor the
/// order of source locations, so those are left out of its golden file.
const DECLARATIONS_ONLY: &str = "options";

const ANY_PLUGIN: &str = "{ program = './plugin' }";
const GO_PLUGIN: &str = "{ name = 'go', version = 'v1.36.6' }";

/// Of a request, the descriptors that end up in generated code. The file to generate is the last.
#[derive(Message)]
struct Files {
    #[prost(message, repeated, tag = "15")]
    files: Vec<Declarations>,
}

/// Parts of a `FileDescriptorProto`, left encoded so that custom options keep their bytes.
#[derive(Message)]
struct Declarations {
    #[prost(bytes = "bytes", repeated, tag = "4")]
    messages: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "7")]
    extensions: Vec<Bytes>,
    #[prost(bytes = "bytes", tag = "8")]
    options: Bytes,
    #[prost(message, required, tag = "9")]
    source_info: SourceCodeInfo,
}

fn declarations(request: &[u8]) -> Vec<u8> {
    let mut file = Files::decode(request).unwrap().files.pop().unwrap();
    file.source_info.location.sort_by_key(|location| (location.path.clone(), location.span.clone()));
    file.encode_to_vec()
}

fn golden_file(name: &str) -> PathBuf {
    Path::new(REPOSITORY).join(FOLDER).join(name).with_extension("binpb")
}

/// `./plugin` saves its request and answers that it supports `optional`. So does whatever `go` builds.
fn project() -> Project {
    let project = Project::copy_of(FOLDER);
    let (plugin, tools) = (project.root.join("plugin"), project.outside("tools"));
    project.script(&plugin, r"cat >../request; printf '\020\001'");
    let build =
        format!(r#"for word; do [ "$last" != -o ] || cp '{}' "$word"; last=$word; done"#, plugin.display());
    project.script(tools.join("go"), &build);
    project.env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap()))
}

fn from_protox(name: &str, plugin: &str) -> Vec<u8> {
    let project = project();
    project
        .write("protowarden.toml", format!("[[generate]]\nfiles = ['{name}.proto']\nplugins = [{plugin}]"));
    project.run("generate --compiler protox").exits(0);
    fs::read(project.outside("request")).unwrap()
}

fn from_protoc(name: &str) -> Vec<u8> {
    let project = project();
    project.program(&protoc(), &format!("--plugin=protoc-gen-x=./plugin --x_out=. {name}.proto")).exits(0);
    fs::read(project.outside("request")).unwrap()
}

#[track_caller]
fn assert_golden<Decoded: Message + Default + Debug>(name: &str, actual: &[u8]) {
    let golden = fs::read(golden_file(name)).unwrap();
    let shown = |bytes: &[u8]| format!("{:#?}", Decoded::decode(bytes).unwrap());
    let diff = || similar::TextDiff::from_lines(&shown(&golden), &shown(actual)).unified_diff().to_string();
    assert!(actual == golden, "{name}.binpb has other bytes\n{}", diff());
}

#[test]
fn protox_sends_the_golden_requests() {
    for name in WHOLE_REQUESTS {
        assert_golden::<CodeGeneratorRequest>(name, &from_protox(name, ANY_PLUGIN));
    }
    let request = from_protox(DECLARATIONS_ONLY, GO_PLUGIN);
    assert_golden::<FileDescriptorProto>(DECLARATIONS_ONLY, &declarations(&request));
}

#[test]
#[ignore = "needs protoc"]
fn the_golden_requests_are_protocs() {
    let whole = WHOLE_REQUESTS.map(|name| (name, from_protoc(name)));
    let partial = (DECLARATIONS_ONLY, declarations(&from_protoc(DECLARATIONS_ONLY)));
    for (name, bytes) in whole.into_iter().chain([partial]) {
        if std::env::var_os("UPDATE_GOLDEN").is_some() {
            fs::write(golden_file(name), &bytes).unwrap();
        }
        assert!(fs::read(golden_file(name)).unwrap() == bytes, "{name}.binpb is not what protoc sends");
    }
}
