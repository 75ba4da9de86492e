# Functions for ./offload that build and install. It sets $root.

maven() {
    command -v mvn >/dev/null || fail "Maven (mvn) is not on the PATH; install the package maven"
    (cd "$root" && mvn --batch-mode --no-transfer-progress -Dstyle.color=never "$@" </dev/null)
}

# A folder's time counts too, so that a deleted file is noticed.
is_stale() {
    local stamp=$root/.build/$1.stamp
    [ -f "$stamp" ] && [ -f "$root/distribution/$1/target/offload4j-$1.jar" ] || return 0
    [ -n "$(cd "$root" && find pom.xml bnd.bnd .mvn device-rtl distribution bundles ./*-bundle \
        \( -name target ! -path '*/src/*' -o -path '*/src/test' \) -prune -o \
        \( -type f -o -path '*/src/*' \) -newer "$stamp" -print -quit)" ]
}

# Builds a module under distribution/ with all that it needs, without the checks. The tests set OFFLOAD_NO_BUILD.
build_if_stale() {
    if [ -n "${OFFLOAD_NO_BUILD:-}" ] || ! is_stale "$1"; then
        return
    fi
    mkdir -p "$root/.build"
    (
        flock 9
        is_stale "$1" || exit 0
        say "building distribution/$1; the first build can take a few minutes"
        # Dated before the build, so that a file which changes meanwhile is still newer.
        touch "$root/.build/started"
        if ! maven --quiet -Dquick -Dmaven.test.skip package -pl "distribution/$1" -am >"$root/.build/log" 2>&1; then
            cat "$root/.build/log" >&2
            fail "the build failed"
        fi
        mv "$root/.build/started" "$root/.build/$1.stamp"
    ) 9>"$root/.build/lock"
}

# Takes triples of a Debian package, a command that succeeds if it is there, and what is skipped without it.
# Installs what is missing if it has the rights. What is still missing is named, and is an error when CI=true.
need_packages() {
    local -a packages=() probes=() uses=() as_root=()
    while [ $# -gt 0 ]; do
        if ! eval "$2" >/dev/null 2>&1; then
            packages+=("$1") probes+=("$2") uses+=("$3")
        fi
        shift 3
    done
    [ ${#packages[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo -n)
    if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
        say "installing the missing Debian packages: ${packages[*]}"
        "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
        local -a install=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends)
        local package
        # One run is much quicker, but installs nothing if any package is unknown.
        if ! "${install[@]}" "${packages[@]}" >&2 </dev/null; then
            for package in "${packages[@]}"; do
                "${install[@]}" "$package" >&2 </dev/null || true
            done
        fi
    fi
    local i skipped=0
    for i in "${!packages[@]}"; do
        if ! eval "${probes[i]}" >/dev/null 2>&1; then
            say "the package ${packages[i]} is missing, so this is skipped: ${uses[i]}"
            skipped=1
        fi
    done
    [ "$skipped" = 0 ] || [ "${CI:-}" != true ] || fail "with CI=true, a skip is a failure"
}

# Takes a name, what is skipped without it, and conda-forge packages, which it installs in .build/NAME.
need_conda() {
    local folder=$root/.build/$1 use=$2
    shift 2
    if [ ! -e "$folder/installed" ] && command -v micromamba >/dev/null; then
        say "installing from conda-forge, each under its own licence: $*"
        rm -rf "$folder"
        if micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 </dev/null; then
            touch "$folder/installed"
        fi
    fi
    if [ ! -e "$folder/installed" ]; then
        say "micromamba is missing or could not install $*, so this is skipped: $use"
        [ "${CI:-}" != true ] || fail "with CI=true, a skip is a failure"
    fi
}

# Takes a name, what is skipped without it, and Debian packages that cannot be installed, since they conflict with
# others. It unpacks them in .build/NAME.
need_unpacked() {
    local folder=$root/.build/$1 use=$2
    shift 2
    if [ ! -e "$folder/installed" ] && command -v apt-get >/dev/null; then
        say "unpacking the Debian packages $*"
        rm -rf "$folder"
        mkdir -p "$folder/lists/partial"
        # The system's lists of packages may be old or gone. Lists of our own need no rights.
        local -a apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/lists")
        if (
            cd "$folder" || exit
            apt-get download -qq "$@" || { "${apt[@]}" update && "${apt[@]}" download "$@"; } || exit
            for file in ./*.deb; do dpkg -x "$file" . || exit; done
        ) >&2 </dev/null; then
            rm -r "$folder"/*.deb "$folder/lists"
            touch "$folder/installed"
        fi
    fi
    if [ ! -e "$folder/installed" ]; then
        say "apt-get is missing or could not download $*, so this is skipped: $use"
        [ "${CI:-}" != true ] || fail "with CI=true, a skip is a failure"
    fi
}

# Takes what is skipped without NVRTC, ptxas and nvdisasm.
need_nvidia_tools() { need_conda nvidia-tools "$1" cuda-nvrtc=13.2 cuda-nvcc-tools=13.2 cuda-nvdisasm=13.2; }
