//! Reads proto2, proto3 and editions into the model. It checks syntax only; a compiler checks the rest.

mod cursor;

use std::ops::RangeInclusive;
use std::sync::Arc;

use self::cursor::{Cursor, Parsed};
use super::lexer::Token;
use super::model::*;
use super::name::FullName;
use super::options::Options;
use super::type_ref::TypeRef;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};

pub fn parse(source: &Arc<Source>) -> Result<ProtoFile, Problem> {
    let (cursor, comments) = Cursor::new(source);
    let file = ProtoFile {
        source: Arc::clone(source),
        syntax: Syntax::default(),
        syntax_statement: None,
        package: FullName::default(),
        package_statement: None,
        imports: Vec::new(),
        options: Options::default(),
        messages: Vec::new(),
        enums: Vec::new(),
        extends: Vec::new(),
        services: Vec::new(),
        comments,
        custom_options: Vec::new(),
    };
    let mut parser = Parser { cursor, file, depth: 0 };
    while parser.cursor.kind().is_some() {
        parser.top_level_statement()?;
    }
    Ok(in_package(ProtoFile { custom_options: parser.cursor.custom_options, ..parser.file }))
}

/// The package statement may come last, so names get their package once all is read.
fn in_package(mut file: ProtoFile) -> ProtoFile {
    let qualify = |name: &mut FullName| *name = file.package.join(name.as_str());
    for message in &mut file.messages {
        qualify(&mut message.name);
        message.fields.iter_mut().for_each(|field| qualify(&mut field.full_name));
    }
    for extend in &mut file.extends {
        qualify(&mut extend.scope);
        extend.fields.iter_mut().for_each(|field| qualify(&mut field.full_name));
    }
    file.enums.iter_mut().for_each(|declared| qualify(&mut declared.name));
    file.services
        .iter_mut()
        .flat_map(|service| &mut service.methods)
        .for_each(|method| qualify(&mut method.name));
    file.messages.sort_by_key(|message| message.name_span.start);
    file
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    file: ProtoFile,
    depth: usize,
}

