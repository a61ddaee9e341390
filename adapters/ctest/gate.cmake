# The start of the CTestTestfile.cmake that `killrate gate` puts above the project's own. A test
# whose program holds several cases gets one more argument, which chooses among them.
function(add_test)
  set(words "")
  math(EXPR last "${ARGC} - 1")
  foreach(place RANGE ${last})
    string(APPEND words " [=====[${ARGV${place}}]=====]")
  endforeach()
  string(HEX "${ARGV0}" key)
  if(DEFINED killrate_${key})
    string(APPEND words " [=====[${killrate_${key}}]=====]")
  endif()
  cmake_language(EVAL CODE "_add_test(${words})")
endfunction()
