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

install_packages() {
    local package missing=() as_root=()
    if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
        echo "This is not Debian 12, so nothing is installed for you. Its packages that are needed are:" >&2
        packages_for "$@" | xargs | fold -s >&2
        return
    fi
    while read -r package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done < <(packages_for "$@")
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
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
