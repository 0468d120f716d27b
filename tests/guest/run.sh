#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs a command in a QEMU guest that has the kernel's Soft-RoCE device. See --help.
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: tests/guest/run.sh [OPTION...] [--] COMMAND [ARG...]

Runs COMMAND as root in a guest with Debian's kernel, and exits with its status: 124 if time ran
out, 125 if the guest failed. The guest sees this machine's files, but its writes are thrown away.
It has no network to the outside. Its RDMA device is rxe0, on eth0; GID 1 holds its address.

  --timeout SECONDS     for the whole run (default: 300)
  --share FOLDER        a folder in which the guest's writes are kept
  --nbd SOCKET          give the guest that NBD export as a virtio disk
  --address IPV4        the guest's address, in a /24 (default: 192.0.2.1)
  --link OWN PEER       join eth0 to another guest, which names these two socket paths in reverse
TEXT
}

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
images=$(realpath -m "$here/../../build/guest")
seconds=300 share='' address=192.0.2.1 linked='' devices=()

# QEMU's options take a comma as two.
quoted() { printf %s "${1//,/,,}"; }

while [[ ${1:-} == -* ]]; do
  case $1 in
    --timeout) seconds=${2:?--timeout needs a number of seconds} && shift 2 ;;
    --address) address=${2:?--address needs an address} && shift 2 ;;
    --share)
      share=$(realpath -e "${2:?--share needs a folder}")
      devices+=(-virtfs "local,path=$(quoted "$share"),mount_tag=share,security_model=none")
      shift 2
      ;;
    --nbd)
      export_path=$(quoted "${2:?--nbd needs a socket}")
      devices+=(-drive "if=virtio,format=raw,werror=report,file.driver=nbd,file.path=$export_path")
      shift 2
      ;;
    --link)
      linked=${3:?--link needs two socket paths}
      ends="local.type=unix,local.path=$(quoted "$2"),remote.type=unix,remote.path=$(quoted "$3")"
      devices+=(-netdev "dgram,id=link,$ends")
      shift 3
      ;;
    -h | --help) usage && exit ;;
    --) shift && break ;;
    *) echo "guest: unknown option '$1'" >&2 && usage >&2 && exit 2 ;;
  esac
done
(($#)) || { usage >&2 && exit 2; }
if [[ -n $linked ]]; then
  mac=$(printf '52:54:00:00:00:%02x' "${address##*.}")
  devices+=(-device "virtio-net-pci,netdev=link,mac=$mac,romfile=")
fi

"$here/prepare.sh" "$images" || exit 125

job=$(mktemp -d -t softdpu-guest-XXXXXX)
qemu=''
trap '[[ -z $qemu ]] || kill "$qemu" || true; wait; rm -rf "$job"' EXIT
trap 'exit 130' INT TERM HUP

cp "$here/boot.sh" "$job/"
touch "$job"/{stdout,stderr,console}
{
  printf '%s=%q\n' modules "$images/packages/lib/modules" address "$address" linked "$linked" \
    share "$share" folder "$PWD"
  declare -a command=("$@")
  declare -p command
  [[ -z ${CI:-} ]] || printf 'export CI=%q\n' "$CI"
} >"$job/settings"

# A busy host can fail the kernel's check of its timer, and the crypto self-tests only take time.
kernel_options='console=ttyS0 quiet panic=-1 mitigations=off no_timer_check cryptomgr.notests'
# Emulated, since /dev/kvm may open and yet not work. Two CPUs, since RDMA programs poll.
timeout --kill-after=5 "$seconds" qemu-system-x86_64 \
  -machine q35 -accel tcg -cpu max -smp 2 -m 1536 \
  -nodefaults -no-user-config -display none -nic none -no-reboot \
  -kernel "$images/vmlinux" -initrd "$images/initrd" \
  -append "$kernel_options" -serial "file:$job/console" \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -virtfs "local,path=$(quoted "$job"),mount_tag=job,security_model=none" \
  "${devices[@]}" </dev/null &
qemu=$!
tail -n +1 -s 0.2 --pid="$qemu" -f "$job/stdout" &
tail -n +1 -s 0.2 --pid="$qemu" -f "$job/stderr" >&2 &
ended=0
wait "$qemu" || ended=$?
qemu=''
wait

# QEMU's own status says nothing about the command.
[[ ! -s $job/status ]] || exit "$(<"$job/status")"
tail -n 40 "$job/console" >&2
if ((ended == 124 || ended == 137)); then
  echo "guest: stopped after $seconds seconds" >&2
  exit 124
fi
echo "guest: the guest ended without a result" >&2
exit 125
