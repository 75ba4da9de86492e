#!/bin/sh
# build.sh FILE: builds the library that guards a child process.
set -eu
cd "$(dirname "$0")"
mkdir -p "$(dirname "$1")"
"${CC:-cc}" -std=gnu17 -O2 -Wall -Wextra -shared -fPIC -fvisibility=hidden -s guard.c -ldl -o "$1"
