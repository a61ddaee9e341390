# killrate's builds include this after each project() call. Warnings are off, so that -Werror
# rejects neither the switch nor a mutant.

get_property(killrate_done DIRECTORY PROPERTY COMPILE_OPTIONS)
set(killrate_quiet "$<$<COMPILE_LANGUAGE:C,CXX>:-w>")
list(FIND killrate_done "${killrate_quiet}" killrate_done)
if(NOT killrate_done EQUAL -1)
  return()
endif()
add_compile_options(${killrate_quiet})
if(NOT KILLRATE_SWITCHED)
  return()
endif()

# Every error is reported, on the line that uses a macro rather than the one that defines it.
foreach(language C CXX)
  add_compile_options(
    "$<$<COMPILE_LANG_AND_ID:${language},GNU>:-ftrack-macro-expansion=0>"
    "$<$<COMPILE_LANG_AND_ID:${language},GNU>:-fno-diagnostics-show-caret>"
    "$<$<COMPILE_LANG_AND_ID:${language},Clang>:-ferror-limit=0>")
endforeach()

set(killrate_compiler cc)
if(CMAKE_C_COMPILER)
  set(killrate_compiler ${CMAKE_C_COMPILER})
elseif(CMAKE_CXX_COMPILER)
  set(killrate_compiler ${CMAKE_CXX_COMPILER})
endif()
foreach(part switch server)
  set(killrate_${part} "${CMAKE_BINARY_DIR}/killrate_${part}.o")
  if(NOT EXISTS "${killrate_${part}}")
    execute_process(COMMAND ${killrate_compiler} -x c -std=gnu11 -O2 -fPIC -w
                            -c "${CMAKE_CURRENT_LIST_DIR}/${part}.c" -o "${killrate_${part}}")
  endif()
endforeach()
set(killrate_is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
add_link_options("${killrate_switch}" "$<${killrate_is_program}:${killrate_server}>"
                 "$<${killrate_is_program}:LINKER:--wrap=main>")
