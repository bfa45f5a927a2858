//! Gives a plugin's code the project's form: its licence, import groups and line endings.
//!
//! A declaration that differs from the old one only in form keeps its old text, so form is never staleness.

use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::files::{DescriptorChange, Output};
use super::licence;
use super::text_form;
use crate::golang::generated::{Declaration, ImportBlock, declarations};

/// `outputs` has those of each target, and `committed` gives the base's copy of a file.
pub fn finish(outputs: &mut [Vec<Output<'_>>], committed: impl Fn(&Utf8Path) -> Option<Vec<u8>>) {
    licence::keep(outputs, committed);
    for outputs in outputs {
        let model = import_model(outputs);
        outputs.par_iter_mut().filter(|output| !output.is_current()).for_each(|output| {
            if let Some(text) = in_old_form(output, model.as_deref()) {
                output.file.new = text.into_bytes();
            }
            output.keep_line_endings();
        });
    }
}

/// The old text of a file with grouped imports, if there is a new file to follow it.
fn import_model(outputs: &[Output<'_>]) -> Option<String> {
    outputs.iter().find(|output| output.old_text().is_none())?;
    let with_messages =
        outputs.iter().filter(|output| output.plugin.known.is_some_and(|known| known.holds_messages));
    let mut texts = with_messages.filter_map(Output::old_text);
    texts.find(|text| ImportBlock::of(text).is_some_and(|block| block.is_grouped())).map(String::from)
}

/// `model` is a neighbour, whose import groups a new file follows.
fn in_old_form(output: &Output<'_>, model: Option<&str>) -> Option<String> {
    let (new, old) = (str::from_utf8(&output.file.new).ok()?, output.old_text());
    if !output.is_go() {
        let old = old.filter(|old| !old.trim().is_empty() && !new.trim().is_empty())?;
        let new = text_form::like(&old, new);
        let is_unchanged = output.descriptor_change == DescriptorChange::None
            && text_form::differ_only_in_descriptor(&old, &new);
        return Some(if is_unchanged { old.into_owned() } else { new });
    }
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
    let old_texts: FxHashMap<_, &Declaration<'_>> =
        old_rest.iter().map(|part| ((&part.code, part.comment_words()), part)).collect();
    let old_descriptor = old_rest
        .iter()
        .find(|part| part.holds_descriptor())
        .filter(|_| output.descriptor_change == DescriptorChange::None);
    let old_text = |part: &Declaration<'_>| {
        let same = old_texts.get(&(&part.code, part.comment_words())).copied();
        let is_same_form =
            |old: &&Declaration<'_>| old.code.get(..4) == part.code.get(..4) && part.holds_descriptor();
        let old = same.or_else(|| old_descriptor.filter(is_same_form))?;
        (old.text.ends_with('\n') && (old.text == part.text || old.parses())).then_some(old.text)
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
