# ./offload bench [WORD...]: every benchmark beside its peer, or those whose names hold one of the words.

need_packages \
    clang-22 'command -v clang-22' 'the comparisons with libomptarget' \
    clang-tools-22 'command -v clang-linker-wrapper-22' 'the comparisons with libomptarget' \
    libomp-22-dev 'test -e /usr/lib/llvm-22/lib/libomp.so' 'the comparisons with libomptarget' \
    liboffload-22-dev 'test -e /usr/lib/llvm-22/lib/libomptarget.so' 'the comparisons with libomptarget' \
    libhsa-runtime-dev 'test -e /usr/include/hsa/hsa_ext_amd.h' 'the comparison over the stand-in for AMD GPUs' \
    lld-22 'command -v ld.lld-22' 'the comparison over the stand-in for AMD GPUs' \
    libopenblas-pthread-dev 'test -e /usr/lib/x86_64-linux-gnu/libopenblas.so' 'the comparison with OpenBLAS' \
    ocl-icd-opencl-dev 'test -e /usr/include/CL/cl.h' 'the comparison with PoCL' \
    pocl-opencl-icd 'test -e /etc/OpenCL/vendors/pocl.icd' 'the comparison with PoCL'
need_nvidia_tools "the instruction counts"
build_if_stale benchmarks
"$root/distribution/stand-ins/build.sh" >&2
benchmarks=$root/distribution/benchmarks
# A cache of its own, since one benchmark fills it.
export OFFLOAD_CACHE=$benchmarks/target/kernel-cache
prepare_java
# Now, and not in the background while something is being measured.
(OFFLOAD_AOT=on warm_up) >/dev/null || true
exec "$JAVA_HOME/bin/java" "${java_options[@]}" -Dbench.folder="$benchmarks" \
    -cp "$benchmarks/target/offload4j-benchmarks.jar:$benchmarks/target/lib/*" org.offload4j.benchmarks.Report "$@"
