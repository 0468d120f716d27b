#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs inside the guest: Linux's NVMe host against our target, and our host against Linux's target.
#
#   nvme.sh SDK_FOLDER [PART...]      PART is one of `parts` below; the default is all
#
# SDK_FOLDER is that of a build tree, which has the examples beside it.
set -euo pipefail

softdpu=$(realpath -e "${1:?usage: nvme.sh SDK_FOLDER [PART...]}/bin/softdpu")
sta_target=$(realpath -m "$1/../examples/sta_target/sta_target")
shift
address=192.0.2.1
cd "$TMPDIR"

step() { echo "nvme: $SECONDS s: $*"; }
fail() { echo "nvme: FAILED: $*" >&2 && exit 1; }
trap '(($? == 0)) || { tail -n 30 ./*.log; dmesg | tail -n 30; } >&2' EXIT

# Waits until a command succeeds. The limit only turns a hang into a failure.
await() {
  local limit=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < limit)) || fail "gave up waiting for: $*"
    sleep 0.2
  done
}
refused() { if "$@"; then fail "this succeeded: $*"; fi; }
holds() { [[ $(<"$1") == "$2" ]]; }

our_nqn=nqn.2025-01.com.example:disk
host_id=0f3a6c52-7be1-4d98-a4c7-51e2d8b90a36
host_nqn=nqn.2014-08.org.nvmexpress:uuid:$host_id

serve() {
  : >target.log
  "$softdpu" nvmf serve --system-rdma --listen "$address:4420" --nqn "$our_nqn" \
    --namespace disk.img --namespace raw.img --allow-host "$host_nqn" >>target.log 2>&1 &
  target=$!
  await grep -q listening target.log
}

# Prints the block device of a file's namespace, by the UUID that the target printed for it.
device_of() {
  local uuid
  uuid=$(sed -n "s|^namespace .*/$1, .* UUID ||p" target.log)
  grep -sFx -l "$uuid" /sys/block/nvme*n*/uuid |
    sed -n 's|/sys/block\(/nvme[0-9]*n[0-9]*\)/.*|/dev\1|p'
}
has_device() { [[ -b $(device_of "$1") ]]; }

connect_controller() {
  local to=(--transport rdma --traddr "$address" --trsvcid 4420)
  to+=(--hostnqn "$host_nqn" --hostid "$host_id")
  step "nvme discover"
  nvme discover "${to[@]}" >discover.log
  grep -q "^subnqn: *$our_nqn\$" discover.log || fail "discovery lacks the subsystem"
  grep -q "^traddr: *$address\$" discover.log || fail "discovery lacks the address"
  step "nvme connect"
  # The usual keep-alive time of 5 s is too short for an emulated CPU on a busy machine.
  nvme connect "${to[@]}" --nqn "$our_nqn" --reconnect-delay 1 --keep-alive-tmo 20
  controller=$(basename /sys/class/nvme/nvme*)
}

connect_linux() {
  connect_controller
  await has_device disk.img
  await has_device raw.img
  disk=$(device_of disk.img) raw=$(device_of raw.img)
}

use_nvme_cli() {
  step "nvme-cli's pages and features"
  local command
  for command in id-ctrl smart-log error-log fw-log effects-log show-regs \
    'get-feature -f 7' 'id-ns -n 1' 'ns-descs -n 1'; do
    # shellcheck disable=SC2086 # the command has options
    nvme $command "/dev/$controller" >>pages.log || fail "nvme $command"
  done
  grep -q '^mn *: softdpu' pages.log || fail "the model is missing"

  step "discard and Write Zeroes"
  cp raw.img wanted.img
  blkdiscard --force --offset 1M --length 2M "$raw" 2>/dev/null
  nvme write-zeroes "$raw" --start-block 3 --block-count 4 >/dev/null
  dd if=/dev/zero of=wanted.img bs=1M seek=1 count=2 conv=notrunc status=none
  dd if=/dev/zero of=wanted.img bs=512 seek=3 count=5 conv=notrunc status=none
  cmp raw.img wanted.img
  (($(stat -c %b raw.img) * 512 == 2 << 20)) || fail "discard freed no space"
}

# One job for each size, in turn: its name, its block size and its file's size.
fio_jobs() {
  printf '%s\n' '[global]' directory=mnt rw=randwrite direct=1 ioengine=libaio iodepth=32 \
    verify=crc32c verify_fatal=1 verify_state_save=0 thread stonewall
  printf '[%s]\nbs=%s\nsize=%s\n' a 512 128k b 4k 1m c 8k 1m d 64k 4m e 256k 8m f 1m 32m
  printf '[mixed]\nbsrange=512-1m\nsize=8m\n'
}

