# SPDX-License-Identifier: Apache-2.0
# libsoftdpu exports only the API, so the targets get copies of the rest. Its own base and fabric
# make this program a second process of the fabric, which plays the library's peer.
softdpu_test(fuzz LIBRARIES softdpu softdpu_verbs_preload softdpu_base softdpu_profile softdpu_fabric
  softdpu_verbs_network softdpu_wire softdpu_engine_headers nvmf_target nvmf_host
  softdpu_command_parts
  ENVIRONMENT UCX_MEM_EVENTS=no)  # UCX's hooks crash ThreadSanitizer as a thread ends
set(parsers
  src/doca/core/memory/blob.cpp src/doca/sta/capsule.cpp tools/dpacc/assembly.cpp tools/dpacc/entries.cpp
  tools/dpacc/system.cpp tools/dpacc/tokens.cpp src/doca/flow/actions/reformat.cpp
  src/doca/flow/actions/crypto_headers.cpp src/doca/flow/crypto/cipher.cpp src/doca/flow/crypto/esp.cpp
  src/doca/flow/crypto/psp.cpp src/doca/flow/match/field.cpp src/doca/accelerator/libraries.cpp)
if(UCX_FOUND)
  list(APPEND parsers src/doca/urom/exchange.cpp src/doca/urom/service_file.cpp)
  target_link_libraries(fuzz_test PRIVATE tunnel)
  target_include_directories(fuzz_test SYSTEM PRIVATE ${UCX_INCLUDE_DIRS})
else()
  set_source_files_properties(tunnel_test.cpp urom_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
target_sources(fuzz_test PRIVATE ${parsers})
target_include_directories(fuzz_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)
# An index past the end of a span often stays inside its allocation, where ASan sees nothing.
target_compile_definitions(fuzz_test PRIVATE _GLIBCXX_ASSERTIONS)

if(SOFTDPU_SANITIZE MATCHES fuzzer)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
    OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_library(LIBFUZZER NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}
    clang_rt.fuzzer_no_main HINTS ${runtimes} REQUIRED)
  target_link_libraries(fuzz_test PRIVATE ${LIBFUZZER})
  target_compile_definitions(fuzz_test PRIVATE SOFTDPU_LIBFUZZER)
endif()
