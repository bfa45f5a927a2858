//! Compares the descriptor in each new output with the one in the old file, custom options and all.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::panic;

use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{DecodeContext, decode_key, skip_field};
use prost_reflect::{DescriptorPool, DynamicMessage};
use prost_types::FileDescriptorProto;

use super::files::{DescriptorChange, Output};
use crate::generate::input::batch::Batch;
use crate::generate::protocol::{DescriptorSet, Request};
use crate::golang::generated::descriptor_bytes;
use crate::schema::Syntax;
use crate::workspace::generated::literals;

/// Sets the `descriptor_change` of each output that differs from the disk.
pub fn compare(outputs: &mut [Output<'_>], batch: &Batch<'_>, request: &Request) {
    // It knows the custom options. prost-reflect panics on editions, so there only bytes are compared.
    let pool: OnceCell<Option<DescriptorPool>> = OnceCell::new();
    let link = || {
        if batch.all.iter().any(|input| matches!(input.file.syntax, Syntax::Editions(_))) {
            return None;
        }
        let files = DescriptorSet { file: request.proto_file.clone() }.encode_to_vec();
        panic::catch_unwind(|| DescriptorPool::decode(files.as_slice()).ok()).ok()?
    };
    let decoded = |bytes: &[u8]| {
        let shape =
            pool.get_or_init(link).as_ref()?.get_message_by_name("google.protobuf.FileDescriptorProto")?;
        DynamicMessage::decode(shape, bytes).ok()
    };
    let change = |output: &Output<'_>| {
        let embedded = if output.is_go() { descriptor_bytes } else { literals::descriptor_in };
        let (old, new) = (embedded(&output.old_text()?)?, embedded(&output.new_text())?);
        // A descriptor that is cut short, as by a conflict, is no evidence.
        let plain = |bytes: &[u8]| FileDescriptorProto::decode(bytes).ok();
        let is_in_custom_options = plain(&old)? == plain(&new)?;
        if old == new || (is_in_custom_options && decoded(&old).is_some_and(|old| Some(old) == decoded(&new)))
        {
            return Some(DescriptorChange::None);
        }
        let loses_file_option = !file_options(&old)?.is_subset(&file_options(&new)?);
        Some(DescriptorChange::Some { is_in_custom_options, loses_file_option })
    };
    for output in outputs.iter_mut().filter(|output| !output.is_current()) {
        output.descriptor_change = change(output).unwrap_or_default();
    }
}

/// The numbers of the options that a descriptor sets on its file.
fn file_options(descriptor: &[u8]) -> Option<BTreeSet<u32>> {
    #[derive(Message)]
    struct File {
        #[prost(bytes = "bytes", tag = "8")]
        options: Bytes,
    }
    let (mut encoded, mut numbers) = (File::decode(descriptor).ok()?.options, BTreeSet::new());
    while !encoded.is_empty() {
        let (number, wire_type) = decode_key(&mut encoded).ok()?;
        skip_field(wire_type, number, &mut encoded, DecodeContext::default()).ok()?;
        numbers.insert(number);
    }
    Some(numbers)
}
