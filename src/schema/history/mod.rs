//! Two revisions of a schema side by side: which element of the new one each old one has become.

mod defaults;
mod deletions;
mod pairing;
mod ranges;
mod renames;
mod wire;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::defaults::DefaultValue;
pub use self::pairing::pairs;
pub use self::ranges::{lost_ranges, lost_reservations};
pub use self::wire::{Cardinality, Kind, Role, WireField, WireMessage};
use super::routes::Route;
use super::{Enum, EnumValue, FullName, Message, Method, NamedFile, ProtoFile, Scalar, Schema, Service};
use crate::base::finding::Finding;
use crate::base::source::Span;

/// The elements of some files of one revision, as the encoding sees them.
pub struct Revision<'a> {
    schema: &'a Schema,
    files: Vec<NamedFile<'a>>,
    messages: Vec<WireMessage<'a>>,
    extensions: Vec<(String, WireField<'a>)>,
    enums: Vec<WireEnum<'a>>,
    services: Vec<WireService<'a>>,
    methods: Vec<WireMethod<'a>>,
}

/// Elements that both revisions have, each as (old, new).
type Pairs<'a, T> = Vec<(&'a T, &'a T)>;

#[derive(Clone)]
pub struct History<'a> {
    /// Paired by name.
    pub files: Pairs<'a, ProtoFile>,
    pub deleted_files: Vec<&'a ProtoFile>,
    new_files: &'a [NamedFile<'a>],
    pub messages: Pairs<'a, WireMessage<'a>>,
    /// Fields and extensions, paired by number.
    pub fields: Pairs<'a, WireField<'a>>,
    pub enums: Pairs<'a, WireEnum<'a>>,
    pub services: Pairs<'a, WireService<'a>>,
    pub methods: Pairs<'a, WireMethod<'a>>,
    /// The RPCs that have left their service, or that no file of the new schema has.
    pub removed_methods: Vec<&'a WireMethod<'a>>,
    /// Empty until [`Self::follow_renamed_types`].
    pub renamed_messages: Pairs<'a, WireMessage<'a>>,
    renames: FxHashSet<(&'a FullName, &'a FullName)>,
    /// The old names of their fields. Empty until [`Self::follow_renamed_oneofs`].
    pub in_renamed_oneofs: FxHashSet<&'a FullName>,
}

pub struct WireEnum<'a> {
    pub file: &'a ProtoFile,
    pub declared: &'a Enum,
    /// With aliases, one number has several values.
    pub values: BTreeMap<i32, Vec<&'a EnumValue>>,
}

pub struct WireService<'a> {
    pub file: &'a ProtoFile,
    pub declared: &'a Service,
}

pub struct WireMethod<'a> {
    pub schema: &'a Schema,
    pub file: &'a ProtoFile,
    pub service: &'a Service,
    pub declared: &'a Method,
}

impl<'a> Revision<'a> {
    pub fn of_files(schema: &'a Schema, files: Vec<NamedFile<'a>>) -> Self {
        let (mut enums, mut services, mut methods) = (Vec::new(), Vec::new(), Vec::new());
        for &NamedFile { file, .. } in &files {
            enums.extend(file.enums.iter().map(|declared| WireEnum::new(file, declared)));
            services.extend(file.services.iter().map(|declared| WireService { file, declared }));
            for service in &file.services {
                methods.extend(service.methods.iter().map(|declared| WireMethod {
                    schema,
                    file,
                    service,
                    declared,
                }));
            }
        }
        let messages = WireMessage::all_in(schema, &files);
        Self {
            schema,
            messages,
            extensions: WireField::extensions_in(schema, &files),
            enums,
            services,
            methods,
            files,
        }
    }
}

impl<'a> History<'a> {
    pub fn between(old: &'a Revision<'a>, new: &'a Revision<'a>) -> Self {
        let by_name: FxHashMap<&str, &ProtoFile> = new.files.iter().map(|new| (new.name, new.file)).collect();
        let (mut files, mut deleted_files) = (Vec::new(), Vec::new());
        for old in &old.files {
            match by_name.get(old.name) {
                Some(new) => files.push((old.file, *new)),
                None => deleted_files.push(old.file),
            }
        }
        let messages = pairs(&old.messages, &new.messages, |message| (message.name.as_str(), message.file));
        let members = messages.iter().flat_map(|(old, new)| {
            old.fields.iter().filter_map(|field| Some((field, new.field(field.number)?)))
        });
        let extensions = pairs(&old.extensions, &new.extensions, |(key, field)| (key.as_str(), field.file));
        let services = pairs(&old.services, &new.services, |wire| (wire.declared.name.as_str(), wire.file));
        Self {
            removed_methods: removed_methods(old, new, &services),
            renamed_messages: Vec::new(),
            renames: FxHashSet::default(),
            in_renamed_oneofs: FxHashSet::default(),
            files,
            deleted_files,
            new_files: &new.files,
            fields: members.chain(extensions.into_iter().map(|((_, old), (_, new))| (old, new))).collect(),
            messages,
            enums: pairs(&old.enums, &new.enums, |wire| (wire.declared.name.as_str(), wire.file)),
            services,
            methods: pairs(&old.methods, &new.methods, |wire| (wire.declared.name.as_str(), wire.file)),
        }
    }

