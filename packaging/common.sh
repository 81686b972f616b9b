# shellcheck shell=bash
# Shared by the scripts that install what is missing and build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cores=$(getconf _NPROCESSORS_ONLN)

# Prints the packages under the given headings of packages.txt.
packages_for() {
    local group
    for group in "$@"; do
        sed -n "/^\[$group\]/,/^\$/{/^[[#]/!p}" "$root/packaging/packages.txt"
    done | xargs -n 1
}

# Prints those of the given packages that are not installed. Of `a|b` it takes the first that apt has.
# Those that apt does not have are printed after a question mark.
missing_packages() {
    tr '|' ' ' <<<"$*" | LC_ALL=C xargs apt-cache policy 2>/dev/null | awk -v wanted="$*" '
        /^[^ ]/ { name = substr($0, 1, length($0) - 1) }
        $1 == "Installed:" { installed[name] = $2 != "(none)" }
        $1 == "Candidate:" && $2 != "(none)" { offered[name] }
        END {
            for (each = 1; each <= split(wanted, packages, " "); each++) {
                count = split(packages[each], names, "|")
                for (first = 1; first <= count && !(names[first] in offered); first++);
                if (first > count) print "?" packages[each]
                else if (!installed[names[first]]) print names[first]
            }
        }'
}

# Installs what is missing under the given headings. What cannot be had is only named, as it may be there in another way.
install_packages() {
    local wanted missing unknown as_root=()
    mapfile -t wanted < <(packages_for "$@")
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here, so nothing is installed for you. These Debian packages are needed:" >&2
        fold -s <<<"${wanted[*]}" >&2
        return
    fi
    [[ -n $(missing_packages "${wanted[@]}") ]] || return 0
    ((EUID == 0)) || as_root=(sudo)
    # One source that is out of reach fails this, though the others will do.
    "${as_root[@]}" apt-get update -qq || true
    mapfile -t missing < <(missing_packages "${wanted[@]}" | grep -v '^?')
    unknown=$(missing_packages "${wanted[@]}" | sed -n 's/^?//p' | xargs)
    [[ -z $unknown ]] || echo "This system's apt does not have $unknown; going on without." >&2
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Builds the given targets in build/, optimised.
build() {
    [[ -f $root/build/build.ninja || -f $root/build/Makefile ]] || cmake -S "$root" -B "$root/build" -G Ninja -DCMAKE_BUILD_TYPE=Release
    cmake --build "$root/build" --parallel "$cores" --target "$@"
}

# Runs the tests of the given build folder. Further arguments go to CTest.
run_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$cores" "${@:2}"
}
