//! The RPCs and fields that a generated file has code for, whichever plugin wrote it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::declarations::{Declaration, declarations};
use super::tags::protobuf_number;
use crate::base::names::folded;

/// The methods of vtprotobuf that go through every field of their receiver.
const FIELD_BY_FIELD: [&str; 4] = ["CloneVT", "EqualVT", "SizeVT", "MarshalToSizedBufferVT"];

/// Names are kept folded, as plugins and scripts differ in how they capitalise them.
#[derive(Default)]
pub struct Handled<'a> {
    /// The text of each string.
    pub strings: HashSet<&'a str>,
    /// For each struct, the field numbers in its tags.
    pub tagged: HashMap<&'a str, BTreeSet<i32>>,
    /// For each type, the numbers that its `Unmarshal…` methods have a case for.
    pub decoded: HashMap<&'a str, BTreeSet<i32>>,
    /// For each type, the exported struct fields that each of its [`FIELD_BY_FIELD`] methods reads.
    pub visited: HashMap<&'a str, Vec<BTreeSet<&'a str>>>,
    receivers: HashSet<String>,
    functions: Vec<&'a str>,
    /// Each with its methods.
    interfaces: Vec<(String, Vec<String>)>,
}

impl<'a> Handled<'a> {
    pub fn by(code: &'a str) -> Self {
        let mut handled = Self::default();
        for declaration in declarations(code).iter().filter(|part| !part.holds_descriptor()) {
            handled.add(declaration);
        }
        handled
    }

    fn add(&mut self, declaration: &Declaration<'a>) {
        match declaration.code[..] {
            ["type", name, "interface", ..] => {
                self.interfaces
                    .push((folded(name), declaration.members.iter().copied().map(folded).collect()));
            }
            ["type", name, ..] => {
                self.tagged.entry(name).or_default().extend(declaration.tags().filter_map(protobuf_number))
            }
            ["func", "(", variable, "*", receiver, ")", method, ..] => {
                self.receivers.insert(folded(receiver));
                let cases = declaration.code.array_windows().filter(|[word, _]| *word == "case");
                let numbers = cases.filter_map(|[_, value]| value.parse::<i32>().ok());
                if method.starts_with("Unmarshal") {
                    self.decoded.entry(receiver).or_default().extend(numbers);
                }
                if FIELD_BY_FIELD.contains(&method) {
                    let fields =
                        declaration.code.array_windows().filter_map(|&[operand, dot, name, next]| {
                            let is_field = next != "(" && name.starts_with(char::is_uppercase);
                            (operand == variable && dot == "." && is_field).then_some(name)
                        });
                    self.visited.entry(receiver).or_default().push(fields.collect());
                }
            }
            ["func", name, ..] => self.functions.push(name),
            _ => {}
        }
        self.strings
            .extend(declaration.code.iter().filter_map(|word| word.strip_prefix('"')?.strip_suffix('"')));
    }

    /// The full name of the service, and the method, of each string such as `"/shop.Till/Pay"`.
    pub fn rpc_paths(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let is_name =
            |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter));
        let paths = self.strings.iter().filter_map(|text| text.strip_prefix('/')?.split_once('/'));
        paths.filter(move |(service, method)| is_name(service) && is_name(method) && !method.is_empty())
    }

    /// Those of `methods` that a path names, or a function such as `request_Till_Pay_0`, or an
    /// interface such as `TillClient`. `service` is without its package.
    pub fn rpcs_among<'m>(&self, service: &str, methods: impl Iterator<Item = &'m str>) -> HashSet<&'m str> {
        let service = folded(service);
        let by_path =
            self.rpc_paths().map(|(name, method)| (name.rsplit('.').next().unwrap_or(name), method));
        let by_function = self.functions.iter().flat_map(|name| name.split('_').zip(name.split('_').skip(1)));
        let named = by_path.chain(by_function).filter(|(name, _)| folded(name) == service);
        let mut handled: HashSet<String> = named.map(|(_, method)| folded(method)).collect();
        let interfaces = self.interfaces.iter().filter(|(name, _)| name.contains(&service));
        handled.extend(interfaces.flat_map(|(_, methods)| methods.iter().cloned()));
        methods.filter(|method| handled.contains(&folded(method))).collect()
    }

    pub fn has_methods_of(&self, go_type: &str) -> bool {
        self.receivers.contains(&folded(go_type))
    }
}
