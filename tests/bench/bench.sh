#!/bin/bash
# The benchmarks of docs/performance.md, as a Markdown table.
#
#     bench.sh PGASIM [GROUP...]      groups: ring general lesson explore scale window programs growth site
#
# Each time is the best of REPEATS (3) whole commands, and memory is the peak resident size.
# Comparisons are made within this one run. The race check is on throughout.
set -euo pipefail
export LC_ALL=C

pgasim=$(realpath "$1")
shift
bench=$(realpath "$(dirname "$0")")
scenarios=$bench/../../scenarios
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Sets `seconds` and `mebibytes`, and leaves the command's output in `out`.
measure() {
    local start repeat
    seconds=1e9
    for ((repeat = 0; repeat < ${REPEATS:-3}; repeat++)); do
        start=$EPOCHREALTIME
        env time -f %M -o peak "$@" >out 2>err || { cat err >&2 && exit 1; }
        seconds=$(calculate "t = $EPOCHREALTIME - $start; print t < $seconds ? t : $seconds")
    done
    mebibytes=$(($(tail -n 1 peak) / 1024))
}

calculate() {
    awk "BEGIN { $1 }"
}

# figure FORMAT EXPRESSION
figure() {
    calculate "printf \"$1\", ($2)"
}

# row CASE RESULT
row() {
    echo "| $1 | $(figure %.3f "$seconds") s | $mebibytes MiB | $2 |"
}

json_number() {
    sed -E "s/.*\"$1\": ([0-9]+).*/\1/" out
}

rows_in() {
    "$pgasim" query "$1" --csv "SELECT (SELECT count(*) FROM ops) + (SELECT count(*) FROM messages)
        + (SELECT count(*) FROM waits) + (SELECT count(*) FROM stores)" | tail -n 1
}

ring_of_rounds() {
    sed "s/1000/$1/" "$bench/ring.scn" >"ring-$1.scn"
    echo "ring-$1.scn"
}

# against_smpi CASE RUN-OPTION...
against_smpi() {
    measure "$pgasim" run "$bench/ring.scn" "${@:2}"
    row "$1" "$(figure %.1f "$smpi / $seconds") times SMPI"
}

group_ring() {
    smpicc -O2 -o ring_mpi "$bench/ring_mpi.c"
    measure smpirun -np 64 -platform "$bench/platform.xml" --cfg=smpi/simulate-computation:no ./ring_mpi
    smpi=$seconds
    row "ring under SMPI, no trace" "128,000 remote operations"
    against_smpi "ring, fibers, no trace" --engine fibers --no-trace
    against_smpi "ring on \`infiniband\`, fibers, no trace" --engine fibers --no-trace --set machine=infiniband
    against_smpi "ring, threads, full trace" --engine threads -o ring.db
    against_smpi "ring, fibers, full trace" --engine fibers -o ring.db
    local traced=$seconds short=$mebibytes rows
    rows=$(rows_in ring.db)
    measure "$pgasim" run "$(ring_of_rounds 10000)" --engine fibers -o long.db
    row "the same, ten times as long" "$(figure %.2f "$mebibytes / $short") times the memory"
    cc -O2 -o inserts "$bench/inserts.c" -lsqlite3
    measure ./inserts bare.db "$rows"
    row "bare SQLite inserts of the ring's $rows rows" "the traced run takes $(figure %.2f "$traced / $seconds") times this"
}

# rate CASE RUN-OPTION...
rate() {
    measure "$pgasim" run --engine fibers --json "${@:2}"
    row "$1" "$(figure %.2f "$(json_number messages) / $seconds / 1e6") M messages/s"
}

# hello CASE RUN-OPTION...
hello() {
    measure "$pgasim" run "$bench/hello.c" --pes 1024 "${@:2}"
    row "hello in C, compiled and run on 1,024 PEs, $1" ""
}

group_general() {
    "$pgasim" cc -O2 -o ring_c "$bench/ring.c"
    rate "all-to-all, fibers, no trace" "$bench/all-to-all.scn" --no-trace
    rate "all-to-all, fibers, full trace" "$bench/all-to-all.scn" -o all.db
    rate "ring in C, fibers, no trace" ring_c --pes 64 --no-trace
    rate "ring in C on \`infiniband\`, fibers, no trace" ring_c --pes 64 --no-trace --set machine=infiniband
    rate "ring in C, fibers, full trace" ring_c --pes 64 -o c.db
    hello "no trace" --no-trace
    hello "traced"
    hello "traced, keys on demand" --set exchange=on-demand
}

