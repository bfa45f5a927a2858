//! `[[after]]`: the commands that rework outputs.

use crate::support::Project;
use crate::support::plugin::{HEADER, file};

fn project(steps: &str) -> Project {
    let project = Project::with_plugin(vec![
        file("a.go", &format!("{HEADER}package one\n")),
        file("a.txt", "@generated one\n"),
    ]);
    project.write("protowarden.toml", project.read("protowarden.toml") + steps);
    project
}

#[test]
fn steps_run_in_order_from_the_root_on_the_files_that_they_name() {
    let project = project(
        r#"[[after]]
files = ["*.go"]
run = ["sed", "-f", "first.sed"]
[[after]]
files = ["**"]
run = ["./second", "{file}"]
"#,
    );
    project.write("first.sed", "s/one/two/");
    project.script("second", "echo \"// ${1##*/}\" >>\"$1\"");
    project.run("generate").exits(0);
    assert_eq!(project.read("a.go"), format!("{HEADER}package two\n// a.go\n"));
    assert_eq!(project.read("a.txt"), "@generated one\n// a.txt\n");

    project.run("generate --check").exits(0);
    assert_eq!(project.plugin_runs(), 1);
    project.write("first.sed", "s/one/six/");
    project.run("generate --check").exits(1).says("+package six");
}

#[test]
fn a_step_that_cannot_do_its_work_changes_nothing() {
    let cases = [
        (r#"run = ["sh", "-c", "echo broken >&2; exit 3"]"#, "on a.go, the step `sh` failed"),
        ("run = [\"sleep\", \"30\"]\ntimeout = 1", "raise its `timeout`"),
        (r#"run = ["true"]"#, "the step `true` left nothing of a.go"),
        (r#"run = ["no-such-step"]"#, "the program `no-such-step` was not found"),
        ("run = []", "an `[[after]]` has nothing to run"),
    ];
    for (step, message) in cases {
        project(&format!("[[after]]\nfiles = [\"*.go\"]\n{step}\n")).refuses("generate", message);
    }
}
