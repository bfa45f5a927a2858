//! Reads a copy that the code has: whether it leaves the value as it is, and else in what form it converts.

use super::form::{Form, Level, Piece, Template};
use super::helpers::takes_nil;
use super::wire::Wire;
use super::{source, types};
use crate::base::source::Span;
use crate::drift::{Comparison, Conversion, Direction, GoOption, Outcome};
use crate::edit::go::{Body, Called, Local, Role, tree};
use crate::edit::peers::{Container, DURATION_PACKAGE, TIMESTAMP_PACKAGE};
use crate::golang::syntax::{Expr, ExprKind, Node, Operator, Stmt, StmtKind};
use crate::golang::typed::{Access, GoType, TypeName};

/// A value is followed back through this many variables.
const MOST_VARIABLES: usize = 8;

const PREDECLARED: &str = "append bool byte false float32 float64 int int8 int16 int32 int64 len nil rune string \
                           true uint uint8 uint16 uint32 uint64";

/// Packages, and their functions that put a value behind a pointer.
const BOXES: [(&str, &str); 4] = [
    ("google.golang.org/protobuf/proto", BOXED_SCALARS),
    ("github.com/golang/protobuf/proto", BOXED_SCALARS),
    ("github.com/gogo/protobuf/proto", BOXED_SCALARS),
    ("k8s.io/utils/ptr", "To"),
];
const BOXED_SCALARS: &str = "Bool Float32 Float64 Int32 Int64 String Uint32 Uint64";

/// Packages, and their functions that give the same value in another wrapping.
const WRAPPERS: [(&str, &str); 4] = [
    (DURATION_PACKAGE, "New"),
    (TIMESTAMP_PACKAGE, "New"),
    ("k8s.io/apimachinery/pkg/apis/meta/v1", "NewMicroTime NewTime"),
    ("bytes", "Clone"),
];
/// The methods and fields of times and durations that do so.
const UNWRAPPERS: &str = "AsDuration AsTime Duration Local Time UTC";

/// A constant that goes into these is a unit or a format. Elsewhere it may be one field's default.
const FORMAT_PACKAGES: [&str; 2] = ["strconv", "time"];

/// What one conversion does to the value of one option.
#[derive(Clone)]
pub struct Reading {
    /// The value stays what it is, at most cast or wrapped.
    pub is_plain: bool,
    /// `None` if it cannot be written again for another field.
    pub form: Option<Form>,
}

pub struct Reader<'r, 'f> {
    pub body: &'r Body<'f>,
    pub comparison: &'r Comparison<'r>,
    pub conversion: &'r Conversion,
    pub index: usize,
    pub wire: &'r Wire,
}

/// A value that a member, a variable or an element of either is given.
#[derive(Clone)]
struct Assignment<'f> {
    place: Span,
    value: &'f Expr,
    /// An error comes with the value.
    is_fallible: bool,
}

