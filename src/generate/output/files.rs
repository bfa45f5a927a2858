//! Turns what the plugins returned into files: their paths, their insertions, and what they would replace.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem;

use crate::base::change::FileChange;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::generate::input::batch::Unit;
use crate::generate::input::sources::{Input, Inputs};
use crate::generate::protocol::ResponseFile;
use crate::golang::Header;
use crate::golang::generated::is_generated;
use crate::targets::{Plugin, Target};
use crate::workspace::catalogue::{self, Sample};
use crate::workspace::generated::leading_comments;

pub struct Output<'a> {
    pub target: &'a Target,
    pub plugin: &'a Plugin,
    /// The unit and the file that it was written for, where that can be told.
    pub unit: Option<&'a Unit<'a>>,
    pub source: Option<&'a Input>,
    pub file: OutputFile,
    /// The base's copy, where the file on disk is absent, empty or in conflict.
    pub stand_in: Option<Vec<u8>>,
    pub descriptor_change: DescriptorChange,
    pub withheld: Option<Withheld>,
}

/// How the descriptor that the new code embeds differs from the old code's.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub enum DescriptorChange {
    /// One of the two has none.
    #[default]
    Unknown,
    /// The bytes may differ, as compilers order options as they like.
    None,
    Some {
        is_in_custom_options: bool,
        loses_file_option: bool,
    },
}

/// Why the old file stays.
#[derive(Clone)]
pub struct Withheld {
    pub reason: String,
    /// It is known not to be what it should be.
    pub is_wrong: bool,
    /// What it lacks of its schema, if that is why.
    pub staleness: Option<String>,
}

impl Withheld {
    pub fn unchecked(reason: String) -> Self {
        Self { reason, is_wrong: false, staleness: None }
    }
}

pub struct OutputFile {
    pub path: Utf8PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

impl From<OutputFile> for FileChange {
    fn from(OutputFile { path, old, new }: OutputFile) -> Self {
        Self { path, old, new: Some(new) }
    }
}

/// `responses` come in the order of the target's plugins, as a later one may insert into an earlier one's file.
pub fn assemble<'a>(
    responses: Vec<(&'a Plugin, Vec<ResponseFile>)>,
    units: &[&'a Unit<'a>],
) -> Result<Vec<Output<'a>>> {
    let Some(Inputs { target, view, .. }) = units.first().map(|unit| unit.inputs) else {
        return Ok(Vec::new());
    };
    let mut outputs: Vec<Output<'_>> = Vec::new();
    let mut slots: HashMap<Utf8PathBuf, usize> = HashMap::new();
    for (plugin, files) in responses {
        for ResponseFile { name, insertion_point, content } in join_continuations(files) {
            let problem = |what: String| Problem::new(format!("the plugin `{}` {what}", plugin.name));
            if !paths::stays_inside(&name) {
                let what = format!("names a file outside its output folder: `{name}`");
                bail!(
                    problem(what).help(
                        "no file was changed; check the schema's `go_package` and the plugin's `options`"
                    )
                );
            }
            let path = plugin.destination(&name);
            if insertion_point.is_empty() {
                slots.insert(path.clone(), outputs.len());
                let origin = origin_of(&name, &content, plugin, units);
                let only_unit = units.first().copied().filter(|_| units.len() == 1);
                outputs.push(Output {
                    target,
                    plugin,
                    unit: origin.map(|(unit, _)| unit).or(only_unit),
                    source: origin.map(|(_, source)| source),
                    file: OutputFile { old: existing(view, &path)?, path, new: content },
                    stand_in: None,
                    descriptor_change: DescriptorChange::Unknown,
                    withheld: None,
                });
            } else if !slots
                .get(&path)
                .is_some_and(|&slot| insert(&mut outputs[slot].file.new, &insertion_point, &content))
            {
                let what = format!(
                    "inserts at `{insertion_point}` in `{name}`, and no plugin before it wrote that point"
                );
                bail!(
                    problem(what).help("list it after the plugin that writes that file, with the same `out`")
                );
            }
        }
    }
    Ok(outputs)
}

