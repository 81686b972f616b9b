#!/bin/bash
# Times CapView and the peers that are installed on the same inputs, and prints a Markdown table.
#
#     tests/bench/run.sh [ROW...]     every row if none is named; --list names them
#
# BUILD is the build folder (build), and RUNS the number of runs of which the quickest counts (5).
# DEBUG_CAPVIEW is a large build with debug data, for the row debug-data (build-sanitize/bin/capview).
# Inputs are kept in $BUILD/bench-inputs, about 3 GB; delete that folder to have them made again.
set -euo pipefail
export LC_ALL=C DEBUGINFOD_URLS=''

here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "${BUILD:-$here/../../build}")
runs=${RUNS:-5}
capview=$build/bin/capview
programs=$build/tests/bench
inputs=$build/bench-inputs
flamegraph=$(command -v flamegraph.pl || echo /usr/share/perl5/Devel/NYTProf/flamegraph.pl)
rows=(callgrind-clang callgrind-cycle callgrind-small folded perf-script pprof trace cap
    cap-recorded perf-recorded folded-unsorted folded-templates folded-gzip cap-deep cap-wide cap-threads cap-tenth
    thousand-files perf-data-cpp perf-data-make perf-data-python perf-data-1gb debug-data
    heaptrack-python heaptrack-compiler massif dhat heapprofile pstats pstats-small jfr firefox bpftrace)

has() { command -v "$1" >/dev/null; }

# Takes a file, a frequency and a command. The binaries stay where they are, so they need no copies in perf's cache.
sample() {
    perf record --no-buildid-cache --no-bpf-event -e cpu-clock --call-graph dwarf -m 8M -o "$1" -F "$2" -- "${@:3}" ||
        (($? == 124))
}

# Runs GCC's compiler on a little C++, under the command that is given.
compile_under() {
    "$@" "$(g++ -print-prog-name=cc1plus)" -quiet -imultiarch "$(g++ -print-multiarch)" -D_GNU_SOURCE -o /dev/null \
        <<<'#include <map>
            #include <string>
            int count(std::map<std::string, int>& counts) { return ++counts["word"]; }'
}

