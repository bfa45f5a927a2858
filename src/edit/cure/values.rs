//! The Go that turns an option's value into its field's, and back.

use std::sync::Arc;

use super::field::{Element, Wire};
use super::helpers::Helper;
use crate::drift::{Direction, GoOption, Shape};
use crate::edit::go::Draft;
use crate::edit::go::layout::block;
use crate::edit::peers::{Container, DURATION_PACKAGE, TIMESTAMP_PACKAGE};
use crate::golang::typed::{Basic, GoType, TypeName};
use crate::golang::{Api, go_name, go_scalar};
use crate::kubernetes::Replacement;

const META_PACKAGE: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";
const PROTO_PACKAGE: &str = "google.golang.org/protobuf/proto";
const GOGO_PROTO_PACKAGE: &str = "github.com/gogo/protobuf/proto";

/// How a target gets its value.
pub(super) enum Value {
    Expression(String),
    /// Statements, in which [`TARGET`] stands for a target of the type `ty` that starts out as zero.
    Statements {
        ty: String,
        code: String,
    },
}

/// No Go code has a `$` outside its strings.
pub(super) const TARGET: &str = "$target";

pub(super) struct Converter<'a, 'b, 'f> {
    pub draft: &'a mut Draft<'b, 'f>,
    pub option: &'a GoOption<'a>,
    /// The import path of the package that the code is in, if that is the struct's.
    pub own_package: Option<&'a str>,
    /// For one value of an enum or a message.
    pub helper: Option<Helper>,
    /// Where the field's own pointer cannot be read.
    pub presence: Option<Presence>,
}

/// How to ask whether a scalar field is set, and for its value.
pub(super) struct Presence {
    pub test: String,
    pub value: String,
}

