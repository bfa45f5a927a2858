//! Sets the options of buf's managed mode. buf does so after it has compiled, so no compiler judges them.

use anyhow::{Context, Result};
use prost::Message;
use prost::bytes::Bytes;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};
use prost_types::FileDescriptorProto;

use super::Compiled;
use crate::generate::input::batch::Batch;
use crate::targets::ManagedOptions;

pub fn apply(batch: &Batch<'_>, files: &mut [Compiled]) -> Result<()> {
    for input in batch.written().filter(|input| input.managed != ManagedOptions::default()) {
        for file in files.iter_mut().filter(|file| file.name == input.name) {
            let package = input.file.package.as_str();
            file.whole = with_options(&file.whole, package, &input.managed)?;
            file.for_runtime = with_options(&file.for_runtime, package, &input.managed)?;
        }
    }
    Ok(())
}

fn with_options(descriptor: &[u8], package: &str, options: &ManagedOptions) -> Result<Bytes> {
    // Two encoded messages in a row read as one, in which the later values win.
    let addition = FileDescriptorProto { options: Some(options.file.clone()), ..Default::default() };
    let joined = [descriptor, &addition.encode_to_vec()].concat();
    if options.js_types.is_empty() {
        return Ok(joined.into());
    }
    // Unlike `FileDescriptorProto`, this keeps the custom options.
    let mut file = DynamicMessage::decode(addition.descriptor(), joined.as_slice())?;
    set_js_types(&mut file, package, options).context("a descriptor has an unknown shape")?;
    Ok(file.encode_to_vec().into())
}

/// `declaration` is a file, a message or a field, and `name` its full name.
fn set_js_types(declaration: &mut DynamicMessage, name: &str, options: &ManagedOptions) -> Option<()> {
    if let Some(js_type) = options.js_types.get(name) {
        let field_options = declaration.get_field_by_name_mut("options")?.as_message_mut()?;
        return field_options.try_set_field_by_name("jstype", Value::EnumNumber((*js_type).into())).ok();
    }
    for list in ["message_type", "nested_type", "field", "extension"] {
        let members = declaration.get_field_by_name_mut(list).and_then(Value::as_list_mut);
        for member in members.into_iter().flatten().filter_map(Value::as_message_mut) {
            let inner = format!("{name}.{}", member.get_field_by_name("name")?.as_str()?);
            set_js_types(member, inner.trim_start_matches('.'), options)?;
        }
    }
    Some(())
}