/// The one source that a file's header names, else the one that the file is named after.
fn origin_of<'a>(
    name: &str,
    content: &[u8],
    plugin: &Plugin,
    units: &[&'a Unit<'a>],
) -> Option<(&'a Unit<'a>, &'a Input)> {
    let head = memmem::find(content, b"\npackage ").and_then(|end| content.get(..end)).unwrap_or_default();
    let recorded = Header::parse(&String::from_utf8_lossy(head)).and_then(|header| header.source);
    let is_source = |input: &Input| match (&recorded, plugin.known) {
        (Some(recorded), _) => input.name == *recorded,
        (None, Some(known)) => {
            Utf8Path::new(name).file_name() == Utf8Path::new(&known.output_name(&input.name)).file_name()
        }
        (None, None) => plugin.non_go.is_some_and(|it| it.is_output_for(name, &input.name)),
    };
    let sources = units.iter().flat_map(|&unit| unit.files().map(move |input| (unit, input)));
    let mut matching = sources.filter(|(_, input)| is_source(input));
    matching.next().filter(|_| matching.next().is_none())
}

/// Two targets may write one file only if they agree on it. `proven` are the files of skipped batches.
pub fn distinct<'a>(mut outputs: Vec<Output<'a>>, proven: &HashSet<Utf8PathBuf>) -> Result<Vec<Output<'a>>> {
    outputs.sort_by(|one, other| one.file.path.as_str().cmp(other.file.path.as_str()));
    outputs.dedup_by(|one, other| one.file.path == other.file.path && one.file.new == other.file.new);
    outputs
        .retain(|Output { file, .. }| !proven.contains(&file.path) || file.old.as_ref() != Some(&file.new));
    let repeated =
        outputs.array_windows().find(|[one, other]| one.file.path == other.file.path).map(|[_, other]| other);
    if let Some(Output { plugin, file, .. }) =
        repeated.or(outputs.iter().find(|output| proven.contains(&output.file.path)))
    {
        let message = format!(
            "`{}` and another plugin run write different code to {}",
            plugin.name,
            paths::shown(&file.path)
        );
        bail!(
            Problem::new(message)
                .help("give them different `out` folders, or list each source in one target only")
        );
    }
    Ok(outputs)
}

impl Output<'_> {
    pub fn is_go(&self) -> bool {
        self.file.path.extension() == Some("go")
    }

    pub fn is_current(&self) -> bool {
        self.file.old.as_ref() == Some(&self.file.new)
    }

    /// Whether the file on disk holds nothing to go by or to lose.
    pub fn is_lost(&self) -> bool {
        let is_damaged =
            |old: &Vec<u8>| old.trim_ascii().is_empty() || memmem::find(old, b"\n<<<<<<< ").is_some();
        self.file.old.as_ref().is_none_or(is_damaged)
    }

    /// The old file or its stand-in, with LF line endings.
    pub fn old_text(&self) -> Option<Cow<'_, str>> {
        Some(with_lf(self.stand_in.as_ref().or(self.file.old.as_ref())?))
    }

    pub fn new_text(&self) -> Cow<'_, str> {
        with_lf(&self.file.new)
    }

    /// The files that it was written for, or may have been.
    pub fn sources(&self) -> Vec<&Input> {
        let of_unit = || self.unit.into_iter().flat_map(|unit| unit.files()).collect();
        self.source.map_or_else(of_unit, |source| vec![source])
    }

    /// What is on disk once the plan is written.
    pub fn final_content(&self) -> &[u8] {
        self.file.old.as_ref().filter(|_| self.withheld.is_some()).unwrap_or(&self.file.new)
    }

    /// A checkout with CRLF line endings keeps them, and is not stale for having them.
    pub fn keep_line_endings(&mut self) {
        let is_crlf =
            |text: &[u8]| memchr::memchr(b'\n', text).is_some_and(|end| text[..end].ends_with(b"\r"));
        if self.file.old.as_deref().is_some_and(is_crlf)
            && let Some(text) = str::from_utf8(&self.file.new).ok().filter(|text| !text.contains('\r'))
        {
            self.file.new = text.replace('\n', "\r\n").into_bytes();
        }
    }

    pub fn refusal(&self) -> Option<Problem> {
        let old = self.file.old.as_ref().filter(|old| **old != self.file.new)?;
        // What is not Go need have no header, and there the proof has taken its place.
        let is_proven = self.target.is_discovered() && !self.is_go();
        if is_proven || self.plugin.may_overwrite || old.trim_ascii().is_empty() || self.is_from_plugin(old) {
            return None;
        }
        let help = if generated_line(&self.file.new).is_some() {
            "move the file away if it was written by hand, or pass --force to replace it"
        } else {
            "pass --force to replace it; as this plugin writes no such header, \
             `overwrite = true` allows it for good"
        };
        Some(
            Problem::new(format!(
                "{} has no \"generated\" header, so it was not replaced",
                paths::shown(&self.file.path)
            ))
            .help(help),
        )
    }

    fn is_from_plugin(&self, old: &[u8]) -> bool {
        let text = String::from_utf8_lossy(old);
        match self.plugin.known {
            // Go has a rule of its own. A plugin that does not follow it is known by the line that it writes.
            _ if self.is_go() => {
                is_generated(&text)
                    || generated_line(&self.file.new).is_some_and(|line| text.lines().any(|old| old == line))
            }
            Some(_) => catalogue::author_of("", &Sample { output: &text, ..Sample::default() }).is_some(),
            None => {
                let (name, comments) = (self.file.path.as_str(), leading_comments(&text));
                generated_line(old).is_some()
                    || self.plugin.non_go.is_some_and(|plugin| plugin.is_author(name, comments, &text))
            }
        }
    }
}

