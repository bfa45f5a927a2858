//! Who calls a function, and who touches a field. Only the functions that spell its name are lowered.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use camino::Utf8Path;
use rustc_hash::{FxHashMap, FxHashSet};

use super::words::Words;
use super::{Bodies, Body, Field, OpId, OpKind, Owner, Root, Target};
use crate::base::source::Source;
use crate::golang::go_name;
use crate::golang::typed::{Callable, Locator, PackageFile, Program, TypeName, Unit, UnitId};

/// An operation, with the unit that it is in.
pub type Site<'p> = (Unit<'p>, OpId);

type Methods<'p> = Rc<[Callable<'p>]>;

pub struct Index<'p> {
    pub program: &'p Program<'p>,
    pub words: Words,
    bodies: &'p Bodies,
    callers: RefCell<FxHashMap<UnitId, Rc<[Site<'p>]>>>,
    /// By their name, and for an unexported one its package.
    methods: RefCell<FxHashMap<(String, String), Methods<'p>>>,
    implementations: RefCell<FxHashMap<(UnitId, OpId), Methods<'p>>>,
}

impl<'p> Index<'p> {
    pub fn new(
        program: &'p Program<'p>,
        bodies: &'p Bodies,
        files: &[&Utf8Path],
        locator: &dyn Locator,
    ) -> Self {
        let (callers, methods, implementations) = Default::default();
        Self { program, words: Words::new(files, locator), bodies, callers, methods, implementations }
    }

    pub fn body(&self, unit: Unit<'p>) -> &'p Body {
        self.bodies.of(self.program, unit)
    }

    /// Whether it is the checkout's own and not generated, or one of the few that stand in for a library's.
    pub fn can_follow(&self, Callable { file, .. }: Callable<'p>) -> bool {
        let path = &file.syntax.source.path;
        !path.is_absolute() || (self.words.has_package(&file.package) && !path.as_str().contains(".pb."))
    }

    /// Whether other modules can use `name`, which a package of the checkout declares.
    pub fn is_api(&self, package: &str, name: &str) -> bool {
        name.starts_with(char::is_uppercase) && self.words.is_importable(package)
    }

    /// The units that may load `field`.
    pub fn loading(&self, field: &Field) -> Vec<Unit<'p>> {
        self.spelling(field, "Get", &|before, _| is_selected(before))
    }

