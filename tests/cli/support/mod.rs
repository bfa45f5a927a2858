//! A project in a temporary folder, and runs of the binary in it.

pub mod editor;
mod edits;
pub mod plugin;
pub mod server;

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use proptest::test_runner::{Config, RngSeed};

pub const BINARY: &str = env!("CARGO_BIN_EXE_protowarden");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

pub struct Project {
    scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub cache: PathBuf,
    env: Vec<(String, String)>,
    builds_edits: bool,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let project = Self {
            root: base.join("my projéct"),
            cache: base.join("cache"),
            scratch,
            env: Vec::new(),
            builds_edits: std::env::var_os("BUILD_EDITS").is_some(),
        };
        fs::create_dir(&project.root).unwrap();
        project.git("init --quiet --initial-branch=main");
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A copy of a folder of this repository.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new(&[]);
        project.copy_in(folder, "");
        project
    }

    pub fn copy_in(&self, folder: &str, to: &str) {
        let walk = ignore::Walk::new(Path::new(REPOSITORY).join(folder)).map(Result::unwrap);
        for entry in walk.filter(|entry| entry.path().is_file()) {
            let relative = entry.path().strip_prefix(Path::new(REPOSITORY).join(folder)).unwrap();
            self.write(Path::new(to).join(relative), fs::read(entry.path()).unwrap());
        }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.env.push((name.to_owned(), value.as_ref().display().to_string()));
        self
    }

    /// Shares built plugins between tests, and passes on the protoc that `.ci/run` installed.
    pub fn with_real_tools(mut self) -> Self {
        self.cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        self.env("PROTOC", protoc())
    }

    /// A folder beside the project.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn script(&self, path: impl AsRef<Path>, body: &str) {
        self.write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n"));
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replacen(from, to, 1));
    }

    /// Every file but git's own.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let walk = ignore::WalkBuilder::new(&self.root)
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        let files = walk.map(Result::unwrap).filter(|entry| entry.path().is_file());
        files
            .map(|entry| {
                (entry.path().strip_prefix(&self.root).unwrap().to_owned(), fs::read(entry.path()).unwrap())
            })
            .collect()
    }

    pub fn git(&self, arguments: &str) -> Run {
        let identity = "-c user.name=test -c user.email=test@example.invalid";
        self.program("git", &format!("{identity} {arguments}"))
    }

    pub fn commit(&self) {
        self.git("add --all").exits(0);
        self.git("commit --quiet --allow-empty --message change").exits(0);
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("PROTOWARDEN_CACHE", &self.cache);
        // Nothing listens there, so no test can reach the real download address.
        command
            .env("PROTOWARDEN_PROTOC_MIRROR", "http://127.0.0.1:9")
            .envs([("NO_PROXY", "127.0.0.1"), ("no_proxy", "127.0.0.1")]);
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        for name in [
            "PROTOC",
            "NO_COLOR",
            "CLICOLOR_FORCE",
            "GOWORK",
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "GITHUB_STEP_SUMMARY",
        ] {
            command.env_remove(name);
        }
        command.envs(self.env.clone());
        command
    }

    pub fn program(&self, program: &str, arguments: &str) -> Run {
        self.finished(self.command(program).args(shlex::split(arguments).unwrap()).output().unwrap())
    }

    /// An edit also gets the checks of `edits.rs`.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Run {
        if edits::is_edit(arguments) { self.run_edit(arguments) } else { self.program(BINARY, arguments) }
    }

    /// Runs under the shell's `ulimit` flags, with the signal for a full file ignored as a full disk sends none.
    pub fn run_limited(&self, limits: &[&str], arguments: &str) -> Run {
        let limits: String = limits.iter().map(|limit| format!("ulimit {limit}; ")).collect();
        let script = format!("set -e; trap '' XFSZ; {limits}exec \"$0\" {arguments}");
        self.finished(self.command("sh").args(["-c", &script, BINARY]).output().unwrap())
    }

    pub fn finished(&self, output: Output) -> Run {
        let text =
            |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(self.root.to_str().unwrap(), "[project]");
        Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Each finding as `rule subject`.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let run = self.run(&format!("{arguments} --format json"));
        assert!(matches!(run.code, Some(0 | 1)), "{run}");
        let findings = run.json()["findings"].as_array().unwrap().clone();
        findings
            .iter()
            .map(|finding| {
                format!("{} {}", finding["rule"].as_str().unwrap(), finding["subject"].as_str().unwrap())
            })
            .collect()
    }

    /// Exit 2, a message that holds `text`, and no file changed.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, text: &str) -> Run {
        let before = self.files();
        let run = self.run(arguments).exits(2).says(text);
        assert!(before == self.files(), "a failed run changed files");
        run
    }
}

pub fn protoc() -> String {
    std::env::var("PROTOC").expect("set PROTOC to protoc 33.0")
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "{text:?} is not in\n{self}");
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "exit {}\n--- stdout\n{}--- stderr\n{}",
            self.code.unwrap_or(-1),
            self.stdout,
            self.stderr
        )
    }
}
