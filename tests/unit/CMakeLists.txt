# Each test_NAME.c is a cmocka program. The other C files are helpers that all of them link.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB programs CONFIGURE_DEPENDS test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM helpers ${programs})
add_library(unit_support STATIC ${helpers})
target_link_libraries(unit_support PUBLIC killrate_core PkgConfig::CMOCKA)

foreach(path IN LISTS programs)
  get_filename_component(name ${path} NAME_WE)
  add_executable(${name} ${path})
  target_link_libraries(${name} PRIVATE unit_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# For tests/e2e/test_conformance.py, which looks for it beside killrate.
add_executable(send_jobs ../driver/send_jobs.c)
target_link_libraries(send_jobs PRIVATE killrate_core)
set_target_properties(send_jobs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
