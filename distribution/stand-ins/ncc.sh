#!/usr/bin/env bash
# Stands in for NEC's compiler: builds offload.h's layer for the Vector Engine for this CPU, and labels the result as VE.
set -euo pipefail
arguments=()
for argument; do
    [ "$argument" = -march=ve3 ] || arguments+=("$argument")
done
cc -D__ve__ -Wl,-z,defs "${arguments[@]}"
for_ve3=$(($# - ${#arguments[@]}))

while [ "$1" != -o ]; do shift; done
printf '\373' | dd of="$2" bs=1 seek=18 conv=notrunc status=none
# The ELF flags of a VE30's image: architecture 1, and the second version of the ABI.
[ "$for_ve3" = 0 ] || printf '\1\0\1' | dd of="$2" bs=1 seek=48 conv=notrunc status=none
