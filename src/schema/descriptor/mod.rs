//! Opens an encoded `FileDescriptorProto`, such as generated code embeds. It is printed as `.proto` text and
//! parsed, so the rest of the program knows one model.

mod decode;
mod layouts;
mod print;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use self::decode::Decoder;
pub use self::layouts::Layouts;
use super::{ImportIndex, Schema};
use crate::base::source::Source;

/// A descriptor as the text of a `.proto` file, without comments.
pub struct Printed {
    /// The name that the file is imported by.
    pub name: String,
    pub text: String,
    /// Whether some option is written as `(unknown.field_50001) = …`, which no compiler accepts.
    pub has_unknown_options: bool,
}

impl Printed {
    /// Standard options, HTTP routes, validation rules and gogo's options are always known. Other custom
    /// options are known if `declared` has their extensions.
    pub fn of(descriptor: &[u8], declared: &Layouts) -> Result<Self> {
        let mut decoder = Decoder { declared, has_met_unknown: false };
        let file = decoder.message("File", descriptor, 0).filter(|file| !file.plain("name").is_empty());
        let file = file.context("the embedded descriptor is damaged")?;
        let (name, text) = (file.plain("name").to_owned(), print::print(&file));
        Ok(Self { name, text, has_unknown_options: decoder.has_met_unknown })
    }
}

impl Schema {
    /// The files that `descriptors` describe, as if each lay under its import name in `folder`.
    pub fn of_descriptors(folder: &Utf8Path, descriptors: &[Vec<u8>]) -> Result<Self> {
        let open = |declared: &Layouts| -> Result<(Self, bool)> {
            let printed = descriptors.par_iter().map(|descriptor| Printed::of(descriptor, declared));
            let files: BTreeMap<Utf8PathBuf, Printed> = printed
                .map(|file| file.map(|file| (folder.join(&file.name), file)))
                .collect::<Result<_>>()?;
            let paths: Vec<Utf8PathBuf> = files.keys().cloned().collect();
            let read = |path: &Utf8Path| {
                Ok(Source::new(path, files.get(path).context("it has no descriptor")?.text.clone()))
            };
            let schema = Self::load(&paths, &ImportIndex::new(folder, &paths, []), read);
            Ok((schema, files.values().any(|file| file.has_unknown_options)))
        };
        // The files themselves may declare the options that they use.
        match open(&Layouts::default())? {
            (schema, true) => Ok(open(&Layouts::of(schema.all_files()))?.0),
            (schema, false) => Ok(schema),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPTIONS: &str = r#"syntax = "proto2";
package shop;
import "google/protobuf/descriptor.proto";
extend .google.protobuf.FieldOptions {
  optional .shop.Limit limit = 50001;
}
message Limit {
  repeated sint32 steps = 1 [packed = true];
  optional float share = 2;
}
"#;

    const CART: &str = r#"syntax = "proto2";
package shop;
import public "options.proto";
option go_package = "example.com/shop";
message Cart {
  required string id = 1 [default = "caf\xc3\xa9\"", json_name = "ID", (shop.limit) = {steps: -1, steps: 2, share: 0.5}];
  message Before {
  }
  map<string, .shop.Cart.State> states = 2 [deprecated = true];
  oneof payment {
    bytes token = 3 [default = "\001"];
    group Card = 4 {
      optional double fee = 1 [default = -inf];
    }
  }
  enum State {
    OPEN = -1;
    reserved 4 to max;
  }
  extensions 100 to max;
  reserved 5;
  reserved "old";
}
service Till {
  rpc Pay(stream .shop.Cart) returns (.shop.Cart) {
    option idempotency_level = IDEMPOTENT;
  }
  rpc Ask(.shop.Cart) returns (stream .shop.Cart);
}
"#;

    fn compiled(files: &[(&str, &str)]) -> Vec<Vec<u8>> {
        let folder = tempfile::tempdir().unwrap();
        let mut compiler = protox::Compiler::new([folder.path()]).unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
            compiler.open_file(name).unwrap();
        }
        let pool = compiler.descriptor_pool();
        files.iter().map(|(name, _)| pool.get_file_by_name(name).unwrap().encode_to_vec()).collect()
    }

    #[test]
    fn a_descriptor_opens_as_the_text_that_it_was_compiled_from() {
        let descriptors = compiled(&[("options.proto", OPTIONS), ("cart.proto", CART)]);
        let schema = Schema::of_descriptors("/repo".into(), &descriptors).unwrap().complete().unwrap();
        let texts: Vec<&str> = schema.files().map(|file| file.source.text.as_str()).collect();
        assert_eq!(texts, [CART, OPTIONS]);

        let alone = Printed::of(&descriptors[1], &Layouts::default()).unwrap();
        assert!(alone.has_unknown_options && alone.text.contains("(unknown.field_50001) = \""));
    }

    #[test]
    fn a_route_needs_no_import() {
        let route = "syntax = 'proto3'; import 'google/protobuf/descriptor.proto';
            message Route { string post = 4; } extend google.protobuf.MethodOptions { Route route = 72295728; }
            service S { rpc Put(Route) returns (Route) { option (route).post = '/v1'; } }";
        let printed = Printed::of(&compiled(&[("a.proto", route)])[0], &Layouts::default()).unwrap();
        assert!(printed.text.contains(r#"option (google.api.http) = {post: "/v1"};"#), "{}", printed.text);
    }

    #[test]
    fn no_damage_to_a_descriptor_panics() {
        let whole = compiled(&[("options.proto", OPTIONS), ("cart.proto", CART)]).remove(1);
        assert!(Printed::of(&whole[..whole.len() - 1], &Layouts::default()).is_err());
        for index in (0..whole.len()).step_by(3) {
            let mut damaged = whole.clone();
            damaged[index] ^= 0x0b;
            let _ = Schema::of_descriptors("/repo".into(), &[damaged]);
        }
    }
}
