#include "load/catalog.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct input *file_open(struct catalog *catalog, struct file *file, struct progress *progress,
                        struct error *error)
{
    struct input *input = file->input;
    if (!input)
        return input_open(file->path, progress, error);
    input_attach(input, progress, error);
    if (!file->is_stream) {
        file->input = NULL;
        catalog->inputs_kept--;
    }
    if (input_rewind(input))
        return input;
    file_release(file, input);
    return NULL;
}

void file_release(struct file *file, struct input *input)
{
    if (input != file->input)
        input_close(input);
}

const char *file_name(const struct file *file)
{
    return strcmp(file->path, "-") == 0 ? "standard input" : file->path;
}

void file_set_problem(struct catalog *catalog, struct file *file, const char *message)
{
    file->problem = arena_strdup(&catalog->arena, message);
}

int file_richness(const struct file *file)
{
    const struct reader *reader = file->detection.reader;
    return reader->richness + (reader->preference ? reader->preference(file->path) : 0);
}

/* By a word of the name, as in slurm-811.out, cfd.o811, 811.pbs.OU or run_4.log. */
bool is_named_like_job_log(const char *path)
{
    static const char *const words[] = {"out",    "output", "stdout", "o",   "ou",  "err",  "error",
                                        "stderr", "e",      "er",     "log", "job", "slurm"};
    for (const char *word = base_name(path); *word;) {
        size_t length = 0;
        while (isalpha((unsigned char)word[length]))
            length++;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (strlen(words[i]) == length && strncasecmp(word, words[i], length) == 0)
                return true;
        word += length ? length : 1;
    }
    return same_text(path, "-");
}

int compare_times(struct timespec a, struct timespec b)
{
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}
