//! One syntax error in a schema hides neither the next one nor the other mistakes.

use crate::support::Project;

/// Each error and finding of `lint` in a file, as its line and its cause.
fn mistakes(body: &str) -> Vec<String> {
    let project = Project::new(&[("a.proto", &format!("syntax = \"proto3\";\n{body}"))]);
    let report = project.run("lint --format json").exits(2).json();
    let all = ["errors", "findings"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    let cause =
        |it: &serde_json::Value| it["message"].as_str().unwrap().replace("cannot parse a.proto: ", "");
    all.map(|it| format!("{}: {}", it["line"], cause(it))).collect()
}

#[test]
fn each_statement_has_its_own_error() {
    let body = "message A {\n  string a = ;\n  Window\n  string b = 2\n  Odd c = 2;\n}\nenum E { X 0; }\n";
    let wanted = [
        "3: expected a number, found `;`",
        "4: this statement is not finished",
        "5: expected `;`, found `Odd`",
        "8: expected `=`, found `0`",
        "6: `Odd` is not defined",
        "6: the number 2 of field `c` is also that of `b`",
    ];
    assert_eq!(mistakes(body), wanted);
}

#[test]
fn a_block_that_is_not_closed_ends_where_the_indentation_does() {
    let body =
        "message A {\n  B b = 1;\n\nmessage B {\n  A a = 1;\n}\nservice S { rpc Get(B) returns (A); }\n";
    assert_eq!(mistakes(body), ["2: this `{` has no `}`"]);
}

#[test]
fn what_an_unread_statement_may_declare_is_not_called_undefined() {
    let user = "message A {\n  B b = 1;\n  C c = 2;\n}\n";
    assert_eq!(mistakes(&format!("mesage B {{}}\n{user}"))[1..], ["5: `C` is not defined"]);
    assert_eq!(mistakes(&format!("import b.proto;\n{user}")).len(), 1);
    assert_eq!(mistakes(&format!("{user}/* message B {{}}")).len(), 1);
}

#[test]
fn a_file_with_an_error_is_neither_fixed_nor_compared() {
    let project = Project::copy_of("examples/pricing");
    project.commit();
    project.edit("api/price.proto", "pod = 1;", "pod = 1;\n  string name =");
    project.refuses("lint --fix", "cannot parse api/price.proto").says("k8s-rest-type");
    project.edit("api/price.proto", "pod = 1;", "pod =");
    let report = project.run("breaking --against HEAD --format json").exits(2).json();
    assert_eq!(report["findings"], serde_json::json!([]));
}

#[test]
fn a_file_of_nothing_but_errors_gives_a_hundred() {
    assert_eq!(mistakes(&"message ;\n".repeat(5000)).len(), 100);
}
