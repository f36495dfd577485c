# `prentice_thread_tests` holds the tests that use threads, and has them drive `prentice_tsan`, the
# program under ThreadSanitizer. The tests themselves stay plain. Neither is built unless named.
get_target_property(core_sources prentice_core SOURCES)
add_executable(prentice_tsan EXCLUDE_FROM_ALL src/cli/main.c ${core_sources})
target_include_directories(prentice_tsan PRIVATE include src)
target_compile_options(prentice_tsan PRIVATE -fsanitize=thread -Og -g1)
target_link_options(prentice_tsan PRIVATE -fsanitize=thread)
target_link_libraries(prentice_tsan PRIVATE prentice_dependencies)

file(GLOB thread_test_sources CONFIGURE_DEPENDS
  tests/screen/*.c tests/unit/properties/*.c tests/support/*.c tests/writers/*.c)
add_executable(prentice_thread_tests EXCLUDE_FROM_ALL ${thread_test_sources})
target_include_directories(prentice_thread_tests PRIVATE tests)
target_compile_definitions(prentice_thread_tests PRIVATE
  PROJECT_ROOT="${PROJECT_SOURCE_DIR}" PRENTICE_BINARY="${PROJECT_BINARY_DIR}/prentice_tsan")
target_compile_options(prentice_thread_tests PRIVATE -O0)
target_link_libraries(prentice_thread_tests PRIVATE prentice_core PkgConfig::CRITERION util)
add_dependencies(prentice_thread_tests prentice_tsan)
