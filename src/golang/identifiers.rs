//! The names that the plugins give to what a schema declares: at the top level of a package, and as members.

use super::fields::Access;
use super::go_code::GoCode;
use super::naming::{go_name, go_type};
use crate::schema::{Enum, EnumValue, FullName, Message, Oneof, ProtoFile};

/// What go-grpc, grpc-gateway, connect-go and Twirp declare for a service, whose Go name `{}` stands for.
const OF_SERVICE: &str = "{} {}Client New{}Client {}Server New{}Server Register{}Server Unimplemented{}Server \
    Unsafe{}Server mustEmbedUnimplemented{}Server {}_ServiceDesc _{}_serviceDesc Register{}Handler \
    Register{}HandlerClient Register{}HandlerServer Register{}HandlerFromEndpoint {}Handler New{}Handler \
    Unimplemented{}Handler {}Name New{}ProtobufClient New{}JSONClient {}PathPrefix";

/// Each with the full name of the declaration that it comes from; that of an enum's value has the enum's in
/// it. Two files that differ only in names give lists that match one for one.
pub fn go_identifiers(file: &ProtoFile) -> Vec<(FullName, String)> {
    let mut all: Vec<(FullName, String)> = Vec::new();
    let code = GoCode::of(file);
    let types: Vec<String> = {
        let names = file.messages.iter().map(|it| &it.name).chain(file.enums.iter().map(|it| &it.name));
        names.map(|name| in_package(file, name.as_str())).collect()
    };
    for message in &file.messages {
        let name: String = go_type(file, message);
        all.extend([name.clone(), format!("{name}_builder")].map(|it| (message.name.clone(), it)));
        for oneof in &message.oneofs {
            let stem: String = format!("{name}_{}", go_name(&oneof.name));
            let own = [format!("{stem}_not_set_case"), format!("is{stem}"), format!("case_{stem}")];
            all.extend(own.map(|it| (message.name.join(&oneof.name), it)));
        }
        if message.fields.iter().all(|field| field.oneof.is_none() && field.options.get("default").is_none())
        {
            continue;
        }
        for (field, go) in message.fields.iter().zip(code.fields(file, message).fields) {
            let mut wrapper = format!("{name}_{}", go.name);
            let mut own: Vec<String> = vec![format!("Default_{wrapper}")];
            if field.oneof.is_some() {
                own.push(format!("{wrapper}_case"));
                while types.contains(&wrapper) {
                    wrapper.push('_');
                }
                own.push(wrapper);
            }
            all.extend(own.into_iter().map(|it| (field.full_name.clone(), it)));
        }
    }
    for declared in &file.enums {
        let name: String = in_package(file, declared.name.as_str());
        all.extend(["", "_name", "_value"].map(|end| (declared.name.clone(), format!("{name}{end}"))));
        for value in &declared.values {
            all.extend(go_constants(file, declared, value).map(|it| (declared.name.join(&value.name), it)));
        }
    }
    for service in &file.services {
        let name: String = go_name(service.name.last());
        all.extend(
            OF_SERVICE.split_whitespace().map(|form| (service.name.clone(), form.replace("{}", &name))),
        );
        for method in &service.methods {
            let own: String = go_name(method.name.last());
            let stubs = ["_FullMethodName", "Client", "Server"].map(|end| format!("{name}_{own}{end}"));
            let names = stubs.into_iter().chain([format!("{name}{own}Procedure")]);
            all.extend(names.map(|it| (method.name.clone(), it)));
        }
    }
    all
}

/// The members of a message's struct and builder, each with the full name of its field or oneof. Two messages
/// that differ only in names give lists that match one for one.
pub fn go_members(file: &ProtoFile, code: &GoCode, message: &Message) -> Vec<(FullName, String, Access)> {
    let fields = message.fields.iter().zip(code.fields(file, message).fields);
    let of_fields = fields
        .flat_map(|(field, go)| go.names().map(|(name, access)| (field.full_name.clone(), name, access)));
    let verbs = [
        ("", Access::Field),
        ("Get", Access::Get),
        ("Which", Access::Has),
        ("Has", Access::Has),
        ("Clear", Access::Clear),
    ];
    let of_oneof = |oneof: &Oneof| {
        verbs.map(|(verb, access)| {
            (message.name.join(&oneof.name), format!("{verb}{}", go_name(&oneof.name)), access)
        })
    };
    of_fields.chain(message.oneofs.iter().flat_map(of_oneof)).collect()
}

/// `Level_LOW` for a value of `Level`, and `Job_LOW` for one of `Job.Level`. The two differ only where
/// `strip_enum_prefix` asks for both forms.
fn go_constants(file: &ProtoFile, declared: &Enum, value: &EnumValue) -> [String; 2] {
    let name: &str = value.options.text("(gogoproto.enumvalue_customname)").unwrap_or(&value.name);
    let for_all = || file.options.word("(gogoproto.goproto_enum_prefix_all)");
    if declared.options.word("(gogoproto.goproto_enum_prefix)").or_else(for_all) == Some("false") {
        return [name.to_owned(), name.to_owned()];
    }
    const STRIPPING: &str = "features.(pb.go).strip_enum_prefix";
    let stripped: &str = without_prefix(name, declared.name.last());
    let names: [&str; 2] =
        match value.options.word(STRIPPING).or_else(|| file.feature(&declared.options, STRIPPING)) {
            Some("STRIP_ENUM_PREFIX_STRIP") => [stripped, stripped],
            Some("STRIP_ENUM_PREFIX_GENERATE_BOTH") => [stripped, name],
            _ => [name, name],
        };
    let parent: &str = declared.name.parent();
    let owner: &str = if parent == file.package.as_str() { declared.name.as_str() } else { parent };
    names.map(|name| format!("{}_{name}", in_package(file, owner)))
}

/// `LOW` for `LOG_LEVEL_LOW` in `LogLevel`. Case and `_` do not count, and some of the name must be left.
fn without_prefix<'v>(value: &'v str, enum_name: &str) -> &'v str {
    let mut rest: &str = value;
    for letter in enum_name.chars().filter(|letter| *letter != '_') {
        match rest.trim_start_matches('_').strip_prefix(|own: char| own.eq_ignore_ascii_case(&letter)) {
            Some(shorter) => rest = shorter,
            None => return value,
        }
    }
    match rest.trim_start_matches('_') {
        "" => value,
        rest => rest,
    }
}

fn in_package(file: &ProtoFile, name: &str) -> String {
    go_name(FullName::new(name).within(file.package.as_str()).unwrap_or_default())
}
