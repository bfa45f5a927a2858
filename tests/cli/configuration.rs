use insta::assert_snapshot;

use crate::support::Project;

#[test]
fn mistakes_name_their_place_and_the_cure() {
    let target = "[[generate]]\nfiles = [\"a.proto\"]\n";
    let mistakes = [
        "exclud = []".to_owned(),
        "version = 2\nlater = true".to_owned(),
        "[lint]\ndeny = [\"drift-crosed\"]".to_owned(),
        "[protoc]\nsha256.linux-x86_64 = \"abc\"".to_owned(),
        "[[drift]]\nstruct = \"a.B\"\nmessage = \"B\"\nignore = { C = \"\" }".to_owned(),
        format!("{target}plugins = [{{ name = \"go\", option = [] }}]"),
        format!("{target}plugins = [\"go-grcp\"]"),
        format!("{target}plugins = [\"go\"]"),
        format!("{target}plugins = [{{ name = \"go\", version = \"latest\" }}]"),
        "[[generate]]\nfiles = [\"../a.proto\"]\nplugins = [\"prost\"]".to_owned(),
    ];
    let message = |text: &String| {
        Project::new(&[("a.proto", ""), ("protowarden.toml", text)]).run("generate").exits(2).stderr
    };
    assert_snapshot!(mistakes.iter().map(message).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_file_saved_on_windows_is_read_from_a_folder_below_it_or_by_flag() {
    let config =
        "\u{feff}version = 1\r\n[[generate]]\r\nfiles = [\"api/*.proto\"]\r\nplugins = [\"prost\"]\r\n";
    let project = Project::new(&[("api/a.proto", "package a; message A {}"), ("protowarden.toml", config)]);
    project.run("-C api generate").exits(0).says("wrote ../a.rs");
    project.remove("protowarden.toml");
    project.write("other.toml", config);
    project.run("generate --check --config other.toml").exits(0);
}

/// Every key of format version 1. This text must open in every later release.
#[test]
fn format_version_1_opens_whole() {
    let project = Project::copy_of("examples/scaler");
    project.write("protowarden.toml", include_str!("../fixtures/version-1.toml"));
    project.run("protoc url --uname 'Linux x86_64'").says("/v33.0/");
    let expected = ["drift-type-mismatch Options.MaxMemory", "drift-unassigned Options.DryRun"];
    assert_eq!(project.findings("drift"), expected);
    project.refuses("generate missing", "the targets are: `everything`");
}

#[test]
fn the_preset_serves_both_layouts_from_any_folder() {
    for (root, schema) in [
        ("cluster-autoscaler", "cloudprovider/externalgrpc/protos/externalgrpc.proto"),
        ("pkg", "expander/grpcplugin/protos/expander.proto"),
    ] {
        let go_mod = "module gen\nrequire google.golang.org/protobuf v1.36.6\nrequire google.golang.org/grpc/cmd/protoc-gen-go-grpc v1.5.1\n";
        let project = Project::new(&[
            (&format!("{root}/{schema}"), "message M {}"),
            (&format!("{root}/hack/genproto/go.mod"), go_mod),
        ])
        .env("PATH", "");
        project.refuses(&format!("-C {root}/hack generate"), "cannot build protoc-gen-go v1.36.6");
        // Without the message, the preset's pair does not apply.
        project.run("lint").exits(0);
        project.refuses("drift", "there is no struct and message to compare");
    }
}

#[test]
fn the_preset_finds_the_struct_in_either_module() {
    let proto = "syntax = \"proto3\"; package clusterautoscaler.cloudprovider.v1.externalgrpc; message NodeGroupAutoscalingOptions {}";
    let options =
        |field: &str| format!("package config\ntype NodeGroupAutoscalingOptions struct{{ {field} bool }}\n");
    let project = Project::new(&[
        ("cluster-autoscaler/cloudprovider/externalgrpc/protos/externalgrpc.proto", proto),
        (
            "cluster-autoscaler/go.mod",
            "module k8s.io/autoscaler/cluster-autoscaler\nrequire sigs.k8s.io/cluster-autoscaler v0.1.0\n",
        ),
        ("cluster-autoscaler/config/options.go", &options("Old")),
    ]);
    assert_eq!(
        project.findings("drift --offline").last().unwrap(),
        "drift-missing-field NodeGroupAutoscalingOptions.Old"
    );
    project.remove("cluster-autoscaler/config/options.go");
    project.refuses("drift --offline", "go mod download sigs.k8s.io/cluster-autoscaler@v0.1.0");
    project.write(
        "cluster-autoscaler/vendor/sigs.k8s.io/cluster-autoscaler/pkg/config/options.go",
        options("New"),
    );
    assert_eq!(
        project.findings("drift --offline").last().unwrap(),
        "drift-missing-field NodeGroupAutoscalingOptions.New"
    );
}
