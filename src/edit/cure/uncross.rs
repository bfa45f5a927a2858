//! Makes a crossed copy read its own counterpart, where that is the one evident cure.

use super::carry::{Site, in_expression};
use super::ways::Ways;
use super::wire::Wire;
use super::{Cure, index_of};
use crate::base::names::folded;
use crate::base::source::Span;
use crate::drift::{ComparedField, Comparison, Conversion, Crossing, Direction};
use crate::edit::go::{Body, Draft, Edit, FieldAccess, Local, Model, layout};
use crate::golang::go_name;
use crate::golang::ir::{OpId, OpKind, VariableId};
use crate::golang::syntax::{Node, StmtKind};
use crate::golang::typed::Program;
use crate::schema::Field;

pub fn uncross(
    comparison: &Comparison<'_>,
    program: &Program<'_>,
    conversion: &Conversion,
    (go_field, field): (&ComparedField<'_>, &Field),
    crossing: &Crossing,
) -> Cure {
    let model = Model::new(program);
    let (ways, index) = (Ways::new(comparison, &model), index_of(comparison, go_field));
    let body: Option<Body<'_>> = Body::around(&model, &crossing.statement);
    let edit: Option<Edit> = body.as_ref().and_then(|body| {
        let (ways, read) = (&ways, wrong_read(body, crossing));
        let crossed = Crossed { ways, body, comparison, conversion, index, go_field, crossing, read };
        crossed.renamed().or_else(|| crossed.rewritten(field))
    });
    let Some((mut edit, body)) = edit.zip(body.as_ref()) else {
        let own: String = if conversion.direction == Direction::ToGo {
            go_name(field.name())
        } else {
            go_field.go.name.to_string()
        };
        let lines = format!(" a copy from `{own}` in the place of `{}`", crossing.member);
        return Cure { lines, fixes: Err("it has no one evident cure".to_owned()) };
    };
    if let (Direction::ToGo, Some(old)) = (conversion.direction, go_field.superseded.first()) {
        let (peer, old) = (format!("{}()", go_name(field.name())), format!("{}()", go_name(old.name())));
        if !(edit.lines.concat().contains(&peer) && edit.lines.concat().contains(&old)) {
            edit.lines.push(format!("// Prefer Get{peer}, and fall back to Get{old}."));
        }
    }
    Cure::new(comparison, body, field.name(), edit, Vec::new())
}

struct Crossed<'b, 'f> {
    ways: &'b Ways<'f>,
    body: &'b Body<'f>,
    comparison: &'b Comparison<'b>,
    conversion: &'b Conversion,
    index: usize,
    go_field: &'b ComparedField<'b>,
    crossing: &'b Crossing,
    /// The name of the wrong member.
    read: Option<Span>,
}

impl<'f> Crossed<'_, 'f> {
    /// Each wrong member, folded, with the right one of the same type.
    fn renames(&self) -> Vec<(String, String)> {
        let other: Option<&ComparedField<'_>> =
            self.crossing.from.and_then(|other| self.comparison.go_fields.get(other));
        if self.conversion.direction == Direction::ToProto {
            let alike = other.filter(|other| other.go.written_type() == self.go_field.go.written_type());
            return alike
                .map(|other| (folded(&other.go.name), self.go_field.go.name.to_string()))
                .into_iter()
                .collect();
        }
        let is_read = |field: &&Field| folded(field.name()) == folded(without_getter(&self.crossing.member));
        let theirs =
            other.into_iter().flat_map(fields_of).chain(self.comparison.message.fields.iter().find(is_read));
        let kind = |field: &Field| (field.shaped(field.ty.name.as_str()), field.label, field.oneof);
        let counterpart = |wrong: &Field| {
            let right =
                fields_of(self.go_field).find(|right| kind(right) == kind(wrong) && right.oneof.is_none())?;
            Some((folded(wrong.name()), Wire::of(self.comparison, self.body.program, right)?.go.name))
        };
        theirs.filter_map(counterpart).collect()
    }

    /// The code that serves this copy alone, and has the wrong read in it.
    fn own_code(&self) -> Option<Vec<Span>> {
        let (statement, read) = (&self.crossing.statement.span, self.read.as_ref()?);
        if statement.contains(&read.start) {
            let is_here = self.conversion.site.location.path() == self.crossing.statement.path();
            let copies = self
                .conversion
                .copies
                .iter()
                .filter(|copy| is_here && copy.go_field == self.index && copy.statement != *statement);
            let all = std::iter::once(statement).chain(copies.map(|copy| &copy.statement));
            return all.map(|span| self.with_test(span)).collect();
        }
        // By way of a variable that nothing else reads.
        let source: &Span = &self.body.ancestry_of(read).anchor(self.body)?.statement.span;
        let code = self.body.code;
        let is_set_there = |local: &&Local<'_>| {
            let mut stores = local.variable.into_iter().flat_map(|variable| code.stores(variable));
            local.scope.end > source.end && stores.any(|(op, ..)| source.contains(&code.span(op).start))
        };
        let [only] = self.body.locals.all().filter(is_set_there).collect::<Vec<&Local<'_>>>()[..] else {
            return None;
        };
        let is_private = |span: &Span| statement.contains(&span.start) || source.contains(&span.start);
        if reads_of(self.body, only.variable?).all(is_private) {
            Some(vec![self.with_test(source)?])
        } else {
            None
        }
    }

    /// `code`, or the `if` around it that tests the wrong member too. `None` if that has other code in it.
    fn with_test(&self, code: &Span) -> Option<Span> {
        let wrong: String = folded(without_getter(&self.crossing.member));
        for node in self.body.ancestry_of(code).0 {
            let Node::Stmt(outer) = node else { continue };
            let StmtKind::If { arms, .. } = &outer.kind else { continue };
            let Some(arm) = arms.iter().find(|arm| arm.body.span.contains(&code.start)) else { continue };
            let header: Span = arm.span.start..arm.body.span.start;
            if self
                .selectors(&header)
                .iter()
                .any(|name| folded(without_getter(self.body.text(name))) == wrong)
            {
                return matches!(&arm.body.statements[..], [only] if only.span == *code)
                    .then(|| arm.span.clone());
            }
        }
        Some(code.clone())
    }

    /// The members that `code` selects from what the wrong one is selected from.
    fn selectors(&self, code: &Span) -> Vec<&'f Span> {
        let lowered = self.body.code;
        let wrong: Option<FieldAccess<'f>> =
            lowered.field_accesses().find(|it| Some(&it.selector.name) == self.read.as_ref());
        let Some(source) = wrong.map(|mention| mention.owner()) else { return Vec::new() };
        let is_wanted = |it: &FieldAccess<'f>| {
            code.contains(&it.selector.name.start) && lowered.is_same_place(&it.owner(), &source)
        };
        let mut names: Vec<&Span> =
            lowered.field_accesses().filter(is_wanted).map(|it| &it.selector.name).collect();
        names.sort_by_key(|name| name.start);
        names.dedup();
        names
    }

    /// `code` with `changes`, and with the comma of an element.
    fn shown(&self, code: &Span, changes: &[(Span, String)]) -> String {
        let source = &self.body.file.source;
        layout::spliced(source, code, changes)
            + if source.after(code.end).starts_with(',') { "," } else { "" }
    }

    fn renamed(&self) -> Option<Edit> {
        let renames: Vec<(String, String)> = self.renames();
        let right_for = |member: &str| {
            let name: &str = without_getter(member);
            let (_, right) = renames.iter().find(|(wrong, _)| *wrong == folded(name))?;
            Some(format!("{}{right}", &member[..member.len() - name.len()]))
        };
        right_for(self.body.text(self.read.as_ref()?))?;
        let mut draft = Draft::new(self.body, None);
        for code in self.own_code()? {
            let renamed = |name: &Span| Some((name.clone(), right_for(self.body.text(name))?));
            let changes: Vec<(Span, String)> =
                self.selectors(&code).into_iter().filter_map(renamed).collect();
            if !changes.is_empty() {
                draft.explain(self.shown(&code, &changes));
            }
            for (name, right) in changes {
                draft.edit(name, right);
            }
        }
        Some(draft.finish()).filter(|edit| !edit.lines.is_empty())
    }

    /// Where the value is another struct field's variable, the struct field gets a read of its own.
    fn rewritten(&self, field: &Field) -> Option<Edit> {
        let is_here = self.conversion.site.location.path() == self.crossing.statement.path();
        let copy = self
            .conversion
            .copies
            .iter()
            .find(|copy| is_here && copy.statement == self.crossing.statement.span)?;
        let place = self.body.ancestry_of(&copy.value);
        let is_shared =
            self.body.variable(place.expr(0)?).is_some_and(|it| reads_of(self.body, it).count() > 1);
        if self.conversion.direction != Direction::ToGo || !is_shared {
            return None;
        }
        let mut draft = Draft::new(self.body, place.anchor(self.body));
        let (site, wire) = (
            Site::new(self.ways, self.body, self.conversion),
            Wire::of(self.comparison, self.body.program, field)?,
        );
        let (form, _) = site.form(self.go_field, &wire).ok().filter(|(_, functions)| functions.is_empty())?;
        let value = site.received(&mut draft, self.go_field, &wire, form.as_ref()).ok()?;
        let value: String = in_expression(&mut draft, &self.go_field.go.name, value);
        draft.explain(self.shown(&copy.statement, &[(copy.value.clone(), value.clone())]));
        draft.edit(copy.value.clone(), value);
        Some(draft.finish())
    }
}

