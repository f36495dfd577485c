/* Job logs in which the launcher has put a rank's number before each of its lines. */
#ifndef PRENTICE_JOB_LOG_H
#define PRENTICE_JOB_LOG_H

#include "prentice/hash.h"
#include "prentice/input.h"
#include "prentice/text.h"

#include <stdio.h>

enum label_style {
    LABEL_NONE,
    LABEL_SLURM,    /* " 3: text"               srun --label, Flux, jsrun */
    LABEL_OPEN_MPI, /* "[1,3]<stdout>:text"     mpirun --tag-output; also within lines */
    LABEL_HYDRA,    /* "[3] text"               Intel MPI -l, MPICH -prepend-rank; likewise */
    LABEL_PALS,     /* "nid001234 3: text"      mpiexec --label */
    LABEL_STYLE_COUNT
};

/* A stretch of a log's temporary file. */
struct spilled_piece {
    uint64_t offset;
    size_t size;
};

struct spilled_pieces {
    struct spilled_piece *items;
    size_t count, capacity;
};

/* What one rank wrote, without the labels. */
struct rank_output {
    int32_t rank;
    char *host;           /* null unless the label has it */
    struct buffer text;   /* once finished, standard error follows standard output */
    struct buffer errors; /* where the label tells them apart */
    struct spilled_pieces spilled_text, spilled_errors; /* in place of those, in a long log */
    /* The rank's own text has numbers in brackets, which must not be taken for Hydra's labels. */
    bool prints_bracketed_numbers;
};

/* Set `style`, and perhaps `most_ranks`, in a zeroed struct. */
struct job_log {
    enum label_style style;
    size_t most_ranks;             /* if not 0, further ranks are left out, except rank 0 */
    VEC(struct rank_output) ranks; /* ascending, once finished */
    struct map index_by_rank;
    struct buffer hydra_lines; /* kept whole until every rank of the log is known */
    size_t size;               /* bytes held in memory */
    FILE *spill;               /* null unless the log is long */
    uint64_t spilled_bytes;
};

/* The style of the label that a line seems to start with. The line ends at a newline or NUL. */
enum label_style label_style_of(const char *line);

/* Lines without a label are the launcher's or the job script's, and are dropped. */
void job_log_add(struct job_log *log, const char *line, size_t length, bool terminated);
/* Call after the last line: only then do `ranks` hold their text. */
void job_log_finish(struct job_log *log);
/* Adds the rest of the input, and finishes. A long log's text goes to a temporary file, so get at
 * it with job_log_open_rank(). */
bool job_log_read(struct job_log *log, struct input *input);
/* One rank's lines, as if they were the file `name`. Null on failure. */
struct input *job_log_open_rank(const struct job_log *log, const struct rank_output *output,
                                const char *name, struct progress *progress, struct error *error);
void job_log_free(struct job_log *log);

#endif
