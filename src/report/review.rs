//! What `diff` prints: for a terminal, as Markdown and as JSON.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde_json::{Value, json};

use super::text::{code, line, prose};
use crate::base::finding::{Severity, Subject};
use crate::base::source::Location;
use crate::base::{names, paths};
use crate::edit::uses::{Certainty, Use};
use crate::engine::{Diagnostic, Entry, Review};
use crate::schema::diff::{Detail, Difference, Kind};

/// More uses of one change are counted, not listed. JSON has them all.
const LISTED_USES: usize = 5;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

#[derive(Clone, Copy, Default, Eq, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Human,
    /// For a pull request or a job summary
    Markdown,
    Json,
}

pub fn render(review: &Review, revision: &str, format: Format) -> Result<String> {
    Ok(match format {
        Format::Human => human(review, revision),
        Format::Markdown => markdown(review, revision),
        Format::Json => {
            let changes: Vec<Value> = review.entries.iter().map(json_entry).collect();
            serde_json::to_string_pretty(&json!({"version": 1, "changes": changes, "notes": review.notes}))?
                + "\n"
        }
    })
}

fn human(review: &Review, revision: &str) -> String {
    let mut text = String::new();
    for (title, groups) in sections(review) {
        let heading = BOLD.underline();
        text += &format!("{heading}{title}{heading:#}\n\n");
        for group in groups {
            let (name, place) = (line(&group[0].difference.group), line(&place_of(&group[0])));
            text += format!("{BOLD}{name}{BOLD:#}").as_str();
            text += &if place.is_empty() { "\n".to_owned() } else { format!("  {DIM}{place}{DIM:#}\n") };
            text.extend(group.iter().map(human_entry));
            text += "\n";
        }
    }
    text.extend(review.notes.iter().map(|note| line(note) + "\n"));
    text + &summary(review, &line(revision)) + "\n"
}

fn human_entry(Entry { difference, breaks, uses, .. }: &Entry) -> String {
    let (mark, colour) = match difference.kind {
        Kind::Added => ('+', AnsiColor::Green),
        Kind::Removed => ('-', AnsiColor::Red),
        Kind::Renamed | Kind::Changed | Kind::Deprecated => ('~', AnsiColor::Yellow),
    };
    let style = colour.on_default();
    let mut lines: Vec<String> = Vec::new();
    lines.extend(
        (!difference.comment.is_empty()).then(|| format!("{DIM}// {}{DIM:#}", line(&difference.comment))),
    );
    lines.extend(difference.details.iter().map(|it| detail(it, difference.kind, &line)));
    lines.extend(breaks.iter().map(|it| {
        let style = if it.severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow }
            .on_default()
            .bold();
        format!(
            "{style}{}[{}]{style:#}: {}",
            it.severity.name(),
            it.rule.id,
            line(&consequence(it, difference))
        )
    }));
    let places: Vec<String> =
        uses.iter().take(LISTED_USES).map(|it| line(&it.location.to_string())).collect();
    let width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
    let blue = AnsiColor::Blue.on_default();
    lines.extend(uses.iter().zip(&places).map(|(it, place)| {
        format!("{blue}{place:width$}{blue:#}  {DIM}{:5}{DIM:#}  {}", kind_of(it), line(it.code()))
    }));
    lines.extend(further(uses).map(|more| format!("{DIM}{more}{DIM:#}")));
    let was = old_name(difference).map(|old| format!("was {}", line(&old)));
    let remark = was.or((difference.kind == Kind::Deprecated).then(|| "deprecated".to_owned()));
    let remark = remark.map(|it| format!("  {DIM}{it}{DIM:#}")).unwrap_or_default();
    let head = format!("  {style}{mark} {}{style:#}{remark}\n", line(&difference.signature));
    lines.iter().fold(head, |text, line| text + "      " + line + "\n")
}

fn markdown(review: &Review, revision: &str) -> String {
    let mut text = format!("## Contract\n\n{}.\n", summary(review, &code(revision)));
    text.extend(review.notes.iter().map(|note| format!("\n> {}\n", prose(note))));
    for (title, groups) in sections(review) {
        text += &format!("\n### {title}\n");
        for group in groups {
            let (noun, name) = group[0].difference.group.split_once(' ').unwrap_or_default();
            let place =
                Some(place_of(&group[0])).filter(|it| !it.is_empty()).map(|it| format!(" in {}", code(&it)));
            text += &format!("\n**{noun} {}**{}\n\n", code(name), place.unwrap_or_default());
            text.extend(group.iter().map(markdown_entry));
        }
    }
    text
}

fn markdown_entry(Entry { difference, breaks, uses, .. }: &Entry) -> String {
    let mut lines: Vec<String> = Vec::new();
    lines.extend((!difference.comment.is_empty()).then(|| code(&format!("// {}", difference.comment))));
    lines.extend(difference.details.iter().map(|it| detail(it, difference.kind, &code)));
    lines.extend(breaks.iter().map(|it| {
        format!("**{}** `{}`: {}", it.severity.name(), it.rule.id, prose(&consequence(it, difference)))
    }));
    let used =
        |it: &Use| format!("{} at {}: {}", kind_of(it), code(&it.location.to_string()), code(it.code()));
    lines.extend(uses.iter().take(LISTED_USES).map(used).chain(further(uses)));
    let was = old_name(difference).map(|old| format!(", which was {}", code(&old))).unwrap_or_default();
    let head = format!("- {:?} {}{was}\n", difference.kind, code(&difference.signature));
    lines.iter().fold(head, |text, line| text + "  - " + line + "\n")
}

