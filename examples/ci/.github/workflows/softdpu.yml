# SPDX-License-Identifier: Apache-2.0
name: softdpu

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: ci/install.sh
      - run: ci/test.sh
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: findings.jsonl
