//! `format`: lays out the project's `.proto` files, or says which ones are not laid out.

use std::io::{self, Read};

use anyhow::{Context as _, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Context;
use crate::base::change::Change;
use crate::base::problem::Problem;
use crate::base::{limits, names, paths};
use crate::edit::format;
use crate::report::{self, Format, Verdict, terminal};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or `-` for standard input [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// Format standard input as if it were this file, and print the result
    #[arg(long, value_name = "PATH", conflicts_with = "paths")]
    stdin_filepath: Option<Utf8PathBuf>,
    /// Write nothing; list the files that would change, and exit 1 if there are any
    #[arg(long)]
    check: bool,
    /// Show the change, and write nothing
    #[arg(long)]
    diff: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Verdict> {
    let input: Option<(Utf8PathBuf, Vec<u8>)> = standard_input(args)?;
    let plan = match &input {
        Some((path, text)) => {
            format::plan(&context.workspace.replacing(&[(path, Some(text))]), std::slice::from_ref(path))?
        }
        None => format::plan(&context.workspace, &select(&context.workspace, &args.paths)?)?,
    };
    for problem in &plan.problems {
        report::print_error(problem);
    }
    let writes = !args.check && !args.diff;
    if writes && !plan.problems.is_empty() {
        terminal::note("no file was changed");
        return Ok(Verdict::CouldNotRun);
    }

    if writes && let Some((_, text)) = &input {
        // An editor puts the output in the place of its text, so a file that is skipped comes back as it was.
        let formatted = plan.change.files().first().and_then(|file| file.new.as_ref());
        terminal::out_exactly(formatted.unwrap_or(text))?;
        return Ok(Verdict::Clean);
    }
    if writes {
        plan.change.apply(&context.workspace.root)?;
    }
    if args.diff {
        report::print_diff(&plan.change.patch(&context.workspace.root)?, Format::Human)?;
    } else {
        terminal::out(&listed(&plan.change))?;
    }
    terminal::note(&summary(&plan, writes));

    Ok(if !plan.problems.is_empty() {
        Verdict::CouldNotRun
    } else if args.check && !plan.change.files().is_empty() {
        Verdict::HasErrors
    } else {
        Verdict::Clean
    })
}

/// The file that it stands for, and its content. `None` unless it is asked for.
fn standard_input(args: &Args) -> Result<Option<(Utf8PathBuf, Vec<u8>)>> {
    let name: &Utf8Path = match (&args.stdin_filepath, args.paths.as_slice()) {
        (Some(name), _) => name,
        (None, [only]) if only == "-" => "stdin.proto".into(),
        (None, _) => return Ok(None),
    };
    let mut text: Vec<u8> = Vec::new();
    // One byte more, so that the limit on a source refuses it.
    io::stdin()
        .take(limits::SOURCE_BYTES + 1)
        .read_to_end(&mut text)
        .context("cannot read standard input")?;
    Ok(Some((paths::join(&paths::working_folder()?, name), text)))
}

fn listed(change: &Change) -> String {
    change.files().iter().map(|file| paths::shown(&file.path) + "\n").collect()
}

fn summary(plan: &format::Plan, has_written: bool) -> String {
    let examined = names::counted(plan.examined, "file");
    let outcome = match plan.change.files().len() {
        0 => format!("{examined} already formatted"),
        changed if has_written => format!("formatted {changed} of {examined}"),
        changed => format!("`protowarden format` would change {changed} of {examined}"),
    };
    match plan.skipped {
        0 => outcome,
        skipped => format!("{outcome}; {skipped} skipped as generated, vendored or excluded"),
    }
}

fn select(workspace: &Workspace, given: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>> {
    if given.is_empty() {
        return protos_in(workspace, &workspace.root);
    }
    let here = paths::working_folder()?;
    let mut protos: Vec<Utf8PathBuf> = Vec::new();
    for name in given {
        let path = paths::join(&here, name);
        if path.is_dir() {
            protos.extend(protos_in(workspace, &path)?);
        } else if path.extension() == Some("proto") {
            protos.push(path);
        } else {
            let message = format!("{name} is neither a folder nor a .proto file");
            bail!(Problem::new(message).help("check the path, or give none to format the whole project"));
        }
    }
    protos.sort_unstable();
    protos.dedup();
    Ok(protos)
}

/// A run that has nothing to examine never passes.
fn protos_in(workspace: &Workspace, folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let all = workspace.inventory().protos.iter();
    let protos: Vec<Utf8PathBuf> = all.filter(|proto| proto.starts_with(folder)).cloned().collect();
    if protos.is_empty() {
        let help = "files that git ignores, `exclude`, vendor/ and third_party/ do not count; \
                    use -C for another checkout";
        bail!(Problem::new(format!("there is no .proto file to format in {folder}")).help(help));
    }
    Ok(protos)
}
