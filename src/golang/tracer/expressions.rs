//! Expressions: members, calls and literals.

use tree_sitter::Node;

use super::Tracer;
use crate::golang::file::{children, fields};
use crate::golang::flow::{Escape, Mention, Value, ValueId};
use crate::golang::types::GoType;

impl<'a> Tracer<'a> {
    pub(super) fn expression(&mut self, node: Node<'a>) -> ValueId {
        match (node.kind(), node.child_by_field_name("operand")) {
            ("identifier", _) => self.identifier(node),
            ("selector_expression", Some(operand)) => {
                let (of, name) = (self.expression(operand), self.file.field_text(node, "field"));
                self.mention(of, node);
                let known = self.members.get(&(of, name)).copied();
                let member = known.unwrap_or_else(|| {
                    self.add(Value::Member { of, name: name.to_owned(), arguments: None })
                });
                *self.members.entry((of, name)).or_insert(member)
            }
            ("unary_expression" | "index_expression" | "slice_expression", Some(operand)) => {
                fields(node, "index").into_iter().for_each(|index| _ = self.expression(index));
                let value = self.expression(operand);
                if self.file.field_text(node, "operator") == "&" {
                    self.pointers.insert(value);
                }
                value
            }
            ("type_assertion_expression" | "type_conversion_expression", Some(operand)) => {
                let inputs = vec![self.expression(operand)];
                self.made(node.child_by_field_name("type").map(|ty| self.scope.type_of(ty)).as_ref(), inputs)
            }
            ("call_expression", _) => self.call(node),
            ("composite_literal", _) => {
                match (node.child_by_field_name("type"), node.child_by_field_name("body")) {
                    (Some(ty), Some(body)) => self.literal(&self.scope.type_of(ty), ty, body),
                    _ => self.made(None, Vec::new()),
                }
            }
            ("func_literal", _) => {
                self.function_body(node);
                self.made(None, Vec::new())
            }
            _ => match children(node).map(|child| self.expression(child)).collect::<Vec<_>>() {
                inputs if inputs.len() == 1 => inputs[0],
                inputs => self.made(None, inputs),
            },
        }
    }

    fn identifier(&mut self, node: Node<'a>) -> ValueId {
        let Some(variable) = self.variable(self.file.text(node)).cloned() else {
            return self.made(None, Vec::new());
        };
        let is_built = self
            .possibilities(variable.value)
            .iter()
            .any(|value| self.flow.constructions.contains_key(value));
        let is_typed = matches!(&self.flow[variable.value], Value::Made { ty: Some(_), .. });
        if variable.declared_type.is_none() || is_built || is_typed {
            return variable.value;
        }
        let typed = self.add(Value::Made { ty: variable.declared_type, inputs: vec![variable.value] });
        self.variable(variable.name).into_iter().for_each(|variable| variable.value = typed);
        typed
    }

    pub(super) fn mention(&mut self, of: ValueId, selector: Node<'_>) {
        if let (Some(operand), Some(name)) =
            (selector.child_by_field_name("operand"), selector.child_by_field_name("field"))
        {
            self.flow.mentions.push(Mention { of, operand: self.file.at(operand), name: self.file.at(name) });
        }
    }

    fn literal(&mut self, ty: &GoType, type_node: Node<'a>, body: Node<'a>) -> ValueId {
        let element_type = match ty {
            GoType::Pointer(inner) => return self.literal(inner, type_node, body),
            GoType::List(element) | GoType::Map(_, element) => Some(element.as_ref()),
            _ => None,
        };
        let value = self.fresh(ty, type_node);
        let mut inputs = Vec::new();
        for element in children(body) {
            let (key, content) =
                (element.child_by_field_name("key"), element.child_by_field_name("value").unwrap_or(element));
            let content = match children(content).next() {
                // Within a list, a literal may leave out its type.
                Some(inner) if inner.kind() == "literal_value" => {
                    self.literal(element_type.unwrap_or(&GoType::Any), inner.child(0).unwrap_or(inner), inner)
                }
                _ => self.expression(content),
            };
            match key.filter(|_| element_type.is_none()) {
                Some(key) => {
                    self.flow.mentions.push(Mention {
                        of: value,
                        operand: self.file.at(type_node),
                        name: self.file.at(key),
                    });
                    self.store(value, self.file.text(key), content, type_node, element);
                }
                None => inputs.push(content),
            }
        }
        if element_type.is_none() && !inputs.is_empty() {
            self.construction(value, type_node).is_positional = true;
        }
        self.flow.values[value.0] = Value::Made { ty: ty.core_name().cloned(), inputs };
        value
    }

