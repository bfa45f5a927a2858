//! Descriptors from protoc, which compiles copies of exactly the text that was read and hashed.

use std::process::Command;
use std::{fs, io, thread};

use anyhow::{Context, Result, anyhow};
use camino::Utf8Path;
use prost::Message;

use super::Compiled;
use super::repair::offset_of;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::scratch::Scratch;
use crate::base::{limits, paths};
use crate::generate::input::batch::Batch;
use crate::generate::input::sources::Input;
use crate::generate::protocol::{DescriptorSet, Named};

pub fn compile(batch: &Batch<'_>, protoc: &Utf8Path) -> Result<Vec<Compiled>> {
    let scratch = Scratch::new()?;
    let folder: &Utf8Path = scratch.path();
    stage(batch, folder).with_context(|| format!("cannot write to {folder}"))?;
    let run = |output: &str, flags: &[&str]| -> Result<DescriptorSet> {
        let mut command = Command::new(protoc);
        command.current_dir(folder).args([
            "--proto_path=in",
            "--include_imports",
            "--include_source_info",
            "@files",
        ]);
        if batch.all.iter().any(|input| input.descriptor.is_some()) {
            command.arg("--descriptor_set_in=embedded");
        }
        command.arg(format!("--descriptor_set_out={output}")).args(flags);
        process::run(&mut command, Vec::new(), limits::TOOL_TIME)
            .map_err(|failure| explain(&failure, batch))?;
        Ok(DescriptorSet::decode(fs::read(folder.join(output))?.as_slice())?)
    };

    // A plugin is sent both forms, and protoc writes one at a time.
    let (whole, for_runtime) = thread::scope(|scope| {
        let whole = scope.spawn(|| run("whole", &["--retain_options"]));
        let for_runtime = run("runtime", &[]);
        (whole.join().unwrap_or_else(|_| Err(anyhow!("protoc was cut short"))), for_runtime)
    });
    let for_runtime = for_runtime?.file;
    // Before release 23, protoc keeps all options and does not know the flag.
    let whole = whole.or_else(|error| {
        if error.to_string().contains("retain_options") {
            Ok(DescriptorSet { file: for_runtime.clone() })
        } else {
            Err(error)
        }
    })?;
    let files = whole.file.into_iter().zip(for_runtime);
    files
        .map(|(whole, for_runtime)| {
            Ok(Compiled { name: Named::decode(whole.clone())?.name, whole, for_runtime })
        })
        .collect()
}

/// Writes the sources below `in`, the other descriptors to `embedded`, and the names to compile to `files`.
pub fn stage(batch: &Batch<'_>, folder: &Utf8Path) -> io::Result<()> {
    let embedded =
        DescriptorSet { file: batch.all.iter().filter_map(|input| input.descriptor.clone()).collect() };
    fs::write(folder.join("embedded"), embedded.encode_to_vec())?;
    for input in batch.written() {
        let path = folder.join("in").join(&input.name);
        fs::create_dir_all(paths::folder_of(&path))?;
        fs::write(path, &input.file.source.text)?;
    }
    fs::create_dir_all(folder.join("in"))?;
    // With the folder in front, no name can pass for a flag. A descriptor has only its name.
    let line = |input: &&Input| match input.descriptor {
        Some(_) if !input.name.starts_with('-') => format!("{}\n", input.name),
        _ => format!("in/{}\n", input.name),
    };
    fs::write(folder.join("files"), batch.own.iter().map(line).collect::<String>())
}

/// Points protoc's first error, `name:line:column: cause`, at the user's file.
fn explain(failure: &Failure, batch: &Batch<'_>) -> Problem {
    let located = |line: &str| {
        let line = line.strip_prefix("in/").unwrap_or(line);
        let (input, rest) = batch
            .all
            .iter()
            .find_map(|input| Some((input, line.strip_prefix(&input.name)?.strip_prefix(':')?)))?;
        let [line, column, cause] = rest.splitn(3, ':').collect::<Vec<_>>()[..] else { return None };
        let source = &input.file.source;
        let offset = offset_of(
            source,
            line.parse::<usize>().ok()?.checked_sub(1)?,
            column.parse::<usize>().ok()?.checked_sub(1)?,
        );
        Some(
            Problem::new(format!("cannot compile {}:{cause}", paths::shown(&source.path)))
                .at(source.at(offset..offset)),
        )
    };
    let first = match failure {
        Failure::Exited { stderr, .. } => {
            stderr.lines().filter(|line| !line.contains(": warning: ")).find_map(located)
        }
        _ => None,
    };
    first.unwrap_or_else(|| Problem::new(format!("protoc {failure}"))).help(super::CORRECT_THE_SCHEMA)
}
