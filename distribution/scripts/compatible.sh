# ./offload compatible [COMMIT]: whether code that was built against the releases, or against a commit, still works.
# ./offload compatible --record COMMIT: keeps what the tests need of a release, as text, so that they need no history.

releases=$root/distribution/compatibility/releases

# Takes 'describe' or 'compare', the file of an API, and the top folder of a tree that has been built.
api_tool() {
    local tool=$root/distribution/compatibility/target jar
    local -a jars=()
    for jar in api-bundle/target/offload4j-api.jar bundles/{ops/target/offload4j-ops,openmp/target/offload4j-openmp}.jar; do
        [ ! -f "$3/$jar" ] || jars+=("$3/$jar")
    done
    "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -cp "$tool/offload4j-compatibility.jar:$tool/lib/*" \
        org.offload4j.compatibility.Main "$1" "$2" "${jars[@]}"
}

# Takes a commit and the modules to build, where it has them. Sets $commit, and $earlier to the tree.
build_commit() {
    commit=$(git -C "$root" rev-parse --verify --quiet --end-of-options "$1^{commit}") || fail "no such commit: $1"
    earlier=$(mktemp -d)
    trap 'rm -rf "$earlier"' EXIT
    git -C "$root" archive "$commit" | tar -x -C "$earlier"
    local module
    local -a modules=()
    for module in "${@:2}"; do
        [ ! -f "$earlier/$module/pom.xml" ] || modules+=(--projects "$module")
    done
    [ ${#modules[@]} -gt 0 ] || fail "the commit $1 has no API"
    say "building the commit $1"
    root=$earlier maven --quiet -Dquick -Dmaven.test.skip package --also-make "${modules[@]}" >&2 ||
        fail "the commit $1 does not build"
}

# Takes an example, its targets and a file. The earlier commit compiles it, and bytes other than text become octal escapes.
record_image() {
    OFFLOAD_NO_BUILD=1 OFFLOAD_CACHE=$earlier/cache OFFLOAD_NVRTC=off OFFLOAD_NVCC=absent \
        "$earlier/offload" compile "$earlier/distribution/examples/kernels/$1" --targets "$2" -o "$earlier/image" >&2
    perl -pe 's/[^\t\n -~]|\\/sprintf "\\%03o", ord $&/ge' "$earlier/image" >"$3"
}

record_release() {
    local record=$earlier/record
    mkdir "$record"
    api_tool describe "$record/api.txt" "$earlier"
    cp "$earlier/distribution/conf/offload4j.conf" "$record"
    record_image chains.c sm_80 "$record/chains-cuda.txt"
    record_image saxpy.c sm_80,sm_90 "$record/saxpy-container.txt"
    # A host image holds machine code and parts of the C library, so its assembly is kept instead.
    cat >"$earlier/keeping-cc" <<'END'
#!/bin/sh
exec cc "$@" -save-temps -dumpdir "$(dirname "$0")/"
END
    chmod +x "$earlier/keeping-cc"
    CC=$earlier/keeping-cc record_image chains.c x86-64 /dev/null
    mv "$earlier/chains.s" "$record/chains-host.s"
    mkdir -p "$releases"
    rm -rf "${releases:?}/${commit:0:7}"
    mv "$record" "$releases/${commit:0:7}"
    echo "$releases/${commit:0:7}"
}

case $#:${1:-} in
0:)
    build_if_stale compatibility
    for release in "$releases"/*; do
        say "comparing with the release ${release##*/}"
        api_tool compare "$release/api.txt" "$root"
    done
    ;;
1:[!-]*)
    build_commit "$1" api-bundle bundles/ops bundles/openmp
    build_if_stale compatibility
    api_tool describe "$earlier/api.txt" "$earlier"
    api_tool compare "$earlier/api.txt" "$root"
    ;;
2:--record)
    build_commit "$2" distribution/launcher
    build_if_stale compatibility
    record_release
    ;;
*)
    fail "usage: offload compatible [[--record] COMMIT]"
    ;;
esac
