//! A cloud provider with one node group, whose machines exist only in memory.
//!
//! `cargo run -p autoscaler-protos --features k8s --example provider -- 127.0.0.1:8086`

use std::collections::BTreeSet;
use std::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};

use autoscaler_protos::externalgrpc::cloud_provider_server::{CloudProvider, CloudProviderServer};
use autoscaler_protos::externalgrpc::instance_status::InstanceState;
use autoscaler_protos::externalgrpc::*;
use autoscaler_protos::k8s_pb::api::core::v1::{Container, Node, NodeStatus};
use autoscaler_protos::k8s_pb::apimachinery::pkg::api::resource::Quantity;
use autoscaler_protos::k8s_pb::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use autoscaler_protos::prost_types::Timestamp;
use autoscaler_protos::tonic::transport::Server;
use autoscaler_protos::tonic::transport::server::TcpIncoming;
use autoscaler_protos::tonic::{Request, Response, Status, async_trait};

const GROUP: &str = "small";
const MAX_SIZE: i32 = 10;
const CORES_PER_NODE: f64 = 2.0;
const PRICE_PER_CORE_HOUR: f64 = 0.04;

type Answer<T> = Result<Response<T>, Status>;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:8086".to_owned());
    let incoming = TcpIncoming::bind(address.parse()?)?;
    println!("listening on {}", incoming.local_addr()?);
    let provider = CloudProviderServer::new(Provider::default());
    Ok(Server::builder().add_service(provider).serve_with_incoming(incoming).await?)
}

#[derive(Default)]
struct Provider {
    machines: Mutex<Machines>,
}

#[derive(Default)]
struct Machines {
    /// By provider id.
    running: BTreeSet<String>,
    ever_started: usize,
}

impl Machines {
    fn count(&self) -> i32 {
        self.running.len() as i32
    }
}

