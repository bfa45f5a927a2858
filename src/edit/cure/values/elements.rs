//! The loop that converts a list or a map.

use super::plain::can_cast;
use super::{Computed, Converter, TARGET, Value};
use crate::drift::{Direction, Shape};
use crate::edit::cure::types;
use crate::edit::go::layout::block;
use crate::edit::peers::Container;
use crate::golang::typed::GoType;

impl Converter<'_, '_, '_> {
    pub(super) fn each(&mut self, from: &str, direction: Direction) -> Option<Value> {
        let (own, wire) = (&self.member.go.ty, self.wire);
        if self.member.has_array() || types::is_named_array(self.program(), own) {
            return None;
        }
        let (key, element) = match (self.program().underlying(own), wire.container) {
            (GoType::List(element), Container::List) => (None, element),
            (GoType::Map(key, element), Container::Map(_)) => (Some(key), element),
            _ => return None,
        };
        if let (Shape::Map(key, _), Some(theirs)) = (self.member.shape, wire.key())
            && !can_cast(key, theirs)
        {
            return None;
        }
        let has_same_keys: bool = key.as_deref().and_then(types::unnamed).as_deref() == wire.key();
        if has_same_keys && self.form.is_none() && self.is_as_field(&element) {
            return Some(Value::Expression(from.to_owned()));
        }
        // A list cannot hold what a nil element stands for.
        if matches!(*element, GoType::Pointer(_)) && self.form.is_none() {
            return None;
        }
        let item: String = self.draft.temporary(&["item", "element"]);
        let (one, form) = (Computed { is_in_loop: true, ..Computed::of(&item) }, self.form_for(&element));
        let (one, element_type, key_type): (Computed, String, Option<String>) = match direction {
            Direction::ToProto => {
                (self.one_sent(one, &element, form)?, self.element_type()?, wire.key().map(str::to_owned))
            }
            Direction::ToGo => (
                self.one_received(one, &element, form, false)?,
                types::written(self.draft, &element)?,
                if let Some(key) = &key { Some(types::written(self.draft, key)?) } else { None },
            ),
        };
        let Some(key_type) = key_type else {
            let each: String = one.code(|value| format!("{TARGET} = append({TARGET}, {value})"));
            let code: String = block(&format!("for _, {item} := range {from}"), &each);
            return Some(Value::Statements { ty: format!("[]{element_type}"), code });
        };
        let (key, ty) = (self.draft.temporary(&["key", "k"]), format!("map[{key_type}]{element_type}"));
        let index: String = if has_same_keys { key.clone() } else { format!("{key_type}({key})") };
        let each: String = one.code(|value| format!("{TARGET}[{index}] = {value}"));
        let each: String = block(&format!("for {key}, {item} := range {from}"), &each);
        let code: String =
            block(&format!("if len({from}) > 0"), &format!("{TARGET} = make({ty}, len({from}))\n{each}"));
        Some(Value::Statements { ty, code })
    }
}
