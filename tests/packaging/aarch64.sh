#!/usr/bin/env bash
# Builds the viewer for aarch64 and runs the model's tests under qemu-user. Arguments go to CTest.
# It gives apt another architecture, so it runs only inside bare_root.sh.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../../packaging/common.sh"
if ! ischroot; then
    echo "Run this through tests/packaging/bare_root.sh" >&2
    exit 2
fi

dpkg --add-architecture arm64
# Qt cannot start programs under the QEMU of Debian 12.
qemu='qemu-user'
if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
    sed -n '1s/ bookworm / bookworm-backports /p' /etc/apt/sources.list >/etc/apt/sources.list.d/backports.list
    qemu+=/bookworm-backports
fi
apt-get update -qq
mapfile -t wanted < <(packages_for build)
libraries=()
for package in $(missing_packages "${wanted[@]}" | grep -e '-dev$'); do
    if [[ $package == llvm-* ]]; then
        # Only unpacked: what it depends on would have to run while it is installed.
        [[ -d /usr/include/${package%-dev} ]] ||
            (cd "$(mktemp -d)" && apt-get download -qq "$package:arm64" && dpkg-deb --extract ./*.deb /)
    elif [[ $(apt-cache show "$package") == *'Architecture: all'* ]]; then
        libraries+=("$package")
    else
        libraries+=("$package:arm64")
    fi
done
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends build-essential cmake ninja-build pkgconf \
    graphviz g++-aarch64-linux-gnu "$qemu" qt6-base-dev-tools pkgconf:arm64 "${libraries[@]}"
install_packages test

CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ PKG_CONFIG=aarch64-linux-gnu-pkg-config \
    cmake -B "$root/build" -S "$root" -G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CROSSCOMPILING_EMULATOR=/usr/bin/qemu-aarch64 -DCMAKE_BUILD_TYPE=None -DCAPVIEW_PRECOMPILE=ON
build capview model_tests
run_tests "$root/build" --label-regex '^model$' "$@"