pub fn with_lf(content: &[u8]) -> Cow<'_, str> {
    // The strict check is several times as fast.
    let text = str::from_utf8(content).map_or_else(|_| String::from_utf8_lossy(content), Cow::Borrowed);
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text }
}

/// The line that says that a file of any language is generated.
fn generated_line(content: &[u8]) -> Option<String> {
    let header =
        content.split(|&byte| byte == b'\n').take_while(|line| !line.starts_with(b"package ")).take(500);
    header.map(|line| String::from_utf8_lossy(line).into_owned()).find(|line| {
        let line = line.to_lowercase();
        let marks = ["code generated", "@generated", "autogenerated", "auto-generated"];
        marks.iter().any(|mark| line.contains(mark))
            || (line.contains("generated") && line.contains("do not edit"))
    })
}

fn existing(view: &Files, path: &Utf8PathBuf) -> Result<Option<Vec<u8>>> {
    match view.bytes(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| {
            Problem::new(format!("cannot read {}", paths::shown(path)))
                .help("generated code goes there; move it away")
        }),
    }
}

fn join_continuations(files: Vec<ResponseFile>) -> Vec<ResponseFile> {
    let mut joined: Vec<ResponseFile> = Vec::new();
    for file in files {
        match joined.last_mut().filter(|_| file.name.is_empty() && file.insertion_point.is_empty()) {
            Some(previous) => previous.content.extend(file.content),
            None => joined.push(file),
        }
    }
    joined
}

/// Puts `content` above the marker's line with that line's indentation, or in front of a `/* marker */`.
fn insert(target: &mut Vec<u8>, point: &str, content: &[u8]) -> bool {
    let Some(marker) = memmem::find(target, format!("@@protoc_insertion_point({point})").as_bytes()) else {
        return false;
    };
    let line_start = memchr::memrchr(b'\n', &target[..marker]).map_or(0, |end| end + 1);
    let at = if target[..marker].ends_with(b"/* ") { marker - "/* ".len() } else { line_start };
    let indent: Vec<u8> = target[at..].iter().copied().take_while(|byte| b" \t".contains(byte)).collect();
    let lines = content.split_inclusive(|&byte| byte == b'\n');
    let indented = lines.flat_map(|line| [&indent, line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
    target.splice(at..at, indented);
    true
}
