//! The declarations that conversions need from packages outside the checkout, which are not read.

/// Import paths, each with as much of its package as matters. A body shows only where values go.
pub(super) const PACKAGES: [(&str, &str); 9] = [
    (
        "time",
        "package time
        type Duration int64
        const Nanosecond, Microsecond, Millisecond, Second, Minute, Hour Duration",
    ),
    ("cmp", "package cmp; func Or[T any](v ...T) T { return v[0] }"),
    (
        "slices",
        "package slices; import `iter`
        func Clone[S any](s S) S { return s }
        func Concat[S any](s ...S) S { return s[0] }
        func Collect[E any](iter.Seq[E]) []E
        func Values[E any]([]E) iter.Seq[E]",
    ),
    (
        "maps",
        "package maps; import `iter`
        func Clone[M any](m M) M { return m }
        func Values[K, V any](map[K]V) iter.Seq[V]",
    ),
    ("iter", "package iter; type Seq[V any] func(func(V) bool); type Seq2[K, V any] func(func(K, V) bool)"),
    (
        "google.golang.org/protobuf/proto",
        "package proto
        func CloneOf[M any](M) M
        func Int32(v int32) *int32 { return &v }
        func Int64(v int64) *int64 { return &v }
        func Uint32(v uint32) *uint32 { return &v }
        func Uint64(v uint64) *uint64 { return &v }
        func Float32(v float32) *float32 { return &v }",
    ),
    (
        "google.golang.org/grpc",
        "package grpc
        type ServerStreamingClient[Res any] interface { Recv() (*Res, error) }
        type ClientStreamingClient[Req, Res any] interface { CloseAndRecv() (*Res, error) }
        type BidiStreamingClient[Req, Res any] interface { Recv() (*Res, error) }
        type ClientStreamingServer[Req, Res any] interface { Recv() (*Req, error) }
        type BidiStreamingServer[Req, Res any] interface { Recv() (*Req, error) }",
    ),
    ("connectrpc.com/connect", CONNECT),
    ("github.com/bufbuild/connect-go", CONNECT),
];

/// The standard library's types that code casts to. They stand in only for a package that is not at hand.
pub(super) const CAST_TYPES: [(&str, &str); 5] = [
    ("net", "package net; type IP []byte; type IPMask []byte; type HardwareAddr []byte"),
    ("net/http", "package http; type Header map[string][]string"),
    ("net/url", "package url; type Values map[string][]string"),
    ("io/fs", "package fs; type FileMode uint32"),
    ("os", "package os; import `io/fs`; type FileMode = fs.FileMode"),
];

const CONNECT: &str = "package connect
    type Request[T any] struct { Msg *T }
    type Response[T any] struct { Msg *T }
    type ClientStream[Req any] interface { Msg() *Req }
    type ServerStreamForClient[Res any] interface { Msg() *Res }
    type BidiStream[Req, Res any] interface { Receive() (*Req, error) }
    type BidiStreamForClient[Req, Res any] interface { Receive() (*Res, error) }
    func NewRequest[T any](*T) *Request[T]
    func NewResponse[T any](*T) *Response[T]";

#[cfg(test)]
mod tests {
    use super::{CAST_TYPES, PACKAGES};
    use crate::base::source::Source;
    use crate::golang::syntax::GoFile;

    #[test]
    fn every_package_parses() {
        for (path, text) in PACKAGES.into_iter().chain(CAST_TYPES) {
            assert!(GoFile::parse(Source::new(path, text.to_owned())).is_ok(), "{path}");
        }
    }
}
