//! The Go lines that still use fields that were retired.

use anyhow::Result;

use super::retire::Retiree;
use crate::base::source::{Location, Source};
use crate::drift::{GoCode, Typed, Typing, field_called};
use crate::golang::{Packages, go_name};
use crate::schema::{ProtoFile, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

pub struct Leftover {
    pub location: Location,
    /// Only the name matches: the type of the value that it is read from could not be told.
    pub is_uncertain: bool,
}

/// Tests count too, as they stop compiling like any other file. Also returns why files could not be read.
pub fn find(
    workspace: &Workspace,
    schema: &Schema,
    retirees: &[Retiree<'_>],
    toolchain: &Toolchain,
) -> Result<(Vec<Leftover>, Vec<anyhow::Error>)> {
    let (mut leftovers, mut unread) = (Vec::new(), Vec::new());
    let files: Vec<&ProtoFile> = retirees.iter().map(|retiree| retiree.file).collect();
    let Some(first) = files.first() else { return Ok((leftovers, unread)) };
    let code = GoCode::new(workspace, first.path(), toolchain)?;
    let packages = Packages::new(&code);
    let typing = Typing::new(schema, &files, &code, &packages);

    let names: Vec<String> = retirees.iter().map(|retiree| go_name(retiree.field.name())).collect();
    let inventory = workspace.inventory();
    let candidates: Vec<_> = inventory.go_files.iter().chain(&inventory.go_tests).collect();
    for user in code.users_of(&typing.generated, &candidates, |source: &Source| {
        names.iter().any(|name| source.text.contains(name))
    }) {
        let Ok(file) = user.map_err(|problem| unread.push(problem)) else { continue };
        let flow = code.flow(&file, &packages);
        for mention in &flow.mentions {
            let member = file.source.slice(&mention.name.span);
            let is_named = |retiree: &&Retiree<'_>| {
                field_called(retiree.message, member)
                    .is_some_and(|field| field.number == retiree.field.number)
            };
            let mut named = retirees.iter().filter(is_named).peekable();
            let is_uncertain = match named.peek().map(|_| typing.of(&flow, mention.of)) {
                Some(Typed::Unknown) if member.starts_with("Get") => false,
                // What an RPC returns has a known type, so this is some other call's result.
                Some(Typed::Unknown) if !flow.is_call_result(mention.of) => true,
                Some(typed) if named.any(|retiree| typed.is_message(retiree.message)) => false,
                _ => continue,
            };
            leftovers.push(Leftover { location: mention.name.clone(), is_uncertain });
        }
    }
    leftovers.sort_by_key(|leftover| {
        (leftover.location.path().to_owned(), leftover.location.line(), leftover.is_uncertain)
    });
    leftovers.dedup_by_key(|leftover| (leftover.location.path().to_owned(), leftover.location.line()));
    Ok((leftovers, unread))
}
