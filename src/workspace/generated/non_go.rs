//! The outputs that are not Go, and the `.proto` file that each came from.

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::file::is_named_like_document;
use super::non_go_head::stem_before_pb;
use super::{GeneratedFile, Index, Proto};
use crate::base::{names, paths};
use crate::workspace::catalogue::{NonGoPlugin, Shows};
use crate::workspace::inventory::{Inventory, is_own};

/// How well a source fits an output. The fields are in the order of their weight.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Fit {
    has_whole_name: bool,
    /// The number of folders in which the two paths end alike.
    mirrored: usize,
    has_package: bool,
    has_declaration: bool,
    nearness: usize,
}

impl Index {
    /// The listed files that may be outputs in another language than Go.
    pub fn non_go_candidates(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let Inventory { non_go_files, data_files, .. } = &*self.inventory;
        let documents = data_files.iter().filter(|path| path.file_name().is_some_and(is_named_like_document));
        non_go_files.iter().chain(documents).filter(|path| is_own(&self.root, path))
    }

    /// The outputs that are not Go.
    pub fn non_go_outputs(&self) -> impl Iterator<Item = &GeneratedFile> {
        // Any tool may write an OpenAPI document, so only one with a source is known to be a plugin's.
        let is_output =
            |file: &GeneratedFile| file.shows() != Shows::Api || !self.sources_of(file).is_empty();
        // No lock is held meanwhile, as a thread that waits for others takes up work that may ask again.
        if self.non_go_paths.get().is_none() {
            let candidates: Vec<&Utf8PathBuf> = self.non_go_candidates().collect();
            let outputs = candidates.into_par_iter().filter(|path| self.file(path).is_some_and(is_output));
            let _ = self.non_go_paths.set(outputs.cloned().collect());
        }
        self.non_go_paths.get().into_iter().flatten().filter_map(|path| self.file(path))
    }

    /// The files that `plugin` has written below `folder`.
    pub fn written_by(&self, plugin: &NonGoPlugin, folder: &Utf8Path) -> Vec<&GeneratedFile> {
        let below = self.non_go_candidates().filter(|path| path.starts_with(folder));
        let named = below.filter(|path| plugin.stem_of(path.as_str()).is_some());
        let files = named.filter_map(|path| self.file(path));
        files.filter(|file| file.plugin.is_some_and(|author| author.name == plugin.name)).collect()
    }

    pub(super) fn source_of_non_go(&self, output: &GeneratedFile) -> Option<&Proto> {
        let search = || {
            let name = self.source_name_of(output).map(Utf8Path::new);
            let stem = name.map_or_else(|| stem_of(output), Utf8Path::file_stem)?;
            let text = output.text();
            let fits =
                self.protos_called(stem).filter_map(|file| Some((fit(file, output, name, &text)?, file)));
            fits.max_by(|one, other| one.0.cmp(&other.0)).map(|(_, file)| (file.path.clone(), true))
        };
        if output.plugin.is_some_and(|plugin| plugin.merges) {
            return None;
        }
        self.proto(&output.best_fit.get_or_init(search).as_ref()?.0)
    }

    /// The name under which the compiler saw the source, from the file or from a twin, as `cart_pb2.py` is
    /// to `cart_pb2_grpc.py`.
    pub fn source_name_of<'a>(&'a self, output: &'a GeneratedFile) -> Option<&'a str> {
        output
            .source_name()
            .or_else(|| self.twins_of(output).into_iter().find_map(GeneratedFile::source_name))
    }

    /// The other outputs beside `output` that are named after the same source.
    pub fn twins_of(&self, output: &GeneratedFile) -> Vec<&GeneratedFile> {
        let Some(stem) = stem_of(output) else { return Vec::new() };
        let start = output.path.with_file_name(stem);
        let listed = &self.inventory.non_go_files;
        let from_start = &listed[listed.partition_point(|path| path.as_str() < start.as_str())..];
        let beside = from_start.iter().take_while(|path| path.as_str().starts_with(start.as_str()));
        let files = beside.filter(|path| path.parent() == start.parent()).filter_map(|path| self.file(path));
        files.filter(|file| file.path != output.path && stem_of(file) == Some(stem)).collect()
    }
}

fn stem_of(output: &GeneratedFile) -> Option<&str> {
    output.plugin.map_or_else(|| stem_before_pb(output.name()), |plugin| plugin.stem_of(output.name()))
}

/// A shared file name is not enough: the folders or the content must also tie the two.
fn fit(file: &Proto, output: &GeneratedFile, name: Option<&Utf8Path>, text: &str) -> Option<Fit> {
    let folders = [file.folder(), paths::folder_of(&output.path)].map(|folder| folder.iter().rev());
    let [own, of_output] = folders;
    let (package, folded) = (&file.schema.package, names::folded(text));
    // `shop.v1beta1` does not stand for `shop.v1`.
    let ends_word =
        |(start, _): (usize, &str)| !text[start + package.len()..].starts_with(char::is_alphanumeric);
    let in_text = || !package.is_empty() && text.match_indices(package.as_str()).any(ends_word);
    let fit = Fit {
        has_whole_name: name.is_some_and(|name| file.path.ends_with(name)),
        mirrored: own.zip(of_output).take_while(|(one, other)| one == other).count(),
        has_package: output
            .schema
            .as_ref()
            .map_or_else(in_text, |old| !package.is_empty() && old.package == *package),
        has_declaration: file.schema.names.iter().any(|name| folded.contains(&names::folded(name))),
        nearness: paths::shared_depth(&file.path, &output.path),
    };
    let has_folders = name.is_some_and(|name| name.components().count() > 1);
    let is_tied = match &output.schema {
        Some(old) if file.parsed.is_some() && old.package != file.schema.package => {
            fit.has_whole_name && (has_folders || !old.names.is_disjoint(&file.schema.names))
        }
        // `google/type/date.proto` is not the project's `date.proto`, though both declare `Date`.
        _ if has_folders && !fit.has_whole_name => fit.has_package && fit.has_declaration,
        _ if fit.has_whole_name => {
            has_folders || fit.has_package || fit.has_declaration || file.parsed.is_none()
        }
        _ => fit.has_declaration,
    };
    is_tied.then_some(fit)
}
