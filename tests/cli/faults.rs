//! After a fault each file is wholly old or wholly new, and the next run succeeds.

use std::fs;
use std::process::Stdio;

use crate::support::plugin::{HEADER, file, response};
use crate::support::server::{Answer, Server, protoc_archive};
use crate::support::{BINARY, Project};

/// Many outputs that are all stale, with their old and their new content.
fn stale_project(count: usize) -> (Project, String, String) {
    let (old, new) = (format!("{HEADER}old\n"), format!("{HEADER}{}", "new\n".repeat(4096)));
    let project =
        Project::with_plugin((0..count).map(|index| file(&format!("out/{index}.txt"), &new)).collect());
    (0..count).for_each(|index| project.write(format!("out/{index}.txt"), &old));
    (project, old, new)
}

fn contents(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.root.join("out")).unwrap();
    entries.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

fn eight_at_once(project: &Project, arguments: &[&str]) {
    let start = |_| {
        project.command(BINARY).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..8).map(start).collect::<Vec<_>>() {
        project.finished(child.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn a_full_disk_in_the_middle_of_a_write_changes_nothing() {
    let (project, old, new) = stale_project(3);
    project.script("plugin", "cat ../plugin.answer");
    project.run_limited(&["-f 4"], "generate").exits(2).says("cannot write out/0.txt");
    assert_eq!(contents(&project), [old.as_str(); 3]);
    project.run("generate").exits(0);
    assert_eq!(contents(&project), [new.as_str(); 3]);
}

#[test]
fn a_kill_in_the_middle_of_a_write_leaves_whole_files() {
    let (project, old, new) = stale_project(5);
    project.script("plugin", "cat ../plugin.answer");
    // The kernel kills the run at the very moment that a file passes this size.
    let killed = project
        .command("sh")
        .args(["-c", "ulimit -c 0; ulimit -f 4; exec \"$0\" generate", BINARY])
        .output()
        .unwrap();
    assert_eq!(killed.status.code(), None);
    assert!(contents(&project).len() > 5, "the kill came while files were being staged");
    (0..5).for_each(|index| assert_eq!(project.read(format!("out/{index}.txt")), old));

    project.run("generate").exits(0);
    assert_eq!(contents(&project), vec![new; 5]);
}

/// A project whose plugin a stand-in for Go builds, slowly enough for runs to overlap.
fn built_by_go() -> Project {
    let project = Project::with_plugin(Vec::new());
    let tools = project.outside("tools");
    project.edit(
        "protowarden.toml",
        "program = \"./plugin\"",
        "package = \"example.com/gen\", version = \"v1.0.0\"",
    );
    project.write(project.outside("plugin.answer"), response(vec![file("a.txt", HEADER)]));
    let (log, plugin) = (project.outside("builds"), project.root.join("plugin"));
    let build = format!(
        "[ $1 = build ] || exit 0; echo >>'{}'; sleep 0.3; while [ \"$1\" != -o ]; do shift; done; cp '{}' \"$2\"",
        log.display(),
        plugin.display()
    );
    project.script(tools.join("go"), &build);
    project.env("PATH", tools)
}

#[test]
fn eight_runs_on_one_cold_cache_build_the_plugin_once() {
    let project = built_by_go();
    eight_at_once(&project, &["generate"]);
    assert_eq!((project.read("a.txt").as_str(), project.read("../builds").len()), (HEADER, 1));
}

#[test]
fn eight_runs_on_one_cold_cache_download_protoc_once() {
    let server = Server::start(vec![Answer::Whole(protoc_archive())]);
    eight_at_once(&Project::pinning(&protoc_archive(), &server), &["protoc", "install"]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_damaged_cache_is_rebuilt_and_hides_no_stale_file() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        // A well-formed entry that lists no file.
        |bytes| {
            String::from_utf8(bytes)
                .unwrap()
                .split_once(",[")
                .map_or(Vec::new(), |(proof, _)| format!("{proof},[]]").into())
        },
    ];
    let project = built_by_go();
    for (round, damage) in damages.into_iter().enumerate() {
        project.run("generate").exits(0);
        for entry in
            ignore::Walk::new(&project.cache).map(Result::unwrap).filter(|entry| entry.path().is_file())
        {
            fs::write(entry.path(), damage(fs::read(entry.path()).unwrap())).unwrap();
        }
        project.write("a.txt", format!("{HEADER}edited"));
        project.run("generate --check").exits(1);
        assert_eq!(project.read("../builds").len(), round + 2);
    }
}

#[test]
fn a_damaged_protoc_is_downloaded_again() {
    let server = Server::start(vec![Answer::Whole(protoc_archive())]);
    let project = Project::pinning(&protoc_archive(), &server);
    let path = project.run("protoc install").exits(0).stdout;
    project.write(path.trim(), "#!/bin/sh\necho damaged\n");
    project.run("protoc install").exits(0);
    assert_eq!(project.program(path.trim(), "").stdout, "libprotoc 33.0\n");
}

#[test]
fn a_server_that_stalls_is_given_up_on() {
    let server =
        Server::start(vec![Answer::Stall, Answer::Stall, Answer::Stall, Answer::Whole(protoc_archive())]);
    let project = Project::pinning(&protoc_archive(), &server);
    project.refuses("protoc install", "timed out");
    project.run("protoc install").exits(0);
}
