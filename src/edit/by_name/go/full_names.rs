//! Strings with the full name of a type, a service or an RPC. Such a name means one thing wherever it stands.

use anyhow::Result;

use super::{Search, found};
use crate::base::source::Span;
use crate::edit::by_name::spelling::words_in;
use crate::edit::by_name::{NameUse, Reason};
use crate::golang::ir::Body;
use crate::schema::{Declaration, Element, FullName};

pub fn in_strings(search: &Search<'_, '_>) -> Result<Vec<NameUse>> {
    let target: &Declaration<'_> = search.target;
    let mut uses: Vec<NameUse> = Vec::new();
    let lead: &str = match target.element {
        Element::Rpc => "/",
        Element::Service | Element::Message | Element::Enum if !target.owner.is_empty() => ".",
        Element::Service => "/",
        _ => return Ok(uses),
    };
    for unit in search.index.units_with(&format!("{lead}{}", target.name))? {
        let body: &Body = search.index.body(unit);
        for content in body.all_ops().filter_map(|(id, _)| body.string_at(id)) {
            let text: &str = body.text(&content);
            for Span { start, end } in words_in(text, target.name) {
                let name: Span = content.start + start..content.start + end;
                uses.extend(
                    reason(target, &text[..start], &text[end..]).map(|reason| found(body, &name, reason)),
                );
            }
        }
    }
    Ok(uses)
}

/// What the name is between `before` and `after`.
fn reason(target: &Declaration<'_>, before: &str, after: &str) -> Option<Reason> {
    // What stands in front of a full name: nothing, or the start of a path or of a type's URL.
    let start_before = |separator: char| {
        let scope: String =
            if target.owner.is_empty() { String::new() } else { format!("{}{separator}", target.owner) };
        before.strip_suffix(&scope).filter(|start| start.is_empty() || start.ends_with(['/', '"']))
    };
    match target.element {
        Element::Rpc if start_before('/').is_some() => Some(Reason::Reference),
        // As in `strings.HasSuffix(info.FullMethod, "/Place")`.
        Element::Rpc => {
            let service = FullName::new(target.owner);
            let start: &str = before.strip_suffix('/')?;
            (after.is_empty() && (start.is_empty() || start.ends_with(service.last())))
                .then_some(Reason::Text)
        }
        Element::Service => {
            let is_whole: bool = after.is_empty() || after.starts_with(['/', '"']);
            start_before('.').and_then(|_| is_whole.then_some(Reason::Reference))
        }
        _ => start_before('.').map(|_| Reason::Text),
    }
}
