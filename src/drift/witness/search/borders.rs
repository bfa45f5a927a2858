//! What it means for a search when the value leaves the code that can be followed.

use super::Search;
use crate::base::source::Location;
use crate::drift::answer::{Actor, Answer, Obstacle};
use crate::drift::witness::graph::{Slot, Way};
use crate::drift::witness::paths::Path;
use crate::golang::ir::library;

impl Search<'_, '_> {
    /// Goes on at the other end, if the field is in a message. Returns whether it is.
    pub(super) fn cross_wire(&mut self, place: &Location, path: Path) -> bool {
        let Some((message, _)) = self.paths.inwards(path).find(|(_, slot)| slot.message().is_some()) else {
            return false;
        };
        self.go_to_every_access(message, None);
        self.answer.raise(match self.paths.field(path).message() {
            // The checkout's own end is searched now, and there may be others.
            Some(owner) if self.wire.has_other_end(owner, self.way) => Answer::Unknown(Obstacle::Untraced),
            _ => Answer::Yes(place.clone(), Actor::OtherEnd),
        });
        true
    }

    /// The function `name` of another module's `package` gets the value, or gives it.
    pub(super) fn pass_to_library(&mut self, package: Option<&str>, name: &str, place: Location, path: Path) {
        let field = self.paths.field(path);
        let is_hidden =
            |(_, slot): (Path, &Slot)| slot.is_one_place() || self.code.tags(slot).contains(":\"-\"");
        let is_codec =
            |package: &str| self.way.pick(library::encodes(package, name), library::decodes(package, name));
        if self.paths.inwards(path).any(is_hidden) {
            self.lose_track(path);
        } else if package.is_some_and(is_codec) {
            // If code makes a value for the field, a decoder may only give back what that code stored.
            let may_be_stored = self.way == Way::Backward && self.code.has_origin_in_code(field);
            self.answer.raise(if may_be_stored {
                Answer::Unknown(Obstacle::Untraced)
            } else {
                Answer::Yes(place, Actor::Codec)
            });
        } else if !self.code.has_all_uses_in_checkout(field) {
            self.answer.raise(Answer::Yes(place, Actor::OtherModule));
        } else if !self.code.tags(field).is_empty() {
            // A tag is there for some library to find by reflection.
            self.answer.raise(Answer::Unknown(Obstacle::Untraced));
        } else {
            self.lose_track(path);
        }
    }

    /// The value passes through an exported function or interface of `package`. Other modules are taken to be
    /// behind it, unless a program of the checkout is.
    pub(super) fn pass_through_api(
        &mut self,
        package: &str,
        place: Location,
        path: Path,
        has_local_caller: bool,
    ) {
        if has_local_caller && self.code.index.words.is_in_program(package) {
            self.lose_track(path);
        } else {
            self.answer.raise(Answer::Yes(place, Actor::OtherModule));
        }
    }

    pub(super) fn lose_track(&mut self, path: Path) {
        let field = self.paths.field(path);
        if !self.escaped.contains(&field) {
            self.escaped.push(field);
        }
    }

    /// The answer, once there is nowhere left to look.
    pub(super) fn conclude(self) -> Answer {
        // Where the trail ends does not matter if no code at all uses the field.
        let may_be_used =
            |field: &&Slot| !self.code.has_all_uses_in_checkout(field) || self.code.is_used(field, self.way);
        if matches!(self.answer, Answer::No) && self.escaped.iter().any(may_be_used) {
            return Answer::Unknown(Obstacle::Untraced);
        }
        self.answer
    }
}
