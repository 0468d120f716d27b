#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Builds the HTML reference of HEADERS in OUTPUT/html, and fails if a function has no doc comment.
#
#   build.sh HEADERS OUTPUT VERSION
set -euo pipefail

HEADERS=$(realpath -e "$1")
OUTPUT=$(realpath -m "$2")
VERSION=$3
export HEADERS OUTPUT VERSION
cd "$(dirname "${BASH_SOURCE[0]}")"
rm -rf "$OUTPUT"/{html,xml}
mkdir -p "$OUTPUT"

doxygen Doxyfile
echo "$OUTPUT/html/index.html"

# The check reads every branch of each #if, so that it sees the functions of earlier releases too.
doxygen - <<'END'
@INCLUDE           = Doxyfile
FILTER_PATTERNS    = "*.h=sed -E 's/^# *(if|elif|else|endif|include).*//'"
GENERATE_HTML      = NO
GENERATE_XML       = YES
XML_PROGRAMLISTING = NO
WARNINGS           = NO
WARN_IF_DOC_ERROR  = NO
END
python3 -B undocumented.py "$OUTPUT/xml"
