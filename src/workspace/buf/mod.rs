//! buf's configuration: `buf.yaml` and `buf.work.yaml`.
