//! All transfers of a program, sorted by struct and message, and the comparisons that they allow.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Basis, Carrier, Comparison};
use super::conversion::Conversion;
use super::go_fields;
use super::links::{Index, Linked, Pairing};
use super::matching::{Matcher, Rename, names_of_go_field_for};
use super::schemas::Schemas;
use super::shape::{Shape, Shapes};
use super::transfer::{Direction, Flow, MessageId, Owner, Path, Role, Transfer, split};
use crate::base::names::{fold_alike, folded};
use crate::golang::typed::{GoType, Program, StructType, TypeName};
use crate::schema::{Field, Message, ProtoFile};
use crate::workspace::GoTree;

pub(super) struct Survey<'e, 'a> {
    schemas: Schemas<'a>,
    pub program: &'e Program<'e>,
    messages: FxHashMap<MessageId, (&'a ProtoFile, &'a Message)>,
    by_struct: BTreeMap<&'e TypeName, Vec<&'e Transfer>>,
    by_message: FxHashMap<MessageId, Vec<&'e Transfer>>,
    /// Those from one message to another, by the two.
    rebuilt: FxHashMap<(MessageId, MessageId), Vec<&'e Transfer>>,
    aim: Aim<'e>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Aim<'n> {
    Report,
    /// An edit that carries the struct fields with these names. They are compared even if they are not exported
    /// and nothing copies them.
    Carry(&'n [&'n str]),
}

/// A struct and a message to compare.
pub(super) struct Subjects<'s, 'a> {
    pub go: TypeName,
    pub fields: &'s StructType,
    pub file: &'a ProtoFile,
    pub message: &'a Message,
    pub basis: Basis,
    pub renames: &'s [Rename],
    /// Whether a transfer may count as a conversion of the pair.
    pub admits: &'s dyn Fn(&Transfer) -> bool,
}

/// A struct and a message with at least one copy between them.
pub(super) struct Candidate<'e, 'a> {
    pub go: &'e TypeName,
    pub fields: Arc<StructType>,
    file: &'a ProtoFile,
    pub message: &'a Message,
    basis: Basis,
    /// The copies are enough to take the two for a pair.
    pub is_shown: bool,
    /// Those that make the copies.
    pub functions: Vec<&'e str>,
}

impl<'a> Candidate<'_, 'a> {
    pub fn subjects(&self) -> Subjects<'_, 'a> {
        Subjects {
            go: self.go.clone(),
            fields: &self.fields,
            file: self.file,
            message: self.message,
            basis: self.basis.clone(),
            renames: &[],
            admits: &is_direct,
        }
    }
}

impl<'e, 'a> Survey<'e, 'a> {
    pub fn new(
        schemas: Schemas<'a>,
        program: &'e Program<'e>,
        transfers: &'e [Transfer],
        aim: Aim<'e>,
    ) -> Self {
        let messages =
            schemas.messages().map(|(file, message)| (MessageId::of(message), (file, message))).collect();
        let mut survey = Self {
            schemas,
            program,
            messages,
            by_struct: BTreeMap::new(),
            by_message: FxHashMap::default(),
            rebuilt: FxHashMap::default(),
            aim,
        };
        for transfer in transfers {
            if let Owner::Message(source) = transfer.go {
                survey.rebuilt.entry((source, transfer.message)).or_default().push(transfer);
                continue;
            }
            survey.by_message.entry(transfer.message).or_default().push(transfer);
            if let Owner::Struct(go) = &transfer.go {
                survey.by_struct.entry(go).or_default().push(transfer);
            }
        }
        survey
    }

    fn of_message(&self, message: &Message) -> &[&'e Transfer] {
        self.by_message.get(&MessageId::of(message)).map_or(&[], Vec::as_slice)
    }

    pub fn converts(&self, go: &TypeName, message: &Message) -> bool {
        self.of_message(message)
            .iter()
            .any(|transfer| matches!(&transfer.go, Owner::Struct(own) if own == go))
    }

