//! The Rust code in `protos/rust`.

use autoscaler_protos::externalgrpc::NodeGroupAutoscalingOptions;
use prost::Message;

use crate::support::Project;

#[test]
fn the_committed_code_is_what_generate_writes_with_no_other_tool() {
    let committed =
        Project::new(&[("protowarden.toml", include_str!("../../protowarden.toml"))]).env("PATH", "");
    committed.copy_in("protos", "protos");
    let before = committed.files();
    std::fs::remove_dir_all(committed.root.join("protos/rust")).unwrap();
    committed.run("generate --offline").exits(0);
    assert!(committed.files() == before, "run `cargo run -- generate`");
}

#[test]
fn a_message_round_trips_with_the_numbers_of_the_contract() {
    let options = NodeGroupAutoscalingOptions {
        zero_or_max_node_scaling: true,
        max_node_provision_duration: Some(prost_types::Duration { seconds: 90, nanos: 0 }),
        ..Default::default()
    };
    let wire = options.encode_to_vec();
    assert_eq!(wire, [6 << 3, 1, 10 << 3 | 2, 2, 1 << 3, 90]);
    assert_eq!(NodeGroupAutoscalingOptions::decode(wire.as_slice()).unwrap(), options);
}
