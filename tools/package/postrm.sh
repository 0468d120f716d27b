#!/bin/sh
# SPDX-License-Identifier: Apache-2.0
# A link that `softdpu link-sdk` made to this package would dangle, and be in a real SDK's way.
set -e

link=$DPKG_ROOT/opt/mellanox/doca
if [ "$1" = remove ] && [ "$(readlink "$link")" = /usr/lib/softdpu ]; then
  rm "$link"
  rmdir --ignore-fail-on-non-empty "${link%/*}"
fi