    /// The pairs that the code shows, in the order of their names.
    pub fn discovered(&self, tree: &GoTree<'_>) -> Result<Vec<Comparison<'a>>> {
        let candidates: Vec<Candidate<'e, 'a>> = self.candidates(tree)?;
        let shown = candidates.iter().filter(|candidate| candidate.is_shown);
        let mut comparisons: Vec<Comparison<'a>> =
            shown.map(|candidate| self.compare(candidate.subjects())).collect::<Result<_>>()?;
        // A report shows a conversion once. An edit must also see those that only the embedded struct has.
        if self.aim == Aim::Report {
            drop_embedded(&mut comparisons);
        }
        Ok(comparisons)
    }

    /// Each struct with each message that something is copied to or from, in the order of their names.
    pub fn candidates(&self, tree: &GoTree<'_>) -> Result<Vec<Candidate<'e, 'a>>> {
        let mut candidates: Vec<Candidate<'e, 'a>> = Vec::new();
        for (&go, transfers) in &self.by_struct {
            let Some(fields) = self.fields_of(go, transfers, tree)? else { continue };
            let mut direct: Vec<(&ProtoFile, &Message, &Transfer)> = Vec::new();
            for transfer in transfers.iter().filter(|transfer| is_direct(transfer)) {
                direct.extend(self.messages.get(&transfer.message).map(|&(file, it)| (file, it, *transfer)));
            }
            direct.sort_by_key(|(file, message, _)| (&message.name, file.path()));
            for group in direct.chunk_by(|(_, _, one), (_, _, other)| one.message == other.message) {
                let (file, message, _) = group[0];
                candidates.push(Candidate {
                    go,
                    fields: Arc::clone(&fields),
                    file,
                    message,
                    basis: Basis::Discovered,
                    is_shown: group.iter().any(|(_, _, transfer)| shows_pair(transfer, &fields, message)),
                    functions: group.iter().map(|(_, _, transfer)| transfer.site.function.as_str()).collect(),
                });
            }
        }
        // No edit carries a field from one message to another.
        if self.aim == Aim::Report {
            let mut rebuilt: Vec<Candidate<'e, 'a>> = self
                .rebuilt
                .iter()
                .filter_map(|(messages, transfers)| self.rebuilt(*messages, transfers))
                .collect();
            rebuilt
                .sort_by_key(|pair| (pair.go, &pair.message.name, pair.file.path(), pair.functions.clone()));
            candidates.extend(rebuilt);
        }
        Ok(candidates)
    }

    /// Messages hold many values that merely pass through, so only two namesakes show such a pair.
    fn rebuilt(
        &self,
        (source, target): (MessageId, MessageId),
        transfers: &[&'e Transfer],
    ) -> Option<Candidate<'e, 'a>> {
        let (&(source_file, source_message), &(file, message)) =
            (self.messages.get(&source)?, self.messages.get(&target)?);
        let direct: Vec<&'e Transfer> =
            transfers.iter().copied().filter(|transfer| is_direct(transfer)).collect();
        let go: &'e TypeName = self.program.generated.go_names(source_message.name.as_str()).first()?;
        (!direct.is_empty()).then(|| Candidate {
            go,
            fields: Arc::new(StructType::of_message(source_file, source_message)),
            file,
            message,
            basis: Basis::Rebuilt(source),
            is_shown: direct.iter().any(|transfer| copies_two_namesakes(transfer)),
            functions: direct.iter().map(|transfer| transfer.site.function.as_str()).collect(),
        })
    }

    /// `None` unless `go` is a struct that people wrote. Another module's is read only if much is copied.
    fn fields_of(
        &self,
        go: &TypeName,
        transfers: &[&Transfer],
        tree: &GoTree<'_>,
    ) -> Result<Option<Arc<StructType>>> {
        let is_converted = transfers.iter().any(|transfer| transfer.is_declared || copies_two(transfer));
        if is_converted && tree.is_on_disk(&go.package) && self.program.require(go).is_err() {
            return Ok(None);
        }
        let shape = Shapes { program: self.program, may_fetch: false }.of(&GoType::named(go.clone()))?;
        let Shape::Struct(_, fields) = shape else { return Ok(None) };
        let is_generated =
            fields.fields.first().is_some_and(|field| field.location.path().as_str().ends_with(".pb.go"));
        Ok((!is_generated).then_some(fields))
    }

    /// The members of any struct that are plain copies of a field of `message`, each with that field.
    fn aliases(&self, message: &Message) -> Vec<(&'e str, &'e str)> {
        let copies = self.of_message(message).iter().flat_map(|transfer| {
            let plain = transfer.flows.iter().filter(|flow| flow.role == Role::Same && !flow.is_indirect);
            plain.map(|flow| transfer.direction.sides(&*flow.target, &*flow.source))
        });
        copies
            .filter_map(
                |sides| if let ([go], [field]) = sides { Some((&*go.name, &*field.name)) } else { None },
            )
            .collect()
    }

    pub fn compare(&self, subjects: Subjects<'_, 'a>) -> Result<Comparison<'a>> {
        self.compare_by_caller(subjects, &[]).map(Comparison::merged)
    }

    /// Leaves the conversions that share a site apart. Each of `ties` is a struct field, and the message field that
    /// carries it if the code shows no other.
    pub fn compare_by_caller(
        &self,
        subjects: Subjects<'_, 'a>,
        ties: &[(&str, &str)],
    ) -> Result<Comparison<'a>> {
        let Subjects { go, fields, file, message, basis, renames, admits } = subjects;
        let is_discovered: bool = basis.is_discovered();
        let (owner, all): (Owner, &[&Transfer]) = match basis {
            Basis::Rebuilt(source) => (
                Owner::Message(source),
                self.rebuilt.get(&(source, MessageId::of(message))).map_or(&[], Vec::as_slice),
            ),
            _ => (Owner::Struct(go.clone()), self.of_message(message)),
        };
        let is_of_pair = |transfer: &&Transfer| match transfer.go {
            Owner::Unknown => !is_discovered && looks_like(transfer, fields),
            _ => transfer.go == owner,
        };
        let transfers: Vec<&Transfer> =
            all.iter().copied().filter(is_of_pair).filter(|transfer| admits(transfer)).collect();

        let copied: FxHashSet<&str> =
            transfers.iter().flat_map(|transfer| copied_go_fields(transfer, Role::Derived)).collect();
        let field_names: FxHashSet<String> = message.fields.iter().flat_map(names_of_go_field_for).collect();
        let has_field = |name: &str| {
            field_names.contains(&folded(name)) || renames.iter().any(|rename| rename.go_field == name)
        };
        let shapes = Shapes { program: self.program, may_fetch: !is_discovered };
        let is_copied = |name: &str| {
            (copied.contains(name) || ties.iter().any(|(go_field, _)| *go_field == name)) && has_field(name)
        };
        let is_named = |name: &str| {
            let Aim::Carry(named) = self.aim else { return false };
            let is_exact = |named: &str| fields.fields.iter().any(|field| *field.name == *named);
            named.iter().any(|named| *named == name || (fold_alike(named, name) && !is_exact(named)))
        };
        // A record that is converted through its getters and a constructor has its data in unexported fields.
        let is_private_record: bool = is_discovered
            && fields.fields.iter().all(|field| !field.is_exported() || field.is_embedded)
            && fields.fields.iter().any(|field| is_copied(&field.name))
            && go_fields::is_record(fields, shapes);
        let is_wanted = |name: &str| {
            owner.is_message()
                || is_copied(name)
                || is_named(name)
                || (is_private_record && fields.field(name).is_some())
        };
        let go_fields = go_fields::of((owner.clone(), fields), shapes, &has_field, &is_wanted)?;

        let index = Index::new(&go_fields, message);
        let linked: Vec<Linked<'_>> = transfers.iter().map(|transfer| index.link(transfer)).collect();
        let (conversions, ignored, used_fields) = (Vec::new(), HashMap::new(), FxHashSet::default());
        let mut comparison = Comparison {
            go,
            file,
            message,
            basis,
            go_fields,
            conversions,
            ignored,
            is_schema_ours: self.schemas.foreign_package(file).is_none(),
            enum_faults: Vec::new(),
            witnesses: FxHashMap::default(),
            used_fields,
            round_trip_fields: FxHashSet::default(),
            old_orphans: FxHashSet::default(),
        };
        let mut aliases: Vec<(&str, &str)> =
            if is_discovered && !owner.is_message() { self.aliases(message) } else { Vec::new() };
        aliases.extend(ties);
        let carried = Matcher::new(&mut comparison, &index, &linked).run(
            renames,
            &aliases,
            &linked,
            self.schemas.around(file),
        )?;
        comparison.conversions = Pairing::new(&comparison, &index, &carried, &linked).conversions(&linked);
        self.note_other_uses(&mut comparison, &index, &transfers);
        Ok(comparison)
    }

