#!/bin/bash
# The `programs` group of bench.sh, which includes this file: C programs at real sizes.
# shellcheck disable=SC2154 # the variables are bench.sh's

group_programs() {
    local base
    "$pgasim" cc --optimize "$bench/heat.c" -o heat
    cc -O2 -DNATIVE -fsanitize=thread "$bench/heat.c" -o heat_tsan
    measure ./heat_tsan 1024 50
    base=$seconds
    measure "$pgasim" run heat -- 1024 50
    row "heat, \`--optimize\`" "$(figure %.1f "$seconds / $base") times ThreadSanitizer"
    cc -O2 -DNATIVE "$bench/heat.c" -o heat_native
    measure ./heat_native 1024 50
    base=$seconds
    measure "$pgasim" run heat --set races=off --no-trace -- 1024 50
    row "the same, no race check, no trace" "$(figure %.1f "$seconds / $base") times native"
    measure "$pgasim" run "$bench/particles.c" --pes 1 -- 1000000
    row "an array of a million structs (24 MB)" ""
    "$pgasim" cc "$bench/updates.c" -o updates
    measure "$pgasim" run updates --pes 4 --no-trace --engine fibers
    base=$seconds
    measure "$pgasim" run updates --pes 4 --no-trace
    row "a million random atomics, threads" "$(figure %.1f "$seconds / $base") times fibers"
    "$pgasim" cc "$bench/hello.c" -o hello
    measure "$pgasim" run hello --pes 1024 --no-trace
    base=$seconds
    measure "$pgasim" run hello --pes 1024
    row "hello on 1,024 PEs, traced" "$(figure %.1f "$seconds / $base") times untraced"
}
