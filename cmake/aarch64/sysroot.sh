#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Unpacks the arm64 builds of the libraries in packages.txt into build/aarch64-sysroot. apt runs with
# the machine's sources and a state of its own, so this changes nothing else and needs no root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

sysroot=$PWD/build/aarch64-sysroot
# Without DPDK, which is 200 packages. This build then checks that softdpu does without it.
libraries=$(awk '($1 == "build" || $1 == "tools") && $2 ~ /-dev$/ && $2 != "libdpdk-dev" { print $2 }' \
  packages.txt)
[[ -e $sysroot/libraries && $(<"$sysroot/libraries") == "$libraries" ]] && exit

echo "dev: downloading Debian's arm64 libraries into $sysroot"
state=$sysroot.new
rm -rf "$state"
mkdir -p "$state"/{lists,archives}/partial "$state/root"
touch "$state/status"
cat >"$state/apt.conf" <<TEXT
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "arm64";
APT::Sandbox::User "root";
Debug::NoLocking "true";
Dir::Cache "$state";
Dir::State "$state";
Dir::State::status "$state/status";
TEXT
apt=(apt-get -qq -c "$state/apt.conf")
"${apt[@]}" update
xargs "${apt[@]}" install --download-only --no-install-recommends <<<"$libraries"
for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$state/root"; done

# An absolute link would lead to this machine's own files.
find "$state/root" -type l -lname '/*' -print0 | while read -rd '' link; do
  ln -sfnr "$state/root$(readlink "$link")" "$link"
done
echo "$libraries" >"$state/root/libraries"
rm -rf "$sysroot"
mv "$state/root" "$sysroot"
rm -rf "$state"
