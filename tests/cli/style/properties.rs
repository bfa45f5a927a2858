//! `import-used` and its fix on generated schemas, against what the generator knows that it used.

use proptest::prelude::*;

use super::{FILE, project};
use crate::support::seeded;

/// An import, and a declaration that needs it.
const USES: [(&str, &str); 5] = [
    ("google/protobuf/any.proto", "message A { map<string, .google.protobuf.Any> a = 1; }"),
    (
        "google/protobuf/empty.proto",
        "service S { rpc R(google.protobuf.Empty) returns (stream google.protobuf.Empty); }",
    ),
    ("google/protobuf/struct.proto", "message B { oneof o { google.protobuf.NullValue b = 1; } }"),
    ("shop/v1/money.proto", "message C { message D { repeated v1.Money.Unit c = 1; } }"),
    ("shop/v1/forward.proto", "message E { tax.Rate e = 1; }"),
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn fix_keeps_just_the_imports_that_are_needed(
        is_used in any::<[bool; 5]>(),
        separator in prop::sample::select(vec!["\n", " ", "\r\n", " // Why.\n", "\n\n\t"]),
    ) {
        let imports = USES.map(|(import, _)| format!("import \"{import}\";{separator}")).concat();
        let used = USES.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        let body: String = used.map(|((_, declaration), _)| *declaration).collect();
        let project = project(
            "IMPORT_USED",
            &[
                (FILE, &format!("{imports}{body}")),
                ("shop/v1/money.proto", "message Money { enum Unit { CENT = 0; } }"),
                ("shop/v1/forward.proto", "import public \"tax/rate.proto\";"),
                ("tax/rate.proto", "!package tax; message Rate {}"),
            ],
        );
        project.run("lint --style --fix").exits(0);
        let fixed = project.read(FILE);
        prop_assert_eq!(USES.map(|(import, _)| fixed.contains(import)), is_used);
        prop_assert!(fixed.contains(&body));
        prop_assert_eq!(fixed.matches("// Why.").count(), imports.matches("// Why.").count());
    }
}
