# shellcheck shell=bash
# CDI needs containerd 1.7. Debian 12 has 1.6 and conda-forge none, but Debian 13's runs there.

containerd_has_cdi() {
  [[ $(containerd --version 2>/dev/null) =~ \ v?([0-9]+)\.([0-9]+)\. ]] &&
    ((BASH_REMATCH[1] > 1 || BASH_REMATCH[2] >= 7))
}

# With lists of its own, so that the system's apt learns nothing of Debian 13. apt checks the
# package against the index, and the index against Debian's key.
unpack_containerd() {
  # The sandbox looks there first too.
  local PATH=$MIGSLOT_TOOLS/containerd/bin:$PATH
  containerd_has_cdi && return
  local home=$MIGSLOT_TOOLS/containerd stage=$MIGSLOT_TOOLS/containerd.part mirror='' options
  local keys=/usr/share/keyrings/debian-archive-keyring.gpg
  if have apt-get && [[ -f $keys ]]; then
    # shellcheck disable=SC2016 # apt's own syntax
    mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
      awk '!found && $1 ~ /^(bookworm|oldstable)$/ { print $2; found = 1 }')
  fi
  [[ $mirror ]] || die "the local cluster needs containerd 1.7 or later; put one on PATH"
  say "Unpacking Debian 13's containerd into $home"
  rm -rf "$stage"
  mkdir -p "$stage"/{lists/partial,cache,parts}
  echo "deb [signed-by=$keys] $mirror trixie main" >"$stage/sources.list"
  options=(-qq -o Dir::Etc::SourceList="$stage/sources.list" -o Dir::Etc::SourceParts="$stage/parts"
    -o Dir::State::Lists="$stage/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$stage/cache"
    -o Acquire::Languages=none -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)")
  # The system's hooks would act on the system's own cache.
  echo '#clear APT::Update;' >"$stage/apt.conf"
  (cd "$stage" && apt-get -c apt.conf "${options[@]}" --error-on=any update &&
    apt-get -c apt.conf "${options[@]}" download containerd && dpkg-deb -x containerd_*.deb root) >&2 ||
    die "could not fetch Debian 13's containerd; put containerd 1.7 or later on PATH"
  rm -rf "$home"
  mv "$stage/root/usr" "$home"
  rm -rf "$stage"
  hash -r
  containerd_has_cdi || die "$home/bin/containerd does not run; put 1.7 or later on PATH"
}
