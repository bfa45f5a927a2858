//! The check that the rules about the names of requests and responses share.

use super::case::Case;
use super::scope::Rpc;
use crate::base::finding::Finding;
use crate::schema::{TypeRef, well_known};

/// `role` is `Request` or `Response`.
pub fn check(rpc: Rpc<'_>, ty: &TypeRef, role: &str, allows_empty: bool) -> Option<Finding> {
    let Rpc { file, service, method } = rpc;
    let short = Case::Pascal.spell(method.name.last()) + role;
    let long = Case::Pascal.spell(service.name.last()) + &short;
    let name = ty.name.last();
    if name == short || name == long || (allows_empty && ty.name.as_str() == well_known::EMPTY) {
        return None;
    }
    let message = format!("the {} of RPC `{}` is called `{name}`", role.to_lowercase(), method.name.last());
    let finding = Finding::new(&method.name, file.at(&ty.span), message).anchor(file.at(&method.statement));
    Some(finding.label("not named after its RPC").help(format!("use a message called `{short}` or `{long}`")))
}
