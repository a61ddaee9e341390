# What `cmake --install`, the wheel (pyproject.toml) and cpack's .deb, tarball and npm package hold.

set(extras ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${extras})

# The binary writes these from its command table.
set(written "")
function(write_extra file)
  add_custom_command(OUTPUT ${extras}/${file} DEPENDS killrate
                     COMMAND killrate ${ARGN} > ${extras}/${file})
  set(written ${written} ${extras}/${file} PARENT_SCOPE)
endfunction()
write_extra(killrate.1 man)
write_extra(killrate.bash completions bash)
write_extra(_killrate completions zsh)
write_extra(killrate.fish completions fish)
add_custom_target(killrate_extras ALL DEPENDS ${written})

set(notices "killrate contains the software below, each under its own licence.\n")
foreach(package IN LISTS GRAMMAR_PACKAGES PAGE_PACKAGES)
  file(GLOB_RECURSE licences RELATIVE ${PROJECT_BINARY_DIR}/packages ${package}/LICENSE)
  foreach(licence IN LISTS licences)
    file(READ ${PROJECT_BINARY_DIR}/packages/${licence} text)
    string(REGEX REPLACE "/package|/LICENSE" "" title ${licence})
    string(APPEND notices "\n==== ${title} ====\n\n${text}")
  endforeach()
endforeach()
foreach(licence IN LISTS PORTABLE_LICENCES)
  file(READ ${licence} text)
  string(REGEX REPLACE "^.*/([^/]+)/[^/]+$" "\\1" title ${licence})
  string(APPEND notices "\n==== ${title} ====\n\n${text}")
endforeach()
file(WRITE ${extras}/THIRD-PARTY-NOTICES "${notices}")

# The arguments after the folders are options of `install`.
function(install_program programs share)
  install(TARGETS killrate DESTINATION ${programs} ${ARGN})
  install(FILES ${extras}/killrate.1 DESTINATION ${share}/man/man1 ${ARGN})
  install(FILES ${extras}/killrate.bash DESTINATION ${share}/bash-completion/completions
          RENAME killrate ${ARGN})
  install(FILES ${extras}/killrate.fish DESTINATION ${share}/fish/vendor_completions.d ${ARGN})
endfunction()

include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATAROOTDIR})
install_program(${CMAKE_INSTALL_BINDIR} ${share})
install(FILES README.md ${extras}/THIRD-PARTY-NOTICES TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN pagination EXCLUDE)
install(FILES ${extras}/_killrate DESTINATION ${share}/zsh/site-functions COMPONENT zsh)
# Below /usr, Debian's zsh looks in another folder.
install(FILES ${extras}/_killrate DESTINATION ${share}/zsh/vendor-completions COMPONENT debian
        EXCLUDE_FROM_ALL)

if(SKBUILD)
  set(only COMPONENT wheel EXCLUDE_FROM_ALL)
  install_program(${SKBUILD_SCRIPTS_DIR} ${SKBUILD_DATA_DIR}/share ${only})
  install(FILES ${extras}/_killrate DESTINATION ${SKBUILD_DATA_DIR}/share/zsh/site-functions ${only})
  install(FILES ${extras}/THIRD-PARTY-NOTICES DESTINATION ${SKBUILD_METADATA_DIR}/licenses ${only})
endif()

string(REPLACE x86_64 x64 npm_cpu ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 npm_cpu ${npm_cpu})
configure_file(cmake/package.json.in ${extras}/package.json @ONLY)
set(only COMPONENT npm EXCLUDE_FROM_ALL)
install(TARGETS killrate DESTINATION bin ${only})
install(FILES ${extras}/package.json README.md LICENSE ${extras}/THIRD-PARTY-NOTICES DESTINATION .
        ${only})

set(CPACK_GENERATOR DEB TGZ External)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_kinds.cmake)
set(CPACK_COMPONENTS_ALL Unspecified)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_EXTERNAL_ENABLE_STAGING ON)
set(CPACK_EXTERNAL_PACKAGE_SCRIPT ${PROJECT_SOURCE_DIR}/cmake/pack_npm.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the killrate contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "killrate runs every test against known-bad variants of the code, ranks the\n\
tests by detections per second, and proves what a smaller suite would lose.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, libcurl4")
include(CPack)
