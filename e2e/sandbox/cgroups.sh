# shellcheck shell=bash
# Cgroups are the one thing that outlives a sandbox's namespaces. So each sandbox keeps its own, and
# its pods', under one directory per hierarchy, named after the process that must remove it.

cgroupfs=/sys/fs/cgroup

# Prints PID.START_TIME, which a later process with the same PID does not share.
process_id() {
  local stat fields
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
  read -r -a fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z ]] && echo "$1.${fields[19]}"
}

alive() {
  [[ $(process_id "${1%.*}") == "$1" ]]
}

unified_cgroups() {
  [[ -f $cgroupfs/cgroup.controllers ]]
}

# Prints the mount point and the controllers of each v1 hierarchy.
hierarchies() {
  local controllers target options
  while read -r target options; do
    while IFS=: read -r _ controllers _; do
      if [[ -n $controllers && ,$options, == *",$controllers,"* ]]; then
        echo "$target $controllers"
      fi
    done </proc/self/cgroup
  done < <(findmnt --raw --noheadings --types cgroup --output TARGET,FS-OPTIONS)
}

# Moves this shell into new cgroups called NAME.
enter_cgroups() {
  local name=$1 target controllers parent
  if unified_cgroups; then
    # Controllers reach no child of a cgroup that has processes, so this one hangs from the root.
    delegate_controllers
    mkdir "$cgroupfs/$name"
    echo $$ >"$cgroupfs/$name/cgroup.procs"
    return
  fi
  while read -r target controllers; do
    # Below the caller's own cgroup, so that its limits still hold.
    parent=$target$(sed -n "s/^[0-9]*:$controllers://p" /proc/self/cgroup)
    # A container may have its own cgroup mounted as the root.
    [[ -d $parent ]] || parent=$target
    mkdir "$parent/$name"
    if [[ ,$controllers, == *,cpuset,* ]]; then
      cat "$parent/cpuset.cpus" >"$parent/$name/cpuset.cpus"
      cat "$parent/cpuset.mems" >"$parent/$name/cpuset.mems"
    fi
    echo $$ >"$parent/$name/cgroup.procs"
  done <<<"$(hierarchies)"
}

# In a new cgroup namespace, replaces the host's view with one rooted at this shell's cgroups.
remount_cgroups() {
  local mounts target controllers controller
  if unified_cgroups; then
    umount --lazy "$cgroupfs"
    mount -t cgroup2 cgroup2 "$cgroupfs"
    mkdir "$cgroupfs/init"
    echo $$ >"$cgroupfs/init/cgroup.procs"
    delegate_controllers
    return
  fi
  mounts=$(hierarchies)
  umount --lazy "$cgroupfs"
  mount -t tmpfs -o mode=755 tmpfs "$cgroupfs"
  while read -r target controllers; do
    mkdir -p "$target"
    mount -t cgroup -o "$controllers" cgroup "$target"
    for controller in ${controllers//,/ }; do
      [[ $controller == name=* || -e $cgroupfs/$controller ]] || ln -s "$target" "$cgroupfs/$controller"
    done
  done <<<"$mounts"
}

delegate_controllers() {
  local controller
  for controller in cpu cpuset io memory pids hugetlb; do
    # runc and the kubelet name any controller that they cannot do without.
    { echo "+$controller" >"$cgroupfs/cgroup.subtree_control"; } 2>/dev/null || true
  done
}

# Prints the cgroups whose name matches PATTERN. Others may vanish during the walk.
find_cgroups() {
  find "$cgroupfs" -type d -name "$1" -prune -print 2>/dev/null || true
}

# A cgroup with a process in it cannot be removed, so success also means that all have ended.
remove_cgroups() {
  local deadline=$((SECONDS + 60)) left
  while mapfile -t left < <(find_cgroups "$1") && ((${#left[@]})); do
    if ((SECONDS > deadline)); then
      echo "processes are still ending in ${left[0]}; run ./dev down again later" >&2
      return 1
    fi
    find "${left[@]}" -depth -type d -exec rmdir {} + 2>/dev/null || sleep 0.05
  done
}

remove_stale_cgroups() {
  local name
  while read -r name; do
    alive "${name#migslot.}" || remove_cgroups "$name"
  done < <(find_cgroups 'migslot.[0-9]*.[0-9]*' | sed 's|.*/||' | sort -u)
}
