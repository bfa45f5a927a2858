//! Makes code that reads an old field prefer its peer.

use super::encoding::Coder;
use super::migration::{Container, Encoding};
use super::uses::{Action, Function, Use, Uses};
use crate::edit::go::layout::block;
use crate::edit::go::{Anchor, Body, Draft, Edit, Local, Role, Timing, tree};
use crate::golang::syntax::{Expr, ExprKind, Node, Operator, Stmt, StmtKind};
use crate::kubernetes::Replacement;

/// Splits `reads` into runs that one variable, set in front of the first, can serve.
pub fn runs<'a, 'f>(body: &Body<'f>, uses: &Uses<'f>, mut reads: Vec<&'a Use<'f>>) -> Vec<Vec<&'a Use<'f>>> {
    let mut runs: Vec<Vec<&Use<'f>>> = Vec::new();
    while let Some(&first) = reads.first() {
        let message = |read: &Use<'_>| read.receiver.map(|receiver| tree::canonical(body.file, receiver));
        let declarations = |read: &Use<'_>| {
            variables(body, read).iter().map(|local| local.name.start).collect::<Vec<usize>>()
        };
        let end: usize = reach(body, uses, first);
        let shares = |read: &&Use<'f>| {
            read.name == first.name
                || (read.name.start < end
                    && message(read) == message(first)
                    && declarations(read) == declarations(first))
        };
        let (run, rest) = reads.into_iter().partition(shares);
        runs.push(run);
        reads = rest;
    }
    runs
}

fn variables<'b, 'f>(body: &'b Body<'f>, read: &Use<'_>) -> Vec<&'b Local<'f>> {
    read.receiver.map_or(Vec::new(), |receiver| body.locals.within(Node::Expr(receiver)))
}

/// The first place from `start` on where the message or the field may change.
fn next_change(body: &Body<'_>, uses: &Uses<'_>, read: &Use<'_>, start: usize) -> Option<usize> {
    let writes = uses.old.iter().filter(|other| !other.is_read()).map(|write| write.name.start);
    let variables: Vec<&Local<'_>> = variables(body, read);
    let changes = variables.iter().flat_map(|local| &local.mentions).filter(|mention| {
        let is_argument = body.file.source.after(mention.span.end).starts_with([',', ')']);
        mention.role == Role::Assigned || is_argument
    });
    writes.chain(changes.map(|mention| mention.span.start)).filter(|&offset| offset >= start).min()
}

/// How far a value that is taken in front of `read` stays right.
fn reach(body: &Body<'_>, uses: &Uses<'_>, read: &Use<'_>) -> usize {
    let Some(anchor) = &read.anchor else { return 0 };
    let Some(change) = next_change(body, uses, read, read.name.end) else { return anchor.scope.end };
    // In a loop, what comes before a change also comes after it.
    let holder: Option<&Stmt> = anchor.rest().iter().find(|statement| statement.span.contains(&change));
    let is_loop = |statement: &Stmt| matches!(statement.kind, StmtKind::For(_) | StmtKind::Range(_));
    let repeats = body
        .ancestry_of(&(change..change + 1))
        .statements()
        .any(|around| is_loop(around) && around.span.start >= anchor.statement.span.start);
    holder.filter(|_| repeats).map_or(change.min(anchor.scope.end), |holder| holder.span.start)
}

pub fn edit<'f>(
    function: &Function<'f>,
    uses: &Uses<'f>,
    encoding: &Encoding,
    run: &[&Use<'f>],
) -> Option<Edit> {
    let (first, body) = (*run.first()?, &function.body);
    let receiver: &Expr = first.receiver?;
    let mut draft = Draft::new(body, first.anchor.clone());
    let start: usize = first.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.start);
    let is_guarded = first.anchor.as_ref().is_some_and(|anchor| anchor.timing == Timing::Perhaps);
    let has_header =
        |anchor: &Anchor<'_>| matches!(anchor.statement.kind, StmtKind::If { .. } | StmtKind::Switch(_));
    let is_after_header = first.anchor.as_ref().is_some_and(has_header);
    if !tree::is_pure(body.file, receiver) {
        draft.doubt("a call in it would run twice");
    } else if is_guarded && !is_nil_safe(body, receiver) {
        draft.doubt("its statement does not always evaluate it");
    } else if is_after_header
        && next_change(body, uses, first, start).is_some_and(|change| change < first.span().start)
    {
        draft.doubt("its statement may change the message first");
    } else if uses.migration.is_choice() && run.iter().any(|read| read.span().end == read.name.end) {
        draft.doubt("the peer needs a case of its own");
    }
    let message: String = draft.hoisted(receiver);
    let old: String = uses.migration.old_name();
    let mut reader = Reader {
        coder: Coder { draft, function, encoding, field: uses.migration.peer?.name() },
        peer: format!("{message}.Get{}()", uses.migration.peer_name()),
        old: format!("{message}.Get{old}()"),
        names: [
            old.clone(),
            format!("{}_{old}", tree::root(receiver).map_or("", |root| body.text(&root.span))),
        ],
    };
    let plain: Option<Vec<&Expr>> = run.iter().map(|read| plain_selector(body, encoding, read)).collect();
    match plain {
        Some(selectors) => reader.plain(run, &selectors),
        None => reader.whole(run),
    }
    Some(reader.coder.draft.finish())
}

/// A name, or getters on one.
fn is_nil_safe<'f>(body: &Body<'f>, mut message: &'f Expr) -> bool {
    while let Some(operand) = tree::call(body.file, message).and_then(|call| call.operand) {
        message = operand;
    }
    matches!(message.kind, ExprKind::Name)
}

