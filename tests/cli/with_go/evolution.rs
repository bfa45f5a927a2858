//! A schema's life, with no configuration.

use super::{GO_MOD, outputs};
use crate::support::Project;

fn proto(go_package: &str, rest: &str) -> String {
    format!(
        "syntax = \"proto3\";\npackage app;\noption go_package = \"example.com/app/{go_package}\";\n{rest}\n"
    )
}

fn generates(project: &Project, expected: &[&str]) {
    project.run("generate --check").exits(1);
    project.run("generate").exits(0);
    assert_eq!(outputs(project), expected);
    project.run("generate --check --deny unmanaged-generated").exits(0);
    project.commit();
}

#[test]
#[ignore = "needs Go"]
fn code_follows_each_change_of_the_schema() {
    let project = Project::new(&[("go.mod", GO_MOD), ("proto/a.proto", &proto("gen/a", "message A {}"))])
        .with_real_tools();
    generates(&project, &["gen/a/a.pb.go"]);

    project.write("shared/b.proto", proto("shared", "message B {}"));
    generates(&project, &["gen/a/a.pb.go", "shared/b.pb.go"]);

    project.edit("proto/a.proto", "message A {}", "message A {} service S { rpc R(A) returns (A); }");
    generates(&project, &["gen/a/a.pb.go", "gen/a/a_grpc.pb.go", "shared/b.pb.go"]);

    project.edit("proto/a.proto", "gen/a", "api");
    generates(&project, &["api/a.pb.go", "api/a_grpc.pb.go", "shared/b.pb.go"]);

    project.git("mv proto/a.proto proto/c.proto").exits(0);
    generates(&project, &["api/c.pb.go", "api/c_grpc.pb.go", "shared/b.pb.go"]);

    project.edit("proto/c.proto", "service S { rpc R(A) returns (A); }", "");
    generates(&project, &["api/c.pb.go", "shared/b.pb.go"]);

    project.git("mv shared/b.proto shared/d.proto").exits(0);
    project.commit();
    generates(&project, &["api/c.pb.go", "shared/d.pb.go"]);

    project.remove("shared/d.proto");
    generates(&project, &["api/c.pb.go"]);
}

#[test]
#[ignore = "needs Go"]
fn a_target_of_go_plugins_does_not_list_the_base() {
    let config = "[[generate]]\nfiles = [\"a.proto\"]\nplugins = [\"go\"]\n";
    let project = Project::new(&[
        ("go.mod", GO_MOD),
        ("protowarden.toml", config),
        ("a.proto", &proto("a", "message A {}")),
    ]);
    let trace = project.outside("trace");
    let project = project.with_real_tools().env("GIT_TRACE", &trace);
    project.run("generate").exits(0);
    project.commit();
    std::fs::remove_file(&trace).unwrap();
    project.run("generate").exits(0).says("up to date");
    project.edit("a.proto", "A {}", "B {}");
    project.run("generate").exits(0).says("wrote a.pb.go");
    let commands = std::fs::read_to_string(&trace).unwrap();
    assert!(commands.contains("ls-files") && !commands.contains("ls-tree"), "{commands}");
}

#[test]
#[ignore = "needs Go"]
fn a_new_schema_does_not_take_the_registered_name_of_another() {
    let target = |root: &str| {
        format!("[[generate]]\nroot = \"{root}\"\nfiles = [\"api.proto\"]\nplugins = [\"go\"]\n")
    };
    let project = Project::new(&[
        ("go.mod", GO_MOD),
        ("protowarden.toml", &target("old")),
        ("old/api.proto", &proto("old", "message A {}")),
    ])
    .with_real_tools();
    generates(&project, &["old/api.pb.go"]);
    project.write("new/api.proto", proto("new", "message B {}"));
    generates(&project, &["new/api.pb.go", "old/api.pb.go"]);
    assert!(project.read("new/api.pb.go").contains("// source: new/api.proto\n"));

    project.edit("new/api.proto", "message B", "message A");
    project.run("generate").exits(0);
    project.run("check").says("old/api.pb.go registers `app.A`, as new/api.pb.go does");
    project.edit("new/api.proto", "message A", "message B");
    project.write("protowarden.toml", target("old") + &target("new"));
    project.run("generate").exits(0);
    project.run("check").exits(0).says("old/api.pb.go registers `api.proto`, as new/api.pb.go does");
}

#[test]
#[ignore = "needs Go"]
fn a_mistake_in_a_file_that_is_only_imported_has_its_line() {
    let project = Project::new(&[
        ("go.mod", GO_MOD),
        ("protowarden.toml", "[[generate]]\nfiles = [\"a.proto\"]\nplugins = [\"go\"]\n"),
        ("a.proto", &proto("a", "import \"third_party/b.proto\";")),
        ("third_party/b.proto", &proto("b", "message B {\nbool one = 1;\nbool two = 1;\n}")),
    ]);
    project.with_real_tools().refuses("generate", "third_party/b.proto:6:");
}

#[test]
#[ignore = "needs Go"]
fn a_grpc_that_is_too_old_for_its_plugin_is_not_called_absent() {
    let go_mod = "module example.com/app\nrequire google.golang.org/protobuf v1.36.6\nrequire google.golang.org/grpc v1.31.1\n";
    let schema = "syntax = \"proto3\";\noption go_package = \"example.com/app\";\nservice Till {}\n";
    let project = Project::new(&[("go.mod", go_mod), ("till.proto", schema)]).with_real_tools();
    project.run("generate").says("needs google.golang.org/grpc v1.32.0 or later, and go.mod has v1.31.1");
}

#[test]
#[ignore = "needs Go"]
fn a_new_schema_is_compiled_under_the_name_that_another_new_one_imports() {
    let project = Project::new(&[
        ("go.mod", GO_MOD),
        (
            "api/shop/job.proto",
            &proto("api/shop", "import \"shop/window.proto\"; message Job { Window window = 1; }"),
        ),
        ("api/shop/window.proto", &proto("api/shop", "message Window {}")),
    ])
    .with_real_tools();
    generates(&project, &["api/shop/job.pb.go", "api/shop/window.pb.go"]);
    assert!(project.read("api/shop/window.pb.go").contains("// source: shop/window.proto\n"));
}
