//! Finds a schema's Go code where its `go_package` does not lead, as under buf's managed mode.

use std::cmp::Reverse;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;

use crate::base::paths;
use crate::base::source::Source;
use crate::golang;
use crate::schema::ProtoFile;

/// The generated files of a checkout, by their names.
pub(super) struct Outputs<'a>(FxHashMap<&'a str, Vec<Output<'a>>>);

struct Output<'a> {
    path: &'a Utf8Path,
    /// The file name and the package in its descriptor.
    source: OnceLock<Option<(String, String)>>,
}

impl<'a> Outputs<'a> {
    pub fn new(generated: &'a [Utf8PathBuf]) -> Self {
        let mut by_name: FxHashMap<&str, Vec<Output<'_>>> = FxHashMap::default();
        for path in generated {
            let output = Output { path, source: OnceLock::new() };
            by_name.entry(path.file_name().unwrap_or_default()).or_default().push(output);
        }
        Self(by_name)
    }

    /// Code for `file` that does not lie beside it.
    pub fn elsewhere(&self, file: &ProtoFile) -> Option<&'a Utf8Path> {
        let beside = file.path().with_extension("pb.go");
        let mut namesakes: Vec<&Output<'a>> = self.0.get(beside.file_name()?)?.iter().collect();
        namesakes.retain(|output| output.path != beside);
        namesakes.sort_by_key(|output| Reverse(shared_ending(output.path, &beside)));
        namesakes.into_iter().find(|output| output.comes_from(file)).map(|output| output.path)
    }
}

impl Output<'_> {
    fn comes_from(&self, file: &ProtoFile) -> bool {
        let read = || {
            let descriptor = golang::embedded_descriptor(&Source::read(self.path).ok()?.text)?;
            descriptor.name.zip(Some(descriptor.package.unwrap_or_default()))
        };
        let source = self.source.get_or_init(read).as_ref();
        source.is_some_and(|(name, package)| file.path().ends_with(name) && package == file.package.as_str())
    }
}

fn shared_ending(one: &Utf8Path, other: &Utf8Path) -> usize {
    let folders = |path| paths::folder_of(path).iter().rev();
    folders(one).zip(folders(other)).take_while(|(one, other)| one == other).count()
}
