#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Installs softdpu from the Debian package, the tarball and a git clone, and uses each install in a
# fresh Debian root, which has no source tree, as an unprivileged user.
#
#   run.sh PRESET      after `./dev package PRESET`
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if ((EUID != 0)); then
  echo "test-package: only root can make a fresh Debian root; run this with sudo" >&2
  exit 1
fi
# With namespaces of its own, it leaves no mount or process behind, however it ends.
if (($$ != 1)); then
  exec unshare --mount --pid --fork --kill-child --mount-proc "${BASH_SOURCE[0]}" "$@"
fi

preset=${1:?usage: run.sh PRESET}
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source=$(realpath "$here/../..")
work=/mnt
root=$work/root

step() { printf '[%3d s] %s\n' "$SECONDS" "$1"; }
fail() {
  echo "test-package: $1" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 && return
  cat "$work/log" >&2
  fail "this failed: $*"
}

in_root() {
  chroot "$root" env -u TMPDIR LC_ALL=C DEBIAN_FRONTEND=noninteractive "$@"
}
as_user() {
  chroot --userspec=user:user "$root" env -i -C /home/user HOME=/home/user PATH=/usr/bin:/bin "$@"
}
install_packages() { quietly in_root apt-get install -y --no-install-recommends "$@"; }

mirror_of() {
  # shellcheck disable=SC2016  # apt fills it in
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $1" | sed -n 1p
}

make_root() {
  local suite mirror options=(--variant=minbase)
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  [[ $(mirror_of "$suite") ]] || quietly apt-get update
  mirror=$(mirror_of "$suite")
  [[ $mirror ]] || fail "none of apt's sources is a mirror of Debian $suite"
  [[ $mirror != https:* ]] || options+=(--include=ca-certificates)
  quietly debootstrap "${options[@]}" "$suite" "$root" "$mirror"

  # The root reaches the mirror as this machine does.
  apt-config dump Acquire >"$root/etc/apt/apt.conf.d/50machine"
  cp /etc/hosts "$root/etc/"
  mount -t proc none "$root/proc"
  mount -t sysfs -o ro none "$root/sys"
  mount -t tmpfs none "$root/dev/shm"
  in_root useradd --create-home user
  mkdir "$root/test"
  cp "$here"/{first_use,examples}.sh "$source/tests/doca/urom_allreduce/job.sh" "$root/test/"
  cp "$source/build/$preset"/packages/*.deb "$root/test/softdpu.deb"
  cp "$source/build/$preset"/packages/*.tar.gz "$root/test/softdpu.tar.gz"
  chmod -R a+rX "$root/test"
}

# What the Dockerfile and the CI files of examples/ci run, on a project that has copied them.
run_the_job() {
  local project=/home/user/my_project
  cp -r "$source/tests/docs/my_project" "$root$project"
  cp -r "$source"/examples/{comch_stream,dpa_initiator_target} "$root$project/"
  in_root cp -r /usr/share/doc/softdpu/examples/ci/. $project
  in_root cp /test/softdpu.deb $project/ci/
  in_root chown -R user: $project
  quietly in_root dpkg --purge softdpu
  quietly in_root $project/ci/install.sh
  quietly as_user env -C $project SOFTDPU_STALL_AFTER=0 ci/test.sh # a loaded machine is no stall
  grep -Eq '^Ok: +1\b' "$work/log" || fail "the job ran no test: $(<"$work/log")"
  rm -r "$root/opt/mellanox" # the examples must build without it
}

check_removal() {
  local left usual=/opt/mellanox/doca
  [[ $(in_root dpkg --listfiles softdpu) != */opt* ]] || fail "the package owns a part of /opt"
  left=$(in_root dpkg --verify softdpu)
  [[ -z $left ]] || fail "use has changed the package's files: $left"

  quietly in_root softdpu link-sdk
  quietly as_user $usual/tools/dpacc --version
  quietly in_root dpkg --purge softdpu
  left=$(in_root find /etc /opt /usr /var -name '*softdpu*' -o -name '*doca*' -o -name mellanox)
  [[ -z $left ]] || fail "removing the package left these: $left"

  mkdir -p "$root$usual"
  echo real >"$root$usual/VERSION"
  quietly in_root dpkg --install /test/softdpu.deb
  quietly in_root dpkg --purge softdpu
  [[ $(<"$root$usual/VERSION") == real ]] || fail "the package disturbed a real SDK"
  rm -r "$root/opt/mellanox"
}

# Some 1 GB, in memory, where dpkg is quick.
[[ $source/ != $work/* ]] || work=/srv root=/srv/root
mount -t tmpfs -o mode=755 none "$work"

step "making a fresh root, and meanwhile running lintian and installing from a clone"
unshare --mount "$here/clone.sh" "$source" "$preset" "$work/clone" >"$work/clone.log" 2>&1 &
cloning=$!
lintian --allow-root --fail-on error "$source/build/$preset"/packages/*.deb >"$work/lintian.log" 2>&1 &
checking=$!
make_root
wait "$checking" || fail "lintian finds errors: $(<"$work/lintian.log")"

step "the package, with only what it depends on"
install_packages /test/softdpu.deb
as_user /test/first_use.sh

step "the package: the CI job to copy"
run_the_job

# The tarball gets all three tools. The other installs differ from it in how they are found.
step "the package: the examples, without MPI"
install_packages cmake make
as_user /test/examples.sh /usr/share/doc/softdpu/examples "" make cmake

step "removing the package"
check_removal

step "the tarball, moved: the examples, with MPI"
install_packages libopenmpi-dev openmpi-bin libnvme-dev uuid-dev
as_user sh -c 'tar xf /test/softdpu.tar.gz && mv softdpu-* "moved here"'
moved="/home/user/moved here"
as_user test -s "$moved/share/man/man1/softdpu.1" -a -s "$moved/share/bash-completion/completions/softdpu"
as_user /test/examples.sh "$moved/share/softdpu/examples" "$moved" meson make cmake
rm -r "$root$moved"

step "the clone's install: the examples, with MPI"
wait "$cloning" || fail "installing from a clone failed: $(tail -n 50 "$work/clone.log")"
mv "$work/clone/home/softdpu" "$root/home/user/"
as_user /test/examples.sh /home/user/softdpu/share/softdpu/examples /home/user/softdpu meson

step "passed"
