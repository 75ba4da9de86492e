#!/usr/bin/env bash
# Builds the stand-in drivers into target/, unless they are up to date:
#   lib/      the strict drivers
#   instant/  the same with launches that return at once, for benchmarks
#   twins/    what the AMD stand-in runs in place of each code object. It builds them as it needs them, and a change of
#             a header empties the folder.
set -euo pipefail
cd "$(dirname "$0")"
root=$(cd ../.. && pwd)

mkdir -p target
exec 9>target/lock
flock 9
if [ -f target/stamp ] && [ -z "$(find . "$root/device-rtl" -name target -prune -o -type f -newer target/stamp -print -quit)" ]; then
    exit 0
fi
touch target/started
rm -rf target/{lib,instant,twins,cache,ve-root}
mkdir target/{lib,instant,twins}

compile=(cc -std=gnu17 -O2 -g -Wall -Wextra -Werror -fPIC -shared -fvisibility=hidden -I"$root/device-rtl/include")

# Takes the folder of sources, the library's name and what else to link.
# LLVM's plugins open a library by its name without the version.
# They also close it while its threads run, so it must never be unmapped.
driver() {
    local sources=(common/*.c) source
    for source in "$1"/*.c; do
        [[ $source == *_test.c ]] || sources+=("$source")
    done
    local build=("${compile[@]}" -Icommon -DSI_TARGET="\"$PWD/target\"" "${sources[@]}" "${@:3}" -pthread "-Wl,-Bsymbolic,-z,nodelete,-soname,$2")
    mkdir target/{lib,instant}/"$1"
    "${build[@]}" -DSI_INSTANT -Wno-unused -o "target/instant/$1/$2" &
    "${build[@]}" -o "target/lib/$1/$2"
    wait $!
    ln -s "$2" "target/lib/$1/${2%.*}"
    ln -s "$2" "target/instant/$1/${2%.*}"
}

# The interpreter needs this CPU's vectors to be quick, and its arithmetic must follow the rounding mode with nothing fused.
if [ ! -f target/ptx.o ] || [ -n "$(find build.sh cuda/ptx -newer target/ptx.o -print -quit)" ]; then
    "${compile[@]/-shared/-r}" -O3 -march=native -ffp-contract=off -frounding-math -fno-math-errno -fno-trapping-math cuda/ptx/*.c -o target/ptx.o
fi
driver cuda libcuda.so.1 target/ptx.o -lm
driver ve libveo.so.1
cc -std=gnu17 -O2 -Wall -Wextra -Werror ve/card/card.c -ldl -o target/card

# What the VE backend finds in place of /dev, /sys and /proc: a gap, a slot that is not its device, and an offline node.
for node in "0 ve1 0" "2 ve0 0" "3 ve2 1"; do
    read -r slot device state <<<"$node"
    facts=target/ve-root/sys/class/ve/$device
    mkdir -p target/ve-root/{dev,proc} "$facts"
    touch "target/ve-root/dev/$device"
    ln -s "$device" "target/ve-root/dev/veslot$slot"
    echo "$state" >"$facts/os_state"
    echo 2 >"$facts/memory_size"
    echo 0xf >"$facts/cores_enable"
    echo "Stand-in (a test driver on the CPU)" >"$facts/model"
done
echo "HugePages_Free:      64" >target/ve-root/proc/meminfo

if [ -f /usr/include/hsa/hsa_ext_amd.h ]; then
    # Fortification would refuse a jump from one fiber's stack to another's.
    "${compile[@]/-shared/-r}" -U_FORTIFY_SOURCE amdgpu/twin/*.c -o target/twin.o
    driver amdgpu libhsa-runtime64.so.1 -ldl
else
    echo "offload: the stand-in for AMD GPUs needs the package libhsa-runtime-dev" >&2
fi

if command -v ld.lld-22 >/dev/null; then
    ./clang.sh -O2 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -mcode-object-version=5 kernels/saxpy.cl -o target/saxpy.hsaco
fi
./ncc.sh -O2 -fopenmp -fpic -shared -I"$root/device-rtl/include" "$root/distribution/examples/kernels/saxpy.c" -o target/saxpy.ve.so
mv target/started target/stamp
