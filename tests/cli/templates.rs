//! The plugins of `buf.gen.yaml` that write other languages. A script stands for each.

use insta::assert_snapshot;

use crate::support::plugin::{file, response};
use crate::support::{Project, protoc};

const OUTPUT: &str = "web/cart_pb.ts";

fn project(plugin: &str) -> Project {
    Project::new(&[
        ("buf.gen.yaml", &format!("version: v2\nplugins:\n  - {{ {plugin}, out: web }}\n")),
        ("cart.proto", "syntax = \"proto3\";\nmessage Cart {}\n"),
    ])
}

/// Its output has no header, and says whether the schema has the field `size`.
fn install(project: &Project, path: &str) {
    for (answer, content) in [("with", "size\n"), ("without", "empty\n")] {
        project.write(
            project.outside(answer),
            response(vec![file("cart_pb.ts", content), file("index.ts", "all\n")]),
        );
    }
    let body = "[ \"$1\" = --version ] && exec echo protoc-gen-es v2.2.3\n\
                if grep -aq size; then cat ../with; else cat ../without; fi";
    project.script(path, body);
}

fn committed(plugin: &str) -> Project {
    let project = project(plugin);
    project.write(".gitignore", "node_modules\n");
    install(&project, "node_modules/.bin/protoc-gen-es");
    project.run("generate").exits(0);
    project.commit();
    project
}

fn add_field(project: &Project) {
    project.edit("cart.proto", "{}", "{ int32 size = 1; }");
}

#[test]
fn another_language_is_checked_and_written_before_and_after_init() {
    for setup in ["generate --check", "init"] {
        let project = committed("local: protoc-gen-es");
        project.run(setup).exits(0);
        add_field(&project);
        project.run("generate --check").exits(1).says("web/cart_pb.ts is not what its schema gives");
        project.run("generate").exits(0);
        assert_eq!(project.read(OUTPUT), "size\n");
    }
}

#[test]
fn a_plugin_that_cannot_be_installed_is_named_with_its_version_also_after_init() {
    let project = committed("remote: buf.build/bufbuild/es:v2.2.3");
    project.edit("buf.gen.yaml", "v2.2.3", "v2.5.0");
    project.commit();
    assert_snapshot!(project.run("check --offline").exits(0));
    project.run("init --offline").exits(0);
    project.run("check --offline").exits(0).says("@bufbuild/protoc-gen-es v2.5.0 is not installed");
}

#[test]
fn a_plugin_that_is_new_in_the_template_must_run() {
    let project = committed("local: protoc-gen-es");
    project
        .write("buf.gen.yaml", project.read("buf.gen.yaml") + "  - { local: protoc-gen-typo, out: web }\n");
    project.refuses("generate", "the program `protoc-gen-typo` was not found");
}

#[test]
fn a_file_that_the_plugin_never_gave_is_not_replaced_and_init_leaves_it_out() {
    let project = committed("local: protoc-gen-es");
    project.write(OUTPUT, "reworked\n");
    project.commit();
    add_field(&project);
    project.run("generate").exits(0).says("web/cart_pb.ts is left alone");
    project.run("init --all-targets").exits(0);
    project.run("generate").says("its plugin lists it under `except`");
    assert_eq!(project.read(OUTPUT), "reworked\n");
}

#[test]
fn the_base_shows_what_a_commit_left_behind_with_a_warm_cache_or_a_cold_one() {
    let project = committed("local: protoc-gen-es");
    add_field(&project);
    project.commit();
    for _ in ["cold", "warm"] {
        assert_eq!(project.findings("generate --check"), [format!("unmanaged-generated {OUTPUT}")]);
        assert_eq!(
            project.findings("generate --check --against HEAD~1"),
            [format!("stale-generated {OUTPUT}")]
        );
    }
    project.refuses("generate --against nowhere", "no revision `nowhere`");
}

#[test]
fn the_output_of_a_deleted_source_goes_with_it() {
    let project = committed("local: protoc-gen-es");
    project.remove("cart.proto");
    project.run("generate --check").exits(1).says("[orphan-generated]: web/cart_pb.ts is left over");
    project.run("generate").exits(0).says("deleted web/cart_pb.ts");
}

#[test]
fn what_git_ignores_is_written_and_not_checked() {
    let project = project("local: ./protoc-gen-es");
    install(&project, "protoc-gen-es");
    project.write(".gitignore", "web\n");
    project.run("generate --check").exits(0).says("skipped 2 generated files that git ignores");
    project.write(OUTPUT, "anything");
    project.run("generate").exits(0);
    assert_eq!(project.read(OUTPUT), "empty\n");
}

#[test]
fn an_excluded_output_is_not_written() {
    let project = committed("local: protoc-gen-es");
    project.write("protowarden.toml", "exclude = [\"web\"]\n");
    add_field(&project);
    project.run("generate");
    assert_eq!(project.read(OUTPUT), "empty\n");
}

#[test]
fn keys_without_a_value_are_false_and_those_that_are_not_honoured_are_named() {
    let project = committed("local: protoc-gen-es, include_wkt: true, include_imports: ");
    project.write("buf.gen.yaml", project.read("buf.gen.yaml") + "clean:\n");
    project.write("buf.yaml", "version: v2\nlint:\n  disallow_comment_ignores:\n");
    let run = project.run("generate").exits(0).says("buf.gen.yaml: `include_wkt` is not honoured");
    assert!(!run.stderr.contains("clean") && !run.stderr.contains("include_imports"), "{run}");
}

#[test]
fn a_workflow_with_the_name_of_a_file_of_bufs_is_none() {
    let project = committed("local: protoc-gen-es");
    for name in ["buf.yaml", "buf.gen.yaml"] {
        project.write(format!(".github/workflows/{name}"), "on: [push]\n");
    }
    project.run("generate --check").exits(0);
}

#[test]
fn a_new_service_is_told_of_all_its_modules_at_once() {
    let schema = "syntax = \"proto3\";\nimport \"google/api/annotations.proto\";\n\
                  option go_package = \"example.com/app\";\nservice Till {}\n";
    let project = Project::new(&[("go.mod", "module example.com/app\n"), ("till.proto", schema)]);
    let modules =
        "google.golang.org/genproto/googleapis/api google.golang.org/grpc google.golang.org/protobuf";
    project.refuses("generate", &format!("run `go get {modules}`"));
}

#[test]
#[ignore = "needs protoc and buf"]
fn a_language_of_protoc_is_written_as_buf_writes_it() {
    let project = project("protoc_builtin: python").with_real_tools();
    let template = project.read("buf.gen.yaml");
    project.edit("buf.gen.yaml", "out:", &format!("protoc_path: '{}', out:", protoc()));
    add_field(&project);
    project.program("buf", "generate").exits(0);
    let from_buf = project.read("web/cart_pb2.py");
    for plugin in ["protoc_builtin: python", "remote: buf.build/protocolbuffers/python:v33.0"] {
        project.remove("web/cart_pb2.py");
        project.write("buf.gen.yaml", template.replace("protoc_builtin: python", plugin));
        project.run("generate").exits(0);
        assert_eq!(project.read("web/cart_pb2.py"), from_buf);
    }
}
