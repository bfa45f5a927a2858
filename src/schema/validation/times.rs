//! The texts that CEL's `duration` and `timestamp` take, which are those of Go's `time` package.

/// A unit comes before any that it starts with.
const UNITS: [&str; 8] = ["ns", "us", "µs", "μs", "ms", "s", "m", "h"];

/// `-1.5h`, `1h30m` or `0`. There is no unit for days.
pub fn is_duration(text: &str) -> bool {
    let mut rest: &str = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return true;
    }
    loop {
        let from_unit: &str =
            rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let is_number: bool =
            rest.strip_suffix(from_unit).is_some_and(|number| number.parse::<f64>().is_ok());
        match UNITS.iter().find_map(|unit| from_unit.strip_prefix(unit)) {
            Some("") => return is_number,
            Some(more) if is_number => rest = more,
            _ => return false,
        }
    }
}

/// RFC 3339, as in `2006-01-02T15:04:05.5+07:00`.
pub fn is_timestamp(text: &str) -> bool {
    let shape: String =
        text.chars().map(|letter| if letter.is_ascii_digit() { '0' } else { letter }).collect();
    let Some(rest) = shape.strip_prefix("0000-00-00T00:00:00") else { return false };
    let zone: &str = rest.strip_prefix(".0").map_or(rest, |more| more.trim_start_matches('0'));
    matches!(zone, "Z" | "+00:00" | "-00:00") && text.get(..19).is_some_and(is_real_time)
}

fn is_real_time(text: &str) -> bool {
    let numbers: Vec<u32> = text.split(['-', 'T', ':']).filter_map(|number| number.parse().ok()).collect();
    let [year, month, day, hour, minute, second] = numbers[..] else { return false };
    let is_leap: bool = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let days: u32 = match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    year >= 1 && (1..=days).contains(&day) && hour < 24 && minute < 60 && second < 60
}
