# The C files that the build writes: embedded files, and tables with a row for each source file.

# Puts the file at `path` into the binary under `name` (see src/base/embedded.h).
function(embed_file name path)
  set_property(GLOBAL APPEND PROPERTY embedded_names ${name})
  set_property(GLOBAL APPEND PROPERTY embedded_paths ${path})
endfunction()

function(generate_embedded source)
  get_property(names GLOBAL PROPERTY embedded_names)
  get_property(paths GLOBAL PROPERTY embedded_paths)
  set(output ${PROJECT_BINARY_DIR}/generated/embedded_files.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${paths} ${script} VERBATIM
                     COMMAND ${CMAKE_COMMAND} "-DNAMES=${names}" "-DPATHS=${paths}"
                             -DOUTPUT=${output} -P ${script})
  set(${source} ${output} PARENT_SCOPE)
endfunction()

# Each file `prefix`NAME.c, also in a folder further down, defines `const struct type type_NAME`.
# The table lists them by name and ends with NULL.
function(generate_table source type table header prefix)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${prefix}*.c)
  get_filename_component(stem ${prefix} NAME)
  set(symbols "")
  set(declarations "")
  set(rows "")
  foreach(path IN LISTS files)
    string(REGEX REPLACE "^.*/${stem}([^/]*)\\.c$" "${type}_\\1" symbol ${path})
    list(APPEND symbols ${symbol})
  endforeach()
  list(SORT symbols)
  foreach(symbol IN LISTS symbols)
    string(APPEND declarations "extern const struct ${type} ${symbol};\n")
    string(APPEND rows "&${symbol}, ")
  endforeach()
  set(output ${PROJECT_BINARY_DIR}/generated/${table}.c)
  file(CONFIGURE OUTPUT ${output} CONTENT "#include \"${header}\"\n${declarations}\
const struct ${type} *const ${table}[] = { ${rows}NULL };\n")
  set(${source} ${output} PARENT_SCOPE)
endfunction()
