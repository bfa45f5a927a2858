use anyhow::{Result, bail};

use super::options::{Fixing, Reporting};
use super::{Context, fixing};
use crate::base::problem::Problem;
use crate::report::{Format, Report, table, terminal};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let (policy, format) = (args.reporting.policy(context)?, args.reporting.format);
    fixing::examine_and_fix(context, &args.fixing, format, |schema, is_last| {
        let mut run = context.run(&policy);
        let comparisons = run.drift(schema);
        run.go(schema);
        let outcome = run.finish(Some(schema));
        if comparisons.is_empty() && outcome.problems.is_empty() && schema.problems.is_empty() {
            let help = "add a `[[drift]]` entry with `struct` and `message` to protowarden.toml; `protowarden init` proposes some";
            bail!(Problem::new("there is no struct and message to compare").help(help));
        }
        if is_last && format == Format::Human {
            terminal::out(&comparisons.iter().map(table::drift_table).collect::<String>())?;
        }
        Ok(outcome)
    })
}
