//! Tells the Go methods that stand for an RPC from their namesakes.

use super::Certainty;
use crate::golang::go_name;
use crate::golang::typed::{Callable, GoType, Program, TypeName};
use crate::schema::{FullName, Method, ProtoFile, Schema};

/// The generated types that a server or a client embeds, where `{}` is the service.
const EMBEDDED: [&str; 6] = [
    "Unimplemented{}Server",
    "Unsafe{}Server",
    "Unimplemented{}Handler",
    "{}Server",
    "{}Handler",
    "{}Client",
];

pub struct Rpc<'a> {
    method: &'a Method,
    /// The RPCs of other services that have its Go name.
    namesakes: Vec<&'a Method>,
}

impl<'a> Rpc<'a> {
    pub fn new(schema: &'a Schema, method: &'a Method) -> Self {
        let name: String = go_name(method.name.last());
        let is_namesake = |other: &&Method| other.name != method.name && go_name(other.name.last()) == name;
        Self { method, namesakes: schema.files().flat_map(ProtoFile::methods).filter(is_namesake).collect() }
    }

    /// Whether `owner` is called as the generated client or server of its service is.
    pub fn has_stub(&self, owner: &TypeName) -> bool {
        is_stub_of(self.method, owner)
    }

    /// Whether a method of the RPC's name, on a type that people wrote, stands for it.
    pub fn is_method(&self, program: &Program<'_>, method: Callable<'_>) -> Option<Certainty> {
        let receiver: GoType = program.written(method.file, &method.function.receiver.as_ref()?.ty);
        let is_embedded = |rpc: &Method| {
            EMBEDDED
                .iter()
                .any(|form| program.select(&receiver, &form.replace("{}", &service_of(rpc))).is_some())
        };
        let signature: GoType = program.signature(method);
        let mut rivals = self.namesakes.iter().filter(|other| is_served_by(program, other, &signature));
        match (is_embedded(self.method), rivals.any(|other| is_embedded(other))) {
            (false, true) => None,
            _ if !is_served_by(program, self.method, &signature) => None,
            (true, false) => Some(Certainty::Resolved),
            _ => self.has_signature(program, &signature),
        }
    }

    /// Whether a method of the RPC's name, in an interface called `owner`, stands for it.
    pub fn is_in_interface(
        &self,
        program: &Program<'_>,
        owner: Option<&TypeName>,
        signature: &GoType,
    ) -> Option<Certainty> {
        let is_other_stub =
            owner.is_some_and(|owner| self.namesakes.iter().any(|other| is_stub_of(other, owner)));
        if is_other_stub { None } else { self.has_signature(program, signature) }
    }

    fn has_signature(&self, program: &Program<'_>, signature: &GoType) -> Option<Certainty> {
        let is_shared: bool = self.namesakes.iter().any(|other| is_served_by(program, other, signature));
        is_served_by(program, self.method, signature).then_some(if is_shared {
            Certainty::NameOnly
        } else {
            Certainty::Resolved
        })
    }
}

fn service_of(method: &Method) -> String {
    go_name(FullName::new(method.name.parent()).last())
}

fn is_stub_of(method: &Method, owner: &TypeName) -> bool {
    let name: &str = owner.name.strip_prefix("Unimplemented").unwrap_or(&owner.name);
    matches!(name.strip_prefix(&service_of(method)), Some("" | "Client" | "Server" | "Handler"))
}

/// Whether a function takes the method's request, or its stream.
fn is_served_by(program: &Program<'_>, method: &Method, function: &GoType) -> bool {
    let GoType::Function(function) = function else { return false };
    function.parameters.iter().any(|parameter| carries(program, method, parameter))
}

fn carries(program: &Program<'_>, method: &Method, ty: &GoType) -> bool {
    let (Some(name), GoType::Named(written, arguments)) = (program.name_of(ty), ty.pointee()) else {
        return false;
    };
    let request: &FullName = &method.request.ty.name;
    // The request may be from a file that is not at hand, as `google.protobuf.Empty` is.
    let is_request: bool = match program.generated.message(&name) {
        Some((_, message)) => message.name == *request,
        None => *name.name == *request.last(),
    };
    let is_stream: bool =
        *written.name == format!("{}_{}Server", service_of(method), go_name(method.name.last()));
    is_request || is_stream || arguments.iter().any(|argument| carries(program, method, argument))
}
