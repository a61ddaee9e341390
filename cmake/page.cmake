# Joins page/ and the chart library into one file, embedded as page/page.html. The modules become
# one script in the order below, so their top-level names must differ.

npm_package(uplot uplot 1.6.32 4b8a8191e425658e3ea8c8c1314b0fc679c861ee3a1af2b20c7b16ba50b5133d)
set(PAGE_PACKAGES ${uplot})

function(join_page output)
  set(modules dom report theme chart ranking answer detection cost heat survivors detail main)
  list(TRANSFORM modules REPLACE ".+" "page/\\0.js")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css ${modules})

  set(script "")
  foreach(module IN LISTS modules)
    file(READ ${module} text)
    string(APPEND script "${text}\n")
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
  string(REPLACE "\nexport " "\n" script "${script}")

  file(READ ${uplot}/LICENSE licence)
  file(READ ${uplot}/dist/uPlot.iife.min.js library)
  string(REGEX REPLACE "^/\\*![^\n]*" "/* uPlot\n${licence}*/" library "${library}")
  file(READ ${uplot}/dist/uPlot.min.css library_styles)
  file(READ page/page.css own_styles)
  set(styles "${library_styles}\n${own_styles}")
  configure_file(page/page.html ${output} @ONLY)
endfunction()

join_page(${PROJECT_BINARY_DIR}/generated/page.html)
embed_file(page/page.html ${PROJECT_BINARY_DIR}/generated/page.html)
