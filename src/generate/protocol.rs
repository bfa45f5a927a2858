//! The messages of protoc's plugin protocol. Descriptors stay encoded, so no custom option is lost.

use prost::Message;
use prost::bytes::Bytes;
use prost_types::compiler::Version;

pub const FEATURE_PROTO3_OPTIONAL: u64 = 1;
pub const FEATURE_EDITIONS: u64 = 2;

/// The number that stands for an edition: 1000 for 2023, and one more for each year since.
pub fn edition_number(year: u16) -> i32 {
    i32::from(year) - 1023
}

#[derive(Clone, Message)]
pub struct Request {
    #[prost(string, repeated, tag = "1")]
    pub file_to_generate: Vec<String>,
    #[prost(string, optional, tag = "2")]
    pub parameter: Option<String>,
    #[prost(message, optional, tag = "3")]
    pub compiler_version: Option<Version>,
    /// Each file after its imports. Those to generate lack their source-retention options.
    #[prost(bytes = "bytes", repeated, tag = "15")]
    pub proto_file: Vec<Bytes>,
    /// The files to generate, with all of their options.
    #[prost(bytes = "bytes", repeated, tag = "17")]
    pub source_file_descriptors: Vec<Bytes>,
}

#[derive(Message)]
pub struct Response {
    #[prost(string, optional, tag = "1")]
    pub error: Option<String>,
    #[prost(uint64, tag = "2")]
    pub supported_features: u64,
    #[prost(int32, tag = "3")]
    pub minimum_edition: i32,
    #[prost(int32, tag = "4")]
    pub maximum_edition: i32,
    #[prost(message, repeated, tag = "15")]
    pub file: Vec<ResponseFile>,
}

#[derive(Message)]
pub struct ResponseFile {
    /// Empty to continue the file before.
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub insertion_point: String,
    #[prost(bytes = "vec", tag = "15")]
    pub content: Vec<u8>,
}

/// A `FileDescriptorSet`.
#[derive(Message)]
pub struct DescriptorSet {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub file: Vec<Bytes>,
}

/// The one field of a `FileDescriptorProto` that tells which file it is.
#[derive(Message)]
pub struct Named {
    #[prost(string, tag = "1")]
    pub name: String,
}
