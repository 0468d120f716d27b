#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Builds a copy of the installed examples with each TOOL, and runs what that has built.
#
#   examples.sh EXAMPLES PREFIX TOOL...
#
# With an empty PREFIX, softdpu is on the system's own paths. A TOOL is meson, make or cmake.
set -Eeuo pipefail

examples=$1 prefix=$2
tools=("${3:?name a tool}" "${@:4}")
softdpu=${prefix:+$prefix/bin/}softdpu
scratch=$(mktemp -d)
exec 3>&2 >"$scratch/log" 2>&1
trap 'cat "$scratch/log" >&3; echo "examples.sh: with $tool, this failed: $BASH_COMMAND" >&3' ERR

build_with_meson() {
  "$softdpu" run -- meson setup build
  ninja -C build
}

build_with_make() { "$softdpu" run -- make -j "$(nproc)"; }

# Without `softdpu run`, as the CMake package needs no environment.
build_with_cmake() {
  cmake -B build -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build build --parallel "$(nproc)"
}

built() { find "$PWD/build" -type f -name "$1" | grep .; }

stream_a_file() {
  local program receiver line
  program=$(built comch_stream)
  head -c 3000001 /dev/urandom >original
  exec 4< <(exec "$softdpu" run --side dpu -- "$program" receive copy)
  receiver=$!
  read -r line <&4
  [[ $line == 'Waiting for the host.' ]]
  "$program" send original
  wait "$receiver"
  cmp original copy
}

serve_a_file() {
  local program target line
  program=$(built sta_target)
  truncate -s 1M disk
  exec 4< <(exec "$softdpu" run --verbs -- "$program" nqn.2025-01.com.example:disk disk)
  target=$!
  read -r line <&4
  [[ $line == *listening* ]]
  "$softdpu" nvmf write <<<hello
  kill "$target"
  wait "$target"
  [[ $(head -c 5 disk) == hello ]]
}

reduce_on_four_ranks() {
  local program plugin output
  program=$(built urom_allreduce)
  plugin=$(built allreduce.so)
  output=$(PATH=${prefix:+$prefix/bin:}$PATH UROM_PLUGIN_PATH=${plugin%/*} \
    "$(dirname "$0")/job.sh" one "$(mktemp -d)" "$program" 1001)
  [[ $output == *'4 ranks verified all 1001 sums'* ]]
}

for tool in "${tools[@]}"; do
  cp -r "$examples/." "$scratch/$tool"
  cd "$scratch/$tool"
  "build_with_$tool"

  # These run directly: a program finds the library by itself.
  output=$("$(built dpa_initiator_target)")
  [[ $output =~ ([0-9]+)\ of\ ([0-9]+)\ messages && ${BASH_REMATCH[1]} == "${BASH_REMATCH[2]}" ]]
  output=$("$(built comch_dpa_echo)" drawer)
  [[ $output == *reward* ]]
  stream_a_file
  if [[ -e /usr/include/nvme/types.h ]]; then serve_a_file; fi
  if command -v mpirun; then reduce_on_four_ranks; fi
  echo "        $tool: built and ran" >&3
done
