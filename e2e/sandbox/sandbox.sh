#!/usr/bin/env bash
# Runs a command as root in network, mount, PID and cgroup namespaces of its own. When the command
# or this script ends, however it ends, the kernel kills what is inside and drops its mounts.
#
#   sandbox.sh run DIR COMMAND...     in the foreground
#   sandbox.sh start DIR COMMAND...   in the background, with its output in DIR/sandbox.log
#   sandbox.sh join DIR COMMAND...    as the calling user, on the network of DIR's sandbox
#   sandbox.sh stop DIR               returns when nothing of it is left
#   sandbox.sh running DIR            answers by exit status, and needs no root
#
# DIR names the sandbox. What root wrote there is handed to the calling user at the end.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=e2e/sandbox/cgroups.sh
source "$here/cgroups.sh"

# Sets keeper (this script) and holder (a process on the sandbox's network).
running() {
  [[ -f $dir/sandbox.pid ]] && read -r keeper holder <"$dir/sandbox.pid" && alive "$keeper"
}

run() {
  local name status=0 holder=''
  remove_stale_cgroups
  name=migslot.$(process_id $$)
  trap 'status=129; end_sandbox' HUP
  trap 'status=130; end_sandbox' INT
  trap 'status=143; end_sandbox' TERM
  # In the background, because bash runs no trap while a foreground command lasts.
  env -i PATH="$PATH" JAVA_HOME="${JAVA_HOME-}" MIGSLOT_TOOLS="${MIGSLOT_TOOLS-}" LANG=C.UTF-8 \
    setpriv --pdeathsig KILL unshare --net --mount --ipc --uts --pid --mount-proc --kill-child \
    "$here/init.sh" "$name" "$dir" "$@" <&0 &
  holder=$!
  ((status == 0)) || end_sandbox
  echo "${name#migslot.} $holder" >"$dir/sandbox.pid"
  wait "$holder" 2>/dev/null || status=$((status == 0 ? $? : status))
  trap '' HUP INT TERM
  wait "$holder" 2>/dev/null || true
  remove_cgroups "$name"
  rm -f "$dir/sandbox.pid"
  [[ -z $caller ]] || chown -R -h "$caller" "$dir"
  exit "$status"
}

end_sandbox() {
  [[ -z $holder ]] || kill -KILL "$holder" 2>/dev/null || true
}

start() {
  setsid "$here/sandbox.sh" run "$dir" "$@" </dev/null >"$dir/sandbox.log" 2>&1 &
  until running || ! kill -0 $! 2>/dev/null; do sleep 0.05; done
}

join() {
  local user=()
  running || { echo "no sandbox is running in $dir" >&2 && exit 1; }
  [[ -z $caller ]] || user=(setpriv --reuid "${caller%:*}" --regid "${caller#*:}" --init-groups)
  exec nsenter --target "$holder" --net "${user[@]}" "$@"
}

stop() {
  if running; then
    kill -TERM "${keeper%.*}" 2>/dev/null || true
    kill -CONT "${keeper%.*}" 2>/dev/null || true
    while alive "$keeper"; do sleep 0.05; done
  fi
  remove_stale_cgroups
  rm -f "$dir/sandbox.pid"
}

main() {
  if (($# < 2)); then
    echo "usage: sandbox.sh run|start|join|stop|running DIR [COMMAND...]" >&2
    exit 2
  fi
  if [[ $1 != running && $EUID != 0 ]]; then
    exec sudo env PATH="$PATH" JAVA_HOME="${JAVA_HOME-}" MIGSLOT_TOOLS="${MIGSLOT_TOOLS-}" \
      MIGSLOT_CALLER="$EUID:$(id -g)" "$here/sandbox.sh" "$@"
  fi
  PATH=$PATH:/usr/sbin:/sbin
  umask 022
  dir=$(readlink -m "$2")
  caller=${MIGSLOT_CALLER-}
  case $1 in
    run) run "${@:3}" ;;
    start) start "${@:3}" ;;
    join) join "${@:3}" ;;
    stop) stop ;;
    running) running ;;
    *) echo "sandbox.sh: unknown verb '$1'" >&2 && exit 2 ;;
  esac
  exit
}

main "$@"
