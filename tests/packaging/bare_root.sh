#!/usr/bin/env bash
# Runs a command in a clone of the project, in a Debian system that holds nothing else. Needs root and debootstrap.
# The system is made in the folder, and is kept for the next run.
set -euo pipefail
if (($# < 3)); then
    echo "Usage: $0 RELEASE FOLDER COMMAND..., as in $0 trixie /var/tmp/trixie packaging/test.sh" >&2
    exit 2
fi
project=$(realpath "$(dirname "$0")/../..")
system=$(realpath -m "$2")

[[ -x $system/usr/bin/git ]] || debootstrap --variant=minbase --include=git "$1" "$system"
# No package starts a service.
install /dev/stdin "$system/usr/sbin/policy-rc.d" <<<$'#!/bin/sh\nexit 101'
if [[ -d $system/capview ]]; then
    git -C "$system/capview" pull --quiet --rebase
else
    git clone --quiet "file://$project" "$system/capview"
fi

# The mounts are in a namespace of their own, and so end with the command.
# shellcheck disable=SC2016
unshare --mount bash -c '
    mount --bind "$0" "$0" && for folder in dev proc sys; do mount --rbind "/$folder" "$0/$folder"; done &&
        exec chroot "$0" env -i -C /capview HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"' "$system" "${@:3}"
