//! protobuf-go keeps one registry in a program, and panics at start if two files claim a name in it.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::plan::Clash;
use crate::base::change::Change;
use crate::workspace::Workspace;
use crate::workspace::catalogue::PROTOBUF_MODULE;
use crate::workspace::generated::GeneratedFile;

/// Those within one Go module, once `change` is written. Files of one name come from schemas of one name, so only
/// namesakes are opened.
pub fn clashes(workspace: &Workspace, change: &Change) -> Vec<Clash> {
    let adds_or_deletes = change.files().iter().any(|file| file.old.is_none() || file.new.is_none());
    let workspace: &Workspace = if adds_or_deletes { &workspace.under(change) } else { workspace };
    let index = workspace.generated();
    let mut namesakes: BTreeMap<(&Utf8Path, &str), Vec<&Utf8PathBuf>> = BTreeMap::new();
    for path in workspace.inventory().generated.iter().filter(|path| workspace.owns(path)) {
        if let Some((module, name)) = index.module_of(path).zip(path.file_name()) {
            namesakes.entry((&module.folder, name)).or_default().push(path);
        }
    }
    namesakes.retain(|_, paths| paths.len() > 1);
    let runtime = format!("{PROTOBUF_MODULE}/runtime/protoimpl");
    let among = |paths: Vec<&Utf8PathBuf>| {
        let files = paths.into_iter().filter_map(|path| index.file(path));
        let files: Vec<&GeneratedFile> = files.filter(|file| file.imports(&runtime)).collect();
        let with_earlier = |(count, file): (usize, &&GeneratedFile)| {
            files.iter().take(count).find_map(|earlier| clash(file, earlier))
        };
        files.iter().enumerate().filter_map(with_earlier).collect::<Vec<Clash>>()
    };
    namesakes.into_par_iter().flat_map_iter(|(_, paths)| among(paths)).collect()
}

fn clash(file: &GeneratedFile, other: &GeneratedFile) -> Option<Clash> {
    let (own, theirs) = (file.schema.as_ref()?, other.schema.as_ref()?);
    let name: String = if own.name == theirs.name {
        own.name.clone()
    } else if own.package == theirs.package {
        let shared: &String = own.names.intersection(&theirs.names).next()?;
        format!("{}.{shared}", own.package).trim_start_matches('.').to_owned()
    } else {
        return None;
    };
    Some(Clash { path: file.path.clone(), other: other.path.clone(), name })
}
