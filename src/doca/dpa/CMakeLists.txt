# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(dpa HEADERS doca_dpa.h LINKS ${CMAKE_DL_LIBS})
# A fortified siglongjmp is another function, which ThreadSanitizer does not follow.
if(SOFTDPU_SANITIZE)
  target_compile_options(softdpu_doca_dpa PRIVATE -U_FORTIFY_SOURCE)
endif()
