name: protowarden
description: Checks generated code, Kubernetes REST types, drift and wire compatibility, annotates the pull request, and sums up what it does to the contract
branding:
  icon: shield
  color: blue

inputs:
  against:
    description: The commit or ref on origin to look for breaking changes since. Empty skips that step.
    default: ${{ github.event.pull_request.base.sha }}
  only-new:
    description: With `against`, leave out the findings that it has too
    default: "true"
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
        ONLY_NEW: ${{ inputs.only-new }}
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
          level=()
          [[ $ARGS =~ --level[=\ ]+([a-z-]+) ]] && level=("--level=${BASH_REMATCH[1]}")
          # GitHub drops a summary of over 1 MiB. `check` reports whatever keeps `diff` from running.
          protowarden diff "--against=$AGAINST" --format markdown "${level[@]}" 2>/dev/null |
            head -c 1000000 >>"${GITHUB_STEP_SUMMARY:-/dev/null}" || true
          words+=("--against=$AGAINST")
          [[ $ONLY_NEW != true || $ARGS == *--only-new* ]] || words+=(--only-new)
        fi
        protowarden check --format github "${words[@]}"
