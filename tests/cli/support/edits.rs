//! What must hold of every edit, whichever test makes it: git takes its `--diff`, a second run changes nothing
//! and, where `BUILD_EDITS` is set, as in `.ci/run`, it adds no compile error to the fixture.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{BINARY, Project, Run};

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// `example.com/other` is what fixtures call a module whose code is not at hand. An empty package stands in for it.
const REQUIREMENTS: &str = "go 1.24.0
require google.golang.org/protobuf v1.36.10
require k8s.io/api v0.34.1
require k8s.io/apimachinery v0.34.1
require example.com/other v0.0.0
replace example.com/other => ./absent
";

pub(super) fn is_edit(arguments: &str) -> bool {
    ["fix", "rename", "retire", "format", "--fix", "--diff"].iter().any(|word| has(arguments, word))
}

fn has(arguments: &str, word: &str) -> bool {
    arguments.split(' ').any(|other| other == word)
}

impl Project {
    /// For a test that builds its edit itself, or whose code needs another API than protoc-gen-go's default.
    pub fn without_build_check(mut self) -> Self {
        self.builds_edits = false;
        self
    }

    #[track_caller]
    pub(super) fn run_edit(&self, arguments: &str) -> Run {
        let before = self.files();
        let output = self.command(BINARY).args(shlex::split(arguments).unwrap()).output().unwrap();
        let run = self.finished(output.clone());
        let after = self.files();
        if has(arguments, "--diff") {
            assert!(after == before, "`{arguments}` changed files");
            self.write("../printed.patch", output.stdout);
            self.git("apply --check --allow-empty ../printed.patch").exits(0);
        }
        if after == before {
            return run;
        }
        self.program(BINARY, arguments);
        let again = self.files();
        let changed: Vec<_> = again.iter().filter(|(path, text)| after.get(*path) != Some(text)).collect();
        assert!(again == after, "a second `{arguments}` changed more:\n{}", shown(changed));

        // Without `--no-verify` Go has had its say, and `retire` exits 1 for lines that are left to the user.
        let is_unchecked =
            has(arguments, "--no-verify") && !(has(arguments, "retire") && run.code == Some(1));
        let edited: Vec<_> = after.iter().filter(|(path, text)| before.get(*path) != Some(text)).collect();
        let has_go = edited.iter().any(|(path, _)| path.extension().is_some_and(|ending| ending == "go"));
        if self.builds_edits && is_unchecked && has_go {
            let mut errors = compile_errors(&after);
            if !errors.is_empty() {
                for old in compile_errors(&before) {
                    errors.iter().position(|error| *error == old).map(|index| errors.remove(index));
                }
            }
            assert!(errors.is_empty(), "after `{arguments}`, Go reports {errors:#?}\n{}", shown(edited));
        }
        run
    }
}

fn shown(files: Vec<(&PathBuf, &Vec<u8>)>) -> String {
    files
        .iter()
        .map(|(path, text)| format!("--- {}\n{}", path.display(), String::from_utf8_lossy(text)))
        .collect()
}

/// Each without its line. The real plugins write the generated code, which most fixtures do without.
fn compile_errors(files: &Files) -> Vec<String> {
    let project = Project::new(&[]).with_real_tools().env("GOFLAGS", "-mod=mod -trimpath");
    for (path, text) in files {
        let name = path.to_str().unwrap();
        if name.ends_with(".proto") || (name.ends_with(".go") && !name.ends_with(".pb.go")) {
            project.write(path, text);
        }
    }
    let go_mod = String::from_utf8_lossy(&files[&PathBuf::from("go.mod")]);
    let module = go_mod.lines().find(|line| line.starts_with("module ")).unwrap();
    project.write("go.mod", format!("{module}\n{REQUIREMENTS}"));
    project.write("absent/go.mod", "module example.com/other\n");
    project.write("absent/other.go", "package other\n");
    project.run("generate").exits(0);
    // Unlike `go build`, this takes tests too, and links nothing.
    let template = "{{with .Error}}{{.Err}}\n{{end}}";
    let listed =
        project.program("go", &format!("list -e -export -deps -test -gcflags=-e -f '{template}' ./..."));
    let errors = listed.exits(0).stdout;
    let without_line = |line: &str| {
        let (file, rest) =
            line.split_once(".go:").unwrap_or_else(|| panic!("Go cannot load the fixture: {errors}"));
        format!("{file}.go: {}", rest.split_once(": ").map_or(rest, |(_, message)| message))
    };
    errors
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '\t']))
        .map(without_line)
        .collect()
}