    /// Finds what becomes of the struct fields that have no field, and of the fields that have no struct field.
    fn note_other_uses(&self, comparison: &mut Comparison<'a>, index: &Index, own: &[&Transfer]) {
        let (message, is_discovered) = (comparison.message, comparison.is_discovered());
        let mut mark = |path: &Path, carrier: Carrier| {
            for go_field in index.go_fields_under(path) {
                let go_field = &mut comparison.go_fields[go_field];
                if matches!(go_field.carrier, Carrier::None | Carrier::Local) {
                    go_field.carrier = carrier;
                }
            }
        };
        for transfer in own {
            for path in touched(transfer, Direction::ToGo) {
                mark(path, Carrier::Local);
            }
        }
        let encloses = |other: &Message| other.fields.iter().any(|field| field.ty.name == message.name);
        for transfer in self.by_struct.get(&comparison.go).into_iter().flatten() {
            let other = self.messages.get(&transfer.message).filter(|(_, other)| other.name != message.name);
            let Some((_, other)) = other else { continue };
            let flows = transfer.flows.iter().filter(|flow| flow.role <= Role::Chooses);
            for (go, _) in flows.map(|flow| transfer.direction.sides(&flow.target, &flow.source)) {
                mark(go, if encloses(other) { Carrier::Shared } else { Carrier::Local });
            }
        }

        let flows = own.iter().flat_map(|transfer| {
            transfer.flows.iter().map(|flow| transfer.direction.sides(&flow.target, &flow.source).1)
        });
        let any = if is_discovered { self.of_message(message) } else { &[] };
        let used = flows.chain(any.iter().flat_map(|transfer| touched(transfer, Direction::ToProto)));
        let numbers =
            used.flat_map(|path| index.fields_under(path)).map(|field| message.fields[field].number);
        comparison.used_fields.extend(numbers);

        let [filled, read] = [Direction::ToProto, Direction::ToGo].map(|direction| {
            let transfers = own.iter().filter(|transfer| transfer.direction == direction);
            let paths = transfers.flat_map(|transfer| {
                let copied = transfer.flows.iter().map(|flow| direction.sides(&flow.target, &flow.source).1);
                copied.chain(touched(transfer, Direction::ToProto))
            });
            let fields = paths.flat_map(|path| index.fields_under(path));
            fields.map(|field| message.fields[field].number).collect::<FxHashSet<i32>>()
        });
        comparison.round_trip_fields = &filled & &read;
    }
}

