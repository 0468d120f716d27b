#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs two_hosts_test in two guests, joined by a pair of Unix sockets.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
program=$(realpath -e "${1:?usage: two_hosts.sh BUILD_FOLDER}/tests/guest/two_hosts_test")
link=$(mktemp -d -t softdpu-link-XXXXXX)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$link"' EXIT
trap 'exit 130' INT TERM HUP

declare -A guests
start() {
  local role=$1 address=$2 peer=$3
  "$here/run.sh" --timeout 600 --address "$address" --link "$link/$role" "$link/$peer" -- \
    env SOFTDPU_RDMA=system TWO_HOSTS_ROLE="$role" TWO_HOSTS_TARGET=192.0.2.1 "$program" \
    >"$link/$role.log" 2>&1 &
  guests[$role]=$!
}
start target 192.0.2.1 initiator
start initiator 192.0.2.2 target

failed=0
for role in target initiator; do
  wait "${guests[$role]}" || failed=1
  sed "s/^/$role: /" "$link/$role.log"
done
exit "$failed"
