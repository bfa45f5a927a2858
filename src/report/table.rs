//! The table of `drift`: each struct field beside its proto field, with a mark for each conversion.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::drift::{Carrier, ComparedField, Comparison, Direction, Fit, Outcome};
use crate::schema::Field;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();

type Cell = (String, Style);

pub fn drift_table(comparison: &Comparison<'_>) -> String {
    let numbers = (1..=comparison.conversions.len()).map(|number| format!("[{number}]"));
    let titles =
        ["struct field", "Go type", "proto field", "no."].map(str::to_owned).into_iter().chain(numbers);
    let missing: HashSet<&str> = comparison.fieldless().map(|go_field| &*go_field.go.name).collect();
    let mut rows: Vec<Vec<Cell>> = vec![titles.map(|title| (title, BOLD)).collect()];
    rows.extend(
        comparison
            .go_fields
            .iter()
            .enumerate()
            .map(|(index, go_field)| go_field_row(comparison, index, go_field, &missing)),
    );
    rows.extend(comparison.unused_fields().map(|field| {
        let go_field =
            if comparison.is_ignored(field.name()) { cell("ignored", DIM) } else { cell("none", DOUBTFUL) };
        [go_field, cell("", PLAIN)].into_iter().chain(field_cells(field)).collect()
    }));

    let mut text = format!(
        "{BOLD}{}{BOLD:#}\n{BOLD}↔ {}{BOLD:#}\n\n{}\n",
        comparison.go,
        comparison.message.name,
        aligned(&rows)
    );
    for (index, conversion) in comparison.conversions.iter().enumerate() {
        let direction: &str = match conversion.direction {
            Direction::ToProto if comparison.is_rebuilt() => "proto → proto",
            Direction::ToProto => "Go → proto",
            Direction::ToGo => "proto → Go",
        };
        text += format!(
            "  [{}] {direction}  {}  {}",
            index + 1,
            conversion.site.location,
            conversion.site.function
        )
        .trim_end();
        text += "\n";
    }
    let legend = if comparison.conversions.is_empty() {
        "no conversion was found"
    } else {
        "✓ copied   ✗ left out   ⇄ crossed   ? not traced   · no field"
    };
    text + &format!("  {DIM}{legend}{DIM:#}\n\n")
}

fn go_field_row(
    comparison: &Comparison<'_>,
    index: usize,
    go_field: &ComparedField<'_>,
    missing: &HashSet<&str>,
) -> Vec<Cell> {
    let is_ignored = comparison.is_ignored(&go_field.go.name);
    let word = |text: &str, style: Style| [cell(text, style), cell("", PLAIN)];
    let field = match go_field.field {
        _ if is_ignored => word("ignored", DIM),
        Some(field) => field_cells(field),
        None if missing.contains(&*go_field.go.name) => word("missing", BAD),
        None if go_field.carrier == Carrier::Shared => word("in other fields", PLAIN),
        None => word("none", DIM),
    };
    let (remark, style) = match go_field.fit {
        _ if is_ignored || go_field.field.is_none() => ("", PLAIN),
        Fit::Yes | Fit::Nested(..) => ("", PLAIN),
        Fit::Narrowed => (" (cut to 32 bits)", DOUBTFUL),
        Fit::Translated => (" (translated)", PLAIN),
        Fit::Unknown => (" (not checked)", DOUBTFUL),
        Fit::No(_) => (" (does not fit)", BAD),
    };
    let go_type = (format!("{}{remark}", go_field.go.written_type()), style);
    let marks = comparison.conversions.iter().map(|conversion| match conversion.outcomes[index] {
        _ if is_ignored => cell("", PLAIN),
        _ if go_field.field.is_none() => cell(" ·", DIM),
        Outcome::Copied { .. } => cell(" ✓", GOOD),
        Outcome::Untraced | Outcome::Excused(_) => cell(" ?", DOUBTFUL),
        Outcome::Unassigned => cell(" ✗", BAD),
        Outcome::Crossed(_) => cell(" ⇄", BAD),
    });
    [cell(&go_field.go.name, PLAIN), go_type].into_iter().chain(field).chain(marks).collect()
}

fn field_cells(field: &Field) -> [Cell; 2] {
    [
        (format!("{} {}", field.shaped(field.ty.name.last()), field.name()), PLAIN),
        (format!("{:>3}", field.number), PLAIN),
    ]
}

fn cell(text: &str, style: Style) -> Cell {
    (text.to_owned(), style)
}

fn aligned(rows: &[Vec<Cell>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|(text, _)| text.width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<Cell>| {
        let cells = row.iter().zip(&widths).map(|((text, style), width)| {
            format!("  {style}{text}{style:#}{}", " ".repeat(width - text.width()))
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
