//! `--fix` and `retire` on generated schemas, in layouts that people write.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use prost_types::{DescriptorProto, FieldDescriptorProto};

use crate::support::{Project, seeded};

const NAMES: [&str; 9] =
    ["pod", "pod_bytes", "podInfo", "start", "start_time", "startTimestamp", "wait", "limit", "limit_string"];
const TYPES: [&str; 7] = [
    "bytes",
    "string",
    "google.protobuf.Timestamp",
    "k8s.io.api.core.v1.Pod",
    "k8s.io.apimachinery.pkg.apis.meta.v1.Time",
    ".k8s.io.apimachinery.pkg.apis.meta.v1.Duration",
    "k8s.io.apimachinery.pkg.api.resource.Quantity",
];

fn body() -> impl Strategy<Value = String> {
    let form = select(vec![
        "TYPE FIELD",
        "repeated TYPE FIELD",
        "optional TYPE FIELD",
        "map<string, TYPE> FIELD",
        "oneof oNUMBER { TYPE FIELD }",
    ]);
    let options =
        select(vec!["", "", " [deprecated = true]", " [deprecated = false]", " [debug_redact = true]"]);
    let gap = select(vec![
        "\n  ",
        "\n\n\t",
        " ",
        "\n  // é\n  ",
        " // beside\n  ",
        "\n  /* a\n  b */\n  ",
        " /* between */ ",
    ]);
    let field = (form, select(&TYPES[..]), options, gap, 1..4);
    (subsequence(&NAMES[..], 1..=6).prop_shuffle(), prop::collection::vec(field, 6)).prop_map(
        |(names, fields)| {
            let mut number = 0;
            let field = |(name, (form, ty, options, gap, step)): (&str, (&str, &str, &str, &str, i32))| {
                number += step;
                let field = format!("{name} = {number}{options};");
                format!(
                    "{gap}{}",
                    form.replace("TYPE", ty).replace("FIELD", &field).replace("NUMBER", &number.to_string())
                )
            };
            names.into_iter().zip(fields).map(field).collect()
        },
    )
}

fn schema() -> impl Strategy<Value = String> {
    (body(), body(), select(vec!["\n", " ", "\n\n", "\n  reserved 30;\n"]), any::<bool>()).prop_map(|(outer, inner, end, is_windows)| {
        let imports = "import \"google/protobuf/timestamp.proto\";\nimport \"k8s.io/api/core/v1/generated.proto\";";
        let text = format!("syntax = \"proto3\";\n{imports}\nmessage Outer {{{outer}\n  message Inner {{{inner}{end}}}{end}}}\n");
        if is_windows { format!("\u{feff}{}", text.replace('\n', "\r\n")) } else { text }
    })
}

/// The fields by message and number, as protox reads them, without what a fix may change.
fn fields(text: &str) -> BTreeMap<(String, i32), FieldDescriptorProto> {
    let file = protox::file::File::from_source("a.proto", text.trim_start_matches('\u{feff}')).unwrap();
    let outer = &file.file_descriptor_proto().message_type[0];
    let of = |message: &DescriptorProto| -> Vec<_> {
        message
            .field
            .iter()
            .map(|field| {
                (
                    (message.name().to_owned(), field.number()),
                    FieldDescriptorProto { options: None, oneof_index: None, ..field.clone() },
                )
            })
            .collect()
    };
    let all: Vec<_> = outer.nested_type.iter().chain([outer]).flat_map(of).collect();
    let fields: BTreeMap<_, _> = all.iter().cloned().collect();
    let names: BTreeMap<_, _> =
        all.iter().map(|((message, _), field)| ((message, field.name()), ())).collect();
    assert_eq!(
        (fields.len(), names.len()),
        (all.len(), all.len()),
        "a number or a name is used twice in\n{text}"
    );
    fields
}

/// Runs `command` twice, and returns the result if it is stable and breaks nothing.
fn settled(project: &Project, command: &str) -> String {
    project.commit();
    project.run(command).exits(0);
    let once = project.read("a.proto");
    project.run(command).exits(0);
    assert_eq!(project.read("a.proto"), once);
    project.run("breaking --against HEAD --level wire-json").exits(0);
    assert!(!once.contains('\r') || once.matches('\n').count() == once.matches("\r\n").count());
    once
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn fix_only_adds_and_retire_then_leaves_no_rest_type(original in schema()) {
        let project = Project::new(&[("a.proto", &original)]);
        let fixed = settled(&project, "lint --fix --deny k8s-rest-type");
        let (before, after) = (fields(&original), fields(&fixed));
        prop_assert!(before.iter().all(|(key, field)| after.get(key) == Some(field)), "{fixed}");
        let mut rest = fixed.chars();
        let kept = original.replace("false", "");
        prop_assert!(kept.chars().filter(|letter| !letter.is_whitespace()).all(|letter| rest.any(|other| other == letter)), "{fixed}");

        let retired = settled(&project, "retire");
        let left = fields(&retired);
        prop_assert!(left.iter().all(|(key, field)| after.get(key) == Some(field)), "{retired}");
        prop_assert_eq!(project.findings("lint"), [""; 0]);
        let is_plain_member = |((message, _), field): &(&(String, i32), &FieldDescriptorProto)| {
            !message.ends_with("Entry") && !field.type_name().contains("k8s.io") && !field.type_name().ends_with("Entry")
        };
        prop_assert!(after.iter().filter(is_plain_member).all(|(key, _)| left.contains_key(key)), "{retired}");
    }
}
