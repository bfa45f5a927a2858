use anyhow::Result;

use super::Context;
use crate::base::names;
use crate::edit::leftovers::{self, Leftover};
use crate::edit::retire;
use crate::report::{self, Format, Report, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Fields, as in `pkg.Message.field` [default: the deprecated REST-type fields]
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<String>,
    /// Show the change, and write nothing
    #[arg(long)]
    diff: bool,
    /// How to print errors
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let schema = context.schema()?.complete()?;
    let retirees = retire::choose(&schema, &args.subjects)?;
    if retirees.is_empty() {
        terminal::note("there is nothing left to retire");
        return Ok(Report::default());
    }
    let change = retire::plan(&retirees)?;
    let (leftovers, unread) = leftovers::find(&context.workspace, &schema, &retirees, &context.toolchain)?;
    if args.diff {
        report::print_diff(&change.diff(), args.format)?
    } else {
        change.apply(&context.workspace.root)?
    }

    let verb = if args.diff { "would retire" } else { "retired" };
    let mut lines: Vec<String> = retirees
        .iter()
        .map(|retiree| format!("{verb} {} = {}", retiree.field.full_name, retiree.field.number))
        .collect();
    if !leftovers.is_empty() {
        lines.push(format!("\nstill used by {} of Go:", names::counted(leftovers.len(), "line")));
        lines.extend(leftovers.iter().map(line));
    }
    lines.extend(unread.iter().map(|problem| format!("not searched: {problem:#}")));
    if !args.diff {
        lines.push(format!(
            "\nnext, run `protowarden generate`{}",
            if leftovers.is_empty() { "" } else { ", and change those lines" }
        ));
    }
    if args.format == Format::Human && !args.diff {
        terminal::out(&(lines.join("\n") + "\n"))?
    } else {
        terminal::note(&lines.join("\n"))
    }
    Ok(Report::default())
}

fn line(Leftover { location, is_uncertain }: &Leftover) -> String {
    let code = location.source.slice(&location.source.lines_around(&location.span)).trim();
    format!(
        "  {location}: {code}{}",
        if *is_uncertain { "  (or another type's field of that name)" } else { "" }
    )
}