# Has the target print its statistics, with this signal.
check_offload() {
  kill "-$1" "$target"
  await grep -q 'namespace 2: reads' target.log
  cat target.log
  grep -q 'engine: reads=[1-9][0-9]* writes=[1-9]' target.log || fail "nothing was offloaded"
  grep -q 'application: reads=0 writes=0 ' target.log || fail "I/O reached the application"
}

# Kills the target, and starts it again with this command.
crash_and() {
  kill -KILL "$target"
  wait "$target" 2>/dev/null || true
  await holds "/sys/class/nvme/$controller/state" connecting
  "$@"
  await holds "/sys/class/nvme/$controller/state" live
  step "Linux has reconnected"
}

kill_and_restart() {
  step "killing the target under a write"
  head -c 2M /dev/urandom >before
  head -c 2M /dev/urandom >during
  cp before mnt/
  sync -f mnt
  kill -STOP "$target" # so that the next write is certain to be in flight
  dd if=during of=mnt/during bs=256k oflag=direct conv=fsync status=none &
  local writer=$!
  await grep -qs '[1-9]' /sys/block/nvme*/inflight
  crash_and serve
  wait "$writer"
  echo 1 >/proc/sys/vm/drop_caches
  cmp before mnt/before
  cmp during mnt/during
}

linux_host() {
  step "starting our target"
  modprobe --all nvme-rdma ext4 crc32c_generic
  truncate -s 96M disk.img
  head -c 4M /dev/urandom >raw.img
  serve
  connect_linux
  use_nvme_cli

  step "mkfs.ext4"
  mkfs.ext4 -q -b 4096 "$disk"
  mkdir mnt
  mount "$disk" mnt
  step "fio, verifying at depth 32, from 512 B to 1 MiB"
  fio_jobs >jobs.fio
  fio --output fio.log jobs.fio
  (($(grep -c 'err= 0' fio.log) == 7)) || fail "not every job of fio's ran"
  [[ $(dmesg) != *'error recovery'* ]] || fail "Linux lost its connection on the way"
  check_offload USR1
  kill_and_restart

  step "fsck"
  umount mnt
  e2fsck -fn "$disk" >fsck.log 2>&1
  nvme disconnect --nqn "$our_nqn"
  check_offload INT
  wait "$target"
  e2fsck -fn disk.img >fsck.log 2>&1
}

serve_example() {
  : >example.log
  SOFTDPU_STRICT=1 "$softdpu" run --system-rdma -- "$sta_target" "$our_nqn" example.img "$address" \
    >>example.log 2>&1 &
  target=$!
  await grep -q listening example.log
}

example() {
  step "the example says what is missing, on a machine that has RDMA"
  modprobe nvme-rdma
  truncate -s 4M example.img
  refused "$sta_target" "$our_nqn" example.img "$address" 2>example.log
  grep -q sta.no-verbs example.log || fail "the example was not told"

  serve_example
  connect_controller
  local disk=/dev/${controller}n1
  await test -b "$disk"

  step "Linux writes in capsules and outside them, with FUA and Flush"
  head -c 4M /dev/urandom >written
  dd if=written of="$disk" bs=4k count=16 oflag=direct,dsync status=none
  dd if=written of="$disk" bs=1M skip=64k seek=64k iflag=skip_bytes oflag=direct,seek_bytes \
    conv=fsync status=none
  cmp written example.img
  holds "/sys/block/${disk#/dev/}/queue/fua" 1 || fail "Linux sees no write cache"

  step "a reset, and a restart of the example"
  nvme reset "/dev/$controller"
  crash_and serve_example
  dd if="$disk" bs=1M iflag=direct status=none | cmp - written
  nvme flush "$disk" >/dev/null
  nvme disconnect --nqn "$our_nqn"
  kill "$target"
  wait "$target"
  grep -q ' offloaded_reads=[1-9].* offloaded_flushes=[1-9].* non_offloaded_reads=0 ' example.log ||
    fail "the I/O did not go through STA"
}

