//! Writes a decoded descriptor as `.proto` text, in an order that compiles to the same descriptor.

use crate::schema::name::json_name;
use crate::schema::options::{Entries, Value};
use crate::schema::{FullName, MAX_FIELD_NUMBER};

/// `Edition` numbers 2023 as 1000, and each later year one higher.
const EDITION_OFFSET: i128 = 1023;

pub fn print(file: &Entries) -> String {
    let mut printer = Printer { file, text: String::new(), depth: 0 };
    printer.head();
    printer.members(file, &FullName::new(file.plain("package")));
    for service in file.messages("service") {
        printer.block(&format!("service {}", service.plain("name")), service, |printer| {
            service.messages("method").for_each(|method| printer.method(method));
        });
    }
    printer.text
}

struct Printer<'a> {
    file: &'a Entries,
    text: String,
    depth: usize,
}

/// The messages of one scope. Those that a map or a group declares are printed as that field.
struct Nested<'a> {
    scope: &'a FullName,
    unprinted: Vec<&'a Entries>,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend([&"  ".repeat(self.depth), line, "\n"]);
    }

    fn block(&mut self, head: &str, declared: &Entries, body: impl FnOnce(&mut Self)) {
        let visibility = declared.get("visibility").map(|word| format!("{word} ")).unwrap_or_default();
        self.line(&format!("{visibility}{head} {{"));
        self.depth += 1;
        self.option_statements(declared);
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    fn head(&mut self) {
        let file = self.file;
        self.line(&match file.integer("edition") {
            Some(edition) if self.syntax() == "editions" => {
                format!("edition = \"{}\";", edition + EDITION_OFFSET)
            }
            _ => format!("syntax = {:?};", self.syntax()),
        });
        if !file.plain("package").is_empty() {
            self.line(&format!("package {};", file.plain("package")));
        }
        for (index, import) in (0..).zip(file.all("import")) {
            let has = |kind: &&str| file.all(kind).any(|listed| listed.integer() == Some(index));
            let kind = ["public", "weak"].into_iter().find(has).map(|kind| format!("{kind} "));
            self.line(&format!("import {}{import};", kind.unwrap_or_default()));
        }
        file.all("option_import").for_each(|import| self.line(&format!("import option {import};")));
        self.option_statements(file);
    }

    fn syntax(&self) -> &str {
        Some(self.file.plain("syntax")).filter(|syntax| !syntax.is_empty()).unwrap_or("proto2")
    }

    /// What a file or a message declares.
    fn members(&mut self, owner: &Entries, scope: &FullName) {
        let mut nested = Nested { scope, unprinted: owner.messages("message").collect() };
        let oneof_of =
            |field: &Entries| if field.is_true("proto3_optional") { None } else { field.integer("oneof") };
        let fields: Vec<&Entries> = owner.messages("field").collect();
        for run in fields.chunk_by(|one, next| oneof_of(one).is_some() && oneof_of(one) == oneof_of(next)) {
            let oneof =
                oneof_of(run[0]).and_then(|index| owner.messages("oneof").nth(index.try_into().ok()?));
            self.fields(oneof.map(|it| (format!("oneof {}", it.plain("name")), it)), run, &mut nested);
        }
        let extensions: Vec<&Entries> = owner.messages("extension").collect();
        for run in extensions.chunk_by(|one, next| one.plain("extendee") == next.plain("extendee")) {
            let head = format!("extend {}", run[0].plain("extendee"));
            self.fields(Some((head, &Entries::default())), run, &mut nested);
        }
        for message in nested.unprinted {
            self.message(&format!("message {}", message.plain("name")), message, scope);
        }
        owner.messages("enum").for_each(|declared| self.enumeration(declared));
    }

    /// Fields that follow each other, in `block` if they are those of a `oneof` or an `extend`.
    fn fields(&mut self, block: Option<(String, &Entries)>, fields: &[&Entries], nested: &mut Nested<'_>) {
        let own_types: Vec<Option<&Entries>> = fields.iter().map(|it| self.own_type(it, nested)).collect();
        let scope = nested.scope;
        let print_all = |printer: &mut Self| {
            fields.iter().zip(own_types).for_each(|(field, own_type)| printer.field(field, own_type, scope));
        };
        match block {
            Some((head, declared)) => self.block(&head, declared, print_all),
            None => print_all(self),
        }
    }

    /// The message that a map or a group declares. First prints the messages that come before it.
    fn own_type<'n>(&mut self, field: &Entries, nested: &mut Nested<'n>) -> Option<&'n Entries> {
        let name = field.plain("type_name").strip_prefix('.')?.strip_prefix(nested.scope.as_str())?;
        let index =
            nested.unprinted.iter().position(|it| it.plain("name") == name.trim_start_matches('.'))?;
        let is_map = nested.unprinted[index].messages("options").any(|it| it.is_true("map_entry"));
        if !is_map && (field.plain("type") != "group" || self.syntax() != "proto2") {
            return None;
        }
        for earlier in nested.unprinted.drain(..index) {
            self.message(&format!("message {}", earlier.plain("name")), earlier, nested.scope);
        }
        Some(nested.unprinted.remove(0))
    }

    fn field(&mut self, field: &Entries, own_type: Option<&Entries>, scope: &FullName) {
        let label = match (field.plain("label"), self.syntax()) {
            ("repeated", _) => "repeated ",
            _ if field.is_true("proto3_optional") => "optional ",
            ("required", "proto2") => "required ",
            (_, "proto2") if field.get("oneof").is_none() => "optional ",
            _ => "",
        };
        let mut settings: Vec<String> = Vec::from_iter(default_of(field).map(|it| format!("default = {it}")));
        let name = field.plain("name");
        let own_json_name = field.get("json_name").filter(|it| it.plain() != Some(&json_name(name)));
        settings.extend(own_json_name.map(|it| format!("json_name = {it}")));
        settings.extend(self.settings(field));
        let tail = format!("= {}{}", number_of(field), bracketed(&settings));
        match own_type {
            Some(group) if field.plain("type") == "group" => {
                self.message(&format!("{label}group {} {tail}", group.plain("name")), group, scope);
            }
            Some(entry) => {
                let types: Vec<&str> = entry.messages("field").map(type_of).collect();
                self.line(&format!("map<{}> {name} {tail};", types.join(", ")));
            }
            None => self.line(&format!("{label}{} {name} {tail};", type_of(field))),
        }
    }

    fn message(&mut self, head: &str, message: &Entries, scope: &FullName) {
        self.block(head, message, |printer| {
            printer.members(message, &scope.join(message.plain("name")));
            for range in message.messages("extension_range") {
                let settings = bracketed(&printer.settings(range));
                printer.line(&format!("extensions {}{settings};", range_of(range, 1, MAX_FIELD_NUMBER)));
            }
            printer.reservations(message, 1, MAX_FIELD_NUMBER);
        });
    }

    fn enumeration(&mut self, declared: &Entries) {
        self.block(&format!("enum {}", declared.plain("name")), declared, |printer| {
            for value in declared.messages("value") {
                let settings = bracketed(&printer.settings(value));
                printer.line(&format!("{} = {}{settings};", value.plain("name"), number_of(value)));
            }
            printer.reservations(declared, 0, i32::MAX);
        });
    }

    fn reservations(&mut self, owner: &Entries, overshoot: i128, max: i32) {
        for range in owner.messages("reserved_range") {
            self.line(&format!("reserved {};", range_of(range, overshoot, max)));
        }
        for name in owner.all("reserved_name") {
            let bare = if self.syntax() == "editions" { name.plain() } else { None };
            self.line(&format!("reserved {};", bare.map_or_else(|| name.to_string(), str::to_owned)));
        }
    }

    fn method(&mut self, method: &Entries) {
        let [request, response] = ["request", "response"].map(|side| {
            let stream = if method.is_true(&format!("streams_{side}")) { "stream " } else { "" };
            format!("({stream}{})", method.plain(side))
        });
        let head = format!("rpc {}{request} returns {response}", method.plain("name"));
        // Braces give a method options, even if they are empty.
        match method.get("options") {
            Some(_) => self.block(&head, method, |_| {}),
            None => self.line(&format!("{head};")),
        }
    }

    fn option_statements(&mut self, declared: &Entries) {
        self.settings(declared).iter().for_each(|setting| self.line(&format!("option {setting};")));
    }

    /// Each option as `name = value`.
    fn settings(&self, declared: &Entries) -> Vec<String> {
        let options = declared.messages("options").flat_map(|options| &options.0);
        options.flat_map(|(key, value)| self.setting(self.option_name(key), value)).collect()
    }

    /// Features are written one by one, as `features.(pb.go).api_level = API_OPAQUE`.
    fn setting(&self, name: String, value: &Value) -> Vec<String> {
        let (true, Some(Entries(parts))) = (name.starts_with("features"), value.entries()) else {
            return vec![format!("{name} = {value}")];
        };
        parts
            .iter()
            .flat_map(|(key, it)| self.setting(format!("{name}.{}", self.option_name(key)), it))
            .collect()
    }

    /// In the package `shop.google`, the option `google.api.http` needs a dot in front.
    fn option_name(&self, key: &str) -> String {
        let Some(name) = key.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
            return key.to_owned();
        };
        let is_hidden =
            self.file.plain("package").split('.').skip(1).any(|it| name.split('.').next() == Some(it));
        format!("({}{name})", if is_hidden { "." } else { "" })
    }
}

fn type_of(field: &Entries) -> &str {
    field.get("type_name").or(field.get("type")).and_then(Value::plain).unwrap_or_default()
}

fn number_of(declared: &Entries) -> i128 {
    declared.integer("number").unwrap_or_default()
}

/// A descriptor holds the default of a string as it is, and that of bytes escaped.
fn default_of(field: &Entries) -> Option<String> {
    let default = field.get("default")?;
    Some(match field.plain("type") {
        "string" => default.to_string(),
        "bytes" => format!("\"{}\"", default.plain()?),
        _ => default.plain()?.to_owned(),
    })
}

/// A message's ranges end one past their last number, and an enum's on it.
fn range_of(range: &Entries, overshoot: i128, max: i32) -> String {
    let [first, end] = ["start", "end"].map(|key| range.integer(key).unwrap_or_default());
    match end - overshoot {
        last if last == first => first.to_string(),
        last if last >= max.into() => format!("{first} to max"),
        last => format!("{first} to {last}"),
    }
}

fn bracketed(settings: &[String]) -> String {
    if settings.is_empty() { String::new() } else { format!(" [{}]", settings.join(", ")) }
}
