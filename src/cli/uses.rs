//! `uses`: who sets and reads a declaration, and what goes by its name.

use anyhow::Result;
use serde::Serialize;

use super::Context;
use crate::base::source::Location;
use crate::base::{names, paths};
use crate::edit::by_name::{self, NameUse};
use crate::edit::subject;
use crate::edit::uses::{self, Certainty, Found, Target, Use};
use crate::report::{self, Verdict, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A field, oneof, message, enum, enum value, service or RPC, as in `Message.field`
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
    uses: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    kind: String,
    path: String,
    line: usize,
    column: usize,
    certainty: &'static str,
    code: &'a str,
    /// How it goes by the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// The line for people, after the kind.
    #[serde(skip)]
    text: String,
}

pub fn run(args: &Args, context: &Context) -> Result<Verdict> {
    let Context { workspace, toolchain } = context;
    let schema = context.schema()?.complete()?;
    let targets: Vec<Target<'_>> = subject::named(&schema, &args.subject, &uses::KINDS)?;
    let Found { mut uses, mut problems, .. } = uses::find(workspace, toolchain, &schema, &targets)?;
    let mut named: Vec<NameUse> = by_name::in_schema(&schema, &targets[0]);
    if problems.is_empty() {
        match by_name::in_go(workspace, toolchain, &schema, &targets) {
            Ok(in_go) => named.extend(in_go),
            Err(problem) => problems.push(problem),
        }
    }
    uses.retain(|found| named.iter().all(|other| other.location != found.location));

    let rows: Vec<Row<'_>> = uses.iter().map(Row::of_use).chain(named.iter().map(Row::of_name)).collect();
    let subject: String = subject::full_name(&targets[0]).to_string();
    terminal::out(&match args.format {
        Format::Human => {
            let width: usize = rows.iter().map(|row| row.kind.len()).max().unwrap_or(0);
            rows.iter().map(|row| format!("{:width$}  {}\n", row.kind, row.text)).collect()
        }
        Format::Json => {
            serde_json::to_string_pretty(&Document { version: 1, subject: subject.clone(), uses: rows })?
                + "\n"
        }
    })?;
    if !problems.is_empty() {
        problems.iter().for_each(report::print_error);
        return Ok(Verdict::CouldNotRun);
    }
    let by_name: String =
        if named.is_empty() { String::new() } else { format!(", and {} by name", named.len()) };
    terminal::note(&format!(
        "{} `{subject}` has {} in Go, {} of them in tests{by_name}",
        targets[0].element,
        names::counted(uses.len(), "use"),
        uses.iter().filter(|found| found.is_in_test()).count(),
    ));
    Ok(Verdict::Clean)
}

impl<'a> Row<'a> {
    fn of_use(found: &'a Use) -> Self {
        let certainty: &str = match found.certainty {
            Certainty::Resolved => "resolved",
            Certainty::ThroughInterface => "through-interface",
            Certainty::NameOnly => "name-only",
        };
        Self::new(&found.location, found.kind.to_string(), certainty, found.to_string())
    }

    fn of_name(found: &'a NameUse) -> Self {
        let row = Self::new(&found.location, "name".to_owned(), "by-name", found.to_string());
        Self { reason: Some(found.reason.to_string()), ..row }
    }

    fn new(location: &'a Location, kind: String, certainty: &'static str, text: String) -> Self {
        let ((line, column), path) = (location.start(), paths::shown(location.path()));
        Self { kind, path, line, column, certainty, code: uses::code_at(location), reason: None, text }
    }
}
