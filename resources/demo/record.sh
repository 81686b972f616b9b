#!/bin/sh
# Records demo.cap and demo-fixed.cap anew. Usage: record.sh PATH/TO/capview
set -eu
capview=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
g++ -std=c++20 -O2 -finstrument-functions -finstrument-functions-exclude-file-list=/usr/include,/usr/lib/gcc \
    -finstrument-functions-exclude-function-list=Text::,View::,Span::,Block::,Page::,Site::,Words:: -o sitegen "$here/sitegen.cpp"
"$capview" record -o demo.cap --callers libc -- ./sitegen
sleep 1 # The times in the dumps tell a comparison which came first.
"$capview" record -o demo-fixed.cap --callers libc -- ./sitegen --fixed
cp demo.cap demo-fixed.cap "$here"
