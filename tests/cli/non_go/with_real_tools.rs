//! The real plugins give what buf and protoc give.

use super::{add_field, committed};
use crate::support::{Project, protoc};

/// buf encodes the members of a oneof last, and protoc by their numbers.
const OPTIONS: &str = "import \"google/protobuf/descriptor.proto\";
message Route {
  oneof verb { string post = 1; }
  string body = 2;
}
extend google.protobuf.MessageOptions { Route route = 50001; }
message Routed { option (route) = { post: \"/carts\" body: \"*\" }; }
";

/// Runs the project's own generator before and after a new field, and then has `generate` follow it.
fn follows(project: &Project, own_generator: impl Fn()) {
    own_generator();
    project.commit();
    let checked = project.run("generate --check").exits(0);
    assert_eq!(checked.stdout, "", "{checked}");
    add_field(project);
    own_generator();
    let expected = project.files();
    project.git("checkout -- . :!shop").exits(0);
    project.run("generate --check").exits(1);
    project.run("generate").exits(0);
    assert!(project.files() == expected, "{}", project.git("diff"));
}

#[test]
#[ignore = "needs npm, protoc and buf"]
fn protobuf_es_is_installed_and_writes_what_it_writes_under_buf() {
    let template = "version: v2\nplugins:\n  - { local: protoc-gen-es, out: web, opt: target=ts }\n";
    let project = committed(&[("buf.gen.yaml", template)]).with_real_tools();
    project.write("shop/cart.proto", project.read("shop/cart.proto") + OPTIONS);
    let own = project.outside("own").display().to_string();
    let packages = "@bufbuild/protoc-gen-es@2.5.0 @bufbuild/protobuf@2.5.0";
    project
        .program("npm", &format!("install --ignore-scripts --no-audit --prefix {own} {packages}"))
        .exits(0);
    let path = format!("PATH='{own}/node_modules/.bin:{}'", std::env::var("PATH").unwrap());
    follows(&project, || drop(project.program("env", &format!("{path} buf generate")).exits(0)));
}

#[test]
#[ignore = "needs protoc"]
fn python_from_a_script_is_written_as_protoc_writes_it() {
    let project = committed(&[("py/__init__.py", "")]).with_real_tools();
    follows(&project, || {
        project.program(&protoc(), "--python_out=py --pyi_out=py shop/cart.proto").exits(0);
    });
}

#[test]
#[ignore = "needs python3 with pip, and protoc"]
fn python_of_another_release_comes_from_its_wheel() {
    let project = committed(&[("py/__init__.py", "")]).with_real_tools();
    let own = project.outside("own").display().to_string();
    project
        .program("python3", &format!("-m pip install --quiet --target {own} grpcio-tools==1.76.0"))
        .exits(0);
    follows(&project, || {
        let outputs = "--python_out=py --pyi_out=py --grpc_python_out=py";
        let command = format!("PYTHONPATH={own} python3 -m grpc_tools.protoc -I. {outputs} shop/cart.proto");
        project.program("env", &command).exits(0);
    });
}
