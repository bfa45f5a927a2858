use std::process::Stdio;

use insta::assert_snapshot;

use crate::support::{BINARY, Project};

/// The folder's name needs escaping in every format.
const FOLDER: &str = "a, b: 100%\n::é";

fn project() -> Project {
    let proto = "message M {\n  optional k8s.io.api.core.v1.Pod pod = 1;\n  optional bytes pod_bytes = 2;\n}\n\
                 import \"k8s.io/api/core/v1/generated.proto\";\n";
    Project::new(&[(&format!("{FOLDER}/a.proto"), proto), ("other/broken.proto", "message")])
}

#[test]
fn json_gives_paths_from_the_working_folder() {
    assert_snapshot!(project().run("-C other lint --format json").exits(2).stdout);
}

#[test]
fn annotations_are_escaped_and_give_paths_from_the_repository_root() {
    assert_snapshot!(project().run("-C other lint --format github"));
}

#[test]
fn the_job_summary_has_each_finding_with_its_place_and_rule() {
    let project = project().env("GITHUB_STEP_SUMMARY", "summary.md");
    project.write("summary.md", "An earlier command's text.\n\n");
    project.run("lint --format github").exits(2);
    assert_snapshot!(project.read("summary.md"));
}

#[test]
fn sarif_has_rule_help_and_escaped_addresses() {
    let mut log = project().run("lint --format sarif").exits(2).json();
    let driver = &mut log["runs"][0]["tool"]["driver"];
    assert!(driver["rules"][0]["help"].take()["markdown"].as_str().unwrap().contains("## Cure"));
    assert_eq!(driver["version"].take(), env!("CARGO_PKG_VERSION"));
    assert_snapshot!(format!("{log:#}"));
}

#[test]
fn a_fingerprint_survives_moved_lines_and_another_working_folder() {
    let project = project();
    let fingerprint = |command| {
        project.run(command).json()["runs"][0]["results"][0]["partialFingerprints"]["protowarden/v1"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let first = fingerprint("lint --format sarif");
    project.edit(&format!("{FOLDER}/a.proto"), "message", "\n\nmessage");
    assert_eq!(fingerprint("-C other lint --format sarif"), first);
}

#[test]
fn a_run_that_cannot_start_still_prints_its_format() {
    let report = Project::new(&[("protowarden.toml", "nonsense")]).run("lint --format json").exits(2).json();
    assert_eq!(report["errors"][0]["path"], "protowarden.toml");
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let has_colour = |project: Project| project.run("lint").stdout.contains('\x1b');
    assert!(!has_colour(project()));
    assert!(has_colour(project().env("CLICOLOR_FORCE", "1")));
    assert!(!has_colour(project().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = project();
    project.remove("other/broken.proto");
    for command in [&["lint"][..], &["explain"], &["completions", "bash"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run =
            project.command(BINARY).args(command).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(!project.finished(run).exits(0).stderr.contains("error"));
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Project::new(&[]).run(&format!("completions {shell}")).exits(0).says("deny-k8s-rest-types");
    }
}
