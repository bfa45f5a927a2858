//! Tells a package manager's `vendor` folder from one of the project's own that has the same name.

use camino::Utf8Path;

/// The files that make a package manager fill the `vendor` beside them, and those that one leaves there.
const MANIFESTS: [&str; 9] = [
    "go.mod",
    "go.work",
    "vendor/modules.txt",
    "vendor/vendor.json",
    "Gopkg.toml",
    "glide.yaml",
    "Cargo.toml",
    "composer.json",
    "Gemfile",
];

/// Whether `path` is such a folder below `root`, or lies in one.
pub fn is_vendored(root: &Utf8Path, path: &Utf8Path) -> bool {
    let inside: &str = path.as_str().strip_prefix(root.as_str()).unwrap_or_default();
    is_vendored_among(inside.trim_start_matches(std::path::is_separator), |name| root.join(name).is_file())
}

/// The same for a `name` from the root, among the files for which `exists` holds.
pub(super) fn is_vendored_among(name: &str, exists: impl Fn(&str) -> bool) -> bool {
    name.match_indices("vendor").any(|(start, word)| {
        let (above, below) = (&name[..start], &name[start + word.len()..]);
        let is_whole_part =
            above.chars().last().into_iter().chain(below.chars().next()).all(std::path::is_separator);
        is_whole_part && MANIFESTS.iter().any(|manifest| exists(&format!("{above}{manifest}")))
    })
}
