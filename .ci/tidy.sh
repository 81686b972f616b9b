#!/usr/bin/env bash
# Runs clang-tidy on the given sources, after a build in build/. A source that passed is skipped until it changes, or
# a header that it includes, the rules, the build files or an installed package does.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../packaging/common.sh"
cd "$root"

passed=${XDG_CACHE_HOME:-$HOME/.cache}/capview-tidy
mkdir -p "$passed"

# A line for each object file: its source, then the project's headers that went into it.
inputs=$(ninja -C build -t deps | awk '/^[^ ]/ { printf "\n" } /^ / && $1 !~ "^/usr/" { printf "%s ", $1 }' |
    sed "s,$root/,../,g")
setting=$({
    clang-tidy-22 --version
    git ls-files '*.clang-tidy' '*CMakeLists.txt' .ci/tidy.sh | xargs cat
    packages_for build | xargs dpkg-query --show 2>&1 || true
} | sha256sum)

# Prints a hash of all that a source's verdict depends on; nothing for a source that is not built.
fingerprint() {
    local paths
    read -ra paths < <(awk -v source="../$1" '$1 == source { printf "%s", $0 } END { print "" }' <<<"$inputs")
    ((${#paths[@]})) || return 0
    (cd build && echo "$setting $1" && cat "${paths[@]}") | sha256sum | cut -d ' ' -f 1
}

due=()
for source in "$@"; do
    stamp=$passed/$(fingerprint "$source")
    [[ -f $stamp ]] || due+=("$source" "$stamp")
done
echo "Checking $((${#due[@]} / 2)) of $# files"
((${#due[@]})) || exit 0

# Clang cannot read GCC's precompiled headers. Going without them also shows a missing include, which they hide.
mkdir -p build/tidy
sed -E 's/ -include [^ ]*cmake_pch\.hxx//' build/compile_commands.json >build/tidy/compile_commands.json

# Compiler warnings are left to the build, which makes them errors.
# shellcheck disable=SC2016 # The inner shell expands these.
printf '%s\0' "${due[@]}" | xargs -0 -n 2 -P "$cores" bash -c \
    'if said=$(clang-tidy-22 -p build/tidy --quiet --extra-arg=-Wno-error "$0" 2>&1); then touch "$1"; else echo "$said"; exit 1; fi'
