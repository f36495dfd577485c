# Gathers every library that prentice links into the target prentice_dependencies.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET ncursesw libxml-2.0 sqlite3 zlib libcjson)

add_library(prentice_dependencies INTERFACE)
target_link_libraries(prentice_dependencies INTERFACE
  PkgConfig::LIBRARIES Threads::Threads -l:libstdc++.a m)
