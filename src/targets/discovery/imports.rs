//! What a source's imports need beyond its root: other import roots, and `M` options.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::learn::Learner;
use super::recipe::{ImportRoot, Recipe};
use crate::base::paths;
use crate::targets::buf_gen::Template;
use crate::targets::imports::{Found, ImportPath, Resolver, is_public_schema};
use crate::workspace::GoImports;
use crate::workspace::generated::{GeneratedFile, Proto};

/// Go packages that held a well-known file's code before protobuf-go did, by the name of that file.
const EARLIER_HOMES: [(&str, &str); 16] = [
    ("any", "github.com/golang/protobuf/ptypes/any"),
    ("duration", "github.com/golang/protobuf/ptypes/duration"),
    ("empty", "github.com/golang/protobuf/ptypes/empty"),
    ("struct", "github.com/golang/protobuf/ptypes/struct"),
    ("timestamp", "github.com/golang/protobuf/ptypes/timestamp"),
    ("wrappers", "github.com/golang/protobuf/ptypes/wrappers"),
    ("descriptor", "github.com/golang/protobuf/protoc-gen-go/descriptor"),
    ("field_mask", "google.golang.org/genproto/protobuf/field_mask"),
    ("any", GOGO_TYPES),
    ("duration", GOGO_TYPES),
    ("empty", GOGO_TYPES),
    ("struct", GOGO_TYPES),
    ("timestamp", GOGO_TYPES),
    ("wrappers", GOGO_TYPES),
    ("field_mask", GOGO_TYPES),
    ("descriptor", "github.com/gogo/protobuf/protoc-gen-gogo/descriptor"),
];
const GOGO_TYPES: &str = "github.com/gogo/protobuf/types";

/// The needs of all the files under one import root.
#[derive(Default)]
pub struct Needs {
    pub includes: Vec<Utf8PathBuf>,
    pub aliases: Vec<(String, Utf8PathBuf)>,
    /// `Mname=path;package`, by name.
    pub mappings: BTreeSet<String>,
}

pub struct Survey<'a> {
    pub learner: &'a Learner<'a>,
    pub recipe: &'a Recipe,
    pub template: Option<&'a Template>,
    /// The output that holds each source's messages.
    pub messages: &'a BTreeMap<&'a Utf8Path, &'a GeneratedFile>,
    pub modules: &'a GoImports<'a>,
}

