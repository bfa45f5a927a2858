use super::{ADD_AN_RPC, CALLED_THE_OLD_WAY, Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "rpc-same-response-type",
    &[Level::Wire, Level::WireJson],
    check,
    "An RPC returns another message.",
    r#"## Why

Old clients read the answer as the wrong message.

## Example

```diff
-rpc Get(Query) returns (Item);
+rpc Get(Query) returns (Page);
```

## Cure

Keep the RPC as it was, and add a new one.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history
        .methods
        .iter()
        .filter(|(old, new)| old.declared.response.ty.name != new.declared.response.ty.name);
    changed
        .map(|(old, new)| {
            let (before, after) = (&old.declared.response.ty, &new.declared.response.ty);
            new.finding(
                &after.span,
                &format!("changed its response from `{}` to `{}`", before.name, after.name),
            )
            .label(CALLED_THE_OLD_WAY)
            .help(ADD_AN_RPC)
        })
        .collect()
}
