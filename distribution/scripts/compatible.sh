# ./offload compatible COMMIT: whether code that was built against that commit's exported packages still works.

[ $# = 1 ] || fail "usage: offload compatible COMMIT"
commit=$(git -C "$root" rev-parse --verify --quiet --end-of-options "$1^{commit}") || fail "no such commit: $1"
build_if_stale compatibility

earlier=$(mktemp -d)
trap 'rm -rf "$earlier"' EXIT
git -C "$root" archive "$commit" | tar -x -C "$earlier"
modules=() jars=()
for module in api-bundle:api bundles/openmp:openmp; do
    jar=${module%:*}/target/offload4j-${module#*:}.jar
    if [ -f "$earlier/${module%:*}/pom.xml" ]; then
        modules+=(--projects "${module%:*}") jars+=("$earlier/$jar" "$root/$jar")
    fi
done
[ ${#jars[@]} -gt 0 ] || fail "the commit $1 has no API"
say "building the API of $1"
root=$earlier maven --quiet -Dquick -Dmaven.test.skip package --also-make "${modules[@]}" >&2 ||
    fail "the commit $1 does not build"

tool=$root/distribution/compatibility/target
"$JAVA_HOME/bin/java" -cp "$tool/offload4j-compatibility.jar:$tool/lib/*" org.offload4j.compatibility.Main "${jars[@]}"
