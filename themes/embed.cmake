# Builds the themes into the program, and the descriptions of a few terminals for hosts that have
# no terminfo database.

function(embed_entry list_name name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  set(${list_name} "${${list_name}}    {\"${name}\", (const char[]){${bytes}0}},\n" PARENT_SCOPE)
endfunction()

file(GLOB theme_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${theme_files})
set(embedded_themes "")
foreach(theme_file ${theme_files})
  get_filename_component(theme_name ${theme_file} NAME_WE)
  file(READ ${theme_file} theme_text)
  embed_entry(embedded_themes ${theme_name} "${theme_text}")
endforeach()

# `rep` is taken out because mosh garbles it, and without a UTF-8 locale ncurses would send it.
find_program(TIC_PROGRAM tic)
set(embedded_terminals "")
if(TIC_PROGRAM)
  foreach(terminal xterm-256color screen-256color)
    set(description_file ${PROJECT_BINARY_DIR}/${terminal}.terminfo)
    file(WRITE ${description_file} "prentice-${terminal}|built in,\n\trep@, use=${terminal},\n")
    execute_process(COMMAND ${TIC_PROGRAM} -I -r -0 -q -Q2 ${description_file}
      OUTPUT_VARIABLE description ERROR_QUIET)
    if(description MATCHES "b64:[-_+/=A-Za-z0-9]+")
      embed_entry(embedded_terminals prentice-${terminal} "${CMAKE_MATCH_0}")
    endif()
  endforeach()
endif()

# Not file(CONFIGURE), which garbles this text in CMake 3.18.
file(WRITE ${PROJECT_BINARY_DIR}/embedded.c.in [[
/* Written by themes/embed.cmake. */
#include "tui/embedded.h"

const struct embedded embedded_themes[] = {
@embedded_themes@    {0, 0},
};

const struct embedded embedded_terminals[] = {
@embedded_terminals@    {0, 0},
};
]])
configure_file(${PROJECT_BINARY_DIR}/embedded.c.in embedded.c @ONLY)
target_sources(prentice_core PRIVATE ${PROJECT_BINARY_DIR}/embedded.c)
