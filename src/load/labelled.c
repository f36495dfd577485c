/* Reading a job log whose lines carry rank labels: readers see each rank's lines as a file. */
#include "load/assembly.h"

#include <stdlib.h>

static struct input *open_rank_output(struct assembly *assembly, const struct file *file,
                                      const struct job_log *log, const struct rank_output *output)
{
    char *name = xformat("%s (rank %d's lines)", file_name(file), output->rank);
    struct input *input =
        job_log_open_rank(log, output, name, assembly->reading.progress, &assembly->error);
    free(name);
    return input;
}

static void read_rank_output(struct assembly *assembly, const struct file *file,
                             const struct job_log *log, const struct rank_output *output)
{
    struct reading *reading = &assembly->reading;
    struct input *input = open_rank_output(assembly, file, log, output);
    if (is_per_process(assembly)) {
        reading->rank = output->rank;
        assembly->ranks_from_labels = true;
    }
    if (input && assembly_call_reader(reading, file->detection.reader, input) &&
        is_per_process(assembly) && output->host)
        profile_set_host(reading->profile, output->rank, output->host);
    input_close(input);
}

/* Keeps the ranks that printed a report at the front of the log, and returns how many they are. */
static size_t find_reporting_ranks(struct assembly *assembly, const struct file *file,
                                   struct job_log *log)
{
    size_t count = 0;
    for (size_t i = 0; i < log->ranks.count && assembly->error.kind == ERROR_NONE; i++) {
        struct rank_output output = log->ranks.items[i];
        struct input *input = open_rank_output(assembly, file, log, &output);
        const struct reader *reader = file->detection.reader;
        if (input && (ends_with_report(input, file->path, reader) ||
                      search_for_report(input, file->path, reader).reader)) {
            log->ranks.items[i] = log->ranks.items[count];
            log->ranks.items[count++] = output;
            rank_set_add(&assembly->labelled_ranks, output.rank, output.rank);
        }
        if (output.rank > assembly->highest_label)
            assembly->highest_label = output.rank;
        input_close(input);
    }
    return count;
}

static void read_ranks_of_log(struct assembly *assembly, const struct file *file,
                              const struct job_log *log, size_t count)
{
    struct reading *reading = &assembly->reading;
    struct error first = {0};
    size_t failures = 0;
    reading->count = count;
    for (size_t i = 0; i < count; i++) {
        reading->index = i;
        reading->rank_reported = false;
        read_rank_output(assembly, file, log, &log->ranks.items[i]);
        if (assembly->error.kind == ERROR_CANCELLED)
            return;
        if (assembly->error.kind == ERROR_NONE)
            continue;
        if (failures++ == 0)
            first = assembly->error;
        if (failures <= FILES_NAMED)
            profile_warn(reading->profile, "%s", assembly->error.message);
        profile_drop_rank(reading->profile, reading->rank);
        assembly->error.kind = ERROR_NONE;
    }
    if (failures == count)
        assembly->error = first;
}

void assembly_read_log(struct assembly *assembly, const struct file *file, struct input *input)
{
    struct job_log log = {.style = file->detection.labels};
    size_t count = job_log_read(&log, input) ? find_reporting_ranks(assembly, file, &log) : 0;
    if (count == 0) {
        fail(&assembly->error, "%s: no rank's lines hold a whole report", file_name(file));
    } else if (count == 1 || !is_per_process(assembly)) {
        read_rank_output(assembly, file, &log, &log.ranks.items[0]);
        if (count > 1)
            profile_warn(assembly->reading.profile,
                         "%s: %zu ranks each printed a report; only rank %d's is shown",
                         file_name(file), count, log.ranks.items[0].rank);
    } else if (assembly->run->files.count == 1) {
        read_ranks_of_log(assembly, file, &log, count);
    } else {
        fail(&assembly->error, "%s: holds several ranks, so open it by itself", file_name(file));
    }
    job_log_free(&log);
}
