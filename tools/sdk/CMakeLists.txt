# SPDX-License-Identifier: Apache-2.0
# What a build looks for in the SDK's folder: link names, pkg-config modules, VERSION files and a CMake
# package. All paths in them are relative, so the build tree and a moved install use the same files.

list(TRANSFORM SOFTDPU_LEFT_OUT_HEADERS REPLACE ".+" "PATTERN;\\0;EXCLUDE" OUTPUT_VARIABLE exclusions)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include ${exclusions})

softdpu_built_libraries(modules)
list(TRANSFORM modules REPLACE "_" "-")
list(TRANSFORM modules PREPEND doca-)
list(APPEND modules libflexio)

file(STRINGS ${PROJECT_SOURCE_DIR}/include/softdpu/release.h lines REGEX "define SOFTDPU_DOCA_3_")
string(REGEX MATCHALL "3\\.[0-9.]+" doca_versions "${lines}")
list(GET doca_versions -1 doca_version)
set(flexio_version 25.4.0)

# DPDK's inline functions call libbsd where it was built with that.
set(dpdk_modules libdpdk-libs)
pkg_check_modules(BSD QUIET libbsd)
if(BSD_FOUND)
  string(APPEND dpdk_modules ", libbsd")
endif()

# A sanitizer's runtime must come first in a program, so programs are built with it too.
if(SOFTDPU_SANITIZE)
  set(sanitizer_option -fsanitize=${SOFTDPU_SANITIZE})
  set(sanitizer_flags " ${sanitizer_option}")
endif()

# doca-common links as -ldoca_common, libflexio as -lflexio.
function(link_name_of module out)
  string(REGEX REPLACE "^lib" "" name ${module})
  string(REPLACE "-" "_" name ${name})
  set(${out} ${name} PARENT_SCOPE)
endfunction()

# What softdpu_doca_library() recorded; false if that was nothing.
function(property_of module property out)
  link_name_of(${module} link_name)
  get_property(value TARGET softdpu_${link_name} PROPERTY SOFTDPU_${property})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

