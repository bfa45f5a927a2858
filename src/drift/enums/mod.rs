//! Finds the values of an enum that a conversion has no case for, or that do not come back as themselves.

mod mapping;

use std::sync::Arc;

use camino::Utf8Path;
use rustc_hash::{FxHashMap, FxHashSet};

use self::mapping::Mapping;
use super::comparison::Comparison;
use super::conversion::{Conversion, EnumFault, EnumLoss, Outcome};
use super::schemas::Schemas;
use super::transfer::Site;
use crate::base::finding::Subject;
use crate::base::names::folded;
use crate::base::source::Location;
use crate::golang::go_name;
use crate::golang::ir::Bodies;
use crate::golang::typed::{PackageFile, Program, TypeName, Unit};
use crate::schema::{Enum, EnumValue, ProtoFile};
use crate::workspace::GoTree;

pub(super) struct Enums<'e> {
    program: &'e Program<'e>,
    schemas: Schemas<'e>,
    tree: &'e GoTree<'e>,
    /// By the constant of their first case. Each is taken out by the first pair that it serves.
    mappings: FxHashMap<TypeName, Vec<Mapping>>,
}

/// A Go constant, or a value of the schema's enum.
struct Value {
    /// An alias, or generated code that may be in several packages, gives it more than one.
    constants: Vec<TypeName>,
    subject: Subject,
    /// `None` in a schema that is not the project's.
    declaration: Option<Location>,
    /// False for a zero value, which stands for none, and for a deprecated or private one.
    needs_case: bool,
    number: Option<i64>,
}

impl<'e> Enums<'e> {
    pub fn new(
        program: &'e Program<'e>,
        bodies: &'e Bodies,
        schemas: Schemas<'e>,
        tree: &'e GoTree<'e>,
        files: &[&'e PackageFile],
    ) -> Self {
        // One side of a mapping is the schema's, so only a unit that names such a constant is lowered.
        let mut constants: FxHashSet<String> = FxHashSet::default();
        for file in schemas.files() {
            for declared in &file.enums {
                let prefix: String = prefix_of_constants(file, declared);
                constants.extend(declared.values.iter().flat_map(|value| constant_names(&prefix, value)));
            }
        }
        let may_map = |unit: &Unit<'e>| {
            let mut words = unit.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words.any(|word| word.starts_with(char::is_uppercase) && constants.contains(word))
        };
        let mut mappings: FxHashMap<TypeName, Vec<Mapping>> = FxHashMap::default();
        for unit in files.iter().flat_map(|file| Unit::all_in(file)).filter(may_map) {
            for mapping in mapping::all_in(unit, bodies.of(program, unit)) {
                let Some(first) = mapping.cases.iter().find(|case| case.to.is_some()) else { continue };
                mappings.entry(first.from.clone()).or_default().push(mapping);
            }
        }
        Self { program, schemas, tree, mappings }
    }

    /// The files that turn constants into others.
    pub fn files(&self) -> impl Iterator<Item = &Utf8Path> {
        self.mappings.values().flatten().map(|mapping| mapping.location.path())
    }

    /// The faults in converting the enums that the pair's fields hold.
    pub fn faults(&mut self, comparison: &Comparison<'_>) -> Vec<EnumFault> {
        let mut faults: Vec<EnumFault> = Vec::new();
        let schema = self.schemas.around(comparison.file);
        for (index, go_field) in
            comparison.go_fields.iter().enumerate().filter(|(_, it)| !comparison.is_ignored(&it.go.name))
        {
            let declared = go_field.field.and_then(|field| schema.enum_with_file(&field.ty));
            let (Some((file, declared)), Some(go)) = (declared, go_field.go.ty.core_name()) else { continue };
            let (in_go, in_schema) = (self.constants_of(go), self.values_of(file, declared));
            let is_cast = |conversion: &&Conversion| {
                matches!(conversion.outcomes[index], Outcome::Copied { scale: Some(1.0) })
            };
            if let Some(cast) = comparison.conversions.iter().find(is_cast) {
                faults.extend(miscast(&cast.site, (go, &in_go), (declared, &in_schema)));
            }
            let (senders, receivers) = (self.take(&in_go, &in_schema), self.take(&in_schema, &in_go));
            for sender in &senders {
                faults.extend(without_case(sender, &in_go, &in_schema, opposite(sender, &receivers)));
                faults.extend(
                    opposite(sender, &receivers).into_iter().flat_map(|back| changed(sender, back, &in_go)),
                );
            }
            for receiver in &receivers {
                faults.extend(without_case(receiver, &in_schema, &in_go, opposite(receiver, &senders)));
            }
        }
        faults
    }

