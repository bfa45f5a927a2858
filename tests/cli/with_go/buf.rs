//! Templates, with buf's own run of a local plugin as the oracle.

use super::{BESIDE, generated_by_protoc, outputs};

const TEMPLATES: [&str; 5] = [
    "version: v1
managed:
  enabled: true
  optimize_for: CODE_SIZE
  java_package_prefix: org
  go_package_prefix: { default: example.com/app/gen }
  override: { RUBY_PACKAGE: { shop/shop.proto: Store } }
plugins:
  - { name: go, path: PLUGIN, out: gen, opt: paths=source_relative }
",
    "version: v2
managed:
  enabled: true
  disable: [{ file_option: csharp_namespace, path: shop }]
  override:
    - { file_option: go_package_prefix, value: example.com/app/gen }
    - { file_option: java_package_suffix, value: api }
    - { file_option: cc_enable_arenas, value: false }
    - { field_option: jstype, value: JS_STRING }
plugins:
  - { local: PLUGIN, out: ., opt: module=example.com/app }
",
    "version: v1beta1
managed: true
options: { optimize_for: LITE_RUNTIME }
plugins:
  - { name: go, path: PLUGIN, out: gen, opt: 'paths=source_relative,Mlist/my_2nd_listID.proto=example.com/list' }
",
    "version: v2
managed: { enabled: true, disable: [{ field: shop.Item.at }] }
plugins:
  - { local: PLUGIN, out: gen, opt: paths=source_relative, include_imports: true }
  - { local: PLUGIN, out: sdk, opt: paths=source_relative }
inputs: [{ proto_file: proto/shop/cart.proto }]
",
    "version: v2
plugins: [{ local: PLUGIN, out: gen, opt: paths=source_relative }]
inputs: [{ proto_file: proto/shop/shop.proto, include_package_files: true }]
",
];

#[test]
#[ignore = "needs Go, protoc and buf"]
fn a_template_gives_the_bytes_that_buf_does() {
    let plugin = format!("{}/go-plugins/protoc-gen-go", env!("CARGO_TARGET_TMPDIR"));
    for template in TEMPLATES {
        let project = generated_by_protoc(BESIDE);
        outputs(&project).iter().for_each(|path| project.remove(path));
        project.write("buf.work.yaml", "version: v1\ndirectories: [proto]\n");
        project.write(
            "proto/list/my_2nd_listID.proto",
            "syntax = \"proto3\"; package acme.list.my_API.v1beta1; message M { int64 n = 1; map<int64, uint64> m = 2; }",
        );
        project.write(
            "proto/shop/cart.proto",
            "syntax = \"proto3\"; package shop; import \"shop/shop.proto\"; \
             option go_package = \"example.com/app/gen/shoppb\"; message Cart { Item item = 1; }",
        );
        project.write("buf.gen.yaml", template.replace("PLUGIN", &plugin));
        project.commit();
        project.program("buf", "generate").exits(0);
        let from_buf = project.files();
        outputs(&project).iter().for_each(|path| project.remove(path));
        project.run("generate").exits(0);
        assert!(project.files() == from_buf, "{template}");
    }
}
