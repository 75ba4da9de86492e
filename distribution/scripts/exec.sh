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

# The JVM is a guest: it leaves the program's signals and standard output alone, and no files behind.
options=(-Xrs -XX:-UsePerfData -XX:+DisplayVMOutputToStderr -Xlog:disable -Xms32m "-Djava.class.path=$class_path")
[[ "${java_options[*]} ${JAVA_TOOL_OPTIONS:-}" == *-XX:+Use*GC* ]] || options+=(-XX:+UseSerialGC)
options+=("${java_options[@]}")

# Has the JVM record a small program, and write the classes and profiles that it needed to a file. If that fails, the file
# is left empty, so that it is not tried at every start.
write_aot_cache() {
    mkdir -p "${1%/*}"
    (
        flock 9
        [ ! -e "$1" ] || exit 0
        rm -f -- "${1%-*}"-*
        env -u LIBOMPTARGET_INFO -u OFFLOAD_HOST_DEVICES "$JAVA_HOME/bin/java" "${options[@]}" \
            -XX:AOTCacheOutput="$1.new" org.offload4j.launcher.Exec </dev/null >"${1%/*}/log" 2>&1 || : >"$1.new"
        mv -- "$1.new" "$1"
    ) 9>"${1%/*}/lock"
}

# The cache is named for this installation and then for the state of its files, so that a new one replaces the old.
IFS=: read -ra jars <<<"$class_path"
installation=$(cksum <<<"$libjvm $class_path")
state=$({ stat -Lc '%s %y' -- "$libjvm" "${jars[@]}" && echo "${options[*]}"; } | cksum)
aot_cache=$cache/exec/${installation%% *}-${state%% *}.aot
if [ "${OFFLOAD_EXEC_AOT:-on}" != off ]; then
    [ -e "$aot_cache" ] || write_aot_cache "$aot_cache" 2>/dev/null || true
    [ ! -s "$aot_cache" ] || options+=("-XX:AOTCache=$aot_cache")
fi

printf -v OFFLOAD4J_EXEC_OPTIONS '%s\n' "${options[@]}"
export OFFLOAD4J_EXEC_OPTIONS OFFLOAD4J_EXEC_JVM=$libjvm
# The JVM would take SIGUSR2.
export _JAVA_SR_SIGNUM=${_JAVA_SR_SIGNUM:-62}
export LD_LIBRARY_PATH=$openmp_lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# Only this overrides a program's own DT_RPATH, but it cannot hold a space.
[[ $libomptarget == *\ * ]] || export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$libomptarget
exec -- "$program" "$@"
