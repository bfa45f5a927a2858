//! The source tree keeps to ARCHITECTURE.md.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::REPOSITORY;

/// A folder may import only those after it.
const LAYERS: [&str; 14] = [
    "cli",
    "report",
    "engine",
    "rules",
    "generate",
    "edit",
    "drift",
    "targets",
    "workspace",
    "kubernetes",
    "toolchain",
    "golang",
    "schema",
    "base",
];

fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let walk = ignore::Walk::new(Path::new(REPOSITORY).join("src").join(folder));
    let files = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|end| end == "rs"));
    files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The top-level folders that `code` names after `crate::`, alone or in braces.
fn folders_named(code: &str) -> Vec<&'static str> {
    let mut named = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let paths = rest
            .strip_prefix('{')
            .map_or(vec![rest], |group| group.split(';').next().unwrap().split(',').collect());
        for path in paths {
            let first =
                path.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
            named.extend(LAYERS.iter().find(|layer| Some(**layer) == first));
        }
    }
    named
}

#[test]
fn imports_point_down() {
    assert_eq!(
        folders_named("use crate::{drift, base::paths};\ncrate::cli::main()"),
        ["drift", "base", "cli"]
    );
    for (index, layer) in LAYERS.iter().enumerate() {
        for (path, code) in sources(layer) {
            for other in folders_named(&code) {
                assert!(
                    LAYERS[index..].contains(&other),
                    "{} imports `{other}`, which is above it",
                    path.display()
                );
            }
            let depth = path.strip_prefix(REPOSITORY).unwrap().iter().count()
                - 1
                - usize::from(path.ends_with("mod.rs"));
            assert!(
                !code.contains(&format!("\nuse {}", "super::".repeat(depth))),
                "{} leaves its folder by `super`",
                path.display()
            );
        }
    }
}

#[test]
fn only_the_layers_lie_beside_main() {
    let entries = fs::read_dir(Path::new(REPOSITORY).join("src")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| !LAYERS.contains(&name.as_str())).collect::<Vec<_>>(), ["main.rs"]);
}
