add_executable(make_samples EXCLUDE_FROM_ALL samples/make_samples.c writers/ap2_writer.c writers/cube_writer.c
  writers/otf2_writer.c writers/ring_trace.c)
target_include_directories(make_samples PRIVATE .)
target_link_libraries(make_samples PRIVATE prentice_core)
