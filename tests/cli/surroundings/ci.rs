use std::fs;
use std::path::Path;

use crate::support::{BINARY, Project, REPOSITORY};

fn ours(path: &str) -> String {
    fs::read_to_string(Path::new(REPOSITORY).join(path)).unwrap()
}

#[test]
fn the_action_fetches_the_base_and_keeps_the_depth_of_the_clone() {
    let origin = Project::new(&[
        ("a.proto", "message A { optional int32 size = 1; }"),
        ("protowarden.toml", "generate = []"),
    ]);
    origin.commit();
    origin.commit();
    origin.git("switch --create topic").exits(0);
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
        let clone = clone.env("PATH", path).env("AGAINST", "main").env("ARGS", "");
        let run = clone.command("bash").args(["-eo", "pipefail", "-c", step]).output().unwrap();
        clone.finished(run).exits(1).says("title=field-wire-compatible-type");
        assert_eq!(clone.git("rev-parse --is-shallow-repository").stdout, is_shallow);
    }
}

#[test]
#[ignore = "needs curl and openssl"]
fn the_installer_takes_a_folder_with_backslashes() {
    let project = Project::new(&[("protowarden", "the binary")]);
    let archive = format!("protowarden-{}-unknown-linux-gnu.tar.gz", std::env::consts::ARCH);
    project
        .program(
            "sh",
            &format!("-c 'tar -czf ../{archive} protowarden; cd ..; sha256sum {archive} >SHA256SUMS'"),
        )
        .exits(0);
    let release = project.outside("");
    project
        .program(&format!("{REPOSITORY}/hack/install"), &format!(r"file://{} 'D:\a\temp'", release.display()))
        .exits(0);
    assert_eq!(project.read(r"D:\a\temp/protowarden"), "the binary");
}

#[test]
fn the_hook_builds_once_with_the_locked_versions() {
    let project = Project::new(&[]);
    project.write("../clone/hack/pre-commit", ours("hack/pre-commit"));
    let install = "echo \"$*\" >>../builds; mkdir -p target/pre-commit/bin; cp /bin/echo target/pre-commit/bin/protowarden";
    project.script("../tools/cargo", install);
    let path = format!("{}:/usr/bin:/bin", project.outside("tools").display());
    let project = project.env("PATH", path);
    for _ in 0..2 {
        assert_eq!(project.program("bash", "../clone/hack/pre-commit lint").exits(0).stdout, "lint\n");
    }
    let builds = project.read("../builds");
    assert!(builds.starts_with("install --locked") && builds.lines().count() == 1, "{builds}");
}
