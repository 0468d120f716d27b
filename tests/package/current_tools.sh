#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Builds softdpu in FOLDER with the newest gcc, CMake and fmt, and runs the demo, whose kernels that
# build's dpacc compiles. Debian's are years older than what other distributions have.
set -euo pipefail
folder=$(realpath -m "${1:?usage: current_tools.sh FOLDER}")
tools=$folder/tools
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

if [[ ! -x $tools/bin/g++ ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "dev: install micromamba, which Debian 12 lacks; it fetches the current tools" >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
    'gcc>=15' 'gxx>=15' 'cmake>=4' 'fmt>=12'
fi

# The other libraries are the system's, so its C library takes the place of conda-forge's older one.
system=/usr/lib/$(gcc -print-multiarch)
flags="--sysroot=/ -idirafter /usr/include/${system##*/} -B$system"
"$tools/bin/cmake" --preset current -B "$folder/build" --log-level=WARNING \
  -DCMAKE_C_COMPILER="$tools/bin/gcc" -DCMAKE_CXX_COMPILER="$tools/bin/g++" \
  -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -Dfmt_DIR="$tools/lib/cmake/fmt" >/dev/null
"$tools/bin/cmake" --build "$folder/build" --parallel "$(nproc)"
"$folder/build/sdk/bin/softdpu" demo
