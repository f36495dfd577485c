/* Who waited for whom, by Scalasca's definitions.
 *
 * Locations are read one after another, so a message's two ends are met far apart. Each end is put
 * into a sorter. In order of channel and posting, the n-th send then meets the n-th receive. */
#ifndef READERS_OTF2_WAITS_H
#define READERS_OTF2_WAITS_H

#include "prentice/reader.h"
#include "prentice/times.h"

/* An MPI call of one location. */
struct mpi_call {
    nanoseconds start, end;
    uint32_t location, node;
};

/* MPI delivers the messages of one channel in order. */
struct channel {
    int32_t from, to;
    uint32_t communicator, tag;
};

/* A send or a receive. */
struct message_end {
    struct channel channel;
    nanoseconds posted_at; /* the start of the call that posted it */
    struct mpi_call call;  /* that holds the send, or completed the receive */
    uint32_t order;        /* tells apart those of a location that were posted at the same time */
    bool can_wait;         /* not so in MPI_Isend or MPI_Test */
};

/* One rank's part in a collective call in which all wait for all. */
struct collective_part {
    uint32_t communicator, members;
    uint32_t number; /* it is the n-th such call on the communicator */
    int32_t rank;
    struct mpi_call call;
    uint8_t operation;
    bool can_wait; /* not so if it receives nothing */
};

struct waits;

struct waits *waits_new(struct reading *reading);
void waits_add_send(struct waits *waits, const struct message_end *send);
void waits_add_receive(struct waits *waits, const struct message_end *receive);
void waits_add_collective(struct waits *waits, const struct collective_part *part);
/* Adds the three metrics to the profile, with their waits and any warnings. */
void waits_find(struct waits *waits);
void waits_free(struct waits *waits); /* accepts null */

#endif
