//! The import block of a generated file, and the groups that a formatter has sorted it into.

use crate::base::source::Span;

pub struct ImportBlock<'a> {
    /// The lines between the parentheses.
    span: Span,
    groups: Vec<Vec<ImportLine<'a>>>,
}

#[derive(Clone, Copy)]
struct ImportLine<'a> {
    text: &'a str,
    path: &'a str,
}

/// The import paths of a formatted file.
pub fn imported_packages(text: &str) -> Vec<&str> {
    let is_code =
        |line: &&str| ["func ", "type ", "var ", "const "].iter().any(|word| line.starts_with(word));
    let lines =
        text.lines().skip_while(|line| !line.starts_with("import ")).take_while(|line| !is_code(line));
    lines.filter_map(ImportLine::parse).map(|line| line.path).collect()
}

impl<'a> ImportLine<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (name, rest) = text.split_once('"')?;
        (!name.contains("//")).then_some(Self { text, path: rest.split_once('"')?.0 })
    }

    fn is_standard(self) -> bool {
        !self.path.split('/').next().unwrap_or_default().contains('.')
    }

    /// The name that the package has in the file, supposing that it is named after its folder.
    fn name(self) -> &'a str {
        let alias = self.text.split('"').next().unwrap_or_default().trim();
        if alias.is_empty() { self.path.rsplit('/').next().unwrap_or_default() } else { alias }
    }

    fn shared_parts(self, other: Self) -> usize {
        self.path.split('/').zip(other.path.split('/')).take_while(|(one, other)| one == other).count()
    }
}

impl<'a> ImportBlock<'a> {
    /// `None` unless the file has a block of plain import lines.
    pub fn of(text: &'a str) -> Option<Self> {
        const OPENING: &str = "\nimport (\n";
        let start = text.find(OPENING)? + OPENING.len();
        let (body, _) = text.get(start..)?.split_once("\n)")?;
        let groups = body.split("\n\n").map(|group| group.lines().map(ImportLine::parse).collect());
        Some(Self { span: start..start + body.len(), groups: groups.collect::<Option<_>>()? })
    }

    pub fn is_grouped(&self) -> bool {
        self.groups.len() > 1
    }

    /// `text`, whose block this is, with its imports grouped as those of `model` are.
    pub fn regrouped(&self, text: &str, model: &ImportBlock<'a>) -> String {
        let mut groups: Vec<Vec<ImportLine<'a>>> = vec![Vec::new(); model.groups.len()];
        let (mut before, mut after): (Vec<ImportLine<'a>>, Vec<ImportLine<'a>>) = (Vec::new(), Vec::new());
        for &line in self.groups.iter().flatten() {
            let is_same = |known: &&ImportLine<'_>| known.path == line.path && known.name() == line.name();
            let spelled = model.groups.iter().flatten().find(is_same).copied().unwrap_or(line);
            match model.group_for(line).and_then(|index| groups.get_mut(index)) {
                Some(group) => group.push(spelled),
                None if !model.is_grouped() && !self.is_grouped() => return text.to_owned(),
                None if line.is_standard() => before.push(spelled),
                None => after.push(spelled),
            }
        }
        let mut written: Vec<String> = Vec::new();
        for mut group in [before].into_iter().chain(groups).chain([after]).filter(|group| !group.is_empty()) {
            group.sort_by_key(|line| line.path);
            written.push(group.iter().map(|line| line.text).collect::<Vec<_>>().join("\n"));
        }
        let mut regrouped = text.to_owned();
        regrouped.replace_range(self.span.clone(), &written.join("\n\n"));
        regrouped
    }

    /// The first group with the nearest import of the same kind.
    fn group_for(&self, line: ImportLine<'_>) -> Option<usize> {
        let nearness = |group: &[ImportLine<'_>]| {
            let alike = group.iter().filter(|known| known.is_standard() == line.is_standard());
            // A host alone, such as github.com, says nothing of the group.
            alike.map(|known| (known.path == line.path, known.shared_parts(line).max(1))).max()
        };
        let groups = self.groups.iter().enumerate().rev();
        let ranked = groups.filter_map(|(index, group)| Some((nearness(group)?, index)));
        ranked.max_by_key(|(nearness, _)| *nearness).map(|(_, index)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(groups: &[&[&str]]) -> String {
        let group = |paths: &&[&str]| paths.iter().map(|path| format!("\t\"{path}\"\n")).collect::<String>();
        format!("package a\n\nimport (\n{})\n", groups.iter().map(group).collect::<Vec<_>>().join("\n"))
    }

    #[test]
    fn a_new_import_joins_the_group_of_its_kind() {
        let model = file(&[&["sync"], &["x.org/proto"], &["x.com/us/app/a"]]);
        let new = file(&[&["io", "sync", "x.com/them/lib", "x.com/us/app/b", "x.org/proto"]]);
        assert_eq!(
            ImportBlock::of(&new).unwrap().regrouped(&new, &ImportBlock::of(&model).unwrap()),
            file(&[&["io", "sync"], &["x.com/them/lib", "x.org/proto"], &["x.com/us/app/b"]])
        );
    }
}