impl<'f> Reader<'_, 'f> {
    pub fn read(&self) -> Reading {
        let copies = self.conversion.copies.iter().filter(|copy| copy.option == self.index);
        let assignments: Option<Vec<Assignment<'f>>> = copies
            .map(|copy| {
                let value: &Expr = self.body.ancestry_of(&copy.value).expr(0)?;
                let is_fallible = matches!(self.body.typing.type_of(value), GoType::Tuple(_));
                Some(Assignment { place: copy.statement.clone(), value, is_fallible })
            })
            .collect();
        match assignments.map(|all| self.without_blanks(all)) {
            Some(all) if !all.is_empty() => Reading {
                is_plain: all.iter().all(|it| self.is_plain(it.value, MOST_VARIABLES)),
                form: if let [only] = &all[..] { self.form(only.clone()) } else { None },
            },
            // The copy is in another function.
            _ => Reading { is_plain: self.is_traced_unchanged(), form: None },
        }
    }

    fn option(&self) -> &GoOption<'_> {
        &self.comparison.options[self.index]
    }

    /// Whether drift, which also looks into functions, saw the value arrive as it is.
    fn is_traced_unchanged(&self) -> bool {
        matches!(self.conversion.outcomes[self.index], Outcome::Copied { scale: Some(1.0) })
    }

    /// Whether `expr` reads the option, or in the other direction its field.
    fn is_source(&self, expr: &'f Expr) -> bool {
        let (body, option) = (self.body, self.option());
        if self.conversion.direction == Direction::ToProto {
            let ExprKind::Selector { operand, name } = &expr.kind else { return false };
            let is_owner = |owner: TypeName| {
                owner == self.comparison.go || option.promoted_from.iter().any(|it| **it == *owner.name)
            };
            return *body.text(name) == *option.go.name
                && (self.conversion.site.source.as_deref() == Some(body.text(&operand.span))
                    || body.program.name_of(body.typing.type_of(operand)).is_some_and(is_owner));
        }
        let (selector, access) = match &expr.kind {
            ExprKind::Call { callee, .. } => (&**callee, Access::Get),
            _ => (expr, Access::Field),
        };
        let ExprKind::Selector { name, .. } = &selector.kind else { return false };
        let mut fields = option.field.iter().chain(&option.superseded);
        body.typing.message_field(name).is_some_and(|member| {
            member.access == access && fields.any(|field| field.full_name == member.field.full_name)
        })
    }

    /// All that `local` is given, but for what only starts it off. `None` if it changes in another way.
    fn assignments(&self, local: &Local<'f>) -> Option<Vec<Assignment<'f>>> {
        let mut all: Vec<Assignment<'f>> = Vec::new();
        let changes = local.mentions.iter().filter(|mention| mention.role != Role::Read);
        for (name, statement) in
            changes.map(|it| (&it.span, it.statement)).chain([(&local.name, local.statement)])
        {
            let statement: &Stmt = statement?;
            let place: Span = statement.span.clone();
            let (targets, values) = match &statement.kind {
                StmtKind::Define { targets, values }
                | StmtKind::Assign { targets, operator: None, values } => (targets, values),
                StmtKind::Declare(_) if local.starts_as_zero => continue,
                StmtKind::Declare(_) => {
                    all.push(Assignment { place, value: local.value?, is_fallible: false });
                    continue;
                }
                _ => return None,
            };
            let position: usize = targets.iter().position(|target| match &target.kind {
                ExprKind::Index { operand, indices } => {
                    operand.span == *name && indices.iter().all(|index| self.is_plain(index, 1))
                }
                _ => target.span == *name,
            })?;
            all.push(match (&targets[..], &values[..]) {
                _ if targets.len() == values.len() => {
                    Assignment { place, value: &values[position], is_fallible: false }
                }
                ([_, error], [call @ Expr { kind: ExprKind::Call { .. }, .. }])
                    if position == 0 && self.is_error(error) =>
                {
                    Assignment { place, value: call, is_fallible: true }
                }
                _ => return None,
            });
        }
        Some(self.without_blanks(all))
    }

    /// The result of a function that is not read has no type, but only an error is compared with nil.
    fn is_error(&self, target: &'f Expr) -> bool {
        let mut reads =
            self.body.locals.named_by(target).into_iter().flat_map(|it| it.mentions_as(Role::Read));
        reads.any(|read| {
            let test = self.body.ancestry_of(&read.span).expr(1).and_then(tree::sides);
            test.is_some_and(|(_, _, other)| self.body.text(&other.span) == "nil")
        })
    }

    fn without_blanks(&self, mut all: Vec<Assignment<'f>>) -> Vec<Assignment<'f>> {
        all.retain(|it| !tree::is_zero(self.body.file, it.value) && !self.body.calls(it.value, "", "make"));
        all
    }

    /// The `x` of `append(list, x)`.
    fn appended(&self, expr: &'f Expr) -> Option<&'f Expr> {
        match &expr.kind {
            ExprKind::Call { arguments, is_spread: false, .. } if self.body.calls(expr, "", "append") => {
                if let [_, element] = &arguments[..] {
                    Some(element)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The one argument of a call to a function in `table`.
    fn argument_of(&self, expr: &'f Expr, table: &[(&str, &str)]) -> Option<&'f Expr> {
        let call = tree::call(self.body.file, expr)?;
        let package = self.body.program.import_called(self.body.home, self.body.text(&call.operand?.span))?;
        let is_listed = table.iter().any(|(own, names)| **own == *package && lists(names, call.name));
        if is_listed { call.arguments.first() } else { None }
    }

    fn is_plain(&self, expr: &'f Expr, variables_left: usize) -> bool {
        let inner = |expr: &'f Expr| self.is_plain(expr, variables_left);
        let is_unwrapper = |name: &Span| lists(UNWRAPPERS, self.body.text(name));
        match &expr.kind {
            _ if self.is_source(expr) => true,
            ExprKind::Paren(operand)
            | ExprKind::Unary { operator: Operator::Star | Operator::Ampersand, operand } => inner(operand),
            ExprKind::Slice { operand, bounds } => bounds.is_empty() && inner(operand),
            ExprKind::Unary { .. } | ExprKind::Binary { .. } => false,
            ExprKind::Name
                if let Some(local) = self.body.locals.named_by(expr)
                    && local.statement.is_some() =>
            {
                let earlier =
                    |value: &'f Expr| variables_left > 0 && self.is_plain(value, variables_left - 1);
                match (local.ranges_over(), self.assignments(local)) {
                    (Some(whole), _) => earlier(whole),
                    (None, Some(all)) if !all.is_empty() => all.iter().all(|it| earlier(it.value)),
                    (None, _) => self.is_traced_unchanged(),
                }
            }
            _ if let Some(value) = self.cast_value(expr) => inner(value),
            _ if let Some(value) = self.appended(expr) => inner(value),
            _ if let Some(value) = self.argument_of(expr, &BOXES).or(self.argument_of(expr, &WRAPPERS)) => {
                inner(value)
            }
            ExprKind::Call { callee, .. }
                if let ExprKind::Selector { operand, name } = &callee.kind
                    && is_unwrapper(name)
                    && self.body.is_library_value(operand) =>
            {
                inner(operand)
            }
            ExprKind::Selector { operand, name }
                if is_unwrapper(name) && self.body.is_library_value(operand) =>
            {
                inner(operand)
            }
            ExprKind::Composite { elements, .. }
                if let [only] = &elements[..]
                    && only.key.as_ref().is_some_and(|key| is_unwrapper(&key.span)) =>
            {
                inner(&only.value)
            }
            _ => self.is_traced_unchanged(),
        }
    }

    /// Follows `last` back through variables to the one expression that converts.
    fn form(&self, mut last: Assignment<'f>) -> Option<Form> {
        let (body, is_sent) = (self.body, self.conversion.direction == Direction::ToProto);
        let (mut around, mut is_addressed): (Vec<(&Stmt, Span)>, bool) = (Vec::new(), false);
        for _ in 0..MOST_VARIABLES {
            around.extend(self.own_statements_around(&last.place).map(|outer| (outer, last.place.clone())));
            last.value = self.appended(last.value).unwrap_or(last.value);
            if let Some(value) = self.boxed(last.value) {
                (last.value, is_addressed) = (value, true);
            }
            let local: Option<&Local<'f>> = body.locals.named_by(last.value);
            let Some(local) = local.filter(|local| local.ranges_over().is_none()) else { break };
            [last] = self.assignments(local)?.try_into().ok()?;
        }
        around.sort_by_key(|(outer, _)| outer.span.start);
        around.dedup_by_key(|(outer, _)| outer.span.start);

        let (mut each, mut guards): (Option<&Stmt>, Vec<&Expr>) = (None, Vec::new());
        for (outer, place) in around {
            match &outer.kind {
                StmtKind::If { arms, .. } if arms.first()?.body.span.contains(&place.start) => {
                    guards.push(&arms.first()?.condition);
                }
                // A test around the loop is of the whole list, and the new loop has its own.
                StmtKind::Range(range) if each.is_none() && self.is_plain(&range.subject, 1) => {
                    (each, guards) = (Some(outer), Vec::new());
                }
                _ => return None,
            }
        }
        let (program, own) = (body.program, &self.option().go.ty);
        let level: Level = match each {
            Some(_) if types::spells_array(self.option().go.written_type()) => return None,
            Some(_) => Level::of(program, &types::element_of(program, own)?, Container::None)?,
            None => self.wire.level(program, &self.option().go)?,
        };
        let mut form = Form::new(level, self.template(last.value, each)?, &body.home.package);
        form.guard = match guards[..] {
            [] => None,
            [only] => Some(self.template(only, each)?),
            _ => return None,
        };
        // A field that is a pointer gets its value boxed where the form is written.
        if is_sent && self.wire.go.is_pointer && !std::mem::take(&mut is_addressed) {
            return None;
        }
        (form.is_addressed, form.is_fallible) = (is_addressed, last.is_fallible);
        form.is_cast = self.is_cast(last.value);
        form.takes_nil = form.value.spelling() == "$"
            || matches!(body.called(last.value), Some(Called::Function(function)) if takes_nil(function))
                && !form.value.spelling().contains(['*', '&']);
        Some(form)
    }

    /// The branches and loops around `place` that do not hold all the copies.
    fn own_statements_around(&self, place: &Span) -> impl Iterator<Item = &'f Stmt> {
        let copies = &self.conversion.copies;
        let holds_others = |outer: &Stmt| {
            copies.iter().any(|copy| copy.option != self.index)
                && copies.iter().all(|copy| outer.span.contains(&copy.statement.start))
        };
        let statements: Vec<&'f Stmt> = self.body.ancestry_of(place).statements().collect();
        statements.into_iter().filter(move |outer| {
            let is_branch = matches!(
                outer.kind,
                StmtKind::If { .. } | StmtKind::Range(_) | StmtKind::For(_) | StmtKind::Switch(_)
            );
            is_branch && !holds_others(outer)
        })
    }

    /// The `x` of `&x`, where that is a variable, and of `proto.Int64(x)` or `x.Enum()`.
    fn boxed(&self, expr: &'f Expr) -> Option<&'f Expr> {
        let enumerated = || match tree::call(self.body.file, expr)? {
            call if call.name == "Enum" && self.wire.go.is_pointer => call.operand,
            _ => None,
        };
        let variable = tree::addressed(expr).filter(|name| self.body.locals.named_by(name).is_some());
        variable.or_else(|| self.argument_of(expr, &BOXES)).or_else(enumerated)
    }

    /// The `x` of `T(x)`. A type of a package that is not read looks like a function, but two are known.
    fn cast_value(&self, expr: &'f Expr) -> Option<&'f Expr> {
        let ExprKind::Call { arguments, .. } = &expr.kind else { return None };
        let mut known = self.wire.go_names.iter().chain(self.option().go.ty.core_name());
        match self.body.called(expr)? {
            Called::Conversion => arguments.first(),
            Called::External(package, name) if known.any(|ty| ty.is(&package, name)) => arguments.first(),
            _ => None,
        }
    }

    fn is_cast(&self, expr: &'f Expr) -> bool {
        match &expr.kind {
            ExprKind::Name => true,
            ExprKind::Unary { operator: Operator::Star, operand } => self.is_cast(operand),
            _ if let Some(value) = self.cast_value(expr) => self.is_cast(value),
            _ => self.is_source(expr),
        }
    }

    /// In the loop `each`, the gap is for its element.
    fn template(&self, expr: &'f Expr, each: Option<&Stmt>) -> Option<Template> {
        let mut pieces: Vec<Piece> = Vec::new();
        self.add_pieces(expr, each, MOST_VARIABLES, &mut pieces)?;
        pieces.iter().any(|piece| matches!(piece, Piece::Value)).then_some(Template(pieces))
    }

    fn add_pieces(
        &self,
        expr: &'f Expr,
        each: Option<&Stmt>,
        variables_left: usize,
        pieces: &mut Vec<Piece>,
    ) -> Option<()> {
        let (body, text) = (self.body, self.body.text(&expr.span));
        let loop_position = |name: &Expr| {
            let local: &Local<'f> = body.locals.named_by(name)?;
            tree::targets(each?).iter().position(|target| target.span == local.name)
        };
        let piece: Piece = match &expr.kind {
            ExprKind::Name if loop_position(expr) == Some(1) => Piece::Value,
            ExprKind::Index { operand, indices }
                if self.is_source(operand) && indices.iter().all(|index| loop_position(index) == Some(0)) =>
            {
                Piece::Value
            }
            _ if self.is_source(expr) => {
                // The gap is for what the getter gives.
                let is_pointer = self.conversion.direction == Direction::ToGo
                    && self.wire.go.is_pointer
                    && matches!(expr.kind, ExprKind::Selector { .. });
                (each.is_none() && !is_pointer).then_some(Piece::Value)?
            }
            ExprKind::Name => match body.locals.named_by(expr) {
                Some(local) if local.statement.is_none() => self.parameter(local)?,
                Some(local) => {
                    let value: &Expr = local.constant_value()?;
                    let is_operand = !matches!(value.kind, ExprKind::Binary { .. } | ExprKind::Unary { .. });
                    return self.add_pieces(
                        is_operand.then_some(value)?,
                        each,
                        variables_left.checked_sub(1)?,
                        pieces,
                    );
                }
                None if lists(PREDECLARED, text) => Piece::Text(text.to_owned()),
                None => Piece::Name(TypeName::new(&*body.home.package, text)),
            },
            ExprKind::Selector { operand, name }
                if matches!(operand.kind, ExprKind::Name)
                    && body.locals.named_by(operand).is_none()
                    && let Some(package) =
                        body.program.import_called(body.home, body.text(&operand.span)) =>
            {
                Piece::Name(TypeName::new(package, body.text(name)))
            }
            _ if text.contains('\n') || !self.suits_any_field(expr) => return None,
            _ => {
                let mut done: usize = expr.span.start;
                for operand in operands(expr) {
                    pieces.push(Piece::Text(body.text(&(done..operand.span.start)).to_owned()));
                    self.add_pieces(operand, each, variables_left, pieces)?;
                    done = operand.span.end;
                }
                Piece::Text(body.text(&(done..expr.span.end)).to_owned())
            }
        };
        pieces.push(piece);
        Some(())
    }

    /// One that is not the value being converted, whose other members belong to other copies.
    fn parameter(&self, local: &Local<'f>) -> Option<Piece> {
        let ty: &TypeName = self.body.typing.type_at(&local.name).name()?;
        let source: &str = source::name_of(self.body, self.comparison, self.conversion)?;
        let is_converted: bool = source::root_of(source) == self.body.text(&local.name);
        (!is_converted && *ty != self.comparison.go).then(|| Piece::Parameter(ty.clone()))
    }

    /// Not if it can panic on what another field holds, or has an argument that may be meant for this one.
    fn suits_any_field(&self, expr: &'f Expr) -> bool {
        let body: &Body<'f> = self.body;
        let is_constant = |argument: &Expr| {
            let mut names = tree::names_in(Node::Expr(argument)).into_iter();
            names.all(|name| body.locals.named_by(name).is_none()) && !self.is_empty_list(argument)
        };
        match &expr.kind {
            ExprKind::Closure(_) | ExprKind::Assert { .. } => false,
            ExprKind::Slice { bounds, .. } => bounds.is_empty(),
            ExprKind::Index { operand, .. } => matches!(body.underlying(operand), GoType::Map(..)),
            ExprKind::Call { callee, arguments, .. } => match body.called(expr) {
                Some(Called::Conversion) => !self.may_be_array(body.typing.type_of(callee), callee),
                Some(Called::External(package, _)) if FORMAT_PACKAGES.contains(&&*package) => true,
                // A type that was not read may be an array.
                _ if self.cast_value(expr).is_some() => !self.wire.is_bytes(),
                // Go's name for a function that panics where another gives an error.
                _ if tree::call(body.file, expr).is_some_and(|call| call.name.starts_with("Must")) => false,
                Some(Called::Function(function))
                    if function.file.syntax.text(&function.function.span).contains("panic(") =>
                {
                    false
                }
                _ => !arguments.iter().any(is_constant),
            },
            _ => true,
        }
    }

    /// `[]T(nil)` or `[]T{}`, as in a clone.
    fn is_empty_list(&self, expr: &Expr) -> bool {
        let text: &str = self.body.text(&expr.span);
        text.starts_with("[]") && (text.ends_with("(nil)") || text.ends_with("{}"))
    }

    fn may_be_array(&self, ty: &GoType, written: &Expr) -> bool {
        types::is_named_array(self.body.program, ty.pointee())
            || types::spells_array(self.body.text(&written.span))
    }
}

/// The expressions within `expr`. The key of a struct's literal is none.
fn operands(expr: &Expr) -> Vec<&Expr> {
    let mut operands: Vec<&Expr> = Vec::new();
    if let ExprKind::Composite { ty, elements } = &expr.kind {
        operands.extend(ty.as_deref().into_iter().chain(elements.iter().map(|element| &element.value)));
    } else {
        Node::Expr(expr).children(&mut |child| {
            if let Node::Expr(operand) = child {
                operands.push(operand);
            }
        });
    }
    operands
}

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}
