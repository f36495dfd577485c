/* What a report says for a roofline: how fast each loop, region or kernel computed and how much
 * data it moved for that (the points), and what the machine can do (the roofs). Giga is 1e9. */
#ifndef PRENTICE_ROOFLINE_H
#define PRENTICE_ROOFLINE_H

#include "prentice/profile.h"

/* Where bytes are counted. A loop that works from a cache has a far higher intensity at DRAM than
 * at L1, which sees every load and store. */
enum memory_level { MEMORY_UNKNOWN, MEMORY_L1, MEMORY_L2, MEMORY_L3, MEMORY_DRAM };

/* One rank's figures. Two loops of a rank may have one name; the n-th of that name on each rank is
 * then the same loop. */
struct roofline_point {
    const char *name;
    const char *label; /* a shorter name for a narrow list; may be null */
    uint32_t function; /* that it is, or lies in; or NO_ID */
    const char *file;  /* may be null */
    int32_t line, rank;
    double seconds; /* summed over threads */
    double gflops;  /* of all threads together, per elapsed second */
    /* Either the intensity in FLOP per byte, or else its two counts. The others are unknown. */
    double intensity, flop, bytes;
};

/* At intensity I, no point can be faster than `gflops`, nor than `bandwidth` x I. */
struct roof {
    const char *name;
    const char *label;        /* a few characters, for the chart */
    double gflops, bandwidth; /* one of the two is unknown; the bandwidth is in GB/s */
    enum memory_level level;  /* of a bandwidth */
    bool is_minor;            /* of use only in special cases: listed, but not drawn */
};

struct roofline {
    VEC(struct roofline_point) points;
    VEC(struct roof) roofs;
    enum memory_level level; /* at which the points' bytes are counted */
    /* The ranks work on one machine's units side by side, so their GFLOP/s add up. Otherwise each
     * is measured against roofs of its own, such as its GPU's, and the mean is shown. */
    bool ranks_add_up;
    bool is_the_report; /* the report was made for this chart, and the explorer opens on it */
    /* What a reader of the chart must know, always and when only some ranks are selected. Static
     * strings; may be null. */
    const char *caveat, *caveat_for_some_ranks;
};

/* For readers. Strings are copied. */

/* The profile's roofline, which is made if there is none yet. */
struct roofline *profile_roofline(struct profile *profile);
/* A point without a name, function or figures, to be filled in. */
struct roofline_point unknown_roofline_point(void);
void profile_roofline_point(struct profile *profile, const struct roofline_point *point);
/* Passes over a roof whose name is taken, or whose height is not a positive number. */
void profile_roof(struct profile *profile, const struct roof *roof);

#endif
