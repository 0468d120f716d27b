#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Packs a finished build as a tarball and a Debian package, in BUILD/packages, and prints their paths.
#
#   build.sh BUILD
set -euo pipefail
umask 022

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
build=$(realpath "${1:?usage: build.sh BUILD}")
packages=$build/packages
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
name=softdpu-$version-$(uname -m)

rm -rf "$packages"
mkdir "$packages"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"

# install_in PREFIX [CMAKE-OPTION...]
install_in() {
  cmake --install "$build" --prefix "$stage/$1" "${@:2}" >/dev/null
  # Code from these libraries' headers is in our binaries, and their licences ask for their notices.
  for library in libcli11-dev libfmt-dev nlohmann-json3-dev; do
    install -D -m 644 "/usr/share/doc/$library/copyright" "$1/share/softdpu/notices/${library%-dev}"
  done
}

install_in "$name"
tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner \
  --file "$packages/$name.tar.gz" "$name"
echo "$packages/$name.tar.gz"

# The install stays whole, in a folder of its own, so that its headers and modules never shadow a
# real SDK's. dpkg-shlibdeps expects the folders to have these names.
root=debian/softdpu
share=$root/usr/share
mkdir -p $root/{DEBIAN,usr/{bin,lib/cmake}} $share/doc/softdpu
install_in $root/usr/lib/softdpu --strip
ln -sr $root/usr/lib/softdpu/bin/softdpu $root/usr/bin/
ln -sr $root/usr/lib/softdpu/lib/cmake/softdpu $root/usr/lib/cmake/
ln -sr $root/usr/lib/softdpu/share/softdpu/{*.md,docs,examples,notices} $share/doc/softdpu/
install -m 644 "$here/copyright" $share/doc/softdpu/
install -D -m 644 "$here/lintian-overrides" $share/lintian/overrides/softdpu
gzip -9n <$share/doc/softdpu/CHANGELOG.md >$share/doc/softdpu/changelog.gz

# Only `softdpu` is on the PATH, so the other commands' completions would be for a real SDK's tools.
own=$root/usr/lib/softdpu/share
mv $own/man $share/
gzip -9n $share/man/man1/*
install -D -m 644 -t $share/bash-completion/completions $own/bash-completion/completions/softdpu
install -D -m 644 -t $share/zsh/vendor-completions $own/zsh/site-functions/_softdpu
install -D -m 644 -t $share/fish/vendor_completions.d $own/fish/vendor_completions.d/softdpu.fish

install -m 755 "$here/postrm.sh" $root/DEBIAN/postrm
install -m 644 "$here/control" debian/
printf 'softdpu (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s <>  %s\n' \
  "$version" "$version" "$(sed -n 's/^Maintainer: //p' debian/control)" "$(date -R)" >debian/changelog

# Only DPDK programs load libsoftdpu_dpdk.so, so the package merely suggests DPDK.
# Likewise, the front libraries are loaded only by programs that have loaded rdma-core.
# The last three names are those of scripts.
mapfile -t binaries < <(find $root/usr -type f \( -executable -o -name '*.so*' \) \
  ! -name libsoftdpu_dpdk.so ! -name 'libsoftdpu_front_*' \
  ! -name 'libdoca_*' ! -name '*.sh' ! -name rustc)
dpkg-shlibdeps --warnings=0 "${binaries[@]}"
dpkg-gencontrol -P$root
(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
deb=$packages/softdpu_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group -Zgzip -z6 --build $root "$deb" >/dev/null
echo "$deb"
