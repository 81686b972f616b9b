#!/bin/bash
# Usage: stock.sh CAPVIEW [NAME...]
#
# Runs stock programs alone and under a bare `capview record`, and compares their output and status. Those that are
# not installed are passed over.
set -u
capview=$(realpath "$1")
shift
wanted=" $* "
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

seq 200000 | awk '{ print $1 * 7919 % 10007, "word" $1 % 97 }' >lines
printf '#include <map>\n#include <cstdio>\nint main() { std::map<int, int> m{{1, 2}}; std::printf("%%d\\n", m[1]); }\n' >unit.cpp
printf 'int twice(int n) { return 2 * n; }\nint main(void) { return twice(21); }\n' >unit.c
printf 'all: unit.cpp\n\tg++ -O2 -o made unit.cpp\n\t./made\n' >Makefile
printf 'package main\nimport "fmt"\nfunc main() { c := make(chan int); go func() { c <- 7 }(); fmt.Println(<-c) }\n' >unit.go
printf 'fn main() { println!("{:?}", std::panic::catch_unwind(|| panic!("x")).is_err()); }\n' >unit.rs
printf 'class Unit { public static void main(String[] a) { System.out.println(java.util.List.of(a)); } }\n' >Unit.java
printf 'main;parse 3\nmain;print 1\n' >small.folded
printf 'puts [lsort -integer {3 1 2}]; puts [catch {error x}]\n' >unit.tcl
gcc -g -o debugged unit.c

failures=0
check() {
    local name=${1##*/} bare recorded verdict=same
    [[ $wanted == "  " || $wanted == *" $name "* ]] && command -v "$1" >/dev/null || return 0
    "$@" >bare.out 2>bare.err <lines
    bare=$?
    rm -f out.cap
    "$capview" record -o out.cap -- "$@" >recorded.out 2>recorded.err <lines
    recorded=$?
    if [[ $bare != "$recorded" ]] || ! cmp -s bare.out recorded.out ||
        ! grep -v '^capview: ' recorded.err | cmp -s bare.err -; then
        verdict=CHANGED
    elif ! "$capview" report --top 1 out.cap 2>/dev/null | grep -q '100 %\|[0-9] %'; then
        verdict=EMPTY
    fi
    [[ $verdict == same ]] || failures=$((failures + 1))
    printf '%-10s %-8s status %-3s %s\n' "$name" "$verdict" "$recorded" \
        "$(sed -n 's/^capview: wrote out.cap (\(.*\)); open.*/\1/p' recorded.err)"
}

# shellcheck disable=SC2016 # The dollars are the programs' own.
{
    check perl -e 'my %h; $h{(split)[1]}++ while <>; eval { die "x\n" }; print $@, map("$_ $h{$_}\n", sort keys %h)'
    check python3 -c 'import sys, json, threading, decimal, ctypes, subprocess
t = threading.Thread(target=lambda: print(json.dumps(sorted(sys.stdin))[:99])); t.start(); t.join()
print(decimal.Decimal(1) / 7, ctypes.CDLL(None).abs(-3), subprocess.run(["true"]).returncode); 1 / 0'
    check lua5.4 -e 'local c = coroutine.wrap(function() for l in io.lines() do coroutine.yield(l) end end)
for i = 1, 9999 do print(c(), pcall(error, i)) end'
    check ruby -e 'f = Fiber.new { STDIN.each { |l| Fiber.yield l } }; 999.times { print f.resume }; GC.start
Thread.new { begin; raise "x"; rescue => e; puts e; end }.join'
    check bash -c 'trap "echo bye" EXIT; for ((i = 0; i < 99; i++)); do read -r a b; echo "$(echo "$a")$b"; done; exit 3'
    check dash -c 'f() { return 4; }; head -3 | tr a-z A-Z; f'
    check tclsh unit.tcl
    check gawk '{ sum[$2] += $1 } END { n = asorti(sum, k); for (i = 1; i <= n; i++) print k[i], sum[k[i]] }'
    check sed -E 's/([0-9]+) (.*)/\2 \1/'
    check grep -cP '(\d)\1 word\d7'
    check sort --parallel=2 -n
    check find /usr/include -name 'std*.h'
    check diff unit.c unit.cpp
    check tar -cf - --mtime=2020-01-01 unit.c lines
    check gzip -n
    check bzip2
    check xz -T2 -1
    check zstd -T2
    check openssl sha512
    check jq -Rn '[inputs | split(" ")] | group_by(.[1]) | map(length)'
    check git diff --no-index --stat unit.c lines
    check gdb -q -batch -ex 'break twice' -ex run -ex 'print n' -ex 'print nothing' -ex 'info frame -1' ./debugged
    check make -B
    check clang-19 -O2 -S -o - unit.c
    check objdump -d debugged
    check cmake -E sha256sum lines
    check sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n limit 99999) select sum(i) from n'
    check node -e 'setTimeout(() => console.log(require("fs").readFileSync(0).length, [...Array(1e6).keys()].sort()[9]))'
    check java Unit.java a b
    check "$capview" report small.folded
    check go run unit.go
    check gofmt unit.go
    check rustc -O --emit=asm -o - unit.rs
    check cargo --version --verbose
    check rg --threads 2 -c '\d7 word\d\b' lines
    check valgrind -q ./debugged
}
exit $((failures > 0))
