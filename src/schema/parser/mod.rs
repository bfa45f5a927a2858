//! Reads proto2, proto3 and editions into the model. It checks syntax only; a compiler checks the rest.

mod cursor;
mod lists;
mod recovery;

use std::borrow::Cow;
use std::sync::Arc;

use self::cursor::{Cursor, Parsed};
use self::recovery::Recovery;
use super::model::*;
use super::name::FullName;
use super::options::Options;
use super::type_ref::TypeRef;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};

/// Fails with the first syntax error.
pub fn parse(source: &Arc<Source>) -> Result<ProtoFile, Problem> {
    let file: ProtoFile = parse_leniently(source);
    match file.damage.errors.first() {
        Some(error) => Err(error.clone()),
        None => Ok(file),
    }
}

/// Leaves out each statement that does not parse. The file's `damage` says which.
pub fn parse_leniently(source: &Arc<Source>) -> ProtoFile {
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
        damage: Damage::default(),
        custom_options: Vec::new(),
        option_names: Vec::new(),
        messages_by_name: Vec::new(),
        enums_by_name: Vec::new(),
        surroundings: Default::default(),
    };
    let mut parser = Parser { recovery: Recovery::new(&cursor), cursor, file, depth: 0 };
    while parser.cursor.kind().is_some() {
        parser.statement(Parser::top_level_statement);
    }
    let Cursor { custom_options, option_names, .. } = parser.cursor;
    in_package(ProtoFile { custom_options, option_names, damage: parser.recovery.damage, ..parser.file })
}

/// The package statement may come last, so names get their package once all is read.
fn in_package(mut file: ProtoFile) -> ProtoFile {
    let qualify = |name: &mut FullName| *name = file.package.join(name.as_str());
    for message in &mut file.messages {
        qualify(&mut message.name);
        message.id = super::MessageId::new(&file.source.path, &message.name);
        message.fields.iter_mut().for_each(|field| qualify(&mut field.full_name));
    }
    for extend in &mut file.extends {
        qualify(&mut extend.scope);
        extend.fields.iter_mut().for_each(|field| qualify(&mut field.full_name));
    }
    file.enums.iter_mut().for_each(|declared| qualify(&mut declared.name));
    for service in &mut file.services {
        qualify(&mut service.name);
        service.methods.iter_mut().for_each(|method| qualify(&mut method.name));
    }
    file.messages.sort_by_key(|message| message.name_span.start);
    file.messages_by_name = order_of(file.messages.iter().map(|message| &message.name).collect());
    file.enums_by_name = order_of(file.enums.iter().map(|declared| &declared.name).collect());
    file
}

fn order_of(names: Vec<&FullName>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&index| names.get(index));
    order
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    file: ProtoFile,
    depth: usize,
    recovery: Recovery,
}

