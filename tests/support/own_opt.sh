#!/bin/sh
# SPDX-License-Identifier: Apache-2.0
# Puts FOLDER in the place of /opt. Run it in a mount namespace of your own. Each KEPT path stays
# visible, as the sources or the build may lie in /opt.
#
#   own_opt.sh FOLDER KEPT...
set -eu

folder=$1
shift
for kept; do
  case $kept in /opt/*)
    mkdir -p "$folder${kept#/opt}"
    mount --rbind "$kept" "$folder${kept#/opt}"
    ;;
  esac
done
mount --rbind "$folder" /opt
