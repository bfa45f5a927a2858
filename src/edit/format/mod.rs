//! Lays out `.proto` files as `buf format` does. `docs/format.md` lists the few places where it does not.
//!
//! `tokens` gives each comment to a token, `tree` groups the tokens, `header` sorts them, `statements` and `values`
//! choose each token's place, and `page` writes it there.

mod comment;
mod header;
mod page;
mod statements;
mod tokens;
mod tree;
mod values;

use std::sync::Arc;

use anyhow::{Error, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use self::page::Page;
use self::tokens::Tokens;
use crate::base::change::{Change, FileChange};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::kubernetes;
use crate::schema::{self, FileHead, ProtoFile};
use crate::workspace::Workspace;
use crate::workspace::buf::BufModules;

/// A layout that moves a comment can give it to another token, and so change the next layout. This many
/// are more than any file was seen to need.
const MOST_LAYOUTS: usize = 16;

pub struct Plan {
    pub change: Change,
    /// How many files were laid out, whether or not that changed them.
    pub examined: usize,
    /// How many files were generated, vendored or excluded.
    pub skipped: usize,
    /// Why files could not be formatted.
    pub problems: Vec<Error>,
}

enum Outcome {
    Skipped,
    Examined(Option<FileChange>),
}

pub fn plan(workspace: &Workspace, protos: &[Utf8PathBuf]) -> Result<Plan> {
    let modules = workspace.buf_modules().complete()?;
    let outcome = |path: &Utf8PathBuf| -> Result<Outcome> {
        if !workspace.owns(path) || is_left_out_by_buf(&modules, path) {
            return Ok(Outcome::Skipped);
        }
        let file = schema::parse(&workspace.files.source(path)?)?;
        Ok(if is_generated(&file.head()) { Outcome::Skipped } else { Outcome::Examined(change(&file)?) })
    };

    let (mut examined, mut skipped, mut problems) = (Vec::new(), 0, Vec::new());
    for outcome in protos.par_iter().map(outcome).collect::<Vec<Result<Outcome>>>() {
        match outcome {
            Ok(Outcome::Skipped) => skipped += 1,
            Ok(Outcome::Examined(change)) => examined.push(change),
            Err(problem) => problems.push(problem),
        }
    }
    Ok(Plan { examined: examined.len(), change: examined.into_iter().flatten().collect(), skipped, problems })
}

/// Whether the file is below a `buf.yaml` that puts it in no module.
fn is_left_out_by_buf(modules: &BufModules, file: &Utf8Path) -> bool {
    modules.holder(file).is_none() && modules.modules.iter().any(|module| file.starts_with(&module.workspace))
}

/// Whether a tool wrote the file, and would undo any layout of ours on its next run.
fn is_generated(head: &FileHead) -> bool {
    let has_marker = |line: &str| {
        (line.contains("Code generated ") && line.contains("DO NOT EDIT")) || line.contains("@generated")
    };
    // go-to-protobuf writes no other name, so a copy under another one is kept by people.
    head.comments.lines().any(has_marker)
        || (head.path.ends_with("generated.proto") && kubernetes::is_go_to_protobuf_output(head))
}

/// What formatting does to the file, if anything. Lines end in LF, and a byte order mark is removed.
fn change(file: &ProtoFile) -> Result<Option<FileChange>, Problem> {
    let old = file.source.encode(&file.source.text);
    let new = settled_layout(&file.source)?;
    let path = file.path().to_owned();
    Ok((new != old).then(|| FileChange { path, old: Some(old.into()), new: Some(new.into()) }))
}

/// Lays the text out until it stays as it is, so that a second run never has anything to do.
fn settled_layout(source: &Arc<Source>) -> Result<String, Problem> {
    let mut source = Arc::clone(source);
    for _ in 0..MOST_LAYOUTS {
        let text = layout(&source)?;
        if text == source.text {
            return Ok(text);
        }
        source = Source::new(&source.path, text);
    }
    let path = paths::shown(&source.path);
    Err(Problem::new(format!("cannot format {path}: its comments move on every run"))
        .help("this is a bug in protowarden; please report it"))
}

fn layout(source: &Arc<Source>) -> Result<String, Problem> {
    let mut tokens = Tokens::of(&source.text);
    let statements = tree::parse(source, &mut tokens)?;
    let statements = header::sorted(statements, &mut tokens);
    let mut page = Page::new(&tokens, source.text.len());
    for statement in &statements {
        statements::write(&mut page, statement);
    }
    Ok(page.finish())
}
