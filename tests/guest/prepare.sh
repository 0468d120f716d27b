#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Makes what a guest boots from, in FOLDER: Debian's kernel, its modules and an initramfs.
# The packages are unpacked there, not installed, so this needs no root.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
mkdir -p "${1:?usage: prepare.sh FOLDER}"
cd "$1"
exec 9>lock
flock 9

download() {
  local kernel
  kernel=$(apt-cache "$@" depends linux-image-amd64 | awk '/Depends: linux-image-/ { print $2 }')
  [[ -n $kernel ]] && timeout 600 apt-get "$@" -qq -o APT::Sandbox::User=root \
    download "$kernel" busybox-static
}

# An emulated CPU takes seconds to decompress the kernel, so that is done here, once. The boot
# protocol's header says where the compressed part is: after the setup sectors, at payload_offset.
extract_kernel() {
  local sectors offset
  sectors=$(od -An -tu1 -j $((0x1f1)) -N 1 "$1")
  offset=$(od -An -tu4 -j $((0x248)) -N 4 "$1")
  xz -dc --single-stream < <(tail -c +$(((sectors + 1) * 512 + offset + 1)) "$1") >vmlinux.new ||
    cp "$1" vmlinux.new # compressed in some other way: it still boots
  mv vmlinux.new vmlinux
}

unpack_packages() {
  if [[ $(dpkg --print-architecture 2>/dev/null) != amd64 ]]; then
    echo "guest: the guest runs this machine's programs on Debian's amd64 kernel;" \
      "it needs Debian on amd64" >&2
    exit 1
  fi
  echo "guest: downloading Debian's kernel and busybox into $PWD" >&2
  rm -rf packages lists ./*.deb
  if ! download; then
    # The system's package lists are missing or stale, and are not ours to refresh.
    local own_lists=(-o "Dir::State::lists=$PWD/lists" -o Dir::Cache::pkgcache= \
      -o Dir::Cache::srcpkgcache=)
    mkdir -p lists/partial
    timeout 300 apt-get "${own_lists[@]}" -qq -o APT::Sandbox::User=root update
    download "${own_lists[@]}"
  fi
  local package
  for package in ./*.deb; do dpkg -x "$package" packages; done
  [[ -e packages/lib ]] || ln -s usr/lib packages/lib
  [[ -e packages/bin ]] || ln -s usr/bin packages/bin
  depmod -b packages "$(ls packages/lib/modules)"
  rm -rf lists ./*.deb
  extract_kernel packages/boot/vmlinuz-*
}

make_initramfs() {
  rm -rf initramfs
  mkdir -p initramfs/{bin,modules}
  cp packages/bin/busybox initramfs/bin/
  cp "$here/initramfs.sh" initramfs/init
  # Numbered, so that they load in order.
  local module number=10
  while read -r module; do
    cp "$module" "initramfs/modules/$((number++))-${module##*/}"
  done < <(modprobe -d "$PWD/packages" -S "$(ls packages/lib/modules)" --show-depends \
    --all virtio_pci 9pnet_virtio 9p overlay |
    sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++')
  (cd initramfs && find . | cpio --quiet -o -H newc -R 0:0) >initrd.new
  mv initrd.new initrd
  rm -rf initramfs
}

[[ -e vmlinux ]] || unpack_packages
[[ initrd -nt vmlinux && initrd -nt $here/initramfs.sh ]] || make_initramfs
