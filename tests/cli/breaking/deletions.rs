//! Allow comments for what a change deletes.

use super::proto;
use crate::support::Project;

const DESK: &str = "message N { int32 a = 1; int32 b = 2; }
service Desk { rpc Post(N) returns (N); rpc List(N) returns (N); }";

#[test]
fn a_comment_from_an_earlier_change_does_not_allow_the_next_deletion() {
    for (owner, rule, first, second) in [
        ("service", "rpc-removed", "rpc Post(N) returns (N);", "rpc List(N) returns (N);"),
        ("message", "field-no-delete-unless-number-reserved", "int32 a = 1;", "int32 b = 2;"),
    ] {
        let project = Project::new(&[("a.proto", &proto(DESK))]);
        project.commit();
        project.edit("a.proto", first, "");
        project.edit("a.proto", owner, &format!("\n// protowarden:allow {rule}: never used\n{owner}"));
        project.run("breaking --against HEAD").exits(0);
        project.commit();
        project.edit("a.proto", second, "");
        project.run("breaking --against HEAD").exits(1).says(rule);
        project.edit("a.proto", "never used", "never used either");
        project.run("breaking --against HEAD").exits(0);
    }
}

#[test]
fn one_comment_that_names_it_allows_a_service_whose_file_is_gone() {
    let project = Project::new(&[("desk.proto", &proto(DESK)), ("b.proto", &proto("message B {}"))]);
    project.commit();
    project.git("rm desk.proto").exits(0);
    project.run("breaking --against HEAD").exits(1).says("service `Desk` was removed, with 2 RPCs");
    for (comment, level, code) in [
        ("rpc-removed: it has moved", "wire", 1),
        ("rpc-removed: Desk has moved", "wire", 0),
        ("file-no-delete: desk.proto has moved", "file", 0),
    ] {
        project.write("b.proto", proto(&format!("\n// protowarden:allow {comment}\nmessage B {{}}")));
        project.run(&format!("breaking --against HEAD --level {level}")).exits(code);
    }
}
