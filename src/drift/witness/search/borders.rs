//! What it means for a search when the value leaves the code that can be followed.

use super::Search;
use crate::base::source::Location;
use crate::drift::answer::{Actor, Answer, Obstacle};
use crate::drift::witness::graph::{Slot, Way};
use crate::drift::witness::paths::Path;

impl Search<'_, '_> {
    /// If the function `name` sends or receives a message that holds the field, goes on at the other end.
    pub(super) fn cross_wire(&mut self, name: &str, place: &Location, path: Path) -> bool {
        let message = self.paths.inwards(path).find(|(_, slot)| matches!(slot, Slot::MessageField(..)));
        let Some((message, _)) = message.filter(|_| self.wire.is_crossed_by(name)) else { return false };
        self.share(message, None);
        self.answer.raise(match self.paths.field(path) {
            // The checkout's own end is searched now, and there may be others.
            Slot::MessageField(owner, _) if self.wire.has_other_end(*owner, self.way) => {
                Answer::Unknown(Obstacle::Untraced)
            }
            _ => Answer::Yes(place.clone(), Actor::OtherEnd),
        });
        true
    }

    /// The function `name` of another module gets the value, or gives it.
    pub(super) fn hand_out(&mut self, name: &str, place: Location, path: Path) {
        let field = self.paths.field(path);
        let is_hidden =
            |(_, slot): (Path, &Slot)| slot.is_shared() || self.code.tags(slot).contains(":\"-\"");
        let verbs = self.way.pick(["Marshal", "Encode"], ["Unmarshal", "Decode"]);
        if self.paths.inwards(path).any(is_hidden) {
            self.lose_track(path);
        } else if verbs.iter().any(|verb| name.starts_with(verb)) {
            // If code sets the field, a decoder may only give back what that code stored.
            let may_be_stored = self.way == Way::Backward && self.code.is_used(field, Way::Backward);
            self.answer.raise(if may_be_stored {
                Answer::Unknown(Obstacle::Untraced)
            } else {
                Answer::Yes(place, Actor::Codec)
            });
        } else if !self.code.sees_all_uses(field) {
            self.answer.raise(Answer::Yes(place, Actor::OtherModule));
        } else if !self.code.tags(field).is_empty() {
            // A tag is there for some library to find by reflection.
            self.answer.raise(Answer::Unknown(Obstacle::Untraced));
        } else {
            self.lose_track(path);
        }
    }

    /// The value passes through an exported function or interface of `package`, which other modules may be
    /// behind. They are taken to be, unless a program of the checkout itself `is_behind` it.
    pub(super) fn pass_api(&mut self, package: &str, place: Location, path: Path, is_behind: bool) {
        if is_behind && self.code.words.is_in_program(package) {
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
            |field: &&Slot| !self.code.sees_all_uses(field) || self.code.is_used(field, self.way);
        if matches!(self.answer, Answer::No) && self.escaped.iter().any(may_be_used) {
            return Answer::Unknown(Obstacle::Untraced);
        }
        self.answer
    }
}