fn json_entry(Entry { difference, update, breaks, uses }: &Entry) -> Value {
    let at = |mut value: Value, location: &Location| {
        let (line, column) = location.start();
        (value["path"], value["line"], value["column"]) =
            (json!(paths::shown(location.path())), json!(line), json!(column));
        value
    };
    let mut rules: Vec<&str> = breaks.iter().map(|it| it.rule.id).collect();
    rules.sort_unstable();
    rules.dedup();
    let finding =
        |it: &Diagnostic| json!({"rule": it.rule.id, "severity": it.severity, "message": it.finding.message});
    let used =
        |it: &Use| at(json!({"kind": it.kind, "certain": it.certainty == Certainty::Resolved}), &it.location);
    let entry = json!({
        "kind": difference.kind,
        "subject": difference.subject.to_string(),
        "was": difference.was.as_ref().map(ToString::to_string),
        "element": difference.element.map_or("file".to_owned(), |it| it.to_string()),
        "module": update,
        "details": difference.details,
        "rules": rules,
        "findings": breaks.iter().map(finding).collect::<Vec<_>>(),
        "uses": uses.iter().map(used).collect::<Vec<_>>(),
    });
    // A descriptor has no lines.
    if update.is_some() { entry } else { at(entry, &difference.location) }
}

/// The breaking changes and the others, each in their groups.
fn sections(review: &Review) -> impl Iterator<Item = (&str, impl Iterator<Item = &[Entry]>)> {
    let (breaking, others) = review.entries.split_at(count_of_breaking(review));
    let is_same_group = |one: &Entry, next: &Entry| {
        one.difference.group == next.difference.group && place_of(one) == place_of(next)
    };
    let parts = [("Breaking changes", breaking), ("Other changes", others)];
    parts
        .into_iter()
        .filter(|(_, it)| !it.is_empty())
        .map(move |(title, it)| (title, it.chunk_by(is_same_group)))
}

fn count_of_breaking(review: &Review) -> usize {
    review.entries.partition_point(|entry| !entry.breaks.is_empty())
}

fn summary(review: &Review, revision: &str) -> String {
    match (review.entries.len(), count_of_breaking(review)) {
        (0, _) if review.notes.is_empty() => format!("no change to the contract since {revision}"),
        (0, _) => format!("no change since {revision} in what was compared"),
        (all, 0) => format!("{} since {revision}, none breaking", names::counted(all, "change")),
        (all, breaking) => format!("{} since {revision}, {breaking} breaking", names::counted(all, "change")),
    }
}

/// Empty where the group is the file.
fn place_of(Entry { difference, update, .. }: &Entry) -> String {
    let path = || paths::shown(difference.location.path());
    update
        .clone()
        .unwrap_or_else(|| if difference.group.starts_with("file ") { String::new() } else { path() })
}

/// Without its owner, unless that has changed.
fn old_name(difference: &Difference) -> Option<String> {
    let (Kind::Renamed, Some(old)) = (difference.kind, &difference.was) else { return None };
    Some(match (old, &difference.subject) {
        (Subject::Member { owner, name }, Subject::Member { owner: now, .. }) if owner == now => name.clone(),
        _ => old.to_string(),
    })
}

fn detail(Detail { what, old, new }: &Detail, kind: Kind, show: &dyn Fn(&str) -> String) -> String {
    let is_whole = matches!(kind, Kind::Added | Kind::Removed);
    match (old, new) {
        (Some(only), None) | (None, Some(only)) if what == "member" => show(only),
        (None, Some(new)) if is_whole => format!("{}: {}", show(what), show(new)),
        (Some(old), Some(new)) => format!("{}: {} → {}", show(what), show(old), show(new)),
        (None, new) => format!("{}: {} added", show(what), show(new.as_deref().unwrap_or_default())),
        (Some(old), None) => format!("{}: {} removed", show(what), show(old)),
    }
}

/// The fact is left out where the entry already states it.
fn consequence(Diagnostic { finding, .. }: &Diagnostic, difference: &Difference) -> String {
    let is_stated = difference.element.is_some() && finding.subject == difference.subject;
    match finding.label.as_str() {
        "" => finding.message.clone(),
        label if is_stated => label.to_owned(),
        label => format!("{}: {label}", finding.message),
    }
}

fn kind_of(one: &Use) -> String {
    let doubt = if one.certainty == Certainty::Resolved { "" } else { "?" };
    format!("{:?}{doubt}", one.kind).to_lowercase()
}

fn further(uses: &[Use]) -> Option<String> {
    (uses.len() > LISTED_USES)
        .then(|| format!("and {}", names::counted(uses.len() - LISTED_USES, "more use")))
}
