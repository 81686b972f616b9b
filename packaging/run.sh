#!/usr/bin/env bash
# Installs what is missing, builds CapView, and opens the given files, or the demo without any.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

install_packages build </dev/null
build capview </dev/null
exec "$root/build/bin/capview" "${@:---demo}"
