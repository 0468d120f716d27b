# SPDX-License-Identifier: Apache-2.0
find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)

softdpu_layer(base PkgConfig::elfutils ${CMAKE_DL_LIBS})

# A fortified siglongjmp is another function, which ThreadSanitizer does not follow.
if(SOFTDPU_SANITIZE)
  target_compile_options(softdpu_base PRIVATE -U_FORTIFY_SOURCE)
endif()

# The functions that --fault can fail: the exported ones that return an error code. Logging begins
# before main(), which may yet set the variables, so it is left out.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/doca_*.h)
list(FILTER headers EXCLUDE REGEX "doca_log.h$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(names "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "DOCA_[A-Z]+[ \n]+doca_error_t[ \n]+doca_[a-z0-9_]+" found "${text}")
  list(TRANSFORM found REPLACE ".*[ \n]" "")
  list(APPEND names ${found})
endforeach()
list(SORT names)
list(JOIN names "\",\n\"" names)
file(CONFIGURE OUTPUT fallible_functions.inc CONTENT "\"${names}\"\n")
target_include_directories(softdpu_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
