//! The table of `drift`: each struct field beside its proto field, with a mark for each conversion.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::drift::{Carrier, Comparison, Direction, Fit, GoOption, Outcome};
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
    let missing: HashSet<&str> = comparison.fieldless().map(|option| &*option.go.name).collect();
    let mut rows: Vec<Vec<Cell>> = vec![titles.map(|title| (title, BOLD)).collect()];
    rows.extend(
        comparison
            .options
            .iter()
            .enumerate()
            .map(|(index, option)| option_row(comparison, index, option, &missing)),
    );
    rows.extend(comparison.unused_fields().map(|field| {
        let option =
            if comparison.is_ignored(field.name()) { cell("ignored", DIM) } else { cell("none", DOUBTFUL) };
        [option, cell("", PLAIN)].into_iter().chain(field_cells(field)).collect()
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

fn option_row(
    comparison: &Comparison<'_>,
    index: usize,
    option: &GoOption<'_>,
    missing: &HashSet<&str>,
) -> Vec<Cell> {
    let is_ignored = comparison.is_ignored(&option.go.name);
    let word = |text: &str, style: Style| [cell(text, style), cell("", PLAIN)];
    let field = match option.field {
        _ if is_ignored => word("ignored", DIM),
        Some(field) => field_cells(field),
        None if missing.contains(&*option.go.name) => word("missing", BAD),
        None if option.carrier == Carrier::Shared => word("in other fields", PLAIN),
        None => word("none", DIM),
    };
    let (remark, style) = match option.fit {
        _ if is_ignored || option.field.is_none() => ("", PLAIN),
        Fit::Yes | Fit::Nested(..) => ("", PLAIN),
        Fit::Narrowed => (" (cut to 32 bits)", DOUBTFUL),
        Fit::Translated => (" (translated)", PLAIN),
        Fit::Unknown => (" (not checked)", DOUBTFUL),
        Fit::No(_) => (" (does not fit)", BAD),
    };
    let go_type = (format!("{}{remark}", option.go.written_type()), style);
    let marks = comparison.conversions.iter().map(|conversion| match conversion.outcomes[index] {
        _ if is_ignored => cell("", PLAIN),
        _ if option.field.is_none() => cell(" ·", DIM),
        Outcome::Copied { .. } => cell(" ✓", GOOD),
        Outcome::Untraced | Outcome::Excused(_) => cell(" ?", DOUBTFUL),
        Outcome::Unassigned => cell(" ✗", BAD),
        Outcome::Crossed(_) => cell(" ⇄", BAD),
    });
    [cell(&option.go.name, PLAIN), go_type].into_iter().chain(field).chain(marks).collect()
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