/// `read.Time` or `read.Duration`, if that is all that is wanted of it.
fn plain_selector<'f>(body: &Body<'_>, encoding: &Encoding, read: &Use<'f>) -> Option<&'f Expr> {
    let selector: &Expr = read.place.expr(1)?;
    let ExprKind::Selector { name, .. } = &selector.kind else { return None };
    (encoding.plain_member()? == body.text(name)).then_some(selector)
}

struct Reader<'b, 'f> {
    coder: Coder<'b, 'f>,
    /// The calls of the two getters.
    old: String,
    peer: String,
    /// For a variable that holds the value, the better first.
    names: [String; 2],
}

impl<'f> Reader<'_, 'f> {
    /// The variable that the statement of `run` defines as `value`, if it can serve the whole run.
    fn defined_as(&self, run: &[&Use<'f>], value: &Expr) -> Option<&'f str> {
        let body: &Body<'f> = self.coder.draft.body;
        let (name, _) = tree::definition(run.first()?.anchor.as_ref()?.statement)
            .filter(|(_, whole)| whole.span == value.span)?;
        let local: &Local<'_> = body.locals.named_by(name)?;
        let text: &str = body.text(&name.span);
        let is_seen = |read: &&Use<'_>| {
            body.locals.visible(text, read.name.start).is_some_and(|seen| seen.name == local.name)
        };
        let hides_message =
            self.old.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next() == Some(text);
        let serves_others = local.constant_value().is_some() && run[1..].iter().all(is_seen);
        (!hides_message && (run.len() == 1 || serves_others)).then_some(text)
    }

    fn new_variable(&mut self) -> String {
        self.coder.draft.variable(&[&self.names[0], &self.names[1]])
    }

    /// Every read wants the `time.Time` or the `time.Duration` alone.
    fn plain(&mut self, run: &[&Use<'f>], selectors: &[&Expr]) {
        let member: &str = self.coder.encoding.plain_member().unwrap_or_default();
        let defined: Option<&str> = selectors.first().and_then(|first| self.defined_as(run, first));
        let name: String = defined.map_or_else(|| self.new_variable(), str::to_owned);
        let value: String = self.coder.draft.temporary(&[&member[..1], "value"]);
        let branch = |getter: &str, plain: &str| {
            block(&format!("if {value} := {getter}; {value} != nil"), &format!("{name} = {value}.{plain}"))
        };
        let choice =
            format!("{} else {}", branch(&self.peer, &format!("As{member}()")), branch(&self.old, member));
        let code = format!("var {name} {}\n{choice}", self.coder.draft.qualified("time", member));
        if defined.is_some() {
            self.coder.draft.rewrite(code);
        } else {
            self.coder.draft.prepare(code);
        }
        for selector in &selectors[usize::from(defined.is_some())..] {
            self.replace(selector, &name);
        }
    }

    fn whole(&mut self, run: &[&Use<'f>]) {
        let is_value = |read: &&&Use<'f>| matches!(read.action, Action::Read);
        let defined: Option<&str> =
            run.first().filter(is_value).and_then(|first| self.defined_as(run, first.place.expr(0)?));
        let name: String = defined.map_or_else(|| self.new_variable(), str::to_owned);
        let preference: String = self.preference(&name);
        if defined.is_some() {
            self.coder.draft.follow(preference);
        } else {
            self.coder.draft.prepare(format!("{name} := {}\n{preference}", self.old));
        }
        for read in &run[usize::from(defined.is_some())..] {
            let Some(expr) = read.place.expr(0) else { continue };
            match (read.action, read.place.expr(1)) {
                (Action::Read, _) => self.replace(expr, &name),
                (_, Some(not @ Expr { kind: ExprKind::Unary { operator: Operator::Not, .. }, .. })) => {
                    self.replace(not, &format!("{name} == nil"))
                }
                _ => self.replace(expr, &format!("{name} != nil")),
            }
        }
    }

    fn replace(&mut self, expr: &Expr, text: &str) {
        let draft = &mut self.coder.draft;
        draft.explain(format!("// Use {text} for {}.", draft.body.text(&expr.span)));
        draft.edit(expr.span.clone(), text);
    }

    /// Overwrites `name` with the peer's value, if that is set.
    fn preference(&mut self, name: &str) -> String {
        let Encoding { form, container, .. } = *self.coder.encoding;
        let word = match form {
            Replacement::Timestamp => "t",
            Replacement::Duration => "d",
            Replacement::String => "text",
            Replacement::Bytes => "data",
        };
        let one: String =
            self.coder.draft.temporary(&[word, if form == Replacement::Bytes { "raw" } else { "value" }]);
        if container == Container::None {
            let test: String = match form {
                Replacement::Timestamp | Replacement::Duration => format!("{one} != nil"),
                Replacement::String => format!("{one} != \"\""),
                Replacement::Bytes => format!("len({one}) > 0"),
            };
            return block(&format!("if {one} := {}; {test}", self.peer), &self.coder.decoded(&one, name));
        }
        let all: String = self.coder.draft.temporary(&["encoded"]);
        let key: String = self.coder.draft.temporary(if container == Container::List {
            &["i", "index"]
        } else {
            &["key", "k"]
        });
        let each: String = block(
            &format!("for {key}, {one} := range {all}"),
            &self.coder.decoded(&one, &format!("{name}[{key}]")),
        );
        let body = format!("{name} = make({}, len({all}))\n{each}", self.coder.old_type());
        block(&format!("if {all} := {}; len({all}) > 0", self.peer), &body)
    }
}
