//! Struct tags, and those that a schema asks for in its comments, as protoc-go-inject-tag adds them.

const MARKS: [&str; 2] = ["@gotags:", "@inject_tag:"];

pub fn asks_for_tags(text: &str) -> bool {
    MARKS.iter().any(|mark| text.contains(mark))
}

/// `text` with the tags of each `@gotags:` comment on the field below or before it.
pub fn with_injected_tags(text: &str) -> String {
    let (mut injected, mut wanted): (String, Vec<&str>) = (String::new(), Vec::new());
    for line in text.split_inclusive('\n') {
        let asked = MARKS.iter().find_map(|mark| Some(line.split_once(mark)?.1));
        wanted.extend(asked.into_iter().flat_map(tags));
        if line.trim_start().starts_with("//") {
            injected += line;
            continue;
        }
        let field = line.split_once('`').and_then(|(before, rest)| Some((before, rest.split_once('`')?)));
        match field.filter(|_| !wanted.is_empty()) {
            Some((before, (written, after))) => {
                injected += &format!("{before}`{}`{after}", merged(written, &wanted));
            }
            None => injected += line,
        }
        wanted.clear();
    }
    injected
}

/// What a field's tags say under `key`.
pub fn tag_value<'a>(written: &'a str, key: &str) -> Option<&'a str> {
    tags(written).find_map(|tag| tag.strip_prefix(key)?.strip_prefix(":\"")?.strip_suffix('"'))
}

/// The 2 of `protobuf:"bytes,2,opt,name=id"`.
pub fn protobuf_number(written: &str) -> Option<i32> {
    tag_value(written, "protobuf")?.split(',').nth(1)?.parse().ok()
}

/// A wanted tag replaces the one with its key, or else comes last.
fn merged(written: &str, wanted: &[&str]) -> String {
    let mut all: Vec<&str> = tags(written).collect();
    for tag in wanted {
        match all.iter_mut().find(|other| other.split(':').next() == tag.split(':').next()) {
            Some(other) => *other = tag,
            None => all.push(tag),
        }
    }
    all.join(" ")
}

/// Each `key:"value"` of `text`.
fn tags(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let colon = text.find(":\"")?;
        let key =
            text.get(..colon)?.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let value_start = colon + ":\"".len();
        let (up_to_end, rest) = text.split_at(value_start + text.get(value_start..)?.find('"')? + 1);
        text = rest;
        up_to_end.get(colon - key.len()..)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_above_or_beside_a_field_adds_and_replaces_tags() {
        let code = "\t// @gotags: json:\"id\" db:\"a b\"\n\tA int `json:\"a,omitempty\"`\n\
                    \tB int `json:\"b\"` // @inject_tag: yaml:\"b\"\n\tC int `json:\"c\"`\n";
        let expected = "\t// @gotags: json:\"id\" db:\"a b\"\n\tA int `json:\"id\" db:\"a b\"`\n\
                        \tB int `json:\"b\" yaml:\"b\"` // @inject_tag: yaml:\"b\"\n\tC int `json:\"c\"`\n";
        assert_eq!(with_injected_tags(code), expected);
    }
}
