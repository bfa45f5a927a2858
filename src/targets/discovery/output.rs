//! A generated file, and the options that show in it.

use camino::{Utf8Path, Utf8PathBuf};
use prost_types::{FileDescriptorProto, FileOptions};

use super::source::Candidate;
use crate::base::{limits, source};
use crate::golang::{self, Header, go_name};
use crate::targets::GoPlugin;
use crate::toolchain::CompilerVersion;

pub struct Output {
    pub path: Utf8PathBuf,
    pub header: Header,
    /// It was read from the last commit, as the work tree no longer has it.
    pub is_deleted: bool,
    /// Whether its source had a service when it was generated.
    pub had_service: bool,
    /// Another tool has renamed its fields or changed their tags.
    pub is_reworked: bool,
    options: Vec<&'static str>,
    api_level: Option<&'static str>,
}

impl Output {
    pub fn read(path: &Utf8Path) -> Option<Self> {
        Self::new(path, &text_of(path)?, false)
    }

    pub fn new(path: &Utf8Path, text: &str, is_deleted: bool) -> Option<Self> {
        let header = Header::parse(text)?;
        let has = |mark: &str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
        let mut output = Self {
            path: path.to_owned(),
            header,
            is_deleted,
            had_service: true,
            is_reworked: false,
            options: Vec::new(),
            api_level: None,
        };
        match GoPlugin::from_program(&output.header.generator) {
            Some(GoPlugin::Messages) => {
                output.had_service = !has("NumServices:   0,");
                output.is_reworked = is_reworked(text);
                let levels =
                    [("//go:build !protoopaque", "API_HYBRID"), ("protogen:\"opaque.v1\"", "API_OPAQUE")];
                output.api_level = levels.into_iter().find_map(|(mark, level)| has(mark).then_some(level));
            }
            Some(GoPlugin::Grpc) => {
                // Generic streams came as an option in v1.4, and are the default from v1.5.
                let is_v1_4 =
                    output.header.version.as_ref().is_some_and(|version| version.starts_with("v1.4."));
                let shown = [
                    (has("// All implementations should embed "), "require_unimplemented_servers=false"),
                    (
                        is_v1_4 && has("grpc.SupportPackageIsVersion9"),
                        "use_generic_streams_experimental=true",
                    ),
                    (
                        !is_v1_4 && has("grpc.SupportPackageIsVersion8"),
                        "use_generic_streams_experimental=false",
                    ),
                ];
                output
                    .options
                    .extend(shown.into_iter().filter_map(|(is_shown, option)| is_shown.then_some(option)));
            }
            None => {}
        }
        Some(output)
    }

    pub fn options(&self, source: &Candidate) -> Vec<String> {
        let api_level = self
            .api_level
            .filter(|_| !source.sets_api_level)
            .map(|level| format!("default_api_level={level}"));
        self.options.iter().map(|&option| option.to_owned()).chain(api_level).collect()
    }

    pub fn descriptor(&self) -> Option<FileDescriptorProto> {
        golang::embedded_descriptor(&text_of(&self.path)?)
    }

    pub fn imports(&self, go_package: &str) -> bool {
        text_of(&self.path).is_some_and(|text| text.contains(&format!(" \"{go_package}\"")))
    }

    /// The plugin and compiler to run, or why the header does not allow it.
    pub fn tools(&self) -> Result<(GoPlugin, CompilerVersion), String> {
        let generator = &self.header.generator;
        let plugin = GoPlugin::from_program(generator)
            .ok_or_else(|| format!("it was written by {generator}, which discovery cannot run"))?;
        let version = self
            .header
            .version
            .as_deref()
            .ok_or_else(|| format!("its header records no version of {generator}"))?;
        if golang::semver(version)
            .is_none_or(|version| version.pre.contains("devel") || !version.build.is_empty())
        {
            return Err(format!("it was written by {generator} {version}, which is not a published version"));
        }
        let compiler = self.header.protoc.clone().ok_or("its header records no version of protoc")?;
        Ok((plugin, compiler.try_into()?))
    }

    /// buf leaves no protoc version, and in managed mode it adds options that the source does not have.
    pub fn is_from_managed_mode(&self, source: &Candidate, root: &Utf8Path) -> bool {
        if self.header.protoc.as_deref() != Some("(unknown)") {
            return false;
        }
        let folders =
            source.path.ancestors().chain(self.path.ancestors()).filter(|folder| folder.starts_with(root));
        let mut templates = folders.filter_map(|folder| text_of(&folder.join("buf.gen.yaml")));
        let recorded = || self.descriptor().and_then(|descriptor| descriptor.options).unwrap_or_default();
        templates.any(|template| enables_managed_mode(&template))
            || managed_options(&recorded())
                .any(|name| !source.option_names.iter().any(|written| written == name))
    }
}

/// The marks of the usual tools that run after protoc-gen-go: `ID` for `Id`, added tags, and no `omitempty`.
fn is_reworked(text: &str) -> bool {
    let (mut json_tags, mut omitting): (usize, usize) = (0, 0);
    for at in memchr::memmem::find_iter(text.as_bytes(), b" `protobuf:\"") {
        let field = text[..at]
            .rsplit('\n')
            .next()
            .and_then(|line| line.split_whitespace().next())
            .unwrap_or_default();
        let tags = text[at + " `".len()..].split(['`', '\n']).next().unwrap_or_default();
        let expected = tags
            .split([',', '"'])
            .find_map(|part| part.strip_prefix("name="))
            .map(go_name)
            .unwrap_or_default();
        let mut keys = tags.split("\" ").filter_map(|tag| tag.split_once(":\"")).map(|(key, _)| key);
        // A default's text could look like a tag.
        let has_foreign_tag =
            !tags.contains(",def=") && keys.any(|key| key != "json" && !key.starts_with("protobuf"));
        if has_foreign_tag || (field != expected && field.eq_ignore_ascii_case(&expected)) {
            return true;
        }
        json_tags += usize::from(tags.contains(" json:"));
        omitting += usize::from(tags.contains(",omitempty"));
    }
    json_tags > 1 && omitting == 0
}

fn enables_managed_mode(template: &str) -> bool {
    let mut lines = template.lines().skip_while(|line| !line.starts_with("managed:"));
    let section =
        lines.next().into_iter().chain(lines.take_while(|line| !line.starts_with(char::is_alphabetic)));
    section.filter_map(|line| line.split('#').next()).any(|line| line.contains("enabled: true"))
}

fn managed_options(options: &FileOptions) -> impl Iterator<Item = &'static str> {
    let all = [
        ("go_package", &options.go_package),
        ("java_outer_classname", &options.java_outer_classname),
        ("csharp_namespace", &options.csharp_namespace),
        ("ruby_package", &options.ruby_package),
    ];
    all.map(|(name, value)| value.is_some().then_some(name)).into_iter().flatten()
}

fn text_of(path: &Utf8Path) -> Option<String> {
    String::from_utf8(source::read_bytes(path, limits::OUTPUT_BYTES).ok()?).ok()
}