linux_target() {
  local nqn=nqn.2025-01.com.example:linux uuid=5b1e0c7a-93d4-4f6e-8a21-7c0d9e3f4b68
  local subsystem=/sys/kernel/config/nvmet/subsystems/$nqn port=/sys/kernel/config/nvmet/ports/1
  local at=(--system-rdma --address "$address:4421")

  step "starting Linux's target"
  modprobe nvmet-rdma
  mount -t configfs config /sys/kernel/config
  head -c 4M /dev/urandom >linux.img
  mkdir "$subsystem" "$subsystem/namespaces/7" "$port"
  echo 1 >"$subsystem/attr_allow_any_host"
  echo 1 >"$subsystem/namespaces/7/buffered_io"
  echo -n "$PWD/linux.img" >"$subsystem/namespaces/7/device_path"
  echo "$uuid" >"$subsystem/namespaces/7/device_uuid"
  echo 1 >"$subsystem/namespaces/7/enable"
  echo rdma >"$port/addr_trtype"
  echo ipv4 >"$port/addr_adrfam"
  echo "$address" >"$port/addr_traddr"
  echo 4421 >"$port/addr_trsvcid"
  ln -s "$subsystem" "$port/subsystems/"

  step "our host discovers and identifies it"
  "$softdpu" run --system-rdma -- "$softdpu" nvmf identify "${at[@]:1}" >identify.log
  grep -q "^subsystem *$nqn\$" identify.log || fail "the subsystem is missing"
  grep -q 'namespace 7 *4 MiB' identify.log || fail "the namespace is missing"
  grep -q "UUID *$uuid" identify.log || fail "the UUID is missing"

  step "our host writes and reads bytes that fit no block"
  at+=(--nqn "$nqn")
  head -c 700001 /dev/urandom >piece
  cp linux.img wanted.img
  dd if=piece of=wanted.img bs=1M seek=12345 oflag=seek_bytes conv=notrunc status=none
  "$softdpu" nvmf write "${at[@]}" --offset 12345 --input piece
  cmp linux.img wanted.img
  "$softdpu" nvmf read "${at[@]}" | cmp - wanted.img

  step "our host verifies, with data in the capsule and outside it"
  "$softdpu" nvmf bench "${at[@]}" --pattern randrw --verify --queues 2 --duration 1
  "$softdpu" nvmf bench "${at[@]}" --pattern rw --verify --block-size 128k --depth 8 --duration 1
}

# Serves a file or device on softdpu's own RDMA device.
serve_locally() {
  : >local.log
  "$softdpu" nvmf serve --nqn "$our_nqn" --namespace "$1" >>local.log 2>&1 &
  target=$!
  await grep -q listening local.log
}

block_devices() {
  modprobe --all loop ext4 crc32c_generic nvme-rdma
  mkdir ram store thin
  mount -t ramfs none ram # it cannot punch holes, so neither can a loop device on it
  truncate -s 2M ram/small
  head -c 4M /dev/urandom >ram/large
  local small large
  small=$(losetup --find --show --sector-size 4096 ram/small)
  large=$(losetup --find --show ram/large)

  step "a device has its own sector size, and is measured as an input"
  serve_locally "$small"
  "$softdpu" nvmf identify --json >identify.log
  grep -q '"block_size": *4096' identify.log || fail "the block size is wrong"
  refused "$softdpu" nvmf write --input "$large"
  cmp -n 2M "$small" /dev/zero
  kill "$target"
  wait "$target"

  step "a discard that the device refuses brings no older data back"
  ln -sf "$large" raw.img
  truncate -s 4M disk.img
  serve
  connect_linux
  head -c 64k /dev/urandom >latest
  dd if=latest of="$raw" bs=64k oflag=direct status=none
  blkdiscard --force --length 64k "$raw" 2>/dev/null
  dd if="$raw" of=seen bs=64k count=1 iflag=direct status=none
  cmp -s seen latest || cmp -n 64k seen /dev/zero
  nvme disconnect --nqn "$our_nqn"
  kill "$target"
  wait "$target"
  rm raw.img

  step "flushes fail once write-back has lost data"
  mount -t tmpfs -o size=6M none store
  truncate -s 32M store/image
  mkfs.ext4 -q -b 4096 -O ^has_journal -E nodiscard,lazy_itable_init=0 store/image
  mount -o loop store/image thin
  fallocate -l 8M thin/disk
  sync -f thin
  refused cp /dev/zero store/filler
  serve_locally thin/disk
  refused "$softdpu" nvmf write --input ram/large
  rm store/filler
  refused "$softdpu" nvmf write --input latest --offset 6M
  kill -KILL "$target"
  wait "$target" 2>/dev/null || true
}

# Only the machine's real root has CAP_SYS_RESOURCE, and containers often lack it.
io_flusher() {
  # The kernel's PF_MEMALLOC_NOIO and PF_LOCAL_THROTTLE, which PR_SET_IO_FLUSHER sets.
  local wanted=$((0x80000 | 0x100000)) thread fields
  step "every thread of our target is an I/O flusher"
  head -c 64k /dev/urandom >flusher.img
  serve_locally flusher.img
  "$softdpu" nvmf read | cmp - flusher.img
  for thread in "/proc/$target/task/"*; do
    read -ra fields < <(sed 's/.*) //' "$thread/stat")
    (((fields[6] & wanted) == wanted)) || fail "$(<"$thread/comm") has the flags ${fields[6]}"
  done
  kill "$target"
  wait "$target"
}

parts=(linux_host example linux_target block_devices io_flusher)
(($#)) || set -- "${parts[@]}"
for part in "$@"; do
  [[ " ${parts[*]} " == *" $part "* ]] || fail "there is no part '$part'"
  "$part"
done
step passed
