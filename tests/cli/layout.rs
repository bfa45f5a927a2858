//! The source tree keeps to ARCHITECTURE.md.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::REPOSITORY;

/// A folder may import only those after it.
const LAYERS: &str = "cli lsp report engine rules generate edit drift targets workspace kubernetes toolchain golang schema base";

fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let walk = ignore::Walk::new(Path::new(REPOSITORY).join("src").join(folder));
    let files = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|end| end == "rs"));
    files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn words(code: &str) -> Vec<&str> {
    let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !["", "self"].contains(word)).collect()
}

/// The names that follow `start` in `code`, alone or in braces.
fn names_after<'a>(start: &str, code: &'a str) -> Vec<&'a str> {
    let paths = |rest: &'a str| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest.lines().next().unwrap()],
    };
    code.split(start).skip(1).flat_map(paths).filter_map(|path| words(path).first().copied()).collect()
}

#[test]
fn imports_point_down() {
    let sample = "use crate::{drift, base::paths};\ncrate::cli::main()";
    assert_eq!(names_after("crate::", sample), ["drift", "base", "cli"]);
    let layers = words(LAYERS);
    for (index, layer) in layers.iter().enumerate() {
        for (path, code) in sources(layer) {
            let above = names_after("crate::", &code).into_iter().find(|it| layers[..index].contains(it));
            assert_eq!(above, None, "{} imports a folder above it", path.display());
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
    assert_eq!(names.filter(|name| !words(LAYERS).contains(&name.as_str())).collect::<Vec<_>>(), ["main.rs"]);
}

/// `mod.rs` ties a folder together, so it is in no circle. A name that it passes on counts for its file.
#[test]
fn no_files_of_a_folder_import_each_other() {
    let all: BTreeMap<PathBuf, String> = sources("").into_iter().collect();
    let imports = |path: &Path| -> Vec<PathBuf> {
        let hub = all.get(&path.with_file_name("mod.rs")).map_or("", String::as_str);
        let passed_on = || hub.split(';').filter_map(|it| it.split_once("pub use ")).map(|(_, it)| words(it));
        let home = |name| passed_on().find(|words| words[1..].contains(&name)).map_or(name, |words| words[0]);
        let lines = all[path].lines().take_while(|line| *line != "#[cfg(test)]");
        let code = &lines.filter(|line| !line.contains("///")).collect::<Vec<_>>().join("\n");
        let starts =
            ["super::", &format!("crate::{}::", path.parent().unwrap().file_name().unwrap().display())];
        let named = starts.iter().flat_map(|start| names_after(start, code));
        named.map(|name| path.with_file_name(format!("{}.rs", home(name)))).filter(|it| it != path).collect()
    };
    let mut left: BTreeMap<_, _> = all.keys().map(|path| (path.clone(), imports(path))).collect();
    assert!(left.values().flatten().filter(|path| all.contains_key(*path)).count() > 100);
    while let Some((free, _)) = left.iter().find(|(_, used)| used.iter().all(|it| !left.contains_key(it))) {
        left.remove(&free.clone());
    }
    assert!(left.is_empty(), "these are in a circle, or import one: {:#?}", left.keys());
}
