use anyhow::{Result, bail};

use super::options::{Fixing, Reporting};
use super::{Context, lint};
use crate::problem::Problem;
use crate::report::{self, Format, Report, terminal};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context, &[])?, args.reporting.format);
    lint::fixed(context, &args.fixing, format, |schema, is_last| {
        let (report, comparisons) = lint::with_drift(context, schema, &policy, Report::default(), &[]);
        if comparisons.is_empty() && report.problems.is_empty() && schema.problems.is_empty() {
            let help = "add a `[[drift]]` entry with `struct` and `message` to protowarden.toml; `protowarden init` proposes some";
            bail!(Problem::new("there is no struct and message to compare").help(help));
        }
        if is_last && format == Format::Human {
            terminal::out(&comparisons.iter().map(report::drift_table).collect::<String>())?;
        }
        Ok(report)
    })
}
