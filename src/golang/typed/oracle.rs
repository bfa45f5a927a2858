//! Holds the checker against go/types. A type may be unknown, in whole or in part, and never wrong.

use std::process::Command;

use serde::Deserialize;

use super::generated::Generated;
use super::package::Callable;
use super::program::{Locator, Program};
use super::testing::Sources;
use super::types::{Basic, GoType};
use crate::base::files::Files;
use crate::base::source::Span;
use crate::golang::syntax::GoFile;

const PACKAGES: &str = "./tests/fixtures/oracle/sample ./tests/fixtures/migration/wire ./tests/fixtures/interop \
    ./examples/scaler/wire archive/tar encoding/json go/parser log/slog net/http text/template";

/// What `tests/fixtures/oracle/main.go` prints for each file.
#[derive(Deserialize)]
struct Answers {
    package: String,
    path: String,
    expressions: Vec<(usize, usize, Expected)>,
}

#[derive(Debug, Deserialize)]
struct Expected(String, Vec<Expected>);

/// `None` if some part is unknown and no part is wrong.
fn agrees(program: &Program<'_>, ty: &GoType, Expected(expected, expected_parts): &Expected) -> Option<bool> {
    let (name, parts): (String, Vec<GoType>) = match program.unaliased(ty) {
        GoType::Unknown => return None,
        GoType::Parameter(name) => return (*expected == *name).then_some(true),
        GoType::Basic(basic) => return Some(Basic::named(expected) == Some(basic)),
        GoType::Named(name, _) if program.definition(&name, &[]).is_none() => return None,
        GoType::Named(name, arguments) => (name.to_string(), arguments.to_vec()),
        GoType::Pointer(inner) => ("*".into(), vec![(*inner).clone()]),
        GoType::List(inner) => ("[]".into(), vec![(*inner).clone()]),
        GoType::Channel(inner) => ("chan".into(), vec![(*inner).clone()]),
        GoType::Map(key, value) => ("map".into(), vec![(*key).clone(), (*value).clone()]),
        GoType::Struct(_) => ("struct".into(), Vec::new()),
        GoType::Interface(_) => ("interface".into(), Vec::new()),
        GoType::Tuple(parts) => ("()".into(), parts.to_vec()),
        GoType::Function(function) => {
            let lists = [&function.parameters, &function.results];
            ("func".into(), lists.map(|list| GoType::Tuple(list.as_slice().into())).into())
        }
    };
    let parts: Vec<Option<bool>> = match name == *expected && parts.len() == expected_parts.len() {
        true => {
            parts.iter().zip(expected_parts).map(|(ty, expected)| agrees(program, ty, expected)).collect()
        }
        false => vec![Some(false)],
    };
    if parts.contains(&Some(false)) { Some(false) } else { (!parts.contains(&None)).then_some(true) }
}

#[test]
#[ignore = "needs Go"]
fn selectors_and_calls_have_the_types_that_go_gives_them() {
    let mut go = Command::new("go");
    go.args(["run", "tests/fixtures/oracle/main.go"]).args(PACKAGES.split_whitespace());
    let output = go.env("CGO_ENABLED", "0").current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let files: Vec<Answers> = serde_json::from_slice(&output.stdout).unwrap();
    let read =
        |file: &Answers| (file.package.clone(), Files::default().source(file.path.as_str().into()).unwrap());
    let sources = Sources(files.iter().map(read).collect());
    let program = Program::new(&sources, Generated::default());

    let (mut right, mut unknown, mut wrong) = (0, 0, Vec::new());
    for Answers { path, expressions, .. } in files.iter().filter(|file| !file.expressions.is_empty()) {
        let file = program.adopt(GoFile::parse(sources.read(path.as_str().into()).unwrap()).unwrap());
        for function in &file.syntax.functions {
            let typing = program.check(Callable { file, function });
            for (start, end, expected) in expressions.iter().filter(|(at, ..)| function.span.contains(at)) {
                let span: Span = *start..*end;
                match agrees(&program, typing.type_at(&span), expected) {
                    Some(true) => right += 1,
                    None => unknown += 1,
                    Some(false) => {
                        let (at, text) = (file.syntax.at(&span), file.syntax.text(&span));
                        wrong
                            .push(format!("{at}: `{text}` is {expected:?}, not {:?}", typing.type_at(&span)));
                    }
                }
            }
        }
    }
    println!("{right} types are right, {unknown} unknown and {} wrong", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(right > 9 * unknown, "the checker knows under nine types in ten");
}
