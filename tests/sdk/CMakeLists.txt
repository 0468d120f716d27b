# Checks of the SDK as a whole. They find their subjects in the headers and the library, so a new
# library is covered without a change here.
softdpu_test(sdk LIBRARIES softdpu ${CMAKE_DL_LIBS})
target_compile_definitions(sdk_test PRIVATE
  SOFTDPU_BINARY_DIR="${PROJECT_BINARY_DIR}" SOFTDPU_CMAKE="${CMAKE_COMMAND}"
  SOFTDPU_CC="${CMAKE_C_COMPILER}" SOFTDPU_CXX="${CMAKE_CXX_COMPILER}"
  SOFTDPU_LEFT_OUT_HEADERS="$<JOIN:${SOFTDPU_LEFT_OUT_HEADERS}, >"
  SOFTDPU_UCX_INCLUDE="${UCX_INCLUDEDIR}")
