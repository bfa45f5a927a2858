//! Names that are used twice, or though they are reserved.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Mistakes;
use crate::base::finding::Subject;
use crate::schema::{Declaration, Element, FullName, Message, Reserved, Syntax};

impl Mistakes<'_> {
    pub(super) fn check_names(&mut self) {
        let file = self.file;
        self.repeated_declarations();
        self.types_that_imports_define();
        let mut imported: FxHashSet<&str> = FxHashSet::default();
        for import in file.imports.iter().filter(|import| !imported.insert(&import.name)) {
            let message = format!("{:?} is imported twice", import.name);
            self.add(Subject::Named(import.name.clone()), &import.statement, message, "remove this import");
        }
        for message in &file.messages {
            let reserved = self.reserved_names(&message.name, &message.reserved);
            for field in message.fields.iter().filter(|field| reserved.contains(field.name())) {
                let fact = format!("field `{}` has a reserved name", field.name());
                self.add(&field.full_name, &field.name_span, fact, "choose another name");
            }
            if file.syntax != Syntax::Proto2 && file.allows_json(&message.name, Some(&message.options)) {
                self.repeated_json_names(message);
            }
        }
        for declared in &file.enums {
            let reserved = self.reserved_names(&declared.name, &declared.reserved);
            for value in declared.values.iter().filter(|value| reserved.contains(value.name.as_str())) {
                let fact = format!("enum value `{}` has a reserved name", value.name);
                self.add(&declared.name.join(&value.name), &value.name_span, fact, "choose another name");
            }
        }
    }

    fn repeated_declarations(&mut self) {
        let mut declarations: Vec<Declaration<'_>> = self.file.all_declarations().collect();
        declarations.sort_by_key(|declared| declared.name_span.start);
        let mut first: FxHashMap<(&str, &str), &Declaration<'_>> = FxHashMap::default();
        first.reserve(declarations.len());
        for declared in &declarations {
            let earlier = *first.entry((scope_of(declared), declared.name)).or_insert(declared);
            if std::ptr::eq(earlier, declared) {
                continue;
            }
            let line = earlier.at_name().line();
            let fact = format!("{declared} has the name of the {} on line {line}", earlier.element);
            let help = if earlier.owner == declared.owner {
                "rename one of them"
            } else {
                "rename one of them; an enum's values share the scope around it"
            };
            self.add(declared.subject(), declared.name_span, fact, help);
        }
    }

    fn types_that_imports_define(&mut self) {
        let file = self.file;
        for import in file.imports.iter().filter(|import| !import.is_guessed) {
            let Some(other) = self.schema.file_of(import) else { continue };
            if other.package != file.package || other.path() == file.path() {
                continue;
            }
            let messages = file.messages.iter().map(|message| (&message.name, &message.name_span));
            for (name, span) in
                messages.chain(file.enums.iter().map(|declared| (&declared.name, &declared.name_span)))
            {
                let is_outermost = name.parent() == file.package.as_str();
                if is_outermost
                    && (other.message(name.as_str()).is_some() || other.enumeration(name.as_str()).is_some())
                {
                    self.add(
                        name,
                        span,
                        format!("`{name}` is also defined in {:?}", import.name),
                        "rename one of them",
                    );
                }
            }
        }
    }

    fn reserved_names<'r>(&mut self, owner: &FullName, reserved: &'r Reserved) -> FxHashSet<&'r str> {
        let mut names: FxHashSet<&str> = FxHashSet::default();
        for (name, span) in reserved.names.iter().zip(&reserved.name_spans) {
            if !names.insert(name) {
                self.add(
                    owner,
                    span,
                    format!("the name `{name}` is reserved twice"),
                    "remove one of the two",
                );
            }
        }
        names
    }

    fn repeated_json_names(&mut self, message: &Message) {
        if message.options.is_true("deprecated_legacy_json_field_conflicts") {
            return;
        }
        let mut first: FxHashMap<String, &str> = FxHashMap::default();
        first.reserve(message.fields.len());
        for field in &message.fields {
            let earlier = *first.entry(field.json_name()).or_insert(field.name());
            if earlier != field.name() {
                let fact = format!(
                    "fields `{earlier}` and `{}` are both `{}` in JSON",
                    field.name(),
                    field.json_name()
                );
                self.add(&field.full_name, &field.name_span, fact, "rename one of them");
            }
        }
    }
}

/// As in C++, an enum's values are named beside the enum and not inside it.
fn scope_of<'a>(declared: &Declaration<'a>) -> &'a str {
    match declared.element {
        Element::EnumValue => declared.owner.rsplit_once('.').map_or("", |(around, _)| around),
        _ => declared.owner,
    }
}
