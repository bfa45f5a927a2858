//! cluster-autoscaler's two gRPC contracts, as `prost` messages and `tonic` clients and servers.
//!
//! The feature `k8s` adds methods that decode and encode the Pods and Nodes that they carry as bytes.

#[cfg(feature = "k8s")]
mod k8s;

#[cfg(feature = "k8s")]
pub use k8s_pb;
pub use {prost, prost_types, tonic};

/// A cloud provider that runs as a gRPC server.
#[allow(clippy::all, reason = "generated")]
pub mod externalgrpc {
    include!("../rust/clusterautoscaler.cloudprovider.v1.externalgrpc.rs");
}

/// An expander: a gRPC server that chooses where to scale up.
#[allow(clippy::all, reason = "generated")]
pub mod grpcplugin {
    include!("../rust/grpcplugin.rs");
}

/// Runs the README's code as a test.
#[cfg(all(doctest, feature = "k8s"))]
#[doc = include_str!("../README.md")]
struct Readme;
