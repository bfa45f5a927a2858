//! The checkout's functions as graphs, each made when a search first needs it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::graph::{AccessKind, Graph, Slot, Target, Way};
use super::words::Words;
use crate::base::source::{Location, Source};
use crate::golang::go_name;
use crate::golang::syntax::{Declaration, GoFile};
use crate::golang::typed::{Callable, GoType, PackageFile, Program, TypeName};

#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) struct GraphId(usize);

/// Accesses or calls, each by its graph and its index there.
type Found = Rc<[(GraphId, usize)]>;

pub(super) type Methods<'p> = Rc<[Callable<'p>]>;

pub(super) struct Code<'p> {
    pub program: &'p Program<'p>,
    pub words: Words,
    graphs: FrozenVec<Box<Graph<'p>>>,
    /// By the address of the function or of the variables' declaration.
    ids: RefCell<FxHashMap<usize, GraphId>>,
    accesses: RefCell<FxHashMap<(Slot, Way), Found>>,
    callers: RefCell<FxHashMap<GraphId, Found>>,
    methods: RefCell<FxHashMap<(String, String), Methods<'p>>>,
    /// By a call's graph and its index there.
    implementations: RefCell<FxHashMap<(GraphId, usize), Methods<'p>>>,
}

impl<'p> std::ops::Index<GraphId> for Code<'p> {
    type Output = Graph<'p>;

    fn index(&self, id: GraphId) -> &Graph<'p> {
        &self.graphs[id.0]
    }
}

impl<'p> Code<'p> {
    pub fn new(program: &'p Program<'p>, words: Words) -> Self {
        let (graphs, ids, accesses, callers, methods, implementations) = Default::default();
        Self { program, words, graphs, ids, accesses, callers, methods, implementations }
    }

