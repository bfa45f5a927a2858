use anyhow::Result;

use super::Context;
use crate::base::change::Change;
use crate::base::{names, paths};
use crate::edit::go::EditedFiles;
use crate::edit::peers::{Leftover, Migration, Users};
use crate::edit::retire::{self, Retiree};
use crate::engine::Regenerated;
use crate::report::{self, Format, Report, terminal};
use crate::workspace::Tests;

#[derive(clap::Args)]
pub struct Args {
    /// Fields, as in `pkg.Message.field` [default: the deprecated REST-type fields]
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<String>,
    /// Also remove the Go that sets them or falls back to them, and regenerate. This runs the plugins
    #[arg(long)]
    go: bool,
    /// Show the change, and write nothing
    #[arg(long)]
    diff: bool,
    /// How to print errors
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let schema = context.schema()?.complete()?;
    let retirees: Vec<Retiree<'_>> = retire::choose(&schema, &args.subjects)?;
    let migrations: Vec<Migration<'_>> = retirees
        .iter()
        .map(|&Retiree { file, message, field }| Migration::of(&schema, file, message, field))
        .collect();
    let users = Users::find(&context.workspace, &context.toolchain, &schema, &migrations, Tests::Included)?;
    let Some(mut users) = users else {
        terminal::note("there is nothing left to retire");
        return Ok(Report::default());
    };
    let (mut change, mut notes): (Change, Vec<String>) = (retire::plan(&retirees)?, Vec::new());
    if args.go {
        let mut go = EditedFiles::default();
        users = users.complete()?;
        users.retire(&mut go)?;
        let regenerated = Regenerated::after(&context.workspace, &context.toolchain, &schema, change)?;
        notes = regenerated.notes();
        change = regenerated.with(&go);
    }
    let leftovers: Vec<Leftover> = users.leftovers()?;
    if args.diff {
        report::print_diff(&change.diff(), args.format)?;
    } else {
        change.apply(&context.workspace.root)?;
    }

    let verb = if args.diff { "would retire" } else { "retired" };
    let mut lines: Vec<String> = retirees
        .iter()
        .map(|Retiree { field, .. }| format!("{verb} {} = {}", field.full_name, field.number))
        .collect();
    if args.go && !args.diff {
        lines.extend(change.files().iter().map(|file| format!("changed {}", paths::shown(&file.path))));
    }
    if !leftovers.is_empty() {
        lines.push(format!("\nstill used by {} of Go:", names::counted(leftovers.len(), "line")));
        lines.extend(leftovers.iter().map(line));
    }
    lines.extend(users.problems.iter().map(|problem| format!("not searched: {problem:#}")));
    lines.extend(notes);
    lines.extend(next_step(args, !leftovers.is_empty()).map(|step| format!("\nnext, {step}")));
    if args.format == Format::Human && !args.diff {
        terminal::out(&(lines.join("\n") + "\n"))?;
    } else {
        terminal::note(&lines.join("\n"));
    }
    Ok(Report::default())
}

fn next_step(args: &Args, has_leftovers: bool) -> Option<&'static str> {
    match (args.go, has_leftovers) {
        _ if args.diff => None,
        (true, true) => Some("change those lines, which could not be edited with certainty"),
        (true, false) => None,
        (false, true) => Some("run `protowarden generate`, and change those lines"),
        (false, false) => Some("run `protowarden generate`"),
    }
}

fn line(Leftover { location, is_uncertain }: &Leftover) -> String {
    let code: &str = location.source.slice(&location.source.lines_around(&location.span)).trim();
    let caveat = if *is_uncertain { "  (or another type's field of that name)" } else { "" };
    format!("  {location}: {code}{caveat}")
}
