//! Which declaration a name in a file stands for, and where a declaration is named.

use super::declarations::{Declaration, Element};
use super::lexer::{Token, tokens};
use super::link::Schema;
use super::model::{Field, Import, ProtoFile};
use super::name::FullName;
use super::type_ref::TypeRef;
use crate::base::source::{Location, Span};

/// One word that stands for a declaration. `Job.Step` has two.
pub struct Mention<'a> {
    pub span: Span,
    pub declaration: Declaration<'a>,
}

impl Mention<'_> {
    /// A cursor just behind a word is at it too.
    pub fn is_at(&self, offset: usize) -> bool {
        (self.span.start..=self.span.end).contains(&offset)
    }
}

impl Schema {
    /// The names that `file` declares, and then those that it uses and that are at hand.
    pub fn mentions_in<'a>(&'a self, file: &'a ProtoFile) -> Vec<Mention<'a>> {
        let declared =
            file.all_declarations().map(|it| Mention { span: it.name_span.clone(), declaration: it });
        let mut mentions: Vec<Mention<'a>> = declared.collect();
        for ty in file.types().chain(&file.option_names) {
            let Some(home) = self.home_of(ty) else { continue };
            mentions.extend(file.parts_of(ty).filter_map(|(name, span)| {
                Some(Mention { span, declaration: home.type_or_extension(name)? })
            }));
        }
        mentions.extend(file.fields().filter_map(|(_, field)| self.default_of(field)));
        mentions
    }

    /// The places that use `declaration`, which may be that of another `Schema` of the same files.
    pub fn references_to(&self, declaration: &Declaration<'_>) -> Vec<Location> {
        let name: FullName = declaration.full_name();
        let mut places: Vec<Location> = Vec::new();
        for file in self.own_files() {
            // Files may repeat a full name. An absent import can only be told by the name.
            let may_mean_it = |ty: &&TypeRef| match self.home_of(ty) {
                Some(home) => home.path() == declaration.file.path(),
                None => !ty.is_scalar() && !ty.is_undefined(),
            };
            let parts =
                file.types().chain(&file.option_names).filter(may_mean_it).flat_map(|it| file.parts_of(it));
            let mut spans: Vec<Span> =
                parts.filter(|(part, _)| *part == name.as_str()).map(|(_, span)| span).collect();
            let defaults = file.fields().filter_map(|(_, field)| self.default_of(field));
            let defaults = defaults.filter(|it| it.declaration.at_name() == declaration.at_name());
            spans.extend(defaults.map(|mention| mention.span));
            spans.sort_by_key(|span| span.start);
            places.extend(spans.iter().map(|span| file.at(span)));
        }
        places
    }

    /// The enum value in `[default = VALUE]`.
    fn default_of(&self, field: &Field) -> Option<Mention<'_>> {
        let setting = field.options.get("default")?;
        let mut values = self.home_of(&field.ty)?.declarations(Element::EnumValue).into_iter();
        let declaration =
            values.find(|it| it.owner == field.ty.name.as_str() && Some(it.name) == setting.value.plain())?;
        Some(Mention { span: setting.value_span.clone(), declaration })
    }
}

impl ProtoFile {
    pub fn import_at(&self, offset: usize) -> Option<&Import> {
        self.imports.iter().find(|import| import.statement.contains(&offset))
    }

    /// Each word of a type's name, from the last to the first, with the full name that ends in it.
    pub(super) fn parts_of<'t>(&self, ty: &'t TypeRef) -> impl Iterator<Item = (&'t str, Span)> + use<'t> {
        let words = tokens(self.source.slice(&ty.span)).filter(|(token, _)| *token == Token::Word);
        let spans: Vec<Span> =
            words.map(|(_, it)| ty.span.start + it.start..ty.span.start + it.end).collect();
        ty.name.scopes().zip(spans.into_iter().rev())
    }

    fn type_or_extension<'a>(&'a self, name: &str) -> Option<Declaration<'a>> {
        let declared = |element, name: &'a FullName, name_span, statement, options| {
            let (owner, name) = (name.parent(), name.last());
            Some(Declaration { file: self, element, owner, name, name_span, statement, options })
        };
        if let Some(it) = self.message(name) {
            return declared(Element::Message, &it.name, &it.name_span, &it.statement, &it.options);
        }
        if let Some(it) = self.enumeration(name) {
            return declared(Element::Enum, &it.name, &it.name_span, &it.statement, &it.options);
        }
        let it: &Field =
            self.extends.iter().flat_map(|it| &it.fields).find(|it| it.full_name.as_str() == name)?;
        declared(Element::Extension, &it.full_name, &it.name_span, &it.statement, &it.options)
    }
}
