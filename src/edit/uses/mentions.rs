//! Tells which of the names in one Go file stand for the declarations that are sought.

use super::sought::Sought;
use super::{Certainty, Kind, Use};
use crate::golang::ir::{self, Meaning, Mention, Usage};
use crate::golang::typed::{Access, GoType, Member, PackageFile, Program, Selection, TypeName};
use crate::schema::{Element, Message};

/// In the order of their places.
pub fn in_file<'p>(program: &'p Program<'p>, file: &'p PackageFile, sought: &Sought<'_>) -> Vec<Use> {
    let mut uses: Vec<Use> = Vec::new();
    for Mention { name, meaning, usage } in ir::mentions(program, file, &|text| sought.is_spelled_in(text)) {
        let mut add = |target: usize, kind: Kind, certainty: Certainty| {
            uses.push(Use { target, kind, location: file.syntax.at(name), certainty });
        };
        Judge { program, sought, name: file.syntax.text(name), usage, add: &mut add }.judge(&meaning);
    }
    let place = |found: &Use| (found.location.span.start, found.target);
    uses.sort_by_key(place);
    uses.dedup_by_key(|found| place(found));
    uses
}

/// Judges one mention.
struct Judge<'j, 'p> {
    program: &'p Program<'p>,
    sought: &'j Sought<'j>,
    name: &'p str,
    usage: Usage,
    /// Takes each target that the name may stand for.
    add: &'j mut dyn FnMut(usize, Kind, Certainty),
}

impl<'p> Judge<'_, 'p> {
    fn judge(&mut self, meaning: &Meaning<'p>) {
        let (program, rpcs) = (self.program, self.sought.rpcs(self.name));
        match meaning {
            Meaning::Global(name) => self.declared_in(&name.package),
            Meaning::Member(selection) => self.member(selection),
            Meaning::MemberOf(GoType::Unknown) => {
                self.any_member(Certainty::NameOnly);
                rpcs.iter().for_each(|(target, _)| (self.add)(*target, Kind::Call, Certainty::NameOnly));
            }
            // `WhichPayment` or `ClearPayment`, where the generated code is not at hand.
            Meaning::MemberOf(ty) => {
                if let Some(message) = self.message(program.name_of(ty).as_ref()) {
                    self.oneof_of(message);
                }
            }
            Meaning::Method(method) => {
                for (target, rpc) in rpcs {
                    self.add_if(*target, Kind::Implement, rpc.is_method(program, *method));
                }
            }
            Meaning::InterfaceMethod { signature, .. } => {
                self.any_member(Certainty::ThroughInterface);
                for (target, rpc) in rpcs {
                    self.add_if(*target, Kind::Type, rpc.is_in_interface(program, None, signature));
                }
            }
        }
    }

    fn declared_in(&mut self, package: &str) {
        let sought = self.sought;
        for &target in sought.identifiers(self.name).iter().filter(|it| sought.is_home(**it, package)) {
            let kind = match (sought.is(target, Element::EnumValue), self.usage) {
                (true, Usage::Compared) => Kind::Read,
                (true, _) => Kind::Write,
                (false, _) => Kind::Type,
            };
            (self.add)(target, kind, Certainty::Resolved);
        }
    }

    fn member(&mut self, selection @ Selection { owner, member, ty, .. }: &Selection<'p>) {
        match member {
            Member::Message(member) => {
                if let Some(target) = self.sought.member_of(member.message, member.field.name()) {
                    self.access(target, member.access, Certainty::Resolved);
                }
            }
            // A struct that embeds a message has a field of its name.
            Member::Field { is_embedded: true, .. } if let Some(embedded) = ty.name() => {
                self.declared_in(&embedded.package);
            }
            Member::Oneof(message) => self.oneof_of(message),
            Member::InterfaceMethod | Member::Method(_) => {
                self.call_of_rpc(selection);
                match (self.message(owner.as_ref()), member) {
                    (Some(message), _) => self.oneof_of(message),
                    (None, Member::InterfaceMethod) => self.any_member(Certainty::ThroughInterface),
                    (None, _) => {}
                }
            }
            Member::Field { .. } | Member::Build => {}
        }
    }

    fn call_of_rpc(&mut self, Selection { owner, member, ty, .. }: &Selection<'p>) {
        for (target, rpc) in self.sought.rpcs(self.name) {
            let certainty: Option<Certainty> = match (owner, member) {
                (Some(owner), _) if self.sought.is_home(*target, &owner.package) && rpc.has_stub(owner) => {
                    Some(Certainty::Resolved)
                }
                (_, Member::Method(method)) => rpc.is_method(self.program, *method),
                _ => rpc.is_in_interface(self.program, owner.as_ref(), ty),
            };
            self.add_if(*target, Kind::Call, certainty);
        }
    }

    fn oneof_of(&mut self, message: &Message) {
        let sought = self.sought;
        for &(target, access) in sought.members(self.name) {
            let is_own = sought.member_of(message, sought.targets[target].name) == Some(target);
            if is_own && sought.is(target, Element::Oneof) {
                self.access(target, access, Certainty::Resolved);
            }
        }
    }

    /// The members of that name, in whatever message. An interface can have only the methods of a field.
    fn any_member(&mut self, certainty: Certainty) {
        for &(target, access) in self.sought.members(self.name) {
            if certainty == Certainty::NameOnly || access != Access::Field {
                self.access(target, access, certainty);
            }
        }
    }

    fn access(&mut self, target: usize, access: Access, certainty: Certainty) {
        let is_write: bool = self.usage == Usage::Stored || matches!(access, Access::Set | Access::Clear);
        (self.add)(target, if is_write { Kind::Write } else { Kind::Read }, certainty);
    }

    fn add_if(&mut self, target: usize, kind: Kind, certainty: Option<Certainty>) {
        if let Some(certainty) = certainty {
            (self.add)(target, kind, certainty);
        }
    }

    fn message(&self, ty: Option<&TypeName>) -> Option<&'p Message> {
        self.program.generated.message(ty?).map(|(_, message)| message)
    }
}
