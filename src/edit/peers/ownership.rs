//! Who else can see a message. A peer is a copy of the old field's value, so it is right only while nothing
//! changes that value; and a change matters only while some code can still look at the message.

use std::collections::HashSet;

use super::uses::Use;
use crate::base::source::{Location, Span};
use crate::edit::go::{Ancestry, Body, Called, Callers, Local, Period, Place, Role, Sharing, Step, tree};
use crate::golang::go_name;
use crate::golang::syntax::{Expr, ExprKind, StmtKind};
use crate::golang::typed::{GoType, Member};
use crate::schema::{Field, ProtoFile, Schema};

/// The packages whose `Marshal` and `Unmarshal` keep no reference to the message.
const CODECS: [&str; 5] = [
    "encoding/json",
    "github.com/gogo/protobuf/proto",
    "github.com/golang/protobuf/proto",
    "google.golang.org/protobuf/encoding/protojson",
    "google.golang.org/protobuf/proto",
];

pub struct Ownership<'f> {
    pub callers: Callers<'f>,
    pub schema: &'f Schema,
    /// The Go names of the RPCs.
    rpcs: HashSet<String>,
}

impl<'f> Ownership<'f> {
    pub fn new(schema: &'f Schema, callers: Callers<'f>) -> Self {
        let methods = schema.files().flat_map(ProtoFile::methods);
        Self { callers, schema, rpcs: methods.map(|method| go_name(method.name.last())).collect() }
    }

    /// A place that may change `value` after `write` has put it in a message, and before that is sent.
    pub fn change_after(&self, body: &Body<'f>, write: &Use<'f>, value: &'f Expr) -> Option<Location> {
        let start: usize = write.anchor.as_ref().map_or(0, |anchor| anchor.statement.span.start);
        let period = Period { start, end: self.last_sight(body, write).map(|end| end + 1) };
        Sharing::new(&self.callers, &|body, call| self.sends(body, call)).change_behind(body, value, &period)
    }

    /// A place that may change the message's `field` through what one of `reads` gives, while the message
    /// can still be seen. The reads share one decoded copy.
    pub fn change_through(&self, body: &Body<'f>, field: &'f Field, reads: &[&Use<'f>]) -> Option<Location> {
        let place: Option<Place<'f>> = reads.first()?.field_place(body, field);
        if place.is_some_and(|place| self.is_spent(body, place, reads)) {
            return None;
        }
        let sends = |body: &Body<'f>, call: &'f Expr| self.sends(body, call);
        reads.iter().find_map(|read| Sharing::new(&self.callers, &sends).change_through(body, &read.place))
    }

    /// The call of an RPC, of a stream's `Send`, or of a codec's `Marshal`.
    pub fn sends(&self, body: &Body<'f>, call: &'f Expr) -> bool {
        ["Send", "SendAndClose"].iter().any(|name| self.is_rpc(body, call, name))
            || CODECS.iter().any(|codec| body.calls(call, codec, "Marshal"))
    }

    /// The call of an RPC, or of the method `on_stream` of one's stream.
    fn is_rpc(&self, body: &Body<'f>, call: &'f Expr, on_stream: &str) -> bool {
        let (ExprKind::Call { callee, .. }, Some(tree::Call { name, .. })) =
            (&call.kind, tree::call(body.file, call))
        else {
            return false;
        };
        let is_stream = |receiver: &Expr| {
            body.underlying(receiver).name().or(body.typing.type_of(receiver).name()).is_some_and(|ty| {
                *ty.package == *"google.golang.org/grpc"
                    || ty.name.rsplit_once('_').is_some_and(|(_, end)| {
                        end.strip_suffix("Server")
                            .or(end.strip_suffix("Client"))
                            .is_some_and(|rpc| self.rpcs.contains(rpc))
                    })
            })
        };
        let is_of_interface =
            body.typing.selection(callee).is_some_and(|it| matches!(it.member, Member::InterfaceMethod));
        (is_of_interface && self.rpcs.contains(name))
            || (name == on_stream && body.receiver_of(call).is_some_and(is_stream))
    }

    /// Whether the function serves an RPC, so that its request is its own and its response is sent at once.
    fn is_handler(&self, body: &Body<'f>) -> bool {
        let takes_context = |ty: &GoType| ty.name().is_some_and(|name| name.is("context", "Context"));
        body.function.is_some_and(|function| {
            function.receiver.is_some()
                && self.rpcs.contains(body.text(&function.name))
                && function
                    .signature
                    .parameters
                    .first()
                    .is_some_and(|first| takes_context(body.typing.type_of(&first.ty)))
        })
    }

    /// Where the message of `write` is seen for the last time. `None` if it may outlive the function.
    fn last_sight(&self, body: &Body<'f>, write: &Use<'f>) -> Option<usize> {
        let local: &Local<'f> = match write.receiver {
            Some(receiver) => {
                body.local_of(&body.place_of(receiver)?).filter(|local| body.is_made_here(local))?
            }
            None => {
                let whole: Ancestry<'f> = outermost_literal(body, write.place.parent());
                if self.is_sent(body, &whole) {
                    return Some(whole.above(1)?.span().end);
                }
                body.locals.named_by(whole.stmt(1).and_then(tree::definition)?.0)?
            }
        };
        let mut end: usize = write.span().end;
        for mention in &local.mentions {
            let at: Ancestry<'f> = outermost_literal(body, body.ancestry_of(&mention.span));
            let is_sent = self.is_sent(body, &at);
            if !(is_sent || stays_inside(body, &at)) || at.closure() != write.place.closure() {
                return None;
            }
            let seen: Option<&Span> = if is_sent {
                at.above(1).map(|call| call.span())
            } else {
                mention.statement.map(|it| &it.span)
            };
            end = end.max(at.loop_without(local.name.start).or(seen)?.end);
        }
        Some(end)
    }

