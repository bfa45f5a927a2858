//! Chooses how a value is converted, so that each copy undoes the other direction.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use super::form::{Form, Level, Piece, Template};
use super::helpers::Helper;
use super::reading::{Reader, Reading};
use super::types::{self, StructMember};
use super::values::Converter;
use super::wire::{Element, Wire};
use crate::drift::{Comparison, Conversion, Direction, Outcome, Shape};
use crate::edit::go::{Body, Draft};
use crate::golang::typed::{GoType, Program, TypeName};

pub enum Way {
    /// The two types tell it all.
    Plain,
    Form(Form),
    /// A struct that nothing converts yet gets a function.
    NewFunction(TypeName),
}

/// A value to carry through one conversion.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub conversion: &'a Conversion,
    pub member: StructMember<'a>,
    pub wire: &'a Wire,
    /// Where it is among the options. `None` for a field of a nested struct.
    pub option: Option<usize>,
}

/// The copies of one pair, each read when it is first asked for.
pub struct Ways<'f> {
    pub comparison: &'f Comparison<'f>,
    pub program: &'f Program<'f>,
    bodies: Vec<OnceCell<Option<Body<'f>>>>,
    wires: OnceCell<Vec<Option<Wire>>>,
    /// By conversion and option.
    readings: RefCell<HashMap<(Option<usize>, usize), Reading>>,
}

impl<'f> Ways<'f> {
    pub fn new(comparison: &'f Comparison<'f>, program: &'f Program<'f>) -> Self {
        let bodies = comparison.conversions.iter().map(|_| OnceCell::new()).collect();
        Self { comparison, program, bodies, wires: OnceCell::new(), readings: RefCell::default() }
    }

