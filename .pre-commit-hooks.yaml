# hack/pre-commit installs the release archive of this revision, or builds a revision that has none.
- id: protowarden-lint
  name: protowarden lint
  description: Finds Kubernetes REST types and drift. Needs no Go.
  entry: hack/pre-commit lint --deny-k8s-rest-types
  language: script
  files: '\.(proto|go)$|(^|/)(go\.mod|protowarden\.toml|buf\.yaml)$'
  pass_filenames: false

- id: protowarden-generate
  name: protowarden generate
  description: Regenerates stale code, for you to add to the commit.
  entry: hack/pre-commit generate
  language: script
  files: '\.(proto|pb\.go)$|(^|/)(go\.mod|protowarden\.toml|buf(\.gen)?\.yaml)$'
  pass_filenames: false

- id: protowarden-format
  name: protowarden format
  description: Lays out .proto files, for you to add to the commit.
  entry: hack/pre-commit format
  language: script
  files: '\.proto$'
  pass_filenames: false

- id: protowarden-lint-system
  name: protowarden lint
  description: Finds Kubernetes REST types and drift. Needs no Go. Uses the protowarden on the PATH.
  entry: protowarden lint --deny-k8s-rest-types
  language: system
  files: '\.(proto|go)$|(^|/)(go\.mod|protowarden\.toml|buf\.yaml)$'
  pass_filenames: false

- id: protowarden-generate-system
  name: protowarden generate
  description: Regenerates stale code, for you to add to the commit. Uses the protowarden on the PATH.
  entry: protowarden generate
  language: system
  files: '\.(proto|pb\.go)$|(^|/)(go\.mod|protowarden\.toml|buf(\.gen)?\.yaml)$'
  pass_filenames: false

- id: protowarden-format-system
  name: protowarden format
  description: Lays out .proto files, for you to add to the commit. Uses the protowarden on the PATH.
  entry: protowarden format
  language: system
  files: '\.proto$'
  pass_filenames: false
