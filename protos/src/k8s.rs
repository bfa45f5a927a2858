//! Typed access to the fields that hold a Pod or a Node in Kubernetes' protobuf encoding.

use std::collections::HashMap;

use k8s_pb::api::core::v1::{Node, Pod};
use prost::{DecodeError, Message};

use crate::externalgrpc::{NodeGroupTemplateNodeInfoResponse, PricingPodPriceRequest};
use crate::grpcplugin::{self, BestOptionsRequest};

impl PricingPodPriceRequest {
    /// The Pod to price, or `None` if the client sent none.
    pub fn pod(&self) -> Result<Option<Pod>, DecodeError> {
        decode_if_set(&self.pod_bytes)
    }
}

impl NodeGroupTemplateNodeInfoResponse {
    /// What a new node would look like, or `None` if the server sent nothing.
    pub fn node(&self) -> Result<Option<Node>, DecodeError> {
        decode_if_set(&self.node_bytes)
    }
}

impl From<&Node> for NodeGroupTemplateNodeInfoResponse {
    fn from(node: &Node) -> Self {
        Self { node_bytes: node.encode_to_vec() }
    }
}

impl grpcplugin::Option {
    /// The Pods that would fit after this scale-up.
    pub fn pods(&self) -> Result<Vec<Pod>, DecodeError> {
        self.pod_bytes.iter().map(|bytes| Pod::decode(bytes.as_slice())).collect()
    }
}

impl BestOptionsRequest {
    /// A Node for each node group's id.
    pub fn nodes(&self) -> Result<HashMap<&str, Node>, DecodeError> {
        let groups = self.node_bytes_map.iter();
        groups.map(|(group, bytes)| Ok((group.as_str(), Node::decode(bytes.as_slice())?))).collect()
    }
}

/// Go always writes an object's metadata, so no bytes means no object, and not an empty one.
fn decode_if_set<Object: Message + Default>(bytes: &[u8]) -> Result<Option<Object>, DecodeError> {
    if bytes.is_empty() { Ok(None) } else { Object::decode(bytes).map(Some) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Field 1, the metadata, whose field 1 is the name.
    const NAMED_WEB: &[u8] = b"\x0a\x05\x0a\x03web";
    const CUT_SHORT: &[u8] = b"\x0a\x05\x0a";

    fn pod_in(bytes: &[u8]) -> Result<Option<Pod>, DecodeError> {
        PricingPodPriceRequest { pod_bytes: bytes.to_vec(), ..Default::default() }.pod()
    }

    #[test]
    fn a_pod_is_there_or_absent_or_broken() {
        assert_eq!(pod_in(NAMED_WEB).unwrap().unwrap().metadata.unwrap().name(), "web");
        assert_eq!(pod_in(b""), Ok(None));
        assert!(pod_in(CUT_SHORT).is_err());
    }

    #[test]
    fn a_template_node_is_written_as_it_is_read() {
        let response = NodeGroupTemplateNodeInfoResponse { node_bytes: NAMED_WEB.to_vec() };
        assert_eq!(NodeGroupTemplateNodeInfoResponse::from(&response.node().unwrap().unwrap()), response);
    }

    #[test]
    fn an_expander_reads_every_pod_and_node_or_fails() {
        let mut option = grpcplugin::Option { pod_bytes: vec![NAMED_WEB.to_vec(); 2], ..Default::default() };
        assert_eq!(option.pods().unwrap().len(), 2);
        option.pod_bytes.push(CUT_SHORT.to_vec());
        assert!(option.pods().is_err());

        let node_bytes_map = [("small".to_owned(), NAMED_WEB.to_vec())].into();
        let request = BestOptionsRequest { node_bytes_map, ..Default::default() };
        assert_eq!(request.nodes().unwrap()["small"].metadata.as_ref().unwrap().name(), "web");
    }
}
