#!/bin/sh
# node-modules.sh FOLDER: installs the npm packages that FOLDER/package-lock.json pins, unless they are there.
set -eu
cd "$1"

cmp -s package-lock.json node_modules/.installed && exit
if [ "${NO_INSTALL:-0}" != 0 ]; then
    echo "Some npm packages are missing. To install them: sh $0 $1, with NO_INSTALL unset" >&2
    exit 1
fi
echo "Installing the npm packages of $1/package.json (NO_INSTALL=1 prevents this)"
npm ci --loglevel=error --ignore-scripts --no-audit --no-fund --fetch-retries=1
cp package-lock.json node_modules/.installed
