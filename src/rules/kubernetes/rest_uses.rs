//! The walk that both REST-type rules share: each use of such a type, what it breaks, and its cure.

use std::collections::HashMap;

use crate::base::finding::Finding;
use crate::base::fix::{FieldFix, Fix, NewField, Supersession};
use crate::base::paths;
use crate::golang::{GoMod, semver};
use crate::kubernetes::{self, Generator, Peer, Replacement, is_rest};
use crate::schema::{
    Field, FullName, Label, Message, Options, ProtoFile, Schema, Scopes, TypeRef, well_known,
};

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Stage {
    Live,
    Deprecated,
}

/// The uses of REST types that are at `stage`.
pub fn findings(schema: &Schema, stage: Stage) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for file in schema.files().chain(schema.damaged_files()).filter(|file| uses_rest_types(file)) {
        let uses = Uses { schema, file, stage, generator: Generator::of(file), scopes: Scopes::of(file) };
        let note: String = already_broken(file).unwrap_or_default();
        let in_messages = file.messages.iter().flat_map(|message| uses.in_message(message));
        for mut finding in in_messages.chain(uses.in_extensions()).chain(uses.in_methods()) {
            finding.message += &note;
            findings.push(finding);
        }
    }
    findings
}

fn uses_rest_types(file: &ProtoFile) -> bool {
    file.fields().any(|(_, field)| is_rest(&field.ty))
        || file.methods().any(|method| is_rest(&method.request.ty) || is_rest(&method.response.ty))
}

struct Uses<'a> {
    schema: &'a Schema,
    file: &'a ProtoFile,
    stage: Stage,
    generator: Generator,
    scopes: Scopes<'a>,
}

