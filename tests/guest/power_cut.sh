#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# A guest writes to ext4 on a disk that reaches it through NBD, our host, STA and the software drive.
# The drive's power is cut, and the image must then be clean, with each file that was synced.
#
# usage: power_cut.sh SDK
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $1 == --in-guest ]]; then
  modprobe -a virtio_blk ext4
  mkdir /tmp/disk
  mount -o errors=remount-ro /dev/vda /tmp/disk
  for ((file = 1; file <= 1000; file++)); do
    seq "$file" 9999 >"/tmp/disk/unsynced$((file % 7))" || break
    seq "$file" 9999 | dd of="/tmp/disk/$file" conv=fsync status=none || break
    echo "synced $file"
  done
  exit 0
fi

sdk=$(realpath "$1")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
truncate -s 64M "$folder/disk.img"
mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "$folder/disk.img"

cat >"$folder/up.yaml" <<'YAML'
timeout: 5m
processes:
  - name: target
    server: true
    options: [--chaos, "1", --fault, "drive=flush,nth=41,power-cut"]
    command: softdpu nvmf serve --nqn nqn.2025-01.com.example:disk --namespace disk.img || [ $? = 137 ]
  - name: export
    server: true
    wait: rdma:127.0.0.1:4420
    command: softdpu nvmf nbd --socket disk.sock --timeout 5s
  - name: guest
    wait: output:export:listening
    command: '"$GUEST_TESTS/run.sh" --nbd disk.sock -- "$GUEST_TESTS/power_cut.sh" --in-guest'
YAML
GUEST_TESTS=$here "$sdk/bin/softdpu" up "$folder/up.yaml" >"$folder/output" 2>&1 || {
  cat "$folder/output"
  exit 1
}
cd "$folder"
grep -E 'the power is cut, and [1-9][0-9]* of' output
dumpe2fs -h disk.img | grep needs_recovery
e2fsck -p -E journal_only disk.img
e2fsck -fn disk.img

mapfile -t synced < <(awk '$3 == "synced" { print $4 }' output)
((${#synced[@]} >= 10))
for file in "${synced[@]}"; do
  debugfs -R "cat /$file" disk.img 2>/dev/null | cmp - <(seq "$file" 9999)
done
echo "power cut: the file system is clean, and has all ${#synced[@]} files that were synced"
