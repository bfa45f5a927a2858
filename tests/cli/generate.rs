use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;
use prost::Message;
use prost_types::compiler::CodeGeneratorRequest;
use prost_types::compiler::code_generator_response::File;

use crate::support::Project;
use crate::support::plugin::{HEADER, file};

fn project() -> Project {
    Project::with_plugin(vec![file("out/a.txt", &format!("{HEADER}one\n"))])
}

fn request(project: &Project) -> CodeGeneratorRequest {
    CodeGeneratorRequest::decode(fs::read(project.outside("plugin.request")).unwrap().as_slice()).unwrap()
}

#[test]
fn check_shows_a_diff_and_writes_nothing() {
    let project = project();
    project.run("generate --check").exits(1).says("out/a.txt is missing");
    assert!(!project.root.join("out").exists());
    project.run("generate").exits(0).says("wrote out/a.txt");
    project.run("generate --check").exits(0);
    project.edit("out/a.txt", "one", "two");
    assert_snapshot!(project.run("generate --check"));
    assert!(project.read("out/a.txt").ends_with("two\n"));
}

#[test]
fn a_run_with_nothing_changed_runs_no_plugin_and_keeps_file_times() {
    let project = project();
    project.run("generate").exits(0);
    let time = || fs::metadata(project.root.join("out/a.txt")).unwrap().modified().unwrap();
    let first = time();
    project.write("a.proto", project.read("a.proto"));
    project.run("generate").exits(0).says("1 generated file up to date");
    assert_eq!((project.plugin_runs(), time()), (1, first));
}

#[test]
fn the_cache_sees_each_change_though_sizes_and_times_stay() {
    let project = project();
    project.edit("protowarden.toml", " }", ", options = [\"x=1\"] }");
    project.run("generate").exits(0);
    let changes = [
        ("out/a.txt", "one", "won"),
        ("b.proto", "message B {}", "message B{ }"),
        ("plugin", "cat >", "cat  >"),
        ("protowarden.toml", "x=1", "x=2"),
    ];
    for (index, (path, from, to)) in changes.into_iter().enumerate() {
        let time = fs::metadata(project.root.join(path)).unwrap().modified().unwrap();
        project.edit(path, from, to);
        fs::File::open(project.root.join(path)).unwrap().set_modified(time).unwrap();
        project.run("generate").exits(0);
        assert_eq!(project.plugin_runs(), index + 2, "{path}");
    }
    assert_eq!(project.read("out/a.txt"), format!("{HEADER}one\n"));
}

#[test]
fn a_plugin_can_opt_out_of_the_cache() {
    let project = project();
    project.edit("protowarden.toml", " }", ", cache = false }");
    project.run("generate").exits(0);
    project.run("generate").exits(0);
    assert_eq!(project.plugin_runs(), 2);
}

#[test]
fn plugins_get_what_protoc_would_send() {
    let project = project();
    project.write("a.proto", "\u{feff}/* One.\r\n\r\n * Two. */\r\n\r\nsyntax = \"proto3\";\r\nmessage A {}\r\nservice S {\r\n\trpc Braces(A) returns (A) {}\r\n\trpc Bare(A) returns (A);\r\n}\r\n");
    project.run("generate").exits(0);
    let request = request(&project);
    let version = request.compiler_version.unwrap();
    assert_eq!((version.major(), version.minor(), version.patch()), (6, 33, 0));
    let file = &request.proto_file[0];
    assert_eq!(
        file.service[0].method.iter().map(|method| method.options.is_some()).collect::<Vec<_>>(),
        [true, false]
    );
    let locations = &file.source_code_info.as_ref().unwrap().location;
    assert_eq!(locations[1].leading_detached_comments, [" One.\n\n Two. "]);
    assert_eq!(locations.iter().find(|location| location.path == [6, 0, 2, 1]).unwrap().span, [8, 8, 32]);
}

#[test]
fn a_later_plugin_inserts_into_an_earlier_ones_file() {
    let project = Project::with_plugin(vec![
        file("a.txt", "{\n  // @@protoc_insertion_point(body)\n"),
        file("", "}\n"),
    ]);
    project.plugin("second", vec![File { insertion_point: Some("body".into()), ..file("a.txt", "x\ny") }]);
    project.edit("protowarden.toml", "}]", "}, { program = \"./second\" }]");
    project.run("generate").exits(0);
    assert_eq!(project.read("a.txt"), "{\n  x\n  y\n  // @@protoc_insertion_point(body)\n}\n");

    project.edit("protowarden.toml", "{ program = \"./plugin\" }, ", "");
    project.refuses("generate", "no plugin before it wrote that point");
}

#[test]
fn two_targets_may_not_fight_over_a_file_even_when_one_is_cached() {
    let project = project();
    project.run("generate").exits(0);
    project.plugin("second", vec![file("out/a.txt", &format!("{HEADER}two\n"))]);
    let second = "[[generate]]\nfiles = [\"b.proto\"]\nplugins = [{ program = \"./second\" }]\n";
    project.write("protowarden.toml", project.read("protowarden.toml") + second);
    project.refuses("generate", "write different code to out/a.txt");
    project.remove("out/a.txt");
    project.refuses("generate", "write different code to out/a.txt");
}

#[test]
fn a_handwritten_file_is_replaced_only_by_force() {
    let project = project();
    project.write("out/a.txt", "mine\n");
    project.refuses("generate", "--force");
    project.run("generate --force").exits(0);
    assert_eq!(project.read("out/a.txt"), format!("{HEADER}one\n"));
}

