//! Descriptors from protox, repaired to be protoc's.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};

use prost::bytes::Bytes;
use prost_reflect::{DescriptorError, DescriptorPool, FileDescriptor};
use prost_types::FileDescriptorProto;
use protox::file::{File, FileResolver, GoogleFileResolver};

use super::{Compiled, fidelity, repair, validity};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::generate::input::batch::Batch;
use crate::generate::input::sources::Input;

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
    if let Some(problem) = batch.written().find_map(|input| validity::broken_reservation(&input.file)) {
        return Err(Refusal::Mistake(problem));
    }
    let read_in_full = batch.read_in_full();
    if let Some(reason) = fidelity::before_compiling(batch, &read_in_full) {
        return Err(Refusal::Beyond(Problem::new(reason)));
    }
    let linked = |read_in_full: &[&Input]| {
        panic::catch_unwind(AssertUnwindSafe(|| link(batch, read_in_full)))
            .unwrap_or_else(|_| Err(Refusal::Beyond(Problem::new("protox failed on it"))))
    };
    let pool = linked(&read_in_full).map_err(|refusal| match refusal {
        // A file that is only imported has lost its source locations.
        Refusal::Mistake(ref problem) if problem.location.is_none() => {
            linked(&Vec::from_iter(batch.written())).err().unwrap_or(refusal)
        }
        _ => refusal,
    })?;
    let doubt = || batch.written().find_map(|input| validity::doubt(input, &pool));
    if let Some(reason) = fidelity::after_compiling(&read_in_full, &pool).or_else(doubt) {
        return Err(Refusal::Beyond(Problem::new(reason)));
    }
    let files = in_protoc_order(batch, &pool);
    let encoded = files.iter().map(|file| (file.name().to_owned(), Bytes::from(file.encode_to_vec())));
    Ok(encoded.map(|(name, bytes)| Compiled { name, whole: bytes.clone(), for_runtime: bytes }).collect())
}

/// Each file after its imports, in the order that they are written. Some plugins number packages by it.
fn in_protoc_order(batch: &Batch<'_>, pool: &DescriptorPool) -> Vec<FileDescriptor> {
    let own = batch.own.iter().rev().filter_map(|input| pool.get_file_by_name(&input.name));
    let mut pending: Vec<(FileDescriptor, bool)> = own.map(|file| (file, false)).collect();
    let (mut seen, mut order): (HashSet<String>, Vec<FileDescriptor>) = (HashSet::new(), Vec::new());
    while let Some((file, are_imports_done)) = pending.pop() {
        if are_imports_done {
            order.push(file);
        } else if seen.insert(file.name().to_owned()) {
            let imports: Vec<FileDescriptor> = file.dependencies().collect();
            pending.push((file, true));
            pending.extend(imports.into_iter().rev().map(|import| (import, false)));
        }
    }
    order
}

fn link(batch: &Batch<'_>, read_in_full: &[&Input]) -> Result<DescriptorPool, Refusal> {
    let in_full: HashSet<&str> = read_in_full.iter().map(|input| input.name.as_str()).collect();
    // protox loses its way in a chain of public imports.
    let sees_all_names =
        batch.all.iter().flat_map(|input| &input.file.imports).all(|import| !import.is_public);
    let mut pool = DescriptorPool::new();
    for input in &batch.all {
        if let Some(descriptor) = &input.descriptor {
            input.file.imports.iter().try_for_each(|import| add_well_known(&mut pool, &import.name))?;
            let refused =
                |error| Refusal::Beyond(Problem::new(format!("protox refuses {}: {error}", input.name)));
            pool.decode_file_descriptor_proto(descriptor.clone()).map_err(refused)?;
            continue;
        }
        let mut descriptor = parse(input, in_full.contains(input.name.as_str()))?;
        descriptor.dependency.iter().try_for_each(|import| add_well_known(&mut pool, import))?;
        repair::empty_method_options(&mut descriptor, &input.file);
        pool.add_file_descriptor_proto(descriptor).map_err(|error| refusal(&error, input, sees_all_names))?;
    }
    Ok(pool)
}

fn parse(input: &Input, is_read_in_full: bool) -> Result<FileDescriptorProto, Refusal> {
    let source = &input.file.source;
    let parsed = File::from_source(&input.name, &source.text);
    let mut descriptor: FileDescriptorProto = parsed
        .map_err(|error| Refusal::Beyond(Problem::new(format!("protox refuses {}: {error}", input.name))))?
        .into();
    match descriptor.source_code_info.as_mut() {
        Some(info) if is_read_in_full => repair::source_info(info, source),
        _ => repair::imported_only(&mut descriptor),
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

fn refusal(error: &DescriptorError, input: &Input, sees_all_names: bool) -> Refusal {
    let (cause, source) = (error.to_string(), &input.file.source);
    let is_unknown_name = cause.starts_with("name '") && cause.ends_with("' is not defined");
    // protox's well-known files are older, and it names the oneof of an optional field less carefully.
    let may_be_protox = cause.contains("google.protobuf.")
        || cause.contains("._")
        || (!sees_all_names && cause.ends_with("not defined"));
    let is_mistake =
        !may_be_protox && (is_unknown_name || PLAIN_MISTAKES.iter().any(|mistake| cause.contains(mistake)));
    let lead = if is_mistake { "cannot compile" } else { "protox refuses" };
    let mut problem = Problem::new(format!("{lead} {}: {cause}", paths::shown(&source.path)));
    if let (Some(line), Some(column)) = (error.line(), error.column()) {
        let offset = repair::offset_of(source, line, column);
        problem = problem.at(source.at(offset..offset));
    }
    if is_mistake { Refusal::Mistake(problem) } else { Refusal::Beyond(problem) }
}
