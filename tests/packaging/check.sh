#!/usr/bin/env bash
# Installs and packages the build in the given folder, and checks the results as a desktop would see them.
set -euo pipefail
build=$(realpath "$1")
demo=$(realpath "$(dirname "$0")/../../resources/demo/demo.cap")
id=$(sed -n 's/^set(CAPVIEW_APP_ID \(.*\))$/\1/p' "$(dirname "$0")/../../CMakeLists.txt")
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME=$scratch LC_ALL=C.UTF-8
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_CURRENT_DESKTOP
passed=0 failed=0

# check WHAT COMMAND...
check() {
    if "${@:2}" >output 2>&1; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $1"
        cat output
    fi
}

# prints PATTERN COMMAND...: the command succeeds, and a line of its output matches.
prints() {
    local text
    text=$("${@:2}" 2>&1) && grep -qE -- "$1" <<<"$text" && return
    echo "$text"
    return 1
}

# is_silent COMMAND...: the command succeeds without a word.
is_silent() {
    local text
    text=$("$@" 2>&1) && [[ -z $text ]] && return
    echo "$text"
    return 1
}

check_prefix() {
    local file
    for file in include/capview/cap.h share/man/man1/capview.1 share/doc/capview/recording.md \
        "share/applications/$id.desktop" "share/metainfo/$id.metainfo.xml" "share/mime/packages/$id.xml" \
        "share/icons/hicolor/scalable/apps/$id.svg"; do
        check "$1 holds $file" test -s "$1/$file"
    done
    for file in libcapprof.so capprof.pc CapViewConfig.cmake; do
        check "$1 holds $file" prints . find "$1" -name "$file"
    done
    check "$1 reports" prints sitegen "$1/bin/capview" report "$demo"
    rm -f sort.cap
    check "$1 records" "$1/bin/capview" record --imports sort -- sort "$demo"
    check "$1 recorded calls" prints libc "$1/bin/capview" report sort.cap
}

check_descriptions() {
    local command
    check "desktop entry" is_silent desktop-file-validate "$1/applications/$id.desktop"
    check "AppStream data" appstreamcli validate --no-net "$1/metainfo/$id.metainfo.xml"
    check "manual page" is_silent groff -man -ww -z "$1/man/man1/capview.1"
    for command in $(capview --help | sed -n '/^Commands:/,$s/^  \([a-z]*\) .*/\1/p'); do
        check "manual page has $command" prints "^ +$command " man -l "$1/man/man1/capview.1"
    done
}

# file_has_type NAME TYPE CONTENT
file_has_type() {
    printf '%b' "$3" >"$1"
    check "$1 is $2" prints "content-type: ($2)$" gio info -a standard::content-type "$1"
}

check_file_types() {
    local dump=application/x-capview-dump title='Call Profile of a  -  01/02/2027  13:49:17\n' type
    file_has_type a.cap $dump "$title"
    file_has_type marked.cap $dump "\xef\xbb\xbf$title"
    file_has_type a.end $dump "$title"
    file_has_type nameless $dump "$title"
    file_has_type packets.cap application/vnd.tcpdump.pcap '\xd4\xc3\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0\xff\xff\0\0\1\0\0\0'
    file_has_type newer.cap application/x-pcapng \
        '\n\r\r\n\x1c\0\0\0\x4d\x3c\x2b\x1a\1\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\x1c\0\0\0'
    file_has_type callgrind.out.4711 application/x-kcachegrind '# callgrind format\n'
    file_has_type perf.data application/x-perf-data 'PERFILE2\x68\0\0\0'
    file_has_type a.speedscope.json 'application/x-profile\+json' '{}'
    file_has_type other.json application/json '{}'

    check "a dump opens in CapView" prints "^Default.*: $id.desktop" gio mime $dump
    for type in application/x-{kcachegrind,profile,perf-data,pprof,heaptrack,valgrind-massif,profile+json} \
        application/x-{pstats,java-flight-recording} text/x-folded-stacks; do
        check "CapView is offered for $type" prints "^\s+$id.desktop" gio mime "$type"
    done
    for type in application/x-kcachegrind application/json application/x-profile+json; do
        check "$type keeps its program" prints '^Default.*: rival.desktop' gio mime "$type"
    done
}

# eventually COMMAND...: the command succeeds within a minute.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

