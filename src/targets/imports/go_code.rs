//! Finds an import that is not on disk in a Go package: as a file beside the code, or embedded in it.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;
use prost::Message;
use prost_types::FileDescriptorProto;

use super::{Found, ImportPath};
use crate::base::paths;
use crate::golang::generated::descriptor_bytes;
use crate::golang::{self, Modules, Origin};
use crate::workspace::{GoImports, Lookup};

/// Schemas whose import paths do not say which Go module has their code.
struct Home {
    imports: &'static str,
    module: &'static str,
    /// Folders of the module to search, the likeliest first.
    folders: &'static [&'static str],
}

const fn home(imports: &'static str, module: &'static str, folders: &'static [&'static str]) -> Home {
    Home { imports, module, folders }
}

const HOMES: &[Home] = &[
    home("google/api", "google.golang.org/genproto/googleapis/api", &["annotations", "httpbody", ""]),
    home("google/rpc", "google.golang.org/genproto/googleapis/rpc", &["status", "code", "errdetails", ""]),
    home("google/type", "google.golang.org/genproto", &["googleapis/type"]),
    home("google/geo", "google.golang.org/genproto", &["googleapis/geo"]),
    home("google/longrunning", "cloud.google.com/go/longrunning", &["autogen/longrunningpb"]),
    home("google/iam", "cloud.google.com/go/iam", &["apiv1/iampb"]),
    home("buf/validate", "buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go", &["buf/validate"]),
    home("validate", "github.com/envoyproxy/protoc-gen-validate", &["validate"]),
    home("gogoproto", "github.com/gogo/protobuf", &["gogoproto"]),
    home("gogoproto", "github.com/cosmos/gogoproto", &["gogoproto"]),
    home(
        "protoc-gen-openapiv2",
        "github.com/grpc-ecosystem/grpc-gateway/v2",
        &["protoc-gen-openapiv2/options"],
    ),
    home("protoc-gen-swagger", "github.com/grpc-ecosystem/grpc-gateway", &["protoc-gen-swagger/options"]),
    home("gnostic/openapi/v3", "github.com/google/gnostic", &["openapiv3"]),
    home("opentelemetry/proto", "go.opentelemetry.io/proto/otlp", &[""]),
];

fn homes_of(import: &str) -> impl Iterator<Item = &'static Home> {
    HOMES.iter().filter(move |home| paths::below(import, home.imports).is_some())
}

pub fn module_for(import: &str) -> Option<&'static str> {
    homes_of(import).next().map(|home| home.module)
}

pub struct GoCode<'a> {
    pub import: &'a str,
    pub path: &'a ImportPath,
    pub modules: &'a GoImports<'a>,
}

impl GoCode<'_> {
    /// Tries the import's usual home, the packages that the old code imports, and then every module.
    /// One of those packages that has it is added to `used`.
    pub fn find(&self, used: &mut BTreeSet<String>) -> Result<Option<Found>> {
        let is_imported = |home: &Home| {
            self.path
                .module_includes
                .iter()
                .chain(&self.path.go_packages)
                .any(|it| paths::below(it, home.module).is_some())
        };
        let mut homes: Vec<&Home> = homes_of(self.import).collect();
        homes.sort_by_key(|home| !is_imported(home));
        let at_home = homes
            .into_iter()
            .flat_map(|home| home.folders.iter().map(|folder| (paths::slashed(home.module, folder), None)));
        let imported = self
            .path
            .module_includes
            .iter()
            .chain(&self.path.go_packages)
            .map(|package| (package.clone(), Some(1)));
        for (package, depth) in at_home.chain(imported) {
            if let Lookup::Found(folder) = self.modules.find(&package)?
                && let Some(found) = self.search(&folder, depth)
            {
                used.extend(depth.map(|_| package));
                return Ok(Some(found));
            }
        }
        // A bare name such as `types.proto` could be any module's.
        if !self.import.contains('/') {
            return Ok(None);
        }
        self.search_every_module()
    }

    /// A module that is not on disk is downloaded only if its path has the import's first folder in it.
    fn search_every_module(&self) -> Result<Option<Found>> {
        let first_folder = self.import.split('/').next().unwrap_or_default();
        for go_mod in &self.path.go_mods {
            let modules = Modules::read(&self.modules.files, go_mod)?;
            let is_likely = |module: &str| module.split('/').skip(1).any(|part| part.contains(first_folder));
            let mut required = modules.required();
            required.sort_by_key(|module| !is_likely(&module.path));
            for module in required {
                let on_disk =
                    self.modules.find_local(&module.path).or_else(|| match modules.replaced(module) {
                        Origin::Published(module) => golang::cached(&module),
                        Origin::Folder(folder) => Some(folder),
                    });
                let is_worth_fetching =
                    is_likely(&module.path) && !["google", "api", "proto"].contains(&first_folder);
                let folder = match on_disk {
                    None if is_worth_fetching => match self.modules.find(&module.path)? {
                        Lookup::Found(folder) => Some(folder),
                        Lookup::Absent(_) => None,
                    },
                    folder => folder,
                };
                if let Some(found) = folder.and_then(|folder| self.search(&folder, None)) {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    /// Only a file that has Go code beside it counts, as modules also carry stray copies of others' schemas.
    fn search(&self, folder: &Utf8Path, depth: Option<usize>) -> Option<Found> {
        let file_name = Utf8Path::new(self.import).file_name()?;
        let in_folder = folder.join(file_name);
        // A package that the old code imports is vouched for, even if its code is only aliases.
        if depth == Some(1)
            && self.import.contains('/')
            && in_folder.ends_with(self.import)
            && self.modules.files.is_file(&in_folder)
        {
            return Some(Found::File(in_folder));
        }
        let go_name = format!("{}.pb.go", file_name.strip_suffix(".proto")?);
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).max_depth(depth).sort_by_file_name(Ord::cmp);
        let go_files = walk.build().flatten().filter(|entry| entry.file_name() == go_name.as_str());
        go_files.filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok()).find_map(|go_file| {
            let beside =
                Some(go_file.with_file_name(file_name)).filter(|file| self.modules.files.is_file(file));
            if beside.as_ref().is_some_and(|file| file.ends_with(self.import) && self.import.contains('/')) {
                return beside.map(Found::File);
            }
            let code = self.modules.files.bytes(&go_file).ok()?;
            let descriptor = descriptor_bytes(&String::from_utf8_lossy(&code))?;
            let is_named = FileDescriptorProto::decode(descriptor.as_slice()).ok()?.name() == self.import;
            is_named.then(|| beside.map_or(Found::Embedded(go_file, descriptor), Found::File))
        })
    }
}
