//! From the syntax of a type to the type, and from a type's name to what it is declared as.

use std::rc::Rc;
use std::sync::Arc;

use super::package::{Callable, PackageFile, receiver_parts};
use super::program::{Item, Program};
use super::types::{Basic, Bindings, Declared, FunctionType, GoType, StructField, StructType, TypeName};
use crate::base::limits;
use crate::base::source::Span;
use crate::golang::syntax::{Expr, ExprKind, Operator, Parameter, Signature};

/// What the names in a type mean at one place of a file.
pub(super) struct TypeScope<'s> {
    pub program: &'s Program<'s>,
    pub file: &'s PackageFile,
    /// Type parameters and the types that a function declares. Later ones hide earlier ones.
    pub local: &'s [(Arc<str>, GoType)],
}

impl Program<'_> {
    /// The type that `ty` is another name for, or `ty` itself.
    pub fn unaliased(&self, ty: &GoType) -> GoType {
        self.expanded(ty, |declared| declared.is_alias)
    }

    /// What a named type is made of. It stays a name if it is generated, or its declaration is not at hand.
    pub fn underlying(&self, ty: &GoType) -> GoType {
        self.expanded(ty, |_| true)
    }

    /// The name of the type that `ty` is or points to, after aliases.
    pub fn name_of(&self, ty: &GoType) -> Option<TypeName> {
        self.unaliased(self.unaliased(ty).pointee()).name().cloned()
    }

    /// One step of [`Self::underlying`], and whether it went through an alias.
    pub fn definition(&self, name: &TypeName, arguments: &[GoType]) -> Option<(GoType, bool)> {
        let declared = self.declared(name)?;
        Some((declared.instance(arguments), declared.is_alias))
    }

    fn expanded(&self, ty: &GoType, expands: fn(&Declared) -> bool) -> GoType {
        let mut ty = ty.clone();
        for _ in 0..limits::GO_TYPE_DEPTH {
            let GoType::Named(name, arguments) = &ty else { break };
            let Some(declared) = self.declared(name).filter(|declared| expands(declared)) else { break };
            ty = declared.instance(arguments);
        }
        ty
    }

    fn declared(&self, name: &TypeName) -> Option<Rc<Declared>> {
        if let Some(known) = self.declared.borrow().get(name) {
            return known.clone();
        }
        let item = if self.generated.declares(name) { None } else { self.item(&name.package, &name.name) };
        let declared = match item {
            Some(Item::Type(file, spec)) => {
                let local = type_parameters(file, &spec.type_parameters);
                let ty = TypeScope { program: self, file, local: &local }.type_of(&spec.ty);
                let parameters = local.into_iter().map(|(name, _)| name).collect();
                Some(Rc::new(Declared { parameters, ty, is_alias: spec.is_alias }))
            }
            _ => None,
        };
        self.declared.borrow_mut().insert(name.clone(), declared.clone());
        declared
    }

    /// The type that `expr` is, outside any function of `file`.
    pub fn written(&self, file: &PackageFile, expr: &Expr) -> GoType {
        TypeScope { program: self, file, local: &[] }.type_of(expr)
    }

    /// The type of a function, without its receiver.
    pub fn signature(&self, callable: Callable<'_>) -> GoType {
        let Callable { file, function } = callable;
        let key = (file.id, function.name.start);
        if let Some(known) = self.value_types.borrow().get(&key) {
            return known.clone();
        }
        let ty = TypeScope { program: self, file, local: &callable.type_parameters() }
            .signature(&function.signature);
        self.value_types.borrow_mut().insert(key, ty.clone());
        ty
    }

    /// The constraint of each type parameter of a function. A receiver's are in the declaration of its type.
    pub(super) fn constraints(&self, callable: Callable<'_>) -> Bindings {
        let Callable { file, function } = callable;
        let parameters = callable.type_parameters();
        let receiver = function.receiver.as_ref().filter(|_| !parameters.is_empty());
        let declared = receiver.and_then(|receiver| {
            self.item(&file.package, file.syntax.text(&receiver_parts(&receiver.ty).0.span))
        });
        let (file, groups) = match declared {
            Some(Item::Type(file, spec)) => (file, &spec.type_parameters),
            _ => (file, &function.type_parameters),
        };
        let scope = TypeScope { program: self, file, local: &type_parameters(file, groups) };
        let constraint = |group: &Parameter| match &group.ty.kind {
            ExprKind::Unary { operator: Operator::Tilde, operand } => scope.type_of(operand),
            _ => scope.type_of(&group.ty),
        };
        let constraints =
            groups.iter().flat_map(|group| std::iter::repeat_n(constraint(group), group.names.len()));
        parameters.into_iter().map(|(name, _)| name).zip(constraints).collect()
    }

    /// The package that declares `name` for `file`: its own, or one that it imports with a dot.
    pub(super) fn home_of(&self, file: &PackageFile, name: &str) -> Option<Arc<str>> {
        let declares = |package: &str| {
            self.item(package, name).is_some() || self.generated.declares(&TypeName::new(package, name))
        };
        if declares(&file.package) {
            return Some(Arc::clone(&file.package));
        }
        dot_imports(file).find(|package| declares(package)).map(Arc::from)
    }
}

