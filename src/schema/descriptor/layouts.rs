//! The numbers, names and types by which encoded descriptors and their options are read.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::schema::{Field, ProtoFile};

/// A field of a message, or a value of an enum.
pub struct Member {
    pub name: String,
    /// The name of a scalar, a message or an enum. Empty for an enum's value.
    pub ty: String,
    pub is_repeated: bool,
}

/// The members of each message and enum, by number.
#[derive(Default)]
pub struct Layouts(FxHashMap<String, FxHashMap<i32, Member>>);

/// What can be read with no schema at hand.
pub static BUILT_IN: LazyLock<Layouts> = LazyLock::new(|| {
    let mut layouts = Layouts::default();
    let rows = include_str!("layouts.txt").lines().filter(|line| !line.starts_with('#'));
    layouts.add_table(&rows.collect::<String>());
    let numbers = "float double int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64";
    for (number, ty) in (1..).zip(numbers.split(' ')) {
        let further = match ty {
            "float" | "double" => format!("8 finite bool, 9 example *{ty}"),
            "int64" => format!("9 example *{ty}"),
            _ => format!("8 example *{ty}"),
        };
        layouts.add_table(&format!(
            "buf.Field: {number} {ty} buf.{ty}; pgv.Field: {number} {ty} pgv.{ty};
             buf.{ty} pgv.{ty}: 1 const {ty}, 2 lt {ty}, 3 lte {ty}, 4 gt {ty}, 5 gte {ty}, 6 in *{ty}, 7 not_in *{ty};
             buf.{ty}: {further}; pgv.{ty}: 8 ignore_empty bool"
        ));
    }
    layouts
});

impl Layouts {
    /// The messages, enums and extensions that `files` declare.
    pub fn of<'a>(files: impl IntoIterator<Item = &'a ProtoFile>) -> Self {
        let mut layouts = Self::default();
        for file in files {
            for message in &file.messages {
                for field in &message.fields {
                    layouts.add_field(message.name.as_str(), field.name().to_owned(), field);
                }
            }
            for extend in &file.extends {
                for field in &extend.fields {
                    let name = format!("[{}]", field.full_name);
                    layouts.add_field(extend.extendee.name.as_str(), name, field);
                }
            }
            for declared in &file.enums {
                for value in &declared.values {
                    layouts.add(&key(declared.name.as_str()), value.number, &value.name, "");
                }
            }
        }
        layouts
    }

    pub fn member(&self, owner: &str, number: i32) -> Option<&Member> {
        self.0.get(owner)?.get(&number)
    }

    pub fn is_enum(&self, name: &str) -> bool {
        self.0.get(name).and_then(|members| members.values().next()).is_some_and(|it| it.ty.is_empty())
    }

    fn add_field(&mut self, owner: &str, name: String, field: &Field) {
        let mut ty =
            if field.ty.is_scalar() { field.ty.written.clone() } else { key(field.ty.name.as_str()) };
        if let Some(map_key) = &field.map_key {
            let entry = key(field.entry_name().as_str());
            self.add(&entry, 1, "key", &map_key.written);
            self.add(&entry, 2, "value", &ty);
            ty = entry;
        }
        let mark = if field.is_repeated() || field.map_key.is_some() { "*" } else { "" };
        self.add(&key(owner), field.number, &name, &format!("{mark}{ty}"));
    }

    /// `layouts.txt` says how rows are written.
    fn add_table(&mut self, table: &str) {
        for (owners, members) in table.split(';').filter_map(|row| row.split_once(':')) {
            for member in members.split(',') {
                let mut words = member.split_whitespace();
                let [number, name, ty] = [(); 3].map(|()| words.next().unwrap_or_default());
                for owner in owners.split_whitespace() {
                    self.add(owner, number.parse().unwrap_or_default(), name, ty);
                }
            }
        }
    }

    fn add(&mut self, owner: &str, number: i32, name: &str, ty: &str) {
        let (is_repeated, ty) = (ty.starts_with('*'), ty.trim_start_matches('*').to_owned());
        let members = self.0.entry(owner.to_owned()).or_default();
        members.entry(number).or_insert(Member { name: name.to_owned(), ty, is_repeated });
    }
}

/// The table names protobuf's own types without their package. A dot keeps all others apart from those.
fn key(full_name: &str) -> String {
    let own = full_name.strip_prefix("google.protobuf.").filter(|name| {
        name.ends_with("Options") || ["FeatureSet", "Duration", "Timestamp", "FieldMask"].contains(name)
    });
    own.map_or_else(|| format!(".{full_name}"), str::to_owned)
}
