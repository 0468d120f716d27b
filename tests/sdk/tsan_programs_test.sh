#!/bin/sh
# SPDX-License-Identifier: Apache-2.0
# With the ordinary install, ThreadSanitizer finds nothing in the examples, host and kernels alike.
# Usage: tsan_programs_test.sh SDK EXAMPLES
set -eu
sdk=$1
examples=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
eval "$("$sdk/bin/softdpu" env --strict --fabric "$scratch/fabric")"
export CFLAGS="-g -fsanitize=thread -DDOCA_ALLOW_EXPERIMENTAL_API" TSAN_OPTIONS=atexit_sleep_ms=0

for example in comch_dpa_echo dpa_initiator_target; do
  folder=$examples/$example
  app=$(sed -n 's/.*APP_NAME \([a-z_]*\).*/\1/p' "$folder/CMakeLists.txt")
  dpacc "$folder/kernels.c" -o kernels.a --app-name="$app" -DDOCA_ALLOW_EXPERIMENTAL_API
  # shellcheck disable=SC2046,SC2086 # lists of flags and files
  cc $CFLAGS $(find "$folder" -name '*.c' ! -name kernels.c) kernels.a -o program \
    $(pkg-config --cflags --libs doca-dpa)
  for seed in "" 1 2 3 4; do
    SOFTDPU_CHAOS=$seed ./program >/dev/null
  done
done
