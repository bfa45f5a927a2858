//! Gives a plugin's Go code the project's form: its acronyms, tags, formatter, licence, import groups and line endings.
//!
//! A declaration that differs from the old one only in form keeps its old text, so form is never staleness.

use std::collections::HashMap;

use anyhow::Result;
use rayon::prelude::*;

use super::base::Base;
use super::licence;
use super::output::{Output, SchemaChange};
use super::plugins::Runners;
use crate::golang::generated::{
    Declaration, ImportBlock, declarations, descriptor_bytes, rename, with_injected_tags,
};
use crate::workspace::Workspace;

/// `outputs` has those of each target.
pub fn finish(
    outputs: &mut [Vec<Output<'_>>],
    workspace: &Workspace,
    runners: &Runners<'_>,
    base: &Base<'_>,
) -> Result<()> {
    let formatted: Vec<Result<()>> =
        outputs.par_iter_mut().flatten().map(|output| reformat(output, workspace, runners)).collect();
    formatted.into_iter().collect::<Result<()>>()?;
    licence::keep(outputs, base);
    for outputs in outputs {
        let model = import_model(outputs);
        outputs.par_iter_mut().filter(|output| !output.is_current()).for_each(|output| {
            if let Some(text) = in_old_form(output, model.as_deref()) {
                output.file.new = text.into_bytes();
            }
            output.keep_line_endings();
        });
    }
    Ok(())
}

/// The old text of a file with grouped imports, if there is a new file to follow it.
fn import_model(outputs: &[Output<'_>]) -> Option<String> {
    outputs.iter().find(|output| output.file.old.is_none())?;
    let with_messages =
        outputs.iter().filter(|output| output.plugin.known.is_some_and(|known| known.holds_messages));
    let mut texts = with_messages.filter_map(Output::old_text);
    texts.find(|text| ImportBlock::of(text).is_some_and(|block| block.is_grouped())).map(String::from)
}

fn reformat(output: &mut Output<'_>, workspace: &Workspace, runners: &Runners<'_>) -> Result<()> {
    let target = output.target;
    if !output.is_go() {
        return Ok(());
    }
    if let Some(text) = str::from_utf8(&output.file.new).ok().filter(|_| !target.acronyms.is_empty()) {
        output.file.new = rename(text, |name| target.acronyms.applied_to(name)).into_bytes();
    }
    if let Some(text) = str::from_utf8(&output.file.new).ok().filter(|_| target.injects_tags) {
        output.file.new = with_injected_tags(text).into_bytes();
    }
    if let Some(formatter) = target.formatter.as_ref().filter(|_| !output.is_current()) {
        output.file.new = runners.format(&workspace.files, formatter, &output.file.path, &output.file.new)?;
    }
    Ok(())
}

/// `model` is a neighbour, whose import groups a new file follows.
fn in_old_form(output: &Output<'_>, model: Option<&str>) -> Option<String> {
    let new = str::from_utf8(&output.file.new).ok().filter(|_| output.is_go())?;
    let old = output.old_text();
    let blocks = ImportBlock::of(new).zip(old.as_deref().or(model).and_then(ImportBlock::of));
    let regrouped = blocks.map(|(block, model)| block.regrouped(new, &model));
    let Some(old) = old else { return regrouped };
    Some(with_old_declarations(regrouped.as_deref().unwrap_or(new), &old, output))
}

fn with_old_declarations(new: &str, old: &str, output: &Output<'_>) -> String {
    let (new_parts, old_parts) = (declarations(new), declarations(old));
    let (Some((new_head, new_rest)), Some((old_head, old_rest))) =
        (new_parts.split_first(), old_parts.split_first())
    else {
        return new.to_owned();
    };
    let old_texts: HashMap<_, &str> =
        old_rest.iter().map(|part| ((&part.code, part.comment_words()), part.text)).collect();
    let old_descriptor = old_rest
        .iter()
        .find(|part| holds_descriptor(part))
        .filter(|_| matches!(output.schema_change, SchemaChange::None));
    let old_text = |part: &Declaration<'_>| {
        let same = old_texts.get(&(&part.code, part.comment_words())).copied();
        let is_same_form =
            |old: &&Declaration<'_>| old.code.get(..4) == part.code.get(..4) && holds_descriptor(part);
        same.or_else(|| old_descriptor.filter(is_same_form).map(|old| old.text))
            .filter(|text| text.ends_with('\n'))
    };
    let kept: Vec<Option<&str>> = new_rest.iter().map(old_text).collect();

    let is_code_unchanged = kept.iter().all(Option::is_some);
    let keeps_head = new_head.code == old_head.code
        && (new_head.comment_words() == old_head.comment_words()
            || (is_code_unchanged
                && licence::differ_in_form_only(old_head.text, new_head.text, output.plugin)));
    let rest = new_rest.iter().zip(kept).map(|(part, kept)| kept.unwrap_or(part.text));
    [if keeps_head { old_head.text } else { new_head.text }].into_iter().chain(rest).collect()
}

fn holds_descriptor(declaration: &Declaration<'_>) -> bool {
    matches!(declaration.code.first(), Some(&("var" | "const")))
        && descriptor_bytes(declaration.text).is_some()
}