    fn call(&mut self, node: Node<'a>) -> ValueId {
        let Some(function) = node.child_by_field_name("function") else { return self.made(None, Vec::new()) };
        let argument_nodes: Vec<Node<'a>> =
            fields(node, "arguments").into_iter().flat_map(children).collect();
        let name = self.file.text(function.child_by_field_name("field").unwrap_or(function));
        if let ("new" | "make", Some(&first)) = (self.file.text(function), argument_nodes.first())
            && let Some(ty) = self.type_argument(first)
        {
            let value = self.fresh(&ty, first);
            self.pointers.insert(value);
            return value;
        }

        let operand =
            function.child_by_field_name("operand").filter(|_| function.kind() == "selector_expression");
        let receiver = operand
            .filter(|operand| !self.is_package(*operand))
            .map(|operand| (operand, self.expression(operand)));
        if function.kind() == "func_literal" {
            self.expression(function);
        }
        let arguments: Vec<ValueId> =
            argument_nodes.iter().map(|argument| self.expression(*argument)).collect();
        self.note_side_effects(node, name, receiver, &argument_nodes, &arguments);

        if let Some((_, of)) = receiver {
            self.mention(of, function);
            return self.add(Value::Member { of, name: name.to_owned(), arguments: Some(arguments) });
        }
        let is_cast = self.file.text(function) == "time.Duration"
            || (operand.is_none() && matches!(self.scope.type_of(function), GoType::Basic(_)));
        if is_cast || matches!(name, "append" | "new") {
            return self.made(None, arguments);
        }
        let result = self.results.get(self.file.text(function)).map(|&result| match result.kind() {
            "parameter_list" => {
                children(result).next().and_then(|first| first.child_by_field_name("type")).unwrap_or(result)
            }
            _ => result,
        });
        self.add(Value::Returned {
            ty: result.and_then(|ty| self.scope.type_of(ty).core_name().cloned()),
            arguments,
        })
    }

    /// The argument of `new` may be a type or, from Go 1.26, a value.
    fn type_argument(&mut self, node: Node<'a>) -> Option<GoType> {
        let first_name = self.file.text(node).split(['.', '[']).next().unwrap_or_default();
        let is_variable = self.variable(first_name).is_some();
        Some(self.scope.type_of(node)).filter(|ty| !is_variable && !matches!(ty, GoType::Any))
    }

    fn is_package(&mut self, operand: Node<'a>) -> bool {
        let name = self.file.text(operand);
        operand.kind() == "identifier"
            && self.variable(name).is_none()
            && self.scope.package_called(name).is_some()
    }

    /// A call may fill a field: through a setter, or through a pointer to the field or to its struct.
    fn note_side_effects(
        &mut self,
        call: Node<'a>,
        callee: &'a str,
        receiver: Option<(Node<'a>, ValueId)>,
        nodes: &[Node<'a>],
        arguments: &[ValueId],
    ) {
        if let (Some((operand, holder)), Some(field), &[value]) =
            (receiver, callee.strip_prefix("Set").filter(|field| !field.is_empty()), arguments)
        {
            return self.assign_field(holder, operand, field, value, call);
        }
        // A call that starts with a string is there to print its arguments.
        if nodes.first().is_some_and(|first| first.kind().ends_with("string_literal")) {
            return;
        }
        let passed: Vec<(Node<'a>, ValueId)> =
            receiver.into_iter().chain(nodes.iter().copied().zip(arguments.iter().copied())).collect();
        for (index, &(node, value)) in passed.iter().enumerate() {
            let is_written_to =
                index == 0 && passed.len() > 1 && (receiver.is_some() || callee.eq_ignore_ascii_case("copy"));
            let is_address = self.file.field_text(node, "operator") == "&";
            let is_field_of_built = matches!(self.flow[value], Value::Member { of, arguments: None, .. } if self.flow.constructions.contains_key(&of));
            let others =
                || passed.iter().map(|(_, other)| *other).filter(|other| *other != value).collect::<Vec<_>>();
            if is_field_of_built && (is_address || is_written_to) {
                let filled = self.add(Value::Returned { ty: None, arguments: others() });
                self.assign(node, filled, call);
            } else if self.pointers.contains(&value) || !self.is_fresh(value) || is_written_to {
                let escapes =
                    self.flow.constructions.get_mut(&value).map(|construction| &mut construction.escapes);
                escapes.into_iter().for_each(|escapes| {
                    escapes.push(Escape { callee: callee.to_owned(), other_arguments: others() })
                });
            }
        }
    }
}
