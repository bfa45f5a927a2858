//! The Go types that protoc's plugins make of a schema, known from the schema alone.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use elsa::FrozenMap;
use rustc_hash::FxHashMap;

use super::selection::{Access, Member, MessageField};
use super::types::{Basic, GoType, TypeName};
use crate::base::names::folded;
use crate::golang::fields::{Api, GoField, GoFields};
use crate::golang::go_code::GoCode;
use crate::golang::naming::{go_name, go_package, go_type};
use crate::schema::{Message, Method, ProtoFile, Scalar, Service, TypeKind, TypeRef};

#[derive(Default)]
pub struct Generated<'a> {
    types: FxHashMap<TypeName, Kind<'a>>,
    messages: Vec<GoMessage<'a>>,
    /// The Go names of messages and enums, by their package and full name. Files may repeat a full name.
    go_names: FxHashMap<&'a str, Vec<TypeName>>,
    package_names: FxHashMap<Arc<str>, &'a str>,
    /// By the path of the `.proto` file.
    code: FrozenMap<String, Box<GoCode>>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    /// With an index into `messages`, as the next two.
    Message(usize),
    Builder(usize),
    /// The struct that holds one case of a oneof.
    Wrapper(usize),
    Client(&'a Service),
}

struct GoMessage<'a> {
    file: &'a ProtoFile,
    message: &'a Message,
    name: TypeName,
    members: OnceCell<Members>,
}

/// Each with the index of its field.
struct Members {
    by_name: FxHashMap<String, (usize, Access)>,
    by_folded_name: FxHashMap<String, (usize, Access)>,
    in_builder: FxHashMap<String, (usize, Access)>,
    /// The methods of the opaque API that have the name of another field, as `SetAge` beside `set_age`.
    opaque_methods: FxHashMap<String, (usize, Access)>,
    is_pointer: Vec<bool>,
}

impl<'a> Generated<'a> {
    /// Notes that the code of `file` is, or may be, in `package`.
    pub fn add(&mut self, file: &'a ProtoFile, package: &str) {
        let package: Arc<str> = package.into();
        let named = |name: &str| TypeName::new(Arc::clone(&package), name);
        if let Some((_, Some(name))) = go_package(file) {
            self.package_names.insert(Arc::clone(&package), name);
        }
        for message in &file.messages {
            let (index, name) = (self.messages.len(), go_type(file, message));
            self.types.insert(named(&name), Kind::Message(index));
            self.types.insert(named(&format!("{name}_builder")), Kind::Builder(index));
            for field in message.fields.iter().filter(|field| field.oneof.is_some()) {
                // The plugin adds a `_` where a nested type has the name.
                let wrapper = format!("{name}_{}", go_name(field.name()));
                self.types.entry(named(&format!("{wrapper}_"))).or_insert(Kind::Wrapper(index));
                self.types.entry(named(&wrapper)).or_insert(Kind::Wrapper(index));
            }
            self.go_names.entry(message.name.as_str()).or_default().push(named(&name));
            self.messages.push(GoMessage { file, message, name: named(&name), members: OnceCell::new() });
        }
        for declared in &file.enums {
            let name = named(&go_name(declared.name.within(file.package.as_str()).unwrap_or_default()));
            self.types.remove(&name);
            self.go_names.entry(declared.name.as_str()).or_default().push(name);
        }
        for service in &file.services {
            let name = service.methods.first().and_then(|method| method.name.parent().rsplit('.').next());
            self.types
                .extend(name.map(|name| (named(&format!("{}Client", go_name(name))), Kind::Client(service))));
        }
    }

    /// The message that `name` is the struct or the builder of.
    pub fn message(&self, name: &TypeName) -> Option<(&'a ProtoFile, &'a Message)> {
        let (Kind::Message(index) | Kind::Builder(index)) = *self.types.get(name)? else { return None };
        self.messages.get(index).map(|known| (known.file, known.message))
    }

    /// Whether `name` is a message, its builder, or the wrapper of one of its oneof's cases.
    pub fn declares(&self, name: &TypeName) -> bool {
        !matches!(self.types.get(name), None | Some(Kind::Client(_)))
    }

    pub fn is_wrapper(&self, name: &TypeName) -> bool {
        matches!(self.types.get(name), Some(Kind::Wrapper(_)))
    }

    /// What the code on disk shows of the messages of `file`.
    pub fn code(&self, file: &ProtoFile) -> &GoCode {
        let path: &str = file.path().as_str();
        self.code.get(path).unwrap_or_else(|| self.code.insert(path.to_owned(), Box::new(GoCode::of(file))))
    }

    /// The Go types that the message or enum `name` may have.
    pub fn go_names(&self, name: &str) -> &[TypeName] {
        self.go_names.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn package_name(&self, path: &str) -> Option<&'a str> {
        self.package_names.get(path).copied()
    }

