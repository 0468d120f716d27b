#!/bin/bash
# SPDX-License-Identifier: Apache-2.0
# Runs rdma-core's own test suite, from Debian's python3-pyverbs, on one device. Prints a line for
# each test, "ok NAME", "skipped NAME" or "failed NAME"; the suite's own output goes to stderr.
#
#   run_suite.sh DEVICE [INTERFACE]
#
# The connection manager's tests use the first address of the device's interface. Give INTERFACE for
# a device that lists none in sysfs, such as Soft-RoCE.
set -euo pipefail

device=$1 interface=${2:-}
suite=/usr/share/doc/rdma-core/tests
python=/usr/bin/python3 # the one that Debian's modules are built for

if [[ ! -e $suite/run_tests.py ]]; then
  echo "$suite is missing: install python3-pyverbs, on a system that keeps /usr/share/doc" >&2
  exit 77
fi

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$suite" "$copy/tests"
cd "$copy"
gunzip -r tests
if [[ -n $interface ]]; then
  sed -i -e "s|if not os.path.exists('/sys/class/infiniband/.*|if False:|" \
    -e "s|self.get_net_name(dev)|'$interface'|" tests/base.py
fi

status=0
"$python" tests/run_tests.py --dev "$device" --gid 1 -v >log 2>&1 || status=$?
cat log >&2

awk '
  /^test_[a-z0-9_]+ \(tests\./ { name = substr($2, 8, length($2) - 8) }
  name && match($0, /(^|\.\.\. )(ok$|skipped |FAIL$|ERROR$)/) {
    word = substr($0, RSTART, RLENGTH)
    print (word ~ /ok/ ? "ok" : word ~ /skipped/ ? "skipped" : "failed"), name
    name = ""
  }' log
exit "$status"
