#!/bin/bash
# SPDX-License-Identifier: Apache-2.0
# Runs rdma-core's suite on our device. Nothing may fail, and all of must_pass.txt must pass.
#
#   check.sh PATH_OF_SOFTDPU
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The suite asks `ip` for the address of the device's interface, so that must be a real one.
echo '{version: 1, devices: [{name: mlx5_0, side: host, pci: "b1:00.0", interface: lo}]}' \
  >"$scratch/profile.yaml"

status=0
"$1" run --verbs --fabric "$scratch/fabric" --profile "$scratch/profile.yaml" -- \
  "$here/run_suite.sh" mlx5_0 >"$scratch/results" || status=$?
if ((status == 77)) && [[ -n ${CI:-} ]]; then exit 1; fi
((status == 0)) || exit "$status"

cut -d' ' -f1 "$scratch/results" | sort | uniq -c
if grep -v '^#' "$here/must_pass.txt" | grep -vxFf <(sed -n 's/^ok //p' "$scratch/results"); then
  echo "the tests above did not pass" >&2
  exit 1
fi
