mod crossing;
mod cures;
mod layout;
mod named;
mod peers;
mod plugins;
mod programs;
mod rewrites;
mod safety;
mod undoing;
mod verify;

use insta::assert_snapshot;

use crate::support::Project;

fn fixed(proto: &str) -> String {
    let proto =
        proto.replace("META", "k8s.io.apimachinery.pkg.apis.meta.v1").replace("CORE", "k8s.io.api.core.v1");
    let project = Project::new(&[("a.proto", &proto)]);
    // To stay short, the schemas leave out the imports of Kubernetes' types.
    project.run("lint --fix --allow invalid-schema").exits(0);
    let once = project.read("a.proto");
    project.run("lint --fix --allow invalid-schema").exits(0);
    assert_eq!(project.read("a.proto"), once, "a second run changed more");
    once
}

#[test]
fn peers_keep_shapes_follow_the_convention_and_never_fill_a_gap() {
    assert_snapshot!(fixed(
        "syntax = \"proto3\";

package p;

message M {
    reserved 20;
    reserved \"nodeBytes\";

    // When it starts.
    META.Time startTime = 1; // UTC
    optional META.Time start = 2 [json_name = \"s\"];
    repeated META.Duration retryWaits = 3 [deprecated = false];
    map<int32, CORE.Node> node = 5;
    oneof choice {
        CORE.Pod onePod = 6;
    }

}
"
    ));
}

#[test]
fn a_half_done_migration_is_finished() {
    assert_snapshot!(fixed(
        "syntax = \"proto2\";
import \"google/protobuf/timestamp.proto\";
message M {
\trequired CORE.Pod pod = 1;
\toptional bytes serialized_pod = 2;
\toptional META.Time start_time = 3 [deprecated = true];
\toptional google.protobuf.Timestamp start_timestamp = 4;
\toptional META.Time end_time = 5 [deprecated = true];
\textensions 6 to 9;
}
message Short { optional CORE.Pod pod = 18999; }
"
    ));
}

#[test]
fn a_bom_and_line_endings_stay() {
    let proto = "syntax = \"proto3\";\nmessage M {\n  META.Time at = 1;\n}";
    assert_eq!(
        fixed(&format!("\u{feff}{}", proto.replace('\n', "\r\n"))),
        format!("\u{feff}{}", fixed(proto).replace('\n', "\r\n"))
    );
}

#[test]
fn a_package_that_hides_google_gets_a_leading_dot() {
    assert!(
        fixed("package com.google; message M { optional META.Time at = 1; }")
            .contains("optional .google.protobuf.Timestamp at_timestamp = 2;")
    );
}

#[test]
fn what_adding_cannot_fix_is_left_and_explained() {
    let proto = "service S { rpc Get(k8s.io.api.core.v1.Pod) returns (M); }\nmessage M { reserved 9 to max; optional k8s.io.api.core.v1.Pod pod = 1; }";
    let project = Project::new(&[("a.proto", proto)]);
    project
        .run("lint --fix --deny-k8s-rest-types")
        .exits(1)
        .says("an RPC cannot be fixed by adding")
        .says("no number is free");
    assert_eq!(project.read("a.proto"), proto);
}

#[test]
fn diff_prints_a_patch_that_does_what_fix_does() {
    let (patched, fixed) = (Project::copy_of("examples/scaler"), Project::copy_of("examples/scaler"));
    let before = patched.files();
    let patch = patched.run("lint --diff").exits(1).stdout;
    assert_eq!(patched.files(), before);
    assert_snapshot!(patch);
    patched.write("../fix.patch", patch);
    patched.git("apply ../fix.patch").exits(0);
    fixed.run("lint --fix").exits(1);
    assert_eq!(patched.files(), fixed.files());
}

#[test]
fn drift_fix_says_which_conversions_still_need_a_line() {
    let project = Project::copy_of("examples/scaler");
    let run = project.run("drift --fix").exits(1).says("run `protowarden fix`");
    run.says("add `StartupDuration: durationpb.New(options.StartupTime),`")
        .says("add `StartupTime: message.GetStartupDuration().AsDuration(),`");
    assert!(!project.read("api/scaler.proto").contains("pod_bytes"));
}

#[test]
fn nothing_is_fixed_while_a_file_does_not_parse() {
    let project = Project::copy_of("examples/scaler");
    project.write("broken.proto", "message {");
    project.refuses("lint --fix", "broken.proto");
}

#[test]
fn only_evidence_makes_a_peer() {
    let peer_of_old = |old: &str, other: &str| {
        let proto = format!("syntax = \"proto3\";\nmessage M {{\n{old} = 1;\n{other} = 2;\n}}\n");
        !fixed(&proto).contains("= 3;")
    };
    let quantities =
        "// Deprecated: send payload.\nmap<string, k8s.io.apimachinery.pkg.api.resource.Quantity> limits";
    assert!(peer_of_old(quantities, "map<string, int64> payload"));
    assert!(peer_of_old("CORE.Node nodeInfo", "bytes nodeBytes"));
    assert!(peer_of_old("map<string, CORE.Node> nodeMap", "map<string, bytes> nodeBytesMap"));
    assert!(!peer_of_old("CORE.Pod object", "bytes data"));
    assert!(!peer_of_old("CORE.Node node", "bytes new_node"));
    assert!(!peer_of_old("CORE.Pod pod", "repeated bytes pod_bytes"));
    assert!(!peer_of_old("// Deprecated: the data is stale; do not use data.\nCORE.Pod pod", "bytes data"));
}

#[test]
fn a_new_name_clashes_with_nothing_in_its_scope() {
    for (members, name) in [
        ("optional CORE.Pod pod = 1; optional string raw = 2 [json_name = \"podBytes\"];", "pod_bytes_v2"),
        ("map<string, CORE.Pod> pods = 1; message PodsBytesEntry {}", "pods_bytes_v2"),
        ("optional CORE.Pod pod = 1; enum E { pod_bytes = 0; }", "pod_bytes_v2"),
        (
            "optional CORE.Pod pod = 1; extensions 9; extend M { optional bytes pod_bytes = 9; }",
            "pod_bytes_v2",
        ),
    ] {
        let after = fixed(&format!("message M {{ {members} }}"));
        assert!(after.contains(&format!(" {name} = ")), "{after}");
    }
    assert!(fixed("edition = \"2024\"; message M { CORE.Pod pod2 = 1; }").contains("bytes pod2_bytes = 2;"));
}
