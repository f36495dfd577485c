# No installed file holds the prefix, so the tree can be moved.

# Libraries that came from a module are found again without it.
set_target_properties(prentice PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS prentice)
install(FILES docs/prentice.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY themes DESTINATION ${data}/prentice FILES_MATCHING PATTERN *.json)
install(FILES packaging/completions/prentice.bash
  DESTINATION ${data}/bash-completion/completions RENAME prentice)
install(FILES packaging/completions/_prentice DESTINATION ${data}/zsh/site-functions)
install(FILES packaging/modulefile
  DESTINATION ${data}/modulefiles/prentice RENAME ${PROJECT_VERSION})
