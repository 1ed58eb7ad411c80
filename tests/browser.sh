#!/bin/sh
# Tests the player in Chromium. Outside CI, that is skipped if the tools are not there.
#
#     browser.sh PGASIM      (from the top of the tree)
set -eu

skip() {
    echo "skipped: $1"
    [ -z "${CI-}" ]
    exit
}

for tool in chromium node; do
    command -v $tool >/dev/null || skip "$tool is not installed"
done
sh .ci/node-modules.sh || skip "the npm packages of .ci/package.json are not installed"
PGASIM=$(realpath "$1") exec node --test tests/browser/*.test.*js
