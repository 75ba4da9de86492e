# offload exec PROGRAM [ARG...]: becomes the program, with our libomptarget in place of LLVM's. That library starts a JVM
# inside the program when it first needs a device.

program=$1
shift
if [[ $program != */* && -f $program && -x $program ]]; then
    program=./$program
elif [[ $program == */* && -e $program ]] && [[ -d $program || ! -x $program ]]; then
    say "not an executable file: $program"
    exit 126
elif ! type -P -- "$program" >/dev/null; then
    say "no such program: $program"
    exit 127
fi

libomptarget=$openmp_lib/libomptarget.so.22.1
libjvm=$JAVA_HOME/lib/server/libjvm.so
[ -f "$libomptarget" ] || fail "no such file: $libomptarget"

use_aot_cache
# The JVM is a guest: it leaves the program's signals, limits and standard output alone, and no files behind.
options=(-Xrs -XX:-UsePerfData -XX:-MaxFDLimit -XX:+DisplayVMOutputToStderr -Xlog:disable -Xms32m "-Djava.class.path=$class_path")
[[ "${java_options[*]} ${JAVA_TOOL_OPTIONS:-} ${_JAVA_OPTIONS:-}" =~ -XX:\+Use[A-Za-z1]+GC ]] || options+=(-XX:+UseSerialGC)
# Felix's start uses each reflected method once, so a generated accessor never pays.
options+=(-Djdk.reflect.useNativeAccessorOnly=true)
# The optimising compiler leaves alone what only the start uses, and a region's code is profiled however busy it is.
options+=(-XX:Tier4MinInvocationThreshold=2000 -XX:Tier4InvocationThreshold=15000 -XX:Tier4CompileThreshold=40000
    -XX:Tier3DelayOn=1000 -XX:Tier3DelayOff=1000)
# It would compile the same large methods again into each of their callers, which delays a region's full speed.
options+=(-XX:InlineSmallCode=1000)
options+=("${java_options[@]}")

printf -v OFFLOAD4J_EXEC_OPTIONS '%s\n' "${options[@]}"
export OFFLOAD4J_EXEC_OPTIONS OFFLOAD4J_EXEC_JVM=$libjvm OFFLOAD4J_EXEC_PID=$$
# The JVM would take SIGUSR2.
export _JAVA_SR_SIGNUM=${_JAVA_SR_SIGNUM:-62}
export LD_LIBRARY_PATH=$openmp_lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# Only LD_PRELOAD overrides a program's own DT_RPATH. It cannot hold a space, but can name a link.
if [[ $libomptarget == *\ * ]]; then
    link=liboffload4j-$(cksum <<<"$libomptarget" | cut -d' ' -f1).so
    mkdir -p "$cache/preload"
    ln -s "$libomptarget" "$cache/preload/$link" 2>/dev/null || [ -L "$cache/preload/$link" ] ||
        fail "cannot write to $cache/preload"
    libomptarget=$cache/preload/$link
    if [[ $libomptarget == *\ * ]]; then
        LD_LIBRARY_PATH+=:$cache/preload
        libomptarget=$link
    fi
fi
export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$libomptarget
# The address sanitizer refuses to start after any preloaded library. Ours replaces no allocator.
export ASAN_OPTIONS=verify_asan_link_order=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
# The JVM may start in another folder.
[[ -z ${OFFLOAD_CONFIG:-} || $OFFLOAD_CONFIG == /* ]] || export OFFLOAD_CONFIG=$PWD/$OFFLOAD_CONFIG
exec -- "$program" "$@"
