#!/bin/sh
# repeats.sh PGASIM COUNT: that many runs on the threads engine give one trace, byte for byte.
# Twice as many run at once as there are cores, so each is the others' load.
set -eu
scenario=$(dirname "$0")/stormy.scn
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck disable=SC2016
seq "$2" | xargs -P $((2 * $(nproc))) -n 1 sh -c '
    "$0" run "$1" --engine threads -o "$2/$3.db" >/dev/null 2>&1 && sha256sum <"$2/$3.db"
    rm -f "$2/$3.db"' "$1" "$scenario" "$work" >"$work/sums"

runs=$(wc -l <"$work/sums")
traces=$(sort -u "$work/sums" | wc -l)
echo "runs that passed: $runs of $2; different traces: $traces"
[ "$runs" -eq "$2" ] && [ "$traces" -eq 1 ]
