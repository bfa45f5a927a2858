//! Who calls a function, and who touches a field. Only the functions that spell its name are lowered.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::words::Words;
use super::{Bodies, Body, Field, Make, OpId, OpKind, Owner, Place, Root, Target, VariableId};
use crate::base::source::Source;
use crate::golang::syntax::GoFile;
use crate::golang::typed::{Callable, Locator, PackageFile, Program, TypeName, Unit, UnitId};
use crate::golang::{can_build, go_name};

/// An operation, with the unit that it is in.
pub type Site<'p> = (Unit<'p>, OpId);

type Methods<'p> = Rc<[Callable<'p>]>;

/// A name, with its package if it is not exported.
type ScopedName = (String, String);

pub struct Index<'p> {
    pub program: &'p Program<'p>,
    pub words: Words,
    pub bodies: &'p Bodies,
    callers: RefCell<FxHashMap<UnitId, Rc<[Site<'p>]>>>,
    /// Where methods are called or taken as values.
    method_uses: RefCell<FxHashMap<ScopedName, Rc<[Site<'p>]>>>,
    methods: RefCell<FxHashMap<ScopedName, Methods<'p>>>,
    /// For each unit, its calls and function values by the function's name.
    function_ops: RefCell<FxHashMap<UnitId, FxHashMap<&'p str, Vec<OpId>>>>,
    implementations: RefCell<FxHashMap<(UnitId, OpId), Methods<'p>>>,
}

impl<'p> Index<'p> {
    /// Of those of `files` that can be read, and that are built for Linux.
    pub fn new(
        program: &'p Program<'p>,
        bodies: &'p Bodies,
        files: &[&Utf8Path],
        locator: &dyn Locator,
    ) -> Self {
        let sources = files.par_iter().filter_map(|path| locator.read(path).ok()).filter(|it| can_build(it));
        Self::of_sources(program, bodies, sources, locator)
    }

    pub fn of_sources(
        program: &'p Program<'p>,
        bodies: &'p Bodies,
        sources: impl IntoParallelIterator<Item = Arc<Source>>,
        locator: &dyn Locator,
    ) -> Self {
        let words = Words::new(sources.into_par_iter(), locator);
        let (callers, method_uses, methods, function_ops, implementations) = Default::default();
        Self { program, words, bodies, callers, method_uses, methods, function_ops, implementations }
    }

    /// The files that have `text` anywhere, also in a string or within a word. Fails if one does not parse.
    pub fn files_with(&self, text: &str) -> Result<Vec<&'p PackageFile>> {
        let whole = |source: &Arc<Source>| GoFile::parse(Arc::clone(source));
        let files: Vec<GoFile> =
            self.words.files_with(text).into_par_iter().map(whole).collect::<Result<_>>()?;
        Ok(files.into_iter().map(|file| self.program.adopt(file)).collect())
    }

    pub fn units_with(&self, text: &str) -> Result<Vec<Unit<'p>>> {
        let units = self.files_with(text)?.into_iter().flat_map(Unit::all_in);
        Ok(units.filter(|unit| unit.text().contains(text)).collect())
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
        let candidates: Rc<[Site<'p>]> = if callee.function.receiver.is_some() {
            self.method_uses(name, package)
        } else {
            let mut mentions = self.mentions(name, package, &|_, _| true);
            mentions.retain(|(file, _)| {
                file.package == *package || file.syntax.imports.iter().any(|import| import.path == **package)
            });
            self.function_uses(name, mentions)
        };
        let leads_to_callee = |&(unit, op): &Site<'p>| match &self.body(unit)[op].kind {
            OpKind::Function { declared, .. } => *declared == Some(callee.id()),
            OpKind::Call(call) => match &call.target {
                Target::Function(called) => *called == callee.id(),
                Target::Interface { interface, signature } => {
                    self.program.implements(callee, interface, signature)
                }
                _ => false,
            },
            _ => false,
        };
        let found: Rc<[Site<'p>]> = candidates.iter().copied().filter(leads_to_callee).collect();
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
        let result: Option<VariableId> = body.function().named_results.first().copied();
        // `return ""`, or a bare `return` while the named result is still zero.
        let is_zero = |value: &OpKind| {
            value.is_zero() || (result.is_some() && value.place().and_then(Place::variable) == result)
        };
        let mut found: Option<&'p Field> = None;
        for op in &body.ops {
            match &op.kind {
                OpKind::Constant(_) | OpKind::Make(Make::Zero) | OpKind::Load(_) | OpKind::Compute { .. } => {
                }
                OpKind::Store(_, value) if matches!(body[*value].kind, OpKind::Make(Make::Zero)) => {}
                OpKind::Return(values) if matches!(values[..], [only] if is_zero(&body[only].kind)) => {}
                OpKind::Return(values) if let ([only], None) = (&values[..], found) => {
                    let place = body[*only].kind.place().filter(|place| place.root == receiver)?;
                    let mut fields = place.fields().filter(|(field, _)| !field.is_transparent);
                    let (Some((field, _)), None) = (fields.next(), fields.next()) else { return None };
                    found = Some(field);
                }
                _ => return None,
            }
        }
        found
    }

    fn method_uses(&self, name: &str, package: &str) -> Rc<[Site<'p>]> {
        let find =
            || self.function_uses(name, self.mentions(name, package, &|before, _| is_selected(before)));
        Rc::clone(self.method_uses.borrow_mut().entry(scoped(name, package)).or_insert_with(find))
    }

    /// The operations at `mentions` of `name` that call a function, or take one as a value.
    fn function_uses(&self, name: &str, mentions: Vec<(&'p PackageFile, usize)>) -> Rc<[Site<'p>]> {
        let in_unit = |unit: Unit<'p>| {
            let mut known = self.function_ops.borrow_mut();
            let by_name = known.entry(unit.id()).or_insert_with(|| self.function_ops_in(unit));
            by_name.get(name).into_iter().flatten().map(|op| (unit, *op)).collect::<Vec<Site<'p>>>()
        };
        units_around(mentions).into_iter().flat_map(in_unit).collect()
    }

    fn function_ops_in(&self, unit: Unit<'p>) -> FxHashMap<&'p str, Vec<OpId>> {
        let (body, mut by_name): (&'p Body, FxHashMap<&'p str, Vec<OpId>>) =
            (self.body(unit), FxHashMap::default());
        for (id, op) in body.all_ops() {
            let name: &'p str = match &op.kind {
                OpKind::Call(call) => body.text(&call.name),
                OpKind::Function { declared: Some(declared), .. }
                    if let Some(Callable { file, function }) = self.program.function(*declared) =>
                {
                    file.syntax.text(&function.name)
                }
                _ => continue,
            };
            by_name.entry(name).or_default().push(id);
        }
        by_name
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
        Rc::clone(self.methods.borrow_mut().entry(scoped(name, package)).or_insert_with(find))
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

/// An unexported name means something else in each package.
fn scoped(name: &str, package: &str) -> ScopedName {
    (name.to_owned(), if name.starts_with(char::is_uppercase) { String::new() } else { package.to_owned() })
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
