//! The languages that protoc writes itself, run as if they were plugins.

use std::fs;
use std::process::Command;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use ignore::WalkBuilder;
use prost::Message;

use crate::base::problem::Problem;
use crate::base::scratch::Scratch;
use crate::base::{paths, process};
use crate::generate::compile::stage;
use crate::generate::input::batch::Batch;
use crate::generate::protocol::{DescriptorSet, Request, ResponseFile};
use crate::targets::{Builtin, Plugin};

pub fn generate(
    mut protoc: Command,
    builtin: &Builtin,
    plugin: &Plugin,
    batch: &Batch<'_>,
    request: &Request,
) -> Result<Vec<ResponseFile>> {
    if let Some(name) = request.file_to_generate.iter().find(|name| name.starts_with('-')) {
        bail!(Problem::new(format!("protoc would take `{name}` for a flag")).help("rename the file"));
    }
    let scratch = Scratch::new()?;
    let (folder, out) = (scratch.path(), scratch.path().join("out"));
    fs::create_dir(&out)?;
    // Code embeds the JSON name of every field if protoc is handed descriptors, as it is by buf.
    if batch.target.is_run_as_buf() || batch.target.managed.is_some() {
        fs::write(folder.join("all"), DescriptorSet { file: request.proto_file.clone() }.encode_to_vec())?;
        fs::write(folder.join("files"), request.file_to_generate.join("\n"))?;
        protoc.arg("--descriptor_set_in=all");
    } else {
        stage(batch, folder)?;
        protoc.arg("--proto_path=in");
        if batch.all.iter().any(|input| input.descriptor.is_some()) {
            protoc.arg("--descriptor_set_in=embedded");
        }
    }
    let language = &builtin.language;
    protoc
        .current_dir(folder)
        .args(["@files", &format!("--{language}_out={}:out", plugin.options.join(","))]);
    process::run(&mut protoc, Vec::new(), plugin.timeout).map_err(|failure| {
        Problem::new(format!("protoc's `{language}` {failure}"))
            .help("check the plugin's `options`; no file was changed")
    })?;

    let mut files: Vec<ResponseFile> = Vec::new();
    for entry in WalkBuilder::new(&out).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let path = Utf8PathBuf::try_from(entry?.into_path())?;
        if path.is_file() {
            let (name, content) = (paths::relative(&path, &out), restamped(fs::read(path)?, builtin));
            files.push(ResponseFile { name, insertion_point: String::new(), content });
        }
    }
    Ok(files)
}

/// Plugins are told the recorded version of protoc. Its own languages cannot be, so their code is.
fn restamped(mut content: Vec<u8>, builtin: &Builtin) -> Vec<u8> {
    for [own, recorded] in &builtin.stamps {
        if let Some(start) = memchr::memmem::find(&content, own.as_bytes()) {
            content.splice(start..start + own.len(), recorded.bytes());
        }
    }
    content
}
