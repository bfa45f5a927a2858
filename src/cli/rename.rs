//! `rename`: a new name in the schema, the configuration, the generated code and Go, as one change.

use anyhow::Result;

use super::Context;
use super::editing::Writing;
use crate::base::paths;
use crate::edit::rename::Renaming;
use crate::engine::Plan;
use crate::report::{Format, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A field, enum value, message or enum, as in `Message.field`
    subject: String,
    /// Its new name, without the message or package
    name: String,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(Args { subject, name, writing }: &Args, context: &Context) -> Result<()> {
    let schema = context.schema()?.complete()?;
    let renaming = Renaming::new(&schema, subject, name)?;
    let Plan { change, notes } = writing.editing(context).rename(&schema, &renaming)?;
    writing.show_or_write(&change, context, Format::Human)?;

    let verb = if writing.diff { "would rename" } else { "renamed" };
    let mut lines: Vec<String> = vec![format!("{verb} {} `{}` to `{name}`", renaming.element, renaming.old)];
    if !writing.diff {
        lines.extend(change.files().iter().map(|file| format!("changed {}", paths::shown(&file.path))));
    }
    terminal::note(&[lines, notes].concat().join("\n"));
    Ok(())
}
