/* The lines of `perf script`:
 *
 *     sample = COMM [PID/]TID [[CPU]] [SECONDS:] [PERIOD] EVENT: [tracepoint text] [frame]
 *     frame  = HEXADDRESS SYMBOL[+0xOFFSET] (MODULE)
 *
 * COMM may hold blanks and look like an address, SYMBOL may hold anything, and -F can drop any
 * field. Indentation tells nothing. These functions leave the line as it is. */
#ifndef READERS_PERF_SCRIPT_SYNTAX_H
#define READERS_PERF_SCRIPT_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *text;
    size_t length;
};

struct sample_header {
    struct span command, event; /* empty if not printed */
    struct span rest;           /* what follows the event */
    int32_t process, thread;    /* -1 if not printed */
    double period;              /* unknown if not printed */
    bool has_time;
    uint64_t time_ns; /* only if `has_time` */
    int32_t cpu;      /* -1 if not printed */
};

struct frame_text {
    uint64_t address;
    struct span symbol, module; /* empty if not printed */
};

/* A header of which nothing is printed. */
extern const struct sample_header empty_sample_header;
bool parse_sample_header(struct span line, struct sample_header *header);
bool parse_frame_text(struct span line, struct frame_text *frame);
bool span_is(struct span span, const char *text);

#endif