#[test]
fn line_endings_permissions_and_links_of_outputs_are_kept() {
    let project = project();
    project.write("real.txt", format!("{HEADER}old\n").replace('\n', "\r\n"));
    fs::set_permissions(project.root.join("real.txt"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(project.root.join("out")).unwrap();
    symlink("../real.txt", project.root.join("out/a.txt")).unwrap();
    project.run("generate").exits(0);
    assert_eq!(project.read("real.txt"), format!("{HEADER}one\n").replace('\n', "\r\n"));
    assert_eq!(fs::metadata(project.root.join("real.txt")).unwrap().permissions().mode() & 0o777, 0o640);
    project.run("generate --check").exits(0);
}

#[test]
fn a_read_only_output_stops_every_write() {
    let project = Project::with_plugin(vec![file("new/a.txt", HEADER), file("z.txt", HEADER)]);
    project.write("z.txt", format!("{HEADER}old"));
    fs::set_permissions(project.root.join("z.txt"), fs::Permissions::from_mode(0o444)).unwrap();
    project.refuses("generate", "cannot write z.txt: it is read-only");
    assert!(!project.root.join("new").exists());
}

#[test]
fn a_plugin_may_not_leave_its_folder() {
    for name in ["../escaped.txt", "/escaped.txt", "a/../../escaped.txt"] {
        Project::with_plugin(vec![file("fine.txt", HEADER), file(name, HEADER)])
            .refuses("generate", "outside its output folder");
    }
}

#[test]
fn a_plugin_that_fails_hangs_or_babbles_is_named() {
    let project = project();
    project.edit("protowarden.toml", " }", ", timeout = 1 }");
    let cases = [
        ("echo no luck >&2; exit 3", "no luck"),
        ("exec sleep 30", "did not finish in 1 s"),
        ("echo hello", "did not answer as a protoc plugin does"),
    ];
    for (body, text) in cases {
        project.script("plugin", body);
        project.refuses("generate", text).says("the plugin `plugin`");
    }
    project.remove("plugin");
    project.refuses("generate", "was not found");
}

#[test]
fn a_plugin_must_declare_proto3_optional() {
    let project = project();
    project.edit("a.proto", "B b", "optional B b");
    project.refuses("generate", "does not support proto3 optional fields");
}

#[test]
fn schema_mistakes_show_their_place() {
    let mistakes = [
        ("syntax_error", "b = 1", "b 1"),
        ("missing_import", "b.proto", "no/such.proto"),
        ("unknown_type", "B b", "C b"),
        ("reserved_name", "B b = 1;", "B b = 1;\n  reserved \"b\";"),
        ("merge_conflict", "  B b = 1;", "<<<<<<< HEAD\n  B b = 1;\n=======\n>>>>>>> fix"),
    ];
    for (name, from, to) in mistakes {
        let project = project();
        project.edit("a.proto", from, to);
        assert_snapshot!(name, project.refuses("generate", "a.proto"));
    }
}

#[test]
fn what_protox_cannot_do_exactly_goes_to_protoc_with_a_reason() {
    let project = project();
    project.edit("a.proto", "syntax = \"proto3\"", "edition = \"2023\"");
    project.refuses("generate --offline", "target `a` goes to protoc 33.0: a.proto uses editions");
    project.refuses("generate --compiler protox", "leave out --compiler");
}

#[test]
fn imports_come_from_replace_vendor_and_the_module_cache() {
    let places = [
        ("replace example.com/Lib => ../local", "../local/lib.proto"),
        ("", "vendor/example.com/Lib/lib.proto"),
        ("", "../modules/example.com/!lib@v1.2.3/lib.proto"),
    ];
    for (replace, place) in places {
        let project = project().env("PATH", "");
        let modules = project.outside("modules");
        let project = project.env("GOMODCACHE", modules);
        project
            .write("go.mod", format!("module example.com/app\nrequire example.com/Lib v1.2.3\n{replace}\n"));
        project.edit("a.proto", "b.proto", "example.com/Lib/lib.proto");
        if replace.is_empty() {
            project.refuses("generate", "run `go mod download example.com/Lib@v1.2.3`");
        }
        project.write(place, project.read("b.proto"));
        project.run("generate").exits(0);
        assert_eq!(request(&project).proto_file[0].name(), "example.com/Lib/lib.proto");
    }
}

#[test]
fn without_go_the_build_of_a_plugin_says_so() {
    let project = project().env("PATH", "");
    project.edit("protowarden.toml", "program = \"./plugin\"", "name = \"go\", version = \"v1.36.6\"");
    project.refuses("generate", "cannot build protoc-gen-go v1.36.6: `go` was not found").says("install Go");
}

#[test]
fn an_unknown_target_lists_the_known_ones() {
    project().refuses("generate b", "the targets are: `a`");
}

#[test]
fn nothing_to_generate_is_no_pass() {
    Project::new(&[("a.proto", "")]).refuses("generate --check", "there is nothing to generate");
}

#[test]
fn check_reports_every_job_in_one_document() {
    let project = project();
    project.write("rest.proto", "message M { optional k8s.io.api.core.v1.Pod pod = 1; }");
    project.commit();
    project.edit("a.proto", "  B b = 1;\n", "");
    let expected =
        ["field-no-delete-unless-number-reserved A.b", "stale-generated out/a.txt", "k8s-rest-type M.pod"];
    assert_eq!(project.findings("check --against HEAD"), expected);

    project.script("plugin", "exit 1");
    let report = project.run("check --format json").exits(2).json();
    assert_eq!(
        (report["findings"].as_array().unwrap().len(), report["errors"].as_array().unwrap().len()),
        (1, 1)
    );
}
