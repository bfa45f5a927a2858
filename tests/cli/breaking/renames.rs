//! Types that change their names and keep their members.

use super::{changed, proto, rows, rules};
use crate::support::Project;

const DEPOT: &str = "
message Box { string id = 1; Box inner = 2; Lid lid = 3; map<string, Size> sizes = 4; message Lid { bool is_on = 1; } }
enum Size { SMALL = 0; LARGE = 1; }
message Shelf { repeated Box boxes = 1; }
message Note { string text = 1; }
service Depot { rpc Store(Box) returns (Shelf); }";

#[test]
fn a_renamed_type_breaks_only_generated_code() {
    for (from, to) in [("Box", "Crate"), ("Lid", "Cover"), ("Size", "Bulk"), ("Shelf", "Rack")] {
        let project = changed(DEPOT, &DEPOT.replace(from, to));
        assert_eq!(["wire", "wire-json"].map(|level| rules(&project, level).concat()), ["", ""], "{to}");
        project.run("breaking --against HEAD --level package").exits(1);
    }
}

/// What else changes as `Box` becomes `Crate`, and the findings.
const FURTHER: &str = "
    string id = 1; | string id = 1; string more = 9; |
    string id | int64 id | field-wire-compatible-type p.Crate.id
    bool is_on | repeated bool is_on | field-wire-compatible-cardinality p.Crate.Lid.is_on
    string id | string key | field-wire-compatible-type p.Shelf.boxes, rpc-same-request-type p.Depot.Store
    message Note | message Box {} message Note | field-no-delete-unless-number-reserved p.Box.id, field-no-delete-unless-number-reserved p.Box.inner, field-no-delete-unless-number-reserved p.Box.lid, field-no-delete-unless-number-reserved p.Box.sizes, field-wire-compatible-type p.Shelf.boxes, rpc-same-request-type p.Depot.Store
";

#[test]
fn a_rename_hides_no_other_change() {
    for [from, to, expected] in rows(FURTHER) {
        let mut found = changed(DEPOT, &DEPOT.replace("Box", "Crate").replace(from, to))
            .findings("breaking --against HEAD");
        found.sort();
        assert_eq!(found.join(", "), expected, "{to}");
    }
}

#[test]
fn a_message_that_may_travel_in_an_any_keeps_its_name() {
    let before = format!("{DEPOT}\nmessage Event {{ google.protobuf.Any payload = 1; }}");
    for (from, to, expected) in [
        ("Shelf", "Rack", "any-type-renamed p.Rack"),
        ("Note", "Memo", "any-type-renamed p.Memo"),
        ("Size", "Bulk", ""),
        ("message Note", "// protowarden:allow any-type-renamed: never packed\nmessage Memo", ""),
    ] {
        assert_eq!(
            changed(&before, &before.replace(from, to)).findings("breaking --against HEAD").concat(),
            expected
        );
    }
}

#[test]
fn an_any_of_another_package_counts_only_for_a_message_that_nothing_else_sends() {
    let event = "syntax = 'proto3'; package other; message Event { google.protobuf.Any payload = 1; }";
    let project = Project::new(&[("a.proto", &proto(DEPOT)), ("other.proto", event)]);
    project.commit();
    project.write("a.proto", proto(&DEPOT.replace("Shelf", "Rack").replace("Note", "Memo")));
    assert_eq!(project.findings("breaking --against HEAD"), ["any-type-renamed p.Memo"]);
}

#[test]
fn check_passes_a_oneof_that_keeps_its_fields_under_another_name() {
    let before = "message M { oneof o { bool a = 1; bool b = 2; } bool c = 3; }";
    for (after, expected) in [
        ("oneof x { bool a = 1; bool b = 2; bool new = 4; } bool c = 3;", 0),
        ("oneof x { bool a = 1; } oneof y { bool b = 2; } bool c = 3;", 2),
        ("oneof x { bool a = 1; bool b = 2; bool c = 3; }", 3),
    ] {
        let project = changed(before, &format!("message M {{ {after} }}"));
        assert_eq!(project.findings("check --against HEAD").len(), expected, "{after}");
        project.run("check --against HEAD --level wire").exits(1).says("field-same-oneof");
    }
}
