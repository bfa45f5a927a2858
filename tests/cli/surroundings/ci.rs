use std::fs;
use std::path::Path;

use crate::support::server::{Answer, Server, sha256};
use crate::support::{BINARY, Project, REPOSITORY};

fn ours(path: &str) -> String {
    fs::read_to_string(Path::new(REPOSITORY).join(path)).unwrap()
}

#[test]
fn the_action_finds_where_the_branch_began_and_fetches_no_more_than_it_needs() {
    let origin = Project::new(&[
        ("a.proto", "message A { optional int32 size = 1; }"),
        ("protowarden.toml", "generate = []"),
    ]);
    origin.commit();
    origin.program("sh", "-c 'for _ in $(seq 101); do git -c user.name=test -c user.email=test@example.invalid commit --quiet --allow-empty --message more; done'").exits(0);
    origin.git("branch topic").exits(0);
    origin.edit("a.proto", "= 1;", "= 1; optional int32 later = 2;");
    origin.commit();
    origin.git("switch topic").exits(0);
    origin.edit("a.proto", "int32", "string");
    origin.commit();
    let action = ours("action.yml");
    let step = action.rsplit_once("run: |").unwrap().1;

    for (depth, is_shallow) in [("", "false\n"), ("--depth=1", "true\n")] {
        let clone = Project::new(&[]);
        fs::remove_dir_all(clone.root.join(".git")).unwrap();
        clone.git(&format!("clone {depth} 'file://{}' .", origin.root.display())).exits(0);
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let clone = clone.env("PATH", path).env("AGAINST", "main").env("ARGS", "--level wire-json");
        let clone = clone.env("ONLY_NEW", "true").env("GITHUB_STEP_SUMMARY", "summary.md");
        let run = clone.command("bash").args(["-eo", "pipefail", "-c", step]).output().unwrap();
        clone.finished(run).exits(1).says("title=field-wire-json-compatible-type").says("\n1 error");
        let summary = clone.read("summary.md");
        let (findings, changes) = summary.split_once("## Contract").unwrap();
        assert!(
            [findings, changes]
                .iter()
                .all(|part| part.contains("**error** `field-wire-json-compatible-type`"))
        );
        assert_eq!(clone.git("rev-parse --is-shallow-repository").stdout, is_shallow);
    }
}

/// A project, and beside it pre-commit's clone of a commit that `tag` names on `server`. Cargo only notes its runs.
fn hooked(server: &Server, tag: &str) -> (Project, Project) {
    let clone = Project::new(&[("Cargo.toml", "version = \"1.2.3\"")]);
    clone.copy_in("hack", "hack");
    clone.program("chmod", "+x hack/install").exits(0);
    clone.commit();
    clone.git(&format!("tag --annotate --message release {tag}")).exits(0);
    clone.git(&format!("remote add origin {}/tool.git", server.url)).exits(0);
    clone.git(&format!("config url...insteadOf {}/tool.git", server.url)).exits(0);
    let project = Project::new(&[]);
    let build = "echo \"$*\" >>builds; mkdir -p target/pre-commit/bin; cp /bin/echo target/pre-commit/bin/protowarden";
    project.script("../tools/cargo", build);
    project.script(
        "hook",
        &format!(
            "PATH='{}':$PATH exec bash '{}/hack/pre-commit' lint",
            project.outside("tools").display(),
            clone.root.display()
        ),
    );
    (project, clone)
}

/// An archive with a program that prints "released", and its `SHA256SUMS`.
fn release() -> [Answer; 2] {
    let folder = Project::new(&[]);
    folder.script("protowarden", "echo released");
    folder.program("tar", "-czf archive protowarden").exits(0);
    let archive = fs::read(folder.root.join("archive")).unwrap();
    let sums =
        format!("{}  protowarden-{}-unknown-linux-gnu.tar.gz\n", sha256(&archive), std::env::consts::ARCH);
    [Answer::Whole(archive), Answer::Whole(sums.into())]
}

#[test]
#[ignore = "needs curl and openssl"]
fn the_installer_takes_a_folder_with_backslashes() {
    let (project, server) = (Project::new(&[]), Server::start(release().into()));
    project.program(&format!("{REPOSITORY}/hack/install"), &format!(r"{} 'D:\a\temp'", server.url)).exits(0);
    assert!(project.read(r"D:\a\temp/protowarden").contains("released"));
}

#[test]
#[ignore = "needs curl and openssl"]
fn the_hook_takes_the_archive_of_a_release_if_its_sum_is_right() {
    let [archive, sums] = release();
    let server = Server::start(vec![Answer::Whole(b"other".into()), sums.clone(), archive, sums]);
    let (project, clone) = hooked(&server, "v1.2.3");
    project.program("sh", "hook").exits(2).says("does not match SHA256SUMS");
    for _ in 0..2 {
        project.program("sh", "hook").exits(0).says("released");
    }
    assert!(server.requests()[0].starts_with("GET /tool/releases/download/v1.2.3/protowarden-"));
    assert!(server.requests().len() == 4 && !clone.root.join("builds").exists());
}

#[test]
#[ignore = "needs curl"]
fn the_hook_builds_once_where_there_is_no_archive() {
    for (tag, requests) in [("v1.2.3", 1), ("other", 0)] {
        let server = Server::start(vec![Answer::Status(404)]);
        let (project, clone) = hooked(&server, tag);
        for _ in 0..2 {
            assert_eq!(project.program("sh", "hook").exits(0).stdout, "lint\n");
        }
        let builds = clone.read("builds");
        assert!(builds.starts_with("install --locked") && builds.lines().count() == 1, "{builds}");
        assert_eq!(server.requests().len(), requests);
    }
}
