//! What holds for every rule: it runs or says why not, and its allow comments are watched.

use crate::support::Project;

#[test]
fn a_rule_whose_input_is_broken_is_an_error_unless_it_is_off() {
    let project = Project::new(&[
        ("a.proto", "message A {}"),
        ("protowarden.toml", "[[generate]]\nfiles = [\"gone.proto\"]\nplugins = [\"prost\"]\n"),
    ]);
    let run = project.refuses("lint", "`gone.proto` names no file");
    assert!(!run.stderr.contains("no findings"), "{run}");
    project.run("lint --allow go-module-skew").exits(0);
}

#[test]
fn an_allow_comment_is_unused_only_if_its_rule_ran() {
    let proto =
        "message A {\n  // protowarden:allow field-same-name: it was `old`\n  optional int32 new = 1;\n}\n";
    let project = Project::new(&[("a.proto", proto), ("protowarden.toml", "generate = []")]);
    project.commit();
    assert_eq!(project.findings("breaking --against HEAD"), [""; 0]);
    assert_eq!(project.findings("lint"), [""; 0]);
    for command in ["breaking", "check"] {
        let findings = project.findings(&format!("{command} --against HEAD --level wire-json"));
        assert_eq!(findings, ["unused-allow field-same-name"]);
    }
}

#[test]
fn hints_from_different_rules_offer_different_numbers() {
    let project = Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("config/options.go", "package config\ntype Options struct{ Pod []byte; Size int64 }\n"),
        (
            "a.proto",
            "syntax = \"proto3\";\nimport \"k8s.io/api/core/v1/generated.proto\";\nmessage Options {\n  k8s.io.api.core.v1.Pod pod = 1;\n}\n",
        ),
        (
            "protowarden.toml",
            "generate = []\n[[drift]]\nstruct = \"example.com/app/config.Options\"\nmessage = \"Options\"\n",
        ),
    ]);
    project.run("lint").says("add `bytes pod_bytes = 2;`").says("add `int64 size = 3;`");
}
