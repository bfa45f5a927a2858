use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::support::{BINARY, Project};

/// A schema with one finding, about `NAME.pod`.
fn with_pod(name: &str) -> String {
    format!(
        "import \"k8s.io/api/core/v1/generated.proto\";\nmessage {name} {{ optional k8s.io.api.core.v1.Pod pod = 1; }}\n"
    )
}

#[test]
fn the_files_are_those_that_git_tracks_or_would_track() {
    let project = Project::new(&[
        (".gitignore", "out/\n{braces}.proto\n"),
        ("out/forced.proto", &with_pod("Forced")),
        ("deleted.proto", &with_pod("Deleted")),
    ]);
    project.git("add --force out").exits(0);
    project.commit();
    project.remove("deleted.proto");
    project.write("../excludes", "private.proto\n");
    project.git(&format!("config core.excludesFile {}", project.outside("excludes").display())).exits(0);
    for (path, name) in
        [("out/ignored", "Ignored"), ("private", "Private"), ("braces", "Braces"), ("new/er/a", "New")]
    {
        project.write(format!("{path}.proto"), with_pod(name));
    }
    assert_eq!(
        project.findings("lint"),
        ["k8s-rest-type Braces.pod", "k8s-rest-type New.pod", "k8s-rest-type Forced.pod"]
    );
}

#[test]
fn submodules_and_nested_worktrees_are_neither_checked_nor_edited() {
    let library = Project::new(&[("lib.proto", &with_pod("Library"))]);
    library.commit();
    let project = Project::new(&[("a.proto", &with_pod("Own"))]);
    project
        .git(&format!("-c protocol.file.allow=always submodule add '{}' lib", library.root.display()))
        .exits(0);
    project.commit();
    project.git("worktree add trees/topic").exits(0);

    assert_eq!(project.findings("lint"), ["k8s-rest-type Own.pod"]);
    project.run("lint --fix").exits(0);
    assert_eq!(project.read("lib/lib.proto"), with_pod("Library"));
    assert_eq!(project.read("trees/topic/a.proto"), with_pod("Own"));

    // The outer checkout's configuration is not the worktree's.
    project.write("protowarden.toml", "exclude = [\"**\"]");
    assert_eq!(project.findings("-C trees/topic lint"), ["k8s-rest-type Own.pod"]);
}

#[test]
fn a_hook_of_a_linked_worktree_sees_what_a_shell_sees() {
    let project = Project::new(&[
        ("api/protowarden.toml", ""),
        ("api/a.proto", "message A { optional int32 size = 1; }"),
    ]);
    project.commit();
    project.git("worktree add ../tree").exits(0);
    project.script(".git/hooks/pre-commit", &format!("'{BINARY}' -C api breaking --against HEAD"));
    project.write("../tree/api/a.proto", "message A { optional string size = 1; }");
    project.git("-C ../tree commit --all --message change").exits(1).says("field-wire-compatible-type");
}

#[test]
fn the_variables_of_a_hook_do_not_reach_a_plugin() {
    let project = Project::with_plugin(Vec::new());
    project.script("plugin", "env >../environment; cat ../plugin.answer");
    let project = project.env("GIT_DIR", ".git").env("GIT_INDEX_FILE", "index").env("GIT_SSH", "kept");
    project.run("generate").exits(0);
    let environment = project.read("../environment");
    assert!(!environment.contains("GIT_DIR=") && !environment.contains("GIT_INDEX_FILE="), "{environment}");
    assert!(environment.contains("GIT_SSH=kept"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file system refuses such names")]
fn a_name_that_is_not_utf8_is_an_error_until_it_is_excluded() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    fs::write(project.root.join(OsStr::from_bytes(b"na\xefve.proto")), "").unwrap();
    project.refuses("lint", "the name of na\u{fffd}ve.proto is not UTF-8");
    project.commit();
    project.refuses("lint", "is not UTF-8");
    project.refuses("generate", "is not UTF-8");
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    project.refuses("lint", "is not UTF-8");
    project.write("protowarden.toml", "exclude = [\"na*ve.proto\"]");
    project.run("lint").exits(0);
}

#[test]
fn a_name_cannot_start_a_line_of_output() {
    let project = Project::new(&[("a\n::error::b\r.proto", &with_pod("A"))]);
    for command in ["lint", "lint --diff", "lint --fix"] {
        let run = project.run(command).says("a\\n::error::b\\r.proto");
        assert!(
            !run.to_string().split(['\n', '\r']).any(|line| line.trim_start().starts_with("::")),
            "{run}"
        );
    }
}
