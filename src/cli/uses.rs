//! `uses`: who sets and reads a declaration, and whether it can go.

use anyhow::Result;
use serde::Serialize;

use super::Context;
use crate::base::{names, paths};
use crate::edit::subject;
use crate::edit::uses::{self, Certainty, Found, Kind, Target, Use};
use crate::report::{self, Verdict, terminal};
use crate::schema::Element;

#[derive(clap::Args)]
pub struct Args {
    /// A field, enum value, message, enum or RPC, as in `Message.field`
    subject: String,
    /// How to print the uses
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    subject: String,
    uses: Vec<JsonUse<'a>>,
}

#[derive(Serialize)]
struct JsonUse<'a> {
    kind: Kind,
    path: String,
    line: usize,
    column: usize,
    certainty: Certainty,
    code: &'a str,
}

pub fn run(args: &Args, context: &Context) -> Result<Verdict> {
    let schema = context.schema()?.complete()?;
    let targets: Vec<Target<'_>> = subject::named(&schema, &args.subject, &uses::KINDS)?;
    let Found { uses, problems, .. } = uses::find(&context.workspace, &context.toolchain, &schema, &targets)?;
    terminal::out(&match args.format {
        Format::Human => {
            let width: usize = uses.iter().map(|found| found.kind.to_string().len()).max().unwrap_or(0);
            uses.iter().map(|found| format!("{:width$}  {found}\n", found.kind)).collect()
        }
        Format::Json => {
            let subject: String = subject::full_name(&targets[0]).to_string();
            let document = Document { version: 1, subject, uses: uses.iter().map(JsonUse::from).collect() };
            serde_json::to_string_pretty(&document)? + "\n"
        }
    })?;
    if !problems.is_empty() {
        problems.iter().for_each(report::print_error);
        return Ok(Verdict::CouldNotRun);
    }
    terminal::note(&summary(&targets[0], &uses));
    Ok(Verdict::Clean)
}

impl<'a> From<&'a Use> for JsonUse<'a> {
    fn from(found: &'a Use) -> Self {
        let ((line, column), path) = (found.location.start(), paths::shown(found.location.path()));
        Self { kind: found.kind, path, line, column, certainty: found.certainty, code: found.code() }
    }
}

fn summary(target: &Target<'_>, uses: &[Use]) -> String {
    let in_code: Vec<&Use> = uses.iter().filter(|found| !found.is_in_test()).collect();
    let has = |kind: Kind| in_code.iter().any(|found| found.kind == kind);
    let counts = format!(
        "{} `{}` has {} in Go, {} of them in tests",
        target.element,
        subject::full_name(target),
        names::counted(uses.len(), "use"),
        uses.len() - in_code.len()
    );
    let unneeded = match target.element {
        Element::Field if !has(Kind::Read) => "reads",
        Element::Field if !has(Kind::Write) => "sets",
        Element::Rpc if !has(Kind::Call) => "calls",
        Element::EnumValue if in_code.is_empty() => "names",
        _ => return counts,
    };
    let step = if target.options.is_deprecated() { "" } else { "deprecate it, release that, and " };
    format!(
        "{counts}\nno Go of this checkout {unneeded} it outside tests. If no other program does, \
         {step}run `protowarden retire --go {}`",
        subject::full_name(target)
    )
}
