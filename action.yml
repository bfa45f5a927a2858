name: protowarden
description: Fails a pull request that loses a value, breaks a client or leaves generated code stale, and sums up what it does to the contract
branding:
  icon: shield
  color: blue

inputs:
  against:
    description: The branch, tag or commit on origin to judge the change against. Empty skips that.
    default: ${{ github.base_ref || github.event.merge_group.base_sha }}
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
        [[ -n $AGAINST ]] || exec protowarden check --format github "${words[@]}"

        has() { git rev-parse --verify --quiet --end-of-options "$1^{commit}" >/dev/null; }
        # In a full clone, a depth would cut off the history that later steps rely on.
        shallow=$(git rev-parse --is-shallow-repository)
        fetch=(git fetch --no-tags --no-recurse-submodules)
        [[ $shallow == false ]] || fetch+=(--depth=100)
        branch=${AGAINST#origin/}
        if [[ $shallow == false ]] && has "refs/remotes/origin/$branch"; then
          AGAINST=origin/$branch
        elif git ls-remote --exit-code origin "refs/heads/$branch" >/dev/null; then
          "${fetch[@]}" origin "+refs/heads/$branch:refs/remotes/origin/$branch"
          AGAINST=origin/$branch
          # The commit at which HEAD left the branch shows only with HEAD's history too. `check` says if it does not.
          [[ $shallow == false ]] || "${fetch[@]}" origin "$(git rev-parse HEAD)" || true
        elif ! has "$AGAINST"; then
          "${fetch[@]}" --end-of-options origin "$AGAINST"
          AGAINST=FETCH_HEAD
        fi
        # Likewise for the old side of each submodule.
        base=$(git merge-base --end-of-options "$AGAINST" HEAD || git rev-parse --verify --end-of-options "$AGAINST")
        # shellcheck disable=SC2016
        BASE=$base git submodule --quiet foreach 'old=$(git -C "$toplevel" rev-parse --verify --quiet "$BASE:$sm_path") &&
          { git cat-file -e "$old" || git fetch --no-tags origin "$old"; } || true' || true

        words+=("--against=$AGAINST")
        [[ $ONLY_NEW != true || $ARGS == *--only-new* ]] || words+=(--only-new)
        status=0
        protowarden check --format github "${words[@]}" || status=$?

        level=()
        [[ $ARGS =~ --level[=\ ]+([a-z-]+) ]] && level=("--level=${BASH_REMATCH[1]}")
        # GitHub drops a summary of over 1 MiB. `check` has reported whatever keeps `diff` from running.
        protowarden diff "--against=$AGAINST" --format markdown "${level[@]}" 2>/dev/null |
          head -c 500000 >>"${GITHUB_STEP_SUMMARY:-/dev/null}" || true
        exit "$status"