impl Converter<'_, '_, '_> {
    /// `from` is the option's value.
    pub fn sent(&mut self, from: &str, wire: &Wire) -> Option<Value> {
        let GoOption { go, shape, .. } = self.option;
        if wire.container != Container::None {
            return self.each(from, wire, Direction::ToProto);
        }
        if let Some(value) = self.helper.as_ref().map(|helper| helper.around(from)) {
            let value: String = if wire.go.is_pointer { format!("{value}.Enum()") } else { value };
            let GoType::Pointer(_) = go.ty else { return Some(Value::Expression(value)) };
            let ty = format!("{}{}", if wire.go.is_pointer { "*" } else { "" }, self.wire_type(wire)?);
            return Some(Value::Statements {
                ty,
                code: block(&format!("if {from} != nil"), &format!("{TARGET} = {value}")),
            });
        }
        let is_same = self.is_same(go.ty.pointee(), wire.element);
        let GoType::Pointer(_) = go.ty else {
            let value: String = self.encoded(from, &go.ty, shape, wire.element)?;
            return Some(Value::Expression(self.boxed(value, wire)));
        };
        if is_same && wire.go.is_pointer {
            return Some(Value::Expression(from.to_owned()));
        }
        let pointee: String =
            if matches!(shape, Shape::Kubernetes(_)) { from.to_owned() } else { format!("*{from}") };
        let value: String = self.encoded(&pointee, go.ty.pointee(), shape, wire.element)?;
        let code: String =
            block(&format!("if {from} != nil"), &format!("{TARGET} = {}", self.boxed(value, wire)));
        let ty = format!("{}{}", if wire.go.is_pointer { "*" } else { "" }, self.wire_type(wire)?);
        Some(Value::Statements { ty, code })
    }

    /// `sources` are the field's value and then that of the field which it supersedes, each as its
    /// getter or as the struct's field gives it.
    pub fn received(&mut self, sources: &[(String, &Wire)]) -> Option<Value> {
        let GoOption { go, shape, .. } = self.option;
        let (from, wire) = sources.first()?;
        if wire.container != Container::None {
            return self.each(from, wire, Direction::ToGo);
        }
        let is_pointer = matches!(go.ty, GoType::Pointer(_));
        match wire.element {
            Element::Enum if !is_pointer => {
                return Some(Value::Expression(self.helper.as_ref()?.around(from)));
            }
            // An older sender leaves it out, and the helper may not take nil.
            Element::Message => {
                let name: String = self.draft.temporary(&["sent", "message"]);
                let setting = format!("{TARGET} = {}", self.helper.as_ref()?.around(&name));
                let code: String = block(&format!("if {name} := {from}; {name} != nil"), &setting);
                return Some(Value::Statements { ty: self.go_type(&go.ty)?, code });
            }
            _ => {}
        }
        if let Element::Scalar(_) = wire.element {
            return match (is_pointer, wire.go.is_pointer) {
                (false, _) => self.decoded(from, &go.ty, shape, wire.element).map(Value::Expression),
                (true, true) => match self.presence.take() {
                    None if self.is_same(go.ty.pointee(), wire.element) => {
                        Some(Value::Expression(from.clone()))
                    }
                    presence => {
                        let Presence { test, value } = presence.unwrap_or(Presence {
                            test: format!("{from} != nil"),
                            value: format!("*{from}"),
                        });
                        let value: String = self.decoded(&value, go.ty.pointee(), shape, wire.element)?;
                        Some(Value::Statements {
                            code: block(&format!("if {test}"), &self.setting(&value)),
                            ty: self.go_type(&go.ty)?,
                        })
                    }
                },
                // Nothing tells nil from zero.
                (true, false) => None,
            };
        }
        // An unset duration is zero, but an unset timestamp is 1970.
        let is_duration = matches!(
            wire.element,
            Element::WellKnown(Replacement::Duration) | Element::Rest(Replacement::Duration)
        );
        if is_duration && !is_pointer && sources.len() == 1 {
            return self.decoded(from, &go.ty, shape, wire.element).map(Value::Expression);
        }
        let name: String = self.draft.temporary(&[if is_duration { "d" } else { "t" }, "sent"]);
        let mut branches: Vec<String> = Vec::new();
        for (from, wire) in sources {
            let value: String = self.decoded(&name, go.ty.pointee(), shape, wire.element)?;
            branches.push(block(&format!("if {name} := {from}; {name} != nil"), &self.setting(&value)));
        }
        Some(Value::Statements { ty: self.go_type(&go.ty)?, code: branches.join(" else ") })
    }

    fn setting(&mut self, value: &str) -> String {
        if !matches!(self.option.go.ty, GoType::Pointer(_)) {
            format!("{TARGET} = {value}")
        } else if value.ends_with('}') {
            format!("{TARGET} = &{value}")
        } else {
            let name: String = self.draft.temporary(&["value"]);
            format!("{name} := {value}\n{TARGET} = &{name}")
        }
    }

    /// A list or a map.
    fn each(&mut self, from: &str, wire: &Wire, direction: Direction) -> Option<Value> {
        let GoOption { go, shape, .. } = self.option;
        let (Shape::List(shape) | Shape::Map(_, shape)) = shape else { return None };
        let (key, element): (Option<&GoType>, &GoType) = match &go.ty {
            GoType::List(element) if go.written_type().starts_with("[]") => (None, element),
            GoType::Map(key, element) => (Some(key), element),
            _ => return None,
        };
        let (go_key, wire_key): (Option<String>, Option<&str>) = match (key, wire.container) {
            (None, Container::List) => (None, None),
            (Some(key), Container::Map(wire_key)) => (Some(self.go_type(key)?), Some(wire_key)),
            _ => return None,
        };
        if go_key.as_deref() == wire_key && self.is_same(element, wire.element) {
            return Some(Value::Expression(from.to_owned()));
        }
        if matches!(element, GoType::Pointer(_)) && self.helper.is_none() {
            return None;
        }
        let item: String = self.draft.temporary(&["item", "element"]);
        let (value, element_type, key_type) = match direction {
            Direction::ToProto => {
                (self.encoded(&item, element, shape, wire.element)?, self.wire_type(wire)?, wire_key)
            }
            Direction::ToGo => (
                self.decoded(&item, element, shape, wire.element)?,
                self.go_type(element)?,
                go_key.as_deref(),
            ),
        };
        let Some(key_type) = key_type else {
            let code: String = block(
                &format!("for _, {item} := range {from}"),
                &format!("{TARGET} = append({TARGET}, {value})"),
            );
            return Some(Value::Statements { ty: format!("[]{element_type}"), code });
        };
        let (key, ty) = (self.draft.temporary(&["key", "k"]), format!("map[{key_type}]{element_type}"));
        let index: String =
            if go_key.as_deref() == wire_key { key.clone() } else { format!("{key_type}({key})") };
        let each: String =
            block(&format!("for {key}, {item} := range {from}"), &format!("{TARGET}[{index}] = {value}"));
        let code: String =
            block(&format!("if len({from}) > 0"), &format!("{TARGET} = make({ty}, len({from}))\n{each}"));
        Some(Value::Statements { ty, code })
    }

    fn encoded(&mut self, value: &str, ty: &GoType, shape: &Shape, element: Element) -> Option<String> {
        match element {
            Element::Scalar(_) if self.is_same(ty, element) => Some(value.to_owned()),
            Element::Scalar(scalar) if matches!(shape, Shape::Kubernetes(Replacement::String)) => {
                (go_scalar(scalar) == "string").then(|| format!("{value}.String()"))
            }
            Element::Scalar(scalar) => {
                can_cast(shape, element).then(|| format!("{}({value})", go_scalar(scalar)))
            }
            Element::WellKnown(form) => {
                let plain: String = self.plain(value, ty, shape, form)?;
                Some(format!("{}({plain})", self.draft.qualified(package_of(form), "New")))
            }
            Element::Rest(form) => {
                let (plain, member) = (self.plain(value, ty, shape, form)?, member_of(form));
                Some(format!("&{}{{{member}: {plain}}}", self.draft.qualified(META_PACKAGE, member)))
            }
            Element::Enum | Element::Message => Some(self.helper.as_ref()?.around(value)),
            Element::Other => None,
        }
    }

    /// `value` as a `time.Duration` or a `time.Time`.
    fn plain(&mut self, value: &str, ty: &GoType, shape: &Shape, form: Replacement) -> Option<String> {
        let (name, member) = (ty.name()?, member_of(form));
        match shape {
            Shape::Kubernetes(own) if *own == form && *name.package == *META_PACKAGE => {
                Some(format!("{value}.{member}"))
            }
            _ if name.is("time", member) => Some(value.to_owned()),
            Shape::Duration if form == Replacement::Duration => {
                Some(format!("{}({value})", self.draft.qualified("time", member)))
            }
            _ => None,
        }
    }

    fn decoded(&mut self, value: &str, ty: &GoType, shape: &Shape, element: Element) -> Option<String> {
        let (form, plain) = match element {
            Element::Scalar(_) if self.is_same(ty, element) => return Some(value.to_owned()),
            Element::Scalar(_) if can_cast(shape, element) => {
                return Some(format!("{}({value})", self.go_type(ty)?));
            }
            Element::WellKnown(form) => (form, format!("{value}.As{}()", member_of(form))),
            Element::Rest(form) => (form, format!("{value}.{}", member_of(form))),
            Element::Enum | Element::Message => return Some(self.helper.as_ref()?.around(value)),
            Element::Scalar(_) | Element::Other => return None,
        };
        let (name, member) = (ty.name()?, member_of(form));
        match shape {
            Shape::Kubernetes(own) if *own == form && *name.package == *META_PACKAGE => {
                Some(format!("{}{{{member}: {plain}}}", self.go_type(ty)?))
            }
            _ if name.is("time", member) => Some(plain),
            Shape::Duration if form == Replacement::Duration => {
                Some(format!("{}({plain})", self.go_type(ty)?))
            }
            _ => None,
        }
    }

    /// A scalar as the field holds it: `proto.Int32(value)` if that is a pointer.
    fn boxed(&mut self, value: String, wire: &Wire) -> String {
        let (Element::Scalar(scalar), true) = (wire.element, wire.go.is_pointer) else { return value };
        let function: String = go_name(go_scalar(scalar));
        // gogo's and golang/protobuf's packages of that name have the same functions.
        let imported = self.draft.package_called("proto").filter(|path| path.ends_with("protobuf/proto"));
        let package: &str = imported.as_deref().unwrap_or(if wire.api == Api::Gogo {
            GOGO_PROTO_PACKAGE
        } else {
            PROTO_PACKAGE
        });
        format!("{}({value})", self.draft.qualified(package, &function))
    }

    fn is_same(&self, ty: &GoType, element: Element) -> bool {
        matches!(element, Element::Scalar(scalar) if unnamed_type(ty).as_deref() == Some(go_scalar(scalar)))
    }

    fn wire_type(&mut self, wire: &Wire) -> Option<String> {
        match wire.element {
            Element::Scalar(scalar) => Some(go_scalar(scalar).to_owned()),
            Element::WellKnown(Replacement::Duration) => {
                Some(format!("*{}", self.draft.qualified(DURATION_PACKAGE, "Duration")))
            }
            Element::WellKnown(_) => {
                Some(format!("*{}", self.draft.qualified(TIMESTAMP_PACKAGE, "Timestamp")))
            }
            Element::Rest(form) => Some(format!("*{}", self.draft.qualified(META_PACKAGE, member_of(form)))),
            Element::Enum | Element::Message => {
                let (file, names) = (
                    self.draft.body.file,
                    self.draft.body.program.generated.go_names(wire.type_name.as_str()),
                );
                let home: &Arc<str> = &self.draft.body.home.package;
                let is_at_hand = |name: &&TypeName| {
                    name.package == *home || file.imports.iter().any(|it| *it.path == *name.package)
                };
                let name: &TypeName = names.iter().find(is_at_hand).or(names.first())?;
                let written = if name.package == *home {
                    name.name.to_string()
                } else {
                    self.draft.qualified(&name.package, &name.name)
                };
                Some(format!("{}{written}", if wire.element == Element::Message { "*" } else { "" }))
            }
            Element::Other => None,
        }
    }

    /// `ty` as this file writes it.
    fn go_type(&mut self, ty: &GoType) -> Option<String> {
        match ty {
            GoType::Pointer(target) => Some(format!("*{}", self.go_type(target)?)),
            GoType::Named(name, _) if self.own_package == Some(&*name.package) => Some(name.name.to_string()),
            GoType::Named(name, arguments) => {
                let is_reachable = arguments.is_empty() && name.name.starts_with(char::is_uppercase);
                is_reachable.then(|| self.draft.qualified(&name.package, &name.name))
            }
            _ => unnamed_type(ty),
        }
    }
}

