//! The version of a package of npm or PyPI that a project's lock file has.

use camino::Utf8Path;

use crate::toolchain::Registry;
use crate::workspace::Workspace;
use crate::workspace::catalogue::non_go::{NonGoPlugin, Supplier};

/// Each lock file, with how the line starts that has a package's version, or that stands above it.
const LOCKS: [(Registry, &str, &str); 8] = [
    (Registry::Npm, "package-lock.json", "node_modules/{package}\": {"),
    (Registry::Npm, "pnpm-lock.yaml", "{package}@"),
    (Registry::Npm, "bun.lock", "{package}\": [\"{package}@"),
    (Registry::Npm, "yarn.lock", "{package}@"),
    (Registry::Pypi, "uv.lock", "name = \"{package}\""),
    (Registry::Pypi, "poetry.lock", "name = \"{package}\""),
    (Registry::Pypi, "requirements.txt", "{package}=="),
    (Registry::Pypi, "requirements-dev.txt", "{package}=="),
];

/// That of the plugin, else of its runtime, in the nearest lock file in or above one of `folders`.
pub fn of_plugin(workspace: &Workspace, plugin: &NonGoPlugin, folders: [&Utf8Path; 2]) -> Option<String> {
    let (registry, package) = match plugin.from.as_ref()? {
        Supplier::Npm(package) => (Registry::Npm, package),
        Supplier::Pypi(package) => (Registry::Pypi, package),
        _ => return None,
    };
    let of =
        |package: &String| folders.iter().find_map(|folder| version(workspace, registry, package, folder));
    [package].into_iter().chain(&plugin.runtime).find_map(of)
}

fn version(workspace: &Workspace, registry: Registry, package: &str, folder: &Utf8Path) -> Option<String> {
    let folders = folder.ancestors().take_while(|folder| folder.starts_with(&workspace.root));
    let mut places = folders.flat_map(|folder| LOCKS.iter().map(move |lock| (folder, lock)));
    places.find_map(|(folder, (kind, name, start))| {
        let lock = (*kind == registry).then(|| workspace.files.bytes(&folder.join(name)).ok())??;
        version_in(&String::from_utf8_lossy(&lock), &start.replace("{package}", package))
    })
}

fn version_in(lock: &str, start: &str) -> Option<String> {
    let mut lines = lock.lines().map(|line| line.trim_start_matches([' ', '\t', '"', '\'', '/']));
    let rest = lines.find_map(|line| line.strip_prefix(start))?;
    let below = lines.next().and_then(|line| line.strip_prefix("version"));
    let written = below.map_or(rest, |line| line.trim_start_matches([' ', '"', ':', '=']));
    let version = written.split(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it)).next()?;
    version.starts_with(|it: char| it.is_ascii_digit()).then(|| format!("v{version}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_lock_file_gives_the_exact_version() {
        let samples = [
            "\"@a/b\": \"^1.0.0\"\n  \"node_modules/@a/b-c\": {\n    \"version\": \"9.9.9\",\n  \"node_modules/@a/b\": {\r\n    \"version\": \"1.2.3\",\n",
            "  '@a/b':\n    specifier: ^1.0.0\n  '@a/b@1.2.3(@c/d@4.5.6)':\n    resolution: {}\n",
            "    \"@a/b\": \"^1.0.0\",\n    \"@a/b\": [\"@a/b@1.2.3\", \"\", {}],\n",
            "\"@a/b@1.0.0 || ^1.1.0\":\n  version \"1.2.3\"\n",
            "[[package]]\nname = \"@a/b\"\nversion = \"1.2.3\"\n",
            "[[package]]\nname = \"@a/b\"\nversion = \"1.2.3\"\n",
            "c==4\n@a/b==1.2.3 ; python_version > '3'\n",
            "@a/b==1.2.3",
        ];
        for ((_, name, start), sample) in LOCKS.iter().zip(samples) {
            let found = version_in(sample, &start.replace("{package}", "@a/b"));
            assert_eq!(found.as_deref(), Some("v1.2.3"), "{name}");
        }
    }
}
