//! What tools that ran after protoc-gen-go have left in its code.

use memchr::memmem;

use crate::golang::go_name;
use crate::targets::acronyms::Acronyms;

/// What tools that ran after protoc-gen-go have done to the fields of its structs.
#[derive(Default)]
pub struct Rework {
    pub acronyms: Acronyms,
    /// Tags were added, or `omitempty` was taken out.
    pub has_other_tags: bool,
    /// Words were replaced throughout, so also in JSON names or in the generator's own variables.
    pub has_replaced_text: bool,
}

impl Rework {
    pub fn in_code(text: &str) -> Self {
        let mut rework = Self::default();
        let (mut json_tags, mut omitting): (usize, usize) = (0, 0);
        for at in memmem::find_iter(text.as_bytes(), b" `protobuf:\"") {
            let (before, after) = text.split_at(at);
            let field = before
                .rsplit('\n')
                .next()
                .and_then(|line| line.split_whitespace().next())
                .unwrap_or_default();
            if field.starts_with("//") {
                continue;
            }
            let tags = after.trim_start_matches([' ', '`']).split(['`', '\n']).next().unwrap_or_default();
            // The tag of a group has the name of its message.
            let name = tags
                .split([',', '"'])
                .find_map(|part| part.strip_prefix("name="))
                .filter(|_| !tags.contains("\"group,"));
            if let Some(given) =
                name.map(go_name).filter(|given| given != field && given.eq_ignore_ascii_case(field))
            {
                rework.acronyms.learn(&given, field);
                let json_name = tags.split([',', '"']).find_map(|part| part.strip_prefix("json="));
                rework.has_replaced_text |= json_name
                    .is_some_and(|name| name.get(1..) == field.get(1..) && name.get(1..) != given.get(1..));
            }
            let mut keys = tags.split("\" ").filter_map(|tag| tag.split_once(":\"")).map(|(key, _)| key);
            // A default's text could look like a tag.
            rework.has_other_tags |=
                !tags.contains(",def=") && keys.any(|key| key != "json" && !key.starts_with("protobuf"));
            json_tags += usize::from(tags.contains(" json:"));
            omitting += usize::from(tags.contains(",omitempty"));
        }
        rework.has_replaced_text |= memmem::find(text.as_bytes(), b"_depIDxs").is_some();
        rework.has_other_tags |= json_tags > 1 && omitting == 0;
        rework
    }
}

/// gofumpt alone puts neighbouring variables into one group.
pub fn is_from_gofumpt(text: &str) -> bool {
    let is_grouped = |line: &str| {
        line.starts_with("\t_ = proto.Marshal")
            || (line.starts_with("\tfile_") && line.contains("_goTypes ") && line.contains("= []"))
    };
    let starts = memmem::find_iter(text.as_bytes(), b"\nvar (\n").filter_map(|at| text.get(at + 1..));
    starts.into_iter().any(|group| group.lines().take(4).any(is_grouped))
}
