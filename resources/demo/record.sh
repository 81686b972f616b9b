#!/bin/sh
# Records demo.cap and demo-fixed.cap anew. Usage: record.sh PATH/TO/capview
set -eu
capview=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
# With -fPIC the functions of this one file stay apart, as those of a program of many files do.
g++ -std=c++20 -O2 -fPIC -o sitegen "$here/sitegen.cpp"
"$capview" record -o demo.cap -- ./sitegen
sleep 1 # The times in the dumps tell a comparison which came first.
"$capview" record -o demo-fixed.cap -- ./sitegen --fixed
for dump in demo.cap demo-fixed.cap; do
    sed "s|$work/||" "$dump" >"$here/$dump"
done
