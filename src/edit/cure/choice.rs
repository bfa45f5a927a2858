//! Chooses how a value is converted, so that each copy undoes the other direction.

use super::form::{Form, Level, Piece, Template};
use super::helpers::Helper;
use super::passage::Passage;
use super::reading::Reading;
use super::types::{Number, StructMember};
use super::values::Converter;
use super::ways::Ways;
use super::wire::{Element, Wire};
use super::{inverse, source};
use crate::drift::{Conversion, Direction, Shape};
use crate::edit::go::{Body, Draft};
use crate::edit::peers::Container;
use crate::golang::typed::TypeName;

pub enum Way {
    /// The two types tell it all.
    Plain,
    Form(Form),
    /// A struct that nothing converts yet gets a function.
    NewFunction(TypeName),
}

struct Choice<'c, 'f> {
    ways: &'c Ways<'f>,
    body: &'c Body<'f>,
    passage: Passage<'c>,
    /// The copies of the value in the other direction.
    opposite: Vec<(&'f Conversion, Reading)>,
    /// Their form, if all have the same.
    opposite_form: Option<Form>,
}

/// How another field with the same two types is copied.
struct Sibling {
    own: Reading,
    /// In the other direction. `None` if the pair has none.
    opposite: Option<Form>,
}

/// The error is the reason that there is no way, to follow "as".
pub fn choose<'f>(ways: &Ways<'f>, body: &Body<'f>, passage: Passage<'_>) -> Result<Way, String> {
    if passage.wire.is_case {
        return Err("its field is a case of a oneof".to_owned());
    }
    if passage.member.go.written_type().contains("uintptr") {
        return Err("an address means nothing to another program".to_owned());
    }
    let opposite = passage.copies(ways, passage.conversion.direction.opposite());
    let forms: Option<Vec<Form>> = opposite.iter().map(|(_, copy)| copy.form.clone()).collect();
    let choice = Choice { ways, body, passage, opposite, opposite_form: forms.and_then(agreed) };
    let way: Way = choice.way()?;
    let is_cast: bool = match &way {
        Way::Plain => true,
        Way::Form(form) => form.is_cast,
        Way::NewFunction(_) => false,
    };
    match choice.narrowing() {
        Some(reason) if is_cast => Err(reason),
        _ => Ok(way),
    }
}

