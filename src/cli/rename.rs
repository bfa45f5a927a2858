//! `rename`: a new name in the schema, the configuration, the generated code and Go, as one change.

use anyhow::Result;

use super::Context;
use super::editing::Writing;
use crate::base::paths;
use crate::edit::rename::Renaming;
use crate::engine::{Flags, Plan, Policy};
use crate::report::{Format, Report};
use crate::schema::Schema;

#[derive(clap::Args)]
pub struct Args {
    /// A field, oneof, message, enum, enum value, service or RPC, as in `Message.field`
    subject: String,
    /// Its new name, without the message or package
    name: String,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(Args { subject, name, writing }: &Args, context: &Context) -> Result<Report> {
    let schema: Schema = context.schema()?.complete()?;
    let policy = Policy::new(&context.workspace, &Flags { allow: &[], deny: &[], deny_rest_types: false })?;
    let renaming = Renaming::new(&schema, subject, name)?;
    let plan: Plan = writing.editing(context, &policy).rename(&schema, &renaming)?;

    let verb: &str = if writing.diff { "would rename" } else { "renamed" };
    let mut closing: Vec<String> =
        vec![format!("{verb} {} `{}` to `{name}`", renaming.element, renaming.old)];
    if !writing.diff {
        closing
            .extend(plan.change().files().iter().map(|file| format!("changed {}", paths::shown(&file.path))));
    }
    writing.show_or_write(plan, context, Format::Human, Report { closing, ..Report::default() })
}
