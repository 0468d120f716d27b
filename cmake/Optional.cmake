# What the build can do without. SOFTDPU_LEFT_OUT_HEADERS names the headers that go with it.

find_package(PkgConfig REQUIRED)
pkg_check_modules(UCX QUIET IMPORTED_TARGET ucx)

set(SOFTDPU_LEFT_OUT_HEADERS "")
if(NOT UCX_FOUND)
  set(SOFTDPU_LEFT_OUT_HEADERS doca_urom.h doca_urom_plugin.h)
  message(NOTICE "softdpu: UROM is left out: its headers need UCX's, and pkg-config finds no ucx "
                 "(Debian: libucx-dev)")
endif()
