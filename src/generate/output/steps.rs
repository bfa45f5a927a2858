//! What reworks an output after its plugin: the target's own steps, then the commands of `[[after]]`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::files::Output;
use crate::base::digest::Digest;
use crate::base::problem::Problem;
use crate::base::process::{self, Failure};
use crate::base::scratch::Scratch;
use crate::base::{limits, paths};
use crate::generate::copy_of;
use crate::generate::plugin::installed;
use crate::generate::plugin::runners::Runners;
use crate::golang::generated::{rename, with_injected_tags};
use crate::golang::{self, GoMod};
use crate::targets::{Program, Rework};
use crate::toolchain::GoProgram;
use crate::workspace::{Patterns, Workspace};

/// In a command, it stands for a temporary copy of the output.
const FILE: &str = "{file}";

pub struct Steps<'a> {
    workspace: &'a Workspace,
    runners: &'a Runners<'a>,
    commands: Vec<After<'a>>,
}

struct After<'a> {
    files: Patterns,
    name: &'a str,
    /// One that is missing stops only a run that needs it.
    program: Result<Utf8PathBuf, Problem>,
    arguments: &'a [String],
    timeout: Duration,
}

impl<'a> Steps<'a> {
    pub fn of(workspace: &'a Workspace, runners: &'a Runners<'a>) -> Result<Self> {
        let (root, mut commands) = (&workspace.root, Vec::new());
        for step in &workspace.config.after {
            let Some((name, arguments)) = step.run.get_ref().split_first() else { continue };
            let program = installed::find(&Program::named(name), root, root);
            commands.push(After {
                files: Patterns::new(root, &step.files)?,
                name,
                program: program.map_err(|problem| problem.at(workspace.config_source.at(step.run.span()))),
                arguments,
                timeout: step
                    .timeout
                    .map_or(limits::PLUGIN_TIME, |seconds| Duration::from_secs(seconds.into())),
            });
        }
        Ok(Self { workspace, runners, commands })
    }

    pub fn without_commands(&self) -> Self {
        Self { commands: Vec::new(), ..*self }
    }

    pub fn has_command_for(&self, path: &Utf8Path) -> bool {
        self.commands.iter().any(|command| command.files.covers(path))
    }

    /// Changes with each command, its program and the files that it names.
    pub fn fingerprint(&self) -> Result<Digest> {
        let mut parts: Vec<Digest> = Vec::new();
        for (command, step) in self.commands.iter().zip(&self.workspace.config.after) {
            parts.push(Digest::of_parts(&step.files));
            parts.push(self.runners.words_digest(&Vec::from_iter(command.arguments), &self.workspace.root)?);
            parts.extend(
                command.program.as_ref().ok().map(|path| self.runners.program_digest(path)).transpose()?,
            );
        }
        Ok(Digest::of_parts(parts))
    }

    pub fn apply(&self, output: &mut Output<'_>) -> Result<()> {
        for step in output.target.reworks.iter().filter(|_| output.file.path.extension() == Some("go")) {
            let Ok(code) = str::from_utf8(&output.file.new) else { break };
            output.file.new = match step {
                Rework::Acronyms(acronyms) => rename(code, |name| acronyms.applied_to(name)).into_bytes(),
                Rework::InjectTags => with_injected_tags(code).into_bytes(),
                Rework::Gofumpt(_) if output.is_current() => continue,
                Rework::Gofumpt(program) => self.gofumpt(program, &output.file.path, code)?,
            };
        }
        output.file.new = self.run_commands(&output.file.path, std::mem::take(&mut output.file.new))?;
        Ok(())
    }

    pub fn run_commands(&self, path: &Utf8Path, content: Vec<u8>) -> Result<Vec<u8>> {
        let mut commands = self.commands.iter().filter(|command| command.files.covers(path));
        commands.try_fold(content, |content, command| command.run(&self.workspace.root, path, content))
    }

    fn gofumpt(&self, program: &GoProgram, path: &Utf8Path, code: &str) -> Result<Vec<u8>> {
        let mut command = Command::new(self.runners.built(program).map_err(|error| copy_of(&error))?);
        // Told neither, it would start `go` to ask.
        let files = &self.workspace.files;
        let go_mod = GoMod::nearest(files, path).map(|path| GoMod::read(files, &path));
        let go_mod = go_mod.transpose()?.unwrap_or_default();
        let [major, minor, _] = golang::gomod::go_release(go_mod.go.as_deref().unwrap_or("1.16"));
        command.args([format!("-lang=go{major}.{minor}"), format!("-modpath={}", go_mod.module)]);
        let finished = process::run(&mut command, code.into(), limits::PLUGIN_TIME);
        Ok(finished.map_err(|failure| failed(program.name(), path, &failure))?.stdout)
    }
}

impl After<'_> {
    fn run(&self, root: &Utf8Path, path: &Utf8Path, content: Vec<u8>) -> Result<Vec<u8>> {
        let run = |file: &str, input: Vec<u8>| -> Result<Vec<u8>> {
            let mut command = Command::new(self.program.as_ref().map_err(Problem::clone)?);
            command.current_dir(root).args(self.arguments.iter().map(|word| word.replace(FILE, file)));
            let finished = process::run(&mut command, input, self.timeout);
            Ok(finished.map_err(|failure| failed(self.name, path, &failure))?.stdout)
        };
        let had_content = !content.is_empty();
        let reworked = if self.arguments.iter().any(|word| word.contains(FILE)) {
            let scratch = Scratch::new()?;
            let copy = scratch.path().join(path.file_name().unwrap_or_default());
            fs::write(&copy, content).with_context(|| format!("cannot write {copy}"))?;
            run(copy.as_str(), Vec::new())?;
            fs::read(&copy)
                .with_context(|| format!("`{}` removed its copy of {}", self.name, paths::shown(path)))?
        } else {
            run("", content)?
        };
        if had_content && reworked.is_empty() {
            let message = format!("the step `{}` left nothing of {}", self.name, paths::shown(path));
            let help = "a step prints the new content, or edits the file that \"{file}\" stands for; no file was changed";
            return Err(Problem::new(message).help(help).into());
        }
        Ok(reworked)
    }
}

fn failed(name: &str, path: &Utf8Path, failure: &Failure) -> Problem {
    Problem::new(format!("on {}, the step `{name}` {failure}", paths::shown(path))).help(match failure {
        Failure::TimedOut(_) => {
            "no file was changed; if it needs longer, raise its `timeout` in protowarden.toml"
        }
        _ => "no file was changed; correct the step in protowarden.toml, or what it reports",
    })
}
