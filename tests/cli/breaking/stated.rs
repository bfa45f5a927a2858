//! `check --against` holds a change to what `buf.yaml` states.

use super::{proto, rows};
use crate::support::Project;

const BEFORE: &str = "message M { int32 Old = 1; int32 size = 2; } message Spare {}";

/// The sections of `buf.yaml`, `protowarden.toml`, a text of the schema, what replaces it, and the findings.
const CASES: &str = "
    | | message Spare {} | message spare { int32 New = 1; } |
    lint: {use: [BASIC]} | | = 2; | = 2; int32 New = 3; | field-lower-snake-case p.M.New
    lint: {use: [BASIC]} | lint.style = false | = 2; | = 2; int32 New = 3; |
    lint: {except: [ENUM_PASCAL_CASE]} | | = 2; | = 2; int32 New = 3; |
    breaking: {use: [FILE]} | | message Spare {} | | message-no-delete p.Spare
    breaking: {use: [FILE]} | breaking.level = 'wire' | message Spare {} | |
    breaking: {use: [FILE]} | | int32 size | string size | field-same-type p.M.size
    breaking: {use: [RPC_NO_DELETE]} | | int32 size | string size | field-wire-compatible-type p.M.size
    breaking: {except: [RPC_NO_DELETE]} | | message Spare {} | |
    breaking: {except: [FIELD_WIRE_COMPATIBLE_TYPE]} | | int32 size | string size |
    breaking: {use: [FILE], ignore: [p]} | | int32 size | string size |
";

#[test]
fn the_listed_rules_hold_for_what_is_new_and_bufs_defaults_do_not() {
    for [sections, config, from, to, expected] in rows(CASES) {
        let buf = format!("version: v2\n{sections}\n");
        let project =
            Project::new(&[("p/a.proto", &proto(BEFORE)), ("buf.yaml", &buf), ("protowarden.toml", config)]);
        project.commit();
        project.edit("p/a.proto", from, to);
        assert_eq!(project.findings("check --against HEAD").join(", "), expected, "{sections} {config}");
    }
}

#[test]
fn a_broken_buf_yaml_stops_the_check_and_may_be_mended() {
    let project = Project::new(&[("p/a.proto", &proto(BEFORE)), ("buf.yaml", "version: v9\n")]);
    project.commit();
    project.refuses("check --against HEAD", "buf.yaml");
    project.write("buf.yaml", "version: v2\nbreaking: {use: [FILE]}\n");
    project.run("check --against HEAD").exits(0);
}

#[test]
fn a_rule_that_the_change_lists_spares_what_was_there() {
    let project = Project::new(&[("p/a.proto", &proto(BEFORE))]);
    project.commit();
    project.write("buf.yaml", "version: v2\nlint: {use: [BASIC]}\n");
    project.edit("p/a.proto", "= 2;", "= 2; int32 New = 3;");
    assert_eq!(project.findings("check --against HEAD"), ["field-lower-snake-case p.M.New"]);
}
