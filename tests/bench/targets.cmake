file(GLOB bench_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/tests/bench/*.c ${PROJECT_SOURCE_DIR}/tests/writers/*.c)
add_executable(prentice_bench ${bench_sources} ${PROJECT_SOURCE_DIR}/tests/support/pty.c)
target_include_directories(prentice_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(prentice_bench PRIVATE -Wall -Wextra)
target_link_libraries(prentice_bench PRIVATE prentice_core util)