impl Declared {
    fn instance(&self, arguments: &[GoType]) -> GoType {
        let arguments = arguments.iter().cloned().chain(std::iter::repeat(GoType::Unknown));
        self.ty.bound(&self.parameters.iter().cloned().zip(arguments).collect())
    }
}

impl Callable<'_> {
    /// Those of the receiver, then the function's own, each standing for itself.
    pub(super) fn type_parameters(self) -> Bindings {
        let of_receiver = self.function.receiver.iter().flat_map(|receiver| receiver_parts(&receiver.ty).1);
        let mut all: Bindings = of_receiver.map(|name| parameter(self.file, &name.span)).collect();
        all.extend(type_parameters(self.file, &self.function.type_parameters));
        all
    }
}

fn type_parameters(file: &PackageFile, groups: &[Parameter]) -> Bindings {
    groups.iter().flat_map(|group| &group.names).map(|name| parameter(file, name)).collect()
}

fn parameter(file: &PackageFile, name: &Span) -> (Arc<str>, GoType) {
    let name: Arc<str> = file.syntax.text(name).into();
    (Arc::clone(&name), GoType::Parameter(name))
}

fn dot_imports(file: &PackageFile) -> impl Iterator<Item = &str> {
    let dotted = file.syntax.imports.iter().filter(|import| import.alias.as_deref() == Some("."));
    dotted.map(|import| import.path.as_str())
}

impl TypeScope<'_> {
    pub fn type_of(&self, expr: &Expr) -> GoType {
        let inner = |expr: &Expr| Arc::new(self.type_of(expr));
        match &expr.kind {
            ExprKind::Name => self.unqualified(self.text(&expr.span)),
            ExprKind::Selector { operand, name } => {
                let package = self.program.import_called(self.file, self.text(&operand.span));
                package
                    .map_or(GoType::Unknown, |package| GoType::named(TypeName::new(package, self.text(name))))
            }
            ExprKind::Index { operand, indices } => match self.type_of(operand) {
                GoType::Named(name, _) => {
                    GoType::Named(name, indices.iter().map(|ty| self.type_of(ty)).collect())
                }
                _ => GoType::Unknown,
            },
            ExprKind::Paren(ty) => self.type_of(ty),
            ExprKind::Unary { operator: Operator::Star, operand } => GoType::Pointer(inner(operand)),
            ExprKind::ListType(element, _) | ExprKind::VariadicType(element) => GoType::List(inner(element)),
            ExprKind::MapType { key, value } => GoType::Map(inner(key), inner(value)),
            ExprKind::ChannelType(element) => GoType::Channel(inner(element)),
            ExprKind::FunctionType(signature) => self.signature(signature),
            ExprKind::StructType(groups) => GoType::Struct(self.fields(groups)),
            ExprKind::InterfaceType(groups) => GoType::Interface(self.fields(groups)),
            _ => GoType::Unknown,
        }
    }

    pub fn signature(&self, signature: &Signature) -> GoType {
        let types = |groups: &[Parameter]| -> Vec<GoType> {
            let repeated =
                |group: &Parameter| std::iter::repeat_n(self.type_of(&group.ty), group.each().count());
            groups.iter().flat_map(repeated).collect()
        };

        GoType::Function(Arc::new(FunctionType {
            parameters: types(&signature.parameters),
            results: types(&signature.results),
            is_variadic: signature.is_variadic(),
        }))
    }

    fn fields(&self, groups: &[Parameter]) -> Arc<StructType> {
        let mut fields: Vec<StructField> = Vec::with_capacity(groups.len());
        for group in groups {
            let ty = self.type_of(&group.ty);
            for name in group.each() {
                let span = name.unwrap_or_else(|| embedded_name(&group.ty));
                fields.push(StructField {
                    name: self.text(span).into(),
                    ty: ty.clone(),
                    is_embedded: name.is_none(),
                    location: self.file.syntax.at(span),
                    declaration: group.span.clone(),
                    type_span: group.ty.span.clone(),
                });
            }
        }
        Arc::new(StructType::new(fields))
    }

    fn unqualified(&self, name: &str) -> GoType {
        if let Some((_, ty)) = self.local.iter().rfind(|(local, _)| **local == *name) {
            return ty.clone();
        }
        if let Some(builtin) = builtin_type(name) {
            return builtin;
        }
        // Without a dot import there is no doubt, and no need to look.
        let home = dot_imports(self.file)
            .next()
            .map(|first| self.program.home_of(self.file, name).unwrap_or_else(|| first.into()));
        GoType::named(TypeName::new(home.unwrap_or_else(|| Arc::clone(&self.file.package)), name))
    }

    fn text(&self, span: &Span) -> &str {
        self.file.syntax.text(span)
    }
}

pub(super) fn builtin_type(name: &str) -> Option<GoType> {
    if name == "any" {
        Some(GoType::Interface(Arc::default()))
    } else {
        Basic::named(name).map(GoType::Basic)
    }
}

/// The `T` of `*pkg.T[A]`.
fn embedded_name(ty: &Expr) -> &Span {
    let (named, _) = receiver_parts(ty);
    if let ExprKind::Selector { name, .. } = &named.kind { name } else { &named.span }
}
