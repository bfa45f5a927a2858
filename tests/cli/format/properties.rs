//! Whatever stands between the tokens, `format` keeps every comment and the descriptor, and is done in one run.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use prost_reflect::{DynamicMessage, ReflectMessage};

use crate::support::{Project, seeded};

const FILES_PER_CASE: usize = 8;

const OPTIONS: &str = r#"syntax = "proto2"; package o; import "google/protobuf/descriptor.proto";
message Rule { optional int32 low = 1; repeated string tags = 2; repeated Rule parts = 3; extensions 9, 10; }
extend Rule { optional double ratio = 9; }
extend google.protobuf.FileOptions { repeated Rule file = 5000; }
extend google.protobuf.FieldOptions { optional Rule field = 5000; }"#;

/// Each compiles beside any of the others. One space stands between two tokens.
const STATEMENTS: [&str; 12] = [
    "package o . inner ;",
    "import 'options.proto' ;",
    "import public 'google/protobuf/' 'any.proto' ;",
    "option java_package = 'a' 'b' ;",
    "option ( o . file ) = { low : - 1 , tags : [ 'a' , 'b' 'c' ] ; parts < low : 2 > } ;",
    "option ( o . file ) = { parts : [ { } , { tags : 'a' 'b' } , { [ o . ratio ] : - 1.5 } ] } ;",
    "message A { ; optional . o . Rule a = 1 [ ( o . field ) . low = 1 , json_name = 'b' ] ; } ;",
    "message B { map < string , B > b = 1 [ ( o . field ) = { low : 1 , tags : [ ] } ] ; reserved 2 , 4 to max ; }",
    "message C { oneof c { group G = 1 [ deprecated = true ] { } } extensions 5 to 6 ; reserved 'x' , 'y' ; }",
    "enum E { option allow_alias = true ; Z = 0 ; M = - 1 ; N = - 1 [ deprecated = true ] ; }",
    "extend . o . Rule { optional string text = 10 [ default = 'a' 'b' ] ; }",
    "service S { rpc R ( stream . o . Rule ) returns ( o . Rule ) ; rpc T ( o . Rule ) returns ( o . Rule ) { } }",
];

/// `@` becomes a number that no other comment of the file has.
const GAPS: [&str; 12] = [
    " ",
    "\t",
    "\n",
    "\n\n",
    "\r\n",
    " // @\n",
    "// é @ */ /*\n",
    "/* @ */",
    " /*@*/ ",
    "/*\n * @\n */",
    "\n/* first\n\t@\n\n  last */\n",
    "\n\n/// @\n",
];

/// A schema, and how many comments it has.
fn schema() -> impl Strategy<Value = (String, usize)> {
    let [package, import, rest @ ..] = STATEMENTS;
    let statements = subsequence(rest.to_vec(), 0..=4)
        .prop_map(move |rest| [vec![package, import], rest].concat())
        .prop_shuffle();
    statements.prop_flat_map(|statements| {
        let code = format!("syntax = 'proto2' ; {} ", statements.join(" "));
        let gap = prop_oneof![3 => Just(Vec::new()), 1 => prop::collection::vec(select(&GAPS[..]), 1..4)];
        prop::collection::vec(gap, code.split(' ').count()).prop_map(move |gaps| with_gaps(&code, &gaps))
    })
}

fn with_gaps(code: &str, gaps: &[Vec<&str>]) -> (String, usize) {
    let (mut text, mut comments) = (String::new(), 0);
    for (token, gap) in code.split(' ').zip(gaps) {
        for part in gap {
            text += &part.replace('@', &format!("<{comments}>"));
            comments += usize::from(part.contains('@'));
        }
        text += if gap.is_empty() { " " } else { "" };
        text += token;
    }
    (text, comments)
}

/// What protox makes of a file, with its imports by name and in order.
fn descriptor(root: &Path, name: &str) -> (DynamicMessage, Vec<(String, bool)>) {
    let mut compiler = protox::Compiler::new([root]).unwrap();
    let pool = compiler.open_file(name).unwrap().descriptor_pool();
    let file = pool.get_file_by_name(name).unwrap();
    let is_public = |import: &str| file.public_dependencies().any(|public| public.name() == import);
    let mut imports: Vec<(String, bool)> =
        file.dependencies().map(|import| (import.name().to_owned(), is_public(import.name()))).collect();
    imports.sort();

    let kind = file.file_descriptor_proto().descriptor();
    let mut descriptor = DynamicMessage::decode(kind, file.encode_to_vec().as_slice()).unwrap();
    for field in ["dependency", "public_dependency", "source_code_info"] {
        descriptor.clear_field_by_name(field);
    }
    (descriptor, imports)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn comments_and_descriptor_stay_and_a_second_run_changes_nothing(
        schemas in prop::collection::vec(schema(), FILES_PER_CASE),
    ) {
        let project = Project::new(&[("options.proto", OPTIONS)]);
        let name = |index: usize| format!("{index}.proto");
        let mut descriptors = Vec::new();
        for (index, (text, _)) in schemas.iter().enumerate() {
            project.write(name(index), text);
            descriptors.push(descriptor(&project.root, &name(index)));
        }

        project.run("format").exits(0);
        project.run("format --check --diff").exits(0);

        for (index, (_, comments)) in schemas.iter().enumerate() {
            let text = project.read(name(index));
            for comment in 0..*comments {
                prop_assert_eq!(text.matches(&format!("<{comment}>")).count(), 1, "comment {} in {}", comment, text);
            }
            prop_assert_eq!(&descriptor(&project.root, &name(index)), &descriptors[index]);
        }
    }
}
