# The man pages and the completions are the built command's own account of itself.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(manual ${PROJECT_BINARY_DIR}/manual)
add_custom_command(TARGET ocltrace POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -DTOOL=$<TARGET_FILE:ocltrace> -DDIRECTORY=${manual}
          -P ${CMAKE_CURRENT_LIST_DIR}/generate/pages.cmake)
install(DIRECTORY ${manual}/man1 TYPE MAN)
install(FILES ${manual}/ocltrace DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh reads only the first under /usr/local, and only the second under /usr.
foreach(place site-functions vendor-completions)
  install(FILES ${manual}/_ocltrace DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${place})
endforeach()
