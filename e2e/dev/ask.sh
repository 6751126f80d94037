#!/usr/bin/env bash
# On a sandbox's network, sends its arguments to io.migslot.e2e.dev.Supervisor and relays the answer.
set -euo pipefail

exec 3<>/dev/tcp/127.0.0.1/8700
printf '%s\0' "$#" "$@" >&3
read -r status <&3 || { echo "dev: the cluster stopped before it answered" >&2 && exit 1; }
if [[ $status == 0 ]]; then cat <&3; else cat <&3 >&2; fi
exit "$status"
