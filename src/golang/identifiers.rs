//! The names that the plugins declare at the top level of a file's Go package.

use super::go_code::GoCode;
use super::naming::{go_name, go_type};
use crate::schema::{Enum, EnumValue, FullName, ProtoFile};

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
        let unset =
            message.oneofs.iter().map(|oneof| format!("{name}_{}_not_set_case", go_name(&oneof.name)));
        all.extend(unset.map(|it| (message.name.clone(), it)));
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
        let constant =
            |value: &EnumValue| (declared.name.join(&value.name), go_constant(file, declared, value));
        all.extend(declared.values.iter().map(constant));
    }
    for service in &file.services {
        for method in &service.methods {
            let name = format!("{}_{}", go_name(service.name.last()), go_name(method.name.last()));
            let ends = ["_FullMethodName", "Client", "Server"];
            all.extend(ends.map(|end| (method.name.clone(), format!("{name}{end}"))));
        }
    }
    all
}

/// `Level_LOW` for a value of `Level`, and `Job_LOW` for one of `Job.Level`.
fn go_constant(file: &ProtoFile, declared: &Enum, value: &EnumValue) -> String {
    let name: &str = value.options.text("(gogoproto.enumvalue_customname)").unwrap_or(&value.name);
    let for_all = || file.options.word("(gogoproto.goproto_enum_prefix_all)");
    if declared.options.word("(gogoproto.goproto_enum_prefix)").or_else(for_all) == Some("false") {
        return name.to_owned();
    }
    let parent: &str = declared.name.parent();
    let owner: &str = if parent == file.package.as_str() { declared.name.as_str() } else { parent };
    format!("{}_{name}", in_package(file, owner))
}

fn in_package(file: &ProtoFile, name: &str) -> String {
    go_name(FullName::new(name).within(file.package.as_str()).unwrap_or_default())
}
