//! Found by the same walk as `k8s-rest-type`. It has its own id so that it can be allowed alone.

use super::rest_uses::{self, Stage};
use crate::base::finding::{Finding, Severity};
use crate::rules::{Check, Rule};
use crate::schema::Schema;

pub static RULE: Rule = Rule {
    id: "k8s-rest-type-deprecated",
    severity: Severity::Warning,
    summary: "A deprecated field or RPC still has a Kubernetes REST type.",
    text: r#"## Why

Deprecating a field does not take it out of the generated struct, so it breaks with Kubernetes 1.35
as a live one does. See `protowarden explain k8s-rest-type`.

## Example

```proto
// Deprecated: use pod_bytes.
k8s.io.api.core.v1.Pod pod = 1 [deprecated = true];
bytes pod_bytes = 2;
```

## Cure

Once every client and server uses the peer, run `protowarden retire --go`. A release branch that must
keep the field passes `--allow k8s-rest-type-deprecated`, and is still told of new REST-type fields.
"#,
    check: Check::Schema(check),
};

fn check(schema: &Schema) -> Vec<Finding> {
    rest_uses::findings(schema, Stage::Deprecated)
}
