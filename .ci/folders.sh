#!/usr/bin/env bash
# Fails if a source lies loose in model/, or if folders include each other, directly or in a ring.
set -euo pipefail
cd "$(dirname "$0")/.."

if loose=$(find model -maxdepth 1 -type f ! -name CMakeLists.txt | grep .); then
    echo "These belong in a folder of model/: $loose" >&2
    exit 1
fi

# A line for each include: the folder of the file, and that of the header. A processor's folder counts as part of
# the one that holds it. tsort names any ring, and fails.
grep -rE --include='*.h' --include='*.cpp' '^#include "(app|model|views)/' app model views |
    sed -E 's,/x86_64/,/,g; s,^(.*)/[^/:]*:#include "(.*)/[^/]*".*,\1 \2,' | tsort >/dev/null
