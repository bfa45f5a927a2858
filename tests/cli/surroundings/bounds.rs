//! Nothing is lost and nothing leaks: links, secrets, patches, folders called `vendor`, and two sources of one file.

use std::os::unix::fs::symlink;

use crate::support::plugin::{HEADER, file};
use crate::support::server::{Answer, Server, protoc_archive};
use crate::support::{BINARY, Project};

const TIDY: &str = "syntax = \"proto3\";\n\nmessage A {}\n";
const UNTIDY: &str = "syntax=\"proto3\";message  Z{}";
const LEADS_OUT: &str = "a link leads from there out of the checkout";

#[test]
fn no_file_is_read_through_a_link_out_of_the_checkout() {
    for (link, target, command) in [
        ("b.proto", "../private/b.proto", "lint"),
        ("b.proto", "../private/b.proto", "breaking --against HEAD"),
        ("b.proto", ".git/b.proto", "lint"),
        ("protowarden.toml", "../private/b.proto", "lint"),
        ("buf.yaml", "../private/b.proto", "lint --style"),
        ("b.go", "../private/b.proto", "uses A"),
        ("folder", "../private", "format folder/b.proto"),
    ] {
        let project = Project::new(&[("a.proto", TIDY), ("go.mod", "module example.com/app\n")]);
        for path in ["../private/b.proto", ".git/b.proto"] {
            project.write(path, "TOKEN=hush\n");
        }
        symlink(target, project.root.join(link)).unwrap();
        project.commit();
        let run = project.refuses(command, LEADS_OUT);
        assert!(!run.to_string().contains("hush"), "{run}");
    }
}

#[test]
fn no_output_is_written_through_a_link_out_of_the_checkout() {
    for (link, target) in [("out", "../private"), ("out/a.txt", "../../private/a.txt")] {
        let project = Project::with_plugin(vec![file("out/a.txt", &format!("{HEADER}new"))]);
        project.write("../private/a.txt", HEADER);
        std::fs::create_dir_all(project.root.join(link).parent().unwrap()).unwrap();
        symlink(target, project.root.join(link)).unwrap();
        project.refuses("generate --force", LEADS_OUT);
        assert_eq!(project.read("../private/a.txt"), HEADER);
    }
}

#[test]
fn a_link_inside_the_checkout_is_followed_and_stays_a_link() {
    let project = Project::new(&[("real/z.proto", UNTIDY)]);
    symlink("real/z.proto", project.root.join("z.proto")).unwrap();
    assert_eq!(project.run("format --diff").stdout.matches("+++ b/").count(), 1);
    project.run("format").exits(0);
    assert!(project.root.join("z.proto").is_symlink() && project.read("real/z.proto") != UNTIDY);
}

#[test]
fn a_file_that_is_saved_while_a_plugin_runs_is_kept() {
    let project = Project::with_plugin(vec![file("a.txt", &format!("{HEADER}new"))]);
    project.write("a.txt", HEADER);
    project.script("step", "echo saved >>a.txt; cat");
    project.write(
        "protowarden.toml",
        project.read("protowarden.toml") + "[[after]]\nfiles = [\"*.txt\"]\nrun = [\"./step\"]",
    );
    project.run("generate").exits(2).says("a.txt was changed during this run");
    assert!(project.read("a.txt").ends_with("saved\n"));
}

#[test]
fn git_applies_the_patch_of_any_folder() {
    let names = ["api/a b.proto", "api/é\"q.proto", "docs/deep/cr.proto"];
    let project = || Project::new(&names.map(|name| (name, "// a\rb \x1b[1m\nmessage  Z{}")));
    let formatted = project();
    formatted.run("format").exits(0);
    for folder in [".", "api", "docs/deep"] {
        let patched = project();
        let patch = patched.command(BINARY).args(["-C", folder, "format", "--diff"]).output().unwrap();
        patched.write("../patch", patch.stdout);
        patched.git("apply ../patch").exits(0);
        assert_eq!(patched.files(), formatted.files());
    }
}

