//! Descriptors from protox, repaired to be protoc's.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};

use prost::bytes::Bytes;
use prost_reflect::{DescriptorError, DescriptorPool};
use prost_types::FileDescriptorProto;
use protox::file::{File, FileResolver, GoogleFileResolver};

use super::{Compiled, fidelity, repair};
use crate::generate::batch::Batch;
use crate::generate::inputs::Input;
use crate::paths;
use crate::problem::Problem;

pub enum Refusal {
    /// The schema is wrong, and protoc would say so too.
    Mistake(Problem),
    /// Only protoc can tell, or can compile it exactly.
    Beyond(Problem),
}

/// Errors that are worth no download of protoc, as it rejects the same.
const PLAIN_MISTAKES: [&str; 9] = [
    "is defined twice",
    "is already defined in file",
    "is already used",
    "has already been used",
    "conflicts with reserved range",
    "conflicts with extension range",
    "which is not defined",
    "must have at least one value",
    "the first value for proto3 enums",
];

pub fn compile(batch: &Batch<'_>) -> Result<Vec<Compiled>, Refusal> {
    if let Some(reason) = fidelity::before_compiling(batch) {
        return Err(Refusal::Beyond(Problem::new(reason)));
    }
    let pool = panic::catch_unwind(AssertUnwindSafe(|| link(batch)))
        .unwrap_or_else(|_| Err(Refusal::Beyond(Problem::new("protox failed on it"))))?;
    if let Some(reason) = fidelity::after_compiling(batch, &pool) {
        return Err(Refusal::Beyond(Problem::new(reason)));
    }
    let encoded = pool.files().map(|file| (file.name().to_owned(), Bytes::from(file.encode_to_vec())));
    Ok(encoded.map(|(name, bytes)| Compiled { name, whole: bytes.clone(), for_runtime: bytes }).collect())
}

fn link(batch: &Batch<'_>) -> Result<DescriptorPool, Refusal> {
    // The Go plugins read no comment of a file that is merely imported.
    let reads_all_comments = batch.target.plugins.iter().any(|plugin| plugin.known.is_none());
    let mut commented: HashSet<&str> = batch.own_names();
    commented.extend(
        batch
            .all
            .iter()
            .flat_map(|input| &input.file.imports)
            .filter(|import| import.is_public)
            .map(|import| import.name.as_str()),
    );

    let mut pool = DescriptorPool::new();
    for input in &batch.all {
        let mut descriptor = parse(input, reads_all_comments || commented.contains(input.name.as_str()))?;
        descriptor.dependency.iter().try_for_each(|import| add_well_known(&mut pool, import))?;
        repair::empty_method_options(&mut descriptor, &input.file);
        pool.add_file_descriptor_proto(descriptor).map_err(|error| refusal(&error, input))?;
    }
    Ok(pool)
}

fn parse(input: &Input, with_comments: bool) -> Result<FileDescriptorProto, Refusal> {
    let source = &input.file.source;
    let parsed = File::from_source(&input.name, &source.text);
    let mut descriptor: FileDescriptorProto = parsed
        .map_err(|error| Refusal::Beyond(Problem::new(format!("protox refuses {}: {error}", input.name))))?
        .into();
    match descriptor.source_code_info.as_mut().filter(|_| with_comments) {
        Some(info) => repair::source_info(info, source),
        None => descriptor.source_code_info = None,
    }
    Ok(descriptor)
}

/// Any import that is not in the pool yet is a well-known file, as the others were added in order.
fn add_well_known(pool: &mut DescriptorPool, name: &str) -> Result<(), Refusal> {
    if pool.get_file_by_name(name).is_some() {
        return Ok(());
    }
    let beyond = || Refusal::Beyond(Problem::new(format!("protox has no usable {name}")));
    let descriptor: FileDescriptorProto =
        GoogleFileResolver::new().open_file(name).map_err(|_| beyond())?.into();
    descriptor.dependency.iter().try_for_each(|import| add_well_known(pool, import))?;
    pool.add_file_descriptor_proto(descriptor).map_err(|_| beyond())
}

fn refusal(error: &DescriptorError, input: &Input) -> Refusal {
    let (cause, source) = (error.to_string(), &input.file.source);
    let is_unknown_type = cause
        .strip_prefix("name '")
        .and_then(|rest| rest.strip_suffix("' is not defined"))
        .is_some_and(|name| !name.contains("google.protobuf."));
    let is_mistake = is_unknown_type || PLAIN_MISTAKES.iter().any(|mistake| cause.contains(mistake));
    let lead = if is_mistake { "cannot compile" } else { "protox refuses" };
    let mut problem = Problem::new(format!("{lead} {}: {cause}", paths::shown(&source.path)));
    if let (Some(line), Some(column)) = (error.line(), error.column()) {
        let offset = repair::offset_of(source, line, column);
        problem = problem.at(source.at(offset..offset));
    }
    match is_mistake {
        true => Refusal::Mistake(problem.help("correct the schema, then run the command again")),
        false => Refusal::Beyond(problem),
    }
}
