#!/usr/bin/env bash
# Runs inside the guest: each case of the GoogleTest programs given, in a process of its own, on the
# kernel's device. Suites whose name begins with SoftwareDevice concern only ours, and are left out.
#
#   cases.sh PATTERN PROGRAM...      PATTERN is a GoogleTest filter, such as '*'
set -euo pipefail
export SOFTDPU_RDMA=system

filter=$1'-SoftwareDevice*:*/SoftwareDevice*'
shift
passed=0 failures=()
for program in "$@"; do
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
