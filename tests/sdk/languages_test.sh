#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# A Rust or Go program that was built under `softdpu run` finds the library by itself afterwards.
#
#   languages_test.sh SDK
set -euo pipefail
trap 'echo "languages_test.sh: this failed: $BASH_COMMAND" >&2' ERR

sdk=$1
sources=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/languages
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GOCACHE=$scratch/go GOPROXY=off

builds_and_runs() {
  echo "$*"
  "$sdk/bin/softdpu" run -- "$@"
  [[ $(env -i SOFTDPU_FABRIC="$scratch/fabric" ./program) == '2 devices' ]]
  rm program
}

# With LLD, as a current rustc links. Cargo gets only -L and -l from a -sys crate's pkg-config.
rust=(rustc "$sources/devices.rs" -o program -C link-arg=-fuse-ld=lld)
read -ra flags < <("$sdk/bin/softdpu" run -- pkg-config --libs-only-L --libs-only-l doca-common)
builds_and_runs "${rust[@]}" "${flags[@]}"
builds_and_runs "${rust[@]}" -ldoca_common

builds_and_runs go build -o program -tags pkgconfig "$sources/devices.go"
CPATH=$sdk/include builds_and_runs go build -o program "$sources/devices.go"

# What looks for rustc must not find one on a machine that has none.
[[ $(PATH=$scratch "$sdk/bin/softdpu" env) != *libexec/rust* ]]
