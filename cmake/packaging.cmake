# What `cmake --install`, the .deb (cpack) and the wheel (pyproject.toml) hold.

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
file(WRITE ${extras}/THIRD-PARTY-NOTICES "${notices}")

if(SKBUILD)
  set(programs ${SKBUILD_SCRIPTS_DIR})
  set(share ${SKBUILD_DATA_DIR}/share)
  install(FILES ${extras}/THIRD-PARTY-NOTICES DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
else()
  include(GNUInstallDirs)
  set(programs ${CMAKE_INSTALL_BINDIR})
  set(share ${CMAKE_INSTALL_DATAROOTDIR})
  install(FILES README.md ${extras}/THIRD-PARTY-NOTICES TYPE DOC)
  install(FILES LICENSE TYPE DOC RENAME copyright)
  install(DIRECTORY docs TYPE DOC)
endif()
install(TARGETS killrate DESTINATION ${programs})
install(FILES ${extras}/killrate.1 DESTINATION ${share}/man/man1)
install(FILES ${extras}/killrate.bash DESTINATION ${share}/bash-completion/completions
        RENAME killrate)
install(FILES ${extras}/killrate.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES ${extras}/_killrate DESTINATION ${share}/zsh/site-functions COMPONENT zsh)
# Below /usr, Debian's zsh looks in another folder.
install(FILES ${extras}/_killrate DESTINATION ${share}/zsh/vendor-completions COMPONENT debian
        EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL Unspecified debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the killrate contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "killrate runs every test against known-bad variants of the code, ranks the\n\
tests by detections per second, and proves what a smaller suite would lose.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
include(CPack)
