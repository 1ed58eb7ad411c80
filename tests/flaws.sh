#!/bin/sh
# The suite must notice every known bug: with a flaw switched on, a case that has none must fail.
#
#     flaws.sh PGASIM      (from the top of the tree)
set -u

flaws=$("$1" flaws --names) || exit
result=0
for flaw in $flaws; do
    report=$("$1" test --quiet --fail-fast --where flaw=none --set "flaw=$flaw" scenarios/bugs)
    status=$?
    if [ $status -eq 1 ]; then
        echo "$flaw is caught by $(echo "$report" | sed -n '1s/^FAIL //p')"
    else
        printf '%s is NOT caught (exit status %d):\n%s\n' "$flaw" $status "$report"
        result=1
    fi
done
exit $result
