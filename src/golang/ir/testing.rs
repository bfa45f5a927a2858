//! A checkout of one schema and one Go file, for the examples of those that read lowered Go.

use super::{Bodies, Index};
use crate::base::source::Source;
use crate::golang::syntax::GoFile;
use crate::golang::typed::testing::Sources;
use crate::golang::typed::{Generated, PackageFile, Program};
use crate::schema::Schema;

/// The import path of the schema's code, which is not at hand.
pub const GENERATED: &str = "app/pb";

/// `proto` is in the package `shop`. `code` is in `app`, and may start with more imports than that of `pb`.
pub fn with_checkout<T>(
    proto: &str,
    code: &str,
    read: impl for<'p> FnOnce(&'p Schema, &Index<'p>, &'p PackageFile) -> T,
) -> T {
    let schema = Schema::of(&[("shop.proto", &format!("syntax = \"proto3\"; package shop; {proto}"))]);
    let source = Source::new("/app/app.go", format!("package app; import \"{GENERATED}\"; {code}\n"));
    let (sources, mut generated) = (Sources(vec![("app".into(), source.clone())]), Generated::default());
    generated.add(&schema.own_files()[0], GENERATED);
    let (program, bodies) = (Program::new(&sources, generated), Bodies::default());
    let index = Index::new(&program, &bodies, &[&source.path], &sources);
    read(&schema, &index, program.adopt(GoFile::parse(source.clone()).unwrap()))
}
