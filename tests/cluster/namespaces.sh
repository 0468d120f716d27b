#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs the key-value store on three machines: network namespaces, each with a fabric of its own.
# The second and third are wired to the first alone, so they meet through its tunnel.
#
# usage: namespaces.sh SDK KV_CLUSTER
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  unshare=(unshare --mount --net --pid --mount-proc --kill-child)
  ((EUID == 0)) || unshare+=(--map-root-user)
  if ! "${unshare[@]}" true; then
    echo "skipped: cannot make namespaces"
    [[ -n ${CI:-} ]] && exit 1 || exit 77
  fi
  exec "${unshare[@]}" "$0" --inside "$@"
fi

PATH=$2/bin:$PATH:/usr/sbin:/sbin
export KV=$3 UCX_TLS=tcp SOFTDPU_STALL_AFTER=0
mount -t tmpfs tmpfs /run
mkdir /run/lab
cd /run/lab
head -c 32 /dev/urandom >key

for machine in 1 2 3; do
  ip netns add "m$machine"
  ip -n "m$machine" link set lo up
done
for machine in 2 3; do
  ip link add "to$machine" netns m1 type veth peer name eth0 netns "m$machine"
  ip -n m1 address add "10.0.$machine.1/24" dev "to$machine"
  ip -n "m$machine" address add "10.0.$machine.2/24" dev eth0
  ip -n m1 link set "to$machine" up
  ip -n "m$machine" link set eth0 up
done

# The kernel takes up to a second to notice the cables.
for machine in 1 2 3; do
  while [[ $(ip -n "m$machine" -brief link show type veth) == *DOWN* ]]; do sleep 0.05; done
done

cat >up.yaml <<'YAML'
timeout: 150s
processes:
  - {name: tunnel1, server: true, command: "ip netns exec m1 softdpu tunnel --fabric m1 --key key --listen 0.0.0.0:7400"}
  - name: tunnel2
    server: true
    wait: output:tunnel1:listening
    command: ip netns exec m2 softdpu tunnel --fabric m2 --key key --connect 10.0.2.1:7400
  - {name: tunnel3, server: true, command: "ip netns exec m3 softdpu tunnel --fabric m3 --key key --connect 10.0.3.1:7400"}

  - {name: dpu1, server: true, wait: ["output:tunnel2:connected", "output:tunnel3:connected"], command: ./on 1 dpu "" serve 1 3}
  - {name: dpu2, server: true, command: "./on 2 dpu rdma:127.64.1.3:7000 serve 2 3"}
  - {name: dpu3, server: true, command: "./on 3 dpu rdma:127.64.2.3:7000 serve 3 3", kill: "output:writer3:100 values"}
  - {name: writer1, command: "./on 1 host comch:kv put one 300 >keys1"}
  - {name: writer3, wait: "output:dpu2:serving", command: "./on 3 host comch:kv put three 1000 >keys3"}
  - {name: writer2, wait: "exit:dpu3", command: "./on 2 host comch:kv put two 100 >keys2"}
  - {name: reader1, wait: ["exit:writer1", "exit:writer2", "exit:writer3"], command: "cat keys? | ./on 1 host comch:kv check"}
  - {name: reader2, command: "cat keys? | ./on 2 host comch:kv check"}
YAML
cat >on <<'SH'
#!/bin/sh -e
# usage: on MACHINE SIDE AWAITED ARGUMENT...
machine=$1 side=$2 awaited=$3
shift 3
export SOFTDPU_FABRIC=$PWD/m$machine SOFTDPU_NODE=$machine
[ -z "$awaited" ] || softdpu wait "$awaited"
exec ip netns exec "m$machine" softdpu run --side "$side" -- "$KV" "$@"
SH
chmod +x on

softdpu up up.yaml | tee output
acknowledged=$(cat keys? | wc -l)
((acknowledged >= 500))
[[ $(grep -c "all $acknowledged acknowledged values are here" output) == 2 ]]
# Each of those crossed to the second machine, or came from it.
(($(ip netns exec m2 cat /sys/class/net/eth0/statistics/rx_bytes) > 400 * 1024))
