#!/usr/bin/env bash
# Builds the stand-in drivers into target/, unless they are up to date:
#   lib/      the strict drivers
#   instant/  the same with launches that return at once, for benchmarks
#   twins/    host builds of the kernels that ship prebuilt for GPUs, named by the hash of their source
set -euo pipefail
cd "$(dirname "$0")"
root=$(cd ../.. && pwd)
kernels=("$root"/bundles/selftest/src/main/resources/org/offload4j/selftest/*.c "$root"/distribution/examples/kernels/*.c)

mkdir -p target
exec 9>target/lock
flock 9
if [ -f target/stamp ] && [ -z "$(find . "$root/device-rtl" "${kernels[@]}" -name target -prune -o -type f -newer target/stamp -print -quit)" ]; then
    exit 0
fi
touch target/started
rm -rf target/{lib,instant,twins,cache}
mkdir target/{lib,instant,twins}

compile=(cc -std=gnu17 -O2 -g -Wall -Wextra -Werror -fPIC -shared -fvisibility=hidden -I"$root/device-rtl/include")

# Takes the folder of sources and the library's name. LLVM's plugins open a library by its name without the version.
driver() {
    local sources=(common/*.c) source
    for source in "$1"/*.c; do
        [[ $source == *_test.c ]] || sources+=("$source")
    done
    local build=("${compile[@]}" -Icommon -DSI_TWINS="\"$PWD/target/twins\"" "${sources[@]}" -pthread -Wl,-Bsymbolic -Wl,-soname,"$2")
    mkdir target/{lib,instant}/"$1"
    "${build[@]}" -DSI_INSTANT -Wno-unused -o "target/instant/$1/$2" &
    "${build[@]}" -o "target/lib/$1/$2"
    wait $!
    ln -s "$2" "target/lib/$1/${2%.*}"
    ln -s "$2" "target/instant/$1/${2%.*}"
}

driver cuda libcuda.so.1
if [ -f /usr/include/hsa/hsa_ext_amd.h ]; then
    driver amdgpu libhsa-runtime64.so.1
else
    echo "offload: the stand-in for AMD GPUs needs the package libhsa-runtime-dev" >&2
fi

if command -v ld.lld-22 >/dev/null; then
    clang-22 -O2 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -mcode-object-version=5 kernels/saxpy.cl -o target/saxpy.hsaco
fi
"${compile[@]}" kernels/foreign.c -o target/twins/foreign.so
for kernel in "${kernels[@]}"; do
    (cd "$(dirname "$kernel")" && "${compile[@]}" "$(basename "$kernel")" -lm -o "$OLDPWD/target/twins/$(sha256sum <"$kernel" | cut -c1-64).so")
done
mv target/started target/stamp
