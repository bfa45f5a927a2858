//! `buf.gen.yaml` as it is written. One shape serves every version.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;
use serde_untagged::UntaggedEnumVisitor;

use crate::workspace::buf::Version;
use crate::workspace::buf::yaml::or_empty;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BufGenYaml {
    pub version: Version,
    pub plugins: Vec<Spanned<PluginEntry>>,
    pub inputs: Vec<InputEntry>,
    pub managed: ManagedEntry,
    pub types: Option<IgnoredAny>,
    #[serde(deserialize_with = "or_empty")]
    pub clean: bool,
    /// v1beta1 has the options of managed mode here.
    #[serde(deserialize_with = "or_empty")]
    pub options: BTreeMap<String, Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginEntry {
    pub remote: Option<String>,
    pub local: Words,
    pub protoc_builtin: Option<String>,
    /// In v1, a remote plugin or the name of a local one.
    pub plugin: Option<String>,
    pub name: Option<String>,
    pub path: Words,
    pub out: Option<String>,
    pub opt: Words,
    pub strategy: Option<Strategy>,
    pub types: Vec<String>,
    pub exclude_types: Vec<String>,
    pub revision: Option<IgnoredAny>,
    pub protoc_path: Option<IgnoredAny>,
    #[serde(deserialize_with = "or_empty")]
    pub include_imports: bool,
    #[serde(deserialize_with = "or_empty")]
    pub include_wkt: bool,
}

#[derive(Clone, Copy, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    Directory,
    All,
}

/// Any other key belongs to an input that is not in the checkout.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InputEntry {
    pub directory: Option<String>,
    pub proto_file: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub include_package_files: bool,
    pub module: Option<String>,
    pub paths: Vec<String>,
    pub exclude_paths: Vec<String>,
    pub types: Vec<String>,
    pub exclude_types: Vec<String>,
}

/// One string, or a list of them.
#[derive(Default)]
pub struct Words(pub Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a string, or a list of strings")
            .string(|word| Ok(vec![word.to_owned()]))
            .seq(|list| list.deserialize())
            .unit(|| Ok(Vec::new()))
            .deserialize(deserializer)
            .map(Self)
    }
}

/// A string or a boolean, as text.
#[derive(Clone, Default)]
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a string or a boolean")
            .string(|text| Ok(text.to_owned()))
            .bool(|flag| Ok(flag.to_string()))
            .deserialize(deserializer)
            .map(Self)
    }
}

/// v1beta1 has a flag in the place of the table.
#[derive(Default)]
pub struct ManagedEntry(pub ManagedTable);

impl<'de> Deserialize<'de> for ManagedEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a table")
            .bool(|enabled| Ok(ManagedTable { enabled, ..ManagedTable::default() }))
            .unit(|| Ok(ManagedTable::default()))
            .map(|table| table.deserialize())
            .deserialize(deserializer)
            .map(Self)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ManagedTable {
    #[serde(deserialize_with = "or_empty")]
    pub enabled: bool,
    pub disable: Vec<Rule>,
    pub r#override: Overrides,
    pub cc_enable_arenas: Option<Scalar>,
    pub java_multiple_files: Option<Scalar>,
    pub java_string_check_utf8: Option<Scalar>,
    pub java_package_prefix: ByModule,
    pub csharp_namespace: ByModule,
    pub optimize_for: ByModule,
    pub go_package_prefix: ByModule,
    pub objc_class_prefix: ByModule,
    pub ruby_package: ByModule,
    pub swift_prefix: ByModule,
}

/// An entry of v2's `disable` or `override`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub file_option: Option<String>,
    pub field_option: Option<String>,
    pub module: Option<String>,
    pub path: Option<String>,
    pub field: Option<String>,
    pub value: Scalar,
}

/// v1 has a table of options, each a table of paths. It is read as v2's list.
#[derive(Default)]
pub struct Overrides(pub Vec<Rule>);

impl<'de> Deserialize<'de> for Overrides {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let as_rules = |options: BTreeMap<String, BTreeMap<String, Scalar>>| -> Vec<Rule> {
            let mut rules = Vec::new();
            for (option, files) in options {
                rules.extend(files.into_iter().map(|(path, value)| Rule {
                    file_option: Some(option.clone()),
                    path: Some(path),
                    value,
                    ..Rule::default()
                }));
            }
            rules
        };
        UntaggedEnumVisitor::new()
            .expecting("a list of rules, or a table of options")
            .seq(|list| list.deserialize())
            .map(|table| table.deserialize().map(as_rules))
            .unit(|| Ok(Vec::new()))
            .deserialize(deserializer)
            .map(Self)
    }
}

/// One option of v1. A string alone is its `default`.
#[derive(Default)]
pub struct ByModule(pub ByModuleTable);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ByModuleTable {
    pub default: Option<Scalar>,
    pub except: Vec<String>,
    pub r#override: BTreeMap<String, Scalar>,
}

impl<'de> Deserialize<'de> for ByModule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a string or a table")
            .string(|text| {
                Ok(ByModuleTable { default: Some(Scalar(text.to_owned())), ..ByModuleTable::default() })
            })
            .map(|table| table.deserialize())
            .unit(|| Ok(ByModuleTable::default()))
            .deserialize(deserializer)
            .map(Self)
    }
}