    /// False for a field of another module's struct, which that module may set and read.
    pub fn sees_all_uses(&self, slot: &Slot) -> bool {
        match slot {
            Slot::StructField(owner, _) => {
                owner.as_ref().is_some_and(|owner| self.words.has_package(&owner.package))
            }
            Slot::MessageField(..) | Slot::Variable(_) => true,
        }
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

    pub fn graph_of(&self, callable: Callable<'p>) -> GraphId {
        self.graph(callable.function, || Graph::of_function(self.program, callable))
    }

    /// The graph of the function, or of the package's variable, that `location` is in.
    pub fn graph_at(&self, location: &Location) -> Option<GraphId> {
        self.graph_around(self.program.file(location.path())?, location.span.start)
    }

    fn graph_around(&self, file: &'p PackageFile, offset: usize) -> Option<GraphId> {
        if let Some(callable) = function_around(file, offset) {
            return callable.function.body.as_ref()?.contains(&offset).then(|| self.graph_of(callable));
        }
        file.syntax.declarations.iter().find_map(|declaration| match declaration {
            Declaration::Value(spec) if !spec.is_constant && spec.span.contains(&offset) => {
                Some(self.graph(spec, || Graph::of_variables(self.program, file, spec)))
            }
            _ => None,
        })
    }

    fn graph<T>(&self, declaration: &T, make: impl FnOnce() -> Graph<'p>) -> GraphId {
        *self.ids.borrow_mut().entry(std::ptr::from_ref(declaration).addr()).or_insert_with(|| {
            self.graphs.push(Box::new(make()));
            GraphId(self.graphs.len() - 1)
        })
    }

    /// The places of `name` that `fits` accepts, given the text before and after. `package` declares it.
    fn mentions(
        &self,
        name: &str,
        package: &str,
        fits: impl Fn(&str, &str) -> bool,
    ) -> Vec<(&'p PackageFile, usize)> {
        let mut found: Vec<(&Arc<Source>, Vec<usize>)> = self.words.find(name, package);
        found.retain_mut(|(source, offsets)| {
            offsets.retain(|start| {
                fits(source.slice(&(0..*start)), source.slice(&(start + name.len()..source.text.len())))
            });
            !offsets.is_empty()
        });
        let unread: Vec<&Arc<Source>> = found
            .iter()
            .map(|(source, _)| *source)
            .filter(|source| self.program.file(&source.path).is_none())
            .collect();
        // A file that does not parse holds no witness.
        let outlines: Vec<GoFile> =
            unread.into_par_iter().filter_map(|source| GoFile::outline(Arc::clone(source)).ok()).collect();
        for outline in outlines {
            self.program.adopt(outline);
        }
        let files = found
            .into_iter()
            .filter_map(|(source, offsets)| Some((self.program.file(&source.path)?, offsets)));
        files.flat_map(|(file, offsets)| offsets.into_iter().map(move |offset| (file, offset))).collect()
    }

    fn graphs_around(&self, mentions: Vec<(&'p PackageFile, usize)>) -> Vec<GraphId> {
        let mut graphs: Vec<GraphId> =
            mentions.into_iter().filter_map(|(file, offset)| self.graph_around(file, offset)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        graphs.retain(|graph| seen.insert(*graph));
        graphs
    }

    /// Every load of `slot` for a search that goes forward, and else every store.
    pub fn accesses(&self, slot: &Slot, way: Way) -> Found {
        let key = (slot.clone(), way);
        if let Some(known) = self.accesses.borrow().get(&key) {
            return Rc::clone(known);
        }
        let (name, package) = match slot {
            Slot::StructField(owner, name) => {
                (name.to_string(), owner.as_ref().map_or("", |owner| &owner.package))
            }
            Slot::MessageField(_, name) => (go_name(name), ""),
            Slot::Variable(TypeName { package, name }) => (name.to_string(), &**package),
        };
        let is_variable = matches!(slot, Slot::Variable(_));
        let mut mentions = self.mentions(&name, package, |before, after| {
            is_variable
                || before.trim_end().ends_with('.')
                || (way == Way::Backward && after.starts_with(':'))
        });
        mentions.extend(self.mentions(&format!("{}{name}", way.pick("Get", "Set")), package, |_, _| true));
        let in_graph = |graph: GraphId| {
            let all = self[graph].accesses.iter().enumerate();
            all.filter(|(_, access)| access.unwraps(way) && access.slot == *slot)
                .map(move |(index, _)| (graph, index))
        };
        let found: Found = self.graphs_around(mentions).into_iter().flat_map(in_graph).collect();
        self.accesses.borrow_mut().insert(key, Rc::clone(&found));
        found
    }

    /// Whether any code loads the slot, or stores a value in it, other than to copy it to the same slot.
    pub fn is_used(&self, slot: &Slot, way: Way) -> bool {
        self.accesses(slot, way).iter().any(|&(graph, index)| {
            let accesses = &self[graph].accesses;
            let is_cloned = accesses[index].namesake.is_some_and(|other| accesses[other].slot == *slot);
            accesses[index].kind != AccessKind::WriteBack && !is_cloned
        })
    }

    pub fn callers(&self, graph: GraphId) -> Found {
        if let Some(known) = self.callers.borrow().get(&graph) {
            return Rc::clone(known);
        }
        let Some(callee) = self[graph].function else { return Found::default() };
        let (name, package) = (callee.file.syntax.text(&callee.function.name), &callee.file.package);
        let is_method = callee.function.receiver.is_some();
        let mut mentions =
            self.mentions(name, package, |before, _| !is_method || before.trim_end().ends_with('.'));
        let can_name = |file: &PackageFile| {
            file.package == *package || file.syntax.imports.iter().any(|import| import.path == **package)
        };
        mentions.retain(|(file, _)| is_method || can_name(file));

        let in_graph = |caller: GraphId| {
            let is_call = move |index: &usize| {
                let call = &self[caller].calls[*index];
                match &call.target {
                    Target::Function(called) | Target::FunctionValue(called) => {
                        std::ptr::eq(called.function, callee.function)
                    }
                    Target::InterfaceMethod(interface, method) => {
                        self[caller].file.syntax.text(&call.span) == name
                            && self.program.implements(callee, interface, method)
                    }
                    Target::Outside | Target::Unknown => false,
                }
            };
            (0..self[caller].calls.len()).filter(is_call).map(move |index| (caller, index))
        };
        let found: Found = self.graphs_around(mentions).into_iter().flat_map(in_graph).collect();
        self.callers.borrow_mut().insert(graph, Rc::clone(&found));
        found
    }

    /// The checkout's methods that a call through an interface may lead to.
    pub fn implementations(&self, graph: GraphId, call: usize) -> Methods<'p> {
        let called = &self[graph].calls[call];
        let Target::InterfaceMethod(interface, method) = &called.target else { return Rc::default() };
        let find = || {
            let candidates =
                self.methods(self[graph].file.syntax.text(&called.span), &self[graph].file.package);
            candidates
                .iter()
                .copied()
                .filter(|candidate| self.program.implements(*candidate, interface, method))
                .collect()
        };
        Rc::clone(self.implementations.borrow_mut().entry((graph, call)).or_insert_with(find))
    }

    /// The methods of that name which `package` can call.
    fn methods(&self, name: &str, package: &str) -> Methods<'p> {
        let find = || {
            let mentions = self
                .mentions(name, package, |before, after| before.ends_with(") ") && after.starts_with('('));
            let declared = |(file, offset): (&'p PackageFile, usize)| {
                function_around(file, offset).filter(|method| method.function.name.start == offset)
            };
            mentions.into_iter().filter_map(declared).collect()
        };
        let scope = if name.starts_with(char::is_uppercase) { "" } else { package };
        Rc::clone(self.methods.borrow_mut().entry((name.to_owned(), scope.to_owned())).or_insert_with(find))
    }

    /// The tags of a struct's field, as they are written.
    pub fn tags(&self, slot: &Slot) -> String {
        let Slot::StructField(Some(owner), name) = slot else { return String::new() };
        let GoType::Struct(fields) = self.program.underlying(&GoType::named(owner.clone())) else {
            return String::new();
        };
        fields.field(name).map(|field| field.tags().to_owned()).unwrap_or_default()
    }
}

fn function_around(file: &PackageFile, offset: usize) -> Option<Callable<'_>> {
    let functions = &file.syntax.functions;
    let function = functions.get(functions.partition_point(|function| function.span.end <= offset))?;
    function.span.contains(&offset).then_some(Callable { file, function })
}
