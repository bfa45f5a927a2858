//! What protox cannot compile exactly as protoc does. Each check gives the reason to show the user.

use prost_reflect::DescriptorPool;

use crate::generate::batch::Batch;
use crate::schema::Syntax;

pub fn before_compiling(batch: &Batch<'_>) -> Option<String> {
    batch
        .all
        .iter()
        .find(|input| matches!(input.file.syntax, Syntax::Editions(_)))
        .map(|input| format!("{} uses editions", input.name))
}

pub fn after_compiling(_batch: &Batch<'_>, _pool: &DescriptorPool) -> Option<String> {
    None
}