impl Parser<'_> {
    /// Reads one statement with `read`, or passes over it.
    fn statement(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) {
        let first: usize = self.cursor.next;
        if let Err(error) = read(self) {
            self.recovery.pass_over(&mut self.cursor, first, error);
        }
    }

    fn top_level_statement(&mut self) -> Parsed<()> {
        let start = self.cursor.start();
        match self.cursor.peek(0) {
            ";" => self.cursor.expect(";")?,
            keyword @ ("syntax" | "edition") if self.cursor.end() > 0 => {
                let cause = format!("`{keyword}` must be the first statement");
                return Err(self.cursor.error(start..start + keyword.len(), &cause));
            }
            keyword @ "package" if self.file.package_statement.is_some() => {
                return Err(self.cursor.error(start..start + keyword.len(), "a file has only one `package`"));
            }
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
                if matches!(self.cursor.peek(0), "weak" | "option") {
                    self.cursor.advance();
                }
                let (name, statement) = (self.cursor.text()?, self.finish(start)?);
                self.file.imports.push(Import { name, is_public, statement, slot: None, is_guessed: false });
            }
            "option" => self.cursor.option_statement(&mut self.file.options.0)?,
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
        match (keyword, name.as_str()) {
            ("syntax", "proto2") => Ok(Syntax::Proto2),
            ("syntax", "proto3") => Ok(Syntax::Proto3),
            ("edition", "2023") => Ok(Syntax::Editions(2023)),
            ("edition", "2024") => Ok(Syntax::Editions(2024)),
            ("edition", "2026") => Ok(Syntax::Editions(2026)),
            // An edition sets the defaults that every rule goes by.
            ("edition", _) => Err(self
                .cursor
                .error(span, "this protowarden knows the editions \"2023\", \"2024\" and \"2026\"")),
            _ => Err(self.cursor.error(span, "the syntax is \"proto2\" or \"proto3\"")),
        }
    }

    /// Reads the `;` of the statement that began at `start`. One that lacks only that still counts.
    fn finish(&mut self, start: usize) -> Parsed<Span> {
        if let Err(error) = self.cursor.expect(";") {
            if !self.cursor.is_past_statement() {
                return Err(error);
            }
            let error: Problem = self.cursor.at_end_of_line(error);
            self.recovery.report(&mut self.cursor, error);
        }
        Ok(start..self.cursor.end())
    }

    fn block(&mut self, mut statement: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<Span> {
        let start = self.cursor.start();
        self.cursor.expect("{")?;
        self.cursor.check_depth(self.depth + 1)?;
        self.depth += 1;
        loop {
            if self.recovery.ends_unclosed_block(&mut self.cursor, start) || self.cursor.eat("}") {
                break;
            }
            if !self.cursor.eat(";") {
                self.statement(&mut statement);
            }
        }
        self.depth -= 1;
        Ok(start..self.cursor.end())
    }

    /// Reads a message, an enum or an `extend` block, if one is next.
    fn definition(&mut self, scope: &FullName) -> Parsed<bool> {
        let start = self.cursor.start();
        if matches!(self.cursor.peek(0), "export" | "local") && self.cursor.peek(3) == "{" {
            self.cursor.advance();
        }
        if self.cursor.eat("message") {
            let (name, name_span) = self.cursor.spanned(Cursor::word)?;
            self.message(scope.join(name), name_span, start)?;
        } else if self.cursor.eat("enum") {
            self.enumeration(scope, start)?;
        } else if self.cursor.eat("extend") {
            let (extendee, mut fields) = (self.cursor.type_ref()?, Vec::new());
            let body = self.block(|parser| parser.field(scope).map(|field| fields.push(field)))?;
            self.file.extends.push(Extend {
                scope: scope.clone(),
                extendee,
                fields,
                statement: start..body.end,
            });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn message(&mut self, name: FullName, name_span: Span, start: usize) -> Parsed<()> {
        let mut message = Message { name, name_span, ..Message::default() };
        message.body = self.block(|parser| parser.message_statement(&mut message))?;
        message.statement = start..message.body.end;
        self.file.messages.push(message);
        Ok(())
    }

    fn message_statement(&mut self, message: &mut Message) -> Parsed<()> {
        match self.cursor.peek(0) {
            "option" => self.cursor.option_statement(&mut message.options.0),
            "reserved" => self.cursor.reserved(&mut message.reserved, MAX_FIELD_NUMBER),
            "oneof" => self.oneof(message),
            "extensions" => {
                self.cursor.advance();
                for (range, span) in self.cursor.list(|cursor| cursor.range(MAX_FIELD_NUMBER))? {
                    message.extension_ranges.push(range);
                    message.extension_spans.push(span);
                }
                message.extension_options.0.extend(self.cursor.bracketed_options()?.0);
                self.cursor.expect(";")
            }
            _ if self.definition(&message.name)? => Ok(()),
            _ => self.field(&message.name).map(|field| message.fields.push(field)),
        }
    }

    fn oneof(&mut self, message: &mut Message) -> Parsed<()> {
        let start = self.cursor.start();
        self.cursor.advance();
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        let (oneof, mut options) = (Some(message.oneofs.len()), Options::default());
        let body = self.block(|parser| match parser.cursor.peek(0) {
            "option" => parser.cursor.option_statement(&mut options.0),
            _ => parser.field(&message.name).map(|field| message.fields.push(Field { oneof, ..field })),
        })?;
        message.oneofs.push(Oneof { name: name.to_owned(), name_span, options, statement: start..body.end });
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
        let (name, name_span) = if is_group {
            (Cow::Owned(ty.written.to_ascii_lowercase()), ty.span.clone())
        } else {
            self.cursor.spanned(|cursor| cursor.word().map(Cow::Borrowed))?
        };
        self.cursor.expect("=")?;
        let (number, number_span) = self.cursor.spanned(Cursor::integer)?;
        let options = self.cursor.bracketed_options()?;
        if is_group {
            self.message(scope.join(&ty.written), ty.span.clone(), start)?;
        } else {
            self.finish(start)?;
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
            return Ok((None, self.cursor.type_ref()?));
        }
        self.cursor.advance();
        self.cursor.advance();
        let key = self.cursor.type_ref()?;
        self.cursor.expect(",")?;
        let value = self.cursor.type_ref()?;
        self.cursor.expect(">")?;
        Ok((Some(key), value))
    }

    fn enumeration(&mut self, scope: &FullName, start: usize) -> Parsed<()> {
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        let mut declared = Enum { name: scope.join(name), name_span, ..Enum::default() };
        self.block(|parser| match parser.cursor.peek(0) {
            "option" => parser.cursor.option_statement(&mut declared.options.0),
            "reserved" => parser.cursor.reserved(&mut declared.reserved, i32::MAX),
            _ => parser.enum_value().map(|value| declared.values.push(value)),
        })?;
        self.file.enums.push(Enum { statement: start..self.cursor.end(), ..declared });
        Ok(())
    }

    fn enum_value(&mut self) -> Parsed<EnumValue> {
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        self.cursor.expect("=")?;
        let (number, number_span) = self.cursor.spanned(Cursor::integer)?;
        let options = self.cursor.bracketed_options()?;
        let statement = self.finish(name_span.start)?;
        Ok(EnumValue { name: name.to_owned(), name_span, number, number_span, options, statement })
    }

    fn service(&mut self) -> Parsed<()> {
        let start = self.cursor.start();
        self.cursor.advance();
        let (name, name_span) = self.cursor.spanned(Cursor::word)?;
        let mut service = Service { name: FullName::new(name), name_span, ..Service::default() };
        self.block(|parser| match parser.cursor.peek(0) {
            "option" => parser.cursor.option_statement(&mut service.options.0),
            _ => parser.method(&service.name).map(|method| service.methods.push(method)),
        })?;
        self.file.services.push(Service { statement: start..self.cursor.end(), ..service });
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
            "{" => self.block(|parser| parser.cursor.option_statement(&mut options.0))?,
            _ => self.finish(start)?,
        };
        Ok(Method { name: service.join(name), name_span, request, response, options, statement: start..end })
    }

    fn payload(&mut self) -> Parsed<Payload> {
        self.cursor.expect("(")?;
        let is_stream = self.cursor.eat("stream");
        let ty = self.cursor.type_ref()?;
        self.cursor.expect(")")?;
        Ok(Payload { ty, is_stream })
    }
}
