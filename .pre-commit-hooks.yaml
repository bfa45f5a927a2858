- id: protowarden-lint
  name: protowarden lint
  description: Finds Kubernetes REST types and drift. Needs no Go.
  entry: protowarden lint --deny-k8s-rest-types
  language: rust
  files: '\.(proto|go)$|(^|/)(go\.mod|protowarden\.toml)$'
  pass_filenames: false

- id: protowarden-generate
  name: protowarden generate
  description: Regenerates stale code, for you to add to the commit.
  entry: protowarden generate
  language: rust
  files: '\.(proto|pb\.go)$|(^|/)(go\.mod|protowarden\.toml)$'
  pass_filenames: false
