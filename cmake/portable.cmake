# The release build: every library but glibc is linked into the program.
# PORTABLE_LICENCES lists their licences, as Debian's packages give them.

set(archives "")
set(PORTABLE_LICENCES ${COMPILER_LICENCE}) # for its run-time routines
execute_process(COMMAND cc -print-multiarch OUTPUT_VARIABLE multiarch
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
function(link_statically library package)
  set(archives ${archives} /usr/lib/${multiarch}/lib${library}.a PARENT_SCOPE)
  set(PORTABLE_LICENCES ${PORTABLE_LICENCES} /usr/share/doc/${package}/copyright PARENT_SCOPE)
endfunction()
link_statically(sqlite3 libsqlite3-dev)
link_statically(jansson libjansson-dev)
link_statically(yaml libyaml-dev)
link_statically(expat libexpat1-dev)
link_statically(xxhash libxxhash-dev)

add_library(old_glibc OBJECT scripts/release/old_glibc.c)
set_target_properties(PkgConfig::LIBRARIES PROPERTIES INTERFACE_LINK_OPTIONS -s
                      INTERFACE_LINK_LIBRARIES "$<TARGET_OBJECTS:old_glibc>;${archives}")
