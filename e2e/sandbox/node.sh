#!/usr/bin/env bash
# Process 1 of a node's mount and PID namespaces, which last as long as it does: node.sh NODE_DIR
# DEVICE_DIR. containerd, the kubelet and the executor join them, and so can die one at a time.
set -euo pipefail

bind() {
  mkdir -p "$1" "$2"
  mount -n --bind "$1" "$2"
}

# A kubelet sets these for the whole machine unless it reads the values that it wants.
pretend_sysctls() {
  local setting file
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    [[ -e /proc/sys/${setting%=*} ]] || continue
    file=$(mktemp -p "$1" sysctl.XXXXXX)
    echo "${setting#*=}" >"$file"
    mount -n --bind "$file" "/proc/sys/${setting%=*}"
  done
}

# What the executor is shown as the host's root, so that no NVIDIA software on the real machine
# counts. It has a driver container, and its parts are at the same paths in the node.
pretend_host() {
  bind "$1/run/nvidia" /run/nvidia
  bind "$1/run/cdi" /run/cdi
  bind /proc "$1/proc"
  cp -R "$(dirname "${BASH_SOURCE[0]}")/../target/driver" /run/nvidia/driver
}

main() {
  local path
  bind "$1/kubelet" /var/lib/kubelet
  bind "$2" /run/gpu-sim
  for path in /run/containerd /run/netns /var/lib/containerd /var/lib/cni /var/log/pods \
    /var/log/containers; do
    mkdir -p "$path"
    mount -n -t tmpfs -o mode=755 tmpfs "$path"
  done
  pretend_sysctls "$1"
  pretend_host "$1/host"
  # As on a host with systemd. A pod that follows the host's mounts needs it.
  mount -n --make-rshared /
  touch "$1/mounted"
  # Waiting reaps the orphans too, such as containerd's shims.
  while true; do sleep 86400; done
}

main "$@"
