#!/bin/sh
# Installs the linters and the browser driver into .ci/node_modules, unless they are there.
set -eu
cd "$(dirname "$0")"

if ! cmp -s package-lock.json node_modules/.installed; then
    [ "${NO_INSTALL:-0}" = 0 ]
    echo "Installing the npm packages of .ci/package.json (NO_INSTALL=1 prevents this)"
    npm ci --silent --ignore-scripts --no-audit --no-fund --fetch-retries=1
    cp package-lock.json node_modules/.installed
fi
# Node looks for packages in the folders above the importing file.
ln -sfn ../.ci/node_modules ../tests/node_modules