# Writes a row's input to the given path. Fails if a tool that it takes is missing or not allowed.
make_input() {
    local generate=$programs/bench_generate
    case $1 in
    callgrind-clang)
        valgrind --tool=callgrind --dump-instr=yes --separate-callers=3 --callgrind-out-file="$2" \
            clang++-19 -O2 -c -x c++ -o "$scratch/clang.o" - <<<'#include <map>
                #include <string>
                int count(std::map<std::string, int>& counts) { return ++counts["word"]; }'
        ;;
    callgrind-small) valgrind --tool=callgrind --callgrind-out-file="$2" "$programs/bench_workload_plain" ;;
    cap-recorded) "$capview" record -o "$2" -- "$programs/bench_workload_hooked" 300 ;;
    perf-recorded)
        perf record --no-buildid-cache -e cpu-clock:u -F 10000 -g -o "$scratch/perf.data" \
            "$programs/bench_workload_plain" 10000 &&
            perf script -i "$scratch/perf.data" >"$2"
        ;;
    perf-data-cpp) sample "$2" 1000 timeout 5 "$programs/bench_workload_debug" 100000000 ;;
    perf-data-1gb) sample "$2" 20000 timeout 6 "$programs/bench_workload_debug" 100000000 ;;
    perf-data-make)
        sample "$2" 500 make -B -j2 -C "$scratch" VPATH="$here" CXXFLAGS="-O2 -g -std=c++20 -I$here/../.." workload.o callgrind_input.o
        ;;
    perf-data-python)
        sample "$2" 500 timeout 10 /usr/bin/python3 -m timeit -n 1000000 -s 'import ast, inspect' \
            'ast.dump(ast.parse(inspect.getsource(inspect)))'
        ;;
    debug-data)
        "$generate" callgrind-cycle >"$scratch/cycle" &&
            "$capview" record --sample -o "$scratch/debug.cap" -- \
                "${DEBUG_CAPVIEW:-$here/../../build-sanitize/bin/capview}" report "$scratch/cycle" &&
            mv "$scratch/debug.cap" "$2"
        ;;
    heaptrack-python)
        PYTHONMALLOC=malloc heaptrack -o "$2" /usr/bin/python3 -m timeit -n 20 -r 1 -s 'import ast, inspect' \
            'ast.dump(ast.parse(inspect.getsource(inspect)))' && mv "$2.zst" "$2"
        ;;
    heaptrack-compiler) compile_under heaptrack -o "$2" && mv "$2.zst" "$2" ;;
    massif) compile_under valgrind --tool=massif --threshold=0.01 --massif-out-file="$2" ;;
    dhat) compile_under valgrind --tool=dhat --num-callers=50 --dhat-out-file="$2" ;;
    heapprofile)
        node --heap-prof --heap-prof-interval=16 --heap-prof-dir="${2%/*}" --heap-prof-name="${2##*/}" \
            -e 'require("module").builtinModules.forEach(name => require(name))'
        ;;
    pstats)
        awk 'BEGIN {
            for (f = 0; f < 100000; f++)
                printf "def f%d(n): return n and f%d(n - 1) + f%d(n - 1) + len(str(n))\n", f, f * 7 % 1e5, (f * 13 + 1) % 1e5
            print "for f in range(100000): globals()[f\"f{f}\"](1)"
        }' >"$scratch/many.py" && /usr/bin/python3 -m cProfile -o "$2" "$scratch/many.py"
        ;;
    pstats-small) /usr/bin/python3 -m cProfile -o "$2" -m pydoc asyncio ;;
    jfr)
        jdeps -J-XX:StartFlightRecording="filename=$2,settings=profile,jdk.ExecutionSample#period=1ms" -verbose \
            --add-modules ALL-SYSTEM
        ;;
    pprof) "$generate" pprof | gzip >"$2" ;;
    folded-gzip) "$generate" folded-unsorted | gzip >"$2" ;;
    cap-tenth) "$generate" cap 200000 >"$2" ;;
    thousand-files) mkdir -p "$2" && for seed in {1..1000}; do "$generate" cap 1000 "$seed" >"$2/$seed.cap"; done ;;
    *) "$generate" "$1" >"$2" ;;
    esac
}

# Prints the microseconds and the peak kilobytes of a command.
to_exit() {
    local start=${EPOCHREALTIME/./}
    /usr/bin/time -f %M -o "$scratch/peak" "$@" >/dev/null 2>>"$scratch/log" || return
    echo "$((${EPOCHREALTIME/./} - start)) $(<"$scratch/peak")"
}

# The same for a window, up to the last moment at which it worked before resting for half a second.
to_idle() {
    local start=${EPOCHREALTIME/./} now busy ticks=0 stat peak pid
    DISPLAY=:$display QT_QPA_PLATFORM=xcb XDG_CONFIG_HOME=$scratch/config DBUS_SESSION_BUS_ADDRESS=$bus \
        "$@" >/dev/null 2>>"$scratch/log" &
    pid=$! now=$start busy=$start
    while ((now - busy < 500000)); do
        sleep 0.01
        if ! read -ra stat 2>/dev/null <"/proc/$pid/stat"; then
            wait "$pid"
            echo "$1 ended by itself, with status $?" >>"$scratch/log"
            return 1
        fi
        now=${EPOCHREALTIME/./}
        if ((stat[13] + stat[14] != ticks)) || [[ ${stat[2]} != S ]]; then
            ticks=$((stat[13] + stat[14])) busy=$now
        fi
    done
    peak=$(awk '/^VmHWM/ { print $2 }' "/proc/$pid/status")
    kill "$pid"
    echo "$((busy - start)) $peak"
}

