#!/usr/bin/env bash
# Runs inside the guest: Linux's NVMe host against our target, and our host against Linux's target.
#
#   nvme.sh SDK_FOLDER [PART...]      PART is linux_host or linux_target; the default is both
set -euo pipefail

softdpu=$(realpath -e "${1:?usage: nvme.sh SDK_FOLDER [PART...]}/bin/softdpu")
shift
address=192.0.2.1
cd "$TMPDIR"

step() { echo "nvme: $SECONDS s: $*"; }
fail() { echo "nvme: FAILED: $*" >&2 && exit 1; }
trap '(($? == 0)) || { tail -n 30 ./*.log; dmesg | tail -n 30; } >&2' EXIT

linux_target() {
  local nqn=nqn.2025-01.com.example:linux uuid=5b1e0c7a-93d4-4f6e-8a21-7c0d9e3f4b68
  local subsystem=/sys/kernel/config/nvmet/subsystems/$nqn port=/sys/kernel/config/nvmet/ports/1
  local host=("$softdpu" run --system-rdma -- "$softdpu" nvmf) at=(--address "$address:4421")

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
  "${host[@]}" identify "${at[@]}" >identify.log
  grep -q "^subsystem *$nqn\$" identify.log || fail "the subsystem is missing"
  grep -q 'namespace 7 *4 MiB' identify.log || fail "the namespace is missing"
  grep -q "UUID *$uuid" identify.log || fail "the UUID is missing"

  step "our host writes and reads bytes that fit no block"
  at+=(--nqn "$nqn")
  head -c 700001 /dev/urandom >piece
  cp linux.img wanted.img
  dd if=piece of=wanted.img bs=1M seek=12345 oflag=seek_bytes conv=notrunc status=none
  "${host[@]}" write "${at[@]}" --offset 12345 --input piece
  cmp linux.img wanted.img
  "${host[@]}" read "${at[@]}" | cmp - wanted.img

  step "our host verifies, with data in the capsule and outside it"
  "${host[@]}" bench "${at[@]}" --pattern randrw --verify --queues 2 --duration 1
  "${host[@]}" bench "${at[@]}" --pattern rw --verify --block-size 128k --depth 8 --duration 1
}

(($#)) || set -- linux_host linux_target
for part in "$@"; do
  case $part in
    linux_host) linux_host ;;
    linux_target) linux_target ;;
    *) fail "there is no part '$part'" ;;
  esac
done
step passed
