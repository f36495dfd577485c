# The libraries that prentice can build from source: cJSON, which login nodes seldom have; libxml2,
# whose system builds bring ICU and iconv into a static link; and libotf2, of which few systems have
# a static build.

# Sets `source` to the library's source directory. The variable PRENTICE_<NAME>_SOURCE, in CMake or
# the environment, may name a directory, which is used as it is, or a copy of the pinned archive.
# If the source cannot be had, `source` is empty and `problem` says why.
function(try_pinned_source name url sha256)
  string(TOUPPER PRENTICE_${name}_SOURCE setting)
  if(NOT ${setting})
    set(${setting} "$ENV{${setting}}" CACHE STRING "Directory or archive of ${name}'s source" FORCE)
  endif()
  if(${setting})
    get_filename_component(local "${${setting}}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")
    if(IS_DIRECTORY "${local}")
      set(source "${local}" PARENT_SCOPE)
      return()
    endif()
  endif()

  set(unpacked "${PROJECT_BINARY_DIR}/pinned/${sha256}")
  if(NOT EXISTS "${unpacked}")
    set(archive "${local}")
    if(NOT local)
      set(archive "${unpacked}.archive")
      message(NOTICE "Downloading ${url}")
      file(DOWNLOAD ${url} "${archive}" TLS_VERIFY ON INACTIVITY_TIMEOUT 30 STATUS status)
      list(POP_FRONT status failed)
    elseif(NOT EXISTS "${archive}")
      set(failed TRUE)
      set(status "${archive} does not exist")
    endif()
    if(NOT failed)
      file(SHA256 "${archive}" found)
      set(status "the SHA-256 of ${archive} is not ${sha256}")
    endif()
    if(NOT found STREQUAL sha256)
      unset(${setting} CACHE)
      string(CONCAT problem "Cannot get the source of ${name}: ${status}. Copy ${url} to this "
        "machine, and set ${setting} to that file or to a directory with the source.")
      set(problem "${problem}" PARENT_SCOPE)
      set(source "" PARENT_SCOPE)
      return()
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${unpacked}")
  endif()
  file(GLOB top_directory "${unpacked}/*")
  set(source "${top_directory}" PARENT_SCOPE)
endfunction()

function(pinned_source name url sha256)
  try_pinned_source(${name} ${url} ${sha256})
  if(NOT source)
    message(FATAL_ERROR "${problem}")
  endif()
  set(source "${source}" PARENT_SCOPE)
endfunction()

function(install_notice name file)
  install(FILES "${file}" DESTINATION ${CMAKE_INSTALL_DATADIR}/licenses/prentice/${name})
endfunction()

function(add_pinned_cjson)
  pinned_source(cJSON https://github.com/DaveGamble/cJSON/archive/refs/tags/v1.7.18.tar.gz
    3aa806844a03442c00769b83e99970be70fbef03735ff898f4811dd03b9f5ee5)
  add_library(pinned_cjson STATIC "${source}/cJSON.c")
  target_include_directories(pinned_cjson SYSTEM PUBLIC "${source}")
  target_link_libraries(prentice_dependencies INTERFACE pinned_cjson)
  install_notice(cjson "${source}/LICENSE")
endfunction()

function(add_pinned_libxml2)
  pinned_source(libxml2 https://download.gnome.org/sources/libxml2/2.9/libxml2-2.9.14.tar.xz
    60d74a257d1ccec0475e749cba2f21559e48139efba6ff28224357c7c798dfee)
  # prentice uses the push parser alone, and gives it UTF-8.
  foreach(part C14N CATALOG DEBUG DOCB FTP HTML HTTP ICONV ICU LEGACY LZMA MODULES PATTERN PROGRAMS
      PYTHON READER REGEXPS SCHEMAS SCHEMATRON TESTS VALID WRITER XINCLUDE XPATH XPTR ZLIB)
    set(LIBXML2_WITH_${part} OFF CACHE INTERNAL "")
  endforeach()
  set(BUILD_SHARED_LIBS OFF CACHE INTERNAL "")
  add_subdirectory("${source}" pinned/libxml2 EXCLUDE_FROM_ALL)
  get_target_property(headers LibXml2 INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(prentice_dependencies SYSTEM INTERFACE ${headers})
  target_link_libraries(prentice_dependencies INTERFACE LibXml2)
  install_notice(libxml2 "${source}/Copyright")
endfunction()

# Only the package insists on it. Another build goes on, with `have_otf2` false.
function(add_pinned_otf2)
    try_pinned_source(OTF2
    https://perftools.pages.jsc.fz-juelich.de/cicd/otf2/tags/otf2-3.0.2/otf2-3.0.2.tar.gz
    ae3a7ad83055d8f873738fee5031470652d31b9bcbf223dd556aea41f5f62303)
  if(NOT source AND PRENTICE_STATIC)
    message(FATAL_ERROR "${problem}")
  elseif(NOT source)
    message(NOTICE "${problem}")
    set(have_otf2 FALSE PARENT_SCOPE)
    return()
  endif()
  include(ExternalProject)
  set(built "${PROJECT_BINARY_DIR}/pinned/otf2")
  set(library "${built}/build-backend/.libs/libotf2.a")
  ExternalProject_Add(pinned_otf2 SOURCE_DIR "${source}" BINARY_DIR "${built}"
    CONFIGURE_COMMAND "${source}/configure" --disable-shared --enable-static --with-pic
      --without-sionlib PYTHON=: "CC=${CMAKE_C_COMPILER}" CFLAGS=-O2
    BUILD_COMMAND make -C build-backend libotf2.la
    BUILD_BYPRODUCTS "${library}"
    INSTALL_COMMAND ""
    LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
  add_dependencies(prentice_dependencies pinned_otf2)
  target_include_directories(prentice_dependencies SYSTEM INTERFACE
    "${source}/include" "${built}/include")
  target_link_libraries(prentice_dependencies INTERFACE "${library}")
  install_notice(otf2 "${source}/COPYING")
endfunction()
