#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs inside the guest: a tunnel must carry its data on the RDMA device.
set -euo pipefail

softdpu=$(realpath -e "${1:?usage: tunnel.sh SDK_FOLDER}/bin/softdpu")
size=$((4 << 20)) mtu=4096
cd "$TMPDIR"
trap '(($? == 0)) || tail -n 30 ./*.log >&2; jobs -pr | xargs -r kill' EXIT
export UCX_UD_VERBS_ETH_DGID_CHECK=n # or UCX discards Soft-RoCE's datagrams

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

head -c 32 /dev/urandom >lab.key
head -c "$size" /dev/urandom >disk.img
start listener 'listening on' tunnel --listen 192.0.2.1:7400 --key lab.key --fabric far
start caller 'connected to' tunnel --connect 192.0.2.1:7400 --key lab.key --fabric near
start target listening nvmf serve --nqn nqn.2025-01.com.example:disk --namespace disk.img \
  --listen 0.0.0.0 --node 1 --fabric far
"$softdpu" wait rdma:127.64.1.1:4420 --fabric near

before=$(packets)
"$softdpu" nvmf read --address 127.64.1.1 --node 2 --fabric near | cmp - disk.img
carried=$(($(packets) - before))
echo "tunnel: rxe0 carried $carried packets"
((carried >= size / mtu))