function(ship_link folder name target)
  file(MAKE_DIRECTORY ${SOFTDPU_SDK_DIR}/${folder})
  file(RELATIVE_PATH library /${folder} /lib/${target})
  file(CREATE_LINK ${library} ${SOFTDPU_SDK_DIR}/${folder}/${name} SYMBOLIC)
  install(FILES ${SOFTDPU_SDK_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

# A link name that brings in other libraries too.
function(ship_linker_script folder name module)
  property_of(${module} NEEDS_LIBDIR library_folder)
  property_of(${module} PASSES_ON others)
  list(JOIN others " -l" others)
  set(script ${SOFTDPU_SDK_DIR}/${folder}/${name})
  file(REMOVE ${script})
  file(WRITE ${script} "/* GNU ld script */
SEARCH_DIR(\"${library_folder}\")
INPUT(libsoftdpu.so.0 AS_NEEDED(-l${others}))
")
  install(FILES ${script} DESTINATION ${folder})
endfunction()

function(ship_modules folder side)
  string(REGEX REPLACE "[^/]+" ".." to_prefix ${folder})
  set(side_flags ${ARGN})
  if(side STREQUAL "DPU")
    string(APPEND side_flags " -DSOFTDPU_BUILD_FOR_DPU")
  endif()
  foreach(module IN LISTS modules)
    link_name_of(${module} link_name)
    set(version ${doca_version})
    if(module STREQUAL "libflexio")
      set(version ${flexio_version})
    endif()
    property_of(${module} NEEDS_MODULE header_modules)
    # The latest release's folder is searched after this one, so leaving the file out would not do.
    property_of(${module} SINCE since)
    if(since AND doca_version VERSION_LESS 3.${since})
      set(header_modules doca-3.${since}-or-later)
    endif()
    configure_file(module.pc.in ${SOFTDPU_SDK_DIR}/${folder}/${module}.pc @ONLY)
    install(FILES ${SOFTDPU_SDK_DIR}/${folder}/${module}.pc DESTINATION ${folder})
  endforeach()
  if(DPDK_FOUND)
    foreach(file libdpdk.pc doca-dpdk-bridge.pc)
      configure_file(${file}.in ${SOFTDPU_SDK_DIR}/${folder}/${file} @ONLY)
      install(FILES ${SOFTDPU_SDK_DIR}/${folder}/${file} DESTINATION ${folder})
    endforeach()
  endif()
endfunction()

# Build files name the library folder of whichever distribution they were written on.
foreach(folder lib lib64 lib/x86_64-linux-gnu lib/aarch64-linux-gnu)
  foreach(module IN LISTS modules)
    link_name_of(${module} link_name)
    property_of(${module} PASSES_ON others)
    if(others)
      ship_linker_script(${folder} lib${link_name}.so ${module})
    else()
      ship_link(${folder} lib${link_name}.so libsoftdpu.so.0)
    endif()
    # A process has one copy of the library, so the archive's name leads to the shared one too.
    ship_link(${folder} lib${link_name}.a lib${link_name}.so)
  endforeach()
  if(NOT folder STREQUAL "lib")
    ship_link(${folder} libsoftdpu.so.0 libsoftdpu.so.0)
  endif()
  if(DPDK_FOUND)
    ship_link(${folder} libdoca_dpdk_bridge.so libsoftdpu_dpdk.so)
    if(NOT folder STREQUAL "lib")
      ship_link(${folder} libsoftdpu_dpdk.so libsoftdpu_dpdk.so)
    endif()
  endif()
  ship_modules(${folder}/pkgconfig host)
endforeach()
ship_modules(lib/dpu/pkgconfig DPU)

function(ship_text folder name text)
  file(CONFIGURE OUTPUT ${SOFTDPU_SDK_DIR}/${folder}/${name} CONTENT "${text}\n")
  install(FILES ${SOFTDPU_SDK_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

ship_text(. VERSION ${doca_version})
ship_text(applications VERSION ${doca_version})

# What `softdpu run --doca-version` puts in front of all that.
function(ship_release doca_version)
  string(SUBSTRING ${doca_version} 2 1 minor)
  set(folder lib/doca-3.${minor})
  ship_modules(${folder}/pkgconfig host " -DSOFTDPU_DOCA_MINOR=${minor}")
  ship_modules(${folder}/dpu/pkgconfig DPU " -DSOFTDPU_DOCA_MINOR=${minor}")
  ship_text(${folder} VERSION ${doca_version})
  ship_text(${folder}/include softdpu_chosen_release.h "#define SOFTDPU_DOCA_MINOR ${minor}")
endfunction()

foreach(version IN LISTS doca_versions)
  ship_release(${version})
endforeach()

# Builds name it as an include folder. `softdpu link-sdk --samples` fills it.
file(MAKE_DIRECTORY ${SOFTDPU_SDK_DIR}/applications/common)
install(DIRECTORY DESTINATION applications/common)

configure_file(rustc.sh ${SOFTDPU_SDK_DIR}/libexec/rust/rustc COPYONLY)
install(PROGRAMS rustc.sh DESTINATION libexec/rust RENAME rustc)

include(CMakePackageConfigHelpers)
set(package ${SOFTDPU_SDK_DIR}/lib/cmake/softdpu)
list(TRANSFORM modules REPLACE "^(doca-|lib)" "" OUTPUT_VARIABLE components)
configure_file(softdpuConfig.cmake.in ${package}/softdpuConfig.cmake @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/cmake/Dpa.cmake ${package}/Dpa.cmake COPYONLY)
write_basic_package_version_file(${package}/softdpuConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${package} DESTINATION lib/cmake)

# Laid out as in the source tree, so that the links between them hold.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
              ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
              ${PROJECT_SOURCE_DIR}/SECURITY.md DESTINATION share/softdpu)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
  DESTINATION share/softdpu PATTERN build EXCLUDE
  PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                           WORLD_READ WORLD_EXECUTE)
