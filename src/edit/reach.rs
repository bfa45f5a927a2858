//! The Go files that can touch generated code.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::paths;
use crate::base::source::Source;
use crate::golang::Header;
use crate::golang::syntax::GoFile;
use crate::golang::typed::Locator;
use crate::workspace::GoTree;

#[derive(Default)]
pub struct Reach {
    /// All files in the folders that import one of the packages, by any chain of imports. A function may
    /// return a message to a package that never names its type.
    pub paths: Vec<Utf8PathBuf>,
    /// Those that matter, and that no protoc plugin wrote.
    pub files: Vec<Result<Arc<GoFile>>>,
}

impl Reach {
    pub fn of(tree: &GoTree<'_>, mut packages: Vec<String>, matters: &(dyn Fn(&str) -> bool + Sync)) -> Self {
        let (mut left, mut reach): (Vec<&Utf8Path>, Self) = (tree.files(), Self::default());
        while !packages.is_empty() {
            let seen: Mutex<Vec<Utf8PathBuf>> = Mutex::default();
            reach.files.extend(tree.users(&packages, &left, &|source| {
                seen.lock().unwrap_or_else(PoisonError::into_inner).push(source.path.clone());
                matters(&source.text) && !is_from_plugin(source)
            }));
            let seen: Vec<Utf8PathBuf> = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
            let folders: HashSet<&Utf8Path> = seen.iter().map(|path| paths::folder_of(path)).collect();
            left.retain(|path| !folders.contains(paths::folder_of(path)));
            packages = folders.iter().map(|folder| tree.package_of(&folder.join("_"))).collect();
            reach.paths.extend(seen);
        }
        reach.paths.sort_unstable();
        reach
    }
}

pub fn is_from_plugin(source: &Source) -> bool {
    Header::parse(&source.text).is_some_and(|header| header.is_from_plugin(&source.path))
}
