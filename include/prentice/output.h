/* Text on its way to a stream. Writers append to `text`, and call output_continue() between rows so
 * that a long export never sits in memory whole. */
#ifndef PRENTICE_OUTPUT_H
#define PRENTICE_OUTPUT_H

#include "prentice/text.h"

#include <stdio.h>

struct output {
    FILE *file; /* null to only gather */
    struct buffer text;
    int failure; /* errno of the first write that failed */
};

/* Passes on what has gathered, if that is much; false once nothing more can be written. */
bool output_continue(struct output *out);
void output_flush(struct output *out);

#endif