    /// The member `name` of a type that [`Self::declares`], and its type.
    pub(super) fn member(&self, owner: &TypeName, name: &str) -> Option<(Member<'a>, GoType)> {
        let kind = *self.types.get(owner)?;
        let (Kind::Message(index) | Kind::Builder(index) | Kind::Wrapper(index)) = kind else { return None };
        let known = self.messages.get(index)?;
        if matches!(kind, Kind::Builder(_)) && name == "Build" {
            let built = GoType::named(known.name.clone()).pointer();
            return Some((Member::Build, GoType::function(Vec::new(), vec![built])));
        }
        let GoMessage { file, message, .. } = *known;
        let members: &Members = known.members.get_or_init(|| Members::of(file, message));
        let folded_name = || Some(folded(name)).filter(|_| name.starts_with(char::is_uppercase));
        // Some projects rewrite `Id` to `ID` in generated code.
        let is_opaque = || self.code(file).fields(file, message).api == Api::Opaque;
        let of_kind = match kind {
            Kind::Builder(_) => members.in_builder.get(name),
            Kind::Message(_) => members.opaque_methods.get(name).filter(|_| is_opaque()),
            Kind::Wrapper(_) | Kind::Client(_) => None,
        };
        let found = of_kind
            .or_else(|| members.by_name.get(name))
            .or_else(|| members.by_folded_name.get(&folded_name()?));
        if let Some(&(index, access)) = found {
            let member = MessageField { message, field: message.fields.get(index)?, access };
            let ty = self.member_type(member, members.is_pointer[index], &owner.package);
            return Some((Member::Message(member), ty));
        }
        let names = [name, name.strip_prefix("Get").unwrap_or(name)].map(folded);
        let is_oneof = message.oneofs.iter().any(|oneof| names.contains(&folded(&oneof.name)));
        (is_oneof && name.starts_with(char::is_uppercase))
            .then_some((Member::Oneof(message), GoType::Unknown))
    }

    /// The type of a method of a gRPC client whose code is not at hand.
    pub(super) fn client_method(&self, client: &TypeName, name: &str) -> Option<GoType> {
        let Kind::Client(service) = self.types.get(client)? else { return None };
        let Method { request, response, .. } =
            service.methods.iter().find(|method| go_name(method.name.last()) == name)?;
        let [sent, received] =
            [request, response].map(|payload| self.element_type(&payload.ty, &client.package));
        let stream = |name: &str, arguments: &[&GoType]| {
            let arguments = arguments.iter().map(|ty| ty.pointee().clone()).collect();
            GoType::Named(TypeName::new("google.golang.org/grpc", name), arguments)
        };
        let result = match (request.is_stream, response.is_stream) {
            (false, false) => received,
            (false, true) => stream("ServerStreamingClient", &[&received]),
            (true, false) => stream("ClientStreamingClient", &[&sent, &received]),
            (true, true) => stream("BidiStreamingClient", &[&sent, &received]),
        };
        Some(GoType::function(Vec::new(), vec![result, GoType::Basic(Basic::Error)]))
    }

    fn member_type(&self, member: MessageField<'_>, is_pointer: bool, package: &str) -> GoType {
        let MessageField { field, access, .. } = member;
        let element = self.element_type(&field.ty, package);
        let value = match &field.map_key {
            Some(key) => GoType::Map(Arc::new(self.element_type(key, package)), Arc::new(element)),
            None if field.is_repeated() => GoType::List(Arc::new(element)),
            None => element,
        };
        match access {
            Access::Field if is_pointer => value.pointer(),
            Access::Field => value,
            Access::Get => GoType::function(Vec::new(), vec![value]),
            Access::Set => GoType::function(vec![value], Vec::new()),
            Access::Has => GoType::function(Vec::new(), vec![GoType::Basic(Basic::Bool)]),
            Access::Clear => GoType::function(Vec::new(), Vec::new()),
        }
    }

    /// Of several Go types with the full name, the one in `package` wins.
    fn element_type(&self, ty: &TypeRef, package: &str) -> GoType {
        if let Some(scalar) = ty.scalar() {
            let basic = |name: &str| Basic::named(name).map_or(GoType::Unknown, GoType::Basic);
            return match scalar {
                Scalar::Bytes => GoType::List(Arc::new(basic("byte"))),
                _ => basic(crate::golang::go_scalar(scalar)),
            };
        }
        let names = self.go_names.get(ty.name.as_str());
        match names.and_then(|names| names.iter().min_by_key(|name| *name.package != *package)) {
            Some(name) if ty.kind == TypeKind::Enum => GoType::named(name.clone()),
            Some(name) => GoType::named(name.clone()).pointer(),
            None => GoType::Unknown,
        }
    }
}

impl Members {
    /// The hybrid API has the members of the open and the opaque one. gogo's differ only in a last `_`.
    fn of(file: &ProtoFile, message: &Message) -> Self {
        let fields: Vec<GoField> = GoFields::under(Api::Hybrid, file, message).fields;
        let mut names: Vec<(usize, String, (usize, Access))> = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let forms = field.names().into_iter().enumerate();
            names.extend(forms.map(|(form, (name, access))| (form, name, (index, access))));
        }
        let mut opaque_methods: FxHashMap<String, (usize, Access)> = FxHashMap::default();
        for (index, field) in
            fields.iter().enumerate().filter(|(_, field)| field.accessor != field.in_builder)
        {
            let opaque = GoField { accessor: field.in_builder.clone(), ..field.clone() };
            let methods = opaque.names().into_iter().filter(|(_, access)| *access != Access::Field);
            opaque_methods.extend(methods.map(|(name, access)| (name, (index, access))));
        }
        // A later entry replaces an earlier one.
        names.sort_by_key(|(form, ..)| Reverse(*form));
        Self {
            by_folded_name: names.iter().map(|(_, name, member)| (folded(name), *member)).collect(),
            by_name: names.into_iter().map(|(_, name, member)| (name, member)).collect(),
            in_builder: (fields.iter().enumerate())
                .map(|(index, field)| (field.in_builder.clone(), (index, Access::Field)))
                .collect(),
            opaque_methods,
            is_pointer: fields.iter().map(|field| field.is_pointer).collect(),
        }
    }
}
