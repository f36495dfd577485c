/* Limits on input, set above real use. Past one, a report is refused with a message. */
#ifndef PRENTICE_BOUNDS_H
#define PRENTICE_BOUNDS_H

enum {
    MAX_LINE_BYTES = 64 << 20,
    MAX_INFLATED_GIB = 32, /* of one gzip file or pipe */
    /* Past its first FREELY_INFLATED_BYTES, gzip data may grow this many times. Reports stay under
     * 40, and the format allows 1,032. */
    MAX_INFLATION = 400,
    FREELY_INFLATED_BYTES = 128 << 20,
    MAX_JSON_BYTES = 64 << 20,
    MAX_DEPTH = 100000,      /* frames in one call path */
    MAX_RANKS = 1 << 20,     /* also the bound on a rank's number */
    MAX_LOCATIONS = 8 << 20, /* threads of all ranks */
    MAX_NODES = 16 << 20,    /* call paths; likewise functions, arcs, lines and counters */
    MAX_METRICS = 4096,
    MAX_THREADS_USED = 4, /* by prentice itself */
};

#endif
