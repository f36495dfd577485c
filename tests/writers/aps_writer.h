/* One rank's file of an APS result directory, with made-up figures. */
#ifndef PRENTICE_TESTS_APS_WRITER_H
#define PRENTICE_TESTS_APS_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rank R runs for 10 s on the host "nodeN", N = R / 2, and calls
 *
 *     MPI_Wait    100 times for R + 1 s, of which half is waiting for other ranks
 *     MPI_Send    10 times for 0.25 s from C, and as much again from Fortran */
struct aps_rank {
    uint32_t rank, rank_count;
    /* To damage the file: unless `value` is 0, it replaces these 32 bits of the unpacked data. */
    size_t offset;
    uint32_t value;
};

/* False if the file cannot be written. */
bool write_aps_rank(const struct aps_rank *rank, const char *path);

#endif
