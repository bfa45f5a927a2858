//! Recipes from `buf.gen.yaml`.

use insta::assert_snapshot;

use super::{discovered, project_of};

const SHOP: (&str, &str) =
    ("proto/shop/v1/shop.proto", "syntax = \"proto3\";\n\npackage shop.v1;\n\nservice Shop {}\n");

#[test]
fn a_v2_template_gives_plugins_inputs_and_managed_mode() {
    let template = "version: v2
managed:
  enabled: true
  override:
    - { file_option: go_package_prefix, value: example.com/app/gen }
plugins:
  - { remote: buf.build/protocolbuffers/go:v1.36.6, out: gen, opt: paths=source_relative }
  - local: [go, run, google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.5.1]
    out: .
    opt: [module=example.com/app, require_unimplemented_servers=false]
  - { remote: buf.build/bufbuild/es, out: web }
inputs:
  - { directory: proto, exclude_paths: [proto/drafts] }
";
    let project = project_of(&[("buf.gen.yaml", template), SHOP, ("proto/drafts/draft.proto", "")]);
    project.run("generate").says("skipped `buf.build/bufbuild/es`");
    assert_snapshot!(discovered(&project));
}

#[test]
fn a_v1_template_gives_local_plugins_and_a_workspace() {
    let project = project_of(&[
        ("go.mod", "module example.com/app\nrequire google.golang.org/protobuf v1.34.2\n"),
        (
            "buf.gen.yaml",
            "version: v1\nplugins:\n  - { name: go, out: gen }\n  - { plugin: java, out: java }\n",
        ),
        ("buf.work.yaml", "version: v1\ndirectories: [proto]\n"),
        SHOP,
    ]);
    project.run("generate").says("skipped `java`: it is not a Go plugin");
    assert_snapshot!(discovered(&project));
}

#[test]
fn a_broken_template_stops_generate_and_not_lint() {
    let project = project_of(&[("buf.gen.yaml", "version: v2\nplugins:\n  - local: protoc-gen-go\n"), SHOP]);
    assert_snapshot!(project.refuses("generate", "a plugin has no `out`"));
    project.run("lint").exits(0);
}
