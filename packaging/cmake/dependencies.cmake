# Gathers every library that prentice links into the target prentice_dependencies. CMake treats the
# headers of imported targets as system headers, so our warnings do not apply to them.
include(CheckFunctionExists)
include(${CMAKE_CURRENT_LIST_DIR}/pinned.cmake)
find_package(PkgConfig REQUIRED)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_library(prentice_dependencies INTERFACE)

if(PRENTICE_STATIC)
  pkg_check_modules(STATIC_PARTS REQUIRED ncursesw sqlite3 zlib)
  add_pinned_libxml2()
  target_include_directories(prentice_dependencies SYSTEM INTERFACE ${STATIC_PARTS_INCLUDE_DIRS})
  target_compile_options(prentice_dependencies INTERFACE ${STATIC_PARTS_CFLAGS_OTHER})
  target_link_libraries(prentice_dependencies INTERFACE -static ${STATIC_PARTS_STATIC_LDFLAGS})
else()
  pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET ncursesw libxml-2.0 sqlite3 zlib)
  target_link_libraries(prentice_dependencies INTERFACE PkgConfig::LIBRARIES)
endif()

if(NOT PRENTICE_STATIC AND NOT PRENTICE_CJSON_SOURCE AND "$ENV{PRENTICE_CJSON_SOURCE}" STREQUAL "")
  pkg_check_modules(CJSON IMPORTED_TARGET libcjson>=1.7.13)
endif()
if(TARGET PkgConfig::CJSON)
  target_link_libraries(prentice_dependencies INTERFACE PkgConfig::CJSON)
else()
  add_pinned_cjson()
endif()

# The demangler is one object of the C++ runtime. A machine with no C++ compiler may have only the
# shared runtime, which CMake itself needs.
function(link_demangler)
  foreach(runtime libstdc++.a libsupc++.a libstdc++.so.6)
    string(MAKE_C_IDENTIFIER "DEMANGLER_IN_${runtime}" found)
    set(CMAKE_REQUIRED_LIBRARIES -l:${runtime})
    check_function_exists(__cxa_demangle ${found})
    if(${found})
      target_link_libraries(prentice_dependencies INTERFACE -l:${runtime})
      return()
    endif()
    unset(${found} CACHE)
  endforeach()
  message(FATAL_ERROR "No C++ runtime gives __cxa_demangle: install g++, or load a gcc module.")
endfunction()
link_demangler()

target_link_libraries(prentice_dependencies INTERFACE Threads::Threads m)
