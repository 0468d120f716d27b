#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Runs inside the guest: each case of the GoogleTest programs given, in a process of its own, on the
# kernel's device. Suites whose name begins with SoftwareDevice concern only ours, and are left out.
#
#   cases.sh PATTERN PROGRAM... [-- PATTERN PROGRAM...]
#
# A PATTERN is a GoogleTest filter, such as '*', for the programs that follow it.
set -euo pipefail
export SOFTDPU_RDMA=system

passed=0 failures=()
set -- -- "$@"
while (($#)); do
  if [[ $1 == -- ]]; then
    filter=$2'-SoftwareDevice*:*/SoftwareDevice*'
    shift 2
  fi
  program=$1
  shift
  listing=$("$program" --gtest_list_tests --gtest_filter="$filter")
  mapfile -t cases < <(awk '/^[^ ]/ { suite = $1 } /^  / { print suite $1 }' <<<"$listing")
  for case in "${cases[@]}"; do
    started=$SECONDS
    # To a file, since a pipe would wait for any peer that outlives its test.
    if timeout --kill-after=5 90 "$program" --gtest_filter="$case" >"$TMPDIR/log" 2>&1; then
      verdict=passed
      [[ $(<"$TMPDIR/log") != *'[  SKIPPED ]'* ]] || verdict=skipped
      [[ $verdict == skipped ]] || ((++passed))
    else
      verdict="FAILED (status $?)"
      failures+=("${program##*/} $case")
      cat "$TMPDIR/log"
    fi
    echo "${program##*/} $case: $verdict, $((SECONDS - started)) s"
  done
done

echo "On Soft-RoCE: $passed passed, ${#failures[@]} failed"
((${#failures[@]} == 0)) || printf '  %s\n' "${failures[@]}"
((passed > 0 && ${#failures[@]} == 0))