impl Parser<'_> {
    fn top_level_statement(&mut self) -> Parsed<()> {
        let start = self.cursor.start();
        match self.cursor.peek(0) {
            ";" => self.cursor.expect(";")?,
            "syntax" | "edition" => {
                self.file.syntax = self.syntax()?;
                self.file.syntax_statement = Some(self.finish(start)?);
            }
            "package" => {
                self.cursor.advance();
                self.file.package = FullName::new(self.cursor.dotted_name()?);
                self.file.package_statement = Some(self.finish(start)?);
            }
            "import" => {
                self.cursor.advance();
                let is_public = self.cursor.eat("public");
                let _ = self.cursor.eat("weak") || self.cursor.eat("option");
                let import = Import { name: self.cursor.text()?, is_public, statement: self.finish(start)? };
                self.file.imports.push(import);
            }
            "option" => option_statement(&mut self.cursor, &mut self.file.options)?,
            "service" => self.service()?,
            _ if self.definition(&FullName::default())? => {}
            _ => return Err(self.cursor.expected("`message`, `enum`, `service`, `import` or `option`")),
        }
        Ok(())
    }

    fn syntax(&mut self) -> Parsed<Syntax> {
        let keyword = self.cursor.advance();
        self.cursor.expect("=")?;
        let (name, span) = self.cursor.spanned(Cursor::text)?;
        match (keyword, name.as_str(), name.parse()) {
            ("syntax", "proto2", _) => Ok(Syntax::Proto2),
            ("syntax", "proto3", _) => Ok(Syntax::Proto3),
            ("edition", _, year) => Ok(Syntax::Editions(year.unwrap_or(u16::MAX))),
            _ => Err(self.cursor.error(span, "the syntax is \"proto2\" or \"proto3\"")),
        }
    }

    /// Reads the `;` of the statement that began at `start`.
    fn finish(&mut self, start: usize) -> Parsed<Span> {
        self.cursor.expect(";")?;
        Ok(start..self.cursor.end())
    }

    fn block(&mut self, mut statement: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<Span> {
        let start = self.cursor.start();
        self.cursor.expect("{")?;
        self.depth += 1;
        self.cursor.check_depth(self.depth)?;
        while self.cursor.kind().is_some() && self.cursor.peek(0) != "}" {
            if !self.cursor.eat(";") {
                statement(self)?;
            }
        }
        self.cursor.expect("}")?;
        self.depth -= 1;
        Ok(start..self.cursor.end())
    }

    /// Reads a message, an enum or an `extend` block, if one is next.
    fn definition(&mut self, scope: &FullName) -> Parsed<bool> {
        if matches!(self.cursor.peek(0), "export" | "local") && self.cursor.peek(3) == "{" {
            self.cursor.advance();
        }
        if self.cursor.eat("message") {
            let (name, name_span) = self.cursor.spanned(Cursor::word)?;
            self.message(scope.join(name), name_span)?;
        } else if self.cursor.eat("enum") {
            self.enumeration(scope)?;
        } else if self.cursor.eat("extend") {
            let mut extend = Extend { scope: scope.clone(), extendee: self.type_ref()?, fields: Vec::new() };
            self.block(|parser| parser.field(scope).map(|field| extend.fields.push(field)))?;
            self.file.extends.push(extend);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn message(&mut self, name: FullName, name_span: Span) -> Parsed<()> {
        let mut message = Message { name, name_span, ..Message::default() };
        message.body = self.block(|parser| parser.message_statement(&mut message))?;
        self.file.messages.push(message);
        Ok(())
    }

    fn message_statement(&mut self, message: &mut Message) -> Parsed<()> {
        match self.cursor.peek(0) {
            "option" => option_statement(&mut self.cursor, &mut message.options),
            "reserved" => self.reserved(&mut message.reserved, MAX_FIELD_NUMBER),
            "oneof" => self.oneof(message),
            "extensions" => {
                self.cursor.advance();
                message.extension_ranges.extend(self.list(|parser| parser.range(MAX_FIELD_NUMBER))?);
                self.bracketed_options()?;
                self.cursor.expect(";")
            }
            _ if self.definition(&message.name)? => Ok(()),
            _ => self.field(&message.name).map(|field| message.fields.push(field)),
        }
    }

    fn oneof(&mut self, message: &mut Message) -> Parsed<()> {
        let start = self.cursor.start();
        self.cursor.advance();
        let name = self.cursor.word()?.to_owned();
        let oneof = Some(message.oneofs.len());
        let body = self.block(|parser| match parser.cursor.peek(0) {
            "option" => option_statement(&mut parser.cursor, &mut Options::default()),
            _ => parser.field(&message.name).map(|field| message.fields.push(Field { oneof, ..field })),
        })?;
        message.oneofs.push(Oneof { name, statement: start..body.end });
        Ok(())
    }

    fn field(&mut self, scope: &FullName) -> Parsed<Field> {
        let start = self.cursor.start();
        let labels =
            [("optional", Label::Optional), ("required", Label::Required), ("repeated", Label::Repeated)];
        let label = labels
            .into_iter()
            .find(|(word, _)| self.cursor.eat(word))
            .map_or(Label::None, |(_, label)| label);
        let is_group = self.cursor.eat("group");
        let (map_key, ty) = self.field_type()?;
        // A group's one name is that of its type and, in lower case, that of its field.
        let (name, name_span) = match is_group {
            true => (ty.written.to_ascii_lowercase(), ty.span.clone()),
            false => self.cursor.spanned(|cursor| cursor.word().map(str::to_owned))?,
        };
        self.cursor.expect("=")?;
        let (number, number_span) = self.cursor.spanned(Cursor::integer)?;
        let options = self.bracketed_options()?;
        match is_group {
            true => self.message(scope.join(&ty.written), ty.span.clone())?,
            false => self.cursor.expect(";")?,
        }
        let (full_name, statement) = (scope.join(&name), start..self.cursor.end());
        Ok(Field {
            full_name,
            name_span,
            number,
            number_span,
            label,
            map_key,
            ty,
            is_group,
            oneof: None,
            options,
            statement,
        })
    }

    /// A map's key type, and the type of the field or of the map's values.
    fn field_type(&mut self) -> Parsed<(Option<TypeRef>, TypeRef)> {
        if (self.cursor.peek(0), self.cursor.peek(1)) != ("map", "<") {
            return Ok((None, self.type_ref()?));
        }
        self.cursor.advance();
        self.cursor.advance();
        let key = self.type_ref()?;
        self.cursor.expect(",")?;
        let value = self.type_ref()?;
        self.cursor.expect(">")?;
        Ok((Some(key), value))
    }

    fn type_ref(&mut self) -> Parsed<TypeRef> {
        let (written, span) = self.cursor.spanned(Cursor::dotted_name)?;
        Ok(TypeRef::new(written, span))
    }

    fn bracketed_options(&mut self) -> Parsed<Options> {
        let mut options = Options::default();
        if self.cursor.eat("[") {
            self.list(|parser| parser.cursor.setting(&mut options.0))?;
            self.cursor.expect("]")?;
        }
        Ok(options)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.cursor.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn reserved(&mut self, reserved: &mut Reserved, max: i32) -> Parsed<()> {
        self.cursor.advance();
        match self.cursor.kind() {
            Some(Token::Text) => reserved.names.extend(self.list(|parser| parser.cursor.text())?),
            Some(Token::Word) => {
                reserved.names.extend(self.list(|parser| parser.cursor.word().map(str::to_owned))?)
            }
            _ => reserved.numbers.extend(self.list(|parser| parser.range(max))?),
        }
        self.cursor.expect(";")
    }

    fn range(&mut self, max: i32) -> Parsed<RangeInclusive<i32>> {
        let first = self.cursor.integer()?;
        if !self.cursor.eat("to") {
            return Ok(first..=first);
        }
        Ok(first..=if self.cursor.eat("max") { max } else { self.cursor.integer()? })
    }

    fn enumeration(&mut self, scope: &FullName) -> Parsed<()> {
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        let mut declared = Enum { name: scope.join(name), name_span, ..Enum::default() };
        self.block(|parser| match parser.cursor.peek(0) {
            "option" => option_statement(&mut parser.cursor, &mut declared.options),
            "reserved" => parser.reserved(&mut declared.reserved, i32::MAX),
            _ => parser.enum_value().map(|value| declared.values.push(value)),
        })?;
        self.file.enums.push(declared);
        Ok(())
    }

    fn enum_value(&mut self) -> Parsed<EnumValue> {
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        self.cursor.expect("=")?;
        let number = self.cursor.integer()?;
        self.bracketed_options()?;
        self.cursor.expect(";")?;
        Ok(EnumValue { name: name.to_owned(), name_span, number })
    }

    fn service(&mut self) -> Parsed<()> {
        self.cursor.advance();
        let name = FullName::new(self.cursor.word()?);
        let mut methods = Vec::new();
        self.block(|parser| match parser.cursor.peek(0) {
            "option" => option_statement(&mut parser.cursor, &mut Options::default()),
            _ => parser.method(&name).map(|method| methods.push(method)),
        })?;
        self.file.services.push(Service { methods });
        Ok(())
    }

    fn method(&mut self, service: &FullName) -> Parsed<Method> {
        let start = self.cursor.start();
        self.cursor.expect("rpc")?;
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        let request = self.payload()?;
        self.cursor.expect("returns")?;
        let response = self.payload()?;
        let mut options = Options::default();
        let Span { end, .. } = match self.cursor.peek(0) {
            "{" => self.block(|parser| option_statement(&mut parser.cursor, &mut options))?,
            _ => self.finish(start)?,
        };
        Ok(Method { name: service.join(name), name_span, request, response, options, statement: start..end })
    }

    fn payload(&mut self) -> Parsed<Payload> {
        self.cursor.expect("(")?;
        let is_stream = self.cursor.eat("stream");
        let ty = self.type_ref()?;
        self.cursor.expect(")")?;
        Ok(Payload { ty, is_stream })
    }
}

fn option_statement(cursor: &mut Cursor<'_>, options: &mut Options) -> Parsed<()> {
    cursor.expect("option")?;
    cursor.setting(&mut options.0)?;
    cursor.expect(";")
}
