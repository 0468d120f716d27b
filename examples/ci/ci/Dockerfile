# SPDX-License-Identifier: Apache-2.0
# The Debian release must be the one that softdpu.deb was built on.
FROM debian:12
COPY install.sh softdpu.deb /tmp/ci/
RUN /tmp/ci/install.sh && rm -r /tmp/ci /var/lib/apt/lists/*
