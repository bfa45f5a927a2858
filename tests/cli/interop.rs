//! Generated Go and generated Rust, compiled and run.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use autoscaler_protos::externalgrpc::cloud_provider_server::{CloudProvider, CloudProviderServer};
use autoscaler_protos::externalgrpc::*;
use autoscaler_protos::grpcplugin::expander_server::{Expander, ExpanderServer};
use autoscaler_protos::grpcplugin::{BestOptionsRequest, BestOptionsResponse};
use prost_types::{Any, Timestamp};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::support::{Project, REPOSITORY};

/// Answers with what it was sent.
#[derive(Default)]
struct Echo {
    start: Mutex<Timestamp>,
}

type Answer<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl Expander for Echo {
    async fn best_options(&self, request: Request<BestOptionsRequest>) -> Answer<BestOptionsResponse> {
        Ok(BestOptionsResponse { options: request.into_inner().options }.into())
    }
}

macro_rules! provider_without {
    ($($name:ident($request:ty) -> $response:ty;)*) => {
        #[tonic::async_trait]
        impl CloudProvider for Echo {
            async fn pricing_pod_price(&self, request: Request<PricingPodPriceRequest>) -> Answer<PricingPodPriceResponse> {
                *self.start.lock().unwrap() = request.into_inner().start_timestamp.unwrap();
                Ok(PricingPodPriceResponse::default().into())
            }

            async fn get_available_gpu_types(&self, _: Request<GetAvailableGpuTypesRequest>) -> Answer<GetAvailableGpuTypesResponse> {
                let start = Any::from_msg(&*self.start.lock().unwrap()).unwrap();
                Ok(GetAvailableGpuTypesResponse { gpu_types: [("start".to_owned(), start)].into() }.into())
            }

            async fn node_group_get_options(
                &self,
                request: Request<NodeGroupAutoscalingOptionsRequest>,
            ) -> Answer<NodeGroupAutoscalingOptionsResponse> {
                Ok(NodeGroupAutoscalingOptionsResponse { node_group_autoscaling_options: request.into_inner().defaults }.into())
            }

            $(async fn $name(&self, _: Request<$request>) -> Answer<$response> {
                Err(Status::unimplemented(stringify!($name)))
            })*
        }
    };
}

provider_without! {
    node_groups(NodeGroupsRequest) -> NodeGroupsResponse;
    node_group_for_node(NodeGroupForNodeRequest) -> NodeGroupForNodeResponse;
    pricing_node_price(PricingNodePriceRequest) -> PricingNodePriceResponse;
    gpu_label(GpuLabelRequest) -> GpuLabelResponse;
    cleanup(CleanupRequest) -> CleanupResponse;
    refresh(RefreshRequest) -> RefreshResponse;
    node_group_target_size(NodeGroupTargetSizeRequest) -> NodeGroupTargetSizeResponse;
    node_group_increase_size(NodeGroupIncreaseSizeRequest) -> NodeGroupIncreaseSizeResponse;
    node_group_delete_nodes(NodeGroupDeleteNodesRequest) -> NodeGroupDeleteNodesResponse;
    node_group_decrease_target_size(NodeGroupDecreaseTargetSizeRequest) -> NodeGroupDecreaseTargetSizeResponse;
    node_group_nodes(NodeGroupNodesRequest) -> NodeGroupNodesResponse;
    node_group_template_node_info(NodeGroupTemplateNodeInfoRequest) -> NodeGroupTemplateNodeInfoResponse;
}

fn go_clients() -> Project {
    let project = Project::copy_of("tests/fixtures/interop").with_real_tools();
    project.write("provider/externalgrpc.proto", include_str!("../../protos/externalgrpc.proto"));
    project.write("expander/grpcplugin.proto", include_str!("../../protos/grpcplugin.proto"));
    project.run("generate").exits(0);
    project
}

#[test]
#[ignore = "needs Go"]
fn a_rust_server_answers_a_go_client() {
    let project = go_clients();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let incoming = runtime.block_on(async { TcpIncoming::bind("127.0.0.1:0".parse().unwrap()) }).unwrap();
    let address = incoming.local_addr().unwrap();
    let server = Server::builder()
        .add_service(ExpanderServer::new(Echo::default()))
        .add_service(CloudProviderServer::new(Echo::default()));
    runtime.spawn(server.serve_with_incoming(incoming));

    let client = project.program("go", &format!("run -mod=mod . {address}")).exits(0);
    assert_eq!(
        client.stdout,
        "pod café true\ntimestamp 2026-02-03T04:05:06.000000789Z\nduration 1m30.000000005s\n"
    );
}

/// Ends with the test, even one that fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
#[ignore = "needs Go, and builds k8s-pb"]
fn the_example_provider_decodes_a_pod_from_go_and_sends_it_a_node() {
    let project = go_clients();
    // On Unix, `cargo run` becomes the program that it runs.
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args("run --quiet -p autoscaler-protos --features k8s --example provider -- 127.0.0.1:0".split(' '));
    let mut provider = Running(cargo.current_dir(REPOSITORY).stdout(Stdio::piped()).spawn().unwrap());
    let mut first_line = String::new();
    BufReader::new(provider.0.stdout.as_mut().unwrap()).read_line(&mut first_line).unwrap();
    let address = first_line.trim_end().strip_prefix("listening on ").expect("the example starts");

    // 2.25 cores for 100 hours.
    assert_eq!(
        project.program("go", &format!("run -mod=mod ./autoscaler {address}")).exits(0).stdout,
        "price 9.00\nhalf a pod InvalidArgument\nnode small-template 2 8Gi\nsize 2\n"
    );
}

/// `explain k8s-rest-type` tells what this shows.
#[test]
#[ignore = "needs Go"]
fn an_embedded_pod_panics_until_it_is_fixed_and_retired() {
    let project = Project::copy_of("tests/fixtures/embedded-pod").with_real_tools();
    let (plain, tagged) =
        ("run -mod=mod ./before", "run -mod=mod -tags kubernetes_protomessage_one_more_release ./before");
    let panic = "panic: message *v1.Pod is neither a v1 or v2 Message";
    project.run("generate").exits(0);
    project.program("go", plain).exits(1).says(panic);
    assert_eq!(project.program("go", tagged).exits(0).stdout, "<nil> <nil> web\n");
    project.program("go", "get k8s.io/api@v0.36.0").exits(0);
    project.program("go", tagged).exits(1).says(panic);

    for step in ["lint --fix", "retire", "generate"] {
        project.run(step).exits(0);
    }
    assert_eq!(project.program("go", "run -mod=mod ./after").exits(0).stdout, "<nil> <nil> <nil> web\n");
}
