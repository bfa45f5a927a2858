//! What a run reads: the files of each target with their imports, and the batches in which they are compiled.

pub mod batch;
pub mod sources;
