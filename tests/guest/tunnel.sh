#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs inside the guest: a tunnel must carry its data on the RDMA device, or by TCP if UCX cannot.
set -euo pipefail

softdpu=$(realpath -e "${1:?usage: tunnel.sh SDK_FOLDER}/bin/softdpu")
size=$((4 << 20)) mtu=4096
cd "$TMPDIR"
trap '(($? == 0)) || tail -n 30 ./*.log >&2; jobs -pr | xargs -r kill' EXIT

# start NAME PATTERN ARG...: runs softdpu, and waits for the pattern in its output.
start() {
  : >"$1.log"
  "$softdpu" "${@:3}" >>"$1.log" 2>&1 &
  until grep -q "$2" "$1.log"; do
    kill -0 $!
    sleep 0.2
  done
}
packets() { cat /sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts; }

# read_through_tunnel PORT: sets `carried` to the number of packets that rxe0 has received for it.
read_through_tunnel() {
  local listener caller before
  start listener 'listening on' tunnel --listen "192.0.2.1:$1" --key lab.key --fabric far
  listener=$!
  start caller 'connected to' tunnel --connect "192.0.2.1:$1" --key lab.key --fabric near
  caller=$!
  "$softdpu" wait rdma:127.64.1.1:4420 --fabric near
  before=$(packets)
  "$softdpu" nvmf read --address 127.64.1.1 --node 2 --fabric near | cmp - disk.img
  carried=$(($(packets) - before))
  echo "tunnel: rxe0 carried $carried packets"
  kill "$caller"
  wait "$caller"
  kill "$listener"
  wait "$listener"
}

head -c 32 /dev/urandom >lab.key
head -c "$size" /dev/urandom >disk.img
start target listening nvmf serve --nqn nqn.2025-01.com.example:disk --namespace disk.img \
  --listen 0.0.0.0 --node 1 --fabric far

UCX_UD_VERBS_ETH_DGID_CHECK=n read_through_tunnel 7400
((carried >= size / mtu))

# With that check, UCX discards Soft-RoCE's datagrams.
read_through_tunnel 7401
((carried < size / mtu))
grep 'to TCP' caller.log
grep 'to TCP' listener.log
