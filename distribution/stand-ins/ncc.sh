#!/usr/bin/env bash
# Stands in for NEC's compiler: builds offload.h's layer for the Vector Engine for this CPU, and labels the result as VE.
set -euo pipefail
cc -D__ve__ -Wl,-z,defs "$@"

while [ "$1" != -o ]; do shift; done
printf '\373' | dd of="$2" bs=1 seek=18 conv=notrunc status=none
