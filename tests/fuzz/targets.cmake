# tests/fuzz/run sets this, in a build directory of its own.
option(PRENTICE_FUZZ "Build the fuzzer (needs clang and PRENTICE_SANITIZE)" OFF)
if(NOT PRENTICE_FUZZ)
  return()
endif()

target_compile_options(prentice_core PRIVATE
  -fsanitize=fuzzer-no-link,float-cast-overflow -fno-sanitize-recover=all
  -fno-sanitize-coverage=trace-cmp)
target_link_options(prentice_core INTERFACE -fsanitize=fuzzer-no-link)

add_executable(prentice_fuzz fuzz/target.c fuzz/exercise.c fuzz/formula.c fuzz/mutate.c
  fuzz/unpack.c)
target_link_options(prentice_fuzz PRIVATE -fsanitize=fuzzer LINKER:--wrap=all_readers)

add_executable(make_seeds fuzz/make_seeds.c fuzz/pack.c unit/properties/random_run.c
  writers/ap2_writer.c writers/cube_writer.c writers/stack_writer.c)

foreach(program prentice_fuzz make_seeds)
  # Both go between a reader and its name through the symbol table.
  set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON)
  target_include_directories(${program} PRIVATE .)
  target_compile_options(${program} PRIVATE -Wall)
  target_link_libraries(${program} PRIVATE prentice_core ${CMAKE_DL_LIBS})
endforeach()
