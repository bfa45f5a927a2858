//! Builds a file's [`Flow`] by walking each function once, in order, with its variables in hand.

mod expressions;
mod statements;

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::file::{GoFile, children};
use super::flow::{Assignment, Construction, Flow, Guarded, Value, ValueId};
use super::packages::Packages;
use super::types::{GoType, Scope, TypeName};

impl Flow {
    /// `package` is the import path of the package that `file` is in.
    pub fn of(file: &GoFile, package: &str, packages: &Packages<'_>) -> Self {
        let functions = children(file.root()).filter(|node| node.kind() == "function_declaration");
        let results = functions
            .filter_map(|node| Some((file.field_text(node, "name"), node.child_by_field_name("result")?)));
        let mut tracer = Tracer {
            file,
            scope: Scope { packages, file, package, type_arguments: HashMap::new() },
            results: results.collect(),
            flow: Flow::default(),
            function: "",
            variables: Vec::new(),
            guards: Vec::new(),
            members: HashMap::new(),
            pointers: HashSet::new(),
        };
        children(file.root()).for_each(|declaration| tracer.statement(declaration));
        tracer.flow
    }
}

#[derive(Clone)]
struct Variable<'a> {
    name: &'a str,
    value: ValueId,
    declared_type: Option<TypeName>,
}

struct Tracer<'a> {
    file: &'a GoFile,
    scope: Scope<'a>,
    /// What each function of this file returns.
    results: HashMap<&'a str, Node<'a>>,
    flow: Flow,
    function: &'a str,
    /// Those in scope, the innermost last.
    variables: Vec<Variable<'a>>,
    /// The conditions of the branches around the current statement.
    guards: Vec<ValueId>,
    /// So that `a.b` is the same value wherever it is written.
    members: HashMap<(ValueId, &'a str), ValueId>,
    /// The values whose address was taken.
    pointers: HashSet<ValueId>,
}

impl<'a> Tracer<'a> {
    fn add(&mut self, value: Value) -> ValueId {
        self.flow.values.push(value);
        ValueId(self.flow.values.len() - 1)
    }

    fn made(&mut self, ty: Option<&GoType>, inputs: Vec<ValueId>) -> ValueId {
        self.add(Value::Made { ty: ty.and_then(GoType::core_name).cloned(), inputs })
    }

    /// A zero value of `ty`, whose fields may be set next.
    fn fresh(&mut self, ty: &GoType, node: Node<'_>) -> ValueId {
        let value = self.made(Some(ty), Vec::new());
        if matches!(ty, GoType::Named(..)) {
            self.construction(value, node).is_fresh = true;
        }
        value
    }

    fn construction(&mut self, value: ValueId, node: Node<'_>) -> &mut Construction {
        self.flow.constructions.entry(value).or_insert_with(|| Construction {
            location: self.file.at(node),
            function: self.function.to_owned(),
            is_fresh: false,
            is_positional: false,
            variable: None,
            assignments: Vec::new(),
            escapes: Vec::new(),
        })
    }

    fn is_fresh(&self, value: ValueId) -> bool {
        self.flow.constructions.get(&value).is_some_and(|construction| construction.is_fresh)
    }

    /// Records `holder.field = value`. `holder_node` is where the holder is written, and `place` the assignment.
    fn store(
        &mut self,
        holder: ValueId,
        field: &'a str,
        value: ValueId,
        holder_node: Node<'_>,
        place: Node<'_>,
    ) {
        for holder in self.possibilities(holder) {
            let source = Guarded { value, guards: self.guards.clone() };
            let assignment = Assignment { field: field.to_owned(), source, location: self.file.at(place) };
            self.construction(holder, holder_node).assignments.push(assignment);
            if self.flow.constructions.contains_key(&value) {
                self.members.insert((holder, field), value);
            }
        }
    }

    /// The values under construction that `value` may be, or else `value` itself.
    fn possibilities(&self, value: ValueId) -> Vec<ValueId> {
        let arms = match &self.flow[value] {
            Value::Either(arms) => arms.as_slice(),
            _ => &[],
        };
        let built: Vec<ValueId> = arms
            .iter()
            .map(|arm| arm.value)
            .filter(|arm| self.flow.constructions.contains_key(arm))
            .collect();
        if built.is_empty() { vec![value] } else { built }
    }

    fn variable(&mut self, name: &str) -> Option<&mut Variable<'a>> {
        self.variables.iter_mut().rfind(|variable| variable.name == name)
    }

    fn declare(&mut self, name: Node<'_>, value: ValueId, ty: Option<&GoType>) {
        self.variables.push(Variable {
            name: self.file.text(name),
            value,
            declared_type: ty.and_then(GoType::core_name).cloned(),
        });
    }
}
