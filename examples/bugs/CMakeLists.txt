# SPDX-License-Identifier: Apache-2.0
# Readers build these by hand, as docs/debugging/tutorial.md shows, and so does tests/docs. This target is
# never built: it gives the sources compile commands, for clang-tidy and editors.
add_library(bugs_sources OBJECT EXCLUDE_FROM_ALL backup.c histogram.c histogram_kernel.c journal.c
  primes.c primes_kernel.c)
target_link_libraries(bugs_sources PRIVATE softdpu::softdpu)
target_compile_definitions(bugs_sources PRIVATE FIXED)
set_source_files_properties(histogram_kernel.c primes_kernel.c PROPERTIES
  COMPILE_DEFINITIONS "__DPA__;__dpa_rpc__=;__dpa_global__=")
set_target_properties(bugs_sources PROPERTIES UNITY_BUILD OFF)