    fn constants_of(&self, ty: &TypeName) -> Vec<Value> {
        let is_exported = |name: &TypeName| name.name.starts_with(char::is_uppercase);
        let constants = self.program.constants(&ty.package).into_iter().filter(|constant| constant.ty == *ty);
        let values = constants.map(|constant| Value {
            subject: Subject::member(&*ty.name, &*constant.name.name),
            declaration: Some(constant.location),
            // As `numLevels`, among the exported values of an exported type.
            needs_case: !constant.is_zero && (is_exported(&constant.name) || !is_exported(ty)),
            number: constant.number,
            constants: vec![constant.name],
        });
        values.collect()
    }

    fn values_of(&self, file: &ProtoFile, declared: &Enum) -> Vec<Value> {
        let prefix: String = prefix_of_constants(file, declared);
        let packages: Vec<Arc<str>> =
            self.schemas.packages(file, self.tree).into_iter().map(Arc::from).collect();
        let constants = |value: &EnumValue| -> Vec<TypeName> {
            let names: [String; 2] = constant_names(&prefix, value);
            let in_package =
                |package: &Arc<str>| names.each_ref().map(|name| TypeName::new(Arc::clone(package), name));
            packages.iter().flat_map(in_package).collect()
        };
        let mut by_number: Vec<&EnumValue> = declared.values.iter().collect();
        by_number.sort_by_key(|value| value.number);
        let values = by_number.chunk_by(|one, other| one.number == other.number).map(|aliases| Value {
            constants: aliases.iter().copied().flat_map(constants).collect(),
            subject: Subject::member(declared.name.as_str(), &aliases[0].name),
            declaration: self.schemas.foreign_package(file).is_none().then(|| file.at(&aliases[0].statement)),
            number: Some(aliases[0].number.into()),
            needs_case: aliases[0].number != 0 && !aliases[0].options.is_deprecated(),
        });
        values.collect()
    }

    /// The mappings that turn values of `from` into values of `to`. A `switch` with one such case only looks for it.
    fn take(&mut self, from: &[Value], to: &[Value]) -> Vec<Mapping> {
        let converts = |mapping: &mut Mapping| {
            let given = mapping.cases.iter().filter_map(|case| case.to.as_ref());
            let count: usize = given.filter(|(constant, _)| find(to, constant).is_some()).count();
            count > 1 || (count == 1 && mapping.is_table)
        };
        let mut taken: Vec<Mapping> = Vec::new();
        for constant in from.iter().flat_map(|value| &value.constants) {
            taken.extend(
                self.mappings.get_mut(constant).into_iter().flat_map(|known| known.extract_if(.., converts)),
            );
        }
        taken
    }
}

/// The values of a nested enum are named after its message.
fn prefix_of_constants(file: &ProtoFile, declared: &Enum) -> String {
    let scope: &str = declared.name.within(file.package.as_str()).unwrap_or_default();
    go_name(scope.rsplit_once('.').map_or(scope, |(message, _)| message))
}

/// The usual name of a value's constant, and the one that gogo's options can give it.
fn constant_names(prefix: &str, value: &EnumValue) -> [String; 2] {
    let custom: Option<&str> = value.options.text("(gogoproto.enumvalue_customname)");
    [format!("{prefix}_{}", value.name), custom.unwrap_or(&value.name).to_owned()]
}

fn find<'v>(values: &'v [Value], constant: &TypeName) -> Option<&'v Value> {
    values.iter().find(|value| value.constants.contains(constant))
}

