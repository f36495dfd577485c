/* Point-to-point messages, summed for each pair of ranks or of hosts. */
#ifndef PRENTICE_TRAFFIC_H
#define PRENTICE_TRAFFIC_H

#include "prentice/times.h"

struct traffic_request {
    const char *senders; /* a list of ranks; null for all */
    struct time_span span;
    bool is_window; /* so sums without times will not do */
    bool by_host;
};

struct traffic_pair {
    int32_t from, to;                /* ranks; by host, places in `hosts` */
    const char *from_host, *to_host; /* null if unknown */
    double messages, bytes;          /* the bytes are unknown if any message's are */
};

struct traffic {
    VEC(struct traffic_pair) pairs;
    VEC(const char *) hosts; /* in the order of their first ranks */
    int32_t rank_count;
    double messages, bytes;
    /* Between different hosts. Unknown if a host is. */
    double messages_off_host, bytes_off_host;
};

/* The caller frees `traffic`, also after a failure. */
bool sum_traffic(const struct profile *profile, const struct traffic_request *request,
                 struct traffic *traffic, struct error *error);
void traffic_free(struct traffic *traffic);

#endif