impl<'f> Choice<'_, 'f> {
    /// Each source of a way is asked in turn, the surest first.
    fn way(&self) -> Result<Way, String> {
        let Passage { member, wire, .. } = self.passage;
        if let Some(form) = self.like_other_conversions()? {
            return Ok(Way::Form(form));
        }
        let is_plain: bool = self.is_plain();
        // The siblings of a time or of an enum show how the project sends one. Those of a string do not.
        if is_plain && (!self.opposite.is_empty() || member.go.ty.core_name().is_none()) {
            return Ok(Way::Plain);
        }
        match self.like_siblings() {
            Ok(Some(way)) => return Ok(way),
            _ if is_plain => return Ok(self.by_wrapper().map_or(Way::Plain, Way::Form)),
            Ok(None) => {}
            Err(reason) => return Err(reason),
        }
        let undoing = |opposite: &Form| inverse::of(self.body, self.passage, opposite);
        if let Some(form) = self.opposite_form.as_ref().and_then(undoing).or_else(|| self.sliced()) {
            return Ok(Way::Form(form));
        }
        // A function cannot undo more than a function did.
        if self.opposite_form.as_ref().is_none_or(|form| form.value.is_one_call())
            && let Some(form) = self.by_signature()?
        {
            return Ok(Way::Form(form));
        }
        match (self.opposite.iter().find(|(_, copy)| !copy.is_plain), member.single_shape()) {
            (Some((other, _)), _) => Err(changed_by(other)),
            (None, Shape::Struct(Some(name), _))
                if wire.element == Element::Message && self.helpers(name).is_empty() =>
            {
                Ok(Way::NewFunction(name.clone()))
            }
            _ if member.is_array(self.ways.program) => {
                Err("an array needs a check of the length that arrives".to_owned())
            }
            _ => Err(member.unconverted()),
        }
    }

    /// If another conversion in this direction changes the value, as by masking it, this one must too.
    fn like_other_conversions(&self) -> Result<Option<Form>, String> {
        let others = self.passage.copies(self.ways, self.passage.conversion.direction);
        let Some((other, _)) = others.iter().find(|(_, copy)| !copy.is_plain) else { return Ok(None) };
        let forms = others.iter().filter_map(|(_, copy)| copy.form.clone());
        let form: Option<Form> = agreed(forms.filter(|form| form.is_at_hand(self.body)).collect())
            .or_else(|| self.by_signature().ok()?);
        form.map(Some).ok_or_else(|| changed_by(other))
    }

    /// Whether the types tell how to convert, here and in the other direction.
    fn is_plain(&self) -> bool {
        let direction: Direction = self.passage.conversion.direction;
        let needs_opposite: bool = self.opposite.is_empty() && self.ways.is_two_way();
        self.opposite.iter().all(|(_, copy)| copy.is_plain)
            && self.do_types_tell(direction)
            && (!needs_opposite || self.do_types_tell(direction.opposite()))
    }

    fn do_types_tell(&self, direction: Direction) -> bool {
        let Passage { member, wire, .. } = self.passage;
        let mut draft = Draft::new(self.body, None);
        let mut converter = Converter { draft: &mut draft, member, wire, form: None, presence: None };
        match direction {
            Direction::ToProto => converter.sent("from").is_some(),
            Direction::ToGo => converter.received("from", &[]).is_some(),
        }
    }

    /// If the other direction has its copy, only the siblings that are copied so there count.
    fn like_siblings(&self) -> Result<Option<Way>, String> {
        let mut siblings: Vec<Sibling> = self.siblings();
        if !self.opposite.is_empty() {
            siblings.retain(|sibling| {
                self.opposite_form.as_ref().zip(sibling.opposite.as_ref()).is_some_and(|(a, b)| a.is_like(b))
            });
        }
        if siblings.is_empty() {
            return Ok(None);
        }
        let is_library =
            |copy: &Reading| copy.is_plain && !copy.form.as_ref().is_some_and(Form::calls_own_function);
        if self.is_plain() && siblings.iter().all(|it| is_library(&it.own)) {
            return Ok(Some(Way::Plain));
        }
        let opposite: Vec<Form> = siblings.iter().filter_map(|it| it.opposite.clone()).collect();
        let is_settled: bool = opposite.is_empty() || agreed(opposite).is_some();
        match agreed(siblings.into_iter().filter_map(|it| it.own.form).collect()) {
            Some(form) if is_settled => Ok(Some(Way::Form(form))),
            _ => Err("the other fields of its type are converted in several ways".to_owned()),
        }
    }

    fn siblings(&self) -> Vec<Sibling> {
        let (ways, Passage { conversion, member, wire, index: own_index }) = (self.ways, self.passage);
        let levels: Vec<Level> = wire.levels(ways.program, member);
        let fits = |form: &Form| levels.contains(&form.level);
        let is_usable = |form: &Form| fits(form) && form.is_at_hand(self.body) && self.passage.can_use(form);
        let sibling = |index: usize| {
            let mut copies = ways.copies(index, conversion.direction);
            copies.sort_by_key(|(other, _)| !std::ptr::eq(*other, conversion));
            let (_, own) = copies.into_iter().find(|(_, copy)| copy.form.as_ref().is_some_and(is_usable))?;
            let opposite = ways.copies(index, conversion.direction.opposite()).into_iter();
            let opposite: Option<Form> = opposite.filter_map(|(_, copy)| copy.form).find(fits);
            // `Parse(x.String())` may fail for zero, which a list or a pointer never sends in place of nothing.
            let may_fail: bool = own.form.iter().chain(&opposite).any(|form| form.is_fallible);
            let is_untried: bool = self.opposite.is_empty()
                && !member.can_be_absent()
                && StructMember::of(&ways.comparison.go_fields[index]).can_be_absent();
            let is_shown: bool = (opposite.is_some() || !ways.is_two_way()) && !(may_fail && is_untried);
            is_shown.then_some(Sibling { own, opposite })
        };
        let is_alike = |index: &usize| {
            Some(*index) != own_index
                && ways.comparison.go_fields[*index].go.ty.core_name() == member.go.ty.core_name()
                && ways.wire(*index).is_some_and(|other| other.has_type_of(wire))
        };
        (0..ways.comparison.go_fields.len()).filter(is_alike).filter_map(sibling).collect()
    }

    /// `id[:]`, for an array of bytes that is only sent, or that the other direction takes as it is.
    fn sliced(&self) -> Option<Form> {
        let (program, Passage { conversion, member, wire, index }) = (self.ways.program, self.passage);
        let is_bytes: bool =
            matches!(member.shape, Shape::Bytes) && wire.is_bytes() && wire.container == Container::None;
        let is_undone: bool = match &self.opposite[..] {
            [] => !self.ways.is_two_way(),
            copies => copies.iter().all(|(_, copy)| copy.is_plain),
        };
        // Before Go 1.22, each turn of a loop overwrites its variable, and with it what was sliced from that.
        let name: &str = source::name_of(self.body, self.ways.comparison, conversion)?;
        let is_overwritten =
            self.body.locals.called(source::root_of(name)).any(|it| it.ranges_over().is_some());
        let is_sent: bool = conversion.direction == Direction::ToProto && index.is_some();
        if !(is_sent && is_bytes && member.is_array(program) && is_undone) || is_overwritten {
            return None;
        }
        let value = Template(vec![Piece::Value, Piece::Text("[:]".to_owned())]);
        Some(Form::new(wire.level(program, member.go)?, value, &self.body.home.package))
    }

    /// The functions between the Go type `own` and that of the field, wherever a conversion could have one.
    fn helpers(&self, own: &TypeName) -> Vec<Helper<'f>> {
        let wire: &Wire = self.passage.wire;
        let generated =
            wire.go_names.iter().filter(|name| wire.element.library_type().as_ref() != Some(name));
        let mut helpers: Vec<Helper<'f>> = self.ways.helpers_for(own, generated.map(|name| &name.package));
        helpers.retain(|it| {
            it.converts(Direction::ToGo, own, wire) || it.converts(Direction::ToProto, own, wire)
        });
        helpers
    }

    /// The one function at hand between a named Go type and an enum or a message.
    fn by_signature(&self) -> Result<Option<Form>, String> {
        let Passage { conversion, member, wire, .. } = self.passage;
        let Some(own) = member.go.ty.core_name() else { return Ok(None) };
        let mut forms: Vec<Form> =
            Helper::forms(&self.helpers(own), self.body, conversion.direction, member, wire);
        forms.retain(|form| self.passage.can_use(form));
        if forms.len() > 1 {
            return Err(format!("several functions convert a `{}`", own.name));
        }
        Ok(forms.pop())
    }

    /// The project's one function around protobuf's own, which says how a zero time or duration is sent.
    fn by_wrapper(&self) -> Option<Form> {
        let Passage { conversion, member, wire, .. } = self.passage;
        let mut helpers: Vec<Helper<'f>> = self.helpers(member.go.ty.core_name()?);
        helpers.retain(Helper::wraps_library);
        let mut forms: Vec<Form> = Helper::forms(&helpers, self.body, conversion.direction, member, wire);
        forms.retain(|form| !form.is_fallible && self.passage.can_use(form));
        agreed(forms)
    }

    /// Why a cast would change the value. What the sender has widened may be cast back, and so may a sign.
    fn narrowing(&self) -> Option<String> {
        let Passage { conversion, member, wire, .. } = self.passage;
        let keys = match (member.shape, wire.key()) {
            (Shape::Map(key, _), Some(theirs)) => Some((&**key, theirs)),
            _ => None,
        };
        let values = wire.go_scalar().map(|theirs| (member.single_shape(), theirs));
        let is_cast_back: bool = self.ways.converts(conversion.direction.opposite());
        keys.into_iter().chain(values).find_map(|(own, name)| {
            let (own, theirs) = (Number::of_shape(own)?, Number::of_go_scalar(name)?);
            let written: &str = member.go.written_type();
            match conversion.direction {
                Direction::ToProto if theirs.holds(own) || (is_cast_back && own.bits <= theirs.bits) => None,
                Direction::ToProto => {
                    Some(format!("the field's `{name}` cannot hold every value of its `{written}`"))
                }
                Direction::ToGo if own.holds(theirs) || is_cast_back => None,
                Direction::ToGo => {
                    Some(format!("its `{written}` cannot hold every value of the field's `{name}`"))
                }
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
