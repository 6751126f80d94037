#!/usr/bin/env bash
# Process 1 of a sandbox: init.sh CGROUP_NAME DIR COMMAND...
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=e2e/sandbox/cgroups.sh
source "$here/cgroups.sh"

# Hides each host directory under a tmpfs, except for the paths in keep: some build servers put
# their checkouts in /var/lib.
cover() {
  local target path fd kept=()
  for path in "${keep[@]}"; do
    [[ -d $path ]] || continue
    for target; do
      if [[ $path == "$target"/* ]]; then
        exec {fd}<"$path"
        kept[fd]=$path
      fi
    done
  done
  for target; do mount -n -t tmpfs -o mode=755 tmpfs "$target"; done
  for fd in "${!kept[@]}"; do
    mkdir -p "${kept[fd]}"
    mount -n --no-canonicalize --rbind "/proc/$$/fd/$fd" "${kept[fd]}"
    exec {fd}<&-
  done
}

main() {
  if [[ $1 != --entered ]]; then
    enter_cgroups "$1"
    exec unshare --cgroup "$here/init.sh" --entered "${@:2}"
  fi
  keep=("$(readlink -f "$here/../..")" "$MIGSLOT_TOOLS" "$JAVA_HOME" "$2")
  cover /run /var/lib /var/log
  remount_cgroups
  ip link set lo up
  export HOME=/run/migslot/home TMPDIR=/run/migslot/tmp PATH=$MIGSLOT_TOOLS/containerd/bin:$PATH
  mkdir -p "$HOME" "$TMPDIR"
  # No exec: bash stays, to reap the orphans that the kernel hands to process 1.
  "${@:3}"
  exit
}

main "$@"