group_lesson() {
    oshcc -o hello "$bench/hello.c"
    measure oshrun --allow-run-as-root --oversubscribe --mca memory ^patcher --mca btl self,vader \
        -x UCX_TLS=self,sm -np 2 ./hello
    local real=$seconds
    row "hello under \`oshrun -np 2\`" ""
    measure "$pgasim" run "$scenarios/lessons/first-key.scn" --draw lesson.svg
    row "first lesson, run and drawn as SVG" "$(figure %.2f "$seconds / $real") of oshrun's time"
}

group_explore() {
    measure "$pgasim" explore "$bench/exchange.scn" --faults 2 --json
    local one=$seconds schedules slowest=0 litmus
    schedules=$(json_number schedules)
    row "explore, 3-PE key exchange, $schedules schedules" "$(figure %.0f "$schedules / $one") schedules/s"
    measure "$pgasim" explore "$bench/exchange.scn" --faults 2 --jobs 2
    row "the same on two cores" "$(figure %.2f "$one / $seconds") times one core"
    measure "$pgasim" explore "$bench/threads.scn" --faults 2 --json
    row "explore, \`hardened\`, two threads, 2 faults" "$(json_number schedules) schedules"
    measure "$pgasim" explore "$bench/neighbours.scn" --faults 3 --json
    row "explore, \`hardened\`, 4 PEs, 3 faults" "$(json_number schedules) schedules"
    spin -a "$bench/barrier.pml" >out && cc -O2 -DSAFETY -o pan pan.c
    measure ./pan
    one=$seconds
    row "SPIN, dissemination barrier on 4 PEs" "$(awk '/states, stored/ { print $1 }' out) states"
    "$pgasim" cc -o barrier "$bench/barrier.c"
    measure "$pgasim" explore barrier --pes 4
    row "explore, the same in C" "$(figure %.2f "$seconds / $one") of SPIN's time"
    for litmus in "$scenarios"/litmus/*.scn; do
        measure "$pgasim" test "$litmus"
        slowest=$(calculate "print ($seconds > $slowest) ? $seconds : $slowest")
    done
    seconds=$slowest
    row "the slowest litmus test" ""
}

group_scale() {
    measure "$pgasim" run "$(ring_of_rounds 10)" --pes 1024 --engine fibers --no-trace --json
    local small large
    small=$(calculate "print $seconds * 1e9 / $(json_number messages)")
    row "ring of 1,024 PEs, 10 rounds, no trace" "$(figure %.0f "$small") ns a message"
    measure "$pgasim" run ring-10.scn --pes 16384 --no-trace --json
    large=$(calculate "print $seconds * 1e9 / $(json_number messages)")
    row "ring of 16,384 PEs" "$(figure %.2f "$large / $small") times that"
    REPEATS=1 measure "$pgasim" run "$(ring_of_rounds 2)" --pes 262144 --no-trace
    row "ring of 262,144 PEs, 2 rounds" "$(figure %.1f "$mebibytes / 256") KiB a PE"
    "$pgasim" cc -O2 -o ring_c "$bench/ring.c"
    (
        ulimit -v 1048576
        measure "$pgasim" run "$bench/ring.scn" --engine fibers --no-trace
        row "ring of 64 PEs under \`ulimit -v\` of 1 GiB" "runs"
        measure "$pgasim" run ring_c --pes 64 --engine fibers --no-trace
        row "the same in C" "runs"
    )
    measure "$pgasim" run "$bench/token.scn" --no-trace
    row "a token passed through 16,384 PEs" ""
    measure "$pgasim" run "$(ring_of_rounds 1)" --pes 1024 --set exchange=allgather --no-trace
    row "allgather on 1,024 PEs, no trace" ""
}

group_window() {
    "$pgasim" run "$(ring_of_rounds 10000)" --engine fibers -o long.db 2>err
    local rows
    rows=$(figure %.1f "$(rows_in long.db) / 1e6")
    measure "$pgasim" viz long.db --from 20ms --to 20.004ms -o window.svg
    row "\`viz\` of a window on $rows M rows" ""
    measure "$pgasim" explain long.db --op 1000001
    row "\`explain --op\` on the same" ""
    "$pgasim" run "$(ring_of_rounds 500)" --pes 8 -o player.db 2>err
    measure "$pgasim" viz player.db -o player.html
    row "player of the ring on 8 PEs, 500 rounds" "$(figure %.1f "$(wc -c <player.html) / 1e6") MB"
}

# The site lies beside the program.
group_site() {
    PGASIM=$pgasim SITE=${pgasim%/*}/site node "$bench/site.mjs"
}

# shellcheck source=/dev/null
source "$bench/growth.sh"
# shellcheck source=/dev/null
source "$bench/programs.sh"

[ $# -gt 0 ] || set -- ring general lesson explore scale window programs growth site
echo "| case | time | memory | result |"
echo "|---|--:|--:|---|"
for group in "$@"; do
    "group_$group"
done