# The quickest of some runs. What takes over five seconds runs once.
quickest() {
    local run result results=()
    for ((run = 0; run < runs; run++)); do
        result=$("$@") || { tail -n 1 "$scratch/log" >&2 && return 1; }
        results+=("$result")
        ((${result% *} < 5000000)) || break
    done
    printf '%s\n' "${results[@]}" | sort -n | sed -n 1p
}

# Takes the input's name and bytes, how CapView ran, its result, and optionally a peer's name and result.
print_line() {
    awk -v name="$1" -v bytes="$2" -v how="$3" -v ours="$4" -v peer="${5:-}" -v theirs="${6:-}" 'BEGIN {
        split(ours, our); split(theirs, their)
        printf "| %s | %.1f MB | %s | %.2f s | %.0f MB/s | %.0f MB |", name, bytes / 1e6, how, our[1] / 1e6,
            bytes / our[1], our[2] * 1024 / 1e6
        if (theirs == "")
            print peer == "" ? " | | | | |" : " " peer " | failed | | | |"
        else
            printf " %s | %.2f s | %.0f MB | %.1f | %.2f |\n", peer, their[1] / 1e6, their[2] * 1024 / 1e6,
                their[1] / our[1], our[2] / their[2]
    }'
}

# Compares a recording's self costs with those of perf report, to the nanosecond. perf splits no code that lacks names.
agreement() {
    awk -v name="$1" '
        FILENAME == ARGV[1] { total += $1; ours[$2] += $1; ours[$2, $3] += $1; next }
        NF >= 4 {
            total -= $1; theirs[$2] += $1; sub(/@@.*/, "", $4)
            if ($4 !~ /^0x/ && !(($2, $4) in named) && top < 20) order[++top] = $2 SUBSEP $4
            named[$2, $4] += $1
        }
        END {
            for (module in theirs) { modules++; sameModules += ours[module] == theirs[module] }
            for (rank = 1; rank <= top; rank++) same += ours[order[rank]] == named[order[rank]]
            printf "| %s | %.0f ns | %d of %d | %d of %d |\n", name, total, sameModules, modules, same, top
        }' <("$programs/bench_self_costs" "$inputs/$1") <(perf report --stdio --quiet --no-children --call-graph none \
            --no-inline --no-demangle --fields period,dso,symbol -i "$inputs/$1" 2>>"$scratch/log")
}

# A screen of its own, and a message bus, without which KCachegrind does not start.
start_display() {
    [[ -z ${display:-} ]] || return 0
    mkfifo "$scratch/display"
    Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1920x1080x24 3>"$scratch/display" 2>>"$scratch/log" &
    servers+=($!)
    read -r display <"$scratch/display"
    bus=unix:path=$scratch/bus
    if has dbus-daemon; then
        mkfifo "$scratch/address"
        dbus-daemon --session --nofork --address="$bus" --print-address >"$scratch/address" 2>>"$scratch/log" &
        servers+=($!)
        read -r bus <"$scratch/address"
    fi
}

