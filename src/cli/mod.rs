//! Arguments in, exit code out. Each command has a file, and reads as its steps.

mod breaking;
mod check;
mod completions;
mod context;
mod diff;
mod drift;
mod editing;
mod explain;
mod fix;
mod fixing;
mod format;
mod generate;
mod init;
mod lint;
mod lsp;
mod options;
mod protoc;
mod rename;
mod retire;
mod uses;

use std::process::ExitCode;
use std::thread;

use anyhow::{Context as _, Result, anyhow};
use camino::Utf8PathBuf;
use clap::{Parser, Subcommand};

use self::context::Context;
use crate::base::limits;
use crate::report::{self, Format, Report, Verdict};
use crate::workspace::catalogue;

/// Keeps a Go repository's protobuf contracts honest
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 nothing above a warning, 1 error findings, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<Utf8PathBuf>,
    /// Use FILE, not the nearest protowarden.toml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<Utf8PathBuf>,
    /// Open no connection, and let Go and git open none
    #[arg(long, global = true)]
    offline: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Regenerate code from the .proto files
    Generate(generate::Args),
    /// Find Kubernetes REST types, drift and module skew
    Lint(lint::Args),
    /// Compare each Go struct with its message and its conversions
    Drift(drift::Args),
    /// Carry a struct field through the schema and Go, or cure what `lint` finds. It regenerates, and so runs the plugins
    Fix(fix::Args),
    /// Remove deprecated fields, enum values or RPCs, and reserve their numbers and names
    Retire(retire::Args),
    /// Rename a declaration in the schema and in Go. It regenerates, and so runs the plugins
    Rename(rename::Args),
    /// List the Go that uses a declaration, and the places that go by its name
    Uses(uses::Args),
    /// Find changes that break peers built from an earlier revision
    Breaking(breaking::Args),
    /// List every change to the contract since an earlier revision, with the Go that it touches
    Diff(diff::Args),
    /// Lay out the .proto files as `buf format` does
    Format(format::Args),
    /// For CI: `generate --check`, `lint --deny-k8s-rest-types` and, with --against, `breaking`
    Check(check::Args),
    /// Write the protowarden.toml that was discovered
    Init(init::Args),
    /// Say why a rule exists and how to satisfy it, or list the rules
    Explain(explain::Args),
    /// Serve an editor over the Language Server Protocol, for .proto files and Go
    Lsp(lsp::Args),
    /// Install or locate the pinned protoc
    #[command(subcommand)]
    Protoc(protoc::Command),
    /// Print completions for a shell
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let _ = rayon::ThreadPoolBuilder::new().stack_size(limits::STACK_BYTES).build_global();
    // Most commands need it, and it is ready by the time the arguments and the configuration are.
    rayon::spawn(|| _ = catalogue::all());
    let cli = Cli::parse();
    // A library that gives up on a schema is reported as an error, in one line.
    std::panic::set_hook(Box::new(|panic| report::terminal::note(&format!("internal error: {panic}"))));
    let thread = thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(|| run(cli))
        .context("cannot start a thread");
    let outcome = thread.and_then(|thread| {
        thread.join().map_err(|_| anyhow!("this is a bug in protowarden; please report it"))?
    });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        report::print_error(&error);
        Verdict::CouldNotRun
    }) as u8)
}

fn run(Cli { command, global }: Cli) -> Result<Verdict> {
    let reporting = |format: Format, job: &dyn Fn(&Context) -> Result<Report>| {
        let context = Context::new(&global);
        let folders = Context::folders(context.as_ref().ok())?;
        // A run that stops early still owes its reader a report in the format that was asked for.
        let report = context.and_then(|context| {
            let report = job(&context);
            // The report need not wait until all that was parsed is freed.
            rayon::spawn(move || drop(context.workspace));
            report
        });
        let report = report.unwrap_or_else(Report::from);
        report.print(format, &folders)
    };
    let clean = |()| Verdict::Clean;
    match command {
        Command::Generate(args) => reporting(args.reporting.format, &|context| generate::run(&args, context)),
        Command::Lint(args) => reporting(args.reporting.format, &|context| lint::run(&args, context)),
        Command::Drift(args) => reporting(args.reporting.format, &|context| drift::run(&args, context)),
        Command::Fix(args) => reporting(args.reporting.format, &|context| fix::run(&args, context)),
        Command::Retire(args) => reporting(args.format, &|context| retire::run(&args, context)),
        Command::Breaking(args) => reporting(args.reporting.format, &|context| breaking::run(&args, context)),
        Command::Check(args) => reporting(args.reporting.format, &|context| check::run(&args, context)),
        Command::Diff(args) => diff::run(&args, Context::new(&global)),
        Command::Format(args) => format::run(&args, &Context::new(&global)?),
        Command::Rename(args) => reporting(Format::Human, &|context| rename::run(&args, context)),
        Command::Uses(args) => uses::run(&args, &Context::new(&global)?),
        Command::Init(args) => init::run(&args, &Context::new(&global)?).map(clean),
        Command::Protoc(command) => protoc::run(&command, &Context::new(&global)?).map(clean),
        Command::Lsp(args) => lsp::run(&args, &global),
        Command::Explain(args) => explain::run(&args).map(clean),
        Command::Completions(args) => completions::run(&args).map(clean),
    }
}
