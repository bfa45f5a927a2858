//! Finds structs and messages that Go code converts into each other, for `init`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::comparison::Comparison;
use super::conversion::{self, Direction};
use super::shape::Shape;
use super::{GoCode, Typed, Typing};
use crate::golang::{Flow, GoType, Packages, TypeName, Value, ValueId};
use crate::schema::{Message, ProtoFile, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

/// Full names of structs and messages that mostly match, and have a conversion in each direction.
pub fn propose(
    workspace: &Workspace,
    schema: &Schema,
    toolchain: &Toolchain,
) -> Result<Vec<(String, String)>> {
    let files: Vec<&ProtoFile> = schema.files().collect();
    let Some(first) = files.first() else { return Ok(Vec::new()) };
    let code = GoCode::new(workspace, first.path(), toolchain)?;
    let packages = Packages::new(&code);
    let typing = Typing::new(schema, &files, &code, &packages);
    // A proposal can do without a file that does not parse. `lint` reports it once the pair is there.
    let users =
        code.users_of(&typing.generated, &workspace.inventory().go_files.iter().collect::<Vec<_>>(), |_| {
            true
        });
    let flows: Vec<Flow> = users.into_iter().flatten().map(|file| code.flow(&file, &packages)).collect();

    let mut candidates: BTreeMap<(TypeName, &str), &Message> = BTreeMap::new();
    for flow in &flows {
        for (&built, construction) in
            flow.constructions.iter().filter(|(_, construction)| construction.assignments.len() >= 2)
        {
            let owners: BTreeSet<ValueId> = construction
                .assignments
                .iter()
                .filter_map(|assignment| owner(flow, assignment.source.value))
                .collect();
            for owner in owners {
                if let (Typed::Go(name), Typed::Message(message))
                | (Typed::Message(message), Typed::Go(name)) =
                    (typing.of(flow, built), typing.of(flow, owner))
                {
                    candidates.insert((name, message.name.as_str()), message);
                }
            }
        }
    }

    let converts_both_ways = |name: &TypeName, message: &Message| -> Option<bool> {
        let Shape::Struct(_, fields) =
            Shape::of(&GoType::Named(name.clone(), Default::default()), &packages).ok()?
        else {
            return None;
        };
        let home = schema.messages().find(|(_, other)| std::ptr::eq(*other, message))?;
        let comparison = Comparison::new(name.clone(), &fields, home, &[], (schema, &packages)).ok()?;
        // A request that merely carries a struct's few fields is not its counterpart.
        let matched = comparison.options.iter().filter(|option| option.field.is_some()).count();
        if 2 * matched <= comparison.options.len().max(message.live_fields().count()) {
            return None;
        }
        let conversions = conversion::find(&comparison, &flows, &typing);
        Some(
            [Direction::ToGo, Direction::ToProto]
                .iter()
                .all(|way| conversions.iter().any(|conversion| conversion.direction == *way)),
        )
    };
    let confirmed =
        candidates.into_iter().filter(|((name, _), message)| converts_both_ways(name, message) == Some(true));
    Ok(confirmed.map(|((name, message), _)| (name.to_string(), message.to_owned())).collect())
}

/// The `x` of `x.Field`, `x.GetField()` and `cast(x.Field)`.
fn owner(flow: &Flow, value: ValueId) -> Option<ValueId> {
    let inner = match &flow[value] {
        Value::Made { inputs, .. } | Value::Returned { arguments: inputs, .. } => *inputs.first()?,
        _ => value,
    };
    match flow[inner] {
        Value::Member { of, .. } => Some(of),
        _ => None,
    }
}
