# SPDX-License-Identifier: Apache-2.0
softdpu_add_dpa_app(limits_kernels APP_NAME limits_app SOURCES kernels.c)
softdpu_test(limits LIBRARIES softdpu limits_kernels)
add_dependencies(limits_test softdpu_command softdpu_nvmf)
string(REPLACE "," ";" sanitizers "${SOFTDPU_SANITIZE}")
target_compile_definitions(limits_test PRIVATE
  "$<$<BOOL:${sanitizers}>:LIMITS_TEST_SANITIZED>"
  "$<$<IN_LIST:undefined,${sanitizers}>:LIMITS_TEST_UBSAN>")
