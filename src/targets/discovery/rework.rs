//! What tools that ran after protoc-gen-go have left in its code.

use memchr::memmem;

use crate::golang::go_name;
use crate::targets::acronyms::Acronyms;

/// The words of field names that are in capitals, where protoc-gen-go would not have put them so.
pub fn acronyms_in(text: &str) -> Acronyms {
    let mut acronyms = Acronyms::default();
    for at in memmem::find_iter(text.as_bytes(), b" `protobuf:\"") {
        let (before, after) = text.split_at(at);
        let line_start = before.rsplit('\n').next().unwrap_or_default();
        let field = line_start.split_whitespace().next().unwrap_or_default();
        // The tag of a group has the name of its message.
        let tag = after.split('"').nth(1).filter(|tag| !tag.starts_with("group,")).unwrap_or_default();
        let given = tag.split(',').find_map(|part| part.strip_prefix("name=")).map(go_name);
        if let Some(given) = given.filter(|given| given != field && given.eq_ignore_ascii_case(field)) {
            acronyms.learn(&given, field);
        }
    }
    acronyms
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