impl Survey<'_> {
    pub fn needs(&self, files: &[&Proto]) -> Needs {
        let ImportRoot { folder, prefix } = &self.recipe.root;
        let mut path = ImportPath { root: folder.clone(), prefix: prefix.clone(), ..ImportPath::default() };
        let mut mappings: BTreeSet<String> = BTreeSet::new();
        let mut pending: Vec<(String, &Proto)> =
            files.iter().map(|file| (path.name_of(&file.path), *file)).collect();
        let mut seen: HashSet<String> = pending.iter().map(|(name, _)| name.clone()).collect();
        // Many files share an import, and each search asks the disk.
        let mut nearby: HashMap<&str, Option<Found>> = HashMap::new();
        while let Some((name, file)) = pending.pop() {
            mappings.extend(self.mapping_if_unplaced(&name, file));
            for import in &file.schema.imports {
                let found = nearby.entry(import).or_default();
                if found.is_none() {
                    *found = Resolver::new(&path, self.modules).find_nearby(import);
                }
                let imported = match found {
                    Some(Found::File(found)) => self.learner.index.proto(found),
                    Some(_) => None,
                    None => self.find_elsewhere(file, import, &mut path),
                };
                let Some(imported) = imported else { continue };
                mappings.extend(self.mapping_if_overridden(file, import, imported));
                pending.extend(seen.insert(import.clone()).then(|| (import.clone(), imported)));
            }
        }
        Needs { includes: path.includes, aliases: path.aliases, mappings }
    }

    /// For an import that the resolver does not find. Adds an import root to `path` if it is in the checkout.
    fn find_elsewhere(&self, importer: &Proto, import: &str, path: &mut ImportPath) -> Option<&Proto> {
        let Learner { index, imports, buf, files, .. } = self.learner;
        let siblings = buf.holder(&importer.path).into_iter().flat_map(|module| buf.beside(module));
        let in_workspace =
            siblings.flat_map(|module| &module.roots).find_map(|root| index.proto(&root.join(import)));
        let found = in_workspace.or_else(|| {
            let namesake = index.proto(imports.find(&importer.path, import)?);
            namesake.filter(|namesake| self.may_be_meant(importer, import, namesake))
        });
        let vendored = || {
            let folders =
                importer.path.ancestors().take_while(|folder| folder.starts_with(self.learner.root));
            folders.map(|folder| folder.join("vendor").join(import)).find(|file| files.is_file(file))
        };
        let file =
            found.map(|found| found.path.clone()).or_else(vendored).filter(|file| file.ends_with(import));
        let root =
            file.as_deref().and_then(|file| file.ancestors().nth(Utf8Path::new(import).components().count()));
        match root {
            Some(root) => path.includes.push(root.to_owned()),
            None if self.modules.module_of(import).is_none() => {
                return self.find_under_prefix(import, path).or(found);
            }
            None => {}
        }
        found
    }

    /// Not if `namesake` was compiled under another name, and the code of `importer` does not use its package.
    fn may_be_meant(&self, importer: &Proto, import: &str, namesake: &Proto) -> bool {
        let output = |file: &Proto| self.messages.get(file.path.as_path());
        let (Some(user), Some(used)) = (output(importer), output(namesake)) else { return true };
        let had_import =
            user.schema.as_ref().is_some_and(|old| old.imports.iter().any(|name| name == import));
        let has_both_names =
            used.source_name().is_some_and(|name| importer.schema.imports.iter().any(|it| it == name));
        let is_used = || {
            let package = self.learner.index.go_import_path(&used.path);
            let mut packages = package.as_deref().into_iter().chain(namesake.schema.go_import_path());
            paths::folder_of(&user.path) == paths::folder_of(&used.path)
                || packages.any(|it| user.imports(it))
        };
        used.source_name() == Some(import) || !had_import || (!has_both_names && is_used())
    }

    /// An import may start with the checkout's own name or import path, as under `-I ..` or a GOPATH.
    fn find_under_prefix(&self, import: &str, path: &mut ImportPath) -> Option<&Proto> {
        let Learner { index, root, .. } = self.learner;
        import.match_indices('/').find_map(|(end, _)| {
            let (prefix, rest) = (import.get(..end)?, import.get(end + 1..)?);
            let file = index.proto(&root.join(rest))?;
            let module = &index.module_of(&file.path)?.path;
            let last_part = prefix.rsplit('/').next()?;
            module
                .split('/')
                .skip(1)
                .find(|part| *part == last_part)
                .filter(|_| !is_public_schema(import))?;
            path.aliases.push((prefix.to_owned(), root.to_path_buf()));
            Some(file)
        })
    }

    /// The output of `file`, else that of a neighbour which has no `go_package` either.
    fn output_for(&self, file: &Proto) -> Option<&GeneratedFile> {
        let is_neighbour =
            |path: &&Utf8Path| paths::folder_of(path) == file.folder() && file.schema.go_package.is_none();
        let of_neighbour =
            || self.messages.iter().find(|(path, _)| is_neighbour(path)).map(|(_, output)| output);
        self.messages.get(file.path.as_path()).or_else(of_neighbour).copied()
    }

    /// For a file whose `go_package` is absent, or was overruled when its code was generated.
    fn mapping_if_unplaced(&self, name: &str, file: &Proto) -> Option<String> {
        let output = self.output_for(file).filter(|_| file.parsed.is_some())?;
        let Some(go_package) = self.learner.go_package(file, &self.recipe.root, self.template) else {
            return self.mapping(name, output);
        };
        let last_part = go_package.rsplit('/').next()?.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let is_unchanged = output.schema.as_ref()?.go_package.as_ref() == Some(&go_package);
        let is_overruled = is_unchanged && !go_package.contains(';') && last_part != output.header.package;
        self.mapping(name, output).filter(|_| is_overruled)
    }

    /// For an import whose Go code the importer takes from where it lies, not from its `go_package`.
    fn mapping_if_overridden(&self, importer: &Proto, name: &str, imported: &Proto) -> Option<String> {
        let (user, used) =
            (self.messages.get(importer.path.as_path())?, self.messages.get(imported.path.as_path())?);
        let actual = self.learner.index.go_import_path(&used.path)?;
        let declared =
            used.schema.as_ref().map_or(imported.schema.go_import_path(), |schema| schema.go_import_path());
        self.mapping(name, used).filter(|_| Some(actual.as_str()) != declared && user.imports(&actual))
    }

    fn mapping(&self, name: &str, output: &GeneratedFile) -> Option<String> {
        Some(format!(
            "M{name}={};{}",
            self.learner.index.go_import_path(&output.path)?,
            output.header.package
        ))
    }
}

/// `M` options for the well-known files that `outputs` take from an earlier Go package.
pub fn well_known_mappings(file: &Proto, outputs: &[&GeneratedFile]) -> BTreeSet<String> {
    let is_imported = |package: &str| outputs.iter().any(|output| output.imports(package));
    let mapping = |import: &String| {
        let stem = import.strip_prefix("google/protobuf/")?.strip_suffix(".proto")?;
        let current = format!("/{}pb", stem.replace('_', ""));
        let mut imported = outputs.iter().flat_map(|output| &output.imports);
        let is_current = imported
            .any(|package| package.starts_with("google.golang.org/protobuf/") && package.ends_with(&current));
        let (_, home) =
            EARLIER_HOMES.iter().find(|(name, home)| *name == stem && !is_current && is_imported(home))?;
        Some(format!("M{import}={home}"))
    };
    file.schema.imports.iter().filter_map(mapping).collect()
}
