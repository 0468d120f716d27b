# SPDX-License-Identifier: Apache-2.0
# Debian's Python cannot load a library that was built with a sanitizer.
if(NOT SOFTDPU_SANITIZE)
  add_test(NAME verbs_rdma_core.Suite
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${SOFTDPU_SDK_DIR}/bin/softdpu)
  set_tests_properties(verbs_rdma_core.Suite PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()
