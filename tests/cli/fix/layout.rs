//! Edited literals against gofmt, whose columns depend on the length of each key.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Project, seeded};

/// An element with a key of `length` letters, and the field that it sets.
fn element(index: usize, length: usize, form: &str) -> (String, String) {
    let name = format!("{}{}", char::from(b'A' + index as u8), "x".repeat(length));
    let ty = if form.contains("metav1") { "k8s.io.apimachinery.pkg.apis.meta.v1.Duration" } else { "int32" };
    (form.replace("KEY", &name), format!("{ty} {} = {};\n", name.to_lowercase(), index + 1))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    #[ignore = "needs gofmt"]
    fn gofmt_changes_nothing_after_fix_or_retire(
        elements in prop::collection::vec(
            (
                select(vec![0, 3, 12, 30, 38, 45, 110]),
                select(vec![
                    "KEY: 1,\n",
                    "KEY: 1000, // é\n",
                    "\nKEY: 1,\n",
                    "// above\nKEY: 1,\n",
                    "KEY: &metav1.Duration{Duration: d},\n",
                    "KEY: &metav1.Duration{Duration: d}, // beside\n",
                    "KEY: &metav1.Duration{\nDuration: d,\n},\n",
                ]),
            ),
            1..9,
        )
    ) {
        let (lines, fields): (String, String) =
            elements.iter().enumerate().map(|(index, (length, form))| element(index, *length, form)).unzip();
        let schema = format!(
            "syntax = \"proto3\";\nimport \"k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto\";\nmessage M {{\n{fields}}}\n"
        );
        let code = format!(
            "package app\nimport (\n\"time\" // first\nmetav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\" // second\n)\n\
             func New(d time.Duration) *M {{\nreturn &M{{\n{lines}}}\n}}\n"
        );
        let project = Project::new(&[
            ("go.mod", "module example.com/app\n"),
            ("protowarden.toml", "generate = []"),
            ("m.proto", &schema),
            ("app.go", &code),
        ]);
        project.program("gofmt", "-w app.go").exits(0);
        for command in ["fix --no-verify --deny peer-unset", "retire --go --no-verify"] {
            project.run(command).exits(0);
            prop_assert_eq!(project.program("gofmt", "-d app.go").stdout, "", "after `{}`", command);
        }
        prop_assert!(!project.read("app.go").contains("&metav1"));
    }
}