    /// The units that may store into `field`.
    pub fn storing(&self, field: &Field) -> Vec<Unit<'p>> {
        self.spelling(field, "Set", &|before, after| is_selected(before) || after.starts_with(':'))
    }

    /// The units that may load or store a package's variable.
    pub fn naming(&self, variable: &TypeName) -> Vec<Unit<'p>> {
        units_around(self.mentions(&variable.name, &variable.package, &|_, _| true))
    }

    /// Each call of `callee`, also through an interface, and each place where it is taken as a value.
    pub fn callers(&self, callee: Callable<'p>) -> Rc<[Site<'p>]> {
        if let Some(known) = self.callers.borrow().get(&callee.id()) {
            return Rc::clone(known);
        }
        let (name, package) = (callee.file.syntax.text(&callee.function.name), &callee.file.package);
        let is_method: bool = callee.function.receiver.is_some();
        let mut mentions = self.mentions(name, package, &|before, _| !is_method || is_selected(before));
        let can_name = |file: &PackageFile| {
            file.package == *package || file.syntax.imports.iter().any(|import| import.path == **package)
        };
        mentions.retain(|(file, _)| is_method || can_name(file));

        let leads_to_callee = |body: &Body, kind: &OpKind| match kind {
            OpKind::Function { declared, .. } => *declared == Some(callee.id()),
            OpKind::Call(call) => match &call.target {
                Target::Function(called) => *called == callee.id(),
                Target::Interface { interface, signature } => {
                    body.text(&call.name) == name && self.program.implements(callee, interface, signature)
                }
                _ => false,
            },
            _ => false,
        };
        let in_unit = |unit: Unit<'p>| {
            let body: &Body = self.body(unit);
            body.all_ops()
                .filter(move |(_, op)| leads_to_callee(body, &op.kind))
                .map(move |(id, _)| (unit, id))
        };
        let found: Rc<[Site<'p>]> = units_around(mentions).into_iter().flat_map(in_unit).collect();
        self.callers.borrow_mut().insert(callee.id(), Rc::clone(&found));
        found
    }

    /// The checkout's methods that a call through an interface may lead to.
    pub fn implementations(&self, body: &Body, op: OpId) -> Methods<'p> {
        let OpKind::Call(call) = &body[op].kind else { return Rc::default() };
        let (Target::Interface { interface, signature }, Some(unit)) =
            (&call.target, self.program.unit(body.id))
        else {
            return Rc::default();
        };
        let find = || {
            let candidates: Methods<'p> = self.methods(body.text(&call.name), &unit.file().package);
            candidates
                .iter()
                .copied()
                .filter(|it| self.program.implements(*it, interface, signature))
                .collect()
        };
        Rc::clone(self.implementations.borrow_mut().entry((body.id, op)).or_insert_with(find))
    }

    /// The field of its receiver that `method` does nothing but return.
    pub fn field_of_getter(&self, method: Callable<'p>) -> Option<&'p Field> {
        if method.function.receiver.is_none() || !method.function.signature.parameters.is_empty() {
            return None;
        }
        let body: &'p Body = self.body(Unit::Function(method));
        let receiver = Root::Variable(*body.function().parameters.first()?);
        let mut found: Option<&'p Field> = None;
        for op in &body.ops {
            match &op.kind {
                OpKind::Constant(_) | OpKind::Load(_) | OpKind::Compute { .. } => {}
                OpKind::Return(values) if matches!(values[..], [only] if body[only].kind.is_zero()) => {}
                OpKind::Return(values) if let ([only], None) = (&values[..], found) => {
                    let place = body[*only].kind.place().filter(|place| place.root == receiver)?;
                    let mut fields = place.fields().filter(|(field, _)| !field.is_transparent);
                    found = Some(fields.next().filter(|_| fields.next().is_none())?.0);
                }
                _ => return None,
            }
        }
        found
    }

    /// The methods of that name which `package` can call.
    fn methods(&self, name: &str, package: &str) -> Methods<'p> {
        let find = || {
            let mentions = self
                .mentions(name, package, &|before, after| before.ends_with(") ") && after.starts_with('('));
            let declared = |(file, offset): (&'p PackageFile, usize)| match Unit::around(file, offset)? {
                Unit::Function(method) if method.function.name.start == offset => Some(method),
                _ => None,
            };
            mentions.into_iter().filter_map(declared).collect()
        };
        let scope: &str = if name.starts_with(char::is_uppercase) { "" } else { package };
        Rc::clone(self.methods.borrow_mut().entry((name.to_owned(), scope.to_owned())).or_insert_with(find))
    }

    fn spelling(&self, field: &Field, accessor: &str, fits: &dyn Fn(&str, &str) -> bool) -> Vec<Unit<'p>> {
        let (name, package): (String, &str) = match &field.owner {
            Owner::Message(_) => (go_name(&field.name), ""),
            Owner::Struct(owner) => (field.name.to_string(), &owner.package),
            Owner::Unknown => (field.name.to_string(), ""),
        };
        let mut mentions = self.mentions(&name, package, fits);
        mentions.extend(self.mentions(&format!("{accessor}{name}"), package, &|_, _| true));
        units_around(mentions)
    }

    /// The places of `name` that `fits` accepts, given the text before and after. `package` declares it.
    fn mentions(
        &self,
        name: &str,
        package: &str,
        fits: &dyn Fn(&str, &str) -> bool,
    ) -> Vec<(&'p PackageFile, usize)> {
        let mut found: Vec<(&Arc<Source>, Vec<usize>)> = self.words.find(name, package);
        found.retain_mut(|(source, offsets)| {
            offsets.retain(|start| {
                fits(source.slice(&(0..*start)), source.slice(&(start + name.len()..source.text.len())))
            });
            !offsets.is_empty()
        });
        self.program.adopt_outlines(found.iter().map(|(source, _)| *source));
        let files = found
            .into_iter()
            .filter_map(|(source, offsets)| Some((self.program.file(&source.path)?, offsets)));
        files.flat_map(|(file, offsets)| offsets.into_iter().map(move |offset| (file, offset))).collect()
    }
}

fn is_selected(text_before: &str) -> bool {
    text_before.trim_end().ends_with('.')
}

fn units_around<'p>(mentions: Vec<(&'p PackageFile, usize)>) -> Vec<Unit<'p>> {
    let has_code_at = |unit: &Unit<'p>, offset: usize| match unit {
        Unit::Function(callable) => {
            callable.function.body.as_ref().is_some_and(|body| body.contains(&offset))
        }
        Unit::Values(_, spec) => !spec.is_constant,
    };
    let mut seen: FxHashSet<UnitId> = FxHashSet::default();
    let around = |(file, offset): (&'p PackageFile, usize)| {
        Unit::around(file, offset).filter(|it| has_code_at(it, offset))
    };
    mentions.into_iter().filter_map(around).filter(|unit| seen.insert(unit.id())).collect()
}
