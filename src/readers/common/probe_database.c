#include "readers/common/probe_database.h"

#include "prentice/file.h"

#include <string.h>

static const char magic[] = "SQLite format 3";

bool probe_is_database(const struct probe *probe)
{
    return probe->size >= strlen(magic) && memcmp(probe->bytes, magic, strlen(magic)) == 0;
}

bool probe_holds_bytes(const struct probe *probe, const char *text)
{
    return memmem(probe->bytes, probe->size, text, strlen(text)) != NULL;
}

bool probe_database(const struct probe *probe, bool (*test)(struct sql *sql))
{
    struct error ignored = {0};
    struct input *input =
        is_regular_file(probe->path) ? input_open(probe->path, NULL, &ignored) : NULL;
    struct sql *sql = input ? sql_open(input) : NULL;
    bool passes = sql && test(sql);
    sql_close(sql);
    input_close(input);
    return passes;
}

bool input_is_database(struct input *input)
{
    char start[sizeof magic] = "";
    input_read(input, start, strlen(magic));
    return input_rewind(input) && memcmp(start, magic, sizeof magic) == 0;
}