    /// Also pairs a deleted `a/x.proto` with a new `b/x.proto`, as the encoding does not depend on folders.
    pub fn follow_moved_files(&mut self, old: &'a Revision<'a>) {
        let moved =
            pairs(&old.files, self.new_files, |it| (it.file.path().file_name().unwrap_or_default(), it.file));
        let moved =
            moved.into_iter().filter(|(old, new)| old.name != new.name && is_moved(old.file, new.file));
        self.files.extend(moved.map(|(old, new)| (old.file, new.file)));
    }

    /// Keeps a pair only if `counts` accepts both its old and its new file.
    pub fn retain(&mut self, counts: &dyn Fn(&ProtoFile) -> bool) {
        self.files.retain(|(old, new)| counts(old) && counts(new));
        self.deleted_files.retain(|old| counts(old));
        self.removed_methods.retain(|old| counts(old.file));
        self.messages.retain(|(old, new)| counts(old.file) && counts(new.file));
        self.fields.retain(|(old, new)| counts(old.file) && counts(new.file));
        self.enums.retain(|(old, new)| counts(old.file) && counts(new.file));
        self.services.retain(|(old, new)| counts(old.file) && counts(new.file));
        self.methods.retain(|(old, new)| counts(old.file) && counts(new.file));
    }

    pub fn new_files(&self) -> impl Iterator<Item = &'a ProtoFile> {
        self.new_files.iter().map(|new| new.file)
    }

    /// The fields that are strings in both revisions.
    pub fn string_fields(&self) -> impl Iterator<Item = (&'a WireField<'a>, &'a WireField<'a>)> {
        let string = Kind::Scalar(Scalar::String);
        self.fields.iter().copied().filter(move |(old, new)| old.kind == string && new.kind == string)
    }

    /// Each field whose number its message no longer has, with that message as it is now.
    pub fn deleted_fields(&self) -> impl Iterator<Item = (&'a WireField<'a>, &'a WireMessage<'a>)> {
        self.messages.iter().flat_map(|&(old, new)| {
            old.fields.iter().filter(|field| new.field(field.number).is_none()).map(move |field| (field, new))
        })
    }

    /// Each number that an enum no longer has, with its values and that enum as it is now.
    pub fn deleted_values(&self) -> impl Iterator<Item = (i32, &'a [&'a EnumValue], &'a WireEnum<'a>)> {
        self.enums.iter().flat_map(|&(old, new)| {
            let deleted = old.values.iter().filter(|(number, _)| !new.values.contains_key(number));
            deleted.map(move |(number, values)| (*number, values.as_slice(), new))
        })
    }
}

impl<'a> WireEnum<'a> {
    fn new(file: &'a ProtoFile, declared: &'a Enum) -> Self {
        let mut values: BTreeMap<i32, Vec<&EnumValue>> = BTreeMap::new();
        for value in &declared.values {
            values.entry(value.number).or_default().push(value);
        }
        Self { file, declared, values }
    }

    pub fn allows_json(&self) -> bool {
        self.file.allows_json(&self.declared.name, Some(&self.declared.options))
    }

    /// `change` continues a sentence that starts with the enum.
    pub fn finding(&self, change: &str) -> Finding {
        let Enum { name, name_span, .. } = self.declared;
        Finding::new(name, self.file.at(name_span), format!("`{}` {change}", name.last()))
    }
}

impl WireMethod<'_> {
    /// Whether it, its service or its file is.
    pub fn is_deprecated(&self) -> bool {
        [&self.declared.options, &self.service.options, &self.file.options]
            .iter()
            .any(|it| it.is_deprecated())
    }

    pub fn routes(&self) -> Result<Vec<Route>, String> {
        Route::all_in(&self.file.meaning(&self.declared.options), Some((self.schema, self.declared)))
    }

    /// `change` continues a sentence that starts with the RPC.
    pub fn finding(&self, span: &Span, change: &str) -> Finding {
        let Method { name, statement, .. } = self.declared;
        Finding::new(name, self.file.at(span), format!("RPC `{}` {change}", name.last()))
            .anchor(self.file.at(statement))
    }
}

/// A service may move to another module, or have a copy in one.
fn removed_methods<'a>(
    old: &'a Revision<'a>,
    new: &Revision<'a>,
    services: &Pairs<'a, WireService<'a>>,
) -> Vec<&'a WireMethod<'a>> {
    let successors: FxHashMap<*const Service, &Service> =
        services.iter().map(|(old, new)| (std::ptr::from_ref(old.declared), new.declared)).collect();
    let everywhere = new.schema.all_files().iter().flat_map(ProtoFile::methods);
    let names = LazyCell::new(|| everywhere.map(|method| &method.name).collect::<FxHashSet<_>>());
    let is_kept = |old: &WireMethod<'_>| match successors.get(&std::ptr::from_ref(old.service)) {
        Some(service) => service.methods.iter().any(|method| method.name == old.declared.name),
        None => names.contains(&old.declared.name),
    };
    old.methods.iter().filter(|method| !is_kept(method)).collect()
}

/// A new file of an old one's name is that file if it has its messages.
fn is_moved(old: &ProtoFile, new: &ProtoFile) -> bool {
    let is_kept =
        |message: &Message| new.messages.iter().any(|other| other.name.last() == message.name.last());
    !old.messages.is_empty() && old.messages.iter().all(is_kept)
}
