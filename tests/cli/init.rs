//! `init` takes nothing away, as a configuration speaks only for the schemas that it names.

use crate::support::Project;

const GO_MOD: &str = "module example.com/inn\ngo 1.24\nrequire google.golang.org/protobuf v1.36.6\n\
                      require google.golang.org/grpc v1.70.0\n";
const TEMPLATE: &str =
    "version: v2\nplugins: [{ local: protoc-gen-go, out: ., opt: paths=source_relative }]\n";

fn write_schema(project: &Project, folder: &str, name: &str, body: &str) {
    let head =
        format!("syntax = \"proto3\";\npackage {folder};\noption go_package = \"example.com/inn/{folder}\";");
    project.write(format!("{folder}/{name}.proto"), format!("{head}\n{body}\n"));
}

fn generated(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files).with_real_tools();
    project.write("go.mod", GO_MOD);
    write_schema(&project, "rooms", "room", "message Room {}");
    project.run("generate").exits(0);
    project.commit();
    project
}

#[test]
#[ignore = "needs Go"]
fn a_new_schema_gets_its_code_with_or_without_a_template() {
    for (files, targets) in [(&[("buf.gen.yaml", TEMPLATE)][..], 0), (&[], 1)] {
        let project = generated(files);
        project.run("init").exits(0);
        assert_eq!(project.read("protowarden.toml").matches("[[generate]]").count(), targets);
        project.commit();
        write_schema(&project, "meals", "meal", "message Meal {}");
        assert_eq!(project.findings("generate --check"), ["stale-generated meals/meal.pb.go"]);
    }
}

#[test]
#[ignore = "needs Go"]
fn a_first_service_in_a_written_target_gets_its_code() {
    let project = generated(&[]);
    project.run("init").exits(0);
    write_schema(&project, "rooms", "desk", "message Key {} service Desk { rpc Ask(Key) returns (Key); }");
    project.run("generate").exits(0).says("wrote rooms/desk_grpc.pb.go");
}

#[test]
#[ignore = "needs Go"]
fn a_schema_that_no_target_names_is_only_named_if_it_was_committed_without_code() {
    let config = "[[generate]]\nfiles = [\"rooms/*.proto\"]\nplugins = [\"go\"]\n";
    let project = generated(&[("protowarden.toml", config)]);
    write_schema(&project, "meals", "meal", "message Meal {}");
    project.commit();
    assert_eq!(project.findings("generate --check"), ["unmanaged-generated meals/meal.proto"]);
    assert_eq!(project.findings("generate --check --against HEAD~1"), ["stale-generated meals/meal.pb.go"]);
    project.write("protowarden.toml", "generate = []\n");
    project.commit();
    project.run("generate").exits(2).says("nothing to generate");
}

#[test]
#[ignore = "needs Go"]
fn a_recipe_that_passes_only_as_a_guess_is_left_to_discovery() {
    let project = generated(&[]);
    write_schema(&project, "meals", "meal", "message Meal {}");
    project.run("generate").exits(0);
    project.edit("meals/meal.pb.go", "v1.36.6", "v1.36.6-devel");
    project.commit();
    project.run("init").exits(0);
    let config = project.read("protowarden.toml");
    assert!(config.contains("rooms/") && !config.contains("meals/"), "{config}");
    project.run("check --deny unmanaged-generated").exits(0).says("2 generated files up to date");
}
