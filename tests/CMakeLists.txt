pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET GLOBAL criterion)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS unit/*.c screen/*.c support/*.c writers/*.c)
add_executable(prentice_tests ${test_sources})
target_include_directories(prentice_tests PRIVATE .)
target_compile_definitions(prentice_tests PRIVATE
  PROJECT_ROOT="${PROJECT_SOURCE_DIR}" PRENTICE_BINARY="${PROJECT_BINARY_DIR}/prentice")
target_compile_options(prentice_tests PRIVATE -Wall -O0)
target_link_libraries(prentice_tests PRIVATE prentice_core PkgConfig::CRITERION util)
if(ZSTD_FOUND)
  set_source_files_properties(unit/readers/aps_result_test.c PROPERTIES
    COMPILE_DEFINITIONS PRENTICE_HAVE_ZSTD)
endif()
if(have_otf2)
  set(otf2_test_sources writers/otf2_writer.c writers/ring_trace.c unit/readers/otf2_test.c
    screen/window_test.c samples/make_samples.c bench/traces.c)
  list(TRANSFORM otf2_test_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  # The tests of threads are built from the directory above.
  set_source_files_properties(${otf2_test_sources} DIRECTORY . ..
    PROPERTIES COMPILE_DEFINITIONS PRENTICE_HAVE_OTF2)
endif()
add_dependencies(prentice_tests prentice)
add_test(NAME all COMMAND prentice_tests)

include(samples/targets.cmake)
include(bench/targets.cmake OPTIONAL)
include(fuzz/targets.cmake OPTIONAL)
