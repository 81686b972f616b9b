#!/usr/bin/env bash
# Installs what is missing, builds CapView, and runs all tests. Arguments go to CTest. Needs no display.
set -euo pipefail
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

install_packages build test
build all
run_tests "$root/build" "$@"
