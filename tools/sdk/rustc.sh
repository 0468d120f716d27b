#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs the next rustc on PATH, and gives the programs that it links softdpu's rpath. Other compilers
# get that from LD_RUN_PATH, but a current rustc links with LLD, which ignores the variable.
# RUSTFLAGS would not do: rustc does not read it, and Cargo takes it in place of a project's flags.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
rpath=(-C link-arg=-Xlinker -C "link-arg=-rpath=${here%/libexec/rust}/lib")
previous=
for word; do
  # Linkers for other systems, such as WebAssembly's, refuse these flags.
  [[ ($previous == --target || $word == --target=*) && $word != *-linux-gnu* ]] && rpath=()
  previous=$word
done

IFS=: read -ra folders <<<"$PATH"
others=
for folder in "${folders[@]}"; do
  [[ $folder -ef $here ]] || others+=${others:+:}$folder
done
PATH=$others
exec rustc "$@" "${rpath[@]}"
