//! The interfaces that a message has only while a field keeps its name. An assertion to one goes on building.

use anyhow::Result;

use super::Search;
use crate::base::source::Span;
use crate::edit::by_name::{NameUse, Reason};
use crate::edit::uses;
use crate::golang::ir::{self, Meaning, Mention};
use crate::golang::syntax::Parameter;
use crate::golang::typed::{GoType, PackageFile, Program};

pub fn with_method(search: &Search<'_, '_>) -> Result<Vec<NameUse>> {
    let mut found: Vec<NameUse> = Vec::new();
    for method in &uses::go_accessors(search.target) {
        let declares_it =
            |text: &str| text == method || (text.contains(method) && text.contains("interface"));
        for file in search.index.files_with(&format!("{method}("))? {
            for Mention { name, meaning, .. } in ir::mentions(search.index.program, file, &declares_it) {
                if let Meaning::InterfaceMethod { interface, .. } = meaning
                    && is_met(search, file, interface, name)
                {
                    found.push(NameUse { location: file.syntax.at(name), reason: Reason::Interface });
                }
            }
        }
    }
    Ok(found)
}

/// Whether the message has all the methods of `interface`, with the same types. It does have `accessor`.
fn is_met(search: &Search<'_, '_>, file: &PackageFile, interface: &[Parameter], accessor: &Span) -> bool {
    let program: &Program<'_> = search.index.program;
    let has_all = |message: GoType| {
        let has = |member: &Parameter, name: &Span| match program.select(&message, file.syntax.text(name)) {
            Some(own) => program.may_be_same(&own.ty, &program.written(file, &member.ty)),
            None => name == accessor || ALWAYS_GENERATED.contains(&file.syntax.text(name)),
        };
        interface.iter().all(|member| member.names.iter().all(|name| has(member, name)))
    };
    program.generated.go_names(search.target.owner).iter().cloned().map(GoType::named).any(has_all)
}

/// The methods that a message has even where its code is not at hand.
const ALWAYS_GENERATED: [&str; 4] = ["ProtoMessage", "ProtoReflect", "Reset", "String"];
