softdpu_add_subdirectories()

# `softdpu demo` runs this one, from an install or from the build tree.
install(TARGETS dpa_initiator_target DESTINATION libexec)
file(MAKE_DIRECTORY ${SOFTDPU_SDK_DIR}/libexec)
file(CREATE_LINK ${CMAKE_CURRENT_BINARY_DIR}/dpa_initiator_target/dpa_initiator_target
  ${SOFTDPU_SDK_DIR}/libexec/dpa_initiator_target SYMBOLIC)
