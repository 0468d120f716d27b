# SPDX-License-Identifier: Apache-2.0
# Writes a line of OUTPUT for each `constexpr Rule name{"id", CODE, "advice"};` in the headers under
# ROOT. The literals are copied as they are, for the compiler to read. An unchanged file is left alone.

file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/src/*.hpp ${ROOT}/tools/*.hpp)
set(opening "constexpr Rule [A-Za-z0-9_]+{")
set(entries "")
foreach(header IN LISTS headers)
  file(READ ${ROOT}/${header} text)
  while(text MATCHES "${opening}(.*)")
    set(text "${CMAKE_MATCH_1}")
    string(FIND "${text}" "};" end)
    string(SUBSTRING "${text}" 0 ${end} fields)
    if(NOT fields MATCHES "^[ \n]*(\"[^\"]+\"),[ \n]*(DOCA_[A-Z_]+),[ \n]*(\".*\")$")
      message(FATAL_ERROR "${header}: write a rule as {\"id\", DOCA_CODE, \"advice\"}, not {${fields}}")
    endif()
    string(APPEND entries
      "{${CMAKE_MATCH_1}, \"${CMAKE_MATCH_2}\", ${CMAKE_MATCH_3}, \"${header}\"},\n")
  endwhile()
endforeach()
file(WRITE ${OUTPUT}.new "${entries}")
file(COPY_FILE ${OUTPUT}.new ${OUTPUT} ONLY_IF_DIFFERENT)
