//! The docs show what the binary prints. `UPDATE_DOCS=1 cargo test docs` rewrites the generated ones.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Project, REPOSITORY};

fn assert_current(path: &str, content: &str) {
    let path = Path::new(REPOSITORY).join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, content).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|text| text == content),
        "{} is stale; run `UPDATE_DOCS=1 cargo test docs`",
        path.display()
    );
}

fn pages() -> Vec<(PathBuf, String)> {
    let walk = ignore::Walk::new(REPOSITORY).map(|entry| entry.unwrap().into_path());
    walk.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

const RULE_INDEX: &str = "# Rules

Each page has what `protowarden explain RULE` prints. [Configuration](configuration.md#lint) says how to
turn a rule off or silence one finding.

buf's rules have a page for each family: the [style rules](rules/style.md) of `lint --style`, and the
[rules of `breaking`](rules/breaking.md). These are the others:

| Rule | Default | Fires when |
|---|---|---|
";

/// A page for one family of buf's rules: its name, what `explain` says runs them, and its opening.
const FAMILIES: [(&str, &str, &str); 2] = [
    (
        "style",
        "Default: error, from `lint --style`.",
        "# Style rules

`lint --style` runs those that `buf.yaml` selects, else STANDARD. Each is an error. `buf.yaml` and
`buf:lint:ignore` comments spell `enum-pascal-case` as `ENUM_PASCAL_CASE`. See [Moving from buf](../buf.md).
",
    ),
    (
        "breaking",
        "Default: error, from `breaking`.",
        "# Breaking rules

`breaking --level wire`, `wire-json`, `package` and `file` run the rules of WIRE, WIRE_JSON, PACKAGE and
FILE. `--level buf` runs those that `buf.yaml` selects, else FILE. Each is an error. Every level also runs
[rules that buf lacks](../review.md#breaking). See [Moving from buf](../buf.md).
",
    ),
];

#[test]
fn rule_pages_are_the_text_of_explain() {
    let project = Project::new(&[]);
    let mut index = RULE_INDEX.to_owned();
    let mut families = FAMILIES.map(|(_, _, opening)| opening.to_owned());
    let mut page_count = FAMILIES.len();
    for line in project.run("explain").exits(0).stdout.lines() {
        let (id, rest) = line.split_once(' ').unwrap();
        let (severity, summary) = rest.trim_start().split_once(' ').unwrap();
        let page = project.run(&format!("explain {id}")).exits(0).stdout;
        if let Some(family) = FAMILIES.iter().position(|(_, origin, _)| page.contains(origin)) {
            families[family] += &format!("\n#{}", page.replace(&format!("\n\n{}", FAMILIES[family].1), ""));
        } else {
            index += &format!("| [`{id}`](rules/{id}.md) | {severity} | {} |\n", summary.trim_start());
            assert_current(&format!("docs/rules/{id}.md"), &page);
            page_count += 1;
        }
    }
    for ((name, ..), page) in FAMILIES.iter().zip(&families) {
        assert_current(&format!("docs/rules/{name}.md"), page);
    }
    assert_current("docs/rules.md", &index);
    assert_eq!(fs::read_dir(Path::new(REPOSITORY).join("docs/rules")).unwrap().count(), page_count);
    project.refuses("explain FIELD_SAME_NAME", "did you mean `field-same-name`?");
}

#[test]
fn the_picture_is_real_output() {
    let project = Project::copy_of("examples/jobs").env("CLICOLOR_FORCE", "1");
    let added = [
        ("api/jobs.proto", "  bool dry_run = 3;\n"),
        ("job.go", "\tDryRun  bool\n"),
        ("job.go", "\t\tDryRun:  job.DryRun,\n"),
    ];
    added.iter().for_each(|(file, line)| project.edit(file, line, ""));
    project.commit();
    project.copy_in("examples/jobs", ".");
    let report = project.run("drift --against HEAD").exits(1).stdout;
    let (finding, _table) = report.split_once("compared 1 pair").unwrap();
    assert_current("docs/drift.svg", &anstyle_svg::Term::new().render_svg(finding.trim_end()));
}

/// A line of `...` in a `console` block stands for any number of lines.
#[test]
fn console_examples_print_what_they_show() {
    let mut count = 0;
    for (path, page) in pages() {
        let project = Project::new(&[]);
        project.copy_in("examples", "examples");
        project.commit();
        for example in blocks(&page, "console").flat_map(|block| block.split("$ protowarden ").skip(1)) {
            let (arguments, shown) = example.split_once('\n').unwrap();
            let run = project.finished(
                project
                    .command("sh")
                    .args(["-c", &format!("\"$0\" {arguments} 2>&1"), BINARY])
                    .output()
                    .unwrap(),
            );
            let mut rest = run.stdout.as_str();
            for (index, part) in shown.split("...\n").enumerate() {
                let found = rest.find(part.trim_end()).filter(|&at| index > 0 || at == 0);
                rest = &rest[found.unwrap_or_else(|| {
                    panic!("{}: `{arguments}` does not print\n{part}\nbut\n{run}", path.display())
                }) + part.trim_end().len()..];
            }
            assert!(
                shown.trim_end().ends_with("...") || rest.trim().is_empty(),
                "{}: `{arguments}` also prints\n{rest}",
                path.display()
            );
            count += 1;
        }
    }
    assert!(count >= 5);
}

#[test]
fn configuration_examples_open() {
    let pages = pages();
    let examples: Vec<&str> = pages.iter().flat_map(|(_, page)| blocks(page, "toml")).collect();
    assert!(examples.len() >= 5);
    for example in examples {
        Project::new(&[("protowarden.toml", example)]).refuses("lint", "there is no ");
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    for (path, page) in pages() {
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://"))
        {
            assert!(path.parent().unwrap().join(link).exists(), "{} links to {link}", path.display());
        }
    }
}
