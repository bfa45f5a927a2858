use std::io::{Cursor, Write};

use crate::support::Project;
use crate::support::plugin::{HEADER, file, response};

/// A plugin that writes `word` into `out.txt`.
fn plugin_source(word: &str) -> String {
    let answer: String = response(vec![file("out.txt", &format!("{HEADER}{word}"))])
        .iter()
        .map(|byte| format!("\\x{byte:02x}"))
        .collect();
    format!("package main\n\nimport \"os\"\n\nfunc main() {{ os.Stdout.WriteString(\"{answer}\") }}\n")
}

/// A project whose plugin is `example.com/gen`, with a module proxy and a module cache of its own.
fn project() -> Project {
    let project = Project::new(&[
        (
            "go.mod",
            "module example.com/app\n\ngo 1.24\n\nrequire example.com/gen v1.0.0\n\ntool example.com/gen\n",
        ),
        ("a.proto", "syntax = \"proto3\";\n"),
        (
            "protowarden.toml",
            "[[generate]]\nfiles = [\"a.proto\"]\nplugins = [{ package = \"example.com/gen\" }]\n",
        ),
    ]);
    publish(&project, "example.com/gen", "1.24", &plugin_source("published"));
    let (proxy, modules) =
        (format!("file://{}", project.outside("proxy").display()), project.outside("modules"));
    project
        .env("GOPROXY", proxy)
        .env("GOMODCACHE", modules)
        .env("GOSUMDB", "off")
        .env("GOFLAGS", "-modcacherw")
}

fn publish(project: &Project, module: &str, go: &str, code: &str) {
    let go_mod = format!("module {module}\n\ngo {go}\n");
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("go.mod", go_mod.as_str()), ("code.go", code)] {
        archive
            .start_file(format!("{module}@v1.0.0/{name}"), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    project.write(format!("../proxy/{module}/@v/v1.0.0.zip"), archive.finish().unwrap().into_inner());
    project.write(format!("../proxy/{module}/@v/v1.0.0.mod"), go_mod);
    project.write(format!("../proxy/{module}/@v/v1.0.0.info"), r#"{"Version":"v1.0.0"}"#);
}

/// Runs `generate`, which may add `out.txt` and nothing else.
#[track_caller]
fn assert_generates(project: &Project, word: &str) {
    let mut expected = project.files();
    expected.insert("out.txt".into(), format!("{HEADER}{word}").into());
    project.run("generate").exits(0);
    assert!(project.files() == expected, "{:?}", project.files().keys());
}

#[test]
#[ignore = "needs Go"]
fn a_plugin_comes_from_the_module_a_replace_or_the_workspace() {
    let project = project();
    assert_generates(&project, "published");
    for (folder, word) in [("re\u{301}placed one", "replaced"), ("member", "member")] {
        project.write(format!("../{folder}/go.mod"), "module example.com/gen\n\ngo 1.24\n");
        project.write(format!("../{folder}/code.go"), plugin_source(word));
    }
    project.edit("go.mod", "tool ", "replace example.com/gen => \"../re\u{301}placed one\"\n\ntool ");
    assert_generates(&project, "replaced");
    project.write("go.work", "go 1.24\n\nuse .\nuse ../member\n");
    assert_generates(&project, "member");
}

#[test]
#[ignore = "needs Go"]
fn a_vendored_plugin_needs_no_proxy() {
    let project = project();
    project.program("go", "mod tidy").exits(0);
    project.program("go", "mod vendor").exits(0);
    let empty = project.outside("empty");
    assert_generates(&project.env("GOPROXY", "off").env("GOMODCACHE", empty), "published");
}

#[test]
#[ignore = "needs Go"]
fn the_checksums_of_the_project_decide() {
    let project = project();
    project.program("go", "mod tidy").exits(0);
    publish(&project, "example.com/gen", "1.24", &plugin_source("tampered"));
    let empty = project.outside("empty");
    project.env("GOMODCACHE", empty).refuses("generate", "checksum mismatch");
}

#[test]
#[ignore = "needs Go"]
fn a_plugin_is_built_for_this_host() {
    let project = project();
    project.write("../settings", "GOOS=plan9\nGOARCH=arm\n");
    let settings = project.outside("settings");
    assert_generates(&project.env("GOENV", settings), "published");
}

#[test]
fn a_plugin_is_built_with_the_toolchain_that_the_project_switches_to() {
    for (lines, wanted) in [("go 1.24", "go1.24.0"), ("go 1.24\ntoolchain go1.25.3", "go1.25.3")] {
        let project = project();
        project.edit("go.mod", "go 1.24", lines);
        project.script("../tools/go", "grep toolchain go.mod >&2; exit 1");
        let tools = project.outside("tools");
        project.env("PATH", tools).refuses("generate", &format!("toolchain {wanted}"));
    }
}

fn with_pair_in_library(project: &Project) {
    project.write("go.mod", "module example.com/app\n\ngo 1.24\n\nrequire example.com/lib v1.0.0\n");
    project.write("a.proto", "message Options {}");
    project.write(
        "protowarden.toml",
        "generate = []\n[[drift]]\nstruct = \"example.com/lib.Options\"\nmessage = \"Options\"\n",
    );
}

fn library(field: &str) -> String {
    format!("package lib\n\ntype Options struct{{ {field} bool }}\n")
}

#[test]
#[ignore = "needs Go"]
fn a_module_for_a_later_go_can_be_read() {
    let project = project();
    with_pair_in_library(&project);
    publish(&project, "example.com/lib", "1.999", &library("Future"));
    assert!(project.findings("drift").contains(&"drift-missing-field Options.Future".to_owned()));
}

#[test]
fn vendor_counts_only_where_go_would_use_it() {
    let cases = [
        ("1.24", "", None, "", "Vendored"),
        ("1.13", "", None, "", "Cached"),
        ("1.13", "-mod=vendor", None, "", "Vendored"),
        ("1.24", "-v --mod=readonly", None, "", "Cached"),
        ("1.24", "", Some("go 1.24\nuse ."), "", "Cached"),
        ("1.24", "", Some("go 1.24\nuse ."), "## workspace\n", "Vendored"),
        ("1.24", "", None, "## workspace\n", "Cached"),
    ];
    for (go, flags, work, modules, field) in cases {
        let project = project().env("GOFLAGS", flags);
        with_pair_in_library(&project);
        project.edit("go.mod", "1.24", go);
        project.write("vendor/modules.txt", modules);
        project.write("vendor/example.com/lib/a.go", library("Vendored"));
        project.write("../modules/example.com/lib@v1.0.0/a.go", library("Cached"));
        if let Some(work) = work {
            project.write("go.work", work);
        }
        let expected = format!("drift-missing-field Options.{field}");
        assert!(project.findings("drift --offline").contains(&expected), "{go} {flags} {work:?} {modules}");
    }
}