#[test]
fn a_mirror_gets_its_password_and_no_output_does() {
    for (answer, code) in
        [(Answer::Status(404), 2), (Answer::Whole(vec![1]), 2), (Answer::Whole(protoc_archive()), 0)]
    {
        let server = Server::start(vec![answer]);
        let mirror = server.url.replace("://", "://ci:hush@");
        let project = Project::pinning(&protoc_archive(), &server).env("PROTOWARDEN_PROTOC_MIRROR", mirror);
        let said =
            format!("{}{}", project.run("protoc install").exits(code), project.run("protoc url").exits(0));
        assert!(said.contains(&server.url) && !said.contains("hush"), "{said}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_mistake_in_the_mirror_s_line_is_shown_without_its_password() {
    let config = "version = 1\n[protoc]\nmiror = \"https://ci:hush@mirror.test\"\n";
    let run = Project::new(&[("protowarden.toml", config)]).refuses("protoc url", "https://***@mirror.test");
    assert!(!run.to_string().contains("hush"), "{run}");
}

#[test]
fn what_another_program_says_is_passed_on_without_secrets() {
    let project = Project::with_plugin(Vec::new());
    project.script("plugin", "echo 'reading https://hush@proxy.test/m/@v/list: 401' >&2; exit 1");
    project.refuses("generate", "reading https://***@proxy.test/***/@v/list: 401");
}

#[test]
fn a_token_in_the_path_of_a_mirror_is_in_no_error() {
    let is_silent = |run: crate::support::Run| assert!(!run.to_string().contains("hush"), "{run}");
    let line = "mirror = \"http://127.0.0.1:9/hush/protoc\"";
    let project = Project::new(&[("protowarden.toml", &format!("[protoc]\n{line}\n"))]);
    let project = project.env("PROTOWARDEN_PROTOC_MIRROR", "");
    is_silent(project.refuses("protoc install", "cannot download http://127.0.0.1:9/***/v33.0/protoc-33.0-"));
    project.edit("protowarden.toml", "mirror", "miror");
    is_silent(project.refuses("protoc install", "miror = "));

    let project = Project::with_plugin(Vec::new()).env("npm_config_registry", "https://npm.test/hush/");
    project.script("plugin", "echo 'GET https://npm.test/hush/left-pad: 401' >&2; exit 1");
    is_silent(project.refuses("generate", "GET https://npm.test/***/left-pad: 401"));
}

#[test]
fn only_a_package_manager_s_vendor_folder_is_passed_over() {
    let schema = |name: &str, ty: &str| format!("syntax = \"proto3\";\nmessage {name} {{ {ty} n = 1; }}\n");
    let files = [
        ("shop/vendor/v1/own.proto", "Own"),
        ("vendor/x/go.proto", "OfGo"),
        ("web/vendor/php.proto", "OfComposer"),
    ];
    let project = Project::new(&[("go.mod", "module example.com/app\n"), ("web/composer.json", "{}")]);
    let write = |ty: &str| files.iter().for_each(|(path, name)| project.write(path, schema(name, ty)));
    let formatted = || project.run("format --check").stdout;
    write("int64");
    assert_eq!(formatted(), "shop/vendor/v1/own.proto\n");
    project.commit();
    write("string");
    let findings = project.findings("breaking --against HEAD");
    assert!(
        !findings.is_empty() && findings.iter().all(|finding| finding.ends_with(" Own.n")),
        "{findings:?}"
    );
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    assert_eq!(formatted(), "shop/vendor/v1/own.proto\n");
}

#[test]
fn the_code_of_another_source_is_replaced_only_if_the_schema_moved() {
    let code = |source: &str, name: &str| {
        format!(
            "// Code generated by protoc-gen-x. DO NOT EDIT.\n// source: {source}\n\npackage p\n\ntype {name} struct{{}}\n"
        )
    };
    let project = Project::with_plugin(vec![file("a.pb.go", &code("a.proto", "A"))]);
    project.write("a.pb.go", code("upstream/a.proto", "Theirs"));
    project.refuses("generate", "a.pb.go holds the code of `upstream/a.proto`");
    project.run("generate --force").exits(0);
    project.write("a.pb.go", code("upstream/a.proto", "A"));
    project.run("generate").exits(0);
    assert_eq!(project.read("a.pb.go"), code("a.proto", "A"));
}

#[test]
#[ignore = "needs Go"]
fn a_new_schema_does_not_inherit_the_output_of_its_namesake() {
    let schema = |message: &str| {
        format!("syntax = \"proto3\";\noption go_package = \"example.com/app/pb\";\nmessage {message} {{}}\n")
    };
    let go_mod = "module example.com/app\ngo 1.24.0\nrequire google.golang.org/protobuf v1.36.10\n";
    let project = Project::new(&[("go.mod", go_mod), ("far/b.proto", &schema("Draft"))]).with_real_tools();
    project.run("generate").exits(0);
    project.commit();
    project.write("far/b.proto", schema("Bolt"));
    project.run("generate").exits(0);
    project.remove("far/b.proto");
    project.commit();
    project.write("pb/b.proto", schema("Nut"));
    project.refuses("generate", "pb/b.pb.go holds the code of `far/b.proto`");
    project.write("pb/b.proto", schema("Bolt") + "message Nut {}\n");
    project.run("generate").exits(0);
    assert!(project.read("pb/b.pb.go").contains("type Nut struct"));
}
