//! Backslash escapes in string literals, which protobuf and Go write alike.

/// The bytes between the quotes of a string literal.
pub fn unescape(body: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = body;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let Some(letter) = escape.chars().next() else { return bytes };
        let after_letter = &escape[letter.len_utf8()..];
        let code: u32;
        (code, rest) = match letter {
            '0'..='7' => leading_digits(escape, 8, 3),
            'x' | 'X' => leading_digits(after_letter, 16, 2),
            'u' => leading_digits(after_letter, 16, 4),
            'U' => leading_digits(after_letter, 16, 8),
            // In this order they stand for the codes 7 to 13.
            _ => ("abtnvfr".find(letter).map_or(letter.into(), |index| index as u32 + 7), after_letter),
        };
        match char::from_u32(code).filter(|_| matches!(letter, 'u' | 'U')) {
            Some(character) => bytes.extend(character.to_string().as_bytes()),
            None => bytes.push(code as u8),
        }
    }
    bytes.extend(rest.as_bytes());
    bytes
}

fn leading_digits(text: &str, radix: u32, most: usize) -> (u32, &str) {
    let (digits, rest) =
        text.split_at(text.chars().take(most).take_while(|digit| digit.is_digit(radix)).count());
    (u32::from_str_radix(digits, radix).unwrap_or_default(), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_escape_is_read() {
        assert_eq!(unescape(r#"a\n\t\\\"\101\x41\u00e9\xff"#), b"a\n\t\\\"AA\xc3\xa9\xff");
    }
}
