# SPDX-License-Identifier: Apache-2.0
softdpu:
  image: debian:12
  script:
    - ci/install.sh
    - ci/test.sh
  artifacts:
    when: on_failure
    paths: [findings.jsonl]
