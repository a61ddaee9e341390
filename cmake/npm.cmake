# Gets a package from its makers through npm, checks it and unpacks it in the build folder.

set(KILLRATE_TARBALLS "$ENV{KILLRATE_TARBALLS}" CACHE PATH
    "A folder of npm tarballs (NAME-VERSION.tgz) for offline builds; missing ones are put there")

# Sets `folder` to the unpacked package.
function(npm_package folder name version sha256)
  string(REGEX REPLACE "^@(.*)/" "\\1-" stem ${name}-${version}) # as `npm pack` names the file
  set(unpacked ${PROJECT_BINARY_DIR}/packages/${stem})
  set(${folder} ${unpacked}/package PARENT_SCOPE)
  if(EXISTS ${unpacked}/${sha256})
    return()
  endif()

  set(tarballs ${KILLRATE_TARBALLS})
  if(NOT tarballs)
    set(tarballs ${PROJECT_BINARY_DIR}/packages)
  endif()
  set(tarball ${tarballs}/${stem}.tgz)
  if(NOT EXISTS ${tarball})
    find_program(NPM npm)
    if(NOT NPM)
      message(FATAL_ERROR "npm is needed to get ${name} ${version}. Install it, or put "
                          "${stem}.tgz in a folder and set KILLRATE_TARBALLS to it.")
    endif()
    message(STATUS "Getting ${name} ${version}")
    file(MAKE_DIRECTORY ${tarballs})
    execute_process(COMMAND ${NPM} pack --ignore-scripts --loglevel=error ${name}@${version}
                    WORKING_DIRECTORY ${tarballs} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()

  file(SHA256 ${tarball} found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${tarball} has SHA-256 ${found}, not ${sha256}. Delete it and try again.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${unpacked})
  file(REMOVE_RECURSE ${unpacked}/package/prebuilds)
  file(TOUCH ${unpacked}/${sha256})
endfunction()
