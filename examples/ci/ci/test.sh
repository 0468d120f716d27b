#!/bin/sh
# SPDX-License-Identifier: Apache-2.0
# Builds the project and runs its tests on softdpu. Put your own build and test commands after `--`.
set -eu
cd "$(dirname "$0")/.."

softdpu doctor
export SOFTDPU_DPACC_CHECK=1 # DPA kernels will check their memory accesses
softdpu run -- meson setup build-ci
softdpu run -- ninja -C build-ci
softdpu run --strict --report findings.jsonl -- meson test -C build-ci --print-errorlogs
