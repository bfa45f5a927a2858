//! Finds the YAML file that gives a source's services their HTTP rules, for grpc-gateway's plugins.

use camino::Utf8PathBuf;

use crate::base::files::Files;
use crate::base::paths;
use crate::workspace::generated::Proto;

/// The nearest of `data_files`, beside `file` or above it, that has a rule for one of its methods.
pub fn find<'a>(files: &Files, file: &Proto, data_files: &'a [Utf8PathBuf]) -> Option<&'a Utf8PathBuf> {
    if !file.schema.contents.has_services || file.schema.contents.has_http_rules {
        return None;
    }
    let is_own = |selector: &str| {
        let in_package = selector.trim().trim_matches(['"', '\'']).strip_prefix(&file.schema.package);
        let service = in_package.and_then(|rest| rest.trim_start_matches('.').split('.').next());
        service.is_some_and(|service| file.schema.names.contains(service))
    };
    let has_rule = |path: &&Utf8PathBuf| {
        let Ok(source) = files.source(path) else { return false };
        let mut selectors = source.text.lines().filter_map(|line| Some(line.split_once("selector:")?.1));
        source.text.contains("google.api.Service") && selectors.any(is_own)
    };
    let is_near = |path: &&Utf8PathBuf| {
        matches!(path.extension(), Some("yaml" | "yml")) && file.path.starts_with(paths::folder_of(path))
    };
    data_files.iter().filter(is_near).filter(has_rule).max_by_key(|path| path.components().count())
}
