//! The languages that protoc writes itself, run as if they were plugins.

use std::fs;
use std::process::Command;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;
use prost::Message;

use crate::base::problem::Problem;
use crate::base::scratch::Scratch;
use crate::base::{paths, process};
use crate::generate::protocol::{DescriptorSet, Request, ResponseFile};
use crate::targets::Plugin;

pub fn generate(
    protoc: &Utf8Path,
    language: &str,
    plugin: &Plugin,
    request: &Request,
) -> Result<Vec<ResponseFile>> {
    if let Some(name) = request.file_to_generate.iter().find(|name| name.starts_with('-')) {
        bail!(Problem::new(format!("protoc would take `{name}` for a flag")).help("rename the file"));
    }
    let scratch = Scratch::new()?;
    let (folder, out) = (scratch.path(), scratch.path().join("out"));
    fs::create_dir(&out)?;
    fs::write(
        folder.join("descriptors"),
        DescriptorSet { file: request.proto_file.clone() }.encode_to_vec(),
    )?;
    fs::write(folder.join("files"), request.file_to_generate.join("\n"))?;

    let mut command = Command::new(protoc);
    command.current_dir(folder).args(["--descriptor_set_in=descriptors", "@files"]);
    command.arg(format!("--{language}_out={}:out", plugin.options.join(",")));
    process::run(&mut command, Vec::new(), plugin.timeout).map_err(|failure| {
        Problem::new(format!("protoc's `{language}` {failure}"))
            .help("check the plugin's `options`; no file was changed")
    })?;

    let mut files: Vec<ResponseFile> = Vec::new();
    for entry in WalkBuilder::new(&out).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let path = Utf8PathBuf::try_from(entry?.into_path())?;
        if path.is_file() {
            let name = paths::relative(&path, &out);
            files.push(ResponseFile { name, insertion_point: String::new(), content: fs::read(path)? });
        }
    }
    Ok(files)
}
