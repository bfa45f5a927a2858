//! The sources of a document, which may be many: it has their routes, or names them.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::{GeneratedFile, Index, Proto};
use crate::base::paths;
use crate::golang::ModuleRoot;
use crate::schema::routes::Route;
use crate::schema::{ImportIndex, Method, ProtoFile};
use crate::workspace::catalogue::Shows;

impl Index {
    /// The files that `output` was written for.
    pub fn sources_of(&self, output: &GeneratedFile) -> Vec<&Proto> {
        if let Some(source) = self.source_of(output) {
            return vec![source];
        }
        if output.is_go() || output.shows() != Shows::Api {
            return Vec::new();
        }
        let text = output.text();
        let is_in_word = |letter: char| letter.is_alphanumeric() || "._-/".contains(letter);
        let words: FxHashSet<&str> = text.split(|letter| !is_in_word(letter)).collect();
        let file_names: Vec<&&str> = words.iter().filter(|word| word.ends_with(".proto")).collect();
        let is_named = |file: &Proto| {
            let has_its_path = file_names.iter().any(|name| file.path.ends_with(name));
            has_its_path && file.schema.names.iter().any(|name| words.contains(name.as_str()))
        };
        let has_its_rpc =
            |file: &Proto| file.parsed.iter().any(|it| it.methods().any(|method| has_rpc(&text, it, method)));
        let all = || self.proto_paths().filter_map(|path| self.proto(path));
        let sources: Vec<&Proto> = all().filter(|file| is_named(file) || has_its_rpc(file)).collect();
        if !sources.is_empty() {
            return sources;
        }
        // grpc-gateway calls `shop.v1.Cart` either that or `v1Cart`.
        let has_its_type = |file: &&Proto| {
            let package = &file.schema.package;
            let starts = [format!("{package}."), package.rsplit('.').next().unwrap_or_default().to_owned()];
            let is_defined =
                |name: &String| starts.iter().any(|it| words.contains(format!("{it}{name}").as_str()));
            !package.is_empty() && file.schema.names.iter().any(is_defined)
        };
        all().filter(has_its_type).collect()
    }

    /// The files whose declarations can show in `output`: its sources, and for a document all that they import.
    pub fn inputs_of(&self, output: &GeneratedFile) -> Vec<&Proto> {
        let mut inputs: Vec<&Proto> = self.sources_of(output);
        if output.is_go() || output.shows() != Shows::Api {
            return inputs;
        }
        // The title and the version of a document are often the options of a file that has nothing else.
        let is_beside = |path: &&Utf8PathBuf| inputs.iter().any(|it| it.folder() == paths::folder_of(path));
        let beside = self.proto_paths().filter(is_beside).filter_map(|path| self.proto(path));
        inputs.extend(beside.filter(|file| file.schema.names.is_empty()).collect::<Vec<_>>());

        let prefixes = self.modules.iter().map(ModuleRoot::import_prefix);
        let imports = ImportIndex::new(&self.root, self.proto_paths(), prefixes);
        let mut seen: BTreeSet<&Utf8Path> = inputs.iter().map(|file| file.path.as_path()).collect();
        let mut next = 0;
        while let Some(&file) = inputs.get(next) {
            let found = file.schema.imports.iter().filter_map(|import| imports.find(&file.path, import));
            inputs.extend(found.filter(|path| seen.insert(path)).filter_map(|path| self.proto(path)));
            next += 1;
        }
        inputs
    }
}

/// An option that is no route is for the compiler to report.
pub fn routes_of(file: &ProtoFile, method: &Method) -> Vec<Route> {
    Route::all_in(&file.meaning(&method.options), None).unwrap_or_default()
}

fn has_rpc(text: &str, file: &ProtoFile, method: &Method) -> bool {
    let has = |part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let (service, name) = (method.name.parent(), method.name.last());
    let routes = routes_of(file, method);
    // Each plugin spells the variables of a route in its own way, and an RPC may go by another name.
    let has_route = |route: &Route| match route.template().split_once('{') {
        Some((start, _)) => has(start) && has(name),
        None => has(&format!("\"{}\"", route.template())) || has(&format!(" {}:", route.template())),
    };
    let operation = format!("{}_{name}", service.rsplit('.').next().unwrap_or(service));
    routes.iter().any(has_route)
        || has(&format!("/{service}/{name}"))
        || (routes.is_empty() && has(&operation))
}
