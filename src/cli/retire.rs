//! `retire`: removes what is deprecated, and lists the Go that still needs it.

use anyhow::Result;

use super::Context;
use super::editing::Writing;
use crate::base::{names, paths};
use crate::edit::{retire, subject};
use crate::engine::{Flags, Plan, Policy, Remains};
use crate::report::{Format, Report, terminal};
use crate::schema::Declaration;

#[derive(clap::Args)]
pub struct Args {
    /// Fields, enum values or RPCs, as in `pkg.Message.field` [default: the deprecated REST-type fields]
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<String>,
    /// Also remove the Go that sets the fields or falls back to them, and regenerate. This runs the plugins
    #[arg(long)]
    go: bool,
    #[command(flatten)]
    writing: Writing,
    /// How to print errors
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let schema = context.schema()?.complete()?;
    let retirees: Vec<Declaration<'_>> = retire::choose(&schema, &args.subjects)?;
    if retirees.is_empty() {
        terminal::note("there is nothing left to retire");
        return Ok(Report::default());
    }
    let policy = Policy::new(&context.workspace, &Flags { allow: &[], deny: &[], deny_rest_types: false })?;
    let (editing, is_diff) = (args.writing.editing(context, &policy), args.writing.diff);
    let (plan, remains): (Plan, Remains) = if args.go {
        editing.retire_with_go(&schema, &retirees)?
    } else {
        editing.retire(&schema, &retirees)?
    };

    let verb = if is_diff { "would retire" } else { "retired" };
    let mut lines: Vec<String> =
        retirees.iter().map(|retiree| format!("{verb} {}", described(retiree))).collect();
    if args.go && !is_diff {
        lines
            .extend(plan.change().files().iter().map(|file| format!("changed {}", paths::shown(&file.path))));
    }
    let Remains { uses, errors, breaks_build } = remains;
    let left: Vec<String> = uses
        .iter()
        .map(|found| format!("  {found}"))
        .chain(errors.iter().map(|error| format!("  {error}")))
        .collect();
    let next: Option<&str> = if is_diff { None } else { next_step(args.go, !left.is_empty()) };
    lines.extend(
        (!left.is_empty()).then(|| format!("\nstill used by {} of Go:", names::counted(left.len(), "line"))),
    );
    lines.extend(left.into_iter().chain(next.map(|step| format!("\nnext, {step}"))));
    let mut report: Report = args.writing.show_or_write(plan, context, args.format, Report::default())?;
    if args.format == Format::Human && !is_diff {
        terminal::out(&(lines.join("\n") + "\n"))?;
    } else {
        terminal::note(&lines.join("\n"));
    }
    report.is_unfinished |= args.go && breaks_build;
    Ok(report)
}

fn described(retiree: &Declaration<'_>) -> String {
    let of_field: Option<i32> = subject::field_of(retiree).map(|(_, field)| field.number);
    let number: Option<i32> = of_field.or(subject::value_of(retiree).map(|(_, value)| value.number));
    format!(
        "{}{}",
        subject::full_name(retiree),
        number.map(|number| format!(" = {number}")).unwrap_or_default()
    )
}

fn next_step(with_go: bool, has_remains: bool) -> Option<&'static str> {
    match (with_go, has_remains) {
        (true, true) => Some("change those lines, which could not be edited with certainty"),
        (true, false) => None,
        (false, true) => Some("run `protowarden generate`, and change those lines"),
        (false, false) => Some("run `protowarden generate`"),
    }
}
