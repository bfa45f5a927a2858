use camino::Utf8Path;

use crate::base::finding::{Finding, Severity};
use crate::base::fix::{FieldFix, Fix, NewField, Supersession};
use crate::base::paths;
use crate::golang::{GoMod, semver};
use crate::kubernetes::{self, Replacement};
use crate::rules::{Check, Rule};
use crate::schema::{Field, FullName, Label, Message, ProtoFile, Schema, TypeRef, well_known};

pub static RULE: Rule = Rule {
    id: "k8s-rest-type",
    severity: Severity::Warning,
    summary: "A field, or an RPC's request or response, is a Kubernetes REST type.",
    text: r#"## Why

Types such as `Pod`, `Node` and `meta.v1.Time` come from Kubernetes' go-to-protobuf, not from
protoc. From Kubernetes 1.35 (k8s.io/api v0.35) they have no `ProtoMessage()` method (KEP-5589).
The code still compiles. Marshalling the message then panics, even while the field is unset:

```text
panic: message *v1.Pod is neither a v1 or v2 Message
```

The build tag `kubernetes_protomessage_one_more_release` brings the method back at v0.35. At v0.36
the tag no longer helps.

The rule covers the packages under `k8s.io.api`, `k8s.io.apimachinery` and their kin, and every
imported output of go-to-protobuf, such as a CRD's. `--deny-k8s-rest-types` makes it an error.

## Example

```proto
message PriceRequest {
  k8s.io.api.core.v1.Pod pod = 1;
}
```

## Cure

Add a peer of a plain type, deprecate the old field, and remove it a release later.
`protowarden lint --fix` does the first two steps and `protowarden retire` the last.

| REST type | Peer | Filled with |
|---|---|---|
| `Time`, `MicroTime` | `google.protobuf.Timestamp` | `timestamppb.New(t.Time)` |
| `Duration` | `google.protobuf.Duration` | `durationpb.New(d.Duration)` |
| `Quantity`, `IntOrString` | `string` | `q.String()` |
| Any object | `bytes` | `object.Marshal()` |

An RPC cannot be cured by adding a field. Add a new RPC whose messages are your own.
"#,
    check: Check::Schema(check),
};

fn check(schema: &Schema) -> Vec<Finding> {
    uses(schema, false)
}

/// The uses of REST types that are deprecated, or those that are not.
pub(super) fn uses(schema: &Schema, deprecated: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in schema.files() {
        let first = findings.len();
        findings.extend(file.messages.iter().flat_map(|message| in_message(file, message, deprecated)));
        findings.extend(in_extensions(file, deprecated));
        findings.extend(in_methods(file, deprecated));
        if let Some(note) = (findings.len() > first).then(|| already_broken(file.path())).flatten() {
            for finding in &mut findings[first..] {
                finding.message += &note;
            }
        }
    }
    findings
}

fn in_message(file: &ProtoFile, message: &Message, deprecated: bool) -> Vec<Finding> {
    let (mut findings, mut planned) = (Vec::new(), Vec::new());
    for field in &message.fields {
        let Some(replacement) = Replacement::of(&field.ty) else { continue };
        let fix = |add: Option<NewField>, peer: &str| {
            Fix::Field(FieldFix {
                file: file.path().to_owned(),
                message: message.name.to_string(),
                add,
                supersede: Some(Supersession { field: field.name().to_owned(), peer: peer.to_owned() }),
            })
        };
        let finding = field_finding(file, field);
        let finding = match kubernetes::peer_of(file, message, field) {
            Some(peer) => {
                let (peer, kind) = (peer.name(), peer.shaped(replacement.type_name()));
                if field.is_deprecated() {
                    finding.help(format!(
                        "once every reader uses its peer `{peer}` ({kind}), run `protowarden retire`"
                    ))
                } else {
                    let cure = "mark this one `[deprecated = true]`, or run `protowarden lint --fix`";
                    finding
                        .help(format!("its peer `{peer}` ({kind}) is there; {cure}"))
                        .with_fix(fix(None, peer))
                }
            }
            None => {
                let name = kubernetes::peer_name(file, message, field, replacement, &planned);
                planned.push(name.clone());
                finding.with_fix(fix(Some(new_peer(file, field, replacement, name.clone())), &name))
            }
        };
        if field.is_deprecated() == deprecated {
            findings.push(finding);
        }
    }
    findings
}

fn in_extensions(file: &ProtoFile, deprecated: bool) -> impl Iterator<Item = Finding> {
    file.extends.iter().flat_map(|extend| &extend.fields).filter(move |field| field.is_deprecated() == deprecated).filter_map(|field| {
        let replacement = Replacement::of(&field.ty)?;
        let (peer, filling) = (field.shaped(replacement.type_name()), filling(replacement));
        let help = format!("add a `{peer}` extension, filled by {filling}; `--fix` cannot, as other files may use the free numbers");
        Some(field_finding(file, field).help(help))
    })
}

fn in_methods(file: &ProtoFile, deprecated: bool) -> impl Iterator<Item = Finding> {
    let payloads = file
        .methods()
        .filter(move |method| method.options.is_deprecated() == deprecated)
        .flat_map(|method| [(method, "takes", &method.request.ty), (method, "returns", &method.response.ty)]);
    payloads.filter_map(|(method, verb, ty)| {
        let replacement = Replacement::of(ty)?;
        let (peer, filling) = (replacement.type_name(), filling(replacement));
        let fact = format!("RPC `{}` {verb}", method.name.last());
        let help = format!("an RPC cannot be fixed by adding a field: add a new RPC whose message has a `{peer}` field, filled by {filling}");
        Some(finding(file, &method.name, ty, method.options.is_deprecated(), &fact).anchor(file.at(&method.statement)).help(help))
    })
}

