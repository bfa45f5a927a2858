use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::support::server::{Answer, Server, protoc_archive};
use crate::support::{BINARY, Project};

fn eventually(condition: impl Fn() -> bool) -> bool {
    for _ in 0..3000 {
        if condition() {
            return true;
        }
        thread::sleep(Duration::from_millis(10));
    }
    false
}

/// A script that starts a child of its own, notes its id and waits for it.
const SLOW: &str = "sleep 300 & echo $! >\"$NOTE.tmp\"; mv \"$NOTE.tmp\" \"$NOTE\"; wait";

fn has_ended(project: &Project) -> bool {
    let state = fs::read_to_string(format!("/proc/{}/status", project.read("../child").trim()));
    state.map_or(true, |state| state.contains("zombie"))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn a_signal_ends_what_we_started_and_leaves_no_folder() {
    for (signal, plugin) in
        [("TERM", "program = \"./plugin\""), ("INT", "package = \"example.com/gen\", version = \"v1.0.0\"")]
    {
        let project = Project::with_plugin(Vec::new());
        let (note, temporary, tools) =
            (project.outside("child"), project.outside("tmp"), project.outside("tools"));
        project.edit("protowarden.toml", "program = \"./plugin\"", plugin);
        project.script("plugin", SLOW);
        project.script(tools.join("go"), SLOW);
        fs::create_dir(&temporary).unwrap();
        let project = project.env("NOTE", &note).env("TMPDIR", &temporary).env("PATH", tools);

        let mut run = project.command(BINARY).arg("generate").stderr(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| note.exists()));
        project.program("/bin/sh", &format!("-c 'kill -{signal} {}'", run.id())).exits(0);
        assert_eq!(run.wait().unwrap().code(), None, "it ends by the signal");
        assert!(eventually(|| has_ended(&project)));
        assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
        let in_cache = fs::read_dir(project.cache.join("plugins")).into_iter().flatten();
        assert!(in_cache.map(Result::unwrap).all(|entry| entry.path().is_file()));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn a_timeout_ends_the_children_of_a_plugin_too() {
    let project = Project::with_plugin(Vec::new());
    project.edit("protowarden.toml", "\"./plugin\"", "\"./plugin\", timeout = 2");
    project.script("plugin", SLOW);
    let note = project.outside("child");
    let project = project.env("NOTE", note);
    project.refuses("generate", "did not finish");
    assert!(eventually(|| has_ended(&project)));
}

#[test]
fn an_http_mirror_needs_no_certificates() {
    let server = Server::start(vec![Answer::Whole(protoc_archive())]);
    let project = Project::pinning(&protoc_archive(), &server);
    project.write("../none/empty.pem", "");
    let none = project.outside("none");
    project
        .env("SSL_CERT_FILE", none.join("empty.pem"))
        .env("SSL_CERT_DIR", none)
        .run("protoc install")
        .exits(0);
}

#[test]
fn a_version_from_any_header_finds_its_release() {
    let releases = [
        ("v3.20.3", "v3.20.3/protoc-3.20.3-"),
        ("v3.21.12", "v21.12/protoc-21.12-"),
        ("v4.25.1", "v25.1/protoc-25.1-"),
        ("v6.33.0", "v33.0/protoc-33.0-"),
        ("v5.27.0--rc1", "v27.0-rc1/protoc-27.0-rc-1-"),
        ("29.3", "v29.3/protoc-29.3-"),
    ];
    for (version, address) in releases {
        Project::new(&[("protowarden.toml", &format!("[protoc]\nversion = \"{version}\""))])
            .run("protoc url")
            .exits(0)
            .says(address);
    }
}
