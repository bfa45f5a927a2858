use anyhow::{Result, bail};

use super::Context;
use super::options::Reporting;
use crate::evolve::breaking::{self, Level};
use crate::names;
use crate::problem::Problem;
use crate::report::{Report, terminal};
use crate::rules::Policy;
use crate::rules::allow::Allows;

#[derive(clap::Args)]
pub struct Args {
    /// The git revision to compare with
    #[arg(long, value_name = "REF")]
    against: String,
    /// Which encodings must stay compatible
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, context: &Context) -> Result<Report> {
    let Some(report) = compare(context, &args.against, args.level, &args.reporting.policy(context, &[])?)?
    else {
        bail!(
            Problem::new(format!("`{}` has no .proto file to compare with", args.against))
                .help("name a revision that has the schema")
        );
    };
    Ok(report)
}

/// `None` if the revision has no schema.
pub fn compare(context: &Context, revision: &str, level: Level, policy: &Policy) -> Result<Option<Report>> {
    let (old, new) = breaking::load(&context.workspace, revision, &context.toolchain)?;
    context.require_files(&new)?;
    let count = old.own_files().len();
    if count == 0 && old.problems.is_empty() {
        return Ok(None);
    }
    let mut allows = Allows::default();
    new.own_files().iter().for_each(|file| allows.read(&file.source, &file.comments));
    let findings = policy.apply(allows.silence(breaking::check(&old, &new, level)));
    let problems: Vec<anyhow::Error> = new.problems.into_iter().chain(old.problems).collect();
    if findings.is_empty() && problems.is_empty() {
        terminal::note(&format!(
            "no breaking change to the {} of {revision}",
            names::counted(count, ".proto file")
        ));
    }
    Ok(Some(Report { problems, ..findings.into() }))
}
