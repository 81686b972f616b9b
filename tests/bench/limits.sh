#!/bin/bash
# Streams endless input past each limit, under a cap on memory and time, and prints a Markdown table of the refusals.
#
#     tests/bench/limits.sh [ROW...]     every row if none is named
#
# BUILD is the build folder (build), MEMORY the cap in megabytes (12000) and SECONDS_EACH the cap on time (300).
# Fails unless each run ends with status 1, as a refusal does.
set -u
export LC_ALL=C

capview=${BUILD:-$(dirname "$0")/../../build}/bin/capview
rows=(nodes arcs functions depth depth-perf sections sections-callgrind metrics name line json-depth json-flaw
    json-value pprof packing input)

# Lines of a prefix, a number that counts up, and a suffix.
numbered() { paste -d '\0' <(yes "$1") <(seq 1 inf) <(yes "$2"); }
letters() { tr '\0' x </dev/zero; }
comments() { echo 'a;b 1' && yes "#$(letters | head -c 60000)"; }

input_for() {
    case $1 in
    nodes) numbered f "$(printf ';g%s' {1..19}) 1" ;;
    arcs)
        local calls caller
        calls=$(printf 'cfn=(%s)\ncalls=1 1\n1 1\n' {1..20000})
        echo 'events: Ir' && seq 20000 | sed 's/.*/fn=(&) f&/'
        for caller in {1..20000}; do printf 'fn=(%s)\n%s\n' "$caller" "$calls" || return; done
        ;;
    functions) numbered 'main;f' ' 1' ;;
    depth) echo 'T h r e a d #1:' && numbered '' $'\ta:f\t1\t1\t1\t1\t1\t1\tn/a\tn/a' ;;
    depth-perf) echo 'mill 1 1.0: 1 cycles:' && yes $'\t1a f (/a)' ;;
    sections) numbered 'mill ' ' 1.0: 1 cycles: 1a f (/a)' ;;
    sections-callgrind) echo 'events: Ir' && numbered 'fn=f' '|1 1|part: 1' | tr '|' '\n' ;;
    metrics) numbered 'mill 1 1.0: 1 event' ': 1a f (/a)' ;;
    name) echo 'a;b 1' && letters | head -c 2M && echo ' 1' ;;
    line) echo 'a;b 1' && letters ;;
    json-depth) echo '{"traceEvents":' && yes '[' ;;
    json-flaw) echo '{"traceEvents":' && yes '[' | head -n 200 && yes '1,]' ;;
    json-value) printf '{"traceEvents":[{"name":"' && letters ;;
    pprof) printf '\x0a\x04\x08\x01\x10\x02\x32\x00' && yes $'\x32\x65'"$(letters | head -c 100)" ;;
    packing) comments | zstd -1 ;;
    input) comments ;;
    esac
}

(($# == 0)) || rows=("$@")
status=0
echo '| Limit | Time | Processor time | Memory | Message |'
echo '|---|---|---|---|---|'
for row in "${rows[@]}"; do
    input_for "$row" 2>/dev/null | (
        ulimit -v $((${MEMORY:-12000} * 1000))
        /usr/bin/time -q -f '%x %e %U %S %M' timeout "${SECONDS_EACH:-300}" "$capview" report - 2>&1 >/dev/null
    ) | awk -v row="$row" '{ message = last; last = $0 } END {
        split(last, used); sub(/^capview: (standard input: )?/, "", message)
        printf "| %s | %.2f s | %.2f s | %.0f MB | %s |\n", row, used[2], used[3] + used[4], used[5] * 1.024 / 1000, message
        exit used[1] != 1
    }' || status=1
done
exit $status
