#!/usr/bin/env bash
# Fails if a source lies loose in model/, if what is particular to a processor lies outside its folders, or if folders
# include each other, directly or in a ring.
set -euo pipefail
cd "$(dirname "$0")/.."

if loose=$(find model -maxdepth 1 -type f ! -name CMakeLists.txt | grep .); then
    echo "These belong in a folder of model/: $loose" >&2
    exit 1
fi

particular='\b(EM_[0-9A-Z_]+|R_(X86_64|386|AARCH64|ARM)_\w+|REG_[RE][A-Z0-9]{2}|__builtin_ia32_\w+|_mm[0-9]*_\w+|Zydis[A-Z]\w+|GLIBC_[0-9])'
particular+='|intrin\.h|arm_neon|__(x86_64|aarch64|SSE[0-9_]*|AVX[0-9]*)__|asm( volatile)? ?\(".*%|-m(no-)?(sse|avx)'
if grep -rnE --exclude-dir=x86_64 --exclude-dir=arm "$particular" app model views >&2; then
    echo "These lines belong in the folder of their processor." >&2
    exit 1
fi

# A line for each include: the folder of the file, and that of the header. A processor's folder counts as part of
# the one that holds it. tsort names any ring, and fails.
grep -rE --include='*.h' --include='*.cpp' '^#include "(app|model|views)/' app model views |
    sed -E 's,/(x86_64|arm)/,/,g; s,^(.*)/[^/:]*:#include "(.*)/[^/]*".*,\1 \2,' | tsort >/dev/null
