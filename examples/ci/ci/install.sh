#!/bin/sh
# SPDX-License-Identifier: Apache-2.0
# Installs softdpu.deb, from this folder, and the project's build tools. Run it as root.
set -eu
cd "$(dirname "$0")"

if [ ! -f softdpu.deb ]; then
  echo "$0: there is no $PWD/softdpu.deb. softdpu's ./dev package makes the package" >&2
  exit 1
fi
apt-get update
# Add the packages that your project needs.
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ./softdpu.deb g++ meson
softdpu link-sdk # for builds that name /opt/mellanox/doca
