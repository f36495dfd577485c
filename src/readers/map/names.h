/* How MAP spells functions. */
#ifndef READERS_MAP_NAMES_H
#define READERS_MAP_NAMES_H

#include "prentice/text.h"

/* Sets `name` to the function that a frame or row stands for:
 *
 *     mix [inlined]             mix
 *     _Z3mixPdi()               _Z3mixPdi, which can be demangled
 *     MPI_Wait(void*, void*)    MPI_Wait, as MAP's timed calls have it */
void map_function_name(struct buffer *name, const char *printed);
/* Whether a sampled function is the timed MPI call under another of its names: PMPI_Wait, or
 * Fortran's mpi_wait_, for MPI_Wait. */
bool map_is_mpi_alias(const char *sampled, const char *call);

#endif