/// Where the wrong member is read: in the copy, or in a statement that sets one of its variables.
fn wrong_read(body: &Body<'_>, crossing: &Crossing) -> Option<Span> {
    if let Some(read) = &crossing.read {
        return Some(read.span.clone());
    }
    let (code, copy, wrong) = (body.code, &crossing.statement.span, folded(&crossing.member));
    let mut sources: Vec<&Span> = vec![copy];
    for variable in body.locals.all().filter_map(|local| local.variable) {
        if reads_of(body, variable).any(|read| copy.contains(&read.start)) {
            sources.extend(code.stores(variable).map(|(op, ..)| code.span(op)));
        }
    }
    let is_wrong_read = |mention: &FieldAccess<'_>| {
        let name: &Span = &mention.selector.name;
        sources.iter().any(|source| source.contains(&name.start))
            && folded(without_getter(body.text(name))) == wrong
            && !(matches!(code.kind(mention.op), OpKind::Store(..)) && mention.rest().is_empty())
    };
    let reads = code.field_accesses().filter(is_wrong_read).map(|mention| &mention.selector.name);
    reads.min_by_key(|name| (!copy.contains(&name.start), name.start)).cloned()
}

fn reads_of<'f>(body: &Body<'f>, variable: VariableId) -> impl Iterator<Item = &'f Span> + use<'f> {
    let code = body.code;
    let is_read = move |op: &OpId| !matches!(code.kind(*op), OpKind::Store(..));
    code.accesses(variable).filter(is_read).map(move |op| code.span(op))
}

fn fields_of<'a>(go_field: &'a ComparedField<'a>) -> impl Iterator<Item = &'a Field> {
    go_field.field.into_iter().chain(go_field.superseded.iter().copied())
}

fn without_getter(member: &str) -> &str {
    member.strip_prefix("Get").filter(|name| name.starts_with(char::is_uppercase)).unwrap_or(member)
}
