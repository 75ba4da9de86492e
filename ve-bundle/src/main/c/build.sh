#!/bin/sh
# build.sh LIBRARY: builds the library that the bundle carries.
set -eu
"${CC:-cc}" -std=gnu17 -O2 -Wall -Wextra -shared -fPIC -s -Wl,-z,nodelete,-z,defs "$(dirname "$0")/host_functions.c" -o "$1"
