#!/bin/sh
# Installs the linters and the browser driver into .ci/node_modules, unless they are there.
set -eu
cd "$(dirname "$0")/.."

sh sim/setup/node-modules.sh .ci
# Node looks for packages in the folders above the importing file.
ln -sfn ../.ci/node_modules tests/node_modules
