# SPDX-License-Identifier: Apache-2.0
# Language levels, warnings and sanitizers for everything in the project.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(DOCA_ALLOW_EXPERIMENTAL_API)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  string(APPEND CMAKE_CXX_FLAGS " -Wthread-safety")
endif()
if(SOFTDPU_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # gcc 12 reports overlaps inside std::string that are not there (its bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
  # gcc takes the sources that a unit includes for headers, where file-local types are a mistake.
  string(APPEND CMAKE_CXX_FLAGS " -Wno-subobject-linkage")
endif()

if(SOFTDPU_SANITIZE)
  add_compile_options(-fsanitize=${SOFTDPU_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SOFTDPU_SANITIZE})
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND SOFTDPU_SANITIZE STREQUAL "address,undefined")
  # gcc fences each of UBSan's records as a global, and every process would relocate 40 MB of them.
  # Indexes into global arrays are still checked, by UBSan and by the standard library.
  string(APPEND CMAKE_CXX_FLAGS " --param=asan-globals=0 -D_GLIBCXX_ASSERTIONS")
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
