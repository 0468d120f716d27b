#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# As an unprivileged user, clones SOURCE by a URL and installs it in FOLDER/home/softdpu. It starts
# as root, in a mount namespace of its own.
#
#   clone.sh SOURCE PRESET FOLDER
#
# ccache goes by paths. So the clone takes the place of SOURCE, and compiles nothing that the
# caller's build of PRESET already has.
set -euo pipefail

source=$1 preset=$2 folder=$3
as_user() {
  setpriv --reuid=nobody --regid=nogroup --clear-groups env -u TMPDIR -u XDG_CONFIG_HOME \
    HOME="$folder/home" CCACHE_DIR="$folder/ccache" CCACHE_TEMPDIR="$folder/home/ccache" \
    CCACHE_READONLY=1 CCACHE_NOSTATS=1 "$@"
}

mkdir -p "$folder"/{ccache,home}
mount --bind -o ro "$(ccache --get-config cache_dir)" "$folder/ccache"
cd "$folder"

# The origin has the tree as it would be committed now.
git init --quiet --bare --initial-branch=main origin.git
snapshot=(git --git-dir="$folder/origin.git" --work-tree="$source" -C "$source"
  -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --message Snapshot
chown -R nobody origin.git home

# Covers SOURCE, or the folder above it that the user may not enter.
covered=$source
until as_user test -x "$(dirname "$covered")"; do covered=$(dirname "$covered"); done
mount -t tmpfs -o mode=755 none "$covered"
install -d -o nobody "$source"

as_user git clone --quiet "file://$folder/origin.git" "$source"
as_user "$source/dev" install home/softdpu "$preset"
