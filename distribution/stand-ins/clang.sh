#!/usr/bin/env bash
# Stands before clang: builds the real GPU image, and then its twin for a stand-in driver to run.
set -euo pipefail
clang-22 "$@"

options=()
for word; do
    case $word in
    -DOFFLOAD__SOURCE=*) twin=$(dirname "$0")/target/twins/${word##*_}.so ;;
    -D* | -I*) options+=("$word") ;;
    esac
done
cc -std=gnu17 -O2 -fPIC -shared -fvisibility=hidden "${options[@]}" -x c "${!#}" -lm -o "$twin.$$"
mv "$twin.$$" "$twin"
