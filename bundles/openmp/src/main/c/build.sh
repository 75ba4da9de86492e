#!/bin/sh
# build.sh JDK NATIVE RESOURCES: builds libomptarget into the folder NATIVE, and what the bundle carries into RESOURCES.
set -eu
cd "$(dirname "$0")"
library=libomptarget.so.22.1
compile() { "${CC:-cc}" -std=gnu17 -O2 -Wall -Wextra -shared -fPIC -s "$@"; }

mkdir -p "$2" "$3"
compile -fvisibility=hidden -I"$1/include" -I"$1/include/linux" connection.c interface.c jvm.c libraries.c signals.c \
    -Wl,-soname,$library,--version-script=versions.map,-z,nodelete,-z,defs -pthread -ldl -lm -o "$2/$library"
cp "$2/$library" "$3/$library"
compile rehearsal.c -Wl,-Bsymbolic "$2/$library" -o "$3/rehearsal.so"