fn field_finding(file: &ProtoFile, field: &Field) -> Finding {
    let fact =
        format!("field `{}` {}", field.name(), if field.shaped("").is_empty() { "is" } else { "holds" });
    finding(file, &field.full_name, &field.ty, field.is_deprecated(), &fact).anchor(file.at(&field.statement))
}

fn finding(file: &ProtoFile, subject: &FullName, ty: &TypeRef, is_deprecated: bool, fact: &str) -> Finding {
    let lead = if is_deprecated { "deprecated " } else { "" };
    let message = format!("{lead}{fact} the Kubernetes REST type `{}`", ty.name);
    Finding::new(subject, file.at(&ty.span), message)
        .label("not a proto message from Kubernetes 1.35 on, so marshalling panics")
}

fn new_peer(file: &ProtoFile, old: &Field, replacement: Replacement, name: String) -> NewField {
    let label = if matches!(old.label, Label::Optional | Label::Required) { "optional " } else { "" };
    let form = match replacement {
        Replacement::Bytes => format!(": {}, as its Marshal method encodes it", old.ty.name.last()),
        Replacement::String => format!(": {}, as its String method prints it", old.ty.name.last()),
        Replacement::Timestamp | Replacement::Duration => String::new(),
    };
    NewField {
        shape: format!("{label}{}", old.shaped(&file.spelling(replacement.type_name()))),
        name,
        number: None,
        advice: format!(", filled by {}, or run `protowarden lint --fix`", filling(replacement)),
        comment: vec![format!("Replaces {}{form}.", old.name())],
        import: well_known::file_of(replacement.type_name()),
    }
}

fn filling(replacement: Replacement) -> &'static str {
    match replacement {
        Replacement::Timestamp => "`timestamppb.New`",
        Replacement::Duration => "`durationpb.New`",
        Replacement::String => "its `String()`",
        Replacement::Bytes => "its `Marshal()`",
    }
}

/// Says so if the module around `proto` has reached the release that breaks these fields.
fn already_broken(proto: &Utf8Path) -> Option<String> {
    let go_mod = GoMod::read(&GoMod::nearest(proto)?).ok()?;
    let (module, version) = ["k8s.io/api", "k8s.io/apimachinery"]
        .into_iter()
        .find_map(|module| Some((module, go_mod.version_of(module)?)))?;
    let is_reached = semver(version).is_some_and(|version| (version.major, version.minor) >= (0, 35));
    is_reached.then(|| format!(", and {} is already at {module} {version}", paths::shown(&go_mod.path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORE: &str = "import \"k8s.io/api/core/v1/generated.proto\";";

    fn subjects(files: &[(&str, &str)]) -> Vec<String> {
        let schema = Schema::of(files).setting_aside(kubernetes::is_go_to_protobuf_output);
        check(&schema).into_iter().map(|finding| finding.subject.to_string()).collect()
    }

    #[test]
    fn a_name_relative_to_the_package_is_resolved() {
        let text = format!(
            "package k8s.io.mine; {CORE} message M {{ api.core.v1.Pod a = 1; io.api.core.v1.Pod b = 2; M c = 3; }}"
        );
        assert_eq!(subjects(&[("a.proto", &text)]), ["k8s.io.mine.M.a", "k8s.io.mine.M.b"]);
    }

    #[test]
    fn a_bare_name_in_a_kubernetes_package_is_a_rest_type_unless_it_is_local() {
        let text = format!("package k8s.io.api.core.v1; {CORE} message M {{ Pod a = 1; M b = 2; }}");
        assert_eq!(subjects(&[("a.proto", &text)]), ["k8s.io.api.core.v1.M.a"]);
    }

    #[test]
    fn a_local_scope_hides_the_kubernetes_one_unless_a_dot_leads() {
        let local =
            "message k8s { message io { message api { message core { message v1 { message Pod {} } } } } }";
        let text = format!(
            "package p; {CORE} {local} message M {{ k8s.io.api.core.v1.Pod a = 1; .k8s.io.api.core.v1.Pod b = 2; }}"
        );
        assert_eq!(subjects(&[("a.proto", &text)]), ["p.M.b"]);
    }

    #[test]
    fn a_crd_counts_for_its_importers_also_through_a_public_import() {
        let crd = "// This file was autogenerated by go-to-protobuf.\nsyntax = \"proto2\"; package crd;\n\
                   message Spec { optional k8s.io.api.core.v1.Pod pod = 1; }";
        let user = "import \"all.proto\"; message M { crd.Spec spec = 1; }";
        assert_eq!(
            subjects(&[
                ("apis/types.proto", crd),
                ("all.proto", "import public \"apis/types.proto\";"),
                ("m.proto", user)
            ]),
            ["M.spec"]
        );
    }

    #[test]
    fn schemas_written_as_protobuf_are_silent() {
        let text = "import \"k8s.io/cri-api/pkg/apis/runtime/v1/api.proto\";\n\
                    message Pod {} // k8s.io.api.core.v1.Pod\n message M { runtime.v1.PodSandbox a = 1; Pod b = 2; }";
        assert_eq!(subjects(&[("a.proto", text)]), [""; 0]);
    }

    #[test]
    fn an_unrelated_field_of_the_right_type_is_no_peer() {
        let text = "message M { k8s.io.api.core.v1.Pod pod = 1; bytes token = 2; }";
        let finding = check(&Schema::of(&[("a.proto", text)])).remove(0);
        let [Fix::Field(FieldFix { add: Some(peer), .. })] = &finding.fixes[..] else {
            panic!("{finding:?}")
        };
        assert_eq!(peer.name, "pod_bytes");
    }
}
