#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs inside the guest, as its first process: sets up Soft-RoCE, runs the job and powers off.
# If anything here fails, no status is written, and run.sh shows the console.
set -euo pipefail
trap 'echo o >/proc/sysrq-trigger; sleep 60' EXIT
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

declare modules address linked share folder
declare -a command
# shellcheck source=/dev/null
source /run/job/settings

# The kernel loads more modules by itself, from the usual place.
mkdir -p /lib/modules
mount --bind "$modules" /lib/modules
modprobe --all rdma_rxe rdma_ucm veth virtio_net

if [[ -n $share ]]; then
  mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 share "$share"
fi

# Soft-RoCE does not work on lo, so a guest that is alone gets a link to nowhere.
if [[ -z $linked ]]; then
  ip link add eth0 type veth peer name nowhere
  ip link set nowhere mtu 9000 up
fi
ip link set lo up
ip link set eth0 mtu 9000 up # room for the largest RDMA MTU
ip address add "$address/24" dev eth0
rdma link add rxe0 type rxe netdev eth0
for ((tries = 0; ; tries++)); do
  [[ $(</sys/class/infiniband/rxe0/ports/1/gids/1) == *:ffff:* ]] && break
  ((tries < 300)) || { echo "rxe0 got no GID for $address" && exit 1; }
  sleep 0.1
done

ulimit -l unlimited
mkdir -m 1777 /run/tmp
cd "$folder"
status=0
HOME=/root TMPDIR=/run/tmp "${command[@]}" </dev/null >>/run/job/stdout 2>>/run/job/stderr ||
  status=$?
echo "$status" >/run/job/status
