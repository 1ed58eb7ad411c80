#!/bin/sh
# asyncify.sh IN.wasm OUT.wasm OBJECT...: lets the fibers of a linked module unwind (see fibers.c).
#
# The pass takes every call through a pointer for one that may wait, and rewritten code is larger
# and slower. So it is told to skip all that the objects of the folders below define: no thread
# waits inside these. It goes by name, so a name that is also defined elsewhere is not skipped.
set -eu
linked=$1 result=$2
shift 2

never_wait='/(sqlite3\.o|traces/|viz/|sim/(check|cli|explore|suite)/)'
# These call only listeners, choosers, streams or the home. Skipping them spares most of their callers.
roots='host_emit tell_listeners world_emit world_add_paired_finding step_end digest_rename world_digest
    world_count_step world_stop __vfprintf_internal'

emnm --defined-only --print-file-name "$@" | never_wait=$never_wait roots=$roots awk '
    BEGIN { for (i = split(ENVIRON["roots"], names); i > 0; i--) print names[i] }
    $(NF - 1) ~ /^[Tt]$/ { if ($1 ~ ENVIRON["never_wait"]) skipped[$NF]; else kept[$NF] }
    END { for (name in skipped) if (!(name in kept)) print name }' |
    paste -sd, - | tr -d '\n' >"$linked.skipped"

# It warns of each name that the linker has dropped.
wasm-opt "$linked" -o "$result" --quiet --optimize-level 2 --asyncify \
    --pass-arg=asyncify-ignore-imports --pass-arg="asyncify-removelist@@$linked.skipped" \
    2>"$linked.log" || { cat "$linked.log" >&2 && exit 1; }
