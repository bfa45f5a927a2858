//! What is stale, what is only laid out differently, and what was made some other way.

use super::{BESIDE, generated_by_protoc};

const SOURCE: &str = "proto/shop/shop.proto";
const OUTPUT: &str = "proto/shop/shop.pb.go";

#[test]
#[ignore = "needs Go and protoc"]
fn declarations_that_the_schema_has_not_lost_are_dropped_only_by_force() {
    let project = generated_by_protoc(BESIDE);
    project.write(OUTPUT, project.read(OUTPUT) + "\nfunc (x *Item) Validate() error { return nil }\n");
    project.commit();
    project.edit(SOURCE, "rpc Get(", "rpc Watch(");
    project.run("generate").exits(0).says("would not declare `Item.Validate`");
    assert!(project.read("proto/shop/shop_grpc.pb.go").contains("Watch"));
    project.run("generate --force").exits(0);
    assert!(!project.read(OUTPUT).contains("Validate"));
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_removed_field_and_a_hand_edit_are_stale() {
    let project = generated_by_protoc(BESIDE);
    project.edit(OUTPUT, "return x.At", "return nil");
    project.commit();
    project.run("generate --check").exits(1);
    project.edit(SOURCE, "google.protobuf.Timestamp at = 1;", "");
    project.run("generate").exits(0);
    assert!(!project.read(OUTPUT).contains("GetAt"));
}

#[test]
#[ignore = "needs Go and protoc"]
fn import_groups_and_acronyms_are_current_and_are_kept() {
    let project = generated_by_protoc(BESIDE);
    project.edit(SOURCE, "at = 1;", "at = 1; string shop_id = 2;");
    project.run("generate").exits(0);
    let standard = "\treflect \"reflect\"\n\tsync \"sync\"\n\tunsafe \"unsafe\"\n";
    let grouped =
        project.read(OUTPUT).replace(standard, "").replace("import (\n", &format!("import (\n{standard}\n"));
    project.write(
        OUTPUT,
        grouped
            .replace(" ShopId", " ShopID")
            .replace("\tShopId", "\tShopID")
            .replace("ShopId(", "ShopID(")
            .replace(".ShopId", ".ShopID"),
    );
    project.run("generate --check --deny unmanaged-generated").exits(0);

    project.edit(SOURCE, "shop_id = 2;", "shop_id = 2; string user_id = 3;");
    project.run("generate").exits(0);
    assert!(
        project.read(OUTPUT).contains(&format!("{standard}\n"))
            && project.read(OUTPUT).contains("GetUserID()")
    );
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_changed_schema_in_editions_is_stale() {
    let project = generated_by_protoc(BESIDE);
    project.edit(SOURCE, "syntax = \"proto3\"", "edition = \"2023\"");
    project.run("generate").exits(0);
    project.edit(SOURCE, "at = 1;", "at = 1; string name = 2;");
    project.run("generate").exits(0);
    assert!(project.read(OUTPUT).contains("GetName()"));
}
