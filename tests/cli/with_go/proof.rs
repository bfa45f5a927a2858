//! A write or a deletion needs the recipe to give the old file back.

use super::{BESIDE, generated_by_protoc, outputs};
use crate::support::Project;

const SOURCE: &str = "proto/shop/shop.proto";
const OUTPUT: &str = "proto/shop/shop.pb.go";

fn add_field(project: &Project) {
    project.edit(SOURCE, "at = 1;", "at = 1; string name = 2;");
}

/// The last commit alone, so that history proves nothing.
fn forget_history(project: &Project) {
    project.git("checkout --quiet --orphan only").exits(0);
    project.commit();
}

/// Generates with `plugins` as the user's word, then leaves them to be discovered.
fn generated_with(requirement: &str, plugins: &str) -> Project {
    let project = generated_by_protoc(BESIDE);
    outputs(&project).iter().for_each(|path| project.remove(path));
    project.edit(SOURCE, "(stream Item)", "(Item)");
    project.write("go.mod", project.read("go.mod") + &format!("require {requirement}\n"));
    project.write(
        "protowarden.toml",
        format!("[[generate]]\nfiles = [\"{SOURCE}\"]\nplugins = [\"go\", {plugins}]\n"),
    );
    project.commit();
    project.run("generate").exits(0);
    project.remove("protowarden.toml");
    forget_history(&project);
    project
}

#[test]
#[ignore = "needs Go and protoc"]
fn the_descriptor_alone_proves_a_recipe() {
    for compiler in ["protox", "protoc"] {
        let project = generated_by_protoc(BESIDE);
        add_field(&project);
        forget_history(&project);
        project.run("generate --check").exits(1);
        project.run(&format!("generate --compiler {compiler}")).exits(0);
        assert!(project.read(OUTPUT).contains("GetName()"));
    }
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_reworked_file_goes_stale_and_stays_until_its_step_is_stated() {
    let project = generated_by_protoc(BESIDE);
    project.edit(OUTPUT, "at,omitempty", "at");
    project.commit();
    project.run("generate --check").exits(0).says("would not write the tag");

    add_field(&project);
    project.write("proto/shop/cart.proto", project.read(SOURCE).split("// An item").next().unwrap());
    let before = project.files();
    project
        .run("generate")
        .exits(1)
        .says("it lacks the field `shop.Item.name`")
        .says("cart.pb.go is missing");
    assert!(project.files() == before);

    project.write(
        "protowarden.toml",
        "[[after]]\nfiles = [\"**/*.pb.go\"]\nrun = [\"sed\", \"s/,omitempty//\"]\n",
    );
    project.run("generate").exits(0);
    assert!(project.read(OUTPUT).contains("json:\"name\""));
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_step_that_is_newer_than_the_code_is_applied() {
    let project = generated_by_protoc(BESIDE);
    project.write(
        "protowarden.toml",
        "[[after]]\nfiles = [\"**/*.pb.go\"]\nrun = [\"sed\", \"s/,omitempty//\"]\n",
    );
    forget_history(&project);
    project.run("generate --check").exits(1);
    project.run("generate").exits(0);
    assert!(project.read(OUTPUT).contains("json:\"at\""));
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_lost_comma_and_a_new_build_constraint_are_not_form() {
    let project = generated_by_protoc(BESIDE);
    let code = project.read(OUTPUT);
    let without_comma = code.replacen("NumServices:   1,", "NumServices:   1", 1);
    for broken in
        [without_comma, format!("//go:build ignore\n\n{code}"), format!("//go:build linux\n\n{code}")]
    {
        project.write(OUTPUT, broken);
        project.run("generate --check").exits(1);
        project.run("generate").exits(0);
        assert_eq!(project.read(OUTPUT), code);
    }
    project.write(OUTPUT, format!("//go:build linux\n\n{code}"));
    project.commit();
    project.run("generate --check").exits(0);
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_committed_deletion_leaves_orphans_and_only_the_proven_ones_go() {
    let project = generated_by_protoc(BESIDE);
    project.write(OUTPUT, project.read(OUTPUT) + "\nfunc Mine() {}\n");
    project.commit();
    project.remove(SOURCE);
    project.commit();
    project.run("generate --against HEAD~1").exits(1).says("shop.pb.go is left over");
    assert_eq!(outputs(&project), [OUTPUT]);
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_file_that_a_target_has_let_go_of_is_an_error_and_is_not_deleted_for_a_namesake() {
    let project = generated_by_protoc(BESIDE);
    project.write("other/shop.proto", project.read(SOURCE).replace("gen/shoppb", "other"));
    let namesake = "[[generate]]\nroot = \"other\"\nfiles = [\"shop.proto\"]\nplugins = [\"go\"]\n";
    project.write("protowarden.toml", namesake);
    project.run("generate").exits(0).says("registered-twice");
    assert!(outputs(&project).contains(&OUTPUT.to_owned()));

    let without_go =
        "[[generate]]\nroot = \"proto\"\nfiles = [\"shop/shop.proto\"]\nplugins = [\"go-grpc\"]\n";
    project.write("protowarden.toml", format!("{namesake}{without_go}"));
    project.run("generate").exits(1).says("shop.pb.go was checked at the base, and now is not");
    assert!(outputs(&project).contains(&OUTPUT.to_owned()));
}

#[test]
#[ignore = "needs Go and protoc"]
fn an_option_that_leaves_no_clue_is_found_and_written_down() {
    let plugins = r#"{ name = "openapiv2", options = ["simple_operation_ids=true", "generate_unbound_methods=true", "disable_default_errors=true"] }"#;
    let project = generated_with("github.com/grpc-ecosystem/grpc-gateway/v2 v2.26.3", plugins);
    for _ in ["cold", "warm"] {
        project.run("generate --check --deny unmanaged-generated").exits(0);
    }
    project
        .write("proto/shop/till.proto", project.read(SOURCE).replace("Item", "Coin").replace("Shop", "Till"));
    project.run("generate").exits(0);
    assert!(project.read("proto/shop/till.swagger.json").contains("\"operationId\": \"Get\""));
    project.run("init").exits(0);
    assert!(project.read("protowarden.toml").contains("simple_operation_ids=true"));
}

#[test]
#[ignore = "needs Go and protoc"]
fn files_that_share_code_are_written_together() {
    let project = generated_with("github.com/twitchtv/twirp v8.1.3+incompatible", "\"twirp\"");
    project
        .write("proto/shop/cart.proto", project.read(SOURCE).replace("Item", "Line").replace("Shop", "Cart"));
    project.run("generate").exits(0);
    let both = project.read("proto/shop/cart.twirp.go") + &project.read("proto/shop/shop.twirp.go");
    assert_eq!(both.matches("\ntype HTTPClient ").count(), 1);
}