impl Uses<'_> {
    fn is_at_stage(&self, options: &Options) -> bool {
        options.is_deprecated() == (self.stage == Stage::Deprecated)
    }

    fn in_message(&self, message: &Message) -> Vec<Finding> {
        let mut fields = message
            .fields
            .iter()
            .filter(|field| is_rest(&field.ty) && self.is_at_stage(&field.options))
            .peekable();
        if fields.peek().is_none() {
            return Vec::new();
        }
        let mut names = self.scopes.free_names(message);
        let planned = kubernetes::planned_peers(self.file, message, self.generator, &mut names);
        let planned: HashMap<i32, String> =
            planned.into_iter().map(|(old, name)| (old.number, name)).collect();
        let has_candidates = message.live_fields().any(|other| !is_rest(&other.ty));
        let finding = |field: &Field| {
            let name: Option<&String> = planned.get(&field.number);
            match (has_candidates.then(|| Peer::of(self.file, message, field)).flatten(), name) {
                (Some(Peer::Declared(peer)), _) => self.with_peer(message, field, peer),
                (guess, Some(name)) => self.without_peer(message, field, name, guess),
                (_, None) => self
                    .of_field(field)
                    .help("add a peer of a plain type, and name it in this field's comment"),
            }
        };
        fields.map(finding).collect()
    }

    fn with_peer(&self, message: &Message, old: &Field, peer: &Field) -> Finding {
        let peer_text = format!("its peer `{}` ({})", peer.name(), peer.shaped(peer.ty.name.as_str()));
        if old.is_deprecated() {
            let help = format!(
                "once clients and servers in every language use {peer_text}, run `protowarden retire --go`"
            );
            return self.of_field(old).help(help);
        }
        self.of_field(old)
            .help(format!(
                "{peer_text} is there; mark this one `[deprecated = true]`, or run `protowarden fix`"
            ))
            .with_fix(self.supersession(message, old, peer.name(), None))
    }

    fn without_peer(&self, message: &Message, old: &Field, name: &str, guess: Option<Peer<'_>>) -> Finding {
        let replacement: Replacement = self.generator.replacement(&old.ty).unwrap_or(Replacement::Bytes);
        let mut advice = format!(", filled by {}, or run `protowarden fix`", filling(replacement));
        if let Some(Peer::Guessed(other)) = guess {
            let other: &str = other.name();
            advice += &format!(
                "\nif `{other}` already carries it, write `// Deprecated: use {other}.` above this field"
            );
        }
        if self.generator == Generator::GogoWithMarshallers {
            advice += "\nif this message never goes through `jsonpb`, allow the finding instead";
        }
        if kubernetes::is_own_type(self.schema, &old.ty) {
            advice += OWN_TYPE_CURE;
        }
        let label = if matches!(old.label, Label::Optional | Label::Required) { "optional " } else { "" };
        let mut comment: Vec<String> = kubernetes::documentation_for(self.file, old, name);
        comment.extend(encoding(old, replacement));
        let peer = NewField {
            shape: format!("{label}{}", old.shaped(&self.file.spelling(replacement.type_name()))),
            name: name.to_owned(),
            number: None,
            advice,
            messages: Vec::new(),
            comment,
            import: well_known::file_of(replacement.type_name()),
        };
        self.of_field(old).with_fix(self.supersession(message, old, name, Some(peer)))
    }

    fn supersession(&self, message: &Message, old: &Field, peer: &str, add: Option<NewField>) -> Fix {
        Fix::Field(FieldFix {
            file: self.file.path().to_owned(),
            message: message.name.to_string(),
            add,
            supersede: Some(Supersession { field: old.name().to_owned(), peer: peer.to_owned() }),
        })
    }

    fn in_extensions(&self) -> impl Iterator<Item = Finding> {
        let extensions = self.file.extends.iter().flat_map(|extend| &extend.fields);
        extensions.filter(|field| self.is_at_stage(&field.options)).filter_map(|field| {
            let replacement: Replacement = self.generator.replacement(&field.ty)?;
            let (peer, filling) = (field.shaped(replacement.type_name()), filling(replacement));
            Some(self.of_field(field).help(format!(
                "add a `{peer}` extension, filled by {filling}; `--fix` cannot, as other files may use the \
                 free numbers"
            )))
        })
    }

    fn in_methods(&self) -> impl Iterator<Item = Finding> {
        let methods = self.file.methods().filter(|method| self.is_at_stage(&method.options));
        let payloads = methods.flat_map(|method| {
            [(method, "takes", &method.request.ty), (method, "returns", &method.response.ty)]
        });
        payloads.filter_map(|(method, verb, ty)| {
            let replacement: Replacement = self.generator.replacement(ty)?;
            let (peer, filling) = (replacement.type_name(), filling(replacement));
            let mut help = format!(
                "an RPC cannot be fixed by adding a field: add a new RPC whose message has a `{peer}` \
                 field, filled by {filling}, and move clients in every language to it"
            );
            if kubernetes::is_own_type(self.schema, ty) {
                help +=
                    &format!("\nor keep the RPC, and write `func (*{}) ProtoMessage() {{}}`", ty.name.last());
                help += OWN_TYPE_CURE;
            }
            let fact = format!("RPC `{}` {verb}", method.name.last());
            let finding = self.finding(&method.name, ty, &fact, "so gRPC refuses to send it");
            Some(finding.anchor(self.file.at(&method.statement)).help(help))
        })
    }

    fn of_field(&self, field: &Field) -> Finding {
        let verb = if field.is_repeated() || field.map_key.is_some() { "holds" } else { "is" };
        let consequence = match self.generator {
            Generator::Standard => "so marshalling panics",
            Generator::Gogo => "so gRPC's codec panics, as does `jsonpb`",
            Generator::GogoWithMarshallers => "so `jsonpb`, as in grpc-gateway, panics; gRPC still works",
        };
        let fact = format!("field `{}` {verb}", field.name());
        self.finding(&field.full_name, &field.ty, &fact, consequence).anchor(self.file.at(&field.statement))
    }

    fn finding(&self, subject: &FullName, ty: &TypeRef, fact: &str, consequence: &str) -> Finding {
        let lead = if self.stage == Stage::Deprecated { "deprecated " } else { "" };
        let when = if kubernetes::is_own_type(self.schema, ty) {
            "once go-to-protobuf 1.35 generates it"
        } else {
            "from Kubernetes 1.35 on"
        };
        let message = format!("{lead}{fact} the Kubernetes REST type `{}`", ty.name);
        Finding::new(subject, self.file.at(&ty.span), message)
            .label(format!("not a proto message {when}, {consequence}"))
    }
}

const OWN_TYPE_CURE: &str = "\nif the type exists only for RPCs, run protoc-gen-go on its generated.proto \
                             instead, and no client need change";

/// The sentence that tells the peer's users what it holds, where its type does not.
fn encoding(old: &Field, replacement: Replacement) -> Option<String> {
    let subject = if old.is_repeated() || old.map_key.is_some() { "Each" } else { "The" };
    let method = match replacement {
        Replacement::Bytes => "Marshal method encodes",
        Replacement::String => "String method prints",
        Replacement::Timestamp | Replacement::Duration => return None,
    };
    Some(format!("{subject} {}, as its {method} it.", old.ty.name.last()))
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
fn already_broken(proto: &ProtoFile) -> Option<String> {
    let go_mod = GoMod::parse(&proto.go_mod()?).ok()?;
    let (module, version) = ["k8s.io/api", "k8s.io/apimachinery"]
        .into_iter()
        .find_map(|module| Some((module, go_mod.version_of(module)?)))?;
    let is_reached = semver(version).is_some_and(|version| (version.major, version.minor) >= (0, 35));
    is_reached.then(|| format!(", and {} is already at {module} {version}", paths::shown(&go_mod.path)))
}
