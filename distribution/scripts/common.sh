# What a checkout's ./offload and the archive's bin/offload share. Only a command's own results go to standard output.
#
# The caller sets: $root, the top folder; $scripts, this folder; $launcher, which holds the launcher's jar; $libraries,
# which holds the jars that it needs; $config, the configuration file; $openmp_lib, which holds libomptarget;
# $bundles and $scr_bundles, which hold our bundles and those of Declarative Services.
# It may set $console_jar, if the console's jar is not among the libraries.

# shellcheck source=distribution/scripts/aot.sh
source "$scripts/aot.sh"

# Left to itself, the JVM writes its warnings to standard output.
java_flags=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
    -Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr)

say() { echo "offload: $*" >&2; }

fail() {
    say "$@"
    exit 1
}

is_jdk_25() {
    [ -x "$1/bin/javac" ] && [ -r "$1/release" ] && [[ $(<"$1/release") =~ JAVA_VERSION=\"([0-9]+) ]] &&
        [ "${BASH_REMATCH[1]}" -ge 25 ]
}

# Exports JAVA_HOME, because Maven and its plugins must run on that JDK too.
find_jdk() {
    local on_path home
    on_path=$(readlink -f "$(command -v javac || echo /nonexistent)")
    for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/java/* /opt/*jdk* /opt/java/* \
        "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
        if [ -n "$home" ] && is_jdk_25 "$home"; then
            export JAVA_HOME=$home
            return
        fi
    done
    fail "no JDK 25 or later was found; install one, or point JAVA_HOME at it"
}

# What is in the cache gets run, so a folder that another user made will not do.
is_own_folder() {
    [ -d "$1" ] || (umask 077 && mkdir -p -- "$1") 2>/dev/null
    [ -d "$1" ] && [ -O "$1" ] && [ -w "$1" ]
}

# Sets $cache to a writable folder of the user's, or returns 1 if there is none.
find_cache() {
    local caches=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
    cache=${OFFLOAD_CACHE:-${caches:+$caches/offload4j}}
    if [ -z "$cache" ] || ! is_own_folder "$cache"; then
        cache=${TMPDIR:-/tmp}/offload4j-cache-$UID
        [ ! -L "$cache" ] && is_own_folder "$cache" || return 1
    fi
    [[ $cache == /* ]] || cache=$PWD/$cache
}

# Sets $class_path and the array $java_options. The user's options come last, so that they win.
prepare_java() {
    [[ $root != *:* ]] || fail "Java cannot run from a path with a colon in it: $root"
    if [[ $root == *[![:ascii:]]* && $(locale charmap 2>/dev/null) == ANSI_X3.4-1968 ]]; then
        fail "Java cannot run from $root in this locale; set LC_ALL=C.UTF-8"
    fi
    class_path=$launcher/offload4j-launcher.jar
    local jar
    for jar in offload4j-api offload4j-ops org.apache.felix.framework jline; do
        class_path+=:$libraries/$jar.jar
    done
    local console=${console_jar:-$libraries/offload4j-console-server.jar}
    [ ! -f "$console" ] || class_path+=:$console
    java_options=("${java_flags[@]}" -Doffload4j.deploy="${OFFLOAD_DEPLOY:-$root/deploy}")
    if [ -z "${OFFLOAD_CONFIG:-}" ] && [ -f "$config" ]; then
        java_options+=(-Doffload4j.config="$config")
    fi
    local -a given
    read -rd '' -a given <<<"${OFFLOAD_JAVA_OPTIONS:-}" || true
    java_options+=("${given[@]}")
}

# Adds bundles to $class_path, where the ahead-of-time cache can link their classes. Only OpenMP programs and the brief
# commands use them there. The others can replace bundles, but need the same class path to share that cache.
add_linked_bundles() {
    local jar
    for jar in "$bundles"/offload4j-{runtime,host,cuda,amdgpu,ve,opencl,openmp}.jar \
        "$scr_bundles"/org.{apache.felix.scr,osgi.{service.component,util.promise,util.function}}.jar; do
        [ ! -f "$jar" ] || class_path+=:$jar
    done
}

# Becomes the command that the arguments name.
run_command() {
    prepare_java
    case "${1:-}" in
    java)
        shift
        [ $# -gt 0 ] || fail "usage: offload java FILE.java [ARG...]"
        [ -f "$1" ] || fail "no such file: $1"
        exec "$JAVA_HOME/bin/java" "${java_options[@]}" -cp "$class_path" "$@"
        ;;
    exec)
        shift
        [ $# -gt 0 ] || fail "usage: offload exec PROGRAM [ARG...]"
        find_cache || fail "exec needs a folder that it can write to; point OFFLOAD_CACHE at one"
        # shellcheck source=distribution/scripts/exec.sh
        source "$scripts/exec.sh"
        ;;
    warm-up)
        [ $# = 1 ] || fail "usage: offload warm-up"
        warm_up
        ;;
    *)
        use_aot_cache
        case "${1:-}" in
        run | compile | inspect | devices | backends)
            # These end before most of the just-in-time compilers' work has paid for the time that it takes.
            java_options=(-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=3 "${java_options[@]}")
            ;;
        esac
        exec "$JAVA_HOME/bin/java" "${java_options[@]}" -cp "$class_path" org.offload4j.launcher.Main "$@"
        ;;
    esac
}
