#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Shares the rounds of the kill test among its cases, and runs them; see docs/contributing/testing.md.
set -euo pipefail

usage() {
  echo "usage: ./dev soak [--seed N] [--rounds N] [--case NAME]" >&2
  exit 2
}

program=$1
shift
seed=$SRANDOM rounds=1000 filter='*'
while (($#)); do
  case $1 in
    --seed) seed=${2:-} ;;
    --rounds) rounds=${2:-} ;;
    --case) filter=${2:-} ;;
    *) usage ;;
  esac
  shift 2 || usage
done
[[ $seed =~ ^[0-9]{1,18}$ && $rounds =~ ^[1-9][0-9]{0,8}$ ]] || usage

list_cases() { "$program" --gtest_list_tests --gtest_filter="Soak.$1" | awk '/^ / { print $1 }'; }
mapfile -t cases < <(list_cases "$filter")
if ((${#cases[@]} == 0)); then
  echo "soak: there is no case '$filter'. There are: $(list_cases '*' | paste -sd ' ')" >&2
  exit 2
fi

run_case() {
  local output
  if output=$(SOAK_ROUNDS=$2 "$program" --gtest_filter="Soak.$1" --gtest_brief=1 2>&1); then
    grep "^$1:" <<<"$output"
  else
    printf '%s\n' "$output"
    return 1
  fi
}
export -f run_case
export program SOAK_SEED=$seed

echo "soak: $rounds rounds from seed $seed"
# All at once, as a case spends most of its time waiting.
for index in "${!cases[@]}"; do
  echo "${cases[index]} $(((rounds + index) / ${#cases[@]}))"
done | xargs -L 1 -P 0 bash -c 'run_case "$@"' soak || {
  echo "soak: FAILED with seed $seed" >&2
  exit 1
}
echo "soak: passed in $SECONDS s"
