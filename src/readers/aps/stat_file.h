/* One rank's file in an APS result directory: stat-RANK.bin. */
#ifndef READERS_APS_STAT_FILE_H
#define READERS_APS_STAT_FILE_H

#include "prentice/error.h"

struct stat_function {
    const char *name; /* as C spells it, also for calls from Fortran */
    double calls, seconds;
    double waiting; /* the part of `seconds` spent waiting for other ranks: APS's "imbalance" */
};

/* A zeroed struct is ready for use. Its strings hold until the next file is read into it. */
struct stat_file {
    int32_t rank, rank_count;
    const char *date, *executable, *host;
    double elapsed, waiting; /* seconds */
    double peak_virtual_mb, peak_resident_mb;
    VEC(struct stat_function) functions;

    unsigned char *data; /* unpacked */
    size_t size;
};

/* Fails, with the path and the cause, unless the whole file checks out. */
bool stat_file_read(struct stat_file *file, const char *path, struct error *error);
void stat_file_free(struct stat_file *file);

#endif