impl Provider {
    fn machines_of(&self, group: &str) -> Result<MutexGuard<'_, Machines>, Status> {
        require_known(group)?;
        Ok(self.machines.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[async_trait]
impl CloudProvider for Provider {
    async fn node_groups(&self, _: Request<NodeGroupsRequest>) -> Answer<NodeGroupsResponse> {
        Ok(NodeGroupsResponse { node_groups: vec![node_group()] }.into())
    }

    async fn node_group_for_node(
        &self,
        request: Request<NodeGroupForNodeRequest>,
    ) -> Answer<NodeGroupForNodeResponse> {
        let node = request.into_inner().node.unwrap_or_default();
        let is_ours = self.machines_of(GROUP)?.running.contains(&node.provider_id);
        // An empty id tells the autoscaler to leave the node alone.
        let group = if is_ours { node_group() } else { NodeGroup::default() };
        Ok(NodeGroupForNodeResponse { node_group: Some(group) }.into())
    }

    async fn node_group_target_size(
        &self,
        request: Request<NodeGroupTargetSizeRequest>,
    ) -> Answer<NodeGroupTargetSizeResponse> {
        Ok(NodeGroupTargetSizeResponse { target_size: self.machines_of(&request.get_ref().id)?.count() }
            .into())
    }

    async fn node_group_increase_size(
        &self,
        request: Request<NodeGroupIncreaseSizeRequest>,
    ) -> Answer<NodeGroupIncreaseSizeResponse> {
        let NodeGroupIncreaseSizeRequest { id, delta } = request.into_inner();
        let mut machines = self.machines_of(&id)?;
        let room = MAX_SIZE - machines.count();
        if !(1..=room).contains(&delta) {
            return Err(Status::out_of_range(format!("cannot add {delta} nodes: there is room for {room}")));
        }
        for _ in 0..delta {
            machines.ever_started += 1;
            let provider_id = format!("example://{GROUP}/{}", machines.ever_started);
            machines.running.insert(provider_id);
        }
        Ok(NodeGroupIncreaseSizeResponse {}.into())
    }

    async fn node_group_delete_nodes(
        &self,
        request: Request<NodeGroupDeleteNodesRequest>,
    ) -> Answer<NodeGroupDeleteNodesResponse> {
        let NodeGroupDeleteNodesRequest { id, nodes } = request.into_inner();
        let mut machines = self.machines_of(&id)?;
        if let Some(stranger) = nodes.iter().find(|node| !machines.running.contains(&node.provider_id)) {
            return Err(Status::not_found(format!("{} is not in the group {id}", stranger.provider_id)));
        }
        for node in &nodes {
            machines.running.remove(&node.provider_id);
        }
        Ok(NodeGroupDeleteNodesResponse {}.into())
    }

    async fn node_group_decrease_target_size(
        &self,
        _: Request<NodeGroupDecreaseTargetSizeRequest>,
    ) -> Answer<NodeGroupDecreaseTargetSizeResponse> {
        Err(Status::failed_precondition("machines start at once, so no request is left to withdraw"))
    }

    async fn node_group_nodes(
        &self,
        request: Request<NodeGroupNodesRequest>,
    ) -> Answer<NodeGroupNodesResponse> {
        let status =
            InstanceStatus { instance_state: InstanceState::InstanceRunning.into(), error_info: None };
        let instance = |id: &String| Instance { id: id.clone(), status: Some(status.clone()) };
        let instances = self.machines_of(&request.get_ref().id)?.running.iter().map(instance).collect();
        Ok(NodeGroupNodesResponse { instances }.into())
    }

    async fn node_group_template_node_info(
        &self,
        request: Request<NodeGroupTemplateNodeInfoRequest>,
    ) -> Answer<NodeGroupTemplateNodeInfoResponse> {
        require_known(&request.get_ref().id)?;
        Ok(NodeGroupTemplateNodeInfoResponse::from(&template_node()).into())
    }

    async fn pricing_node_price(
        &self,
        request: Request<PricingNodePriceRequest>,
    ) -> Answer<PricingNodePriceResponse> {
        let request = request.into_inner();
        let price = price(CORES_PER_NODE, request.start_timestamp, request.end_timestamp)?;
        Ok(PricingNodePriceResponse { price }.into())
    }

    async fn pricing_pod_price(
        &self,
        request: Request<PricingPodPriceRequest>,
    ) -> Answer<PricingPodPriceResponse> {
        let request = request.into_inner();
        let pod = request.pod().map_err(|error| Status::invalid_argument(error.to_string()))?;
        let spec = pod.and_then(|pod| pod.spec).ok_or_else(|| Status::invalid_argument("there is no pod"))?;
        let cores = spec.containers.iter().map(requested_cores).sum::<Result<f64, Status>>()?;
        let price = price(cores, request.start_timestamp, request.end_timestamp)?;
        Ok(PricingPodPriceResponse { price }.into())
    }

    async fn node_group_get_options(
        &self,
        request: Request<NodeGroupAutoscalingOptionsRequest>,
    ) -> Answer<NodeGroupAutoscalingOptionsResponse> {
        let defaults = request.into_inner().defaults;
        Ok(NodeGroupAutoscalingOptionsResponse { node_group_autoscaling_options: defaults }.into())
    }

    async fn gpu_label(&self, _: Request<GpuLabelRequest>) -> Answer<GpuLabelResponse> {
        Ok(GpuLabelResponse::default().into())
    }

    async fn get_available_gpu_types(
        &self,
        _: Request<GetAvailableGpuTypesRequest>,
    ) -> Answer<GetAvailableGpuTypesResponse> {
        Ok(GetAvailableGpuTypesResponse::default().into())
    }

    async fn refresh(&self, _: Request<RefreshRequest>) -> Answer<RefreshResponse> {
        Ok(RefreshResponse {}.into())
    }

    async fn cleanup(&self, _: Request<CleanupRequest>) -> Answer<CleanupResponse> {
        Ok(CleanupResponse {}.into())
    }
}

fn require_known(group: &str) -> Result<(), Status> {
    if group == GROUP { Ok(()) } else { Err(Status::not_found(format!("there is no node group {group}"))) }
}

fn node_group() -> NodeGroup {
    NodeGroup { id: GROUP.to_owned(), min_size: 0, max_size: MAX_SIZE, debug: String::new() }
}

fn template_node() -> Node {
    let amounts = [("cpu", CORES_PER_NODE.to_string()), ("memory", "8Gi".into()), ("pods", "110".into())];
    let resources = amounts.map(|(name, amount)| (name.to_owned(), Quantity { string: Some(amount) }));
    Node {
        metadata: Some(ObjectMeta { name: Some(format!("{GROUP}-template")), ..Default::default() }),
        status: Some(NodeStatus {
            capacity: resources.clone().into(),
            allocatable: resources.into(),
            ..Default::default()
        }),
        ..Default::default()
    }
}

/// Reads the two forms in which Kubernetes writes a usual amount of CPU: `2` and `250m`.
fn requested_cores(container: &Container) -> Result<f64, Status> {
    let Some(cpu) = container.resources.as_ref().and_then(|resources| resources.requests.get("cpu")) else {
        return Ok(0.0);
    };
    let cores = match cpu.string().strip_suffix('m') {
        Some(thousandths) => thousandths.parse().map(|thousandths: f64| thousandths / 1000.0),
        None => cpu.string().parse(),
    };
    cores.map_err(|_| Status::invalid_argument(format!("cannot read {} as an amount of CPU", cpu.string())))
}

fn price(cores: f64, start: Option<Timestamp>, end: Option<Timestamp>) -> Result<f64, Status> {
    let (start, end) =
        start.zip(end).ok_or_else(|| Status::invalid_argument("there is no period to price"))?;
    let hours = end.seconds.saturating_sub(start.seconds) as f64 / 3600.0;
    Ok(cores * hours * PRICE_PER_CORE_HOUR)
}
