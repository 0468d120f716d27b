# SPDX-License-Identifier: Apache-2.0
# The comment after a header's licence line describes the header.
2s|^/\* |/** @file\n * |