    pub fn body(&self, conversion: &Conversion) -> Option<&Body<'f>> {
        let body = self.bodies.get(self.comparison.conversions.element_offset(conversion)?)?;
        body.get_or_init(|| Body::around(self.program, &conversion.site.location)).as_ref()
    }

    /// The field of the option at `index`.
    pub fn wire(&self, index: usize) -> Option<&Wire> {
        self.wires.get_or_init(|| Wire::of_options(self.comparison, self.program)).get(index)?.as_ref()
    }

    /// The error is the reason that there is no way, to follow "as".
    pub fn choose(&self, body: &Body<'f>, passage: Passage<'_>) -> Result<Way, String> {
        let way: Way = self.undoing(body, passage)?;
        let is_cast: bool = match &way {
            Way::Plain => true,
            Way::Form(form) => form.is_cast,
            Way::NewFunction(_) => false,
        };
        match self.narrowing(passage) {
            Some(reason) if is_cast => Err(reason),
            _ => Ok(way),
        }
    }

    fn undoing(&self, body: &Body<'f>, passage: Passage<'_>) -> Result<Way, String> {
        let Passage { conversion, member, wire, option } = passage;
        let own = |direction: Direction| -> Vec<(&Conversion, Reading)> {
            option.into_iter().flat_map(|index| self.copies(index, direction)).collect()
        };
        let (alike, opposite) = (own(conversion.direction), own(conversion.direction.opposite()));
        if wire.is_case {
            return Err("its field is a case of a oneof".to_owned());
        }
        if member.go.written_type().contains("uintptr") {
            return Err("an address means nothing to another program".to_owned());
        }
        if let Some((other, _)) = alike.iter().find(|(_, copy)| !copy.is_plain) {
            let forms =
                alike.iter().filter_map(|(_, copy)| copy.form.clone()).filter(|it| it.is_at_hand(body));
            let form: Option<Form> =
                agreed(forms.collect()).or_else(|| self.by_signature(body, passage).ok()?);
            return form.map(Way::Form).ok_or_else(|| changed_by(other));
        }
        let is_plain: bool = opposite.iter().all(|(_, copy)| copy.is_plain)
            && self.can_be_plain(body, passage, conversion.direction)
            && (!opposite.is_empty()
                || !self.is_two_way()
                || self.can_be_plain(body, passage, conversion.direction.opposite()));
        // The siblings of a time or of an enum show how the project sends one. Those of a string do not.
        if is_plain && (!opposite.is_empty() || member.go.ty.core_name().is_none()) {
            return Ok(Way::Plain);
        }
        let opposite_forms: Option<Vec<Form>> = opposite.iter().map(|(_, copy)| copy.form.clone()).collect();
        let opposite_form: Option<Form> = opposite_forms.and_then(agreed);
        let mut siblings: Vec<(Reading, Option<Form>)> = self.siblings(body, passage);
        if !opposite.is_empty() {
            let is_undone = |theirs: &Form| opposite_form.as_ref().is_some_and(|own| own.is_like(theirs));
            siblings.retain(|(_, theirs)| theirs.as_ref().is_some_and(is_undone));
        }
        if is_plain && siblings.iter().all(|(copy, _)| copy.is_plain) {
            return Ok(Way::Plain);
        }
        if !siblings.is_empty() {
            let (own, theirs): (Vec<Reading>, Vec<Option<Form>>) = siblings.into_iter().unzip();
            let theirs: Vec<Form> = theirs.into_iter().flatten().collect();
            let is_settled: bool = theirs.is_empty() || agreed(theirs).is_some();
            return match agreed(own.into_iter().filter_map(|copy| copy.form).collect()) {
                Some(form) if is_settled => Ok(Way::Form(form)),
                _ if is_plain => Ok(Way::Plain),
                _ => Err("the other fields of its type are converted in several ways".to_owned()),
            };
        }
        if let Some(form) = opposite_form.as_ref().and_then(|form| self.inverse(body, passage, form)) {
            return Ok(Way::Form(form));
        }
        let is_one_call = |form: &Form| {
            let spelling: String = form.value.spelling();
            spelling.ends_with("$)") || spelling.starts_with("$.")
        };
        if opposite_form.as_ref().is_none_or(is_one_call)
            && let Some(form) = self.by_signature(body, passage)?
        {
            return Ok(Way::Form(form));
        }
        match (opposite.iter().find(|(_, copy)| !copy.is_plain), member.single_shape()) {
            (Some((other, _)), _) => Err(changed_by(other)),
            (None, Shape::Struct(Some(name), _))
                if wire.element == Element::Message && self.helpers(name, passage).is_empty() =>
            {
                Ok(Way::NewFunction(name.clone()))
            }
            _ if member.has_array() || types::is_named_array(self.program, member.go.ty.pointee()) => {
                Err("an array needs a check of the length that arrives".to_owned())
            }
            _ => Err(member.unconverted()),
        }
    }

    /// Whether the copies of the option at `index` can be written again, in each direction of the pair.
    pub fn has_forms(&self, index: usize) -> bool {
        let mut directions =
            [Direction::ToGo, Direction::ToProto].into_iter().filter(|it| self.converts(*it));
        directions.all(|direction| self.copies(index, direction).iter().any(|(_, copy)| copy.form.is_some()))
    }

    fn is_two_way(&self) -> bool {
        self.converts(Direction::ToGo) && self.converts(Direction::ToProto)
    }

    fn converts(&self, direction: Direction) -> bool {
        self.comparison.conversions.iter().any(|it| it.direction == direction && it.is_whole)
    }

    /// The conversions in `direction` that copy the option at `index`, and how.
    fn copies(&self, index: usize, direction: Direction) -> Vec<(&'f Conversion, Reading)> {
        let copying = self.comparison.conversions.iter().filter(|conversion| {
            conversion.direction == direction
                && matches!(conversion.outcomes.get(index), Some(Outcome::Copied { .. }))
        });
        copying.map(|conversion| (conversion, self.reading(conversion, index))).collect()
    }

    /// What `conversion` does to the value of the struct field at `index`.
    pub fn reading(&self, conversion: &Conversion, index: usize) -> Reading {
        let read = || match self.body(conversion).zip(self.wire(index)) {
            Some((body, wire)) => {
                Reader { body, comparison: self.comparison, conversion, index, wire }.read()
            }
            None => Reading { is_plain: false, form: None },
        };
        let position: Option<usize> = self.comparison.conversions.element_offset(conversion);
        self.readings.borrow_mut().entry((position, index)).or_insert_with(read).clone()
    }

    fn can_be_plain(&self, body: &Body<'f>, passage: Passage<'_>, direction: Direction) -> bool {
        let Passage { member, wire, .. } = passage;
        let mut draft = Draft::new(body, None);
        let mut converter = Converter { draft: &mut draft, member, wire, form: None, presence: None };
        match direction {
            Direction::ToProto => converter.sent("from").is_some(),
            Direction::ToGo => converter.received("from", &[]).is_some(),
        }
    }

    /// How each other option with these two types is copied in this direction, and in the other.
    fn siblings(&self, body: &Body<'f>, passage: Passage<'_>) -> Vec<(Reading, Option<Form>)> {
        let Passage { conversion, member, wire, option } = passage;
        let (levels, is_two_way) = (wire.levels(self.program, member), self.is_two_way());
        let fits = |copy: &Reading| copy.form.as_ref().is_some_and(|form| levels.contains(&form.level));
        let sibling = |index: usize| {
            let mut copies = self.copies(index, conversion.direction);
            copies.sort_by_key(|(other, _)| !std::ptr::eq(*other, conversion));
            let own: Reading = copies.into_iter().map(|(_, copy)| copy).find(|copy| {
                let is_usable =
                    |form: &Form| form.is_at_hand(body) && (option.is_some() || form.needs_only_value());
                fits(copy) && copy.form.as_ref().is_some_and(is_usable)
            })?;
            let mut opposite = self.copies(index, conversion.direction.opposite()).into_iter();
            let theirs: Option<Form> = opposite.find(|(_, copy)| fits(copy)).and_then(|(_, copy)| copy.form);
            (theirs.is_some() || !is_two_way).then_some((own, theirs))
        };
        let is_alike = |index: &usize| {
            Some(*index) != option
                && self.comparison.options[*index].go.ty.core_name() == member.go.ty.core_name()
                && self.wire(*index).is_some_and(|other| other.has_type_of(wire))
        };
        (0..self.comparison.options.len()).filter(is_alike).filter_map(sibling).collect()
    }

    /// What undoes `opposite` by Go's own rules: the cast back, or the likes of `time.Unix` for `Unix`.
    fn inverse(&self, body: &Body<'f>, passage: Passage<'_>, opposite: &Form) -> Option<Form> {
        let Passage { conversion, member, wire, .. } = passage;
        let own: GoType = types::element_of(self.program, &member.go.ty)
            .filter(|element| {
                Level::of(self.program, element, opposite.level.container).as_ref() == Some(&opposite.level)
            })
            .unwrap_or_else(|| member.go.ty.clone());
        if opposite.is_addressed || matches!(member.single_shape(), Shape::Interface) {
            return None;
        }
        let is_sent: bool = conversion.direction == Direction::ToProto;
        let can_cast: bool = match (member.single_shape(), wire.go_scalar()) {
            (Shape::Integer { .. } | Shape::Duration, scalar) => scalar.is_none_or(|it| it.contains("int")),
            // Of a type that was not read, only the widest field is sure to hold every value.
            (Shape::Unknown, Some(scalar)) => {
                scalar == "string" || scalar.ends_with("64") || !(is_sent || wire.is_bytes())
            }
            _ => false,
        };
        let value: Template = match (conversion.direction, wire.element) {
            _ if opposite.value.spelling() == "$" && wire.element == Element::Other => opposite.value.clone(),
            _ if matches!(own, GoType::Pointer(_)) => return None,
            _ if !opposite.is_cast => {
                let is_library = matches!(member.single_shape(), Shape::Bool | Shape::Time | Shape::Duration)
                    && own.name().is_none_or(|name| *name.package == *"time");
                let is_exact = matches!(wire.go_scalar(), Some("bool" | "int64"));
                (is_library && is_exact).then(|| opposite.value.inverse())??
            }
            _ if !can_cast => return None,
            (Direction::ToGo, Element::Scalar(_) | Element::Enum) => {
                let cast = own.name().cloned().map(Piece::Name).or(types::unnamed(&own).map(Piece::Text))?;
                Template::call(vec![cast], "$")
            }
            (Direction::ToProto, Element::Scalar(_)) => {
                Template::call(vec![Piece::Text(wire.go_scalar()?.to_owned())], "$")
            }
            (Direction::ToProto, Element::Enum) => {
                Template::call(vec![Piece::Name(wire.go_name(body)?.clone())], "$")
            }
            _ => return None,
        };
        let form = Form::new(opposite.level.clone(), value, &body.home.package);
        Some(Form { is_cast: opposite.is_cast, takes_nil: opposite.takes_nil, ..form })
    }

    /// The functions between the Go type `own` and that of the field, wherever a conversion could have one.
    fn helpers(&self, own: &TypeName, Passage { wire, .. }: Passage<'_>) -> Vec<Helper<'f>> {
        let mut helpers: Vec<Helper<'f>> =
            self.helpers_for(own, wire.go_names.iter().map(|name| &name.package));
        helpers.retain(|it| {
            it.converts(Direction::ToGo, own, wire) || it.converts(Direction::ToProto, own, wire)
        });
        helpers
    }

    /// The functions that take or give `own`: in its package, those of the conversions, and `others`.
    pub fn helpers_for<'p>(
        &self,
        own: &TypeName,
        others: impl Iterator<Item = &'p Arc<str>>,
    ) -> Vec<Helper<'f>> {
        let files =
            self.comparison.conversions.iter().filter_map(|it| self.program.file(it.site.location.path()));
        let packages: Vec<Arc<str>> =
            files.map(|file| &file.package).chain([&own.package]).cloned().chain(others.cloned()).collect();
        Helper::all_for(self.program, own, &packages)
    }

    /// The one function at hand between a named Go type and an enum or a message.
    fn by_signature(&self, body: &Body<'f>, passage: Passage<'_>) -> Result<Option<Form>, String> {
        let Passage { conversion, member, wire, option } = passage;
        let Some(own) = member.go.ty.core_name() else { return Ok(None) };
        let helpers: Vec<Helper<'f>> = self.helpers(own, passage);
        let mut forms: Vec<Form> = Helper::forms(&helpers, body, conversion.direction, member, wire);
        forms.retain(|form| option.is_some() || form.needs_only_value());
        if forms.len() > 1 {
            return Err(format!("several functions convert a `{}`", own.name));
        }
        Ok(forms.pop())
    }

    /// Why a cast would cut the value. What the sender has widened may be cast back.
    fn narrowing(&self, Passage { conversion, member, wire, .. }: Passage<'_>) -> Option<String> {
        let keys = match (member.shape, wire.key()) {
            (Shape::Map(key, _), Some(theirs)) => Some((&**key, theirs)),
            _ => None,
        };
        let values = wire.go_scalar().map(|theirs| (member.single_shape(), theirs));
        keys.into_iter().chain(values).find_map(|(own, name)| {
            let (own, theirs) = (types::bits_of_shape(own)?, types::bits_of_go_scalar(name)?);
            let written: &str = member.go.written_type();
            match conversion.direction {
                Direction::ToProto => (own > theirs)
                    .then(|| format!("the field's `{name}` cannot hold every value of its `{written}`")),
                Direction::ToGo => (own < theirs && !self.converts(Direction::ToProto))
                    .then(|| format!("its `{written}` cannot hold every value of the field's `{name}`")),
            }
        })
    }
}

/// The first of `forms`, if they all make the same of a value.
fn agreed(forms: Vec<Form>) -> Option<Form> {
    let is_agreed: bool = forms.windows(2).all(|pair| pair[0].is_like(&pair[1]));
    if is_agreed { forms.into_iter().next() } else { None }
}

fn changed_by(other: &Conversion) -> String {
    format!("`{}` changes the value, and no other field shows how to match that", other.site.function)
}
