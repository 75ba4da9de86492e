# The JVM's ahead-of-time cache, which holds the classes of a training run, parsed and linked. For common.sh.

MOST_AOT_CACHES=4
MINUTES_BETWEEN_TRAININGS=10

# A run compiles, at its first call, each method that the training compiled. That pays for the code of an OpenMP region,
# but for what only a start needs it takes the processor from the start itself.
UNTRAINED_PACKAGES=(com.sun java.io java.lang.classfile java.net java.util.{jar,regex,stream,zip} jdk.internal.classfile
    org.apache.felix org.osgi sun)

# Completes $class_path. Sets $aot to the cache's file, which need not exist, or returns 1 if no cache is to be used.
find_aot_cache() {
    add_linked_bundles
    [ "${OFFLOAD_AOT:-}" != off ] || return 1
    # An option other than a property may be one that the JVM refuses to combine with a cache.
    local -a options jars
    local option key
    read -rd '' -a options \
        <<<"${OFFLOAD_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}" || true
    for option in "${options[@]}"; do
        [[ $option == -D* ]] || return 1
    done
    find_cache || return 1
    # The JVM itself compares only the jars' sizes and dates, and all of the archive's files have one date. So this
    # reads their content. An inode would be quicker, but does not survive a container's image.
    IFS=: read -ra jars <<<"$class_path"
    key=$({ stat -Lc '%n %s %Y' "$JAVA_HOME/lib/modules" "${jars[@]}" && cksum "$JAVA_HOME/release" "${jars[@]}"; } \
        2>/dev/null | cksum) || return 1
    aot=$cache/aot/${key%% *}.aot
}

# Adds the cache to $java_options. If it is missing, this run does without, and it is made in the background.
use_aot_cache() {
    find_aot_cache || return 0
    if [ -f "$aot" ]; then
        # Only with VerifySharedSpaces does the JVM notice damage. The launcher deletes a file that the JVM refused.
        java_options+=(-XX:AOTCache="$aot" -XX:+VerifySharedSpaces '-Xlog:aot*=off,cds*=off:stderr'
            -Doffload4j.aot.file="$aot")
    elif [ -z "$(find "$aot.log" -mmin "-$MINUTES_BETWEEN_TRAININGS" 2>/dev/null)" ]; then
        # Through a subshell, so that it is no child of the JVM. It must not hold the caller's pipes open.
        (
            close_inherited_files
            make_aot_cache later &
        ) </dev/null &>/dev/null
    fi
}

close_inherited_files() {
    local file descriptor
    for file in "/proc/$BASHPID/fd"/*; do
        descriptor=${file##*/}
        [ "$descriptor" -le 2 ] || exec {descriptor}>&-
    done
}

# offload warm-up: returns once there is a cache.
warm_up() {
    find_aot_cache || fail "no ahead-of-time cache can be used: it needs a writable OFFLOAD_CACHE," \
        "an OFFLOAD_AOT other than off, and no JVM options but -D"
    make_aot_cache now || fail "the ahead-of-time cache could not be made; see $aot.log"
    echo "$aot"
}

# Takes 'now', or 'later' to give way to the user's command and to another training.
make_aot_cache() (
    local folder=${aot%/*} work=${aot%/*}/training
    umask 077
    local -a priority=()
    mkdir -p "$folder" && cd "$folder" && exec 9>lock || exit 1
    if [ "$1" = now ]; then
        flock 9 || exit 1
    else
        flock --nonblock 9 || exit 1
        # The script's process has become the command's JVM. Even a low priority would slow its start.
        timeout 10 tail --pid=$$ -s 0.2 -f /dev/null || true
        priority=(nice -n 19)
    fi
    [ ! -f "$aot" ] || exit 0
    rm -rf "$work" && mkdir "$work" && cd "$work" || exit 1
    # None of the user's settings, so that the training opens no socket, deploys nothing and touches no accelerator.
    local -a java=("${priority[@]}" env -i PATH="$PATH" CC="${CC:-}" OFFLOAD_CACHE=kernels
        LC_ALL="${LC_ALL:-${LC_CTYPE:-${LANG:-}}}"
        "$JAVA_HOME/bin/java" "${java_flags[@]}" -cp "$class_path" -XX:AOTConfiguration=recording)
    # Without the optimising compiler, which works better from the real program's profile.
    local -a training=(-XX:AOTMode=record -XX:TieredStopAtLevel=3 -XX:CompileCommand=quiet)
    local package
    for package in "${UNTRAINED_PACKAGES[@]}"; do
        training+=("-XX:CompileCommand=exclude,$package.*::*")
    done
    "${java[@]}" "${training[@]}" -Djava.io.tmpdir="$work" org.offload4j.launcher.Training &>"$aot.log" &&
        "${java[@]}" -XX:AOTMode=create -XX:AOTCache=draft &>>"$aot.log" &&
        mv draft "$aot" && rm "$aot.log"
    cd .. && rm -rf "$work"
    find . -maxdepth 1 -regex '[.]/[0-9]+[.]aot\([.]log\)?' -printf '%T@ %f\n' | sort -rn |
        tail -n "+$((MOST_AOT_CACHES + 1))" | cut -d' ' -f2 | xargs rm -f
    [ -f "$aot" ]
)
