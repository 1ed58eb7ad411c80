#!/bin/bash
# Runs one libFuzzer target: run.sh PROGRAM [OPTION...]
# Its corpus, its log and any input that broke it are kept in PROGRAM.work/.
set -euo pipefail
program=$1
shift
target=${program##*_}
work=$program.work
mkdir -p "$work/corpus" "$work/seeds"

seed_scenario() {
    local file
    while read -r file; do
        sed -E '/^[^"]*#/s/ *#.*//; /^(title.*)?$/d; s/program/code/g' "$file" \
            >"$work/seeds/${file//\//-}"
    done < <(find scenarios -name '*.scn')
    # The dictionary: every word that the manual or a scenario's code uses.
    # shellcheck disable=SC2016
    { grep -o '`[^`]*`' docs/language.md && sed 's/".*"//' "$work"/seeds/*; } |
        grep -oE '[A-Za-z_][A-Za-z0-9_/-]{1,30}' | sort -u | sed 's/.*/"&"/'
    printf '"%s"\n' .. '@(' '<<' '>>' '==' '&&' ' { ' ' }' '\x0a' 0x -1 65536 4294967296 \
        9223372036854775807 -9223372036854775808
}

seed_wire() {
    local one='\0\0\0\01' number='\0\0\0\01\0\0\0'
    local key="$number\01$number\0$one\0\0\02\0\0\0\0\0$one\0\02\0\0\0\02ab"
    printf %b "\0\0\0\015$one\0241$number\0" >"$work/seeds/classic-request"
    printf %b "\0\0\0\055$one\0242$key" >"$work/seeds/classic-reply"
    printf %b "\01\0\01\025$one\0241$number\0$number\01" >"$work/seeds/hardened-request"
    printf %b "\01\0\01\0115$one\0242$number\0$number\01$number\050$number\0$key" \
        >"$work/seeds/hardened-reply"
    printf '"\\x00\\x00\\x00\\x01%s"\n' '' '\xa1' '\xa2' '\xa3' '\x00\x00\x00\x01'
}

seed_replay() {
    printf '0s1-3t0k9z' >"$work/seeds/token"
    printf '"%s"\n' s1 -0t -1d -2u -3r
}

seed_trace() {
    local sample reader
    for sample in 0 1 2 3 4 5; do
        for reader in 0 1 5 7 12 14 334 353 372; do
            printf %b "\0$sample\0$reader\0\0" >"$work/seeds/$sample-$reader"
        done
    done
    printf %b '\0\0377\0\0' >"$work/seeds/player"
    printf '"%s"\n' '\xf0'
}

"seed_$target" >"$work/dictionary"
export UBSAN_OPTIONS=print_stacktrace=1
export ASAN_OPTIONS=allocator_may_return_null=1:quarantine_size_mb=32:malloc_context_size=4
TIMEFORMAT='%0U s user, %0S s system'
if took=$({ time "$program" -dict="$work/dictionary" -artifact_prefix="$work/" -max_len=2048 \
    -timeout=30 -len_control=0 -print_final_stats=1 "$@" \
    "$work/corpus" "$work/seeds" >"$work/log" 2>&1; } 2>&1); then
    echo "$target: $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") inputs, $took"
else
    grep -vE '^(#[0-9]+\s|INFO|stat::)' "$work/log" | head -60
    echo "$target: failed after $took; the log and the input are in $work"
    exit 1
fi
