name: protowarden
description: Checks generated code, Kubernetes REST types, drift and wire compatibility, and annotates the pull request
branding:
  icon: shield
  color: blue

inputs:
  against:
    description: The commit or ref on origin to look for breaking changes since. Empty skips that step.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: More arguments for `protowarden check`, split at blanks
    default: ""
  working-directory:
    description: A folder of the checkout
    default: .

runs:
  using: composite
  steps:
    - name: Install the release that this action belongs to
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
      run: |
        version=$(awk -F'"' '/^version = / { print $2; exit }' <"$GITHUB_ACTION_PATH/Cargo.toml")
        "$GITHUB_ACTION_PATH/hack/install" "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version" "$RUNNER_TEMP/protowarden-bin"
        echo "$RUNNER_TEMP/protowarden-bin" >>"$GITHUB_PATH"

    - name: Keep the built plugins and protoc
      uses: actions/cache@v4
      with:
        # Not the records of past runs: CI proves the generated code afresh.
        path: |
          ${{ runner.temp }}/protowarden-cache/plugins
          ${{ runner.temp }}/protowarden-cache/compilers
        key: protowarden-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('**/go.mod', '**/buf.gen.yaml', '**/protowarden.toml') }}
        restore-keys: protowarden-${{ runner.os }}-${{ runner.arch }}-

    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AGAINST: ${{ inputs.against }}
        ARGS: ${{ inputs.args }}
        PROTOWARDEN_CACHE: ${{ runner.temp }}/protowarden-cache
      run: |
        read -r -a words <<<"$ARGS"
        if [[ -n $AGAINST ]]; then
          if ! git rev-parse --verify --quiet --end-of-options "$AGAINST^{commit}" >/dev/null; then
            # In a full clone, a depth would cut off the history that later steps rely on.
            options=(--no-tags)
            [[ $(git rev-parse --is-shallow-repository) == false ]] || options+=(--depth=1)
            git fetch "${options[@]}" --end-of-options origin "$AGAINST"
            AGAINST=FETCH_HEAD
          fi
          words+=("--against=$AGAINST")
        fi
        protowarden check --format github "${words[@]}"
