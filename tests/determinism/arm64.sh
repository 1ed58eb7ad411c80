#!/bin/sh
# arm64.sh PGASIM ARM64-PGASIM [short]: under qemu-user, the build for arm64 passes the scenarios
# and does what this machine's build does. A scenario's trace is the same byte for byte. Where a C
# program's static variables lie is the linker's choice, so its traces are compared without addresses.
set -eu
native=$(realpath "$1")
short=${3-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# qemu spends time on each page that is merely reserved, so a limit keeps the reserves small.
emulated=$work/pgasim
cat >"$emulated" <<WRAPPER
#!/bin/sh
ulimit -v 20000000
PGASIM_CC=aarch64-linux-gnu-gcc exec qemu-aarch64 '$(realpath "$2")' "\$@"
WRAPPER
chmod +x "$emulated"

compared=0 failed=0

# record PGASIM INPUT ARGUMENT...
record() {
    pgasim=$1 input=$2
    shift 2
    rm -f "$work/trace.db"
    "$pgasim" run "$input" -o "$work/trace.db" "$@" >/dev/null 2>"$work/log" || echo "status $?"
    for rows in \
        "pe, thread, kind, peer, symbol, bytes, start_ns, end_ns, line, value FROM ops" \
        "op, kind, src, dst, channel, bytes, sent_ns, delivered_ns, handled_ns FROM messages" \
        "op, pe, thread, reason, peer, start_ns, end_ns, line FROM waits" \
        "time_ns, pe, op, segment, bytes, value, line FROM stores" \
        "time_ns, pe, thread, text, line FROM output" \
        "time_ns, kind, pe, line, message FROM findings"; do
        "$native" query "$work/trace.db" --csv "SELECT $rows" || { cat "$work/log" >&2 && exit 1; }
    done
}

# compare NATIVE-INPUT EMULATED-INPUT ARGUMENT...
compare() {
    native_input=$1 emulated_input=$2
    shift 2
    record "$native" "$native_input" "$@" >"$work/first" </dev/null
    record "$emulated" "$emulated_input" "$@" >"$work/other" </dev/null
    compared=$((compared + 1))
    diff "$work/first" "$work/other" >"$work/difference" && return
    echo "FAIL $native_input $*"
    head -10 "$work/difference"
    failed=$((failed + 1))
}

# The cases of a file in tests/programs/; its cases.h describes the listing. One that needs
# more steps than an emulator has time for must reach the same limit at the same place.
compare_cases() {
    "$native" cc -w "$1" -o "$work/native"
    "$emulated" cc -w "$1" -o "$work/arm64"
    "$native" run "$work/native" --pes 1 --no-trace >"$work/cases" 2>/dev/null
    while IFS='|' read -r name _ _ options; do
        # shellcheck disable=SC2086
        compare "$work/native" "$work/arm64" --set max-steps=50000 $options -- "$name"
    done <"$work/cases"
}

if [ -n "$short" ]; then
    set -- scenarios/lessons tests/determinism scenarios/programs/ring*.scn
else
    set -- scenarios tests/determinism
    # The exercises and assignments start out failing.
    find scenarios -mindepth 1 -maxdepth 1 -type d ! -name exercises ! -name assignments \
        -exec "$emulated" test --quiet --require-coverage {} +
fi

grep -rLE --include='*.scn' '^ *program ' "$@" |
    xargs sh tests/determinism/builds.sh "$native" "$emulated" fibers
# The assignments run on a machine, whose times follow the compiler's basic blocks.
grep -rlE --include='*.scn' --exclude-dir=assignments --exclude=key.scn '^ *program ' "$@" >"$work/samples"
while read -r sample; do
    # A lock's home PE follows from its offset, so such a sample need only meet its expectations.
    grep -qs shmem_set_lock "${sample%.scn}.c" || compare "$sample" "$sample"
done <"$work/samples"
compare_cases tests/programs/polling.c
echo "$compared runs of C programs, $failed different"
[ "$failed" -eq 0 ]