/// The one of `others` that undoes `mapping`: one in its file, else the only one.
fn opposite<'m>(mapping: &Mapping, others: &'m [Mapping]) -> Option<&'m Mapping> {
    let beside = others.iter().find(|other| other.location.path() == mapping.location.path());
    beside.or(others.first().filter(|_| others.len() == 1))
}

fn without_case(mapping: &Mapping, from: &[Value], to: &[Value], back: Option<&Mapping>) -> Vec<EnumFault> {
    let fallback: Option<&Value> = mapping.fallback.as_ref().and_then(|constant| find(to, constant));
    // With `default: return Low`, the counterpart of `Low` needs no case.
    let is_fallback = |value: &Value| {
        let Some(fallback) = fallback else { return false };
        let mut cases =
            back.iter().flat_map(|back| &back.cases).filter(|case| fallback.constants.contains(&case.from));
        let [one, other] = [value, fallback].map(|value| folded(value.subject.name()));
        cases.any(|case| case.to.as_ref().is_some_and(|(constant, _)| value.constants.contains(constant)))
            || back
                .and_then(|back| back.fallback.as_ref())
                .is_some_and(|constant| value.constants.contains(constant))
            || one.ends_with(&other)
            || other.ends_with(&one)
    };
    let has_case = |value: &Value| mapping.cases.iter().any(|case| value.constants.contains(&case.from));
    let lost = from.iter().filter(|value| value.needs_case && !has_case(value) && !is_fallback(value));
    let loss = || EnumLoss::NoCase { becomes: fallback.map(|fallback| fallback.subject.name().to_owned()) };
    lost.map(|value| value.fault(mapping, mapping.location.clone(), loss())).collect()
}

fn changed(sender: &Mapping, receiver: &Mapping, in_go: &[Value]) -> Vec<EnumFault> {
    let fault = |case: &mapping::Case| {
        let (sent, sent_at) = case.to.as_ref()?;
        let (received, received_at) = receiver.cases.iter().find(|back| back.from == *sent)?.to.as_ref()?;
        let (value, other) = (find(in_go, &case.from)?, find(in_go, received)?);
        let loss = EnumLoss::Changed { becomes: other.subject.name().to_owned(), sent_at: sent_at.clone() };
        (value.needs_case && value.subject != other.subject)
            .then(|| value.fault(receiver, received_at.clone(), loss))
    };
    sender.cases.iter().filter_map(fault).collect()
}

/// A cast keeps the number, so a constant must have that of its namesake. `LevelLow` and `LEVEL_LOW` are namesakes.
fn miscast(
    site: &Site,
    (go, in_go): (&TypeName, &[Value]),
    (declared, in_schema): (&Enum, &[Value]),
) -> Vec<EnumFault> {
    let stem = |value: &Value, ty: &str| {
        let (name, ty): (String, String) = (folded(value.subject.name()), folded(ty));
        name.strip_prefix(&ty).or(name.strip_suffix(&ty)).unwrap_or(&name).to_owned()
    };
    let by_stem: FxHashMap<String, &Value> =
        in_schema.iter().map(|it| (stem(it, declared.name.last()), it)).collect();
    let fault = |value: &Value| {
        let (number, namesake): (i64, &Value) = (value.number?, by_stem.get(&stem(value, &go.name))?);
        (namesake.number != Some(number)).then(|| {
            let becomes = in_schema.iter().find(|other| other.number == Some(number));
            EnumFault {
                value: value.subject.clone(),
                declaration: value.declaration.clone(),
                location: site.location.clone(),
                function: site.function.clone(),
                loss: EnumLoss::Miscast {
                    namesake: namesake.subject.name().to_owned(),
                    becomes: becomes.map_or_else(|| number.to_string(), |it| it.subject.name().to_owned()),
                },
            }
        })
    };
    in_go.iter().filter_map(fault).collect()
}

impl Value {
    fn fault(&self, mapping: &Mapping, location: Location, loss: EnumLoss) -> EnumFault {
        let (value, declaration) = (self.subject.clone(), self.declaration.clone());
        EnumFault { value, declaration, location, function: mapping.function.clone(), loss }
    }
}
