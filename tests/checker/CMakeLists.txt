# SPDX-License-Identifier: Apache-2.0
softdpu_test(checker LIBRARIES softdpu rule_catalogue)
add_dependencies(checker_test softdpu_command doca_caps comch_stream comch_dpa_echo dpa_initiator_target)
target_compile_definitions(checker_test PRIVATE EXAMPLES_DIR="${PROJECT_BINARY_DIR}/examples")
target_compile_options(checker_test PRIVATE -g1)  # findings name its lines

softdpu_add_subdirectories()
