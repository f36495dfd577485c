/* The records of MPI's messages and collective calls. They lie between the start and the end of the
 * call that they belong to, and are held until it ends. */
#ifndef READERS_OTF2_MPI_H
#define READERS_OTF2_MPI_H

#include "readers/otf2/calls.h"
#include "readers/otf2/waits.h"

/* A record of a message, as the trace has it. */
struct message_record {
    uint32_t partner; /* a position in the communicator */
    OTF2_CommRef communicator;
    uint32_t tag;
    uint64_t bytes;
    bool is_blocking;
    uint64_t request; /* unless it is blocking */
};

struct mpi;

/* Null if the run has no MPI, or neither its messages nor its waits are wanted. */
struct mpi *mpi_new(struct reading *reading, struct otf2_definitions *definitions,
                    const struct calls *calls);
void mpi_free(struct mpi *mpi); /* accepts null */

/* These are about the innermost call of the location being read, which must be in one. */
void mpi_send(struct mpi *mpi, const struct message_record *record);
void mpi_post_receive(struct mpi *mpi, uint64_t request);
void mpi_receive(struct mpi *mpi, const struct message_record *record);
void mpi_collective(struct mpi *mpi, OTF2_CollectiveOp operation, OTF2_CommRef communicator,
                    uint64_t bytes_received);
void mpi_call_ends(struct mpi *mpi, nanoseconds time);

void mpi_cancel(struct mpi *mpi, uint64_t request);
/* After the last location: finds the waits, if they are wanted, and warns of missing records. */
void mpi_finish(struct mpi *mpi);

#endif