# check_own_window PLUGIN VARIABLE=VALUE...: the tarball's window opens on that display, with no Qt but its own.
check_own_window() {
    env -u DISPLAY -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM "${@:2}" tarball/bin/capview --demo >"$1.log" 2>&1 &
    local window=$!
    check "the window takes $1 from the tarball" eventually grep -q "tarball/bundle/plugins/.*/$1" /proc/$window/maps
    check "the window on $1 draws its icon" eventually grep -q 'tarball/bundle/plugins/iconengines' /proc/$window/maps
    check "the window on $1 takes no other Qt" is_silent sed -n '/tarball\/bundle/d; /[Qq]t6/p' /proc/$window/maps
    [[ $1 == libqxcb ]] || check "the window has its app id" eventually grep -qF "set_app_id(\"$id\")" "$1.log"
    check "the window on $1 stays open" kill $window
}

check_bundle() {
    local file licences=tarball/share/doc/capview/licences
    for file in tarball/bundle/{lib,plugins/*}/*; do
        file=${file##*/}
        check "$file has a licence" test -f "$licences/$(sed -n "s/^$file: \(.*\), from .*/\1/p" $licences/README)"
    done

    mkdir -m 700 run
    XDG_RUNTIME_DIR=$scratch/run weston --backend=headless-backend.so --socket=display --no-config >/dev/null 2>&1 &
    Xvfb -displayfd 3 3>display >/dev/null 2>&1 &
    check "the displays start" eventually test -S run/display -a -s display
    check_own_window libqwayland XDG_RUNTIME_DIR="$scratch/run" WAYLAND_DISPLAY=display WAYLAND_DEBUG=1
    check_own_window libqxcb DISPLAY=":$(<display)"
}

# Both a recorded program and a tool tell their environment, and which copy they get of a library that the tarball has.
check_nothing_inherited() {
    local child
    mkdir tools
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' '{ env; grep pcre2 /proc/self/maps; } >"$0.seen"' "exec $(command -v dot) \"\$@\"" |
        tee tools/program >tools/dot
    chmod +x tools/*
    check "the tarball has grep's library" test -s tarball/bundle/lib/libpcre2-8.so.0
    check "a program is recorded" env -i PATH=/usr/bin tarball/bin/capview record -- tools/program -V
    check "a tool is run" env -i PATH="$scratch/tools:/usr/bin" tarball/bin/capview export --view graph -o a.svg "$demo"
    for child in program dot; do
        check "$child gets the system's library" grep -q ' /usr/lib/.*libpcre2' tools/$child.seen
        check "$child inherits nothing" is_silent sed -nE '/bundle|^(LD_LIBRARY_PATH|QT_)/p' tools/$child.seen
    done
}

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first "moved é"
check_prefix "moved é"

# A desktop with the standard types and one other program, whose name sorts after ours.
mkdir -p system/{mime/packages,applications}
cp /usr/share/mime/packages/freedesktop.org.xml system/mime/packages
printf '%s\n' '[Desktop Entry]' Type=Application Name=Rival 'Exec=true %f' \
    'MimeType=application/x-kcachegrind;application/json;' >system/applications/rival.desktop
export PATH="$scratch/moved é/bin:$PATH" XDG_DATA_DIRS="$scratch/moved é/share:$scratch/system"
update-mime-database "$scratch/system/mime"
update-desktop-database system/applications
check_descriptions "moved é/share"
check_file_types

cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages" >/dev/null
mkdir tarball
tar -xf packages/*.tar.gz -C tarball --strip-components 1
dpkg-deb --extract packages/*.deb deb
for prefix in tarball deb/usr; do
    check_prefix $prefix
    check "$prefix holds no database" is_silent find $prefix -name '*.cache'
done
check_bundle
check_nothing_inherited
check "the .deb brings no libraries" is_silent find deb -name 'libQt*'
for package in graphviz qt6-wayland linux-perf jdk; do
    check "the .deb names $package" prints "$package" dpkg-deb --field packages/*.deb Recommends Suggests
done
for package in libqt6gui6 libqt6svg6 fonts-dejavu-core shared-mime-info; do
    check "the .deb depends on $package" prints "$package" dpkg-deb --field packages/*.deb Depends
done

# The .deb's types join the standard ones in a single database, where ties between patterns may fall differently.
cp -r deb/usr/share/{mime,applications} system
export XDG_DATA_DIRS=$scratch/system
update-mime-database "$scratch/system/mime"
update-desktop-database system/applications
check_file_types

echo "packaging: $passed passed, $failed failed"
((failed == 0))