run_row() {
    local input=$inputs/$1 files bytes ours peer='' theirs=''
    if [[ ! -e $input ]] && ! { make_input "$1" "$input.part" >"$scratch/log" 2>&1 && mv "$input.part" "$input"; }; then
        echo "$1 is left out: $(tail -n 1 "$scratch/log")" >&2
        return
    fi
    mapfile -t files < <(find "$input" -type f)
    bytes=$(cat "${files[@]}" | wc -c)
    ours=$(quickest to_exit "$capview" report --top 5 "${files[@]}")
    if [[ $1 == folded && -e $flamegraph ]]; then
        peer=flamegraph.pl theirs=$(quickest to_exit perl "$flamegraph" "$input") || true
    elif [[ $1 == pprof ]] && has go; then
        peer='pprof -top' theirs=$(quickest to_exit go tool pprof -top -symbolize=none "$input") || true
    elif [[ $1 == massif ]]; then
        peer=ms_print theirs=$(quickest to_exit ms_print "$input") || true
    elif [[ $1 == heaptrack-* ]]; then
        # It tells the packing by the name.
        ln -sf "$input" "$scratch/heaptrack.zst"
        peer=heaptrack_print theirs=$(quickest to_exit heaptrack_print "$scratch/heaptrack.zst") || true
    elif [[ $1 == pstats* ]]; then
        peer=pstats theirs=$(quickest to_exit /usr/bin/python3 -c \
            'import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats("tottime").print_stats(5)' "$input") || true
    elif [[ $1 == jfr ]]; then
        ln -sf "$input" "$scratch/input.jfr"
        peer='jfr print' theirs=$(quickest to_exit jfr print --stack-depth 64 "$scratch/input.jfr") || true
    elif [[ $1 == perf-data-* ]]; then
        agreement "$1" >>"$scratch/agreement"
        peer='perf report --no-inline' theirs=$(quickest to_exit perf report --stdio --no-inline -i "$input") || true
    fi
    print_line "$1" "$bytes" report "$ours" "$peer" "$theirs"

    [[ $1 == callgrind-* || $1 == cap || $1 == perf-data-* ]] && has Xvfb || return 0
    start_display
    ours=$(quickest to_idle "$capview" "$input")
    if [[ $1 == perf-data-* ]]; then
        peer='' theirs=''
        if has hotspot; then
            peer=Hotspot theirs=$(quickest to_idle hotspot "$input") || true
        fi
    elif [[ $1 != cap ]] && has kcachegrind && has dbus-daemon; then
        # It recurses through cycles, and overflows the usual stack on a long one.
        peer=KCachegrind theirs=$(quickest to_idle prlimit --stack=$((1 << 29)) kcachegrind "$input") || true
    fi
    print_line "$1" "$bytes" window "$ours" "$peer" "$theirs"
}

for row in "$@"; do
    if [[ " ${rows[*]} " != *" $row "* ]]; then
        echo "Rows: ${rows[*]}"
        [[ $row == --list ]] && exit 0 || exit 2
    fi
done
(($# == 0)) || rows=("$@")

scratch=$(mktemp -d)
servers=()
trap '((${#servers[@]} == 0)) || kill "${servers[@]}"; rm -rf "$scratch"' EXIT
cmake --build "$build" --target capview bench_generate bench_workload_plain bench_workload_hooked bench_workload_debug \
    bench_self_costs window_bench time_bench source_bench >&2
mkdir -p "$inputs"

echo '| Input | Size | Run as | Time | Rate | Memory | Peer | Its time | Its memory | Times as fast | Share of memory |'
echo '|---|---|---|---|---|---|---|---|---|---|---|'
for row in "${rows[@]}"; do
    run_row "$row"
done

if [[ -s $scratch/agreement ]]; then
    printf '\n| Input | Total, less perf'"'"'s | Modules that agree | Top functions that agree |\n|---|---|---|---|\n'
    cat "$scratch/agreement"
fi

# What each action in the window takes, on the largest tree.
if [[ " ${rows[*]} " == *" cap "* ]]; then
    echo
    QT_QPA_PLATFORM=offscreen "$programs/window_bench" "$inputs/cap" expanded 2>>"$scratch/log"
    for events in samples spans lanes; do
        printf '\nTen million events: %s\n\n' "$events"
        QT_QPA_PLATFORM=offscreen "$programs/time_bench" "$events" 2>>"$scratch/log"
    done
fi

for row in "${rows[@]}"; do
    if [[ ($row == callgrind-clang || $row == debug-data) && -e $inputs/$row ]]; then
        printf '\nThe Source tab: %s\n\n' "$row"
        QT_QPA_PLATFORM=offscreen "$programs/source_bench" "$inputs/$row" 2>>"$scratch/log"
    fi
done