/// Whether a conversion such as `int32(x)` keeps what the value means. A duration's unit is not known.
fn can_cast(shape: &Shape, element: Element) -> bool {
    let Element::Scalar(scalar) = element else { return false };
    let wire: &str = go_scalar(scalar);
    match shape {
        Shape::Bool => wire == "bool",
        Shape::Integer { .. } => wire.contains("int"),
        Shape::Float { .. } => wire.starts_with("float"),
        Shape::Text { .. } | Shape::Bytes => wire == "string" || wire == "[]byte",
        _ => false,
    }
}

/// A basic type, or `[]byte`.
fn unnamed_type(ty: &GoType) -> Option<String> {
    Some(match ty {
        GoType::Basic(Basic::Bool) => "bool".to_owned(),
        GoType::Basic(Basic::String) => "string".to_owned(),
        GoType::Basic(Basic::Float { bits }) => format!("float{bits}"),
        GoType::Basic(Basic::Integer { bits, is_signed }) => {
            let size: String = bits.map(|bits| bits.to_string()).unwrap_or_default();
            format!("{}{size}", if *is_signed { "int" } else { "uint" })
        }
        GoType::List(element) if unnamed_type(element)? == "uint8" => "[]byte".to_owned(),
        _ => return None,
    })
}

fn package_of(form: Replacement) -> &'static str {
    if form == Replacement::Duration { DURATION_PACKAGE } else { TIMESTAMP_PACKAGE }
}

fn member_of(form: Replacement) -> &'static str {
    if form == Replacement::Duration { "Duration" } else { "Time" }
}
