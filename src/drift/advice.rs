//! The proto and Go lines that the drift findings tell people to write.

use std::collections::HashSet;

use super::comparison::{Comparison, GoOption};
use super::conversion::Conversion;
use super::shape::Shape;
use super::transfer::Direction;
use crate::base::allow::MARKER;
use crate::base::fix::NewField;
use crate::base::names::folded;
use crate::golang::go_name;
use crate::golang::typed::GoType;
use crate::kubernetes::Replacement;
use crate::schema::{Syntax, well_known};

impl Comparison<'_> {
    /// The label and type that can hold `option`, and the scalar or message in them.
    pub fn field_shape(&self, option: &GoOption<'_>) -> Option<(String, String)> {
        let single = |shape: &Shape| match shape {
            Shape::Struct(Some(name), _) => {
                let declared = [&self.message.name, &self.file.package]
                    .into_iter()
                    .any(|scope| self.file.message(scope.join(&name.name).as_str()).is_some());
                declared.then(|| name.name.to_string())
            }
            shape => shape.proto_type().map(|name| self.file.spelling(name)),
        };
        let (element, label) = match &option.shape {
            Shape::List(element) => (single(element)?, "repeated "),
            Shape::Map(key, value) => {
                let key = key
                    .proto_type()
                    .filter(|_| matches!(**key, Shape::Integer { .. } | Shape::Text { .. } | Shape::Bool))?;
                return single(value).map(|value| (format!("map<{key}, {value}>"), value));
            }
            shape => {
                let element = single(shape)?;
                let is_nullable_scalar = matches!(option.go.ty, GoType::Pointer(_))
                    && element.chars().all(|letter| !letter.is_uppercase());
                let is_optional = self.file.syntax == Syntax::Proto2
                    || (self.file.syntax == Syntax::Proto3 && is_nullable_scalar);
                (element, if is_optional { "optional " } else { "" })
            }
        };
        Some((format!("{label}{element}"), element))
    }

    /// Each missing option, and the field that would carry it unless its type needs a person or its name is taken.
    pub fn new_fields(&self) -> Vec<(&GoOption<'_>, Option<NewField>)> {
        let mut names = self.file.free_names(self.message);
        let option_names: HashSet<String> =
            self.options.iter().map(|option| folded(&option.go.name)).collect();
        let mut free_name = |option: &GoOption<'_>| {
            let stem =
                option.go.name.strip_suffix("Time").filter(|_| matches!(option.shape, Shape::Duration));
            let renamed = stem
                .map(|stem| format!("{stem}Duration"))
                .filter(|name| !option_names.contains(&folded(name)));
            renamed.into_iter().chain([option.go.name.to_string()]).find_map(|name| names.take(&name))
        };
        self.missing()
            .map(|option| (option, free_name(option).and_then(|name| self.new_field(option, name))))
            .collect()
    }

    fn new_field(&self, option: &GoOption<'_>, name: String) -> Option<NewField> {
        let (shape, element) = self.field_shape(option)?;
        let comment = option.doc.iter().filter(|line| !line.starts_with(MARKER)).cloned().collect();
        Some(NewField {
            shape,
            name,
            comment,
            import: well_known::file_of(element.trim_start_matches('.')),
            ..NewField::default()
        })
    }
}

impl Conversion {
    /// The line that copies `option` to or from a field called `field` that holds `element`.
    pub fn line(&self, option: &GoOption<'_>, field: &str, element: &str) -> String {
        let (field, source) = (go_name(field), self.site.source.as_deref().unwrap_or("from"));
        let (target, value) = match self.direction {
            Direction::ToProto => (field, to_proto(&format!("{source}.{}", option.go.name), option, element)),
            Direction::ToGo => {
                (option.go.name.to_string(), to_go(&format!("{source}.Get{field}()"), option, element))
            }
        };
        match &self.site.variable {
            Some(variable) => format!("{variable}.{target} = {value}"),
            None => format!("{target}: {value},"),
        }
    }
}

fn to_proto(value: &str, option: &GoOption<'_>, element: &str) -> String {
    let pointee =
        if matches!(option.go.ty, GoType::Pointer(_)) { format!("*{value}") } else { value.to_owned() };
    match (&option.shape, go_scalar(element)) {
        (Shape::Duration, None) if element.starts_with("k8s.") => {
            format!("&metav1.Duration{{Duration: {pointee}}}")
        }
        (Shape::Duration, None) => format!("durationpb.New({pointee})"),
        (Shape::Time, None) => format!("timestamppb.New({pointee})"),
        (Shape::Kubernetes(Replacement::Duration), _) => format!("durationpb.New({value}.Duration)"),
        (Shape::Kubernetes(Replacement::Timestamp), _) => format!("timestamppb.New({value}.Time)"),
        (Shape::Kubernetes(_), _) => format!("{value}.String()"),
        (_, Some(scalar)) if is_same_type(option, scalar) => value.to_owned(),
        (Shape::List(_) | Shape::Map(..) | Shape::Struct(..), _) | (_, None) => {
            format!("/* convert */ {value}")
        }
        (_, Some(scalar)) => format!("{scalar}({pointee})"),
    }
}

fn to_go(value: &str, option: &GoOption<'_>, element: &str) -> String {
    let written = option.go.written_type().trim_start_matches('*');
    // A type of the struct's own package needs that package's name in the converting file.
    let qualifier = option
        .go
        .ty
        .core_name()
        .filter(|_| !written.contains('.'))
        .and_then(|name| name.package.rsplit('/').next());
    let ty = qualifier.map_or_else(|| written.to_owned(), |package| format!("{package}.{written}"));
    let plain = match (&option.shape, go_scalar(element)) {
        (Shape::Duration, None) if element.starts_with("k8s.") => format!("{value}.Duration"),
        (Shape::Duration, None) => format!("{value}.AsDuration()"),
        (Shape::Time, None) => format!("{value}.AsTime()"),
        (Shape::Kubernetes(Replacement::Duration), _) => format!("{ty}{{Duration: {value}.AsDuration()}}"),
        (Shape::Kubernetes(Replacement::Timestamp), _) => format!("{ty}{{Time: {value}.AsTime()}}"),
        (_, Some(scalar)) if is_same_type(option, scalar) => value.to_owned(),
        (Shape::List(_) | Shape::Map(..) | Shape::Struct(..) | Shape::Kubernetes(_), _) | (_, None) => {
            return format!("/* convert */ {value}");
        }
        (_, Some(_)) => format!("{ty}({value})"),
    };
    match (&option.go.ty, value.rsplit_once(".Get")) {
        // The getter would turn nil into zero.
        (GoType::Pointer(_), Some((message, getter))) if plain == value => {
            format!("{message}.{}", getter.trim_end_matches("()"))
        }
        (GoType::Pointer(_), _) => format!("new({plain})"),
        _ => plain,
    }
}

fn is_same_type(option: &GoOption<'_>, scalar: &str) -> bool {
    let written = option.go.written_type();
    written.strip_suffix(scalar).is_some_and(|rest| rest.is_empty() || rest.ends_with(['*', ']']))
}

/// The Go type that protoc-gen-go gives a scalar.
fn go_scalar(proto: &str) -> Option<&'static str> {
    Some(match proto {
        "double" => "float64",
        "float" => "float32",
        "int32" | "sint32" | "sfixed32" => "int32",
        "int64" | "sint64" | "sfixed64" => "int64",
        "uint32" | "fixed32" => "uint32",
        "uint64" | "fixed64" => "uint64",
        "bool" => "bool",
        "string" => "string",
        "bytes" => "[]byte",
        _ => return None,
    })
}
