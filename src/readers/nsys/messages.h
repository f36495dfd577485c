/* Point-to-point messages. A send names its peer by the rank within a communicator, and each
 * process lists only its own place in each communicator. So sends outside MPI_COMM_WORLD wait until
 * all files are read. */
#ifndef READERS_NSYS_MESSAGES_H
#define READERS_NSYS_MESSAGES_H

#include "session.h"

/* Of a run. A zeroed one is empty. */
struct nsys_messages {
    struct map world_rank_by_place; /* by communicator and the rank within it */
    struct sorter *waiting;         /* of sends; null until there is one */
};

void nsys_read_messages(struct nsys_session *session, struct nsys_messages *messages);
/* Adds the sends that have waited, and frees `messages`. */
void nsys_finish_messages(struct profile *profile, struct nsys_messages *messages);

#endif
