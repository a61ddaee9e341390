# Joins page/ and the chart library into one file, embedded as page/page.html. The modules become
# one script in the order below, so their top-level names must differ.

npm_package(uplot uplot 1.6.32 4b8a8191e425658e3ea8c8c1314b0fc679c861ee3a1af2b20c7b16ba50b5133d)
set(PAGE_PACKAGES ${uplot})

function(read_all result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(all "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(APPEND all "${text}\n")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

function(join_page output)
  set(modules dom report theme chart ranking answer detection cost heat survivors detail main)
  list(TRANSFORM modules REPLACE ".+" "page/\\0.js")
  read_all(script ${modules})
  string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
  string(REPLACE "\nexport " "\n" script "${script}")

  file(READ ${uplot}/LICENSE licence)
  file(READ ${uplot}/dist/uPlot.iife.min.js library)
  string(REGEX REPLACE "^/\\*![^\n]*" "/* uPlot\n${licence}*/" library "${library}")
  read_all(styles ${uplot}/dist/uPlot.min.css page/page.css page/sections.css page/media.css)
  configure_file(page/page.html ${output} @ONLY)
endfunction()

join_page(${PROJECT_BINARY_DIR}/generated/page.html)
embed_file(page/page.html ${PROJECT_BINARY_DIR}/generated/page.html)
