# ./offload standalone [FOLDER]: the archive with a Java runtime of its own, as xz. Prints the file's path.

MOST_MEBIBYTES=48
# java.desktop reads and writes the demo's pictures. jdk.compiler and jdk.zipfs are for 'offload java'.
# jdk.management knows a container's memory limit.
MODULES=java.base,java.desktop,java.logging,java.management,jdk.compiler,jdk.jfr,jdk.management,jdk.unsupported,jdk.zipfs

[[ $# -le 1 && ${1:-} != -* ]] || fail "usage: offload standalone [FOLDER]"
[ "$(uname -sm)" = "Linux x86_64" ] || fail "the standalone archive can only be made on Linux on x86-64"
[ -x "$JAVA_HOME/bin/jlink" ] || fail "the JDK in $JAVA_HOME has no jlink"
command -v xz >/dev/null || fail "xz is not on the PATH; install the package xz-utils"
build_if_stale launcher
[ -f "$root/bundles/report/target/classes/org/offload4j/report/openmp.so" ] ||
    say "the report will not check OpenMP programs, since the build lacked clang 19; './offload test' provides it"

name=offload4j-$(sed -n 's/^version=//p' "$launcher/maven-archiver/pom.properties")
folder=${1:-$root/distribution/target}
result=$folder/$name-linux-x64.tar.xz
[[ -d $folder && -w $folder ]] || fail "not a folder that can be written to: $folder"
work=$(mktemp -d)
draft=$folder/.$name-$$.tar.xz
trap 'rm -rf -- "$work" "$draft"' EXIT
umask 022

say "linking the Java runtime"
tar -xzf "$root/distribution/target/$name.tar.gz" -C "$work"
runtime=$work/$name/runtime
# Its classes stay uncompressed, because xz packs them better and the JVM starts sooner.
"$JAVA_HOME/bin/jlink" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC --add-modules "$MODULES" \
    --no-header-files --no-man-pages --output "$runtime" >&2 || fail "jlink failed"
# The signatures of earlier releases are only for javac --release.
rm -f "$runtime/lib/ct.sym"
# The JDK's usual archive of parsed classes, for the runs that have no ahead-of-time cache.
"$runtime/bin/java" -Xshare:dump >"$work/log" 2>&1 || fail "the runtime does not work: $(<"$work/log")"

say "compressing"
XZ_OPT="-6 -T0 ${XZ_OPT:-}" tar -cJf "$work/archive" -C "$work" --sort=name --owner=0 --group=0 --numeric-owner \
    --mtime="$work/$name/LICENSE" "$name"
bytes=$(stat -c %s "$work/archive")
[ "$bytes" -le $((MOST_MEBIBYTES << 20)) ] || fail "the archive has $bytes bytes, which is more than $MOST_MEBIBYTES MiB"
# Between file systems a move is a copy, which must not be seen half done.
mv -- "$work/archive" "$draft"
mv -- "$draft" "$result"
say "the archive has $(((bytes + (1 << 19)) >> 20)) MiB"
echo "$result"
