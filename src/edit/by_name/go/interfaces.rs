//! The interfaces that a message has only while a field keeps its name. An assertion to one goes on building.

use anyhow::Result;

use super::Search;
use crate::base::source::Span;
use crate::edit::by_name::{NameUse, Way};
use crate::edit::go::tree;
use crate::edit::uses;
use crate::golang::syntax::{Expr, ExprKind, Node, Parameter};
use crate::golang::typed::{GoType, PackageFile, Program};

pub fn with_method(search: &Search<'_>) -> Result<Vec<NameUse>> {
    let mut found: Vec<NameUse> = Vec::new();
    for method in &uses::go_accessors(search.target) {
        for file in search.checkout.files_with(&format!("{method}("))? {
            tree::each_node(&file.syntax, &mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::InterfaceType(members), .. }) = node {
                    let names = in_interface(search, file, members, method);
                    found.extend(
                        names.map(|name| NameUse { location: file.syntax.at(name), way: Way::Interface }),
                    );
                }
            });
        }
    }
    Ok(found)
}

/// Where an interface declares `method`, if the message has all that it declares, with the same types.
fn in_interface<'f>(
    search: &Search<'_>,
    file: &PackageFile,
    members: &'f [Parameter],
    method: &str,
) -> Option<&'f Span> {
    let program: &Program<'_> = search.checkout.program;
    let names = || members.iter().flat_map(|member| &member.names);
    let declared: &Span = names().find(|name| file.syntax.text(name) == method)?;
    let has_all = |message: GoType| {
        let has = |member: &Parameter, name: &Span| match program.select(&message, file.syntax.text(name)) {
            Some(own) => program.may_be_same(&own.ty, &program.written(file, &member.ty)),
            None => name == declared || ALWAYS_GENERATED.contains(&file.syntax.text(name)),
        };
        members.iter().all(|member| member.names.iter().all(|name| has(member, name)))
    };
    let mut messages = program.generated.go_names(search.target.owner).iter().cloned().map(GoType::named);
    messages.any(has_all).then_some(declared)
}

/// The methods that a message has even where its code is not at hand.
const ALWAYS_GENERATED: [&str; 4] = ["ProtoMessage", "ProtoReflect", "Reset", "String"];
