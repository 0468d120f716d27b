#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Builds the fuzz preset and runs libFuzzer on one target, or on each in turn. `./dev fuzz` calls it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

refuse() {
  echo "dev: $1" >&2
  echo "usage: ./dev fuzz [TARGET] [--seconds N] [-LIBFUZZER_FLAG=VALUE...]" >&2
  exit 2
}

mapfile -t targets < <(sed -n 's/^TEST_F(Fuzz, \([^)]*\)).*/\1/p' tests/fuzz/*.cpp | sort)
chosen=() flags=() seconds=60
while (($#)); do
  case $1 in
    --seconds)
      [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || refuse "--seconds needs a whole number above 0"
      seconds=$2
      shift
      ;;
    -[a-z]*=*) flags+=("$1") ;;
    *)
      printf '%s\n' "${targets[@]}" | grep -qxF -- "$1" ||
        refuse "'$1' is not a target. These are: ${targets[*]}"
      chosen+=("$1")
      ;;
  esac
  shift
done
((${#chosen[@]})) || chosen=("${targets[@]}")

cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build build/fuzz --parallel "$(nproc)" --target fuzz_test

# libFuzzer ends the process itself, which leaves each run's scratch folder behind.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

failed=0
for target in "${chosen[@]}"; do
  folder=build/fuzz/runs/$target
  mkdir -p "$folder/corpus"
  # Leaks are looked for at the end: the service threads make every input look like one.
  if TMPDIR=$scratch build/fuzz/tests/fuzz/fuzz_test --gtest_filter="Fuzz.$target" \
    -max_total_time="$seconds" -max_len=4096 -timeout=120 -detect_leaks=0 \
    -artifact_prefix="$folder/" "${flags[@]}" "$folder/corpus" >"$folder/log" 2>&1; then
    echo "$target: $(sed -n 's/^#\([0-9]*\)\s*DONE *cov: \([0-9]*\).*/\1 inputs, \2 edges/p' "$folder/log")"
  else
    failed=1
    tail -n 60 "$folder/log"
    echo "$target: FAILED; the whole log is $folder/log"
  fi
done
exit "$failed"
