/* Shortening demangled C++ names to the form that a profiler prints. */
#ifndef READERS_COMMON_CPP_NAMES_H
#define READERS_COMMON_CPP_NAMES_H

#include <stddef.h>

/* The length of a demangled name up to its argument list, and in `rest` what is worth keeping
 * after the list (" [clone ._omp_fn.0]", or ""). */
size_t cpp_name_without_arguments(const char *name, const char **rest);
/* In a name without arguments, where it goes on after the return type that a template has:
 * "norm<3>" in "unsigned int norm<3>". */
const char *cpp_name_without_return_type(const char *name);

#endif
