# shellcheck shell=bash
# Timing, memory and tables. WORK names a scratch folder.

# median RUNS PREPARE COMMAND [EXIT]: milliseconds. The command may exit with 0 or with EXIT.
# With BASELINE, that binary runs each command of protowarden too, and the two times get a row under INPUT.
median() {
  local old="" new
  [[ -z ${BASELINE:-} || $3 != protowarden* ]] || old=$(time_runs "$1" "$2" "'$BASELINE'${3#protowarden}" "${4:-0}") || true
  new=$(time_runs "$@") || exit
  [[ -z $old ]] || row baseline "\`$(sed -E "s/^protowarden (-C '.*' )?//" <<<"$3")\`, ${INPUT:-}$([[ $2 == true ]] || echo ', after a change')" "$new" "$old" "$new / $old"
  echo "$new"
}

time_runs() {
  local runs=$1 prepare=$2 command=$3
  hyperfine --shell=none --style=none --runs "$runs" --warmup $((runs > 3)) --prepare "$prepare" \
    --ignore-failure --export-json "$WORK/times" "$command" 2>/dev/null
  jq -e '.results[0] | select(.exit_codes - [0, $ARGS.positional[0]] == []) | .median * 1000' "$WORK/times" --jsonargs "${4:-0}" ||
    { echo "failed: $command" >&2 && exit 2; }
}

# The peak of the largest process of a command, in MiB.
peak_memory() {
  command time -q -f %M -o "$WORK/memory" "$@" >/dev/null 2>&1 || [[ $? == 1 ]]
  echo $(($(<"$WORK/memory") / 1024))
}

# The processor time of the programs that a command starts, without its own, in milliseconds.
time_of_children() {
  python3 - "$@" <<'PYTHON'
import os, subprocess, sys
run = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)
user, system = open(f"/proc/{run.pid}/stat").read().rsplit(")", 1)[1].split()[13:15]
print((int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK"))
sys.exit(run.wait())
PYTHON
}

# row TABLE NAME CELL...: each cell is an expression, such as `120 / 7`.
row() {
  local table=$1 line="| $2 |" cell
  for cell in "${@:3}"; do
    line+=$(awk "BEGIN { value = $cell; printf(value < 10 ? \" %.2f |\" : value < 100 ? \" %.1f |\" : \" %.0f |\", value) }")
  done
  echo "$line" >>"$WORK/table-$table"
}

# table TABLE TITLE...: prints it, if it has a row.
table() {
  [[ -f $WORK/table-$1 ]] || return 0
  printf '| %s ' "${@:2}"
  printf '|\n|---'
  printf '|--:%.0s' "${@:3}"
  printf '|\n%s\n\n' "$(<"$WORK/table-$1")"
}