/// An embedded struct is compared as a part of the one that embeds it. It keeps only the conversions that are
/// its own.
pub(super) fn drop_embedded(comparisons: &mut Vec<Comparison<'_>>) {
    let place = |conversion: &Conversion| {
        (conversion.site.location.path().to_owned(), conversion.site.location.span.start)
    };
    let mut of_outer: FxHashMap<(MessageId, String), FxHashSet<_>> = FxHashMap::default();
    for outer in comparisons.iter() {
        let names: FxHashSet<&String> =
            outer.go_fields.iter().flat_map(|go_field| &go_field.promoted_from).collect();
        for name in names {
            let places = of_outer.entry((MessageId::of(outer.message), name.clone())).or_default();
            places.extend(outer.conversions.iter().map(place));
        }
    }
    comparisons.retain_mut(|inner| {
        let Some(shown) = of_outer.get(&(MessageId::of(inner.message), inner.go.name.to_string())) else {
            return true;
        };
        inner.conversions.retain(|conversion| !shown.contains(&place(conversion)));
        !inner.conversions.is_empty()
    });
}

/// The members that a transfer sets or reads, on the side that `side` converts to.
fn touched(transfer: &Transfer, side: Direction) -> impl Iterator<Item = &Path> {
    let is_target = transfer.direction == side;
    let set = transfer.set_otherwise.iter().chain(&transfer.assigned).filter(move |_| is_target);
    set.chain(transfer.read.iter().filter(move |_| !is_target))
}