    fn is_sent(&self, body: &Body<'f>, at: &Ancestry<'f>) -> bool {
        let is_returned = at.stmt(1).is_some_and(|statement| matches!(statement.kind, StmtKind::Return(_)));
        let is_put_off = at
            .stmt(2)
            .is_some_and(|statement| matches!(statement.kind, StmtKind::Go(_) | StmtKind::Defer(_)));
        (is_returned && at.closure().is_none() && self.is_handler(body))
            || (!is_put_off && at.expr(1).is_some_and(|call| self.sends(body, call)))
    }

    /// Whether the function alone has the message, and looks at `place` only through `reads` from then on.
    fn is_spent(&self, body: &Body<'f>, place: Place<'f>, reads: &[&Use<'f>]) -> bool {
        let (Some(local), Some(first)) = (body.local_of(&place), reads.first()) else { return false };
        let (start, closure) = (first.span().start, first.place.closure());
        let is_harmless = |span: &Span| {
            let at: Ancestry<'f> = body.ancestry_of(span);
            reads.iter().any(|read| read.span().contains(&span.start))
                || (span.start < start && at.closure() == closure)
                || body.place_around(&at).is_some_and(|other| !other.overlaps(&place))
                || at.expr(1).and_then(tree::sides).is_some()
        };
        // A loop over the message's own list comes to each element once.
        let repeats =
            first.place.loop_without(local.name.start).is_some() && !place.steps.contains(&Step::Element);
        if repeats
            || local.mentions_as(Role::Assigned).next().is_some()
            || !local.mentions.iter().all(|it| is_harmless(&it.span))
        {
            return false;
        }
        let given: Option<&Expr> = local.statement.and_then(|statement| match &statement.kind {
            StmtKind::Define { values, .. } => local.value.or(values.first()),
            _ => local.value.or(local.ranges_over()),
        });
        match (given, given.and_then(|given| body.place_of(given))) {
            (_, Some(mut outer)) => {
                outer.steps.extend(local.ranges_over().map(|_| Step::Element).into_iter().chain(place.steps));
                self.is_spent(body, outer, reads)
            }
            _ if local.statement.is_none() => {
                self.is_handler(body) && closure.is_none() && !body.is_result(local)
            }
            (Some(call), _) if self.is_rpc(body, call, "Recv") => true,
            _ => {
                let is_decoded = |span: &Span| {
                    let at: Ancestry<'f> = outermost_literal(body, body.ancestry_of(span));
                    at.expr(1)
                        .is_some_and(|call| CODECS.iter().any(|codec| body.calls(call, codec, "Unmarshal")))
                };
                let is_part = |span: &Span| body.ancestry_of(span).parts_taken() > 0;
                body.is_made_here(local)
                    && local.mentions.iter().any(|mention| is_decoded(&mention.span))
                    && local
                        .mentions
                        .iter()
                        .all(|mention| is_decoded(&mention.span) || is_part(&mention.span))
            }
        }
    }
}

/// Whether `write` is to a message that this function made, and that no other code can have filled.
pub fn is_on_new_message<'f>(body: &Body<'f>, write: &Use<'f>) -> bool {
    let Some(receiver) = write.receiver else { return true };
    body.locals.named_by(receiver).is_some_and(|local| {
        let end: usize = write.place.loop_without(local.name.start).unwrap_or(write.span()).end;
        let is_kept_here = |span: &Span| {
            let at: Ancestry<'f> = body.ancestry_of(span);
            let is_member = at.expr(1).is_some_and(|selector| {
                matches!(body.typing.selection(selector).map(|it| &it.member), Some(Member::Message(_)))
            });
            is_member || at.stmt(1).is_some_and(|statement| matches!(statement.kind, StmtKind::Return(_)))
        };
        body.is_made_here(local)
            && local.mentions.iter().all(|mention| mention.span.start > end || is_kept_here(&mention.span))
    })
}

/// The literals, `&`s and builders around `at`, which all hold its value.
fn outermost_literal<'f>(body: &Body<'f>, mut at: Ancestry<'f>) -> Ancestry<'f> {
    while let Some(parent) = at.expr(1) {
        let is_built = at.is_callee(1)
            && at.expr(2).is_some_and(|call| matches!(body.called(call), Some(Called::Conversion)));
        if is_built {
            at = at.parent();
        } else if !matches!(parent.kind, ExprKind::Composite { .. } | ExprKind::Paren(_))
            && tree::addressed(parent).is_none()
        {
            break;
        }
        at = at.parent();
    }
    at
}

/// Whether the mention of a message at `at` only fills it, or takes a plain value from it.
fn stays_inside<'f>(body: &Body<'f>, at: &Ancestry<'f>) -> bool {
    let parts: usize = at.parts_taken();
    let is_accessor =
        at.expr(parts + 1).is_some_and(|call| matches!(body.called(call), Some(Called::Accessor(_))));
    let is_own_append =
        at.expr(parts + 1).is_some_and(|call| body.calls(call, "", "append") || body.calls(call, "", "len"));
    parts > 0
        && (at.is_assigned_within()
            || is_accessor
            || is_own_append
            || at.expr(parts).is_some_and(|part| body.is_plain(part)))
}
