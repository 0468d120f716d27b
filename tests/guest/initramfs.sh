#!/bin/busybox sh
# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=dash
# The guest's first process. It makes the host's files its root, under a layer that takes the
# writes, and hands over to the script that run.sh left in the job's folder.
set -e
/bin/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done

over_9p=trans=virtio,version=9p2000.L,msize=512000
mkdir /host /layer /new
mount -t 9p -o "$over_9p,ro,cache=loose" host /host
mount -t tmpfs layer /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work root /new

mount -t proc proc /new/proc
mount -t sysfs sys /new/sys
mount -t devtmpfs dev /new/dev
mkdir -p /new/dev/shm /new/dev/pts
ln -s /proc/self/fd /new/dev/fd
ln -s fd/0 /new/dev/stdin
ln -s fd/1 /new/dev/stdout
ln -s fd/2 /new/dev/stderr
mount -t tmpfs shm /new/dev/shm
mount -t devpts pts /new/dev/pts
mount -t tmpfs run /new/run
mkdir /new/run/job
mount -t 9p -o "$over_9p" job /new/run/job
exec switch_root /new /bin/bash /run/job/boot.sh