fn copied_go_fields(transfer: &Transfer, weakest: Role) -> impl Iterator<Item = &str> {
    let flows = transfer.flows.iter().filter(move |flow| flow.role <= weakest);
    flows.filter_map(|flow| Some(&*split(transfer.direction.sides(&flow.target, &flow.source).0)?.0.name))
}

/// One copy is enough if the function is declared to convert, or the two have the same fields.
fn shows_pair(transfer: &Transfer, fields: &StructType, message: &Message) -> bool {
    let has_namesake = |field: &Field| fields.fields.iter().any(|own| fold_alike(&own.name, field.name()));
    let has_same_fields =
        || fields.fields.len() == message.fields.len() && message.fields.iter().all(has_namesake);
    copies_two(transfer)
        || (level_copies(transfer).next().is_some() && (transfer.is_declared || has_same_fields()))
}

/// Whether at least two members go straight to two others.
fn copies_two(transfer: &Transfer) -> bool {
    let has_two = |paths: &mut dyn Iterator<Item = &Path>| {
        let mut names = paths.filter_map(|path| Some(&split(path)?.0.name));
        names.next().is_some_and(|first| names.any(|name| name != first))
    };
    has_two(&mut level_copies(transfer).map(|flow| &flow.target))
        && has_two(&mut level_copies(transfer).map(|flow| &flow.source))
}

fn copies_two_namesakes(transfer: &Transfer) -> bool {
    let namesake = |flow: &'_ Flow| {
        let (target, source) = (split(&flow.target)?.0, split(&flow.source)?.0);
        fold_alike(&target.name, &source.name).then(|| Arc::clone(&target.name))
    };
    let mut names = level_copies(transfer).filter_map(namesake);
    names.next().is_some_and(|first| names.any(|name| name != first))
}

/// `m.X = s.Inner.X` pairs `m` with `Inner`, not with `s`.
fn level_copies(transfer: &Transfer) -> impl Iterator<Item = &Flow> {
    let is_nested = |path: &Path| split(path).is_some_and(|(_, rest)| !rest.is_empty());
    transfer
        .flows
        .iter()
        .filter(move |flow| is_straight(flow) && (!is_nested(&flow.source) || is_nested(&flow.target)))
}

/// In `a → b → message`, the conversion is that of `b`, not of `a`.
fn is_direct(transfer: &Transfer) -> bool {
    transfer.flows.iter().any(is_straight)
}

fn is_straight(flow: &Flow) -> bool {
    flow.role <= Role::Chooses && !flow.is_indirect
}

/// For a value whose type could not be told. One familiar name may be chance, and two are not.
fn looks_like(transfer: &Transfer, fields: &StructType) -> bool {
    let names: FxHashSet<&str> = copied_go_fields(transfer, Role::Chooses).collect();
    names.len() >= fields.fields.len().clamp(1, 2) && names.iter().all(|name| fields.field(name).is_some())
}
