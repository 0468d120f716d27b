# What the build can do without.

find_package(PkgConfig REQUIRED)
pkg_check_modules(UCX QUIET IMPORTED_TARGET ucx)

pkg_check_modules(NBDKIT QUIET nbdkit)

if(NOT NBDKIT_FOUND)
  message(NOTICE "softdpu: `softdpu nvmf nbd` is left out: pkg-config finds no nbdkit "
                 "(Debian: nbdkit-plugin-dev)")
endif()

if(NOT UCX_FOUND)
  message(NOTICE "softdpu: UROM and the tunnel are left out: they need UCX, and pkg-config finds no ucx "
                 "(Debian: libucx-dev)")
endif()
