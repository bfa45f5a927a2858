//! Statements: scopes, branches and assignments.

use tree_sitter::Node;

use super::Tracer;
use crate::golang::file::{children, fields};
use crate::golang::flow::{Guarded, Value, ValueId};

impl<'a> Tracer<'a> {
    pub(super) fn statement(&mut self, node: Node<'a>) {
        match node.kind() {
            "function_declaration" | "method_declaration" => {
                self.function = self.file.field_text(node, "name");
                self.function_body(node);
                self.function = "";
            }
            "block" => self.scoped(|tracer| children(node).for_each(|child| tracer.statement(child))),
            "statement_list" | "labeled_statement" | "var_declaration" | "var_spec_list" | "for_clause" => {
                children(node).for_each(|child| self.statement(child));
            }
            "var_spec" => self.var_spec(node),
            "short_var_declaration" | "assignment_statement" | "range_clause" | "receive_statement" => {
                self.assignment(node)
            }
            "if_statement"
            | "expression_switch_statement"
            | "type_switch_statement"
            | "select_statement"
            | "for_statement" => {
                self.scoped(|tracer| tracer.branching(node));
            }
            "expression_case" | "default_case" | "type_case" | "communication_case" => {
                let tested: Vec<ValueId> =
                    fields(node, "value").into_iter().map(|value| self.expression(value)).collect();
                self.guards.extend(tested);
                let is_body = |child: &Node<'_>| {
                    child.kind().ends_with("statement") || child.kind() == "statement_list"
                };
                self.scoped(|tracer| {
                    children(node).filter(is_body).for_each(|child| tracer.statement(child))
                });
            }
            "package_clause" | "import_declaration" | "type_declaration" | "const_declaration" => {}
            _ => _ = self.expression(node),
        }
    }

    pub(super) fn function_body(&mut self, node: Node<'a>) {
        self.scoped(|tracer| {
            for part in ["receiver", "parameters", "result"] {
                for parameter in fields(node, part).into_iter().flat_map(children) {
                    let Some(ty) = parameter.child_by_field_name("type").map(|ty| tracer.scope.type_of(ty))
                    else {
                        continue;
                    };
                    for name in fields(parameter, "name") {
                        let value = if part == "result" {
                            tracer.fresh(&ty, name)
                        } else {
                            tracer.made(Some(&ty), Vec::new())
                        };
                        tracer.declare(name, value, Some(&ty));
                    }
                }
            }
            fields(node, "body").into_iter().for_each(|body| tracer.statement(body));
        });
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.variables.len();
        walk(self);
        self.variables.truncate(outer);
    }

    fn var_spec(&mut self, node: Node<'a>) {
        let ty = node.child_by_field_name("type").map(|ty| self.scope.type_of(ty));
        let values = self.values(node.child_by_field_name("value"));
        for (index, name) in fields(node, "name").into_iter().enumerate() {
            let value = match (values.get(index), &ty) {
                (Some(&value), _) => value,
                (None, Some(ty)) if values.is_empty() => self.fresh(ty, name),
                (None, _) => self.made(None, Vec::new()),
            };
            self.declare(name, value, ty.as_ref());
        }
    }

    fn values(&mut self, list: Option<Node<'a>>) -> Vec<ValueId> {
        match list {
            Some(list) if list.kind() == "expression_list" => {
                children(list).map(|value| self.expression(value)).collect()
            }
            single => single.map(|value| self.expression(value)).into_iter().collect(),
        }
    }

    fn assignment(&mut self, node: Node<'a>) {
        let values = self.values(node.child_by_field_name("right"));
        let declares = node.children(&mut node.walk()).any(|child| child.kind() == ":=");
        let accumulates = !matches!(self.file.field_text(node, "operator"), "" | "=");
        for (index, target) in fields(node, "left").into_iter().flat_map(children).enumerate() {
            // Of several results only the first is followed; a range gives both key and element.
            let given = values.get(if node.kind() == "range_clause" { 0 } else { index }).copied();
            let mut value = given.unwrap_or_else(|| self.made(None, Vec::new()));
            if accumulates {
                let inputs = vec![self.expression(target), value];
                value = self.made(None, inputs);
            }
            if declares { self.declare(target, value, None) } else { self.assign(target, value, node) }
        }
    }

    pub(super) fn assign(&mut self, target: Node<'a>, value: ValueId, place: Node<'a>) {
        match (target.kind(), target.child_by_field_name("operand")) {
            ("identifier", _) => {
                self.variable(self.file.text(target)).into_iter().for_each(|variable| variable.value = value)
            }
            ("selector_expression", Some(operand)) => {
                let holder = self.expression(operand);
                self.mention(holder, target);
                self.assign_field(holder, operand, self.file.field_text(target, "field"), value, place);
            }
            ("index_expression", Some(operand)) => {
                let inputs = vec![self.expression(operand), value];
                let grown = self.made(None, inputs);
                self.assign(operand, grown, place);
            }
            ("unary_expression", Some(operand)) => self.assign(operand, value, place),
            _ => children(target).take(1).for_each(|inner| self.assign(inner, value, place)),
        }
    }

    pub(super) fn assign_field(
        &mut self,
        holder: ValueId,
        operand: Node<'a>,
        field: &'a str,
        value: ValueId,
        place: Node<'a>,
    ) {
        self.store(holder, field, value, operand, place);
        for holder in self.possibilities(holder) {
            self.construction(holder, operand).variable = Some(self.file.text(operand).to_owned());
        }
        // `a.b.c = x` also fills `a.b`, which is zero so far if `a` is.
        if let (&Value::Member { of, arguments: None, .. }, Some(outer)) =
            (&self.flow[holder], operand.child_by_field_name("operand"))
        {
            let name = self.file.field_text(operand, "field");
            let is_untouched = self
                .flow
                .constructions
                .get(&of)
                .is_none_or(|outer| outer.assignments.iter().all(|earlier| earlier.field != name));
            if is_untouched {
                self.construction(holder, operand).is_fresh = self.is_fresh(of);
                self.assign_field(of, outer, name, holder, place);
            }
        }
    }

    /// Walks each arm from the same start, then gives each variable every value that it may have.
    fn branching(&mut self, node: Node<'a>) {
        fields(node, "initializer").into_iter().for_each(|first| self.statement(first));
        let tested = node
            .child_by_field_name("condition")
            .or(node.child_by_field_name("value"))
            .map(|test| self.expression(test));
        for alias in fields(node, "alias").into_iter().flat_map(children) {
            let value = self.made(None, Vec::from_iter(tested));
            self.declare(alias, value, None);
        }
        let (arms, is_exhaustive): (Vec<Node<'a>>, bool) = match node.kind() {
            "if_statement" => (
                [fields(node, "consequence"), fields(node, "alternative")].concat(),
                node.child_by_field_name("alternative").is_some(),
            ),
            "for_statement" => {
                children(node)
                    .filter(|child| child.kind() != "block")
                    .for_each(|clause| self.statement(clause));
                (fields(node, "body"), false)
            }
            _ => (
                children(node).filter(|child| child.kind().ends_with("_case")).collect(),
                children(node).any(|child| child.kind() == "default_case"),
            ),
        };

        let (before, outer_guards) = (self.variables.clone(), self.guards.len());
        self.guards.extend(tested);
        let mut outcomes: Vec<(Vec<ValueId>, Vec<ValueId>)> = Vec::new();
        for arm in arms {
            self.statement(arm);
            let after = std::mem::replace(&mut self.variables, before.clone());
            if !ends_in_return(arm) {
                outcomes.push((
                    after.iter().map(|variable| variable.value).collect(),
                    self.guards[outer_guards..].to_vec(),
                ));
            }
        }
        self.guards.truncate(outer_guards);
        if !is_exhaustive {
            outcomes.push((before.iter().map(|variable| variable.value).collect(), Vec::new()));
        }
        for (slot, variable) in before.iter().enumerate() {
            if outcomes.iter().any(|(values, _)| values[slot] != variable.value) {
                let arms = outcomes
                    .iter()
                    .map(|(values, guards)| Guarded { value: values[slot], guards: guards.clone() });
                self.variables[slot].value = self.add(Value::Either(arms.collect()));
            }
        }
    }
}

fn ends_in_return(arm: Node<'_>) -> bool {
    let statements = children(arm).find(|child| child.kind() == "statement_list");
    statements
        .and_then(|list| children(list).next_back())
        .is_some_and(|last| last.kind() == "return_statement")
}
