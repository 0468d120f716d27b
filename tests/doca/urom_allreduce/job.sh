#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs an MPI program with 4 ranks and a UROM daemon for each machine, all under --strict. The
# daemons' logs go to SCRATCH/MACHINE.log.
#
#   job.sh one|two SCRATCH PROGRAM [ARG...]
#
# `two` must start in PID, network, UTS and mount namespaces of its own. It makes a second machine,
# joined to this one by veth, and at the end prints how many bytes crossed.
set -euo pipefail

# How Open MPI reaches the second machine, in place of ssh: job.sh remote HOST COMMAND...
if [[ $1 == remote ]]; then
  exec nsenter --target "$SECOND_MACHINE" --net --uts --mount env "${SECOND_MACHINE_FABRIC:?}" \
    UCX_NET_DEVICES=wire1 sh -c "${*:3}"
fi

machines=$1 scratch=$2
shift 2
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null || true' EXIT

# start_daemon MACHINE [PREFIX...]
start_daemon() {
  local log=$scratch/$1.log
  : >"$log"
  "${@:2}" softdpu run --strict --side dpu -- doca_urom_daemon >>"$log" 2>&1 &
  daemons+=($!)
  until grep -q 'ready on the fabric' "$log"; do
    kill -0 $!
    sleep 0.01
  done
}

export TMPDIR=$scratch HOME=$scratch
# Or each process would look for X displays and GPUs, and parse pci.ids, which is slow under ASan.
export HWLOC_COMPONENTS=-gl,-opencl,-pci
mpirun=(mpirun --allow-run-as-root --oversubscribe --bind-to none -n 4 --timeout 150
  --mca pml ob1 --mca btl 'tcp,self' --mca osc pt2pt --mca mpi_yield_when_idle 1)

if [[ $machines == one ]]; then
  export UCX_NET_DEVICES=lo
  mpirun+=(--mca btl_tcp_if_include lo --mca oob_tcp_if_include lo)
else
  mkfifo "$scratch/made"
  # shellcheck disable=SC2016  # $0 is the inner shell's
  unshare --net --uts --mount \
    sh -c 'hostname second; echo >"$0"; exec sleep infinity' "$scratch/made" &
  export SECOND_MACHINE=$! SECOND_MACHINE_FABRIC=SOFTDPU_FABRIC=$scratch/second-fabric
  read -r <"$scratch/made"
  second=(nsenter --target "$SECOND_MACHINE" --net --uts --mount)
  hostname first
  ip link add wire0 type veth peer name wire1 netns "$SECOND_MACHINE"
  printf '%s\n' 'address add 192.0.2.1/24 dev wire0' 'link set wire0 up' 'link set lo up' | ip -batch -
  printf '%s\n' 'address add 192.0.2.2/24 dev wire1' 'link set wire1 up' 'link set lo up' |
    "${second[@]}" ip -batch -
  # UCX looks for interfaces in /sys, and takes only those that are up.
  mount -t sysfs sysfs /sys
  "${second[@]}" mount -t sysfs sysfs /sys
  until grep -qx up /sys/class/net/wire0/operstate &&
    "${second[@]}" grep -qx up /sys/class/net/wire1/operstate; do sleep 0.01; done

  # The machines share memory and /dev/shm, which UCX must not notice.
  export UCX_TLS=tcp,self UCX_NET_DEVICES=wire0
  start_daemon second "${second[@]}" env "$SECOND_MACHINE_FABRIC" UCX_NET_DEVICES=wire1
  mpirun+=(--host '192.0.2.1:2,192.0.2.2:2' --mca plm_rsh_agent "$0 remote" --mca rtc '^hwloc'
    --mca btl_tcp_if_include 192.0.2.0/24 --mca oob_tcp_if_include 192.0.2.0/24)
fi

start_daemon first
"${mpirun[@]}" softdpu run --strict -- "$@"
kill "${daemons[@]}"
for daemon in "${daemons[@]}"; do wait "$daemon"; done
[[ $machines == one ]] || awk '$1 == "wire0:" { print "crossed", $2 + $10 }' /proc/net/dev
