cmake_minimum_required(VERSION 3.18)
project(prentice VERSION 0.1.0 LANGUAGES C)

option(PRENTICE_TESTS "Build the tests (needs Criterion)" OFF)
option(PRENTICE_WERROR "Treat warnings in src/ as errors" OFF)
option(PRENTICE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PRENTICE_STATIC "Link statically, with cJSON and libxml2 built from source" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 PRENTICE_VERSION="${PROJECT_VERSION}")
if(PRENTICE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

include(GNUInstallDirs)
include(packaging/cmake/dependencies.cmake)

set(strict_warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wwrite-strings -Wcast-qual -Wformat=2 -Wundef -Wvla)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 10)
  # These versions warn in spite of a cast, and about designated initialisers.
  list(APPEND strict_warnings -Wno-conversion -Wno-missing-field-initializers)
elseif(CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
  # Limits are enum constants, and are compared with doubles.
  list(APPEND strict_warnings -Wno-enum-float-conversion)
endif()
if(PRENTICE_WERROR)
  list(APPEND strict_warnings -Werror)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$")
add_library(prentice_core OBJECT ${sources})
target_include_directories(prentice_core PUBLIC include src)
target_compile_options(prentice_core PRIVATE ${strict_warnings})
target_link_libraries(prentice_core PUBLIC prentice_dependencies)
include(themes/embed.cmake)

add_executable(prentice src/cli/main.c)
target_compile_options(prentice PRIVATE ${strict_warnings})
target_link_libraries(prentice PRIVATE prentice_core)
include(packaging/cmake/install.cmake)

if(PRENTICE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
