# SPDX-License-Identifier: Apache-2.0
# What the build can do without.

find_package(PkgConfig REQUIRED)
pkg_check_modules(UCX QUIET IMPORTED_TARGET ucx)

pkg_check_modules(NBDKIT QUIET nbdkit)

# Not libdpdk, which may be the module of an installed softdpu.
pkg_check_modules(DPDK QUIET IMPORTED_TARGET libdpdk-libs>=22.11)

if(NOT DPDK_FOUND)
  message(NOTICE "softdpu: DPDK's ports and the DOCA DPDK bridge are left out: pkg-config finds no "
                 "DPDK of 22.11 or later (Debian: libdpdk-dev)")
endif()

if(NOT NBDKIT_FOUND)
  message(NOTICE "softdpu: `softdpu nvmf nbd` is left out: pkg-config finds no nbdkit "
                 "(Debian: nbdkit-plugin-dev)")
endif()

pkg_check_modules(PCAP QUIET IMPORTED_TARGET libpcap)
if(NOT PCAP_FOUND)
  message(NOTICE "softdpu: `softdpu wire send`, `wire capture` and `flow trace` are left out: "
                 "pkg-config finds no libpcap (Debian: libpcap-dev)")
endif()

if(NOT UCX_FOUND)
  message(NOTICE "softdpu: UROM and the tunnel are left out: they need UCX, and pkg-config finds no ucx "
                 "(Debian: libucx-dev)")
endif()
