# Builds DPA device code with the project's own dpacc.

# Makes `target`, a library to link into a host program. It defines `struct doca_dpa_app* <APP_NAME>`
# and a doca_dpa_func_t for each entry in SOURCES.
#
#   softdpu_add_dpa_app(<target> APP_NAME <name> SOURCES <file.c>...
#                       [ATTRIBUTES <file.yaml>] [INCLUDE_DIRECTORIES <folder>...]
#                       [OPTIONS <option of dpacc>...])
function(softdpu_add_dpa_app target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "APP_NAME;ATTRIBUTES"
                        "SOURCES;INCLUDE_DIRECTORIES;OPTIONS")
  if(NOT arg_APP_NAME OR NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: softdpu_add_dpa_app(<target> APP_NAME <name> SOURCES <file.c>...)")
  endif()
  set(base ${CMAKE_CURRENT_BINARY_DIR}/${target})

  set(sources)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources ${source})
  endforeach()
  set(options ${arg_OPTIONS})
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND options -I${folder})
  endforeach()

  set(blob)
  if(arg_ATTRIBUTES)
    cmake_path(ABSOLUTE_PATH arg_ATTRIBUTES)
    set(blob ${base}.blob)
    add_custom_command(OUTPUT ${blob}
      COMMAND dpa-app-attributes2blob ${arg_ATTRIBUTES} ${blob}
      DEPENDS dpa-app-attributes2blob ${arg_ATTRIBUTES} VERBATIM)
    list(APPEND options --dpa-proc-attr=${blob})
  endif()

  # The preset's warnings and sanitizers.
  get_directory_property(flags COMPILE_OPTIONS)
  list(APPEND flags -DDOCA_ALLOW_EXPERIMENTAL_API $<IF:$<CONFIG:Debug>,-O0,-O2>)
  list(JOIN flags " " flags)
  add_custom_command(OUTPUT ${base}.a
    COMMAND dpacc ${sources} -o ${base}.a --app-name=${arg_APP_NAME} --hostcc=${CMAKE_C_COMPILER}
            "--devicecc-options=${flags} -MMD -MF '${base}.d'" ${options}
    DEPENDS dpacc ${sources} ${blob} ${PROJECT_SOURCE_DIR}/include/softdpu/dpa_image.h
    DEPFILE ${base}.d
    COMMENT "Building DPA app ${arg_APP_NAME}" VERBATIM)
  add_custom_target(${target}_archive DEPENDS ${base}.a)
  # dpacc checks the kernels' imports against the library, but a new library needs no new image.
  add_dependencies(${target}_archive softdpu)

  add_library(${target} INTERFACE)
  target_link_libraries(${target} INTERFACE ${base}.a softdpu)
  add_dependencies(${target} ${target}_archive)

  # Never built: it gives the kernels compile commands, for clang-tidy and editors.
  add_library(${target}_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_compile_definitions(${target}_sources PRIVATE __DPA__ __dpa_global__= __dpa_rpc__=)
  target_include_directories(${target}_sources PRIVATE
    ${arg_INCLUDE_DIRECTORIES} ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${target}_sources PROPERTIES UNITY_BUILD OFF)
endfunction()
